//! The root of Danihelka's Gumbel search, which improves on the priors even with very few simulations.
//!
//! It draws a few moves from the priors, and halves them again and again by what their simulations
//! find. It knows no tree: `SelfPlay` and the trainer each ask it which move to simulate next.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::Exp1;

use crate::games::{Move, Rng};

/// The moves that were not drawn are the less likely ones, so they count as a little below the mean.
const UNVISITED_PENALTY: f32 = 0.08;
/// How much values count in [`draw_plausible`]. A win beside an even game is 240 times as likely.
const DRAWING_SCALE: f32 = 3.0;

/// Shares out the simulations of one search among the root's moves.
#[derive(Debug, Clone, Default)]
pub struct SequentialHalving {
    /// The moves that are still in the running, each with its logit plus its Gumbel noise.
    candidates: Vec<(Move, f32)>,
    value_scale: f32,
    simulations_left: usize,
    /// The simulations of this round, and how many of them have been handed out.
    round: usize,
    handed_out: usize,
}

impl SequentialHalving {
    /// Begins a search among the legal moves of `priors`. The higher `value_scale`, the more values
    /// count against priors.
    pub fn begin(
        &mut self,
        priors: impl Iterator<Item = (Move, f32)>,
        (simulations, value_scale): (usize, f32),
        rng: &mut Rng,
    ) {
        // Minus the logarithm of an exponential draw is Gumbel noise. Only the best need logarithms.
        let perturbed = |(mv, prior): (Move, f32)| {
            (mv, prior / rng.sample::<f32, _>(Exp1).max(f32::MIN_POSITIVE))
        };
        let candidates = &mut self.candidates;
        candidates.clear();
        candidates.extend(priors.map(perturbed));
        let count = (2 * simulations).isqrt().clamp(1, candidates.len());
        let best_first = |a: &(Move, f32), b: &(Move, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        candidates.select_nth_unstable_by(count - 1, best_first);
        candidates.truncate(count);
        candidates.sort_unstable_by(best_first);
        candidates.iter_mut().for_each(|(_, key)| *key = key.ln());
        (self.value_scale, self.simulations_left) = (value_scale, simulations);
        self.plan_round();
    }

    /// The move of the next simulation, until all are used up. `value_of` gives what a move has
    /// turned out to be worth to the player who makes it, unless it is unvisited or refuted.
    #[inline]
    pub fn next_move(&mut self, value_of: impl Fn(Move) -> Option<f32>) -> Option<Move> {
        self.simulations_left.checked_sub(1)?;
        if self.handed_out == self.round {
            self.rank(value_of);
            self.candidates.truncate(self.candidates.len().div_ceil(2));
            self.plan_round();
        }
        let (mv, _) = self.candidates[self.handed_out % self.candidates.len()];
        self.handed_out += 1;
        self.simulations_left -= 1;
        Some(mv)
    }

    /// The move to play, which amounts to a draw from the improved policy.
    pub fn winner(&mut self, value_of: impl Fn(Move) -> Option<f32>) -> Move {
        self.rank(value_of);
        self.candidates[0].0
    }

    /// Every round gets about as many simulations, and the last gets all that are left.
    fn plan_round(&mut self) {
        let (count, left) = (self.candidates.len(), self.simulations_left);
        let rounds = count.next_power_of_two().ilog2() as usize;
        let each = (left + rounds * count / 2).checked_div(rounds * count).unwrap_or(0).max(1);
        (self.round, self.handed_out) = (if rounds > 1 { each * count } else { left }, 0);
    }

    fn rank(&mut self, value_of: impl Fn(Move) -> Option<f32>) {
        let score = |&(mv, logit): &(Move, f32)| {
            value_of(mv)
                .map_or(f32::NEG_INFINITY, |value| logit + self.value_scale * stretched(value))
        };
        let mut scored: Vec<_> = self.candidates.iter().map(|each| (score(each), *each)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.candidates.iter_mut().zip(scored).for_each(|(slot, (_, each))| *slot = each);
    }
}

/// Turns `priors` into the improved policy. `visited` has the place in it and the value of each move
/// that was simulated, and at least one.
pub fn improve_policy(priors: &mut [f32], visited: &[(usize, f32)], value_scale: f32) {
    let unvisited = stretched(mean_value(priors, visited)) - UNVISITED_PENALTY;
    // Only ratios matter, so the unvisited moves, which are most, keep their priors.
    for &(place, value) in visited {
        priors[place] *= (value_scale * (stretched(value) - unvisited)).exp();
    }
    let scale = priors.iter().sum::<f32>().recip();
    priors.iter_mut().for_each(|share| *share *= scale);
}

/// The mean of the `visited` moves' values, each weighted by its share in `policy`.
pub fn mean_value(policy: &[f32], visited: &[(usize, f32)]) -> f32 {
    let weighted = visited.iter().map(|&(place, value)| (policy[place].max(1e-20), value));
    let (sum, total) = weighted
        .fold((0.0, 0.0), |(sum, total), (weight, value)| (sum + weight * value, total + weight));
    sum / total
}

/// Draws one of the `simulated` moves, each given with its visits and its value. Halving visits even
/// moves that it has found to be bad, so those count for less. The priors have no further say, which
/// keeps games varied once a network has grown sure of itself.
pub fn draw_plausible(simulated: &[(Move, u32, f32)], rng: &mut Rng) -> Move {
    let weight = |&(_, visits, value): &(Move, u32, f32)| {
        visits as f32 * (DRAWING_SCALE * stretched(value)).exp()
    };
    simulated.choose_weighted(rng, weight).expect("a move was simulated").0
}

/// Differences near a sure result are stretched, so that a player who is far ahead or behind still
/// tells good moves from bad.
fn stretched(value: f32) -> f32 {
    (0.95 * value).atanh()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::SeedableRng;

    use super::*;
    use crate::games::Rng;

    fn schedule(
        priors: &[f32],
        values: &[f32],
        simulations: usize,
        seed: u64,
    ) -> (Vec<Move>, Move) {
        let (mut halving, rng) = (SequentialHalving::default(), &mut Rng::seed_from_u64(seed));
        halving.begin((0..).zip(priors.iter().copied()), (simulations, 10.0), rng);
        let value_of = |mv: Move| Some(values[usize::from(mv)]);
        (std::iter::from_fn(|| halving.next_move(value_of)).collect(), halving.winner(value_of))
    }

    #[test]
    fn the_best_move_survives_every_halving() {
        let values = [-0.9, 0.9, -0.9, -0.9, -0.9, -0.9, -0.9, -0.9];
        let (moves, winner) = schedule(&[0.125; 8], &values, 32, 0);
        let visits = |mv| moves.iter().filter(|&&each| each == mv).count();
        let mut counts: Vec<_> = (0..8).map(visits).collect();
        counts.sort_unstable();
        assert_eq!((winner, visits(1), counts), (1, 10, vec![1, 1, 1, 1, 4, 4, 10, 10]));
    }

    #[test]
    fn with_all_moves_simulated_the_winner_is_a_draw_from_the_improved_policy() {
        let (priors, values) = ([0.6, 0.3, 0.1], [0.0, 0.05, 0.2]);
        let weights = [0, 1, 2].map(|mv| priors[mv] * (10.0 * f32::atanh(0.95 * values[mv])).exp());
        let mut policy = priors;
        improve_policy(&mut policy, &[0, 1, 2].map(|mv| (mv, values[mv])), 10.0);
        let winners: Vec<_> =
            (0..20_000).map(|seed| schedule(&priors, &values, 8, seed).1).collect();
        for mv in 0..3 {
            let expected = weights[mv] / weights.iter().sum::<f32>();
            let wins = winners.iter().filter(|&&winner| usize::from(winner) == mv).count();
            assert!((policy[mv] - expected).abs() < 1e-5);
            assert!((wins as f32 / 20_000.0 - expected).abs() < 0.015);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_simulation_is_used_and_the_winner_had_one(
            moves in prop::collection::vec((0.0..1.0_f32, -1.0..1.0_f32), 1..130),
            simulations in 1..300_usize,
            seed: u64,
        ) {
            let (priors, values): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
            let (simulated, winner) = schedule(&priors, &values, simulations, seed);
            prop_assert_eq!(simulated.len(), simulations);
            prop_assert!(simulated.contains(&winner));
        }
    }
}
