//! Danihelka's Gumbel search, which improves on the priors even with very few simulations.
//!
//! It draws a few moves from the priors, and halves them again and again by what the search finds.

use std::sync::Mutex;

use rand::RngExt;

use crate::experts::network::game::{Cell, Game};
use crate::experts::network::graph::{Graph, NodeId};
use crate::experts::network::search::Searcher;
use crate::experts::network::softmax;
use crate::games::Rng;
use crate::search::Budget;
use crate::system::lock;

/// What a search made of a position.
pub struct Findings {
    pub value: f32,
    /// The improved policy.
    pub shares: Vec<(Cell, f32)>,
    /// A move drawn from it, with its value. A lost position has none.
    pub choice: Option<(Cell, f32)>,
}

/// What a value adds to a move's logit, for each unit of `greed`. Differences near a sure result are
/// stretched, so that a player who is far ahead or behind still tells good moves from bad.
fn merit(value: f32) -> f32 {
    (0.95 * value).atanh()
}

/// Searches `root` with about `simulations`. The higher `greed`, the more values count against priors.
pub fn search<G: Game>(
    searcher: &mut Searcher<G>,
    (graph, root): (&Mutex<Graph<G::Position>>, NodeId),
    (simulations, greed): (usize, f32),
    rng: &mut Rng,
) -> Findings {
    let budget = &mut Budget::new(None);
    let mut gumbel = || -(-rng.random_range(1e-9..1.0_f32).ln()).ln();
    let mut drawn: Vec<(Cell, f32)> = lock(graph)[root]
        .edges
        .iter()
        .map(|edge| (edge.cell, edge.prior.ln() + gumbel()))
        .collect();
    drawn.sort_by(|a, b| b.1.total_cmp(&a.1));
    drawn.truncate((2 * simulations).isqrt());
    let rounds = drawn.len().next_power_of_two().ilog2().max(1) as usize;
    while !drawn.is_empty() {
        let each = if drawn.len() == 1 { 1 } else { simulations.div_ceil(rounds * drawn.len()) };
        for &(cell, _) in drawn.iter().cycle().take(each * drawn.len()) {
            searcher.simulate(graph, root, Some(cell), budget);
        }
        let graph = lock(graph);
        let score = |&(cell, logit): &(Cell, f32)| {
            let edge = graph[root].edges.iter().find(|edge| edge.cell == cell && edge.visits > 0);
            edge.map_or(f32::MIN, |edge| logit + greed * merit(graph.value_of(edge)))
        };
        drawn.sort_by(|a, b| score(b).total_cmp(&score(a)));
        if drawn.len() <= 2 {
            break;
        }
        drawn.truncate(drawn.len().div_ceil(2));
    }
    findings(&lock(graph), root, greed, drawn.first().map(|&(cell, _)| cell))
}

fn findings<P: Clone + Eq + std::hash::Hash>(
    graph: &Graph<P>,
    root: NodeId,
    greed: f32,
    chosen: Option<Cell>,
) -> Findings {
    let node = &graph[root];
    if node.result.is_some() {
        let shares = node.keys.iter().map(|&key| (key, (node.keys.len() as f32).recip())).collect();
        let choice = node.keys.first().map(|&key| (key, node.value));
        return Findings { value: node.value, shares, choice };
    }
    let values: Vec<Option<f32>> =
        node.edges.iter().map(|edge| (edge.visits > 0).then(|| graph.value_of(edge))).collect();
    let mean_of_tried = |weights: &[f32]| {
        let tried =
            values.iter().zip(weights).filter_map(|(value, weight)| Some(((*value)?, weight)));
        let add =
            |(sum, total), (value, weight): (f32, &f32)| (sum + weight * value, total + weight);
        let (sum, total) = tried.fold((1e-20 * node.value, 1e-20), add);
        sum / total
    };
    let priors: Vec<f32> = node.edges.iter().map(|edge| edge.prior).collect();
    let untried = merit(mean_of_tried(&priors)) - UNTRIED_HANDICAP;
    let logit =
        |(prior, value): (&f32, &Option<f32>)| prior.ln() + greed * value.map_or(untried, merit);
    let mut shares: Vec<f32> = priors.iter().zip(&values).map(logit).collect();
    softmax(&mut shares);
    let value = mean_of_tried(&shares);
    let index = node.edges.iter().position(|edge| Some(edge.cell) == chosen).unwrap_or(0);
    Findings {
        value,
        shares: node.edges.iter().map(|edge| edge.cell).zip(shares).collect(),
        choice: Some((node.edges[index].cell, values[index].unwrap_or(value))),
    }
}

/// The moves that were not drawn are the less likely ones, so they count as a little below the mean.
const UNTRIED_HANDICAP: f32 = 0.08;
