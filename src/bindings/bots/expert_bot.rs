//! The class `ExpertBot`.

use pyo3::prelude::*;

use super::bot::{BaseBot, Detached, Keywords, Request, Strategy};
use crate::bindings::arguments::{Seconds, Seed};
use crate::bindings::engine_use::EnginePart;
use crate::bindings::interrupts::run_detached;
use crate::bindings::named;
use crate::bindings::states::native::{narrowest, require_own_rules};
use crate::error::Number;
use crate::experts::{self, Pool, Solver};
use crate::games::{AnyState, Move, Rng};
use crate::search::{Budget, Search};

/// Its time for a move when nothing else limits it.
const DEFAULT_SECONDS: Seconds = Seconds(1.0);
const MAX_NODES: u64 = 10u64.pow(15);

/// Our strongest bot, for every built-in game.
///
/// It takes the time that the game allows for a move, or one second in a game with no limit.
/// `seconds` sets a limit of its own, which a game can lower but not raise. It plays perfectly
/// wherever its solver finishes, as that does on 7×6 within a second, and searches as far as it can
/// elsewhere. `threads` share one search, and `seed` chooses among equally good moves.
///
/// `nodes` limits its work instead, or as well if `seconds` is given too. With `nodes` alone, a
/// `seed` and one thread, it always plays a position the same way, however fast the machine is.
///
/// >>> ExpertBot()(Connect4())
/// 3
#[pyclass(module = "linkstone", extends = BaseBot, frozen)]
pub struct ExpertBot {
    seconds: Option<Seconds>,
    nodes: Option<u64>,
    threads: usize,
    solvers: Pool,
}

#[pymethods]
impl ExpertBot {
    #[new]
    #[pyo3(
        signature = (seconds=None, threads=1, seed=None, *, nodes=None),
        text_signature = "(seconds=None, threads=1, seed=None, *, nodes=None)"
    )]
    fn new(
        seconds: Option<Seconds>,
        #[pyo3(from_py_with = named::threads)] threads: usize,
        seed: Option<Seed>,
        #[pyo3(from_py_with = named::nodes)] nodes: Option<Number>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let nodes = nodes.map(|nodes| nodes.within("nodes", 1..=MAX_NODES)).transpose()?;
        let solvers = Pool::new(experts::Settings { threads, ..Default::default() });
        Ok(BaseBot::layers(Self { seconds, nodes, threads, solvers }, None, seed))
    }
}

impl ExpertBot {
    /// Its limit when the caller gives none.
    fn unasked_limit(&self) -> Option<Seconds> {
        self.seconds.or(self.nodes.is_none().then_some(DEFAULT_SECONDS))
    }

    /// Lends `work` a solver, and `budget` cut down to the bot's nodes.
    fn with_solver<T>(
        &self,
        budget: &Budget,
        work: impl FnOnce(&mut Solver, &mut Budget) -> T,
    ) -> T {
        self.solvers.lend(|solver| {
            // What it proved in earlier calls would make the same nodes reach further.
            if self.nodes.is_some() {
                solver.clear();
            }
            work(solver, &mut budget.share(1.0).with_nodes(self.nodes))
        })
    }
}

impl Strategy for ExpertBot {
    fn think(&self, request: &Request<'_, '_>) -> PyResult<Search> {
        let state = request.subject.object();
        let position = narrowest(&require_own_rules(state, "ExpertBot")?)?;
        let limit = request.limit.into_iter().chain(self.seconds.map(Seconds::duration)).min();
        let limit = limit.or(self.unasked_limit().map(Seconds::duration));
        let (mut rng, every_move) = (request.rng_for_position()?, request.is_reported);
        let keep_tree = request.keep_tree;
        run_detached(state.py(), limit, |budget| {
            self.with_solver(budget, |solver, budget| {
                solver.choose(&position, &mut rng, budget, every_move, keep_tree)
            })
        })
    }

    fn settings(&self, settings: &Keywords<'_>) -> PyResult<()> {
        settings.add("seconds", self.seconds.map(|seconds| seconds.0))?;
        settings.add("nodes", self.nodes)?;
        settings.add("threads", Some(self.threads).filter(|&threads| threads != 1))
    }

    fn engine_part(&self) -> Option<EnginePart> {
        Some(EnginePart::Experts)
    }

    fn detached(&self) -> Option<&dyn Detached> {
        Some(self)
    }
}

impl Detached for ExpertBot {
    fn choose(&self, state: &AnyState, rng: &mut Rng, budget: &mut Budget) -> PyResult<Move> {
        Ok(self
            .with_solver(budget, |solver, budget| solver.choose(state, rng, budget, false, false))?
            .best)
    }

    fn own_limit(&self) -> Option<Seconds> {
        self.unasked_limit()
    }
}
