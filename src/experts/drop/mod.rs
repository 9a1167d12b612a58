//! Perfect and strong play in drop games.
//!
//! [`engine`] solves boards that fit a bitboard, and `general` the larger ones, each behind a
//! [`value::Prover`]. [`choose`] asks them when it can, and `lookahead` when it cannot. The public
//! modules are those that the generators in `tools/` need.

pub mod book;
pub mod engine;
mod general;
mod lookahead;
mod player;
mod solver;
pub mod table;
pub mod value;
mod windows;

pub use player::choose;
pub use solver::DropSolver;

#[cfg(test)]
mod tests;
