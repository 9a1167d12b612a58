//! The moves of one node: judged a register at a time, and then handed out by rank.

use super::lanes::{Lane, Lanes};
use super::neighbours::Neighbours;
use super::ordering::{MoveRows, NETWORK_HORIZON, Ordering, Row, position_inputs, rough_row};
use super::registers::Vector;
use super::tactics::{FEATURES, Grid, Position};
use crate::games::drop::Geometry;

/// The rank of a move that is not to be played.
pub const NO_MOVE: i32 = i32::MIN;

/// What the moves of a position achieve without search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticResult {
    /// One wins with the mover's second stone.
    Wins,
    /// One is proved to reach the value asked for.
    Holds,
    /// They must be searched.
    Open,
}

/// How many moves get their rough ranks at once.
const GROUP: usize = 8;

/// The safe moves of a position, from left to right. `WIDTH` is a power of two, at least 8.
pub struct RankedMoves<B, const WIDTH: usize> {
    /// How many there are.
    pub count: usize,
    /// Where each one lands.
    pub cells: [B; WIDTH],
    /// The mover's threats after each.
    pub threats: [B; WIDTH],
    /// The sizes of each one's [`Outlook`](super::tactics::Outlook) features, a byte for each.
    pub counts: [u64; WIDTH],
    /// Higher is searched sooner.
    pub ranks: [i32; WIDTH],
}

/// Whether one of the safe moves `cells` wins with the mover's second stone.
#[inline(always)]
pub fn wins_in_two<B: Lane, V: Vector<Lane = B>>(
    grid: &Grid<impl Geometry<Word = B>>,
    position: &Position<B>,
    mut cells: B,
) -> bool {
    let mut wins = V::splat(B::EMPTY);
    while !cells.is_empty() {
        let cell = V::take_lowest(&mut cells);
        wins = wins | grid.wins_in_two(position, cell) & !cell.where_empty();
    }
    wins.any()
}

impl<B: Lane, const WIDTH: usize> RankedMoves<B, WIDTH> {
    /// No moves yet.
    pub const NONE: Self = Self {
        count: 0,
        cells: [B::EMPTY; WIDTH],
        threats: [B::EMPTY; WIDTH],
        counts: [0; WIDTH],
        ranks: [0; WIDTH],
    };

    /// Judges the safe moves `cells`. If they stay open, they are listed here.
    #[inline(always)]
    pub fn judge<V: Vector<Lane = B>>(
        &mut self,
        grid: &Grid<impl Geometry<Word = B>>,
        position: &Position<B>,
        mut cells: B,
        beta: i32,
    ) -> StaticResult {
        self.count = (cells.count() as usize).min(WIDTH);
        let (mut wins, mut holds) = (V::splat(B::EMPTY), V::splat(B::EMPTY));
        for group in 0..self.count.div_ceil(V::LANES) {
            let first = group * V::LANES;
            let cell = V::take_lowest(&mut cells);
            let used = !cell.where_empty();
            let outlook = grid.outlook(position, cell, beta);
            wins = wins | outlook.wins & used;
            holds = holds | outlook.holds & used;
            let mut counts = outlook.features[0].counts();
            for feature in 1..FEATURES {
                counts = counts | outlook.features[feature].counts().up(8 * feature as u32);
            }
            cell.store(&mut self.cells[first..]);
            outlook.threats.store(&mut self.threats[first..]);
            counts.store(&mut self.counts[first..]);
        }
        if (wins | holds).any() {
            return if wins.any() { StaticResult::Wins } else { StaticResult::Holds };
        }
        StaticResult::Open
    }

    /// Ranks the moves that are not marked [`NO_MOVE`].
    #[inline(always)]
    pub fn rank(
        &mut self,
        grid: &Grid<impl Geometry<Word = B>>,
        position: &Position<B>,
        beta: i32,
        ordering: &Ordering,
        neighbours: &mut Neighbours<B>,
    ) {
        if position.horizon(beta) < NETWORK_HORIZON {
            let row = rough_row(position, beta);
            // Whole groups, with no branch for each move, compile to vector instructions.
            for group in 0..self.count.div_ceil(GROUP).clamp(1, WIDTH / GROUP) {
                let rough = ordering.rough_ranks(row, &self.counts.as_chunks::<GROUP>().0[group]);
                let ranks = &mut self.ranks.as_chunks_mut::<GROUP>().0[group];
                for index in 0..GROUP {
                    ranks[index] = if ranks[index] == NO_MOVE { NO_MOVE } else { rough[index] };
                }
            }
            return;
        }
        neighbours.show(grid, position);
        let shared = ordering.add(Row::ZERO, position_inputs(grid, position, beta));
        for index in 0..self.count {
            if self.ranks[index] != NO_MOVE {
                let (cell, counts) = (self.cells[index], self.counts[index]);
                self.ranks[index] =
                    ordering.rank(shared, MoveRows::of(grid, position, neighbours, cell, counts));
            }
        }
    }

    /// The moves that are not marked [`NO_MOVE`].
    #[inline(always)]
    pub fn queue(&self) -> Queue<WIDTH> {
        let mut ranks = self.ranks;
        for index in 0..WIDTH {
            let rank = if (index as i32) < self.count as i32 { ranks[index] } else { NO_MOVE };
            ranks[index] = rank & !Queue::<WIDTH>::INDEX | index as i32;
        }
        Queue(ranks)
    }
}

/// The indexes of moves in order of rank. Most nodes need only the first, so nothing is sorted.
pub struct Queue<const WIDTH: usize>([i32; WIDTH]);

impl<const WIDTH: usize> Queue<WIDTH> {
    /// The bits of a rank that are given up to hold its index.
    const INDEX: i32 = WIDTH as i32 - 1;

    /// Takes out the best move that is left.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        let mut top = NO_MOVE;
        for &rank in &self.0 {
            top = top.max(rank);
        }
        for rank in &mut self.0 {
            *rank = if *rank == top { NO_MOVE } else { *rank };
        }
        (top > NO_MOVE | Self::INDEX).then_some((top & Self::INDEX) as usize)
    }
}
