//! The class `SelfPlayGames`, on which `SelfPlay` is built.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use numpy::prelude::*;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use super::arrays::{Column, Observations, Output};
use super::exclusive::Exclusive;
use super::network::{check_network, read_evaluations, read_simulations};
use super::start::Start;
use crate::batch::{Examples, SelfPlay, SelfPlaySettings};
use crate::bindings::arguments::{Seed, integer, real_up_to};
use crate::bindings::engine_use::EnginePart;
use crate::bindings::interrupts::run_detached;
use crate::bindings::running::Running;
use crate::bindings::{Object, named};
use crate::games::planes::View;
use crate::search::puct::{Evaluations, PuctSettings};

/// More plies than any game has.
const MAX_SAMPLED_PLIES: usize = 1_000_000;

type Arrays<'py> = (Observations<'py>, Bound<'py, PyArray2<f32>>, Column<'py, f32>);

/// The games of a `SelfPlay`, which has the documentation.
#[pyclass(module = "linkstone._native", frozen)]
pub struct SelfPlayGames {
    size: usize,
    /// Kept beside the games, so that the network or another thread can read it while they go on.
    simulations: AtomicU64,
    games: Exclusive<SelfPlay>,
}

#[pymethods]
impl SelfPlayGames {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        start: &Object<'_>,
        size: &Object<'_>,
        simulations: &Object<'_>,
        #[pyo3(from_py_with = named::exploration)] exploration: f64,
        noise: &Object<'_>,
        sampled_plies: &Object<'_>,
        #[pyo3(from_py_with = named::orient)] orient: Option<bool>,
        #[pyo3(from_py_with = named::swap_plane)] swap_plane: Option<bool>,
        seed: Option<Seed>,
    ) -> PyResult<Self> {
        let start = Start::new(start, View::new(orient, swap_plane), "SelfPlay")?;
        let size = start.read_size(size)?;
        let simulations = read_simulations(integer("simulations", simulations)?)?;
        let settings = SelfPlaySettings {
            search: PuctSettings { simulations, exploration: exploration as f32, view: start.view },
            noise: real_up_to("noise", noise, 1.0)? as f32,
            sampled_plies: integer("sampled_plies", sampled_plies)?
                .within("sampled_plies", 0..=MAX_SAMPLED_PLIES)?,
        };
        let games = SelfPlay::new(start.state, size, settings, Seed::rng(seed, 0))?;
        Ok(Self { size, simulations: AtomicU64::new(0), games: Exclusive::new("SelfPlay", games) })
    }

    /// Refuses a network that cannot be called.
    #[staticmethod]
    fn check_network(network: &Object<'_>) -> PyResult<()> {
        check_network(network)
    }

    fn __len__(&self) -> usize {
        self.size
    }

    /// The simulations run so far.
    #[getter]
    fn simulations(&self) -> u64 {
        self.simulations.load(Relaxed)
    }

    /// How many games have ended since `take`.
    #[getter]
    fn finished(&self) -> PyResult<usize> {
        Ok(self.games.read()?.examples.games)
    }

    /// Calls the network once, with a leaf of each game. After an error it gets the same again.
    fn advance(&self, network: &Object<'_>) -> PyResult<()> {
        EnginePart::Searches.note_use(network.py())?;
        let _running = Running::enter()?;
        let (py, games) = (network.py(), &mut *self.games.write()?);
        let (size, dimensions) = (self.size, games.dimensions);
        let mut observations = Output::new(py, dimensions.observations(size))?;
        let planes = observations.as_slice();
        run_detached(py, None, |budget| {
            games.leaves(budget).map(|leaves| planes.copy_from_slice(leaves))
        })?;
        let answer = network.call1((observations.finish(),))?;
        let (priors, values) = read_evaluations(&answer, size, dimensions.moves)?;
        let answer = Evaluations::new(&priors, &values)?;
        let result = run_detached(py, None, |budget| games.evaluate_leaves(&answer, budget));
        self.simulations.store(games.simulations, Relaxed);
        result
    }

    /// Hands over `(observations, policies, values)` of the games that have ended.
    fn take<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        let mut games = self.games.write()?;
        let Examples { observations, policies, values, .. } = std::mem::take(&mut games.examples);
        let (count, dimensions) = (values.len(), games.dimensions);
        Ok((
            PyArray1::from_vec(py, observations).reshape(dimensions.observations(count))?,
            PyArray1::from_vec(py, policies).reshape([count, dimensions.moves])?,
            PyArray1::from_vec(py, values),
        ))
    }
}
