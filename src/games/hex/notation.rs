//! Hex cells and boards as text.

use std::fmt;

use super::{Hex, HexBits};
use crate::error::{MoveError, Number, excerpt};
use crate::games::{BoardGame, Move, Outcome, State};

const PIECES: [char; 3] = ['-', '*', 'O'];

fn letter(column: usize) -> char {
    char::from(b'a' + column as u8)
}

impl<B: HexBits> Hex<B> {
    /// The name of a cell: its column's letter, then its row counting from 1.
    pub fn cell_name(&self, mv: Move) -> String {
        let (row, column) = self.layout().cell(mv.into());
        format!("{}{}", letter(column), row + 1)
    }

    /// The cell with this name, in either letter case.
    pub fn parse_cell(&self, text: &str) -> Result<Move, MoveError> {
        let name = text.trim();
        let unreadable = || MoveError::unreadable(text, "a cell name such as \"c4\"");
        let (first, digits) = name.as_bytes().split_first().ok_or_else(unreadable)?;
        if !first.is_ascii_alphabetic() || !digits.iter().all(u8::is_ascii_digit) {
            return Err(unreadable());
        }
        let row = Number::parse(&name[1..]).ok_or_else(unreadable)?;
        let column = usize::from(first.to_ascii_lowercase() - b'a');
        self.move_at(Number(row.0 - 1), column.into()).map_err(|_| MoveError::NoSuchCell {
            cell: excerpt(name),
            allowed: format!("the cells are a1 to {}", self.cell_name(self.swap_move() - 1)),
        })
    }

    /// The cell in this row and column.
    #[inline]
    pub fn move_at(&self, row: Number, column: Number) -> Result<Move, MoveError> {
        match row.below(self.size()).zip(column.below(self.size())) {
            Some(cell) => Ok(self.layout().index(cell) as Move),
            None => Err(MoveError::NoSuchCell {
                cell: format!("({row}, {column})"),
                allowed: format!("the rows and columns are 0 to {}", self.size() - 1),
            }),
        }
    }
}

impl<B: HexBits> fmt::Display for Hex<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.size();
        for (indent, row) in (0..size).rev().enumerate() {
            write!(f, "{:indent$}{:>2}", "", row + 1)?;
            for column in 0..size {
                write!(f, " {}", PIECES[usize::from(self.owner((row, column)))])?;
            }
            writeln!(f)?;
        }
        write!(f, "{:1$}", "", size + 2)?;
        for column in 0..size {
            write!(f, " {}", letter(column))?;
        }
        match self.outcome().and_then(Outcome::winner) {
            Some(winner) => writeln!(f, "\n{} wins.", PIECES[usize::from(winner)]),
            None => writeln!(f, "\n{} to play.", PIECES[usize::from(self.to_move())]),
        }
    }
}
