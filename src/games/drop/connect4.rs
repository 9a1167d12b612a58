//! The standard board, and the ways in which users write one down.

use std::fmt;

use super::{Bitboard, DropGame, Geometry, Rules, Standard};
use crate::error::{Error, Number, Result, excerpt};
use crate::games::{Bits, Player, Shape};

const SHAPE: Shape = Rules::STANDARD.shape();

/// Connect Four: 6 rows, 7 columns, four to win. X is player 1.
pub type Connect4 = Bitboard<Standard>;

impl Connect4 {
    /// Checks a user's bitboards.
    pub fn from_bits(x_bits: Number, o_bits: Number) -> Result<Self> {
        let on_board = |name, bits: Number| {
            let bits: u64 = bits.within(name, 0..=Standard.board())?;
            match (bits & !Standard.board()).first() {
                Some(index) => Err(Error::Invalid(format!(
                    "{name} has the sentinel bit {index} set: only rows 0 to 5 may hold pieces"
                ))),
                None => Ok(bits),
            }
        };
        let (x, o) = (on_board("x_bits", x_bits)?, on_board("o_bits", o_bits)?);
        let cell = |index| (index % Standard.stride(), index / Standard.stride());
        if let Some((row, column)) = (x & o).first().map(cell) {
            return Err(Error::Invalid(format!(
                "x_bits and o_bits overlap: both hold row {row} of column {column}"
            )));
        }
        let supported = (x | o) << 1 | Standard.bottom();
        if let Some((row, column)) = ((x | o) & !supported).first().map(cell) {
            return Err(super::connectx::floating((row as usize, column as usize)));
        }
        Ok(Self::from_stones_unchecked(Standard, [x, o]))
    }

    /// The position with these players (0 to 2) by `[row][column]`.
    pub fn from_grid(grid: &[Vec<Player>]) -> Result<Self> {
        let shape = Shape::of(grid)?;
        if shape != SHAPE {
            return Err(Error::Invalid(format!(
                "Connect4 has 6 rows and 7 columns, not {} rows and {} columns",
                shape.rows, shape.columns
            )));
        }
        let bits = |player| {
            let own = SHAPE.cells().filter(|&(row, column)| grid[row][column] == player);
            Number(u64::from_indexes(own.map(|cell| Standard.index(cell))).into())
        };
        Self::from_bits(bits(1), bits(2))
    }

    /// Reads what `to_string` writes. Letter case, line ends, blank lines and spaces do not matter.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
        let rows: Vec<&str> = lines.filter(|line| !line.is_empty()).take(SHAPE.rows + 1).collect();
        if rows.len() != SHAPE.rows {
            return Err(Error::Invalid(format!(
                "a Connect4 board is 6 lines of 7 cells, top row first, not {:?}",
                excerpt(text)
            )));
        }
        Self::from_grid(&rows.into_iter().rev().map(parse_row).collect::<Result<Vec<_>>>()?)
    }

    /// How many pieces each column holds.
    pub fn heights(&self) -> [usize; SHAPE.columns] {
        std::array::from_fn(|column| self.height(column))
    }
}

fn parse_row(line: &str) -> Result<Vec<Player>> {
    let refuse = |what: String| {
        Error::Invalid(format!(
            "the line {:?} has {what}: each needs 7 cells of 'X', '0' (or 'O') and '.'",
            excerpt(line)
        ))
    };
    let cells = line.chars().filter(|c| !c.is_whitespace()).map(|c| match c {
        '.' => Ok(0),
        'X' | 'x' => Ok(1),
        '0' | 'O' | 'o' => Ok(2),
        _ => Err(refuse(format!("{c:?}"))),
    });
    let row = cells.collect::<Result<Vec<_>>>()?;
    if row.len() == SHAPE.columns { Ok(row) } else { Err(refuse(format!("{} cells", row.len()))) }
}

impl fmt::Display for Connect4 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in (0..SHAPE.rows).rev() {
            for column in 0..SHAPE.columns {
                f.write_str([".", "X", "0"][usize::from(self.player_at((row, column)))])?;
            }
            f.write_str("\n")?;
        }
        Ok(())
    }
}
