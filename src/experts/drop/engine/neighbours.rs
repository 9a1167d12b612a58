//! The board as rows and diagonals, from which the neighbours of a cell are read in one shift.

use super::lanes::Lane;
use super::tactics::{Grid, Position};
use crate::games::drop::Geometry;

/// How many patterns the three cells on one side of a cell can show: 27 on the board, and 9, 3 and 1
/// where its edge cuts them short.
pub const SIDE_PATTERNS: usize = 40;

// A cell takes two bits: one for each player who may still use it. Off the board neither may.
const OFF_BOARD: usize = 0;
const EMPTY: usize = 3;

/// The pattern of each six bits of a line, by who is to move and by side (left, then right).
static PATTERNS: [[[u8; 64]; 2]; 2] = {
    let mut patterns = [[[0; 64]; 2]; 2];
    let mut index = 0;
    while index < 4 * 64 {
        let (mover, side, bits) = (index / 128, index / 64 % 2, index % 64);
        let (mut pattern, mut distance) = (0, 0);
        while distance < 3 {
            let cell = bits >> (2 * if side == 0 { 2 - distance } else { distance }) & 3;
            if cell == OFF_BOARD {
                break;
            }
            pattern = 3 * pattern + if cell == EMPTY || mover == 0 { cell } else { cell ^ 3 };
            distance += 1;
        }
        patterns[mover][side][bits] = pattern as u8;
        index += 1;
    }
    patterns
};

/// The lines of the position that was last shown to it. It serves one size of board.
///
/// On boards of more than 29 columns the two ends of a line see each other, which only misleads the
/// order of moves.
pub struct Neighbours<B> {
    /// The cells that each player may still use. The first is whoever moves with an even number of
    /// empty cells.
    usable: [B; 2],
    /// The rows, the rising diagonals and the falling ones, with two bits for each column.
    lines: [[u64; 64]; 3],
    mover: usize,
}

/// Which line of each direction passes through a cell.
#[inline(always)]
fn lines_through(row: usize, column: usize) -> [usize; 3] {
    [row % 64, row.wrapping_sub(column) % 64, (row + column) % 64]
}

impl<B: Lane> Neighbours<B> {
    /// Before any position.
    pub const BLANK: Self = Self { usable: [B::EMPTY; 2], lines: [[0; 64]; 3], mover: 0 };

    /// Changes to `position`. That is quick if it differs from the last in few cells.
    #[inline(always)]
    pub fn show(&mut self, grid: &Grid<impl Geometry<Word = B>>, position: &Position<B>) {
        self.mover = position.empties as usize & 1;
        let first = position.mover ^ if self.mover == 0 { B::EMPTY } else { position.filled };
        let board = grid.geometry.board();
        let usable = [board ^ position.filled ^ first, board ^ first];
        let changes = [usable[0] ^ self.usable[0], usable[1] ^ self.usable[1]];
        self.usable = usable;
        for index in (changes[0] | changes[1]).iter() {
            let (row, column) = grid.cell_at(index);
            let change = u64::from(changes[0].has(index)) | u64::from(changes[1].has(index)) << 1;
            let lines = lines_through(row, column);
            for direction in 0..3 {
                self.lines[direction][lines[direction]] ^= change.rotate_left(2 * column as u32);
            }
        }
    }

    /// The patterns left and right of a cell, along its row, rising diagonal and falling diagonal.
    #[inline(always)]
    pub fn around(&self, row: usize, column: usize) -> [[usize; 2]; 3] {
        let [left, right] = &PATTERNS[self.mover & 1];
        let lines = lines_through(row, column);
        let mut patterns = [[0; 2]; 3];
        for direction in 0..3 {
            let line = self.lines[direction][lines[direction]];
            let bits = line.rotate_right((2 * column as u32).wrapping_sub(6)) as usize;
            patterns[direction] = [left[bits % 64].into(), right[(bits >> 8) % 64].into()];
        }
        patterns
    }
}
