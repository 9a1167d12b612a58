//! What the network is told about a position of a drop game.
//!
//! Lines are described by the stones that they lack, and rows by who would get them, so that the same
//! weights serve every board and every length of line.

use super::{Columns, DropBoard};
use crate::experts::network::game::{Features, Tap};

/// A convolution reads a cell and its eight neighbours.
pub static TAPS: [Tap; 9] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 0), (0, 1), (1, -1), (1, 0), (1, 1)];

/// No input tells more values apart than this.
const VALUES: usize = 16;
const PER_CELL: usize = 10;

/// `position` is the latest that `board` has examined.
pub fn describe(board: &DropBoard, position: &Columns, features: &mut Features) {
    let (rows, columns) = (board.rules.rows(), board.rules.columns());
    let empties: usize = (0..columns).map(|column| rows - position.height(column)).sum();
    features.reset(rows, columns, &TAPS);
    features.of_cells.resize(rows * columns * PER_CELL, 0);
    let (cells, _) = features.of_cells.as_chunks_mut::<PER_CELL>();

    let mut open_windows = [0; 2];
    for column in 0..columns {
        let (height, from_side) = (position.height(column), column.min(columns - 1 - column));
        for row in 0..rows {
            let (cell, above) = (row * columns + column, rows - 1 - row);
            let [own, opposing] = board.tallies(cell).map(|tallies| tallies.map(usize::from));
            let (content, fate) = match row.checked_sub(height) {
                None => (usize::from(board.stones[cell] == 1), 0),
                Some(below) => {
                    // Who gets the cell if all the others that can be are filled first.
                    let falls_to_mover = (empties - above) % 2;
                    let threats = own[0].min(1) + 2 * opposing[0].min(1);
                    open_windows[0] += own[1] + own[2];
                    open_windows[1] += opposing[1] + opposing[2];
                    let depth = below.min(4 + below % 2);
                    (2 + 2 * depth + falls_to_mover, 1 + 2 * threats + falls_to_mover)
                }
            };
            let values: [usize; PER_CELL] = [
                content,
                fate,
                above.min(4 + above % 2),
                from_side.min(4),
                own[1].min(5),
                own[2].min(8),
                own[3].min(8 + own[3].min(24) / 4),
                opposing[1].min(5),
                opposing[2].min(8),
                opposing[3].min(8 + opposing[3].min(24) / 4),
            ];
            for input in 0..PER_CELL {
                cells[cell][input] = (input * VALUES + values[input]) as u8;
            }
        }
    }
    // What is known of one empty cell of a column matters to all the others.
    for column in (0..columns).filter(|&column| position.height(column) + 1 < rows) {
        features.add_group((position.height(column)..rows).map(|row| row * columns + column));
    }
    let overall = [
        board.rules.num_to_win().min(6),
        empties % 2 + 2 * (rows % 2) + 4 * (columns % 2),
        (empties.min(100) * 2).isqrt(),
        open_windows[0].min(49).isqrt(),
        open_windows[1].min(49).isqrt(),
    ];
    let rows =
        overall.into_iter().zip(PER_CELL..).map(|(value, input)| (input * VALUES + value) as u8);
    features.of_board.extend(rows);
}
