//! Jordan's Muon: gradient descent with momentum, where each step on a matrix is made orthogonal.

use crate::experts::network::rows::{add_scaled, dot, zip};

const MOMENTUM: f32 = 0.9;

/// Moves `weights` against `gradient`, by about `rate` along every singular direction.
#[inline(always)]
pub fn step<const C: usize>(
    weights: &mut [[f32; C]],
    momentum: &mut [[f32; C]],
    gradient: &[[f32; C]],
    rate: f32,
) {
    let blend = |old: f32, new: f32| MOMENTUM * old + new;
    let (mut step, mut square) = (Vec::with_capacity(weights.len()), 1e-20);
    for (momentum, gradient) in momentum.iter_mut().zip(gradient) {
        *momentum = zip(momentum, gradient, blend);
        let row = zip(momentum, gradient, blend);
        square += dot(&row, &row);
        step.push(row);
    }
    let scale = square.sqrt().recip();
    step.as_flattened_mut().iter_mut().for_each(|value| *value *= scale);
    orthogonalize(&mut step);
    for (row, step) in weights.iter_mut().zip(&step) {
        add_scaled(row, step, -rate);
    }
}

/// Brings singular values of at most 1 near to 1, by Newton–Schulz iteration. Each round multiplies by
/// a polynomial in the Gram matrix, which is small, so the rounds are gathered and applied once.
#[inline(always)]
fn orthogonalize<const C: usize>(matrix: &mut [[f32; C]]) {
    const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
    let (mut gram, mut gathered) = ([[0.0; C]; C], [[0.0; C]; C]);
    for index in 0..C {
        let mut sum = [0.0; C];
        for row in &*matrix {
            add_scaled(&mut sum, row, row[index]);
        }
        (gram[index], gathered[index][index]) = (sum, 1.0);
    }
    for _ in 0..5 {
        let ([a, b, c], mut factor) = (POLYNOMIAL, gram);
        multiply(&mut factor, &gram);
        for index in 0..C {
            factor[index] = zip(&factor[index], &gram[index], |square, x| c * square + b * x);
            factor[index][index] += a;
        }
        multiply(&mut gathered, &factor);
        multiply(&mut gram, &factor);
        multiply(&mut gram, &factor);
    }
    multiply(matrix, &gathered);
}

#[inline(always)]
fn multiply<const C: usize>(matrix: &mut [[f32; C]], square: &[[f32; C]; C]) {
    for row in matrix {
        let mut sum = [0.0; C];
        for (&factor, other) in row.iter().zip(square) {
            add_scaled(&mut sum, other, factor);
        }
        *row = sum;
    }
}
