//! What the models learn from.

use crate::experts::hex::board::Position;

/// A position and what a search made of it.
pub struct Sample {
    pub size: usize,
    pub position: Position<u128>,
    /// The position with its dead and captured cells filled.
    pub filled: Position<u128>,
    pub last: usize,
    /// The moves that the network has to choose among.
    pub moves: u128,
    pub currents: Option<[Vec<u8>; 2]>,
    /// The search's choice, as a share for each move.
    pub shares: Vec<(usize, f32)>,
}

impl Sample {
    /// The same on a board turned half round.
    pub fn turned(&self) -> Self {
        let cells = self.size * self.size;
        let turn = |set: u128| set.reverse_bits() >> (128 - cells);
        let turn_position =
            |position: Position<u128>| Position { stones: position.stones.map(turn), ..position };
        let backwards = |grades: &Vec<u8>| grades.iter().rev().copied().collect();
        Self {
            size: self.size,
            position: turn_position(self.position),
            filled: turn_position(self.filled),
            last: cells - 1 - self.last,
            moves: turn(self.moves),
            currents: self.currents.as_ref().map(|currents| currents.each_ref().map(backwards)),
            shares: self.shares.iter().map(|&(cell, share)| (cells - 1 - cell, share)).collect(),
        }
    }
}
