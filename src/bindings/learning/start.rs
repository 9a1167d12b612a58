//! The state from which a batch, an environment or self-play starts its games.

use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::bindings::Object;
use crate::bindings::arguments::integer;
use crate::bindings::states::native::{narrowest, snapshot, wrap_later};
use crate::bindings::states::state::BaseState;
use crate::games::planes::{Dimensions, View};
use crate::games::{AnyState, BoardGame};
use crate::with_state;

const MAX_GAMES: usize = 1 << 22;
/// The most bytes in the observations of one step.
pub const MAX_OBSERVATION_BYTES: usize = 1 << 30;

/// The start of many games: a private copy of the user's object, its position, and how it is shown.
pub struct Start {
    pub object: Py<BaseState>,
    pub state: AnyState,
    pub view: View,
}

impl Start {
    pub fn new(start: &Object<'_>, view: View, purpose: &str) -> PyResult<Self> {
        let object = snapshot(start, purpose)?;
        let state = narrowest(&object)?;
        with_state!(&state, game => game.check_unfinished())?;
        Ok(Self { object: object.unbind(), view: view.of_game(&state), state })
    }

    pub fn dimensions(&self) -> Dimensions {
        self.view.dimensions(&self.state)
    }

    /// Checks a user's number of games.
    pub fn read_size(&self, size: &Object<'_>) -> PyResult<usize> {
        let most = MAX_OBSERVATION_BYTES / self.dimensions().observation_len();
        Ok(integer("size", size)?.within("size", 1..=most.min(MAX_GAMES))?)
    }

    /// [`Start::object_for`] each of `states`, which may be millions.
    pub fn objects_for<'py>(
        &self,
        py: Python<'py>,
        states: impl Iterator<Item = impl std::borrow::Borrow<AnyState>>,
    ) -> PyResult<Bound<'py, PyList>> {
        let objects = PyList::empty(py);
        for state in states {
            py.check_signals()?;
            objects.append(self.object_for(py, state.borrow())?)?;
        }
        Ok(objects)
    }

    /// A later position of the game, with the class, the tokens and the attributes of the start.
    pub fn object_for<'py>(&self, py: Python<'py>, state: &AnyState) -> PyResult<Object<'py>> {
        wrap_later(state, self.object.bind(py))
    }
}
