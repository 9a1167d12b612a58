//! Straight runs of tokens, on any board that can say what a cell holds.

use std::convert::Infallible;

use crate::games::{Cell, Shape};

/// One of the four ways that a line can run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// →
    Horizontal,
    /// ↑
    Vertical,
    /// ↗
    Rising,
    /// ↖
    Falling,
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Horizontal, Self::Vertical, Self::Rising, Self::Falling];

    /// The rows up and the columns right of one step.
    #[inline(always)]
    pub const fn slope(self) -> (isize, isize) {
        match self {
            Self::Horizontal => (0, 1),
            Self::Vertical => (1, 0),
            Self::Rising => (1, 1),
            Self::Falling => (1, -1),
        }
    }

    /// The cell `steps` along from `cell`, if the board reaches so far.
    #[inline(always)]
    pub fn walk(self, (row, column): Cell, steps: isize, shape: Shape) -> Option<Cell> {
        let (up, right) = self.slope();
        let row = row.wrapping_add_signed(up * steps);
        let column = column.wrapping_add_signed(right * steps);
        (row < shape.rows && column < shape.columns).then_some((row, column))
    }
}

/// An unbroken line of cells.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    start: Cell,
    direction: Direction,
    /// How many cells it has.
    pub length: usize,
}

impl Run {
    /// The longest run through `cell` whose other cells all satisfy `holds`.
    #[inline(always)]
    pub fn through(
        cell: Cell,
        direction: Direction,
        shape: Shape,
        holds: impl Fn(Cell) -> bool,
    ) -> Self {
        let Ok(run) =
            Self::try_through(cell, direction, shape, |at| Ok::<_, Infallible>(holds(at)));
        run
    }

    /// [`Run::through`] on a board whose look-ups can fail, such as one written in Python.
    #[inline(always)]
    pub fn try_through<E>(
        cell: Cell,
        direction: Direction,
        shape: Shape,
        holds: impl Fn(Cell) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let mut length = 1;
        let mut end = cell;
        for step in [1, -1] {
            end = cell;
            while let Some(next) = direction.walk(end, step, shape)
                && holds(next)?
            {
                end = next;
                length += 1;
            }
        }
        Ok(Self { start: end, direction, length })
    }

    /// Its cells from end to end.
    pub fn cells(self, shape: Shape) -> impl Iterator<Item = Cell> {
        (0..self.length as isize).map_while(move |i| self.direction.walk(self.start, i, shape))
    }
}
