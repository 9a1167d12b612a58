//! The class `Episodes`, on which `gym_env` and `vector_env` are built.

use numpy::{PyArray1, PyArray2, PyArray4, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use super::arguments::{Seed, integer};
use super::arrays::{Output, Start, read_moves};
use super::bot::BaseBot;
use super::errors::{PICKLE_VERSION, check_pickle_version};
use super::interrupts::run_detached;
use super::native::narrowest;
use super::state::BaseState;
use crate::batch::{Episode, Episodes, Opponent, Progress};
use crate::error::Number;
use crate::games::{AnyState, BoardGame, Player, Rng};
use crate::with_state;

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// In a pickle, this stands for `Progress::Playing`, one more for `Over`, and a reward for itself.
const PLAYING: i8 = 2;

/// Games of a learner in the seat `player`, or in random seats, against `opponent`.
///
/// The opponent is a built-in bot, or a function that gives a legal move or `None` to resign.
#[pyclass(module = "linkstone._native", name = "Episodes")]
pub struct PyEpisodes {
    start: Start,
    opponent: Py<PyAny>,
    seat: Option<Player>,
    episodes: Episodes,
}

impl PyEpisodes {
    /// Runs `work` with the opponent, and without the GIL if that needs no Python.
    fn run<T: Send>(
        &mut self,
        py: Python<'_>,
        seed: Seed,
        work: impl Send + FnOnce(&mut Episodes, &mut Opponent<PyErr>, &mut Rng) -> PyResult<T>,
    ) -> PyResult<T> {
        let (opponent, episodes) = (self.opponent.bind(py), &mut self.episodes);
        let rng = &mut Seed::rng(Some(seed), 0);
        let detached = opponent.cast().map_or(Ok(None), BaseBot::detached)?;
        let Some((bot, limit)) = detached else {
            let ask = &mut |state: &AnyState, _: &mut Rng| {
                let answer = opponent.call1((self.start.object_for(py, state)?,))?;
                let Some(number) = answer.extract()? else { return Ok(None) };
                Ok(Some(with_state!(state, game => game.check_move(number))?))
            };
            return work(episodes, ask, rng);
        };
        run_detached(py, None, |budget| {
            let ask = &mut |state: &AnyState, rng: &mut Rng| {
                // A budget paces its looks at the clock by how long its ticks take, so each search
                // gets its own.
                budget.tick()?;
                let portion = &mut budget.portion(limit.unwrap_or(std::time::Duration::MAX));
                bot.choose(state, rng, portion).map(Some)
            };
            work(episodes, ask, rng)
        })
    }
}

#[pymethods]
impl PyEpisodes {
    #[new]
    fn new(
        start: &Bound<'_, PyAny>,
        opponent: Py<PyAny>,
        size: &Bound<'_, PyAny>,
        player: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let start = Start::new(start, "an environment")?;
        let size = start.read_size(size)?;
        let player = player.map(|player| integer("player", player)).transpose()?;
        let check = |player| with_state!(&start.state, game => game.check_player(player));
        let seat = player.map(check).transpose()?;
        Ok(Self { episodes: Episodes::new(start.state.clone(), size, seat), start, opponent, seat })
    }

    /// Whether the seeds alone decide the opponent's moves in Rust, or `None` if it needs Python.
    #[staticmethod]
    fn repeats_in_rust(bot: &Bound<'_, PyAny>) -> PyResult<Option<bool>> {
        Ok(bot.cast().map_or(Ok(None), BaseBot::detached)?.map(|(_, limit)| limit.is_none()))
    }

    fn __len__(&self) -> usize {
        self.episodes.games.len()
    }

    /// Starts anew the games that are `chosen`.
    fn reset(&mut self, chosen: PyReadonlyArray1<'_, bool>, seed: Seed) -> PyResult<()> {
        let (py, chosen) = (chosen.py(), chosen.as_array().to_vec());
        if chosen.len() != self.__len__() {
            return Err(PyValueError::new_err(format!(
                "reset_mask must have one item for each of the {} games, not {}",
                self.__len__(),
                chosen.len()
            )));
        }
        self.run(py, seed, |episodes, opponent, rng| episodes.reset(&chosen, opponent, rng))
    }

    /// Plays the actions and the replies, and returns `(rewards, terminated, illegal)`.
    fn step<'py>(
        &mut self,
        actions: &Bound<'py, PyAny>,
        seed: Seed,
    ) -> PyResult<(Column<'py, f32>, Column<'py, bool>, Column<'py, bool>)> {
        let (py, moves) = (actions.py(), read_moves("actions", actions, self.__len__())?);
        let steps = self.run(py, seed, |games, opponent, rng| games.step(&moves, opponent, rng))?;
        Ok((
            PyArray1::from_iter(py, steps.iter().map(|step| step.reward.into())),
            PyArray1::from_iter(py, steps.iter().map(|step| step.terminated)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.illegal)),
        ))
    }

    /// What the learner sees of each game.
    fn observations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray4<i8>> {
        let mut array = Output::new(py, self.episodes.dimensions().observations(self.__len__()));
        self.episodes.observe(array.as_slice());
        array.finish()
    }

    /// The legal moves, or every move where the next one is ignored.
    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<bool>> {
        let mut array = Output::new(py, [self.__len__(), self.episodes.dimensions().moves]);
        self.episodes.write_masks(array.as_slice());
        array.finish()
    }

    /// The learner's seat in each game.
    fn players<'py>(&self, py: Python<'py>) -> Column<'py, i64> {
        PyArray1::from_iter(py, self.episodes.games.iter().map(|game| game.player.into()))
    }

    /// The state of each game.
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.episodes.games.iter().map(|game| self.start.object_for(py, &game.state)).collect()
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let (py, this) = (slf.py(), slf.try_borrow()?);
        let games = this.episodes.games.iter().zip(this.states(py)?).map(|(game, state)| {
            let progress = match game.progress {
                Progress::Playing => PLAYING,
                Progress::Over => PLAYING + 1,
                Progress::Decided(reward) => reward,
            };
            (state, game.player, progress)
        });
        let parts = (&this.start.object, &this.opponent, this.seat, games.collect::<Vec<_>>());
        (slf.get_type().getattr("_restore")?, (PICKLE_VERSION, parts)).into_bound_py_any(py)
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        parts: &Bound<'py, PyAny>,
    ) -> PyResult<Self> {
        check_pickle_version(version)?;
        type Games<'py> = Vec<(Bound<'py, BaseState>, Player, i8)>;
        let (start, opponent, seat, games): (Bound<PyAny>, _, Option<Bound<PyAny>>, Games) =
            parts.extract()?;
        let size = games.len().into_bound_py_any(cls.py())?;
        let mut this = Self::new(&start, opponent, &size, seat.as_ref())?;
        for (episode, (state, player, progress)) in this.episodes.games.iter_mut().zip(games) {
            let progress = match progress {
                PLAYING => Progress::Playing,
                ..PLAYING => Progress::Decided(progress),
                _ => Progress::Over,
            };
            *episode = Episode { state: narrowest(&state)?, player, progress };
        }
        Ok(this)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.opponent)
    }
}
