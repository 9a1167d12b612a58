//! The one place where a position is handed to the expert of its game.

use std::ops::RangeInclusive;

use super::drop::{self, DropSolver};
use crate::error::{Error, Result};
use crate::games::{AnyState, Move, Player, Rng};
use crate::search::{Budget, Mcts, Search};

/// What a solver may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// The most memory for its table, in [`Settings::MEMORY_MB`].
    pub memory_mb: usize,
    /// The threads that share a search, in [`Settings::THREADS`].
    pub threads: usize,
    /// Whether to look openings up.
    pub book: bool,
    /// Whether to use the vector instructions that the processor turns out to have.
    pub simd: bool,
}

impl Settings {
    /// From one megabyte to a terabyte, or what a 32-bit machine can address.
    pub const MEMORY_MB: RangeInclusive<usize> = 1..=if usize::BITS > 32 { 1 << 20 } else { 2047 };
    /// How many threads may be asked for.
    pub const THREADS: RangeInclusive<usize> = 1..=256;
}

impl Default for Settings {
    fn default() -> Self {
        Self { memory_mb: 64, threads: 1, book: true, simd: true }
    }
}

/// The proved result of a position, or of one move in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Solution {
    /// Who wins with perfect play; `None` is a draw.
    pub winner: Option<Player>,
    /// The move that gets this result; `None` once the game is over.
    pub best: Option<Move>,
    /// How many moves perfect play lasts, `best` included, where the solver finds that out.
    pub plies: Option<usize>,
    /// The positions searched.
    pub nodes: u64,
    /// Positive if the player to move wins, negative if they lose.
    pub score: i32,
}

/// Solves, or else plays as well as it can, any built-in game. It remembers what it has proved.
pub struct Solver {
    drop: DropSolver,
}

/// Evaluates `$drop` or `$hex` with `$state` bound to the concrete state in an `&AnyState`.
macro_rules! by_game {
    ($any:expr, $state:ident => drop: $drop:expr, hex: $hex:expr) => {
        match $any {
            AnyState::Connect4($state) => $drop,
            AnyState::Drop64($state) => $drop,
            AnyState::Drop128($state) => $drop,
            AnyState::ConnectX($state) => $drop,
            AnyState::SmallHex($state) => $hex,
            AnyState::LargeHex(boxed) => {
                let $state = &**boxed;
                $hex
            }
        }
    };
}

fn no_hex_solver<S, T>(_: &S) -> Result<T> {
    Err(Error::Invalid("only drop games can be solved, not Hex".into()))
}

impl Solver {
    /// A solver that has proved nothing yet. It takes memory only as it needs it.
    pub fn new(settings: Settings) -> Self {
        Self { drop: DropSolver::new(settings) }
    }

    /// Forgets all that was proved.
    pub fn clear(&mut self) {
        self.drop.clear();
    }

    /// The [`score`](Solution::score) of a two-player position, with no time spent on a move.
    pub fn score(&mut self, state: &AnyState, budget: &mut Budget) -> Result<i32> {
        by_game!(state, state => drop: self.drop.score(state, budget), hex: no_hex_solver(state))
    }

    /// The result of a two-player position, and a move that keeps it.
    pub fn solve(&mut self, state: &AnyState, budget: &mut Budget) -> Result<Solution> {
        by_game!(state, state => drop: self.drop.solve(state, budget), hex: no_hex_solver(state))
    }

    /// The result of each legal move, in ascending order, for the player who makes it.
    pub fn analyze(&mut self, state: &AnyState, budget: &mut Budget) -> Result<Vec<Solution>> {
        by_game!(state, state => drop: self.drop.analyze(state, budget), hex: no_hex_solver(state))
    }

    /// The strongest move that can be found in an unfinished game before `budget` ends.
    ///
    /// `every_move` asks for a figure on each move, which may cost some strength.
    pub fn choose(
        &mut self,
        state: &AnyState,
        rng: &mut Rng,
        budget: &mut Budget,
        every_move: bool,
    ) -> Result<Search> {
        let mcts = Mcts { simulations: Mcts::MAX_SIMULATIONS, exploration: 1.0 };
        by_game!(state, state =>
            drop: drop::choose(&mut self.drop, state, rng, budget, every_move),
            hex: Ok(mcts.search(state, rng, budget, false)?)
        )
    }
}
