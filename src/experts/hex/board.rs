//! The board as the engine sees it: tables for one size, and bare positions.

use super::knowledge::templates::{self, Template};
pub use super::side::Side;
use crate::games::State;
use crate::games::hex::{Hex, HexBits, Layout};

/// The steps from a cell to its neighbours, in order around it.
pub const RING: [(isize, isize); 6] = [(0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0)];

/// A set of cells whose members index tables.
pub trait Cells: HexBits {
    #[inline(always)]
    fn single(cell: usize) -> Self {
        Self::bit(cell as u32)
    }

    fn of(cells: impl IntoIterator<Item = usize>) -> Self {
        Self::from_indexes(cells.into_iter().map(|cell| cell as u32))
    }

    #[inline(always)]
    fn holds(self, cell: usize) -> bool {
        self.has(cell as u32)
    }

    #[inline(always)]
    fn ones(self) -> impl Iterator<Item = usize> {
        self.iter().map(|cell| cell as usize)
    }

    #[inline(always)]
    fn lowest(self) -> Option<usize> {
        self.ones().next()
    }
}

impl<B: HexBits> Cells for B {}

/// Stones and turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HexPosition<B> {
    pub stones: [B; 2],
    pub mover: Side,
}

impl<B: Cells> HexPosition<B> {
    pub const EMPTY: Self = Self { stones: [B::EMPTY; 2], mover: Side::First };

    pub fn of<C: HexBits>(state: &Hex<C>) -> Self {
        let stones = [1, 2].map(|player| B::from_indexes(state.stones(player).iter()));
        Self { stones, mover: Side::BOTH[usize::from(state.to_move() - 1)] }
    }

    pub fn after(mut self, cell: usize) -> Self {
        self.stones[self.mover] |= B::single(cell);
        self.mover = !self.mover;
        self
    }
}

/// Whether every cell of `part` is in `whole`.
#[inline(always)]
pub fn within<B: Cells>(part: B, whole: B) -> bool {
    (part & !whole).is_empty()
}

/// Everything that depends on the size alone.
pub struct Board<B: 'static> {
    pub size: usize,
    pub all: B,
    /// The two border lines of each side.
    pub borders: [[B; 2]; 2],
    /// The edge templates that fit, by side and border.
    pub templates: [[Vec<Template<B>>; 2]; 2],
    layout: &'static Layout<B>,
}

impl<B: Cells> Board<B> {
    pub fn new(size: usize) -> Self {
        let layout = B::layout(size).expect("the caller chose a set that holds the board");
        Self {
            size,
            all: layout.cells(),
            borders: [layout.edges(1), layout.edges(2)],
            templates: Side::BOTH
                .map(|side| [0, 1].map(|border| templates::along(size, side, border))),
            layout,
        }
    }

    pub fn cells(&self) -> usize {
        self.size * self.size
    }

    pub fn empty(&self, position: &HexPosition<B>) -> B {
        self.all & !(position.stones[0] | position.stones[1])
    }

    /// The cell `step` away from `cell`, if that is on the board.
    pub fn step(&self, cell: usize, step: (isize, isize)) -> Option<usize> {
        let row = (cell / self.size).checked_add_signed(step.0)?;
        let col = (cell % self.size).checked_add_signed(step.1)?;
        (row < self.size && col < self.size).then_some(row * self.size + col)
    }

    #[inline(always)]
    pub fn neighbors(&self, cell: usize) -> B {
        self.layout.neighbors(cell as u32)
    }

    #[inline(always)]
    pub fn around(&self, cells: B) -> B {
        self.layout.around(cells)
    }

    /// The `stones` that are in `seeds` or chained to one that is.
    #[inline(always)]
    pub fn flood(&self, seeds: B, stones: B) -> B {
        self.layout.flood(seeds & stones, stones)
    }

    pub fn connects(&self, side: Side, stones: B) -> bool {
        self.layout.connects(side.player(), stones)
    }

    /// The cells whose neighbour in each direction of [`RING`] is a stone or a border of `side`.
    pub fn backed_by(&self, side: Side, stones: B) -> [B; 6] {
        let [[low, high], [left, right]] = self.borders;
        let size = self.size as u32 % 32;
        let beyond = match side {
            Side::First => [B::EMPTY, high, high, B::EMPTY, low, low],
            Side::Second => [right, right, B::EMPTY, left, left, B::EMPTY],
        };
        let shifted = [
            (stones & !left) >> 1,
            (stones & !left) >> (size + 1),
            stones >> size,
            (stones & !right) << 1,
            (stones & !right) << (size + 1),
            stones << size,
        ];
        std::array::from_fn(|way| (shifted[way] | beyond[way]) & self.all)
    }

    /// The empty cells that `side` reaches from a border with one stone, with two, and so on.
    pub fn waves(
        &self,
        position: &HexPosition<B>,
        side: Side,
        border: usize,
    ) -> impl Iterator<Item = B> {
        let own = position.stones[side];
        let mut unseen = self.empty(position);
        let mut front = self.borders[side][border];
        std::iter::from_fn(move || {
            let wave = (front | self.around(self.flood(front, own))) & unseen;
            unseen &= !wave;
            front = self.around(wave);
            (!wave.is_empty()).then_some(wave)
        })
    }

    /// The empty cells that would connect `side` at once.
    pub fn winning_cells(&self, position: &HexPosition<B>, side: Side) -> B {
        self.layout.completing(side.player(), position.stones[side]) & self.empty(position)
    }

    /// For each empty cell, how many stones more than on its shortest path `side` needs to
    /// connect through that cell; `u8::MAX` where it cannot.
    pub fn detours(&self, position: &HexPosition<B>, side: Side) -> Vec<u8> {
        const UNREACHED: u8 = u8::MAX / 2;
        let [mut lengths, from_far] = [0, 1].map(|border| {
            let mut steps = vec![UNREACHED; self.cells()];
            for (wave, step) in self.waves(position, side, border).zip(0..UNREACHED) {
                wave.ones().for_each(|cell| steps[cell] = step);
            }
            steps
        });
        for (length, rest) in lengths.iter_mut().zip(from_far) {
            *length = if rest.max(*length) == UNREACHED { u8::MAX } else { *length + rest };
        }
        let shortest = lengths.iter().copied().min().unwrap_or(0);
        lengths
            .iter_mut()
            .filter(|length| **length != u8::MAX)
            .for_each(|length| *length -= shortest);
        lengths
    }
}
