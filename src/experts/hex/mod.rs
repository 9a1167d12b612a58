//! What knows Hex: inferior cells, virtual connections, a solver and a player.
//!
//! `docs/hex-engine.md` describes the methods.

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
pub use learned::SUBJECT;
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
