//! Many games at once, seen as the arrays that learning wants.

mod episodes;
mod game;
mod lockstep;
mod planes;
mod puct;
mod self_play;
mod tree;

#[cfg(test)]
mod tests;

pub use episodes::{Episode, Episodes, Opponent, Progress, Transition};
pub use game::write_owners;
pub use lockstep::{Batch, Frame};
pub use planes::{Dimensions, write_free_moves, write_observation};
pub use puct::{Evaluations, Puct, PuctSettings};
pub use self_play::{Examples, SelfPlay, SelfPlaySettings};

use crate::error::MoveError;

/// A refused move in one of many games. None of them has moved.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("game {game}: {error}")]
pub struct RefusedMove {
    /// The index of the game.
    pub game: usize,
    /// Why its move was refused.
    pub error: MoveError,
}
