//! The built-in bots, the solver, and what they report.

pub mod alpha_beta_bot;
pub mod bot;
pub mod expert_bot;
pub mod hex_analysis;
pub mod level_bot;
pub mod mcts_bot;
pub mod random_bot;
pub mod search;
pub mod solution;
pub mod solver;
pub mod subject;
