//! The class `SelfPlayGames`, on which `SelfPlay` is built.

use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyArray4};
use pyo3::prelude::*;

use super::arguments::{Flag, Seed, integer, real_up_to};
use super::arrays::{Start, read_evaluations};
use super::interrupts::run_detached;
use super::mcts_bot::read_exploration;
use super::puct_bot::{check_network, read_simulations};
use crate::batch::{Evaluations, Examples, PuctSettings, SelfPlay, SelfPlaySettings};

/// More plies than any game has.
const MAX_SAMPLED_PLIES: usize = 1_000_000;

type Arrays<'py> = (Bound<'py, PyArray4<i8>>, Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<f32>>);

/// The games of a `SelfPlay`, which has the documentation.
#[pyclass(module = "linkstone._native")]
pub struct SelfPlayGames(SelfPlay);

#[pymethods]
impl SelfPlayGames {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        start: &Bound<'_, PyAny>,
        size: &Bound<'_, PyAny>,
        simulations: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = read_exploration)] exploration: f64,
        noise: &Bound<'_, PyAny>,
        sampled_plies: &Bound<'_, PyAny>,
        orient: Flag,
        seed: Option<Seed>,
    ) -> PyResult<Self> {
        let start = Start::new(start, "SelfPlay")?;
        let size = start.read_size(size)?;
        let simulations = read_simulations(integer("simulations", simulations)?)?;
        let settings = SelfPlaySettings {
            search: PuctSettings { simulations, exploration: exploration as f32, orient: orient.0 },
            noise: real_up_to("noise", noise, 1.0)? as f32,
            sampled_plies: integer("sampled_plies", sampled_plies)?
                .within("sampled_plies", 0..=MAX_SAMPLED_PLIES)?,
        };
        Ok(Self(SelfPlay::new(start.state, size, settings, Seed::rng(seed, 0))?))
    }

    /// Refuses a network that cannot be called.
    #[staticmethod]
    fn check_network(network: &Bound<'_, PyAny>) -> PyResult<()> {
        check_network(network)
    }

    fn __len__(&self) -> usize {
        self.0.size()
    }

    /// The simulations run so far.
    #[getter]
    fn simulations(&self) -> u64 {
        self.0.simulations()
    }

    /// How many games have ended since `take`.
    #[getter]
    fn finished(&self) -> usize {
        self.0.examples.games
    }

    /// Calls the network once, with a leaf of each game. After an error it gets the same again.
    fn advance(&mut self, network: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, games) = (network.py(), &mut self.0);
        let (size, dimensions) = (games.size(), games.dimensions());
        let leaves = run_detached(py, None, |budget| games.leaves(budget).map(<[i8]>::to_vec))?;
        let observations = PyArray1::from_vec(py, leaves).reshape(dimensions.observations(size))?;
        let answer = network.call1((observations,))?;
        let (priors, values) = read_evaluations(&answer, size, dimensions.moves)?;
        let answer = Evaluations::new(&priors, &values)?;
        run_detached(py, None, |budget| games.evaluate_leaves(&answer, budget))
    }

    /// Hands over `(observations, policies, values)` of the games that have ended.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        let Examples { observations, policies, values, .. } = std::mem::take(&mut self.0.examples);
        let (count, dimensions) = (values.len(), self.0.dimensions());
        Ok((
            PyArray1::from_vec(py, observations).reshape(dimensions.observations(count))?,
            PyArray1::from_vec(py, policies).reshape([count, dimensions.moves])?,
            PyArray1::from_vec(py, values),
        ))
    }
}
