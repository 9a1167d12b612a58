//! The class `Episodes`, on which `gym_env` and `vector_env` are built.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use super::arrays::{Column, Masks, Observations, Output, column, read_moves};
use super::exclusive::Exclusive;
use super::start::Start;
use crate::batch::{Episode, Episodes, Opponent, Progress};
use crate::bindings::arguments::{Seed, integer};
use crate::bindings::bots::bot::BaseBot;
use crate::bindings::errors::{InputError, describe, wrong_type};
use crate::bindings::interrupts::run_detached;
use crate::bindings::running::Running;
use crate::bindings::states::native::narrowest;
use crate::bindings::states::state::BaseState;
use crate::bindings::{Object, named, pickles};
use crate::error::Number;
use crate::games::planes::View;
use crate::games::{AnyState, BoardGame, Rng};
use crate::with_state;

/// In a pickle, this stands for `Progress::Playing`, one more for `Over`, and a reward for itself.
const PLAYING: i8 = 2;

/// Games of a learner in the seat `player`, or in random seats, against `opponent`.
///
/// The opponent is a built-in bot, or a function of a game's index and its state that gives a
/// legal move, or `None` to resign.
#[pyclass(module = "linkstone._native", name = "Episodes", frozen)]
pub struct PyEpisodes {
    start: Start,
    opponent: Py<PyAny>,
    size: usize,
    episodes: Exclusive<Episodes>,
}

impl PyEpisodes {
    /// One game of a pickle, which must be a game like the start.
    fn read_episode(&self, parts: &Object<'_>) -> PyResult<Episode> {
        let (object, player, progress): (Bound<'_, BaseState>, Number, Number) = parts.extract()?;
        let (start, state) = (&self.start.state, narrowest(&object)?);
        let variant = |state: &AnyState| with_state!(state, game => game.variant());
        if variant(&state) != variant(start) {
            let stranger = describe(&object);
            return Err(pickles::damaged(format!("{stranger} is not of its environment's game")));
        }
        let progress = match progress.within("an episode's progress", -1..=PLAYING + 1)? {
            PLAYING => Progress::Playing,
            reward @ ..PLAYING => Progress::Decided(reward),
            _ => Progress::Over,
        };
        let player = with_state!(start, game => game.check_player(player))?;
        Ok(Episode { state, player, progress })
    }

    /// Runs `work` with the opponent, and without the GIL if that needs no Python.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        seed: Seed,
        work: impl Send + FnOnce(&mut Episodes, &mut Opponent<PyErr>, &mut Rng) -> PyResult<T>,
    ) -> PyResult<T> {
        let (opponent, episodes) = (self.opponent.bind(py), &mut *self.episodes.write()?);
        let rng = &mut Seed::rng(Some(seed), 0);
        let detached = opponent.cast().map_or(Ok(None), BaseBot::detached)?;
        let Some((bot, limit)) = detached else {
            let ask = &mut |index: usize, state: &AnyState, _: &mut Rng| {
                let _running = Running::enter()?;
                let answer = opponent.call1((index, self.start.object_for(py, state)?))?;
                let Some(number) = answer.extract()? else { return Ok(None) };
                Ok(Some(with_state!(state, game => game.check_move(number))?))
            };
            return work(episodes, ask, rng);
        };
        BaseBot::note_use(opponent.cast()?)?;
        run_detached(py, None, |budget| {
            let ask = &mut |_: usize, state: &AnyState, rng: &mut Rng| {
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
        start: &Object<'_>,
        opponent: Object<'_>,
        size: &Object<'_>,
        player: Option<&Object<'_>>,
        #[pyo3(from_py_with = named::swap_plane)] swap_plane: Option<bool>,
    ) -> PyResult<Self> {
        let start = Start::new(start, View::new(None, swap_plane), "an environment")?;
        if !opponent.is_callable() {
            return Err(wrong_type("opponent", "a bot", &opponent));
        }
        let size = start.read_size(size)?;
        let player = player.map(|player| integer("player", player)).transpose()?;
        let check = |player| with_state!(&start.state, game => game.check_player(player));
        let seat = player.map(check).transpose()?;
        let episodes = Episodes::new(start.state.clone(), size, seat, start.view)?;
        let opponent = opponent.unbind();
        Ok(Self { start, opponent, size, episodes: Exclusive::new("environment", episodes) })
    }

    /// Whether the seeds alone decide the opponent's moves in Rust, or `None` if it needs Python.
    #[staticmethod]
    fn repeats_in_rust(bot: &Object<'_>) -> PyResult<Option<bool>> {
        Ok(bot.cast().map_or(Ok(None), BaseBot::detached)?.map(|(_, limit)| limit.is_none()))
    }

    fn __len__(&self) -> usize {
        self.size
    }

    /// Starts anew the games that are `chosen`.
    fn reset(&self, chosen: PyReadonlyArray1<'_, bool>, seed: Seed) -> PyResult<()> {
        let (py, chosen) = (chosen.py(), chosen.as_array().to_vec());
        if chosen.len() != self.size {
            return Err(InputError::new_err(format!(
                "reset_mask must have one item for each of the {} games, not {}",
                self.size,
                chosen.len()
            )));
        }
        self.run(py, seed, |episodes, opponent, rng| episodes.reset(&chosen, opponent, rng))
    }

    /// Plays the actions and the replies, and returns `(rewards, terminated, illegal)`.
    fn step<'py>(
        &self,
        actions: &Object<'py>,
        seed: Seed,
    ) -> PyResult<(Column<'py, f32>, Column<'py, bool>, Column<'py, bool>)> {
        let (py, moves) = (actions.py(), read_moves("actions", actions, self.size)?);
        let steps = self.run(py, seed, |games, opponent, rng| games.step(&moves, opponent, rng))?;
        Ok((
            column(py, self.size, steps.iter().map(|step| step.reward.into()))?,
            column(py, self.size, steps.iter().map(|step| step.terminated))?,
            column(py, self.size, steps.iter().map(|step| step.illegal))?,
        ))
    }

    /// What the learner sees of each game.
    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Observations<'py>> {
        let episodes = self.episodes.read()?;
        let mut array = Output::new(py, episodes.dimensions().observations(self.size))?;
        episodes.observe(array.as_slice());
        Ok(array.finish())
    }

    /// The legal moves, or every move where the next one is ignored.
    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Masks<'py>> {
        let episodes = self.episodes.read()?;
        let mut array = Output::new(py, [self.size, episodes.dimensions().moves])?;
        episodes.write_masks(array.as_slice());
        Ok(array.finish())
    }

    /// The learner's seat in each game.
    fn players<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        column(py, self.size, self.episodes.read()?.games.iter().map(|game| game.player.into()))
    }

    /// The state of each game.
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.start.objects_for(py, self.episodes.read()?.games.iter().map(|game| &game.state))
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        let (this, games) = (slf.get(), PyList::empty(slf.py()));
        let episodes = this.episodes.read()?;
        for game in &episodes.games {
            let progress = match game.progress {
                Progress::Playing => PLAYING,
                Progress::Over => PLAYING + 1,
                Progress::Decided(reward) => reward,
            };
            games.append((this.start.object_for(slf.py(), &game.state)?, game.player, progress))?;
        }
        let (start, opponent, seat) = (&this.start.object, &this.opponent, episodes.seat);
        match episodes.view {
            View::PLAIN => pickles::reduce(slf, (start, opponent, seat, games)),
            view => {
                let swap_plane = (view != View::Complete).then_some(true);
                pickles::reduce(slf, (start, opponent, seat, games, swap_plane))
            }
        }
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        parts: &Object<'py>,
    ) -> PyResult<Self> {
        let mut parts: Bound<PyTuple> = pickles::read(version, parts)?;
        // Observations of the tokens alone are stored without a `swap_plane`.
        if parts.len() == 4 {
            parts = parts.add((false,))?.cast_into()?;
        }
        let (start, opponent, seat, games, swap_plane): (
            Object,
            _,
            Option<Object>,
            Bound<PyList>,
            _,
        ) = parts.extract()?;
        let size = games.len().into_bound_py_any(cls.py())?;
        let this = Self::new(&start, opponent, &size, seat.as_ref(), swap_plane)?;
        for (episode, parts) in this.episodes.write()?.games.iter_mut().zip(games) {
            *episode = this.read_episode(&parts)?;
        }
        Ok(this)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.opponent)
    }
}
