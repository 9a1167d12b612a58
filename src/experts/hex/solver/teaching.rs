//! Proofs for the trainer. The solver's network learns how much work a position takes, which move
//! wins with the least, and which move makes the winner work hardest.

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::proof_search::ProofSearch;
use crate::experts::hex::board::{Board, Cells, HexPosition};
use crate::experts::hex::knowledge::{Analyst, Pruning};
use crate::experts::hex::learned::HexGame;
use crate::experts::network::Network;
use crate::experts::network::game::{CellIndex, Features};
use crate::experts::network::training::plan::Stage;
use crate::experts::network::training::record::{Record, Target, WHOLE};
use crate::experts::network::training::self_play;
use crate::games::Rng;
use crate::search::Budget;

const TABLE_BYTES: usize = 32 << 20;
/// The value of a won position falls from 1 as the logarithm of its work grows, to 0 at this one.
const MOST_LOG_WORK: f32 = 12.0;

/// Proofs on one board. A game is a search from a few random stones, of as many nodes at most as the
/// plan gives simulations.
pub struct Proofs<B: Cells> {
    board: &'static Board<B>,
    game: HexGame<'static, B>,
}

impl<B: Cells> Proofs<B> {
    pub fn new(board: &'static Board<B>) -> Self {
        Self { board, game: HexGame::new(board, Pruning::ALL) }
    }
}

impl<B: Cells> self_play::TrainingBoard for Proofs<B> {
    fn play(&self, network: &Network, stage: &Stage, rng: &mut Rng) -> Vec<Record> {
        let mut prover = ProofSearch::new(TABLE_BYTES, Pruning::ALL, network);
        let (mut position, mut moves) = (HexPosition::EMPTY, Vec::new());
        for _ in 0..rng.random_range(2..self.board.size) {
            let cell = self.board.empty(&position).ones().choose(rng).expect("cells are left");
            position = position.after(cell);
            moves.push(cell as CellIndex);
        }
        let budget = &mut Budget::new(None).with_nodes(Some(stage.simulations as u64));
        // A proof that is cut short has still solved many positions.
        let _ = prover.prove(self.board, position, 1, budget);
        let analyst = Analyst::new(self.board, Pruning::ALL);
        let (seen, records) = Default::default();
        let mut walk = Walk { prover, analyst, moves, seen, records };
        let position = walk.analyst.fill(position).position;
        walk.visit(position);
        walk.records
    }

    fn describe_after(
        &mut self,
        moves: &[CellIndex],
        features: &mut Features,
    ) -> Option<Vec<CellIndex>> {
        self.game.describe_after(moves, features)
    }

    fn mirrored(&self, cell: CellIndex) -> CellIndex {
        self.game.mirrored(cell)
    }
}

/// A walk through what a proof has met, which makes a record of each position that a search solved.
struct Walk<'a, B: Cells> {
    prover: ProofSearch<'a, B>,
    analyst: Analyst<'a, B>,
    /// The way to the present position.
    moves: Vec<CellIndex>,
    seen: HashSet<HexPosition<B>>,
    records: Vec<Record>,
}

impl<B: Cells> Walk<'_, B> {
    /// Returns the work that a filled position took, if it is solved.
    fn visit(&mut self, position: HexPosition<B>) -> Option<u32> {
        let entry = self.prover.known(&position)?;
        let work = entry.is_solved().then_some(entry.work);
        if entry.work == 1 || !self.seen.insert(position) {
            return work;
        }
        let (is_won, mut works) = (entry.proof_number == 0.0, Vec::new());
        for &cell in &entry.ranked[..entry.ranked_count.into()] {
            let next = self.analyst.fill(position.after(cell.into())).position;
            self.moves.push(cell);
            let counts = !is_won || entry.moves.holds(cell.into());
            works.extend(self.visit(next).filter(|_| counts).map(|work| (cell, work as f32)));
            self.moves.pop();
        }
        let ease = 1.0 - (work? as f32).ln() / MOST_LOG_WORK;
        let value = WHOLE * ease * if is_won { 1.0 } else { -1.0 };
        let total: f32 = works.iter().map(|&(_, work)| work).sum();
        let shares = works.iter().map(|&(cell, work)| (cell, (WHOLE * work / total) as i16));
        let target =
            Target { ply: self.moves.len(), value: value as i16, shares: shares.collect() };
        self.records.push(Record { board: 0, moves: self.moves.clone(), targets: vec![target] });
        work
    }
}
