//! Hex as the network and its search see it: filled positions, without their vulnerable moves.

pub mod inputs;
#[cfg(feature = "training")]
mod teaching;

use std::sync::LazyLock;

#[cfg(feature = "training")]
pub use teaching::CURRICULUM;

use super::board::{Board, Cells, HexPosition};
use super::knowledge::{Analyst, Pruning, Verdict};
use crate::experts::network::game::{CellIndex, Features, Game, Knowledge};
use crate::experts::network::{Network, Tuning, Weights};
use crate::search::Budget;

/// The constants of the search.
pub const TUNING: Tuning =
    Tuning { inverse_temperature: 1.0, exploration: 1.2, fpu_reduction: 0.25, prove_after: 32.0 };

/// The network of a file that the trainer wrote.
pub fn read_network(bytes: &[u8]) -> crate::error::Result<Network> {
    Weights::from_bytes(bytes, inputs::TAPS[0].len()).map(Network::new)
}

/// The network that ships.
pub fn network() -> &'static Network {
    static SHIPPED: LazyLock<Network> =
        LazyLock::new(|| read_network(include_bytes!("weights.bin")).expect("the tests read it"));
    &SHIPPED
}

/// The network that orders the proofs on a board of `size`. Small boards have a quick one of their
/// own, which has learned how much work a proof takes.
pub fn network_for_proofs(size: usize) -> &'static Network {
    static SMALL: LazyLock<Network> =
        LazyLock::new(|| read_network(include_bytes!("proofs.bin")).expect("the tests read it"));
    if size <= 9 { &SMALL } else { network() }
}

/// Hex on one board.
pub struct HexGame<'a, B: Cells>(Analyst<'a, B>);

impl<'a, B: Cells> HexGame<'a, B> {
    pub fn new(board: &'a Board<B>, rules: Pruning) -> Self {
        Self(Analyst::new(board, rules))
    }
}

impl<B: Cells> Clone for HexGame<'_, B> {
    fn clone(&self) -> Self {
        Self::new(self.0.board, self.0.rules)
    }
}

impl<B: Cells> From<Verdict<B>> for Knowledge {
    fn from(verdict: Verdict<B>) -> Self {
        match verdict {
            Verdict::Won { key, .. } => Self::Proved {
                result: 1,
                keys: key.map(|key| key as CellIndex).into_iter().collect(),
            },
            Verdict::Lost { .. } => Self::Proved { result: -1, keys: Vec::new() },
            Verdict::Open { moves, .. } => {
                let mut cells = Vec::with_capacity(moves.count() as usize);
                cells.extend(moves.ones().map(|cell| cell as CellIndex));
                Self::Open(cells)
            }
        }
    }
}

impl<B: Cells> Game for HexGame<'_, B> {
    type Position = HexPosition<B>;

    fn after(&self, position: &HexPosition<B>, cell: CellIndex) -> HexPosition<B> {
        position.after(cell.into())
    }

    fn simplify(&mut self, position: HexPosition<B>) -> HexPosition<B> {
        self.0.fill(position).position
    }

    fn examine(&mut self, position: &HexPosition<B>) -> Knowledge {
        self.0.fill_verdict(position).into()
    }

    fn describe(&mut self, position: &HexPosition<B>, features: &mut Features) {
        inputs::describe(&self.0, position, features);
    }

    /// Virtual connections prove the position, or leave only its mustplay region.
    fn prove(
        &mut self,
        position: &HexPosition<B>,
        ranked: Vec<CellIndex>,
        budget: &mut Budget,
    ) -> Knowledge {
        let analyst = &mut self.0;
        let mut ranked: Vec<usize> = ranked.into_iter().map(usize::from).collect();
        analyst.fill(*position);
        // With so few stones nothing connects, and the search would be at its slowest.
        let stones = (position.stones[0] | position.stones[1]).count() as usize;
        if stones + 12 >= 2 * analyst.board.size {
            match analyst.connection_verdict(position, &mut || budget.check().is_err()) {
                Verdict::Open { moves, .. } => ranked.retain(|&cell| moves.holds(cell)),
                proof => return proof.into(),
            }
        }
        analyst.drop_dominated(position, &mut ranked);
        Knowledge::Open(ranked.into_iter().map(|cell| cell as CellIndex).collect())
    }
}
