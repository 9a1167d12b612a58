//! The Python module `linkstone._native`. Doc comments on its members are Python's docstrings.

mod alpha_beta_bot;
mod arguments;
mod arrays;
mod attributes;
mod batch;
mod board_defaults;
mod board_position;
mod bot;
mod connect4;
mod display;
mod drop_state;
mod episodes;
mod errors;
mod exclusive;
mod expert_bot;
mod game_board;
mod grid;
mod hex_state;
mod interrupts;
mod mcts_bot;
mod move_tuples;
mod moves;
mod named;
mod native;
mod network;
mod pickles;
mod puct_bot;
mod python_game;
mod random_bot;
mod running;
mod search;
mod self_play;
mod solution;
mod solver;
mod spares;
mod spellings;
mod start;
mod state;
mod subject;
mod views;

use pyo3::prelude::*;

/// The engine of linkstone. Import its names from `linkstone`.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        alpha_beta_bot::AlphaBetaBot,
        arguments::{as_int, checked_int, checked_seconds, checked_time},
        batch::PyBatch,
        board_defaults::BoardDefaults,
        board_position::BoardPosition,
        bot::BaseBot,
        connect4::PyConnect4,
        drop_state::DropState,
        episodes::PyEpisodes,
        errors::{ColumnFullError, GameOverError, InvalidMoveError},
        expert_bot::ExpertBot,
        game_board::{BaseGameBoard, GameBoard, GameBoardMem},
        hex_state::HexState,
        mcts_bot::MctsBot,
        native::{has_own_rules, require_own_rules},
        puct_bot::PuctBot,
        random_bot::RandomBot,
        search::{PySearch, SearchNode},
        self_play::SelfPlayGames,
        solution::PySolution,
        solver::{PySolver, analyze, solve},
        spellings::mirror_spellings,
        state::BaseState,
        views::{flat_board, observe},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::spellings::add_camel_case(module.py())?;
        let at_exit = wrap_pyfunction!(super::running::end_daemons_work, module)?;
        module.py().import("atexit")?.call_method1("register", (at_exit,))?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        // What is public is listed once, in `linkstone.__all__`.
        module.delattr("__all__")
    }
}
