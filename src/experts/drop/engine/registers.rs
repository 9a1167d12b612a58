//! The vector registers in which several moves are judged at once.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::kernel::Kernel;
use super::lanes::Lanes;
use super::search::Worker;
use super::tactics::Position;

/// Bitboards side by side, one for each of several moves.
pub trait Vector: Lanes {
    /// What holds a 64-bit number for each lane.
    type Numbers: Register;
    /// How many bitboards there are.
    const LANES: usize;

    /// Fills the lanes in order.
    fn from_fn(next: impl FnMut() -> Self::Lane) -> Self;
    /// Writes the lanes to the start of `target`.
    fn store(self, target: &mut [Self::Lane]);
    /// Whether any lane has a cell.
    fn any(self) -> bool;
    /// The number of cells in each lane.
    fn counts(self) -> Self::Numbers;

    /// Takes the lowest of `cells`, one for each lane. Lanes that are left over are empty.
    #[inline(always)]
    fn take_lowest(cells: &mut Self::Lane) -> Self {
        let rests = Self::from_fn(
            #[inline(always)]
            || std::mem::replace(cells, *cells & cells.minus(1.into())),
        );
        rests & Self::splat(0.into()).minus(rests)
    }
}

/// A processor's register of 64-bit lanes.
pub trait Register: Vector<Lane = u64, Numbers = Self> {
    /// Calls [`Worker::node`]. The recursion passes through here so that a register can have it
    /// compiled for its own instructions.
    fn search<K: Kernel<WIDTH>, const WIDTH: usize>(
        worker: &mut Worker<'_, '_, K, WIDTH>,
        position: &Position<K::Word>,
        beta: i32,
    ) -> i32 {
        worker.node::<Self>(position, beta)
    }
}

/// The plain path, which every processor can run: one move at a time.
impl Vector for u64 {
    type Numbers = Self;
    const LANES: usize = 1;

    #[inline(always)]
    fn from_fn(mut next: impl FnMut() -> u64) -> Self {
        next()
    }
    #[inline(always)]
    fn store(self, target: &mut [u64]) {
        target[0] = self;
    }
    #[inline(always)]
    fn any(self) -> bool {
        self != 0
    }
    #[inline(always)]
    fn counts(self) -> Self {
        self.count_ones().into()
    }
}

impl Register for u64 {}

/// Bitboards of 128 bits, with their low and high words in a register each.
#[derive(Clone, Copy)]
pub struct Double<R> {
    low: R,
    high: R,
}

macro_rules! impl_operator {
    ($operator:ident, $method:ident) => {
        impl<R: Register> $operator for Double<R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { low: self.low.$method(other.low), high: self.high.$method(other.high) }
            }
        }
    };
}

impl_operator!(BitAnd, bitand);
impl_operator!(BitOr, bitor);
impl_operator!(BitXor, bitxor);

impl<R: Register> Not for Double<R> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { low: !self.low, high: !self.high }
    }
}

impl<R: Register> Lanes for Double<R> {
    type Lane = u128;

    #[inline(always)]
    fn splat(lane: u128) -> Self {
        Self { low: R::splat(lane as u64), high: R::splat((lane >> 64) as u64) }
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let low = self.low.plus(other.low);
        let carry = (self.low & other.low | (self.low | other.low) & !low).down(63);
        Self { low, high: self.high.plus(other.high).plus(carry) }
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        let low = self.low.minus(other.low);
        let borrow = (low & other.low | (low | other.low) & !self.low).down(63);
        Self { low, high: self.high.minus(other.high).minus(borrow) }
    }
    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        Self { low: self.low.up(bits), high: self.high.up(bits) | self.low.down(64 - bits) }
    }
    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        Self { low: self.low.down(bits) | self.high.up(64 - bits), high: self.high.down(bits) }
    }
    #[inline(always)]
    fn where_empty(self) -> Self {
        let flags = (self.low | self.high).where_empty();
        Self { low: flags, high: flags }
    }
}

impl<R: Register> Vector for Double<R> {
    type Numbers = R;
    const LANES: usize = R::LANES;

    #[inline(always)]
    fn from_fn(mut next: impl FnMut() -> u128) -> Self {
        let mut highs = [0; MOST_LANES];
        let mut lanes = highs.iter_mut();
        let low = R::from_fn(|| {
            let lane = next();
            *lanes.next().expect("no register has more lanes") = (lane >> 64) as u64;
            lane as u64
        });
        let mut highs = highs.into_iter();
        Self { low, high: R::from_fn(|| highs.next().expect("no register has more lanes")) }
    }
    #[inline(always)]
    fn store(self, target: &mut [u128]) {
        let (mut lows, mut highs) = ([0; MOST_LANES], [0; MOST_LANES]);
        self.low.store(&mut lows);
        self.high.store(&mut highs);
        for lane in 0..R::LANES {
            target[lane] = u128::from(highs[lane]) << 64 | u128::from(lows[lane]);
        }
    }
    #[inline(always)]
    fn any(self) -> bool {
        (self.low | self.high).any()
    }
    #[inline(always)]
    fn counts(self) -> R {
        self.low.counts().plus(self.high.counts())
    }
}

/// The lanes of the widest register.
const MOST_LANES: usize = 4;
