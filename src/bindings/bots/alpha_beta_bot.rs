//! The class `AlphaBetaBot`.

use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::bot::{BaseBot, Detached, Keywords, Request, Searcher, Strategy};
use super::subject::Subject;
use crate::bindings::arguments::{Seconds, float};
use crate::bindings::errors::{InputError, wrong_type};
use crate::bindings::interrupts::Failure;
use crate::bindings::states::native::{Wrapped, with_game};
use crate::bindings::{Object, named};
use crate::error::{Number, Stop};
use crate::games::{Player, Rng, State};
use crate::search::{AlphaBeta, Budget, Search};

const DEFAULT_DEPTH: usize = 4;

/// A bot that plays by textbook minimax with alpha-beta pruning.
///
/// It looks `depth` plies ahead, or deeper and deeper for `seconds`; with neither, 4 plies.
/// `evaluate(state, player)` replaces the built-in heuristic. `player` is always the one choosing
/// at the root, and all others minimise. A win outranks any value: the bot takes the quickest win
/// and the slowest loss. `prune=False` is plain minimax.
///
/// >>> AlphaBetaBot(depth=2, prune=False).search(Connect4()).nodes
/// 57
#[pyclass(module = "linkstone", extends = BaseBot, frozen)]
pub struct AlphaBetaBot {
    depth: Option<usize>,
    evaluate: Option<Py<PyAny>>,
    search: AlphaBeta,
}

#[pymethods]
impl AlphaBetaBot {
    #[new]
    #[pyo3(signature = (depth=None, seconds=None, evaluate=None, prune=true))]
    fn new(
        #[pyo3(from_py_with = named::depth)] depth: Option<Number>,
        seconds: Option<Seconds>,
        evaluate: Option<Object<'_>>,
        #[pyo3(from_py_with = named::prune)] prune: bool,
    ) -> PyResult<PyClassInitializer<Self>> {
        let depth =
            depth.map(|depth| depth.within("depth", 1..=AlphaBeta::MAX_DEPTH)).transpose()?;
        if let Some(evaluate) = evaluate.as_ref().filter(|evaluate| !evaluate.is_callable()) {
            return Err(wrong_type("evaluate", "a function of (state, player)", evaluate));
        }
        let unasked = if seconds.is_some() { AlphaBeta::MAX_DEPTH } else { DEFAULT_DEPTH };
        let search = AlphaBeta { depth: depth.unwrap_or(unasked), prune };
        Ok(BaseBot::layers(
            Self { depth, evaluate: evaluate.map(Bound::unbind), search },
            seconds,
            None,
        ))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.evaluate)
    }
}

/// The search with the built-in heuristic.
impl Searcher for AlphaBetaBot {
    fn search(
        &self,
        state: &impl State,
        _: &mut Rng,
        budget: &mut Budget,
        keep_tree: bool,
    ) -> Result<Search, Stop> {
        self.search.search(state, |state, player| Ok(state.heuristic(player)), budget, keep_tree)
    }
}

#[inline]
fn call_evaluate(evaluate: &Object<'_>, state: &Object<'_>, player: Player) -> PyResult<f64> {
    let value = float("the result of evaluate", &evaluate.call1((state, player))?)?;
    if value.is_nan() {
        let message = format!("evaluate must return a number, but gave NaN for {}", state.repr()?);
        return Err(InputError::new_err(message));
    }
    Ok(value)
}

impl AlphaBetaBot {
    /// Searches with the user's heuristic, to which `to_python` hands each position.
    fn search_with<'py, S: State>(
        &self,
        request: &Request<'_, 'py>,
        root: &S,
        failure: &Failure,
        evaluate: &Object<'py>,
        to_python: impl Fn(&S) -> PyResult<Object<'py>>,
    ) -> PyResult<Search> {
        let evaluate = |state: &S, player| {
            failure
                .catch(to_python(state).and_then(|state| call_evaluate(evaluate, &state, player)))
        };
        failure.run(request.limit, |budget| {
            self.search.search(root, evaluate, budget, request.keep_tree)
        })
    }
}

impl Strategy for AlphaBetaBot {
    fn think(&self, request: &Request<'_, '_>) -> PyResult<Search> {
        let Some(evaluate) = &self.evaluate else {
            return request.run(self, &mut rand::SeedableRng::seed_from_u64(0));
        };
        let evaluate = evaluate.bind(request.subject.object().py());
        match &request.subject {
            Subject::Native(state) => with_game!(state, owned root => {
                self.search_with(request, &root, &Failure::default(), evaluate, |game| Clone::clone(game).wrap_like(state))
            }),
            Subject::Python(root) => {
                self.search_with(request, root, &root.failure, evaluate, |game| {
                    Ok(game.object.clone())
                })
            }
        }
    }

    fn settings(&self, settings: &Keywords<'_>) -> PyResult<()> {
        settings.add("depth", self.depth)?;
        settings.add("evaluate", self.evaluate.as_ref())?;
        settings.add("prune", (!self.search.prune).then_some(false))
    }

    fn detached(&self) -> Option<&dyn Detached> {
        self.evaluate.is_none().then_some(self)
    }
}
