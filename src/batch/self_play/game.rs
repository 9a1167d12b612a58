//! One game of self-play: how its roots are explored, how its moves are chosen, and how it is saved.

use rand::{Rng as _, RngExt, SeedableRng};
use rand_distr::{Distribution, Gamma};

use super::examples::Played;
use crate::error::{Error, Result, Stop};
use crate::games::planes::Dimensions;
use crate::games::{AnyState, Move, Rng};
use crate::search::puct::tree::{PuctTree, ROOT};
use crate::search::puct::{Evaluations, Puct, PuctSettings, Workspace};
use crate::search::{Budget, gumbel};
use crate::system::memory;

/// Dirichlet noise has this concentration over all legal moves, so that it favours about as many.
const NOISE_CONCENTRATION: f32 = 10.0;
const LEAST_PRIOR: f32 = 1e-6;
/// Beyond this, the priors would count for nothing against the values in Gumbel search.
const MOST_VALUE_SCALE: f32 = 12.0;

/// How the simulations are shared among the root's moves. Below the root both are PUCT.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RootSearch {
    /// AlphaZero's, whose policy is each move's share of the simulations.
    Puct,
    /// Danihelka's, with its improved policy.
    Gumbel,
}

/// How the games are played.
#[derive(Debug, Clone, Copy)]
pub struct SelfPlaySettings {
    /// The search before each move.
    pub search: PuctSettings,
    /// Its root.
    pub root: RootSearch,
    /// The share of each root's priors, from 0 to 1, that gives way to Dirichlet noise. Gumbel search
    /// has noise of its own, so there the share is spread evenly, and only to draw the moves to try.
    pub noise: f32,
    /// For this many plies a move is drawn from those that were simulated; then the best is played.
    pub sampled_plies: usize,
}

impl SelfPlaySettings {
    /// How much values count against priors in Gumbel search. It grows as their error falls.
    fn value_scale(self) -> f32 {
        (self.search.simulations as f32).sqrt().min(MOST_VALUE_SCALE)
    }
}

/// What all the games have in common.
#[derive(Clone)]
pub struct Setup {
    pub start: AnyState,
    pub settings: SelfPlaySettings,
    pub dimensions: Dimensions,
}

/// A game in progress. Its tree is not stored, but grows again from the same answers.
pub struct SavedGame {
    /// Of the random numbers for its next move.
    pub seed: u64,
    /// Its moves so far.
    pub played: Played,
    /// The priors of each leaf since the last move, by the game's numbers. The root's have their noise.
    pub priors: Vec<f32>,
    /// The value of each.
    pub values: Vec<f32>,
}

/// A game in progress, which starts again when it ends.
pub struct Game {
    search: Puct,
    played: Played,
    /// Of the random numbers for this move.
    seed: u64,
}

impl Game {
    pub fn new(setup: &Setup, seed: u64) -> Self {
        let search = Puct::new(&setup.start, setup.settings.search);
        Self { search, played: Played::default(), seed }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.search.prefetch();
    }

    /// Takes the network's answer for its leaf, and returns how many simulations that completes.
    #[inline(always)]
    pub fn answer(&mut self, setup: &Setup, priors: &[f32], value: f32) -> u64 {
        let is_root = !self.search.tree.is_visited(ROOT);
        self.search.evaluate_leaf(priors, value);
        if is_root {
            self.explore_root(setup.settings);
        }
        u64::from(!is_root)
    }

    fn explore_root(&mut self, settings: SelfPlaySettings) {
        let (tree, rng) = (&mut self.search.tree, &mut Rng::seed_from_u64(self.seed));
        let noise = settings.noise;
        if settings.root == RootSearch::Gumbel {
            let even = (tree.root_priors().count() as f32).recip();
            let priors = tree.root_priors().map(|(mv, prior)| (mv, prior + noise * (even - prior)));
            let effort = (settings.search.simulations as usize, settings.value_scale());
            self.search.halving.get_or_insert_default().begin(priors, effort, rng);
        } else if noise > 0.0 {
            let (legal, mut priors): (Vec<_>, Vec<_>) = tree.root_priors().unzip();
            add_noise(&mut priors, noise, rng);
            tree.set_root_priors(&legal, &priors);
        }
    }

    /// Searches and plays on until it needs the network, and writes that leaf's observation. It adds
    /// to the games that have `finished`, and to the `simulations`.
    #[inline(always)]
    pub fn find_leaf(
        &mut self,
        setup: &Setup,
        workspace: &mut Workspace,
        planes: &mut [i8],
        (finished, simulations): (&mut Vec<Played>, &mut u64),
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        loop {
            let before = self.search.tree.simulations();
            let found = self.search.find_leaf(workspace, planes, budget);
            *simulations += u64::from(self.search.tree.simulations() - before);
            if found? {
                return Ok(());
            }
            self.make_move(setup, finished)?;
        }
    }

    /// Keeps the policy of a completed search, and plays on. If it fails, nothing has changed.
    fn make_move(&mut self, setup: &Setup, finished: &mut Vec<Played>) -> Result<(), Stop> {
        let (Played { moves, policies }, width) = (&mut self.played, setup.dimensions.moves);
        memory::reserve(moves, 1)?;
        memory::reserve(policies, width)?;
        memory::reserve(finished, 1)?;
        policies.resize(policies.len() + width, 0.0);
        let policy = &mut policies[moves.len() * width..];
        let rng = &mut Rng::seed_from_u64(!self.seed);
        let best = match setup.settings.root {
            RootSearch::Puct => best_by_visits(&self.search.tree, policy),
            RootSearch::Gumbel => best_by_halving(&mut self.search, setup.settings, policy),
        };
        let is_sampled = moves.len() < setup.settings.sampled_plies;
        let mv = match setup.settings.root {
            _ if !is_sampled => best,
            RootSearch::Puct => draw_by_visits(&self.search.tree, rng),
            RootSearch::Gumbel => draw_plausible(&self.search.tree, rng),
        };
        moves.push(mv);
        self.seed = rng.next_u64();
        if self.search.play(mv).is_some() {
            finished.push(std::mem::take(&mut self.played));
            self.search.restart(&setup.start);
        }
        Ok(())
    }

    pub fn save(&self) -> Result<SavedGame, Stop> {
        let (tree, moves) = (&self.search.tree, self.search.dimensions.moves);
        memory::claim(
            2 * size_of::<f32>() * (tree.size() * (moves + 1) + self.played.policies.len()),
        )?;
        let (priors, values): (Vec<_>, _) = tree.answers(moves).unzip();
        let priors = priors.into_iter().flatten().collect();
        Ok(SavedGame { seed: self.seed, played: self.played.clone(), priors, values })
    }

    pub fn restore(setup: &Setup, saved: &SavedGame, budget: &mut Budget) -> Result<Self> {
        let SavedGame { seed, played, priors, values } = saved;
        let misfit = || Error::Invalid("a search's answers do not fit it".into());
        if priors.len() != values.len() * setup.dimensions.moves {
            return Err(misfit());
        }
        let search = Puct::new(&played.end(setup, false)?, setup.settings.search);
        let mut game = Self { search, played: played.clone(), seed: *seed };
        let mut noiseless = setup.clone();
        if setup.settings.root == RootSearch::Puct {
            noiseless.settings.noise = 0.0;
        }
        let (workspace, planes) =
            &mut (Workspace::default(), vec![0; setup.dimensions.observation_len()]);
        for (priors, value) in Evaluations::new(priors, values)?.iter() {
            if !game.search.find_leaf(workspace, planes, budget)? {
                return Err(misfit());
            }
            game.answer(&noiseless, &game.search.reorder_for_leaf(priors), value);
        }
        Ok(game)
    }
}

fn add_noise(priors: &mut [f32], share: f32, rng: &mut Rng) {
    let alpha = (NOISE_CONCENTRATION / priors.len() as f32).min(1.0);
    let gamma = Gamma::new(alpha, 1.0).expect("alpha is positive");
    let draws: Vec<f32> = gamma.sample_iter(rng).take(priors.len()).collect();
    let total = draws.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    priors
        .iter_mut()
        .zip(draws)
        .for_each(|(prior, draw)| *prior += share * (draw / total - *prior));
}

/// Fills in each move's share of the simulations.
fn best_by_visits(tree: &PuctTree, policy: &mut [f32]) -> Move {
    for edge in tree.root_moves() {
        policy[usize::from(edge.mv)] = edge.visits as f32 / tree.simulations() as f32;
    }
    tree.best().mv
}

/// Fills in the improved policy.
fn best_by_halving(search: &mut Puct, settings: SelfPlaySettings, policy: &mut [f32]) -> Move {
    let tree = &search.tree;
    // A move that the network has given up must be able to come back.
    tree.root_priors().for_each(|(mv, prior)| policy[usize::from(mv)] = prior.max(LEAST_PRIOR));
    let visited: Vec<_> = tree.root_moves().map(|edge| (edge.mv.into(), edge.mean)).collect();
    gumbel::improve_policy(policy, &visited, settings.value_scale());
    search.halving.as_mut().expect("the root was explored").winner(|mv| tree.root_value(mv))
}

fn draw_plausible(tree: &PuctTree, rng: &mut Rng) -> Move {
    let simulated: Vec<_> =
        tree.root_moves().map(|edge| (edge.mv, edge.visits, edge.mean)).collect();
    gumbel::draw_plausible(&simulated, rng)
}

fn draw_by_visits(tree: &PuctTree, rng: &mut Rng) -> Move {
    let (drawn, mut seen) = (rng.random_range(0..tree.simulations()), 0);
    let edge = tree.root_moves().find(|edge| {
        seen += edge.visits;
        seen > drawn
    });
    edge.expect("the visits add up to the simulations").mv
}
