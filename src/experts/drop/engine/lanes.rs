//! One bitboard, or several side by side in a vector register.
//!
//! The tactics are written once over [`Lanes`], so the SIMD and plain paths cannot disagree.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::games::Word;

/// Bitboards that are operated on in step.
pub trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// What one lane holds.
    type Lane: Lane;

    /// The same bitboard in every lane.
    fn splat(lane: Self::Lane) -> Self;
    /// Wrapping addition.
    fn plus(self, other: Self) -> Self;
    /// Wrapping subtraction.
    fn minus(self, other: Self) -> Self;
    /// A shift towards the high bits, by less than 64. Several lanes at once need at least 1.
    fn up(self, bits: u32) -> Self;
    /// A shift towards the low bits, by less than 64. Several lanes at once need at least 1.
    fn down(self, bits: u32) -> Self;
    /// All ones in the lanes that are zero, and zero in the others.
    fn where_empty(self) -> Self;
}

/// A single bitboard.
pub trait Lane: Word + Lanes<Lane = Self> + From<u64> {}

/// The cells of a bitboard, each as a bitboard.
#[inline(always)]
pub fn each_cell<B: Lane>(mut cells: B) -> impl Iterator<Item = B> {
    std::iter::from_fn(move || {
        let cell = cells & B::EMPTY.minus(cells);
        cells ^= cell;
        (!cell.is_empty()).then_some(cell)
    })
}

macro_rules! impl_lane {
    ($word:ty) => {
        impl Lanes for $word {
            type Lane = Self;

            #[inline(always)]
            fn splat(lane: Self) -> Self {
                lane
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn up(self, bits: u32) -> Self {
                // No step between neighbours reaches 64 bits; saying so spares `u128` a branch.
                self << (bits & 63)
            }
            #[inline(always)]
            fn down(self, bits: u32) -> Self {
                self >> (bits & 63)
            }
            #[inline(always)]
            fn where_empty(self) -> Self {
                Self::from(self == 0).wrapping_neg()
            }
        }

        impl Lane for $word {}
    };
}

impl_lane!(u64);
impl_lane!(u128);
