//! The games that the trainer learns from.

use rand::RngExt;

use super::sample::Sample;
use crate::experts::hex::board::{Board, Position};
use crate::experts::hex::knowledge::{Analyst, Rules, Verdict};
use crate::experts::hex::lock;
use crate::experts::hex::playout::Playout;
use crate::experts::hex::tree::{Setting, Tree, Tuning};
use crate::experts::hex::weights::Weights;
use crate::games::Rng;
use crate::search::Budget;

/// The sizes that are played in turn.
pub const SIZES: [usize; 4] = [11, 9, 11, 10];
/// A player whose chances are above this sometimes moves as a playout would. That keeps games
/// close, and shows how to answer the weak moves that playouts are full of.
const COMFORTABLE: f32 = 0.62;
const CARELESSNESS: f64 = 0.5;
/// Under the bias used in play, a search would hand the priors back as they are.
const TUNING: Tuning = Tuning {
    exploration: 0.0,
    bias: 0.7,
    rave_initial: 2.0,
    rave_final: 800.0,
    expand_after: 10.0,
    study_after: 600.0,
};

/// Plays from a random first move until the winner is proved, and adds each position to `samples`.
pub fn play(
    board: &Board<u128>,
    weights: &Weights,
    simulations: u64,
    rng: &mut Rng,
    samples: &mut Vec<Sample>,
) {
    let setting = Setting { board, weights, tuning: TUNING, rules: Rules::ALL };
    let mut analyst = Analyst::new(board, Rules::ALL);
    let budget = &mut Budget::new(None);
    let mut playout = Playout::new(board, &weights.playouts, Position::EMPTY);
    let mut last = rng.random_range(0..board.cells() as u32) as usize;
    let mut tree = Tree::new(setting, Position::EMPTY, None);
    loop {
        tree = Tree::new(setting, tree.position.after(last), Some(tree));
        tree.study_root(setting, budget);
        tree.grow(setting, simulations, 1, rng, budget);
        let moves = lock(&tree.root.moves);
        let Some(best) = moves.favorite().filter(|_| moves.wins_for_sure.is_none()) else { return };
        let total = moves.visits.iter().sum::<f32>().max(1.0);
        let visited = moves.cells.iter().zip(&moves.visits).filter(|&(_, &visits)| visits > 0.0);
        let shares = visited.map(|(&cell, visits)| (cell.into(), visits / total)).collect();
        let filled = analyst.fill(tree.position).position;
        if let Verdict::Open { moves, .. } = analyst.glance(&filled) {
            samples.push(Sample {
                size: board.size,
                position: tree.position,
                filled,
                last,
                moves,
                currents: None,
                shares,
            });
        }
        last = if moves.wins[best] > COMFORTABLE * moves.visits[best]
            && rng.random_bool(CARELESSNESS)
        {
            playout.first_move(&tree.position, last, rng)
        } else {
            moves.cells[best].into()
        };
    }
}
