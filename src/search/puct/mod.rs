//! AlphaZero's search, turned inside out: it stops at each leaf until a network has judged it, so
//! that one call of the network can serve the leaves of many searches.

pub(crate) mod tree;

use rand::seq::IndexedRandom;

use self::tree::{PuctTree, Worth};
use super::{Budget, Search};
use crate::error::{Error, Result, Stop};
use crate::games::planes::{Dimensions, Turn, View, play_tracked, write_owners};
use crate::games::{AnyState, BoardGame, Move, Outcome, Player, Rng, State};
use crate::with_state;

/// A search ends when its tree may have grown to this size.
const MAX_TREE_BYTES: usize = 256 << 20;
/// How far rounding may carry a value beyond ±1.
const VALUE_TOLERANCE: f32 = 1e-2;

/// The settings of a PUCT search.
#[derive(Debug, Clone, Copy)]
pub struct PuctSettings {
    /// How many simulations follow the evaluation of the root.
    pub simulations: u32,
    /// The constant `c` in `value + c * prior * sqrt(parent's visits) / (1 + visits)`.
    pub exploration: f32,
    /// How the network sees positions.
    pub view: View,
}

impl PuctSettings {
    /// The most simulations that a node's mean can tell apart.
    pub const MAX_SIMULATIONS: u32 = 10_000_000;
}

/// A network's checked answer for some positions.
pub struct Evaluations<'a> {
    priors: &'a [f32],
    values: &'a [f32],
}

impl<'a> Evaluations<'a> {
    /// Checks the numbers. `priors` has an equally long row for each of the `values`.
    pub fn new(priors: &'a [f32], values: &'a [f32]) -> Result<Self> {
        if let Some(at) = first_outside(priors, 0.0, f32::MAX) {
            let moves = priors.len() / values.len();
            let advice = if priors[at] < 0.0 { ": take the softmax of logits" } else { "" };
            return Err(Error::Invalid(format!(
                "the network's priors must be finite and at least 0, but priors[{}, {}] is {}{advice}",
                at / moves,
                at % moves,
                priors[at]
            )));
        }
        if let Some(at) = first_outside(values, -1.0 - VALUE_TOLERANCE, 1.0 + VALUE_TOLERANCE) {
            return Err(Error::Invalid(format!(
                "the network's values must be from -1 to 1, but values[{at}] is {}",
                values[at]
            )));
        }
        Ok(Self { priors, values })
    }

    /// The priors and the value of each position.
    pub fn iter(&self) -> impl Iterator<Item = (&'a [f32], f32)> + use<'a> {
        let rows = self.priors.chunks_exact(self.priors.len() / self.values.len());
        rows.zip(self.values.iter().map(|value| value.clamp(-1.0, 1.0)))
    }
}

fn first_outside(numbers: &[f32], low: f32, high: f32) -> Option<usize> {
    let inside = |&number: &f32| (number >= low) & (number <= high);
    // With no early exit the usual case, that all is well, is vectorised.
    if numbers.iter().fold(true, |all, number| all & inside(number)) {
        return None;
    }
    numbers.iter().position(|number| !inside(number))
}

/// The position that a simulation has come to.
#[derive(Debug, Clone, Default)]
struct Leaf {
    owners: Vec<Player>,
    turn: Turn,
    /// Room to list moves in.
    legal: Vec<Move>,
}

impl Leaf {
    /// Walks from `root`, whose owners it must hold, to the end of the tree or of the game.
    /// Tells the outcome, and whether the tree has the last position already.
    #[inline]
    fn reach(
        &mut self,
        root: &impl BoardGame,
        tree: &mut PuctTree,
        exploration: f32,
    ) -> (Option<Outcome>, bool) {
        let (mut state, mut next) = (root.clone(), tree.root());
        while let Some(node) = next
            && state.outcome().is_none()
        {
            if tree.is_closed(node) {
                self.legal.clear();
                state.push_legal_moves(&mut self.legal);
                tree.open(node, &self.legal);
            }
            let mv;
            (mv, next) = tree.descend(node, exploration);
            play_tracked(&mut state, mv, &mut self.owners);
        }
        self.turn = Turn::of(&state);
        (state.outcome(), next.is_some())
    }
}

/// One search of an unfinished game.
#[derive(Debug, Clone)]
pub struct Puct {
    settings: PuctSettings,
    /// The sizes of the arrays that the network trades.
    pub dimensions: Dimensions,
    max_nodes: usize,
    pub(crate) root: AnyState,
    root_owners: Vec<Player>,
    pub(crate) tree: PuctTree,
    leaf: Leaf,
    /// Whether `leaf` awaits its evaluation.
    waiting: bool,
}

impl Puct {
    /// A search that has yet to evaluate its root.
    pub fn new(root: &AnyState, mut settings: PuctSettings) -> Self {
        settings.view = settings.view.of_game(root);
        let dimensions = settings.view.dimensions(root);
        let fitting = MAX_TREE_BYTES / PuctTree::node_bytes(dimensions.moves);
        let mut search = Self {
            settings,
            dimensions,
            max_nodes: fitting.min(settings.simulations as usize + 1),
            root: root.clone(),
            root_owners: vec![0; dimensions.shape.area()],
            tree: PuctTree::new(dimensions.moves, dimensions.players),
            leaf: Leaf::default(),
            waiting: false,
        };
        search.restart(root.clone());
        search
    }

    /// Starts again from another position of the same game.
    pub(crate) fn restart(&mut self, root: AnyState) {
        with_state!(&root, game => {
            write_owners(game, &mut self.root_owners);
            self.tree.clear(game.to_move());
        });
        (self.root, self.waiting) = (root, false);
    }

    /// Runs simulations until one needs the network, and tells whether one does. If none does, the
    /// search is complete.
    #[inline]
    pub fn find_leaf(&mut self, budget: &mut Budget) -> Result<bool, Stop> {
        while !self.waiting {
            let tree = &mut self.tree;
            if tree.simulations() == self.settings.simulations || tree.size() >= self.max_nodes {
                return Ok(false);
            }
            tree.make_room(self.max_nodes)?;
            self.leaf.owners.clone_from(&self.root_owners);
            let exploration = self.settings.exploration;
            let reached = with_state!(&self.root, root => self.leaf.reach(root, tree, exploration));
            let (Some(outcome), is_known) = reached else {
                self.waiting = true;
                break;
            };
            if !is_known {
                tree.add_leaf(0.0);
            }
            self.tree.back_up(match outcome {
                Outcome::Win(winner) => Worth::new(winner, 1.0, self.dimensions.players),
                Outcome::Draw => Worth::DRAW,
            });
            budget.tick()?;
        }
        Ok(true)
    }

    /// Writes the observation of the leaf that [`find_leaf`](Puct::find_leaf) found.
    #[inline]
    pub fn observe_leaf(&self, planes: &mut [i8]) {
        let Leaf { owners, turn, .. } = &self.leaf;
        self.settings.view.write(self.dimensions, owners, *turn, planes, i8::from);
    }

    /// Completes the simulation of that leaf with the network's answer.
    #[inline]
    pub fn evaluate_leaf(&mut self, priors: &[f32], value: f32) {
        let to_move = self.leaf.turn.player;
        let row = &mut self.tree.add_leaf(value)[..priors.len()];
        if self.settings.view.is_transposed(to_move) {
            for (mv, prior) in row.iter_mut().enumerate() {
                *prior = priors[transposed_move(mv as Move, self.dimensions.shape.rows)];
            }
        } else {
            row.copy_from_slice(priors);
        }
        self.tree.back_up(Worth::new(to_move, value, self.dimensions.players));
        if self.tree.size() == 1 {
            // The root is opened at once, for its noise or for a move without any simulation.
            self.tree.open(0, &with_state!(&self.root, game => game.legal_moves()));
        }
        self.waiting = false;
    }

    /// Writes the root as the network sees it, and each move's share of the simulations.
    pub(crate) fn write_example(&self, planes: &mut [i8], policy: &mut [f32]) {
        let (view, turn) = (self.settings.view, with_state!(&self.root, game => Turn::of(game)));
        view.write(self.dimensions, &self.root_owners, turn, planes, i8::from);
        let simulations = self.tree.simulations() as f32;
        policy.fill(0.0);
        for child in self.tree.root_moves() {
            let index = match view.is_transposed(turn.player) {
                true => transposed_move(child.mv, self.dimensions.shape.rows),
                false => child.mv.into(),
            };
            policy[index] = child.visits as f32 / simulations;
        }
    }

    /// What the search has found so far. The root must have been evaluated.
    pub fn report(&self, keep_tree: bool) -> Search {
        self.tree.report(self.tree.best(), keep_tree)
    }

    /// [`Puct::report`], with a move drawn in proportion to `visits ^ (1 / temperature)`.
    pub fn report_drawn(&self, temperature: f64, rng: &mut Rng, keep_tree: bool) -> Search {
        let best = self.tree.best();
        let visited: Vec<_> = self.tree.root_moves().filter(|edge| edge.visits > 0).collect();
        // As shares of the most visits, the powers cannot overflow.
        let drawn = visited.choose_weighted(rng, |edge| {
            (f64::from(edge.visits) / f64::from(best.visits)).powf(temperature.recip())
        });
        self.tree.report(drawn.map_or(best, |&edge| edge), keep_tree)
    }
}

/// The Hex move that `mv` becomes in a transposed observation, whose top row is first.
#[inline]
fn transposed_move(mv: Move, size: usize) -> usize {
    let (row, column) = (usize::from(mv) / size, usize::from(mv) % size);
    if row == size { mv.into() } else { (size - 1 - column) * size + (size - 1 - row) }
}
