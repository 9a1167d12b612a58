//! Solvers to lend.

use std::sync::{Mutex, PoisonError};

use super::{Settings, Solver};

/// Solvers for callers that must not wait for each other: each gets an idle one, or a new one.
pub struct Pool {
    settings: Settings,
    idle: Mutex<Vec<Solver>>,
}

impl Pool {
    /// A pool with no solver yet.
    pub fn new(settings: Settings) -> Self {
        Self { settings, idle: Mutex::default() }
    }

    /// Lends a solver to `work`.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Solver) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let solver = idle().pop();
        let mut solver = solver.unwrap_or_else(|| Solver::new(self.settings));
        let result = work(&mut solver);
        idle().push(solver);
        result
    }
}
