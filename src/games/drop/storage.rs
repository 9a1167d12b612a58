//! The two ways in which a [`ConnectX`](super::ConnectX) board keeps its tokens.

use super::tokens::Mark;
use crate::games::{Cell, Shape};

/// What a board's memory grows with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    /// Its area, for the fastest look-ups.
    Dense,
    /// The tokens placed.
    Sparse,
}

#[derive(Debug, Clone)]
pub(super) enum Storage {
    /// Column after column, each its height and then its cells: one allocation, so a quick copy.
    Dense { stride: usize, words: Box<[u16]> },
    /// `(column, mark)` of each token, sorted by column and then from the bottom up.
    Sparse(Vec<(u8, Mark)>),
}

fn column_start(tokens: &[(u8, Mark)], column: usize) -> usize {
    tokens.partition_point(|&(other, _)| usize::from(other) < column)
}

impl Storage {
    pub fn new(memory: Memory, shape: Shape) -> Self {
        let stride = shape.rows + 1;
        match memory {
            Memory::Dense => Self::Dense { stride, words: vec![0; stride * shape.columns].into() },
            Memory::Sparse => Self::Sparse(Vec::new()),
        }
    }

    #[inline(always)]
    pub fn height(&self, column: usize) -> usize {
        match self {
            Self::Dense { stride, words } => words[column * stride].into(),
            Self::Sparse(tokens) => column_start(tokens, column + 1) - column_start(tokens, column),
        }
    }

    #[inline(always)]
    pub fn get(&self, (row, column): Cell) -> Mark {
        match self {
            Self::Dense { stride, words } => words[column * stride + 1 + row],
            Self::Sparse(tokens) => match tokens.get(column_start(tokens, column) + row) {
                Some(&(other, mark)) if usize::from(other) == column => mark,
                _ => 0,
            },
        }
    }

    /// Puts `mark` on top of an open column, and tells where it landed.
    #[inline(always)]
    pub fn push(&mut self, column: usize, mark: Mark) -> Cell {
        let row = self.height(column);
        match self {
            Self::Dense { stride, words } => {
                words[column * *stride] += 1;
                words[column * *stride + 1 + row] = mark;
            }
            Self::Sparse(tokens) => {
                tokens.insert(column_start(tokens, column + 1), (column as u8, mark));
            }
        }
        (row, column)
    }

    /// The same tokens, stored densely.
    pub fn to_dense(&self, shape: Shape) -> Self {
        let Self::Sparse(tokens) = self else { return self.clone() };
        let mut dense = Self::new(Memory::Dense, shape);
        for &(column, mark) in tokens {
            dense.push(column.into(), mark);
        }
        dense
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Dense { words, .. } => size_of_val(&**words),
            Self::Sparse(tokens) => tokens.capacity() * size_of::<(u8, Mark)>(),
        }
    }
}
