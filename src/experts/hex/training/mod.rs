//! Learns the weights from self-play, starting from nothing.
//!
//! Each generation searches with the weights so far, and the models are then fitted to what the
//! searches chose. No step looks at a clock, so a seed repeats exactly.

mod adam;
mod network;
mod patterns;
mod proofs;
mod sample;
mod self_play;

use rand::SeedableRng;

use self::adam::Adam;
use super::board::Board;
use super::weights::{self, Weights};
use crate::games::Rng;

/// One round of playing and fitting.
#[derive(Clone, Copy, Debug)]
pub struct Generation {
    /// How many games to play, or positions to solve.
    pub games: usize,
    /// The simulations for each move, or the most positions that the solver may analyse.
    pub effort: u64,
}

/// The result of a generation.
pub struct Progress {
    /// How many positions the models were fitted to.
    pub positions: usize,
    /// For each model: its cross-entropy on the new positions, before and after fitting.
    pub losses: Vec<[f32; 2]>,
    /// The file of the weights so far.
    pub file: Vec<u8>,
}

/// The player's models are fitted to the games of this many generations.
const MEMORY: usize = 3;
const PRIORS_FIT: Adam = Adam { epochs: 6, batch: 32, rate: 0.01, decay: 5e-5 };
const SOLVER_FIT: Adam = Adam { epochs: 6, batch: 32, rate: 0.01, decay: 4e-4 };

/// The board of each size up to 11, the smallest first.
fn boards() -> Vec<Board<u128>> {
    (1..=11).map(Board::new).collect()
}

/// Trains the solver's order of moves on the winning moves of its own proofs, one generation each
/// time that the iterator is advanced.
pub fn train_solver(seed: u64, generations: &[Generation]) -> impl Iterator<Item = Progress> {
    let mut rng = Rng::seed_from_u64(seed);
    let (boards, mut network, mut samples) =
        (boards(), network::Network::new(&mut rng), Vec::new());
    generations.iter().map(move |generation| {
        let old = samples.len();
        for _ in 0..generation.games {
            proofs::solve_one(&boards, &network.weights, generation.effort, &mut rng, &mut samples);
        }
        let all: Vec<_> = samples.iter().collect();
        let before = network.loss(&boards, &all[old..]);
        network.fit(&SOLVER_FIT, &boards, &all, &mut rng);
        let losses = vec![[before, network.loss(&boards, &all[old..])]];
        Progress {
            positions: all.len(),
            losses,
            file: weights::encode(network.weights.iter().copied()),
        }
    })
}

/// Trains the player's priors and playouts, one generation each time that the iterator is advanced.
pub fn train_player(seed: u64, generations: &[Generation]) -> impl Iterator<Item = Progress> {
    let mut rng = Rng::seed_from_u64(seed);
    let boards = boards();
    let (mut network, mut patterns) = (network::Network::new(&mut rng), patterns::Patterns::new());
    let mut file = weights::encode(network.weights.iter().copied().chain(patterns.logits()));
    let mut history: Vec<Vec<sample::Sample>> = Vec::new();
    generations.iter().map(move |generation| {
        let weights = Weights::from_bytes(&file).expect("the trainer wrote this file");
        let mut new = Vec::new();
        for size in self_play::SIZES.into_iter().cycle().take(generation.games) {
            self_play::play(&boards[size - 1], &weights, generation.effort, &mut rng, &mut new);
        }
        history.push(new);
        history.drain(..history.len().saturating_sub(MEMORY));
        let samples: Vec<_> = history.iter().flatten().collect();
        let new = &samples[samples.len() - history[history.len() - 1].len()..];
        let before = [network.loss(&boards, new), patterns.loss(&boards, new)];
        network.fit(&PRIORS_FIT, &boards, &samples, &mut rng);
        patterns.fit(&boards, &samples, &mut rng);
        file = weights::encode(network.weights.iter().copied().chain(patterns.logits()));
        Progress {
            positions: samples.len(),
            losses: vec![
                [before[0], network.loss(&boards, new)],
                [before[1], patterns.loss(&boards, new)],
            ],
            file: file.clone(),
        }
    })
}
