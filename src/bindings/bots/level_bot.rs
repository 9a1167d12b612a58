//! The bots `"level1"` to `"level10"`, and the function `estimate` that they are made from.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::bot::{BaseBot, Detached, Keywords, Request, Strategy};
use super::subject::Subject;
use crate::bindings::arguments::Seed;
use crate::bindings::engine_use::EnginePart;
use crate::bindings::interrupts::run_detached;
use crate::bindings::states::native::{narrowest, require_own_rules};
use crate::bindings::{Object, named};
use crate::error::Number;
use crate::experts::levels::{self, LEVELS};
use crate::games::{AnyState, Move, Rng, State};
use crate::search::{Budget, Search};
use crate::with_state;

/// One of the built-in opponents `"level1"` to `"level10"`. A `seed` repeats its sequence of moves.
///
/// It looks at no clock, and so ignores `seconds`.
#[pyclass(module = "linkstone._native", extends = BaseBot, frozen)]
pub struct LevelBot {
    level: usize,
}

#[pymethods]
impl LevelBot {
    #[new]
    #[pyo3(signature = (level, seed=None))]
    fn new(
        #[pyo3(from_py_with = named::level)] level: Number,
        seed: Option<Seed>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(BaseBot::layers(Self { level: level.within("level", LEVELS)? }, None, seed))
    }
}

impl Strategy for LevelBot {
    fn think(&self, request: &Request<'_, '_>) -> PyResult<Search> {
        let state = request.subject.object();
        let position = narrowest(&require_own_rules(state, &format!("level{}", self.level))?)?;
        let mut rng = request.rng_for_call();
        // A level is a fixed amount of work, so that it is equally strong under any limit.
        run_detached(state.py(), None, |budget| {
            levels::play(self.level, &position, &mut rng, budget)
        })
    }

    fn settings(&self, settings: &Keywords<'_>) -> PyResult<()> {
        settings.add("level", Some(self.level))
    }

    fn engine_part(&self) -> Option<EnginePart> {
        Some(EnginePart::Experts)
    }

    fn detached(&self) -> Option<&dyn Detached> {
        Some(self)
    }
}

impl Detached for LevelBot {
    fn choose(&self, state: &AnyState, rng: &mut Rng, budget: &mut Budget) -> PyResult<Move> {
        Ok(levels::play(self.level, state, rng, budget)?.best)
    }
}

/// Returns the expert's first impression of an unfinished game, with no search: `(priors, value)`.
///
/// `priors` is a dict that gives each legal move its probability of being the one to play. `value` is
/// what the player to move can expect, from -1 for a loss to 1 for a win.
///
/// >>> priors, value = estimate(Connect4())
/// >>> max(priors, key=priors.get)
/// 3
#[pyfunction]
pub fn estimate(state: &Object<'_>) -> PyResult<(BTreeMap<Move, f64>, f64)> {
    EnginePart::Experts.note_use(state.py())?;
    let position = narrowest(&require_own_rules(state, "estimate")?)?;
    // It refuses a finished game, in the words that every bot uses.
    Subject::new(state)?;
    let opinion = run_detached(state.py(), None, |budget| levels::estimate(&position, budget))?;
    let moves = with_state!(&position, game => game.legal_moves());
    let mut priors: BTreeMap<Move, f64> = moves.into_iter().map(|mv| (mv, 0.0)).collect();
    // Summed again in double precision, since numpy refuses probabilities that are 1e-8 off.
    let total: f64 = opinion.shares.iter().map(|&(_, share)| f64::from(share)).sum();
    priors.extend(opinion.shares.iter().map(|&(mv, share)| (mv, f64::from(share) / total)));
    Ok((priors, opinion.value.into()))
}
