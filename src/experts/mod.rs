//! Solvers and players that know one game, behind a [`Solver`] that takes any.

pub mod drop;
pub mod hex;
pub mod levels;
pub mod network;
mod pool;
mod solver;

pub use pool::Pool;
pub use solver::{Settings, Solution, Solver};
