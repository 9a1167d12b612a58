//! Moves as users give them, and as they get them.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyInt, PyString, PyTuple};

use super::move_tuples::{self, CellCache};
use crate::bindings::Object;
use crate::bindings::arguments::{Coordinates, integer};
use crate::bindings::errors::{InputError, wrong_type};
use crate::error::{MoveError, Number};
use crate::games::drop::{DropGame, check_column, split_columns};
use crate::games::hex::Hex;
use crate::games::{BoardGame, Move};

/// How one kind of game trades moves with Python.
pub trait MoveConversion: BoardGame {
    /// The number of the move that `value` stands for, which may be out of range.
    fn read_number(&self, value: &Object<'_>) -> PyResult<Number>;

    /// The numbers of the moves in `words`; `first` is the user's number for column 0.
    fn read_words<'a>(
        &'a self,
        words: impl Iterator<Item = &'a str> + Clone + 'a,
        first: Option<usize>,
    ) -> PyResult<impl Iterator<Item = Result<Number, MoveError>> + 'a>;

    /// Checks a user's `first_column`.
    fn read_first_column(&self, first_column: Number) -> PyResult<usize>;

    /// The legal moves as a tuple.
    fn legal_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>>;

    /// The legal move that `value` stands for.
    #[inline(always)]
    fn read_legal(&self, value: &Object<'_>) -> PyResult<Move> {
        Ok(self.check_move(self.read_number(value)?)?)
    }

    /// Calls `play` with the number of each move in a sequence or a text, and with the user's
    /// number for column 0. An error says which move it was.
    fn for_each_move(
        &self,
        moves: &Object<'_>,
        first_column: Option<Number>,
        mut play: impl FnMut(Number, usize) -> PyResult<()>,
    ) -> PyResult<()> {
        let first = first_column.map(|number| self.read_first_column(number)).transpose()?;
        let mut step = |index: usize, number: PyResult<Number>| {
            number
                .and_then(|number| play(number, first.unwrap_or(0)))
                .map_err(|error| locate_error(moves.py(), error, index))
        };
        if let Ok(text) = moves.cast::<PyString>() {
            let text = text.to_string_lossy();
            let words = text.split(is_separator).filter(|word| !word.is_empty());
            let mut numbers = self.read_words(words, first)?.enumerate();
            return numbers.try_for_each(|(index, number)| step(index, number.map_err(Into::into)));
        }
        let is_bytes = moves.is_instance_of::<PyBytes>() || moves.is_instance_of::<PyByteArray>();
        let Some(items) = moves.try_iter().ok().filter(|_| !is_bytes) else {
            return Err(wrong_type("moves", "a sequence of moves or a str", moves));
        };
        items.enumerate().try_for_each(|(index, item)| step(index, self.read_number(&item?)))
    }

    /// Plays a user's sequence or text of moves.
    fn play_all(&self, moves: &Object<'_>, first_column: Option<Number>) -> PyResult<Self> {
        let mut game = self.clone();
        self.for_each_move(moves, first_column, |number, first| {
            game.play_unchecked(check_column(&game, number, first)?);
            Ok(())
        })?;
        Ok(game)
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '\u{feff}')
}

/// Says which move of a sequence was refused. Users' own exceptions pass as they are.
fn locate_error(py: Python<'_>, error: PyErr, index: usize) -> PyErr {
    use crate::bindings::errors::{
        ColumnFullError, GameOverError, InputTypeError, InvalidMoveError,
    };
    let ours = [
        py.get_type::<InvalidMoveError>(),
        py.get_type::<ColumnFullError>(),
        py.get_type::<GameOverError>(),
        py.get_type::<InputTypeError>(),
    ];
    let class = error.get_type(py);
    if !ours.iter().any(|ours| ours.is(&class)) {
        return error;
    }
    PyErr::from_type(class, format!("move {} of the sequence: {}", index + 1, error.value(py)))
}

impl<T: DropGame> MoveConversion for T {
    #[inline(always)]
    fn read_number(&self, value: &Object<'_>) -> PyResult<Number> {
        integer("a column", value)
    }

    fn read_words<'a>(
        &'a self,
        words: impl Iterator<Item = &'a str> + Clone + 'a,
        first: Option<usize>,
    ) -> PyResult<impl Iterator<Item = Result<Number, MoveError>> + 'a> {
        Ok(split_columns(words, self.rules().columns(), first.is_some())?)
    }

    fn read_first_column(&self, first_column: Number) -> PyResult<usize> {
        Ok(first_column.within("first_column", 0..=1)?)
    }

    #[inline(always)]
    fn legal_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        move_tuples::of_columns(py, self)
    }
}

impl<B: CellCache> MoveConversion for Hex<B> {
    #[inline(always)]
    fn read_number(&self, value: &Object<'_>) -> PyResult<Number> {
        let mv = if value.is_exact_instance_of::<PyInt>() {
            return integer("a move", value);
        } else if let Ok(name) = value.cast::<PyString>() {
            self.parse_move(&name.to_string_lossy())?
        } else if let Some(Coordinates(row, column)) = Coordinates::read(value)? {
            self.move_at(row, column)?
        } else {
            return integer("a move, unless it is a cell name or (row, col),", value);
        };
        Ok(Number(mv.into()))
    }

    fn read_words<'a>(
        &'a self,
        words: impl Iterator<Item = &'a str> + Clone + 'a,
        _first: Option<usize>,
    ) -> PyResult<impl Iterator<Item = Result<Number, MoveError>> + 'a> {
        Ok(words.map(|word| Ok(Number(self.parse_move(word)?.into()))))
    }

    fn read_first_column(&self, first_column: Number) -> PyResult<usize> {
        Err(InputError::new_err(format!(
            "first_column must be None in Hex, whose moves are cells, not {first_column}"
        )))
    }

    fn legal_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        move_tuples::of_cells(py, self)
    }
}
