//! The class `Connect4`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple, PyType};

use super::drop_state::DropState;
use super::grid::{read_grid, read_owner, read_side};
use super::moves::MoveConversion;
use super::native::{Kind, Wrapped};
use super::spares::Spares;
use super::spellings::{Documented, either};
use crate::bindings::arguments::integer;
use crate::bindings::errors::{InputError, describe};
use crate::bindings::{Object, named, pickles};
use crate::error::Number;
use crate::games::drop::{Connect4, DropGame, Geometry, Rules, Standard};
use crate::games::{BoardGame, Outcome, State};

/// A Connect Four position in two bitboards: immutable and hashable.
///
/// `Connect4()` is the empty board. The cell in `row` (0 is the bottom) and `col` is bit
/// `col * 7 + row` of `x_bits` or `o_bits`. Bits that overlap, float or lie off the board, and
/// `heights` that disagree with them, raise `ValueError`.
///
/// The class has `rows` (6), `cols` (7), `stride` (7, the bits of a column with its spare one),
/// `board_mask` (the bits of all 42 cells) and `start` (the empty board).
///
/// >>> Connect4().play(3).play(3).heights
/// (0, 0, 0, 2, 0, 0, 0)
#[pyclass(module = "linkstone", name = "Connect4", extends = DropState, eq)]
#[derive(PartialEq)]
pub struct PyConnect4(pub Connect4);

impl Documented for PyConnect4 {
    const CAMEL_CASE: &[&str] =
        &["xBits", "oBits", "isFull", "boardMask", "columnMask", "toString"];
}

impl Wrapped for Connect4 {
    #[inline(always)]
    fn wrap(self, py: Python<'_>, kind: Kind) -> PyResult<Object<'_>> {
        static SPARES: Spares<PyConnect4> = Spares::new();
        let Some(spare) = SPARES.take(py) else {
            return SPARES.make(py, DropState::layers(kind).add_subclass(PyConnect4(self)));
        };
        spare.try_borrow_mut()?.0 = self;
        Ok(spare.into_any())
    }

    fn wrap_as<'py>(self, class: &Bound<'py, PyType>, kind: Kind) -> PyResult<Object<'py>> {
        self.wrap(class.py(), kind)
    }
}

#[pymethods]
#[allow(non_snake_case, reason = "the documented names of arguments")]
impl PyConnect4 {
    #[new]
    #[pyo3(
        signature = (x_bits=None, o_bits=None, heights=None, *, xBits=None, oBits=None),
        text_signature = "(x_bits=0, o_bits=0, heights=None, *, xBits=0, oBits=0)"
    )]
    fn new(
        #[pyo3(from_py_with = named::given)] x_bits: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::given)] o_bits: Option<&Object<'_>>,
        heights: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::given)] xBits: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::given)] oBits: Option<&Object<'_>>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let read = |names: [_; 2], values| {
            either(names, values)?.map_or(Ok(Number(0)), |bits| integer(names[0], bits))
        };
        let x_bits = read(["x_bits", "xBits"], [x_bits, xBits])?;
        let o_bits = read(["o_bits", "oBits"], [o_bits, oBits])?;
        let given =
            heights.map(|heights| read_side("heights", heights, |h| integer("a height", h)));
        let given = given.transpose()?;
        let game = Connect4::from_bits(x_bits, o_bits)?;
        if let Some((heights, given)) = heights.zip(given)
            && given != game.heights().map(Number::from)
        {
            return Err(InputError::new_err(format!(
                "heights must be {:?} for these bits, not {}",
                game.heights(),
                describe(heights)
            )));
        }
        Ok(DropState::layers(Kind::Connect4).add_subclass(Self(game)))
    }

    #[classattr]
    fn __match_args__() -> (&'static str, &'static str, &'static str) {
        ("x_bits", "o_bits", "heights")
    }

    #[classattr]
    fn rows() -> usize {
        Rules::STANDARD.rows()
    }

    #[classattr]
    fn cols() -> usize {
        Rules::STANDARD.columns()
    }

    #[classattr]
    fn stride() -> u32 {
        Standard.stride()
    }

    #[classattr]
    fn board_mask() -> u64 {
        Standard.board()
    }

    #[classattr]
    fn start(py: Python<'_>) -> PyResult<Object<'_>> {
        Connect4::new(Standard).wrap(py, Kind::Connect4)
    }

    /// The bits of the six cells of column `col`.
    #[staticmethod]
    fn column_mask(col: &Object<'_>) -> PyResult<u64> {
        Ok(Standard.column(integer("col", col)?.index("column", Self::cols())?))
    }

    /// The position that `render` shows as `text`. It also takes `x`, `o`, `O` and any line ends.
    #[staticmethod]
    fn parse<'py>(text: &Object<'py>) -> PyResult<Object<'py>> {
        Connect4::parse(crate::bindings::arguments::text("text", text)?)?
            .wrap(text.py(), Kind::Connect4)
    }

    /// The position with these players' numbers by `[row][col]`: the inverse of `grid()`.
    #[classmethod]
    fn from_grid<'py>(cls: &Bound<'py, PyType>, grid: &Object<'py>) -> PyResult<Object<'py>> {
        Connect4::from_grid(&read_grid(grid, |cell| read_owner(cell, 2))?)?
            .wrap_as(cls, Kind::Connect4)
    }

    // These three repeat `BaseState`'s: CPython takes its fast path into a compiled method only when
    // the object's own class defines it, which makes a game loop a sixth quicker.

    /// Whether someone has won or the board is full.
    #[getter]
    fn is_over(&self) -> bool {
        self.0.outcome().is_some()
    }

    /// The open columns as an ascending tuple, empty once the game is over.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.0.legal_tuple(py)
    }

    /// The state after a piece is dropped in the column `move`, which must be a legal move.
    fn after<'py>(&self, r#move: &Object<'py>) -> PyResult<Object<'py>> {
        self.0.after_unchecked(self.0.read_legal(r#move)?).wrap(r#move.py(), Kind::Connect4)
    }

    /// The bitboard of X, player 1.
    #[getter]
    fn x_bits(&self) -> u64 {
        self.0.stones(1)
    }

    /// The bitboard of O, player 2.
    #[getter]
    fn o_bits(&self) -> u64 {
        self.0.stones(2)
    }

    /// How many pieces each column holds.
    #[getter]
    fn heights<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.heights())
    }

    /// The columns with room, as a list. Unlike `legal_moves()` it ignores a win.
    #[getter]
    fn open<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.0.open_columns().collect::<Vec<_>>())
    }

    /// Whether all 42 cells are taken.
    #[getter]
    fn is_full(&self) -> bool {
        self.0.is_full()
    }

    /// Who just moved: `True` (X) when the count of pieces is odd.
    #[getter]
    fn player(&self) -> bool {
        self.0.to_move() == 2
    }

    /// `True` if X has four in a line, `False` if only O has, else `None`.
    ///
    /// Beware that `if state.winner:` misses O's wins. `won_by` is 1, 2 or `None`.
    #[getter]
    fn winner(&self) -> Option<bool> {
        self.0.outcome().and_then(Outcome::winner).map(|player| player == 1)
    }

    /// The position with a piece dropped in `col`: X if `is_x`, by default the side to move.
    ///
    /// Unlike `after` it lets either side move, and goes on after a win. A full or missing column
    /// raises `InvalidMoveError`.
    #[pyo3(signature = (col, is_x=None, *, isX=None))]
    fn play<'py>(
        &self,
        col: &Object<'py>,
        #[pyo3(from_py_with = named::is_x)] is_x: Option<bool>,
        #[pyo3(from_py_with = named::is_x)] isX: Option<bool>,
    ) -> PyResult<Object<'py>> {
        let is_x = either(["is_x", "isX"], [is_x, isX])?;
        let mv = self.0.existing_move(integer("col", col)?)?;
        self.0.check_room(mv)?;
        let player = is_x.map_or(self.0.to_move(), |is_x| if is_x { 1 } else { 2 });
        self.0.with_stone(player, mv.into()).wrap(col.py(), Kind::Connect4)
    }

    /// The board as text, top row first: `X`, the digit `0` for O, and `.` for an empty cell.
    fn render(&self) -> String {
        self.0.to_string()
    }

    /// The same as `render()` and `str()`.
    #[pyo3(name = "to_string")]
    fn text(&self) -> String {
        self.render()
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.0.key())
    }

    fn __str__(&self) -> String {
        self.render()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        if self.0.ply() == 0 {
            return Ok("Connect4()".into());
        }
        Ok(format!("Connect4({:#x}, {:#x}, {})", self.x_bits(), self.o_bits(), self.heights(py)?))
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        let game = slf.try_borrow()?.0;
        pickles::reduce_state(slf, (game.stones(1), game.stones(2)))
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        position: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        let (x_bits, o_bits) = pickles::read(version, position)?;
        Connect4::from_bits(x_bits, o_bits)?.wrap_as(cls, Kind::Connect4)
    }
}
