//! Many games in which a network plays itself, and the training examples that come of them.
//!
//! Each game goes at its own pace: it searches, moves and restarts until it needs the network. So
//! every call of the network gets exactly one leaf from each game, and arrays keep their shape.

use rand::RngExt;
use rand_distr::{Distribution, Gamma};

use super::game::after;
use super::planes::Dimensions;
use super::puct::{Evaluations, Puct, PuctSettings};
use super::tree::Node;
use crate::error::{Error, Result, Stop};
use crate::games::{AnyState, Move, Outcome, Player, Rng, State};
use crate::search::Budget;
use crate::with_state;

/// The most nodes that all trees may come to, which take 4 GB.
const MAX_NODES: u128 = 200_000_000;
/// Dirichlet noise has this concentration over all legal moves, so that it favours about as many.
const NOISE_CONCENTRATION: f64 = 10.0;

/// How the games are played.
#[derive(Debug, Clone, Copy)]
pub struct SelfPlaySettings {
    /// The search before each move.
    pub search: PuctSettings,
    /// The share of the priors at each root, from 0 to 1, that gives way to Dirichlet noise.
    pub noise: f32,
    /// For this many plies a move is drawn in proportion to its visits; then the best is played.
    pub sampled_plies: usize,
}

/// Positions of finished games, one after another in each array.
#[derive(Debug, Clone, Default)]
pub struct Examples {
    /// What the player to move saw.
    pub observations: Vec<i8>,
    /// Each move's share of the simulations.
    pub policies: Vec<f32>,
    /// How the game ended for that player.
    pub values: Vec<f32>,
    /// How many games they come from.
    pub games: usize,
}

/// One game in progress.
#[derive(Clone)]
struct Table {
    search: Puct,
    observations: Vec<i8>,
    policies: Vec<f32>,
    movers: Vec<Player>,
}

/// The games in progress, and the examples of those that have ended.
pub struct SelfPlay {
    start: AnyState,
    settings: SelfPlaySettings,
    tables: Vec<Table>,
    rng: Rng,
    /// The examples that nobody has taken yet.
    pub examples: Examples,
    /// The simulations behind the moves made so far.
    simulations: u64,
}

impl SelfPlay {
    /// `size` games at `start`, which must not be over.
    pub fn new(start: AnyState, size: usize, settings: SelfPlaySettings, rng: Rng) -> Result<Self> {
        let (simulations, moves) = (settings.search.simulations, Dimensions::of(&start).moves);
        if size as u128 * u128::from(simulations) * moves as u128 > MAX_NODES {
            return Err(Error::Invalid(format!(
                "size * simulations * num_moves must be at most {MAX_NODES}, so that the search \
                 trees fit in 4 GB, not {size} * {simulations} * {moves}"
            )));
        }
        let search = Puct::new(&start, settings.search);
        let table = Table { search, observations: vec![], policies: vec![], movers: vec![] };
        let (tables, examples) = (vec![table; size], Examples::default());
        Ok(Self { start, settings, tables, rng, examples, simulations: 0 })
    }

    /// The sizes of one game's arrays.
    pub fn dimensions(&self) -> Dimensions {
        Dimensions::of(&self.start)
    }

    /// How many games are in progress.
    pub fn size(&self) -> usize {
        self.tables.len()
    }

    /// The simulations run so far. Evaluating a root is not one.
    pub fn simulations(&self) -> u64 {
        let running = self.tables.iter().map(|table| table.search.tree.root_visits());
        self.simulations + running.map(|visits| u64::from(visits.saturating_sub(1))).sum::<u64>()
    }

    /// Plays each game on until it needs the network, and writes what the network must judge.
    ///
    /// Until [`evaluate_leaves`](SelfPlay::evaluate_leaves), the answer stays the same.
    pub fn find_leaves(
        &mut self,
        observations: &mut [i8],
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let observations = observations.chunks_exact_mut(self.dimensions().observation_len());
        for (index, planes) in observations.enumerate() {
            while !self.tables[index].search.find_leaf(budget)? {
                self.make_move(index);
            }
            self.tables[index].search.observe_leaf(planes);
            budget.tick()?;
        }
        Ok(())
    }

    /// Takes the network's answer for the leaves of a [`find_leaves`](SelfPlay::find_leaves).
    pub fn evaluate_leaves(&mut self, evaluations: &Evaluations) {
        for (Table { search, .. }, (priors, value)) in
            self.tables.iter_mut().zip(evaluations.iter())
        {
            search.evaluate_leaf(priors, value);
            if search.tree.root_visits() == 1 && self.settings.noise > 0.0 {
                add_noise(search.tree.root_moves_mut(), self.settings.noise, &mut self.rng);
            }
        }
    }

    /// Keeps the example of a completed search, and plays on.
    fn make_move(&mut self, index: usize) {
        let dimensions = self.dimensions();
        let table = &mut self.tables[index];
        let Table { search, observations, policies, movers } = table;
        let planes = grow(observations, dimensions.observation_len());
        search.write_example(planes, grow(policies, dimensions.moves));
        let simulations = search.tree.root_visits() - 1;
        self.simulations += u64::from(simulations);
        let mv = if movers.len() < self.settings.sampled_plies {
            nth_visited(search.tree.root_moves(), self.rng.random_range(0..simulations))
        } else {
            search.tree.best().mv
        };
        movers.push(with_state!(search.root(), game => game.to_move()));
        let mut next = after(search.root(), mv);
        if let Some(outcome) = with_state!(&next, game => game.outcome()) {
            table.hand_over(outcome, &mut self.examples);
            next = self.start.clone();
        }
        table.search.restart(next);
    }
}

impl Table {
    fn hand_over(&mut self, outcome: Outcome, examples: &mut Examples) {
        examples.observations.append(&mut self.observations);
        examples.policies.append(&mut self.policies);
        examples.values.extend(self.movers.drain(..).map(|player| outcome.reward(player) as f32));
        examples.games += 1;
    }
}

/// Room for `more` items at the end.
fn grow<T: Clone + Default>(items: &mut Vec<T>, more: usize) -> &mut [T] {
    let len = items.len();
    items.resize(len + more, T::default());
    &mut items[len..]
}

/// The move of simulation `n`, were they sorted by move.
fn nth_visited(moves: &[Node], n: u32) -> Move {
    let mut seen = 0;
    let reaches = |node: &&Node| {
        seen += node.visits;
        seen > n
    };
    moves.iter().find(reaches).expect("the visits add up to the simulations").mv
}

fn add_noise(moves: &mut [Node], share: f32, rng: &mut Rng) {
    let alpha = (NOISE_CONCENTRATION / moves.len() as f64).min(1.0);
    let gamma = Gamma::new(alpha, 1.0).expect("alpha is positive");
    let draws: Vec<f64> = gamma.sample_iter(rng).take(moves.len()).collect();
    let total = draws.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    for (node, draw) in moves.iter_mut().zip(draws) {
        node.weight += share * ((draw / total) as f32 - node.weight);
    }
}
