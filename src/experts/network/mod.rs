//! The network that judges positions of every game, the search that it guides, and its trainer.
//!
//! `docs/internals.md` has the outline. Each game describes a position in its `learned/inputs.rs`,
//! and no input depends on the exact size of the board or length of a line.
//!
//! | Game | What is said of each cell | Cells that form a group |
//! | --- | --- | --- |
//! | Hex | its stone, its distance from the edges, whether it can be killed, and how far each side is from connecting through it | a chain of stones |
//! | drop games | its token, how many open lines through it lack one, two, three or more tokens, and who gets it if the board fills up | the empty cells of a column |
//!
//! Only the last step to probabilities uses the system's maths library, whose last digit may differ
//! between systems.

#![allow(
    clippy::needless_range_loop,
    reason = "an iterator adapter that is not inlined loses the SIMD instructions of its caller"
)]

#[cfg(feature = "training")]
pub mod adam;
pub mod file;
pub(super) mod forward;
pub(super) mod game;
pub(super) mod graph;
pub mod opinion;
mod product;
mod rows;
pub(super) mod search;
pub(super) mod thinking;
#[cfg(feature = "training")]
pub mod training;
mod weights;

#[cfg(test)]
mod tests;

pub use search::Tuning;
pub use weights::{Network, Weights};

/// Turns logits into probabilities.
pub fn softmax(logits: &mut [f32]) {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    // No probability is so small that arithmetic on it is slow, or that its logarithm is infinite.
    logits.iter_mut().for_each(|logit| *logit = (*logit - highest).max(-40.0).exp());
    let scale = logits.iter().sum::<f32>().recip();
    logits.iter_mut().for_each(|logit| *logit *= scale);
}

/// The lowest byte of the nearest integer to a small `value`. Adding a large number leaves the integer
/// in the float's last bits, which unlike `round` and `as` turns into vector instructions.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}
