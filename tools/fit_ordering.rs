//! Fits the move ordering of the standard board, and writes `policy.bin`.
//!
//!     cargo run --release --example fit_ordering -- src/experts/drop/engine/policy.bin [SEED]
//!
//! It learns which move proves a bound with the fewest nodes. The examples are nodes of real proofs
//! below random positions, with the cost of each move measured. The first round measures with a
//! plain count of threats, and the second with what the first one learnt. It takes about five
//! minutes, and the seed is 1 unless given.

use std::error::Error;
use std::{env, fs};

use linkstone::experts::drop::engine::policy::{
    self, CELLS, HIDDEN, INPUTS, Policy, UNIT, WEIGHTS,
};
use linkstone::experts::drop::engine::{Engine, FEATURES, Grid, Kernel, Portable, each_cell};
use linkstone::experts::drop::table::{Packed, Table};
use linkstone::experts::drop::value::{Prover, win};
use linkstone::games::Rng;
use linkstone::games::drop::Standard;
use linkstone::search::Budget;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

type Position = linkstone::experts::drop::engine::Position<u64>;

/// For each round, the nodes spent on examples and the decay of the weights.
const ROUNDS: [(u64, f32); 2] = [(300_000_000, 0.3), (2_000_000_000, 0.1)];
const EPOCHS: usize = 8;
const BATCH: usize = 512;
const RATE: f32 = 0.01;
/// The share of the cross-entropy in the loss, and how much its target favours cheap moves.
const CROSS_ENTROPY: f32 = 0.05;
const SHARPNESS: f32 = 3.0;

/// A node that some move proves to be worth `beta`.
#[derive(Clone, Copy)]
struct Example {
    position: Position,
    beta: i32,
    /// By column, the logarithm of how many times dearer the move is than the best.
    regrets: [f32; 7],
    /// How much the node counts.
    weight: f32,
}

/// The regret of a move that proves nothing, or was given up.
const FAILED: f32 = 2.0;

struct Collector<K> {
    grid: Grid<Standard>,
    kernel: K,
    table: Table<Packed>,
    rng: Rng,
    nodes: u64,
    examples: Vec<Example>,
}

impl<K: Kernel<8, Word = u64, Geometry = Standard, Bucket = Packed>> Collector<K> {
    fn safe_moves(&self, position: &Position) -> Vec<u64> {
        each_cell(self.grid.safe_moves(position.filled, position.dangers)).collect()
    }

    /// A position after `plies` random moves, none of which loses at once.
    fn random_position(&mut self, plies: usize) -> Position {
        loop {
            let start = self.grid.position(0, 0);
            let end = (0..plies).try_fold(start, |position, _| {
                let moves = self.safe_moves(&position);
                Some(self.grid.play(&position, *moves.choose(&mut self.rng)?))
            });
            if let Some(position) = end {
                return position;
            }
        }
    }

    /// Whether the value reaches `beta`, and the nodes that takes from an empty table.
    fn measure(&mut self, position: Position, beta: i32, limit: u64) -> (Option<bool>, u64) {
        self.table.clear();
        let mut engine = Engine::new(self.kernel, self.grid, &self.table, position);
        let bound = engine.probe(None, beta, limit, &mut Budget::new(None)).expect("no deadline");
        self.nodes += engine.nodes() + 8;
        (bound.map(|bound| bound >= beta), engine.nodes())
    }

    /// Whether the search settles the node before it orders any moves.
    fn is_trivial(&self, position: &Position, beta: i32) -> bool {
        let settles = |&cell: &u64| {
            let outlook = self.grid.outlook(position, cell, beta);
            outlook.wins | outlook.holds != 0
        };
        -win(position.empties - 4) >= beta
            || win(position.empties - 5) < beta
            || self.safe_moves(position).iter().any(settles)
    }

    /// Takes examples from the proof that `position` is worth `beta`, which costs about `cost`.
    fn walk(&mut self, position: Position, beta: i32, cost: u64) {
        if self.is_trivial(&position, beta) {
            return;
        }
        let mut moves = self.safe_moves(&position);
        moves.shuffle(&mut self.rng);
        let mut cheapest = 2 * cost + 8;
        let mut proofs = Vec::new();
        for &cell in &moves {
            if let (Some(false), nodes) =
                self.measure(self.grid.play(&position, cell), 1 - beta, 4 * cheapest.min(cost) + 8)
            {
                cheapest = cheapest.min(nodes);
                proofs.push((nodes, cell));
            }
        }
        let Some(&(least, best)) = proofs.iter().min() else { return };
        if moves.len() > 1 {
            let mut regrets = [FAILED; 7];
            for &(nodes, cell) in &proofs {
                regrets[self.grid.column_of(cell)] =
                    ((nodes + 2) as f32 / (least + 2) as f32).ln().min(FAILED);
            }
            // Large proofs are rare among the examples, but matter as much as small ones.
            let weight = ((least + 2) as f32 / 30.0).powf(0.25);
            self.examples.push(Example { position, beta, regrets, weight });
        }

        // The search spends its time below the dearest replies, so those are followed most often.
        let answered = self.grid.play(&position, best);
        let mut replies = Vec::new();
        for cell in self.safe_moves(&answered) {
            let next = self.grid.play(&answered, cell);
            replies.push((next, self.measure(next, beta, 2 * least + 8).1));
        }
        let total: u64 = replies.iter().map(|&(_, nodes)| nodes).sum();
        for (next, nodes) in replies {
            if nodes > 2 && self.rng.random_range(0..total) < nodes * 3 / 2 {
                self.walk(next, beta, nodes);
            }
        }
    }

    /// Walks the two proofs that fix the value of a random position.
    fn add_examples(&mut self) {
        let plies = self.rng.random_range(14..28);
        let root = self.random_position(plies);
        self.table.clear();
        let mut engine = Engine::new(self.kernel, self.grid, &self.table, root);
        let value =
            <dyn Prover>::value(&mut engine, None, &mut Budget::new(None)).expect("no deadline");
        self.nodes += engine.nodes();
        let mut claims = vec![(root, value)];
        if let Some(&cell) = self.safe_moves(&root).choose(&mut self.rng) {
            claims.push((self.grid.play(&root, cell), -value));
        }
        for (position, beta) in claims {
            // Dear proofs are thinned out, so that every size gets a like share of the work.
            let limit = (400.0 / self.rng.random_range(0.01..1.0)) as u64;
            if let (Some(true), cost) = self.measure(position, beta, limit) {
                self.walk(position, beta, cost);
            }
        }
    }
}

/// The networks of [`Policy`] in floating point, with the state of the Adam optimiser.
struct Learner {
    weights: Vec<f32>,
    gradient: Vec<f32>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
}

impl Learner {
    fn new(rng: &mut Rng) -> Self {
        let zeros = vec![0.0; 2 * WEIGHTS];
        let weights = zeros.iter().map(|_| rng.random_range(-0.1..0.1)).collect();
        Self { weights, gradient: zeros.clone(), momentum: zeros.clone(), variance: zeros }
    }

    /// Adds one example's gradient, and returns the regret of the move that ranks first.
    fn learn(&mut self, grid: &Grid<Standard>, example: &Example, mirrored: bool) -> f32 {
        let Example { mut position, beta, mut regrets, weight } = *example;
        if mirrored {
            position = grid.position(
                grid.mirror(position.mover),
                grid.mirror(position.mover ^ position.filled),
            );
            regrets.reverse();
        }
        let network = (position.empties as usize & 1) * WEIGHTS;
        let (weights, gradient) = (&self.weights[network..], &mut self.gradient[network..]);
        let row = |index: usize| index * HIDDEN..(index + 1) * HIDDEN;
        let features_at = (INPUTS + CELLS) * HIDDEN + usize::from(beta > 0) * FEATURES;

        let mut hidden = [0.0; HIDDEN];
        policy::inputs(&position, beta)
            .for_each(|input| add(&mut hidden, &weights[row(input)], 1.0));
        let hidden = hidden.map(|unit: f32| unit.max(0.0));
        let moves: Vec<_> = each_cell(grid.safe_moves(position.filled, position.dangers))
            .map(|cell| {
                let output = INPUTS + cell.trailing_zeros() as usize;
                let features =
                    grid.outlook(&position, cell, beta).features.map(|set| set.count_ones() as f32);
                let rank =
                    dot(&hidden, &weights[row(output)]) + dot(&features, &weights[features_at..]);
                (output, features, rank, regrets[grid.column_of(cell)])
            })
            .collect();

        let first = moves.iter().max_by(|a, b| a.2.total_cmp(&b.2)).expect("an example has moves");
        let chances = softmax(moves.iter().map(|mv| mv.2 - first.2));
        let targets = softmax(moves.iter().map(|mv| -SHARPNESS * mv.3));
        let expected: f32 = moves.iter().zip(&chances).map(|(mv, chance)| mv.3 * chance).sum();
        let mut back = [0.0; HIDDEN];
        for (index, (output, features, _, regret)) in moves.iter().enumerate() {
            // Cross-entropy gets learning going; the expected regret is what we are after.
            let slope = weight
                * (CROSS_ENTROPY * (chances[index] - targets[index])
                    + chances[index] * (regret - expected));
            add(&mut gradient[row(*output)], &hidden, slope);
            add(&mut gradient[features_at..], features, slope);
            add(&mut back, &weights[row(*output)], slope);
        }
        let back: [f32; HIDDEN] =
            std::array::from_fn(|unit| if hidden[unit] > 0.0 { back[unit] } else { 0.0 });
        policy::inputs(&position, beta)
            .for_each(|input| add(&mut gradient[row(input)], &back, 1.0));
        first.3
    }

    fn step(&mut self, rate: f32, decay: f32) {
        let state = self.gradient.iter_mut().zip(self.momentum.iter_mut().zip(&mut self.variance));
        for (weight, (gradient, (momentum, variance))) in self.weights.iter_mut().zip(state) {
            // The tiny terms keep unused weights clear of denormal numbers, which are slow.
            *momentum = 0.9 * *momentum + 0.1 * *gradient + 1e-20;
            *variance = 0.99 * *variance + 0.01 * *gradient * *gradient + 1e-8;
            *weight -= rate * (*momentum / variance.sqrt() + decay * *weight);
            *gradient = 0.0;
        }
    }

    fn fit(&mut self, grid: &Grid<Standard>, examples: &mut [Example], decay: f32, rng: &mut Rng) {
        let steps = EPOCHS * examples.len().div_ceil(BATCH);
        let mut steps_left = steps;
        for epoch in 1..=EPOCHS {
            examples.shuffle(rng);
            let mut regret = 0.0;
            for batch in examples.chunks(BATCH) {
                regret += batch
                    .iter()
                    .map(|example| self.learn(grid, example, rng.random()))
                    .sum::<f32>();
                self.step(RATE * steps_left as f32 / steps as f32, decay);
                steps_left -= 1;
            }
            eprintln!("epoch {epoch}: mean regret {:.4}", regret / examples.len() as f32);
        }
    }

    fn rounded(&self) -> Vec<i16> {
        self.weights.iter().map(|weight| (weight * UNIT).round() as i16).collect()
    }
}

fn add(sum: &mut [f32], terms: &[f32], scale: f32) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    // Eight running sums, so that the compiler may use vectors.
    let mut sums = [0.0; 8];
    for (left, right) in left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += left[lane] * right[lane]);
    }
    sums.iter().sum()
}

fn softmax(logits: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut shares: Vec<f32> = logits.map(|logit| logit.max(-30.0).exp()).collect();
    let total: f32 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

/// Weights that need no fitting: make threats, and otherwise keep to the middle.
fn plain_weights() -> Vec<i16> {
    let mut weights = vec![0; (INPUTS + CELLS) * HIDDEN];
    // Exactly one of the aims' rows is on, so hidden unit 0 is a constant.
    for aim in 5 * CELLS..INPUTS {
        weights[aim * HIDDEN] = UNIT as i16;
    }
    for cell in 0..CELLS {
        weights[(INPUTS + cell) * HIDDEN] = 20 * (cell / 7).min(6 - cell / 7) as i16;
    }
    weights.extend([150, 100, 100, 150, 300, -10, 0, 0].repeat(2));
    weights.repeat(2)
}

fn collect<K: Kernel<8, Word = u64, Geometry = Standard, Bucket = Packed>>(
    kernel: K,
    nodes: u64,
    rng: &mut Rng,
) -> Vec<Example> {
    let table = Table::new(16 << 20).expect("there are 16 MB to spare");
    let rng = Rng::from_rng(rng);
    let mut collector =
        Collector { grid: Grid::new(Standard), kernel, table, rng, nodes: 0, examples: Vec::new() };
    while collector.nodes < nodes {
        collector.add_examples();
    }
    collector.examples
}

/// The kernels search the same nodes, so the quickest will do.
fn collect_quickly(policy: &'static Policy, nodes: u64, rng: &mut Rng) -> Vec<Example> {
    #[cfg(target_arch = "x86_64")]
    if let Some(kernel) = linkstone::experts::drop::engine::Avx2::detect(policy) {
        return collect(kernel, nodes, rng);
    }
    collect(Portable(policy), nodes, rng)
}

fn main() -> Result<(), Box<dyn Error>> {
    let target = env::args().nth(1).ok_or("usage: fit_ordering TARGET [SEED]")?;
    let rng = &mut Rng::seed_from_u64(env::args().nth(2).map_or(Ok(1), |seed| seed.parse())?);
    let mut weights = plain_weights();
    for (nodes, decay) in ROUNDS {
        let mut examples = collect_quickly(Box::leak(Box::new(Policy::new(&weights))), nodes, rng);
        eprintln!("{} examples", examples.len());
        let mut learner = Learner::new(rng);
        learner.fit(&Grid::new(Standard), &mut examples, decay, rng);
        weights = learner.rounded();
    }
    Ok(fs::write(
        target,
        weights.iter().flat_map(|weight| weight.to_le_bytes()).collect::<Vec<_>>(),
    )?)
}
