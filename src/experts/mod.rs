//! Solvers and players that know one game, behind a [`Solver`] that takes any.

pub mod drop;
mod solver;

pub use solver::{Settings, Solution, Solver};
