//! The settings of a drop game.

use std::ops::RangeInclusive;

use crate::error::{Error, Number, Result};
use crate::games::{Player, Shape};

/// Board size, length of a winning line, and number of players.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    rows: u8,
    columns: u8,
    num_to_win: u8,
    players: Player,
}

impl Rules {
    /// How many rows, and how many columns, a board may have.
    pub const SIDES: RangeInclusive<u8> = 3..=100;
    /// How long a winning line may be.
    pub const LINES: RangeInclusive<u8> = 3..=25;
    /// How many may play.
    pub const PLAYERS: RangeInclusive<Player> = 2..=10;
    /// Connect Four.
    pub const STANDARD: Self = Self { rows: 6, columns: 7, num_to_win: 4, players: 2 };

    /// Checks a user's settings.
    pub fn new(rows: Number, columns: Number, num_to_win: Number, players: Number) -> Result<Self> {
        let rows = rows.within("rows", Self::SIDES)?;
        let columns = columns.within("columns", Self::SIDES)?;
        let num_to_win = num_to_win.within("num_to_win", Self::LINES)?;
        let players = players.within("the number of players", Self::PLAYERS)?;
        let longest = rows.max(columns);
        if num_to_win > longest {
            return Err(Error::Invalid(format!(
                "num_to_win must be at most {longest} on a board of {rows} rows and {columns} \
                 columns, not {num_to_win}"
            )));
        }
        Ok(Self { rows, columns, num_to_win, players })
    }

    /// How many rows the board has.
    #[inline(always)]
    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    /// How many columns the board has.
    #[inline(always)]
    pub const fn columns(self) -> usize {
        self.columns as usize
    }

    /// How many tokens in a line win.
    #[inline(always)]
    pub const fn num_to_win(self) -> usize {
        self.num_to_win as usize
    }

    /// How many players take turns.
    #[inline(always)]
    pub const fn players(self) -> Player {
        self.players
    }

    /// The size of the board.
    #[inline(always)]
    pub const fn shape(self) -> Shape {
        Shape { rows: self.rows(), columns: self.columns() }
    }

    /// How many windows of `num_to_win` cells the board has.
    pub fn windows(self) -> usize {
        let starts = |side: usize| (side + 1).saturating_sub(self.num_to_win());
        let (up, across) = (starts(self.rows()), starts(self.columns()));
        self.rows() * across + self.columns() * up + 2 * up * across
    }
}
