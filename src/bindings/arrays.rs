//! Users' arrays on their way in, and ours on their way out.

use numpy::ndarray::{Dimension, IntoDimension};
use numpy::prelude::*;
use numpy::{Element, PyArray, PyArray1, PyArray3, PyArrayDyn, PyReadwriteArray, PyUntypedArray};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::arguments::integer;
use super::errors::wrong_type;
use super::game_board::BaseGameBoard;
use super::native::{Kind, Wrapped, narrowest, require_own_rules, with_game};
use super::state::BaseState;
use crate::batch::{Dimensions, RefusedMove, write_free_moves, write_observation, write_owners};
use crate::error::Number;
use crate::games::drop::DropGame;
use crate::games::{AnyState, BoardGame};
use crate::with_state;

const MAX_GAMES: usize = 1 << 22;
/// The most bytes in the observations of one step.
const MAX_OBSERVATION_BYTES: usize = 1 << 30;

impl From<RefusedMove> for PyErr {
    fn from(refused: RefusedMove) -> Self {
        let message = refused.to_string();
        Python::attach(|py| Self::from_type(Self::from(refused.error).get_type(py), message))
    }
}

/// A new array, and the right to fill it.
pub struct Output<'py, T: Element, D: Dimension>(PyReadwriteArray<'py, T, D>);

impl<'py, T: Element, D: Dimension> Output<'py, T, D> {
    pub fn new(py: Python<'py>, shape: impl IntoDimension<Dim = D>) -> Self {
        Self(PyArray::zeros(py, shape, false).into_readwrite())
    }

    /// An array whose memory is not cleared, which makes a step of a `Batch` a tenth quicker.
    ///
    /// # Safety
    ///
    /// `T` must be plain data, and each item must be written before it is read or handed out.
    pub unsafe fn uncleared(py: Python<'py>, shape: impl IntoDimension<Dim = D>) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { PyArray::new(py, shape, false) }.into_readwrite())
    }

    pub fn as_slice(&mut self) -> &mut [T] {
        self.0.as_slice_mut().expect("a new array is contiguous")
    }

    pub fn finish(self) -> Bound<'py, PyArray<T, D>> {
        Bound::clone(&self.0)
    }
}

/// The start of many games: a private copy of the user's object, and its position.
pub struct Start {
    pub object: Py<BaseState>,
    pub state: AnyState,
}

impl Start {
    pub fn new(start: &Bound<'_, PyAny>, purpose: &str) -> PyResult<Self> {
        let object = BaseState::copy(&require_own_rules(start, purpose)?)?.cast_into()?;
        let state = narrowest(&object)?;
        with_state!(&state, game => game.check_unfinished())?;
        Ok(Self { object: object.unbind(), state })
    }

    /// Checks a user's number of games.
    pub fn read_size(&self, size: &Bound<'_, PyAny>) -> PyResult<usize> {
        let most = MAX_OBSERVATION_BYTES / Dimensions::of(&self.state).observation_len();
        Ok(integer("size", size)?.within("size", 1..=most.min(MAX_GAMES))?)
    }

    /// A later position of the game, with the class, the tokens and the attributes of the start.
    pub fn object_for<'py>(
        &self,
        py: Python<'py>,
        state: &AnyState,
    ) -> PyResult<Bound<'py, PyAny>> {
        let start = self.object.bind(py);
        match state {
            AnyState::Connect4(game) if start.get().kind == Kind::Connect4 => game.wrap_like(start),
            AnyState::LargeHex(game) => game.wrap_like(start),
            AnyState::SmallHex(game) => game.wrap_like(start),
            _ => {
                let mut board = start.cast::<BaseGameBoard>()?.borrow().clone();
                for (row, column) in board.shape().cells() {
                    let owner = with_state!(state, game => game.owner((row, column)));
                    if owner != 0 && board.height(column) == row {
                        board.place(board.tokens().of_player(owner), column.into())?;
                    }
                }
                board.wrap_like(start)
            }
        }
    }
}

fn as_array<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyUntypedArray>> {
    match value.cast() {
        Ok(array) => Ok(array.clone()),
        Err(_) => Ok(value.py().import("numpy")?.call_method1("asarray", (value,))?.cast_into()?),
    }
}

/// The items in row-major order, converted to `T` if need be.
fn items<T: Element + Copy, U>(
    array: &Bound<'_, PyUntypedArray>,
    convert: impl Fn(T) -> U,
) -> PyResult<Vec<U>> {
    let py = array.py();
    let plain = match array.cast::<PyArrayDyn<T>>() {
        Ok(plain) if array.is_c_contiguous() && array.is_aligned() => plain.clone(),
        _ => array.call_method1("astype", (numpy::dtype::<T>(py), "C"))?.cast_into()?,
    };
    Ok(plain.try_readonly()?.as_slice()?.iter().map(|&item| convert(item)).collect())
}

fn wrong_shape(name: &str, expected: &str, array: &Bound<'_, PyUntypedArray>) -> PyErr {
    let shape = array.getattr("shape").map_or_else(|_| "?".into(), |shape| shape.to_string());
    PyValueError::new_err(format!("{name} must have the shape {expected}, not {shape}"))
}

/// One move for each of `size` games, from a list or from an array of any integer type.
pub fn read_moves(name: &str, moves: &Bound<'_, PyAny>, size: usize) -> PyResult<Vec<Number>> {
    let array = as_array(moves)?;
    if array.ndim() == 0 {
        return Err(wrong_type(name, &format!("an array or a list of {size} integers"), moves));
    }
    if array.shape() != [size] {
        return Err(wrong_shape(name, &format!("({size},), one for each game"), &array));
    }
    // numpy would take a `True` among integers for 1.
    if moves.is_instance_of::<PyList>() || moves.is_instance_of::<PyTuple>() {
        let read = |(game, mv): (_, PyResult<_>)| integer(&format!("{name}[{game}]"), &mv?);
        let numbers: Vec<_> = moves.try_iter()?.enumerate().map(read).collect::<PyResult<_>>()?;
        return match numbers.len() == size {
            true => Ok(numbers),
            false => Err(PyValueError::new_err(format!("{name} changed while it was read"))),
        };
    }
    match array.dtype().kind() {
        b'i' => items(&array, |mv: i64| Number(mv.into())),
        b'u' => items(&array, |mv: u64| Number(mv.into())),
        _ => Err(PyTypeError::new_err(format!("{name} must be integers, not {}", array.dtype()))),
    }
}

/// The priors and the values in what a network returned for `size` observations.
pub fn read_evaluations(
    answer: &Bound<'_, PyAny>,
    size: usize,
    moves: usize,
) -> PyResult<(Vec<f32>, Vec<f32>)> {
    let is_sequence = answer.is_instance_of::<PyTuple>() || answer.is_instance_of::<PyList>();
    if !is_sequence || answer.len()? != 2 {
        return Err(wrong_type("the network's result", "a pair (priors, values)", answer));
    }
    let (priors, values) = (as_array(&answer.get_item(0)?)?, as_array(&answer.get_item(1)?)?);
    if priors.shape() != [size, moves] {
        let expected = format!("({size}, {moves}), a row of num_moves for each observation");
        return Err(wrong_shape("the network's priors", &expected, &priors));
    }
    if values.shape() != [size] && values.shape() != [size, 1] {
        return Err(wrong_shape("the network's values", &format!("({size},)"), &values));
    }
    Ok((read_reals("priors", &priors)?, read_reals("values", &values)?))
}

fn read_reals(name: &str, array: &Bound<'_, PyUntypedArray>) -> PyResult<Vec<f32>> {
    let (py, dtype) = (array.py(), array.dtype());
    // Asking numpy admits the types that frameworks add to it, such as bfloat16.
    let can_cast = || {
        let arguments = (&dtype, numpy::dtype::<f32>(py), "same_kind");
        py.import("numpy")?.call_method1("can_cast", arguments)?.is_truthy()
    };
    if dtype.kind() != b'f' && !can_cast()? {
        let message = format!("the network's {name} must be real numbers, not {dtype}");
        return Err(PyTypeError::new_err(message));
    }
    items(array, |number: f32| number)
}

type View<'py> = (Bound<'py, PyArray3<i8>>, Bound<'py, PyArray1<i8>>);

/// What `player` sees of a state, and a mask of the moves for which its board has room.
#[pyfunction]
pub fn observe<'py>(state: &Bound<'py, BaseState>, player: Number) -> PyResult<View<'py>> {
    let (py, state) = (state.py(), narrowest(state)?);
    let player = with_state!(&state, game => game.check_player(player))?;
    let dimensions = Dimensions::of(&state);
    let [_, shape @ ..] = dimensions.observations(1);
    let (mut planes, mut mask) = (Output::new(py, shape), Output::new(py, dimensions.moves));
    write_observation(&state, player, &mut Vec::new(), planes.as_slice());
    write_free_moves(&state, mask.as_slice());
    Ok((planes.finish(), mask.finish()))
}

/// The player on each cell in one list, top row first.
#[pyfunction]
pub fn flat_board<'py>(state: &Bound<'py, BaseState>) -> PyResult<Bound<'py, PyList>> {
    let mut owners = Vec::new();
    with_game!(state, game => {
        owners.resize(game.shape().area(), 0);
        write_owners(game, &mut owners);
    });
    PyList::new(state.py(), owners)
}
