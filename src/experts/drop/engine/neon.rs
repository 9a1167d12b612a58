//! The registers of NEON, which judge two moves at once.
//!
//! This module is compiled only for targets on which every processor has NEON.

use std::arch::aarch64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::lanes::Lanes;
use super::registers::{Register, Vector};

/// Runs intrinsics, and casts between vectors and integer arrays of the same size.
macro_rules! simd {
    ($body:expr) => {
        // SAFETY: the target has NEON (see the module's comment), and all bit patterns are valid
        // integers.
        unsafe { $body }
    };
}

/// Two bitboards.
#[derive(Clone, Copy)]
pub struct Pair(uint64x2_t);

macro_rules! impl_operator {
    ($operator:ident, $method:ident, $intrinsic:ident) => {
        impl $operator for Pair {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(simd!($intrinsic(self.0, other.0)))
            }
        }
    };
}

impl_operator!(BitAnd, bitand, vandq_u64);
impl_operator!(BitOr, bitor, vorrq_u64);
impl_operator!(BitXor, bitxor, veorq_u64);

impl Not for Pair {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

impl Lanes for Pair {
    type Lane = u64;

    #[inline(always)]
    fn splat(lane: u64) -> Self {
        Self(simd!(vdupq_n_u64(lane)))
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(simd!(vaddq_u64(self.0, other.0)))
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(simd!(vsubq_u64(self.0, other.0)))
    }
    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        Self(simd!(vshlq_u64(self.0, vdupq_n_s64(bits.into()))))
    }
    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        Self(simd!(vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits)))))
    }
    #[inline(always)]
    fn where_empty(self) -> Self {
        Self(simd!(vceqzq_u64(self.0)))
    }
}

impl Vector for Pair {
    type Numbers = Self;
    const LANES: usize = 2;

    #[inline(always)]
    fn from_fn(mut next: impl FnMut() -> u64) -> Self {
        Self(simd!(transmute::<[u64; 2], uint64x2_t>([next(), next()])))
    }
    #[inline(always)]
    fn store(self, target: &mut [u64]) {
        *target.first_chunk_mut().expect("there is room") =
            simd!(transmute::<uint64x2_t, [u64; 2]>(self.0));
    }
    #[inline(always)]
    fn any(self) -> bool {
        simd!(vmaxvq_u32(vreinterpretq_u32_u64(self.0))) != 0
    }
    #[inline(always)]
    fn counts(self) -> Self {
        Self(simd!(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u64(self.0)))))))
    }
}

impl Register for Pair {}
