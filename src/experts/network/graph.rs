//! The positions that a search has met, each stored once however many ways lead to it.
//!
//! A node's value is the mean of its own estimate and of its moves' present values, each weighted by
//! its visits. So what is found below a position reaches every parent the next time that it is passed.

use std::collections::HashMap;
use std::hash::Hash;

use super::game::{Cell, Knowledge};

/// A node's place in its graph.
pub type NodeId = u32;

/// How far below its value a rival of the most visited move is taken to be, after one visit.
const DOUBT: f32 = 0.6;

/// A move that is not refuted.
#[derive(Clone, Copy)]
pub struct Edge {
    pub cell: Cell,
    /// How many threads are below it now.
    pub pending: u16,
    pub prior: f32,
    pub visits: u32,
    /// Meaningless until it has a visit.
    pub child: NodeId,
}

/// A position. All values are for its mover, from −1 to 1.
pub struct Node<P> {
    pub position: P,
    /// The network's value. A position with only one move does without.
    pub estimate: Option<f32>,
    pub value: f32,
    pub visits: u32,
    /// The result, once that is proved.
    pub result: Option<i8>,
    /// The moves known to get that result.
    pub keys: Vec<Cell>,
    /// Whether [`Game::prove`](super::game::Game::prove) has had its turn.
    pub is_studied: bool,
    /// Its memory, with the shares of the index and the allocator, room to grow included.
    pub bytes: usize,
    /// In descending order of prior.
    pub edges: Vec<Edge>,
}

impl<P> Node<P> {
    /// A node with the moves of `priors`. One without moves must [`accept`](Self::accept) a proof.
    pub fn new(position: P, estimate: Option<f32>, priors: Vec<(Cell, f32)>) -> Self {
        let edge = |(cell, prior)| Edge { cell, pending: 0, prior, visits: 0, child: 0 };
        let mut edges: Vec<Edge> = priors.into_iter().map(edge).collect();
        edges.sort_unstable_by_key(|edge| (std::cmp::Reverse(edge.prior.to_bits()), edge.cell));
        Self {
            position,
            estimate,
            value: estimate.unwrap_or(0.0),
            visits: estimate.is_some().into(),
            result: None,
            keys: Vec::new(),
            is_studied: false,
            bytes: 3 * (size_of::<Self>() + size_of::<P>()) + size_of_val(&edges[..]),
            edges,
        }
    }

    /// Takes in what has been proved about the position.
    pub fn accept(&mut self, knowledge: Knowledge) {
        match knowledge {
            _ if self.result.is_some() => {}
            Knowledge::Proved { result, keys } => {
                (self.result, self.value, self.keys) = (Some(result), result.into(), keys);
            }
            Knowledge::Open(moves) => self.keep(|edge| moves.contains(&edge.cell)),
        }
    }

    /// Drops the other moves, and shares out their priors.
    fn keep(&mut self, is_kept: impl FnMut(&Edge) -> bool) {
        self.edges.retain(is_kept);
        let total: f32 = self.edges.iter().map(|edge| edge.prior).sum();
        self.edges.iter_mut().for_each(|edge| edge.prior /= total.max(f32::MIN_POSITIVE));
        if self.edges.is_empty() {
            self.accept(Knowledge::Proved { result: -1, keys: Vec::new() });
        }
    }
}

/// Simplified positions and the moves between them.
pub struct Graph<P> {
    pub nodes: Vec<Node<P>>,
    /// By whole position, so that no collision can spoil a proof.
    index: HashMap<P, NodeId>,
    pub bytes: usize,
}

impl<P> Default for Graph<P> {
    fn default() -> Self {
        Self { nodes: Vec::new(), index: HashMap::new(), bytes: 0 }
    }
}

impl<P> std::ops::Index<NodeId> for Graph<P> {
    type Output = Node<P>;

    fn index(&self, id: NodeId) -> &Node<P> {
        &self.nodes[id as usize]
    }
}

impl<P> std::ops::IndexMut<NodeId> for Graph<P> {
    fn index_mut(&mut self, id: NodeId) -> &mut Node<P> {
        &mut self.nodes[id as usize]
    }
}

impl<P: Clone + Eq + Hash> Graph<P> {
    pub fn find(&self, position: &P) -> Option<NodeId> {
        self.index.get(position).copied()
    }

    /// Adds `node`, unless another thread has just added its position.
    pub fn add(&mut self, node: Node<P>) -> NodeId {
        *self.index.entry(node.position.clone()).or_insert_with(|| {
            self.bytes += node.bytes;
            self.nodes.push(node);
            self.nodes.len() as NodeId - 1
        })
    }

    /// The value of a visited move for the player who makes it.
    pub fn value_of(&self, edge: &Edge) -> f32 {
        -self[edge.child].value
    }

    /// Works out a node's value, or its proof, from those of its children.
    pub fn update(&mut self, id: NodeId) {
        let node = &self[id];
        if node.result.is_some() {
            return;
        }
        let (mut total, mut visits) =
            (node.estimate.unwrap_or(0.0), node.estimate.is_some().into());
        let (mut refuted, mut drawn) = (Vec::new(), 0);
        for edge in node.edges.iter().filter(|edge| edge.visits > 0) {
            match self[edge.child].result {
                Some(-1) => {
                    let keys = vec![edge.cell];
                    return self[id].accept(Knowledge::Proved { result: 1, keys });
                }
                Some(1) => refuted.push(edge.cell),
                result => {
                    drawn += usize::from(result.is_some());
                    total += edge.visits as f32 * self.value_of(edge);
                    visits = edge.visits.saturating_add(visits);
                }
            }
        }
        let node = &mut self[id];
        (node.value, node.visits) = (total / visits.max(1) as f32, visits);
        if !refuted.is_empty() {
            node.keep(|edge| !refuted.contains(&edge.cell));
        }
        if drawn == node.edges.len() {
            let keys = node.edges.iter().map(|edge| edge.cell).collect();
            node.accept(Knowledge::Proved { result: 0, keys });
        }
    }

    /// The move to play at an open node: of those that were visited often, the surest to be good.
    pub fn best_edge(&self, id: NodeId) -> Option<&Edge> {
        let edges = &self[id].edges;
        let most = edges.iter().map(|edge| edge.visits).max()?;
        let merit = |edge: &Edge| self.value_of(edge) - DOUBT / (edge.visits as f32).sqrt();
        let rivals = edges.iter().filter(|edge| edge.visits > most / 4);
        rivals.min_by(|a, b| merit(b).total_cmp(&merit(a))).or(edges.first())
    }

    /// Keeps only what `root` leads to by moves with at least `least` visits. The root becomes node 0.
    pub fn prune(&mut self, root: NodeId, least: u32) {
        let mut old: Vec<_> = std::mem::take(self).nodes.into_iter().map(Ok).collect();
        // An old node is replaced by its new id once it has moved.
        let mut adopt = |graph: &mut Self, id: NodeId| {
            let next = graph.nodes.len() as NodeId;
            let moved = std::mem::replace(&mut old[id as usize], Err(next));
            let new = moved.map_or_else(|new| new, |node| graph.add(node));
            old[id as usize] = Err(new);
            new
        };
        let mut id = adopt(self, root);
        while (id as usize) < self.nodes.len() {
            for index in 0..self[id].edges.len() {
                let Edge { visits, child, .. } = self[id].edges[index];
                if visits >= least.max(1) {
                    self[id].edges[index].child = adopt(self, child);
                } else {
                    self[id].edges[index].visits = 0;
                }
            }
            id += 1;
        }
    }
}
