//! Many games in which a network plays itself, and the training examples that come of them.
//!
//! Each game goes at its own pace: it searches, moves and restarts until it needs the network. So
//! every call of the network gets exactly one leaf from each game, and arrays keep their shape.

use rand::RngExt;
use rand_distr::{Distribution, Gamma};

use super::claim_games;
use crate::error::{Error, Result, Stop};
use crate::games::planes::Dimensions;
use crate::games::{AnyState, Move, Player, Rng, State};
use crate::search::Budget;
use crate::search::puct::tree::PuctTree;
use crate::search::puct::{Evaluations, Puct, PuctSettings};
use crate::system::memory;
use crate::with_state;

/// The most that all trees together may grow to.
const MAX_BYTES: usize = 4_000_000_000;
/// Dirichlet noise has this concentration over all legal moves, so that it favours about as many.
const NOISE_CONCENTRATION: f32 = 10.0;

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

impl Examples {
    fn make_room(&mut self, positions: usize, dimensions: Dimensions) -> Result<(), Stop> {
        memory::reserve(&mut self.observations, positions * dimensions.observation_len())?;
        memory::reserve(&mut self.policies, positions * dimensions.moves)?;
        memory::reserve(&mut self.values, positions)
    }
}

/// One game in progress.
#[derive(Clone)]
struct GameInProgress {
    search: Puct,
    /// Its positions so far, which have no values yet.
    examples: Examples,
    movers: Vec<Player>,
}

/// The games in progress, and the examples of those that have ended.
pub struct SelfPlay {
    start: AnyState,
    settings: SelfPlaySettings,
    games: Vec<GameInProgress>,
    /// The sizes of one game's arrays.
    pub dimensions: Dimensions,
    leaves: Vec<i8>,
    /// How many games, from the first, have their leaf in `leaves`.
    ready: usize,
    rng: Rng,
    /// The examples that nobody has taken yet.
    pub examples: Examples,
    /// The simulations run so far. Evaluating a root is not one.
    pub simulations: u64,
}

impl SelfPlay {
    /// `size` games at `start`, which must not be over.
    pub fn new(start: AnyState, size: usize, settings: SelfPlaySettings, rng: Rng) -> Result<Self> {
        let PuctSettings { simulations, view, .. } = settings.search;
        let dimensions = view.dimensions(&start);
        let most = MAX_BYTES / PuctTree::node_bytes(dimensions.moves);
        if size.saturating_mul(simulations as usize) > most {
            return Err(Error::Invalid(format!(
                "size * simulations must be at most {most} in this game, so that the search trees \
                 fit in 4 GB, not {size} * {simulations}"
            )));
        }
        claim_games::<GameInProgress>(size, &start, view)?;
        let search = Puct::new(&start, settings.search);
        let game = GameInProgress { search, examples: Examples::default(), movers: vec![] };
        let (games, examples) = (vec![game; size], Examples::default());
        let leaves = vec![0; size * dimensions.observation_len()];
        Ok(Self {
            start,
            settings,
            games,
            dimensions,
            leaves,
            ready: 0,
            rng,
            examples,
            simulations: 0,
        })
    }

    /// The observation of each game's leaf, which the network must judge next.
    pub fn leaves(&mut self, budget: &mut Budget) -> Result<&[i8], Stop> {
        while self.ready < self.games.len() {
            self.find_next_leaf(budget)?;
        }
        Ok(&self.leaves)
    }

    /// Takes the network's answer for the [`leaves`](SelfPlay::leaves). If it is interrupted, the
    /// games that it has not come to keep their leaves.
    pub fn evaluate_leaves(
        &mut self,
        answer: &Evaluations,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        self.ready = 0;
        for (priors, value) in answer.iter() {
            let search = &mut self.games[self.ready].search;
            self.simulations += u64::from(search.tree.size() > 0);
            search.evaluate_leaf(priors, value);
            if search.tree.size() == 1 && self.settings.noise > 0.0 {
                add_noise(&mut search.tree, self.settings.noise, &mut self.rng);
            }
            // At once, while the game's tree is in the cache.
            self.find_next_leaf(budget)?;
        }
        Ok(())
    }

    /// Plays on the first game that is not ready, until it needs the network.
    fn find_next_leaf(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        loop {
            let search = &mut self.games[self.ready].search;
            let before = search.tree.simulations();
            let found = search.find_leaf(budget);
            self.simulations += u64::from(search.tree.simulations() - before);
            if found? {
                break;
            }
            self.make_move(self.ready)?;
        }
        let len = self.dimensions.observation_len();
        self.games[self.ready].search.observe_leaf(&mut self.leaves[self.ready * len..][..len]);
        self.ready += 1;
        budget.tick()
    }

    /// Keeps the example of a completed search, and plays on. If it fails, nothing has changed.
    fn make_move(&mut self, index: usize) -> Result<(), Stop> {
        let dimensions = self.dimensions;
        let GameInProgress { search, examples, movers } = &mut self.games[index];
        examples.make_room(1, dimensions)?;
        // The game may end with this move.
        self.examples.make_room(movers.len() + 1, dimensions)?;
        let Examples { observations, policies, .. } = examples;
        let planes = grow(observations, dimensions.observation_len());
        search.write_example(planes, grow(policies, dimensions.moves));
        let simulations = search.tree.simulations();
        let mv = if movers.len() < self.settings.sampled_plies {
            nth_visited(&search.tree, self.rng.random_range(0..simulations))
        } else {
            search.tree.best().mv
        };
        movers.push(with_state!(&search.root, game => game.to_move()));
        let mut next = search.root.after_unchecked(mv);
        if let Some(outcome) = with_state!(&next, game => game.outcome()) {
            self.examples.observations.append(observations);
            self.examples.policies.append(policies);
            self.examples
                .values
                .extend(movers.drain(..).map(|player| outcome.reward(player) as f32));
            self.examples.games += 1;
            next = self.start.clone();
        }
        search.restart(next);
        Ok(())
    }
}

/// Room for `more` items at the end.
fn grow<T: Clone + Default>(items: &mut Vec<T>, more: usize) -> &mut [T] {
    let len = items.len();
    items.resize(len + more, T::default());
    &mut items[len..]
}

/// The move of simulation `n`, were they sorted by move.
fn nth_visited(tree: &PuctTree, n: u32) -> Move {
    let mut seen = 0;
    let edge = tree.root_moves().find(|edge| {
        seen += edge.visits;
        seen > n
    });
    edge.expect("the visits add up to the simulations").mv
}

fn add_noise(tree: &mut PuctTree, share: f32, rng: &mut Rng) {
    let moves = tree.root_moves().count();
    let alpha = (NOISE_CONCENTRATION / moves as f32).min(1.0);
    let gamma = Gamma::new(alpha, 1.0).expect("alpha is positive");
    let draws: Vec<f32> = gamma.sample_iter(rng).take(moves).collect();
    let total = draws.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    tree.mix_into_root(draws.iter().map(|draw| draw / total), share);
}
