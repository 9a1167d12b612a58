//! Solvers and players that know one game, behind a [`Solver`] that takes any.

pub mod drop;
pub mod hex;
mod solver;

pub use solver::{Settings, Solution, Solver};
