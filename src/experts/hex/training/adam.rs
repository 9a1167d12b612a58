//! Gradient descent by Adam, with weight decay and a rate that falls to zero.

use rand::RngExt;

use crate::games::Rng;

/// The settings of one fit.
pub struct Adam {
    pub epochs: usize,
    pub batch: usize,
    pub rate: f32,
    pub decay: f32,
}

impl Adam {
    /// Fits `weights` to random batches of `samples`. `add_gradient` takes the weights, a sample,
    /// the generator and the gradient so far.
    pub fn fit<S>(
        &self,
        weights: &mut [f32],
        samples: &[S],
        rng: &mut Rng,
        mut add_gradient: impl FnMut(&[f32], &S, &mut Rng, &mut [f32]),
    ) {
        const MEMORIES: [f32; 2] = [0.9, 0.995];
        let steps = (self.epochs * samples.len()).div_ceil(self.batch);
        let mut gradient = vec![0.0; weights.len()];
        let mut moments = vec![[0.0f32; 2]; weights.len()];
        let mut unfilled = [1.0; 2];
        for step in 0..steps {
            for _ in 0..self.batch {
                let sample = &samples[rng.random_range(0..samples.len() as u32) as usize];
                add_gradient(weights, sample, rng, &mut gradient);
            }
            let rate = self.rate * (1.0 - step as f32 / steps as f32);
            unfilled = [unfilled[0] * MEMORIES[0], unfilled[1] * MEMORIES[1]];
            let scales = unfilled.map(|unfilled| (1.0 - unfilled).recip());
            for ((weight, slope), [mean, square]) in
                weights.iter_mut().zip(&mut gradient).zip(&mut moments)
            {
                // The tiny term keeps idle moments clear of subnormal floats, which are slow.
                let slope =
                    std::mem::take(slope) / self.batch as f32 + self.decay * *weight + 1e-12;
                *mean += (1.0 - MEMORIES[0]) * (slope - *mean);
                *square += (1.0 - MEMORIES[1]) * (slope * slope - *square);
                *weight -= rate * *mean * scales[0] / ((*square * scales[1]).sqrt() + 1e-6);
            }
        }
    }
}
