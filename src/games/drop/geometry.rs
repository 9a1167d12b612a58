//! Where the cells of a two-player drop game lie in a machine integer.

use std::fmt::Debug;
use std::hash::Hash;

use super::Rules;
use crate::games::{Bits, Cell, Word};

/// Cell `(row, column)` is bit `column * stride + row`. The spare bit above each column stays
/// empty, so that no line wraps from one column into the next.
pub trait Geometry: 'static + Copy + Eq + Hash + Debug + Send + Sync {
    /// The integer that holds the board.
    type Word: Word;

    /// The settings of the game.
    fn rules(self) -> Rules;

    /// The cells of row 0.
    fn bottom(self) -> Self::Word;

    /// Every cell of the board.
    fn board(self) -> Self::Word;

    /// The bits of a column, the spare one included.
    #[inline(always)]
    fn stride(self) -> u32 {
        self.rules().rows() as u32 + 1
    }

    /// The bit of a cell.
    #[inline(always)]
    fn index(self, (row, column): Cell) -> u32 {
        column as u32 * self.stride() + row as u32
    }

    /// The cells of one column.
    #[inline(always)]
    fn column(self, column: usize) -> Self::Word {
        let bit = Self::Word::bit;
        (bit(self.stride() - 1) - bit(0)) << self.index((0, column))
    }

    /// How far apart the bits of a line are, for each direction.
    #[inline(always)]
    fn steps(self) -> [u32; 4] {
        [1, self.stride(), self.stride() + 1, self.stride() - 1]
    }

    /// The first cells of the winning lines in `stones` whose bits are `step` apart.
    #[inline(always)]
    fn line_starts(self, stones: Self::Word, step: u32) -> Self::Word {
        let needed = self.rules().num_to_win() as u32;
        let (mut starts, mut length) = (stones, 1);
        while length < needed {
            let more = length.min(needed - length);
            starts &= starts.shr_any(more * step);
            length += more;
        }
        starts
    }

    /// Whether `stones` hold a winning line.
    #[inline(always)]
    fn has_line(self, stones: Self::Word) -> bool {
        let [a, b, c, d] = self.steps();
        let starts = |step| self.line_starts(stones, step);
        !(starts(a) | starts(b) | starts(c) | starts(d)).is_empty()
    }
}

/// Connect Four, whose masks and shifts are constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Standard;

impl Geometry for Standard {
    type Word = u64;

    #[inline(always)]
    fn rules(self) -> Rules {
        Rules::STANDARD
    }

    #[inline(always)]
    fn bottom(self) -> u64 {
        0b0000001_0000001_0000001_0000001_0000001_0000001_0000001
    }

    #[inline(always)]
    fn board(self) -> u64 {
        self.bottom() * 0b0111111
    }
}

/// Any two-player board that fits a `W`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Custom<W> {
    rules: Rules,
    bottom: W,
    board: W,
}

impl<W: Word> Custom<W> {
    /// The geometry for `rules`, if they are for two and their padded board fits.
    pub fn new(rules: Rules) -> Option<Self> {
        let (stride, columns) = (rules.rows() as u32 + 1, rules.columns() as u32);
        (rules.players() == 2 && stride * columns <= W::CAPACITY).then(|| {
            let bottom = W::from_indexes((0..columns).map(|column| column * stride));
            Self { rules, bottom, board: (bottom << (stride - 1)) - bottom }
        })
    }
}

impl<W: Word> Geometry for Custom<W> {
    type Word = W;

    #[inline(always)]
    fn rules(self) -> Rules {
        self.rules
    }

    #[inline(always)]
    fn bottom(self) -> W {
        self.bottom
    }

    #[inline(always)]
    fn board(self) -> W {
        self.board
    }
}
