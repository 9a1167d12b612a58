//! The expert's first impression of a position, and the ten opponents that are made from it.
//!
//! A low level draws its move from the network's priors, made flatter, so that it errs by choosing a
//! move that looks natural. A high one makes them sharper, and searches. None looks at a clock.

use std::ops::RangeInclusive;

use rand::seq::IndexedRandom;

use super::network::opinion::Opinion;
use super::solver::widened;
use super::{drop, hex};
use crate::error::{Result, Stop};
use crate::games::{AnyState, BoardGame, Rng};
use crate::search::{Budget, Figures, Search};

/// The levels, from the weakest.
pub const LEVELS: RangeInclusive<usize> = 1..=10;

/// Even the lowest level chooses among only this many moves, those that the network likes best.
const PLAUSIBLE_MOVES: usize = 16;

/// For each level: its simulations, and the power to which it raises the shares of its opinion.
/// `benches/levels.py` measures the steps between them.
type Ladder = [(u64, f32); 10];

const DROP: Ladder = [
    (0, 0.0),
    (0, 0.25),
    (0, 0.5),
    (0, 0.8),
    (0, 1.2),
    (0, 2.0),
    (4, 2.0),
    (16, 2.0),
    (64, 3.0),
    (400, 4.0),
];
const HEX: Ladder = DROP;

/// The network's opinion of an unfinished game, with no search. Every move in it is legal.
pub fn estimate(state: &AnyState, budget: &mut Budget) -> Result<Opinion> {
    opinion(state, 0, budget)
}

fn opinion(state: &AnyState, simulations: u64, budget: &mut Budget) -> Result<Opinion> {
    let opinion = match state {
        AnyState::Connect4(state) => drop::opinion(state, simulations, budget)?,
        AnyState::Drop64(state) => drop::opinion(state, simulations, budget)?,
        AnyState::Drop128(state) => drop::opinion(state, simulations, budget)?,
        AnyState::ConnectX(state) => drop::opinion(state, simulations, budget)?,
        AnyState::SmallHex(state) => hex::opinion(&widened(state)?, simulations, budget),
        AnyState::LargeHex(state) => hex::opinion(&widened(state)?, simulations, budget),
    };
    match budget.check() {
        Err(stop @ (Stop::Interrupted | Stop::OutOfMemory)) => Err(stop.into()),
        _ => Ok(opinion),
    }
}

/// The move of one of the [`LEVELS`] in an unfinished game.
pub fn play(level: usize, state: &AnyState, rng: &mut Rng, budget: &mut Budget) -> Result<Search> {
    let is_hex = matches!(state, AnyState::SmallHex(_) | AnyState::LargeHex(_));
    let (simulations, sharpness) = if is_hex { HEX } else { DROP }[level - 1];
    // A simulation takes time in proportion to the board, so a huge one gets fewer.
    let area = crate::with_state!(state, game => game.shape().area()) as u64;
    let simulations = simulations.div_ceil(area.div_ceil(200));
    let Opinion { value, mut shares } = opinion(state, simulations, budget)?;
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.truncate(PLAUSIBLE_MOVES);
    shares.retain(|&(_, share)| share > 0.0);
    let weight = |&(_, share): &(_, f32)| (share / shares[0].1).powf(sharpness);
    let &(best, _) = shares.choose_weighted(rng, weight).expect("the first weight is 1");
    let moves = Figures::Values(vec![(best, value.into())]);
    Ok(Search { value: value.into(), nodes: simulations, moves, ..Search::of_move(best) })
}
