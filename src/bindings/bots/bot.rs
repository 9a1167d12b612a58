//! What all built-in bots share: being called, searching, printing and pickling.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use pyo3::PyClass;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::{IntoPyDict, PyDict, PyType};

use super::search::PySearch;
use super::subject::Subject;
use crate::bindings::arguments::{Seconds, Seed};
use crate::bindings::engine_use::EnginePart;
use crate::bindings::interrupts::run_detached;
use crate::bindings::states::native::narrowest;
use crate::bindings::{Object, named, pickles};
use crate::error::{Number, Stop};
use crate::games::{AnyState, Move, Rng, State};
use crate::search::{Budget, Search};
use crate::with_state;

/// What makes one bot differ from another.
pub trait Strategy {
    /// Chooses a move.
    fn think(&self, request: &Request<'_, '_>) -> PyResult<Search>;

    /// The arguments that would make this bot again, the defaults left out.
    fn settings(&self, settings: &Keywords<'_>) -> PyResult<()>;

    /// The part of the engine under which a teacher may forbid the bot.
    fn engine_part(&self) -> Option<EnginePart> {
        Some(EnginePart::Searches)
    }

    /// The bot as one that needs no Python, if it is one. Environments then keep it in Rust.
    fn detached(&self) -> Option<&dyn Detached> {
        None
    }
}

/// A bot that can play without the GIL and without a Python state.
pub trait Detached: Sync {
    /// Chooses a move in an unfinished game. `rng` stands in for the bot's own seed.
    fn choose(&self, state: &AnyState, rng: &mut Rng, budget: &mut Budget) -> PyResult<Move>;

    /// A time limit that the bot keeps itself, and not in its [`BaseBot`].
    fn own_limit(&self) -> Option<Seconds> {
        None
    }
}

/// A bot whose search can run on every game.
pub trait Searcher: Sync {
    fn search(
        &self,
        state: &impl State,
        rng: &mut Rng,
        budget: &mut Budget,
        keep_tree: bool,
    ) -> Result<Search, Stop>;
}

impl<T: Searcher> Detached for T {
    fn choose(&self, state: &AnyState, rng: &mut Rng, budget: &mut Budget) -> PyResult<Move> {
        Ok(with_state!(state, game => self.search(game, rng, budget, false))?.best)
    }
}

/// One call of a bot.
pub struct Request<'a, 'py> {
    pub subject: Subject<'py>,
    /// The lower of the bot's own limit and the caller's.
    pub limit: Option<Duration>,
    pub keep_tree: bool,
    /// Whether the caller gets the whole `Search`, and not just its move.
    pub is_reported: bool,
    bot: &'a BaseBot,
}

impl Request<'_, '_> {
    /// Random numbers that a seeded bot draws again whenever it meets this position.
    pub fn rng_for_position(&self) -> PyResult<Rng> {
        Ok(Seed::rng(self.bot.seed, self.subject.ply()? as u64))
    }

    /// Random numbers that differ from call to call, in a sequence that the seed repeats.
    pub fn rng_for_call(&self) -> Rng {
        Seed::rng(self.bot.seed, self.bot.draws.fetch_add(1, Relaxed))
    }

    /// Runs `searcher` on the fastest form of the state, without the GIL if the rules are ours.
    pub fn run(&self, searcher: &impl Searcher, rng: &mut Rng) -> PyResult<Search> {
        let (limit, tree) = (self.limit, self.keep_tree);
        match &self.subject {
            Subject::Native(state) => {
                let game = narrowest(state)?;
                run_detached(
                    state.py(),
                    limit,
                    |budget| with_state!(&game, game => searcher.search(game, rng, budget, tree)),
                )
            }
            Subject::Python(game) => {
                game.failure.run(limit, |budget| searcher.search(game, rng, budget, tree))
            }
        }
    }
}

/// A bot's keyword arguments.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    /// Adds an argument, unless it is `None`.
    pub fn add(&self, name: &str, value: Option<impl IntoPyObject<'py>>) -> PyResult<()> {
        value.map_or(Ok(()), |value| self.0.set_item(name, value))
    }
}

/// What the built-in bots share. Call one as `bot(state, seconds=None)` to get a move.
#[pyclass(module = "linkstone._native", subclass, frozen)]
pub struct BaseBot {
    seconds: Option<Seconds>,
    seed: Option<Seed>,
    /// How often `rng_for_call` has been used.
    draws: AtomicU64,
    strategy: for<'a> fn(&'a Bound<'_, Self>) -> PyResult<&'a dyn Strategy>,
}

impl BaseBot {
    /// The layers of a new bot.
    pub fn layers<T>(
        strategy: T,
        seconds: Option<Seconds>,
        seed: Option<Seed>,
    ) -> PyClassInitializer<T>
    where
        T: Strategy + Sync + PyClass<BaseType = Self, Frozen = True>,
    {
        let base = Self {
            seconds,
            seed,
            draws: AtomicU64::new(0),
            strategy: |bot| Ok(bot.cast::<T>()?.get()),
        };
        PyClassInitializer::from(base).add_subclass(strategy)
    }

    /// The bot as one that needs no Python, if it is one, and its time limit.
    pub fn detached<'a>(
        slf: &'a Bound<'_, Self>,
    ) -> PyResult<Option<(&'a dyn Detached, Option<Duration>)>> {
        let bot = slf.get();
        let limit = |own: &dyn Detached| bot.seconds.or(own.own_limit()).map(Seconds::duration);
        Ok((bot.strategy)(slf)?.detached().map(|detached| (detached, limit(detached))))
    }

    /// Notes that the bot is about to choose moves, or refuses it that.
    pub fn note_use(slf: &Bound<'_, Self>) -> PyResult<()> {
        (slf.get().strategy)(slf)?.engine_part().map_or(Ok(()), |part| part.note_use(slf.py()))
    }

    /// `report` is the argument `tree` of a search, and `None` for a plain call.
    fn think<'py>(
        slf: &Bound<'py, Self>,
        state: &Object<'py>,
        seconds: Option<Seconds>,
        report: Option<bool>,
    ) -> PyResult<(Subject<'py>, Search)> {
        Self::note_use(slf)?;
        let bot = slf.get();
        let limit = bot.seconds.into_iter().chain(seconds).map(Seconds::duration).min();
        let (is_reported, keep_tree) = (report.is_some(), report == Some(true));
        let request = Request { subject: Subject::new(state)?, limit, keep_tree, is_reported, bot };
        let search = (bot.strategy)(slf)?.think(&request)?;
        Ok((request.subject, search))
    }

    fn settings<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let (bot, settings) = (slf.get(), Keywords(PyDict::new(slf.py())));
        (bot.strategy)(slf)?.settings(&settings)?;
        settings.add("seconds", bot.seconds.map(|seconds| seconds.0))?;
        settings.add("seed", bot.seed.map(|seed| seed.0))?;
        Ok(settings.0)
    }

    /// What a pickle holds: the bot's keyword arguments, and how often it has drawn.
    pub fn parts<'py>(slf: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyDict>, u64)> {
        Ok((Self::settings(slf)?, slf.get().draws.load(Relaxed)))
    }

    /// The way back from [`BaseBot::parts`].
    pub fn from_parts<'py>(
        cls: &Bound<'py, PyType>,
        settings: &Bound<'py, PyDict>,
        draws: Number,
    ) -> PyResult<Bound<'py, Self>> {
        let bot = cls.call((), Some(settings))?.cast_into::<Self>()?;
        bot.get().draws.store(draws.within("draws", 0..=u64::MAX)?, Relaxed);
        Ok(bot)
    }
}

#[pymethods]
impl BaseBot {
    #[pyo3(signature = (state, seconds=None))]
    fn __call__<'py>(
        slf: &Bound<'py, Self>,
        state: &Object<'py>,
        seconds: Option<Seconds>,
    ) -> PyResult<Object<'py>> {
        let (subject, search) = Self::think(slf, state, seconds, None)?;
        subject.move_object(search.best)
    }

    /// Chooses a move as a call does, and returns a `Search` that says why.
    ///
    /// With `tree=True` it keeps the top of the search tree. `seconds` lowers the time limit.
    #[pyo3(signature = (state, tree=false, seconds=None))]
    fn search<'py>(
        slf: &Bound<'py, Self>,
        state: &Object<'py>,
        #[pyo3(from_py_with = named::tree)] tree: bool,
        seconds: Option<Seconds>,
    ) -> PyResult<PySearch> {
        let (subject, search) = Self::think(slf, state, seconds, Some(tree))?;
        PySearch::new(&subject, search)
    }

    /// Gives `inspect.signature` the signature of a call. As a property it would hide the class's.
    fn __getattr__<'py>(slf: &Bound<'py, Self>, name: &str) -> PyResult<Object<'py>> {
        let py = slf.py();
        if name != "__signature__" {
            let class = slf.get_type().name()?;
            return Err(PyAttributeError::new_err(format!(
                "'{class}' object has no attribute '{name}'"
            )));
        }
        let inspect = py.import("inspect")?;
        let parameter = inspect.getattr("Parameter")?;
        let kind = parameter.getattr("POSITIONAL_OR_KEYWORD")?;
        let optional = [("default", py.None())].into_py_dict(py)?;
        let parameters = [
            parameter.call1(("state", &kind))?,
            parameter.call(("seconds", &kind), Some(&optional))?,
        ];
        inspect.call_method1("Signature", (parameters,))
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let settings = Self::settings(slf)?;
        let arguments =
            settings.iter().map(|(name, value)| Ok(format!("{name}={}", value.repr()?)));
        let arguments = arguments.collect::<PyResult<Vec<_>>>()?.join(", ");
        Ok(format!("{}({arguments})", slf.get_type().name()?))
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        pickles::reduce(slf, Self::parts(slf)?)
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        bot: &Object<'py>,
    ) -> PyResult<Bound<'py, Self>> {
        let (settings, draws): (Bound<'py, PyDict>, Number) = pickles::read(version, bot)?;
        Self::from_parts(cls, &settings, draws)
    }
}
