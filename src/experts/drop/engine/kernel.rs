//! What the search does differently on each kind of board.

use super::lanes::Lane;
use super::registers::{Double, Register, Vector};
use crate::experts::drop::table::{Bucket, Locked, Packed};
use crate::games::drop::{Custom, Geometry, Standard};

/// A kind of board, of at most `WIDTH` columns.
pub trait Kernel<const WIDTH: usize>: Geometry<Word: Lane> {
    /// The layout of the table.
    type Bucket: Bucket;
    /// Its bitboards in the registers `R`.
    type Vector<R: Register>: Vector<Lane = Self::Word>;
}

impl Kernel<8> for Standard {
    type Bucket = Packed;
    type Vector<R: Register> = R;
}

impl Kernel<16> for Custom<u64> {
    type Bucket = Packed;
    type Vector<R: Register> = R;
}

impl Kernel<32> for Custom<u128> {
    type Bucket = Locked;
    type Vector<R: Register> = Double<R>;
}
