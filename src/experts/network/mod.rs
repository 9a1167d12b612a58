//! The network that judges positions of every game, the search that it guides, and its trainer.
//!
//! `docs/network.md` describes the methods.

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
