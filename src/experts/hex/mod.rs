//! What knows Hex: inferior cells, virtual connections, a solver and a player.
//!
//! `docs/internals.md` has the outline. All of it runs on bitboards of 64, 128, 256 or 704 bits.
//!
//! - `knowledge` finds the dead and captured cells from which cells each side's chains link, and the
//!   moves that the opponent can kill or that another move kills or captures. Its H-search lets
//!   connections share captured cells, and starts from two third-row and two fourth-row templates.
//! - `solver` counts only about the best fifth of the moves at a time. It searches the connections of the
//!   side that has just moved, unless the network gives that side no hope, and the mover's only where the
//!   network is sure of a win. The cells that a proof needs refute the sibling moves outside them, and
//!   settle other positions that the proof fits. Its table holds whole positions, so no collision can
//!   give a wrong result.
//! - Up to 9×9 the solver has a small network of its own. After some self-play, that one learned from
//!   proofs of random positions how much work each took and which move won it. So it prefers a win
//!   that is quick to prove. Weights only order the search, and cannot change a proof.
//! - `player` drops the vulnerable moves of every position. Searching a much visited one for
//!   connections either proves its result, or leaves only the moves of its mustplay region.

/// Evaluates `$body` with `$bits` naming the narrowest set that holds a board of `$size`.
macro_rules! narrowest {
    ($size:expr, $bits:ident => $body:expr) => {
        match $size {
            ..=8 => {
                type $bits = u64;
                $body
            }
            9..=11 => {
                type $bits = u128;
                $body
            }
            12..=16 => {
                type $bits = $crate::games::Wide<4>;
                $body
            }
            _ => {
                type $bits = $crate::games::Wide<11>;
                $body
            }
        }
    };
}

pub mod analysis;
mod board;
mod endings;
mod knowledge;
mod learned;
mod opinion;
mod player;
mod side;
mod solver;

#[cfg(test)]
mod tests;

use std::time::Duration;

#[cfg(feature = "training")]
pub use learned::CURRICULUM;
pub use learned::{TUNING, network, read_network};
pub use opinion::opinion;
pub use player::Expert;
pub use solver::HexSolver;

use crate::search::Budget;

/// `budget`, less the time that it takes to free the connections of a large board.
fn with_time_to_clear_up<'a>(budget: &Budget<'a>, size: usize) -> Budget<'a> {
    let most =
        if size > 11 { Duration::from_micros(20) * (size * size) as u32 } else { Duration::ZERO };
    budget.portion(budget.remaining().map_or(Duration::MAX, |time| time - most.min(time / 4)))
}
