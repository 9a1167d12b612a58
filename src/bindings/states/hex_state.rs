//! The class `HexState`.

use std::borrow::Cow;

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString, PyTuple, PyType};

use super::grid::{read_grid, read_owner, to_lists};
use super::moves::MoveConversion;
use super::native::{Kind, Wrapped, blank_instance};
use super::spares::Spares;
use super::spellings::{Documented, either, init_subclass};
use super::state::BaseState;
use crate::bindings::arguments::{Coordinates, integer};
use crate::bindings::errors::{InputError, InputTypeError, InvalidMoveError, wrong_type};
use crate::bindings::{Object, named, pickles};
use crate::error::{MoveError, Number};
use crate::games::hex::{AnyHex, Hex, HexBits, LargeHex, Notation};
use crate::games::{BoardGame, Move, Outcome, Player, State};
use crate::with_hex;

type This<'py> = Bound<'py, HexState>;

/// A game of Hex on a board of `size` 1 to 26, or a copy of another `HexState`. It is mutable.
///
/// `PLAYER1` (`*`) moves first and joins the top and bottom rows; `PLAYER2` (`O`) joins the left
/// and right columns. With `swap=True` the second move may be `"swap"`.
///
/// Names such as `"c4"` count rows from the bottom. With `notation="standard"` they count from the
/// top, as Hex players do. A copy keeps its original's notation, unless it is given another.
///
/// >>> state = HexState(2)
/// >>> state.playAt("a1")
/// True
/// >>> print(state, end="")
///  2 - -
///   1 * -
///      a b
/// O to play.
#[pyclass(module = "linkstone", extends = BaseState, subclass, eq)]
#[derive(PartialEq)]
pub struct HexState(pub AnyHex);

impl HexState {
    /// The name of the notation, unless it is the default, which is neither printed nor stored.
    fn chosen_notation(&self) -> Option<&'static str> {
        let notation = with_hex!(&self.0, game => game.notation());
        (notation != Notation::default()).then(|| notation.name())
    }
}

impl Documented for HexState {
    const CAMEL_CASE: &[&str] =
        &["getPlayer", "getPosition", "getSize", "getWinner", "playAt", "toString"];
}

#[inline]
fn layers(game: AnyHex) -> PyClassInitializer<HexState> {
    PyClassInitializer::from(BaseState { kind: Kind::Hex }).add_subclass(HexState(game))
}

impl<B: HexBits> Wrapped for Hex<B>
where
    AnyHex: From<Self>,
{
    #[inline(always)]
    fn wrap(self, py: Python<'_>, _kind: Kind) -> PyResult<Object<'_>> {
        static SPARES: Spares<HexState> = Spares::new();
        let Some(spare) = SPARES.take(py) else { return SPARES.make(py, layers(self.into())) };
        spare.try_borrow_mut()?.0 = self.into();
        Ok(spare.into_any())
    }

    fn wrap_as<'py>(self, class: &Bound<'py, PyType>, _kind: Kind) -> PyResult<Object<'py>> {
        let object = blank_instance::<HexState>(class)?;
        object.cast::<HexState>()?.try_borrow_mut()?.0 = self.into();
        Ok(object)
    }
}

/// A cell as the documented methods take it: a row and a column, or one name or pair.
enum Place<'a> {
    At(Coordinates),
    Named(Cow<'a, str>),
}

impl<'a> Place<'a> {
    fn read(
        row: Option<&'a Object<'_>>,
        col: Option<&'a Object<'_>>,
        pos: Option<&'a Object<'_>>,
    ) -> PyResult<Self> {
        const EXPECTED: &str = "a row and a column, or a name such as 'c4'";
        match (row, col, pos) {
            (Some(row), Some(col), None) => {
                Ok(Self::At(Coordinates(integer("row", row)?, integer("col", col)?)))
            }
            (Some(one), None, None) | (None, None, Some(one)) => match one.cast::<PyString>() {
                Ok(name) => Ok(Self::Named(name.to_string_lossy())),
                Err(_) => Coordinates::read(one)?
                    .map(Self::At)
                    .ok_or_else(|| wrong_type("a cell", EXPECTED, one)),
            },
            _ => Err(InputTypeError::new_err(format!("a cell must be {EXPECTED}"))),
        }
    }

    fn cell(&self, game: &Hex<impl HexBits>) -> Result<Move, MoveError> {
        match *self {
            Self::At(Coordinates(row, column)) => game.move_at(row, column),
            Self::Named(ref name) => game.parse_cell(name),
        }
    }

    /// Plays here if there is room, and tells whether there was.
    fn play(&self, game: &mut Hex<impl HexBits>) -> Result<bool, MoveError> {
        let mv = match self {
            Self::Named(name) if game.swap_rule() => game.parse_move(name),
            _ => self.cell(game),
        };
        match mv.and_then(|mv| game.check_room(mv).map(|()| mv)) {
            Ok(mv) => game.play_unchecked(mv),
            Err(error @ MoveError::Unreadable { .. }) => return Err(error),
            Err(_) => return Ok(false),
        }
        Ok(true)
    }
}

/// The error of a look-up, for which a cell off the board is an `IndexError`.
fn look_up_error(error: MoveError) -> PyErr {
    match error {
        MoveError::NoSuchCell { .. } => PyIndexError::new_err(error.to_string()),
        _ => error.into(),
    }
}

fn neighbors(game: &Hex<impl HexBits>, value: &Object<'_>) -> PyResult<Vec<u32>> {
    let mv = if value.is_instance_of::<PyString>() || Coordinates::read(value)?.is_some() {
        Place::read(Some(value), None, None)?.cell(game)
    } else {
        game.existing_move(integer("a move", value)?)
    };
    let mv = mv.map_err(look_up_error)?;
    if mv == game.swap_move() {
        return Err(InvalidMoveError::new_err(format!("move {mv} is the swap, not a cell")));
    }
    Ok(game.layout().neighbors(mv.into()).iter().collect())
}

#[pymethods]
impl HexState {
    #[classattr]
    const NONE: Player = 0;
    #[classattr]
    const PLAYER1: Player = 1;
    #[classattr]
    const PLAYER2: Player = 2;

    // Settings belong to `__init__`, so that a subclass can take whatever arguments it likes.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(size=None, swap=False, *, state=None, notation='upward')")]
    fn new(
        _args: &Bound<'_, PyTuple>,
        _kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(layers(LargeHex::new(Number(11), false)?.into()))
    }

    #[pyo3(signature = (size=None, swap=false, *, state=None, notation=None))]
    fn __init__(
        slf: &This<'_>,
        #[pyo3(from_py_with = named::given)] size: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::swap)] swap: bool,
        state: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::notation)] notation: Option<Notation>,
    ) -> PyResult<()> {
        if let Some(other) = state.filter(|state| !state.is_instance_of::<Self>()) {
            return Err(wrong_type("state", "a HexState", other));
        }
        let size = either(["size", "state"], [size, state])?
            .ok_or_else(|| InputTypeError::new_err("HexState needs a size, or a state to copy"))?;
        let mut game = match size.cast::<Self>() {
            Ok(other) => other.try_borrow()?.0.clone(),
            Err(_) => LargeHex::new(integer("size", size)?, swap)?.into(),
        };
        if swap && !with_hex!(&game, game => game.swap_rule()) {
            return Err(InputError::new_err("swap=True cannot change the rules of a copy"));
        }
        if let Some(notation) = notation {
            with_hex!(&mut game, game => *game = game.with_notation(notation));
        }
        slf.try_borrow_mut()?.0 = game;
        Ok(())
    }

    #[classmethod]
    #[pyo3(signature = (**kwargs))]
    fn __init_subclass__(
        cls: &Bound<'_, PyType>,
        kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        init_subclass::<Self>(cls, kwargs)
    }

    /// The position with these players' numbers by `[row][col]`: the inverse of `grid()`.
    ///
    /// By default player 2 is to move if player 1 has more stones, and otherwise player 1.
    #[classmethod]
    #[pyo3(
        signature = (grid, to_move=None, swap=false, *, notation=None),
        text_signature = "($cls, grid, to_move=None, swap=False, *, notation='upward')"
    )]
    fn from_grid<'py>(
        cls: &Bound<'py, PyType>,
        grid: &Object<'py>,
        #[pyo3(from_py_with = named::to_move)] to_move: Option<Number>,
        #[pyo3(from_py_with = named::swap)] swap: bool,
        #[pyo3(from_py_with = named::notation)] notation: Option<Notation>,
    ) -> PyResult<Object<'py>> {
        let grid = read_grid(grid, |cell| read_owner(cell, 2))?;
        let game = LargeHex::from_grid(&grid, to_move, swap)?;
        game.with_notation(notation.unwrap_or_default()).wrap_as(cls, Kind::Hex)
    }

    // These three repeat `BaseState`'s for speed, as those of `Connect4` do.

    /// Whether someone has won.
    #[getter]
    fn is_over(&self) -> bool {
        self.get_winner() != Self::NONE
    }

    /// The legal moves as an ascending tuple, empty once the game is over.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        with_hex!(&self.0, game => game.legal_tuple(py))
    }

    /// The state after a legal move: `row * size + col`, a name or `(row, col)`. This one does not
    /// change.
    fn after<'py>(slf: &This<'py>, r#move: &Object<'py>) -> PyResult<Object<'py>> {
        // Anything else may run Python code, during which the board must not be borrowed.
        if !(r#move.is_exact_instance_of::<PyInt>() && Kind::Hex.is_exactly(slf)) {
            return BaseState::after(slf.as_super(), r#move);
        }
        with_hex!(&slf.try_borrow()?.0, game => {
            game.after_unchecked(game.read_legal(r#move)?).wrap(slf.py(), Kind::Hex)
        })
    }

    /// How many rows, and how many columns, the board has.
    #[getter(size)]
    fn side(&self) -> usize {
        self.get_size()
    }

    /// Whether the game is played with the swap rule.
    #[getter]
    fn swap(&self) -> bool {
        with_hex!(&self.0, game => game.swap_rule())
    }

    /// How names count the rows: `"upward"` from the bottom, or `"standard"` from the top.
    #[getter]
    fn notation(&self) -> &'static str {
        with_hex!(&self.0, game => game.notation()).name()
    }

    /// How many rows, and how many columns, the board has.
    fn get_size(&self) -> usize {
        with_hex!(&self.0, game => game.size())
    }

    /// Whose turn it is: `PLAYER1` or `PLAYER2`.
    fn get_player(&self) -> Player {
        with_hex!(&self.0, game => game.to_move())
    }

    /// The player who has joined their edges, or `NONE`.
    fn get_winner(&self) -> Player {
        with_hex!(&self.0, game => game.outcome()).and_then(Outcome::winner).unwrap_or(Self::NONE)
    }

    /// `PLAYER1`, `PLAYER2` or `NONE` for a cell, given as `row, col` or by a name such as `"c4"`.
    #[pyo3(signature = (row=None, col=None, *, pos=None))]
    fn get_position(
        slf: &This<'_>,
        row: Option<&Object<'_>>,
        col: Option<&Object<'_>>,
        pos: Option<&Object<'_>>,
    ) -> PyResult<Player> {
        let place = Place::read(row, col, pos)?;
        with_hex!(&slf.try_borrow()?.0, game => {
            Ok(game.owner(game.layout().cell(place.cell(game).map_err(look_up_error)?.into())))
        })
    }

    /// Puts the current player's stone on a cell, given as `row, col` or by name, and passes the turn.
    ///
    /// Off the board or on a stone it changes nothing and returns `False`. Unlike `after` it goes
    /// on after a win. Under the swap rule it also takes `"swap"`.
    #[pyo3(signature = (row=None, col=None, *, pos=None))]
    fn play_at(
        slf: &This<'_>,
        row: Option<&Object<'_>>,
        col: Option<&Object<'_>>,
        pos: Option<&Object<'_>>,
    ) -> PyResult<bool> {
        let place = Place::read(row, col, pos)?;
        Ok(with_hex!(&mut slf.try_borrow_mut()?.0, game => place.play(game))?)
    }

    /// The moves whose cells touch the cell of `move`, in ascending order.
    ///
    /// >>> HexState(3).neighbors("a1")
    /// (1, 3, 4)
    fn neighbors<'py>(slf: &This<'py>, r#move: &Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let game = slf.try_borrow()?.0.clone();
        PyTuple::new(slf.py(), with_hex!(&game, game => neighbors(game, r#move))?)
    }

    /// The fewest stones that `player` still needs to win, or `None` when cut off.
    ///
    /// >>> HexState(5).after("c3").distance(1)
    /// 4
    fn distance(slf: &This<'_>, player: &Object<'_>) -> PyResult<Option<usize>> {
        let (player, game) = (integer("player", player)?, slf.try_borrow()?);
        Ok(with_hex!(&game.0, game => game.distance(game.check_player(player)?)))
    }

    /// The board as text, the same as `str()`: the rows from the top, then who moves or has won.
    #[pyo3(name = "to_string")]
    fn text(&self) -> String {
        with_hex!(&self.0, game => game.to_string())
    }

    fn __str__(&self) -> String {
        self.text()
    }

    fn __repr__(slf: &This<'_>) -> PyResult<String> {
        let (class, this) = (slf.get_type().name()?, slf.try_borrow()?);
        let (to_move, swap) = (this.get_player(), if this.swap() { ", swap=True" } else { "" });
        let notation = this.chosen_notation().map(|name| format!(", notation='{name}'"));
        let settings = format!("{swap}{}", notation.unwrap_or_default());
        let is_new = to_move == 1 && with_hex!(&this.0, game => game.ply()) == 0;
        // A subclass's own constructor may take anything, so only `from_grid` is sure to work.
        if is_new && Kind::Hex.is_exactly(slf) {
            return Ok(format!("{class}({}{settings})", this.get_size()));
        }
        let grid = with_hex!(&this.0, game => to_lists(slf.py(), game))?;
        Ok(format!("{class}.from_grid({grid}, to_move={to_move}{settings})"))
    }

    fn __reduce__<'py>(slf: &This<'py>) -> PyResult<Object<'py>> {
        let position = {
            let this = slf.try_borrow()?;
            (with_hex!(&this.0, game => to_lists(slf.py(), game))?, this.get_player(), this.swap())
        };
        let notation = slf.try_borrow()?.chosen_notation();
        let parts = position.into_pyobject(slf.py())?.add(PyTuple::new(slf.py(), notation)?)?;
        pickles::reduce_state(slf, parts)
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        position: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        if position.cast::<PyTuple>().is_ok_and(|parts| parts.len() == 4) {
            let (grid, to_move, swap, notation) = pickles::read(version, position)?;
            return Self::from_grid(cls, &grid, Some(to_move), swap, named::notation(&notation)?);
        }
        let (grid, to_move, swap) = pickles::read(version, position)?;
        Self::from_grid(cls, &grid, Some(to_move), swap, None)
    }
}
