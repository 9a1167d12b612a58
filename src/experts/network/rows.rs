//! Arithmetic on rows of channels, written so that the compiler turns it into vectors.

use std::sync::atomic::{Ordering, compiler_fence};

/// Call this in a loop over rows. It adds no instruction, but keeps the compiler from making vectors
/// across the rows and not along each, which would run several times slower.
#[inline(always)]
pub fn one_row_at_a_time() {
    compiler_fence(Ordering::SeqCst);
}

#[inline(always)]
pub fn zip<const C: usize>(
    left: &[f32; C],
    right: &[f32; C],
    combine: impl Fn(f32, f32) -> f32,
) -> [f32; C] {
    one_row_at_a_time();
    let mut row = *left;
    for channel in 0..C {
        row[channel] = combine(left[channel], right[channel]);
    }
    row
}

#[inline(always)]
pub fn add<const C: usize>(sum: &mut [f32; C], row: &[f32; C]) {
    *sum = zip(sum, row, |sum, value| sum + value);
}

#[inline(always)]
pub fn add_scaled<const C: usize>(sum: &mut [f32; C], row: &[f32; C], factor: f32) {
    *sum = zip(sum, row, |sum, value| sum + factor * value);
}

/// `f32::max` also looks for NaN, which takes three instructions for one.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn rectified<const C: usize>(row: &[f32; C]) -> [f32; C] {
    zip(row, &[0.0; C], larger)
}

#[inline(always)]
pub fn largest<const C: usize>(row: &[f32; C]) -> f32 {
    reduce(row, larger)
}

#[inline(always)]
pub fn dot<const C: usize>(left: &[f32; C], right: &[f32; C]) -> f32 {
    reduce(&zip(left, right, |a, b| a * b), |a, b| a + b)
}

/// Combines a row by halves, in the same order for any width of vectors.
#[inline(always)]
fn reduce<const C: usize>(row: &[f32; C], combine: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (parts, _) = row.as_chunks::<16>();
    let mut sixteen = parts[0];
    for part in &parts[1..] {
        sixteen = zip(&sixteen, part, combine);
    }
    let (halves, _) = sixteen.as_chunks::<8>();
    let eight = zip(&halves[0], &halves[1], combine);
    let (halves, _) = eight.as_chunks::<4>();
    let [a, b, c, d] = zip(&halves[0], &halves[1], combine);
    combine(combine(a, c), combine(b, d))
}
