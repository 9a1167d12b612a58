//! States as networks, the environments and Kaggle lay them out.

use numpy::prelude::*;
use numpy::{PyArray1, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arrays::{Observations, Output};
use super::start::MAX_OBSERVATION_BYTES;
use crate::bindings::errors::InputError;
use crate::bindings::named;
use crate::bindings::states::native::{narrowest, require_own_rules, with_game};
use crate::bindings::states::state::BaseState;
use crate::error::Number;
use crate::games::planes::{View, write_mask, write_owners};
use crate::games::{BoardGame, State};
use crate::system::memory;
use crate::with_state;

type PlanesAndMask<'py> = (Bound<'py, PyArray3<i8>>, Bound<'py, PyArray1<i8>>);

/// What `player` sees of a state, and a mask of the moves for which its board has room.
#[pyfunction]
pub fn observe<'py>(
    state: &Bound<'py, BaseState>,
    player: Number,
    #[pyo3(from_py_with = named::swap_plane)] swap_plane: Option<bool>,
) -> PyResult<PlanesAndMask<'py>> {
    let (py, state) = (state.py(), narrowest(state)?);
    let player = with_state!(&state, game => game.check_player(player))?;
    let view = View::new(None, swap_plane).of_game(&state);
    let dimensions = view.dimensions(&state);
    let [_, shape @ ..] = dimensions.observations(1);
    let (mut planes, mut mask) = (Output::new(py, shape)?, Output::new(py, dimensions.moves)?);
    view.observe(&state, player, &mut Vec::new(), planes.as_slice());
    with_state!(&state, game => write_mask(game, mask.as_slice()));
    Ok((planes.finish(), mask.finish()))
}

/// What the player to move sees of each of `states`, which must be of one game.
#[pyfunction]
pub fn observe_all<'py>(
    states: &Bound<'py, PyAny>,
    #[pyo3(from_py_with = named::orient)] orient: Option<bool>,
    #[pyo3(from_py_with = named::swap_plane)] swap_plane: Option<bool>,
) -> PyResult<Observations<'py>> {
    let (py, view) = (states.py(), View::new(orient, swap_plane));
    let (mut first, mut owners, mut planes) = (None, Vec::new(), Vec::new());
    for (index, state) in states.try_iter()?.enumerate() {
        py.check_signals()?;
        let state = narrowest(&require_own_rules(&state?, "observe")?)?;
        let dimensions = view.dimensions(&state);
        let shape = dimensions.observations(1);
        let expected = first.get_or_insert(dimensions).observations(1);
        if shape != expected {
            return Err(InputError::new_err(format!(
                "the states must share a board, a number of players and the swap rule, but the observation of \
                 states[0] has the shape {:?}, and that of states[{index}] {:?}",
                &expected[1..],
                &shape[1..]
            )));
        }
        let (done, more) = (planes.len(), dimensions.observation_len());
        if done + more > MAX_OBSERVATION_BYTES {
            let message = format!("states may hold at most {index} states of this game, for 1 GB");
            return Err(InputError::new_err(message));
        }
        memory::reserve(&mut planes, more)?;
        planes.resize(done + more, 0);
        let mover = with_state!(&state, game => game.to_move());
        view.of_game(&state).observe(&state, mover, &mut owners, &mut planes[done..]);
    }
    let dimensions = first.ok_or_else(|| {
        InputError::new_err("states is empty, but the shape of the array needs at least one")
    })?;
    let count = planes.len() / dimensions.observation_len();
    PyArray1::from_vec(py, planes).reshape(dimensions.observations(count))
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
