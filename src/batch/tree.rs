//! The tree of a PUCT search. It knows moves, priors and values, and nothing of the rules.

use std::ops::Range;

use crate::games::{Move, Player};
use crate::search::{Figures, Search, TreeNode};

const ROOT: usize = 0;

/// A move, and what the search has learnt of it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Node {
    /// The mean value for the player who makes `mv`. Until the first visit, its parent's estimate.
    mean: f32,
    /// `prior / (1 + visits)`, kept ready so that choosing a child needs no division.
    pub weight: f32,
    /// How many simulations have come through here.
    pub visits: u32,
    first_child: u32,
    /// The move that leads here.
    pub mv: Move,
    child_count: u16,
}

impl Node {
    fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }
}

/// What a position is worth to one player, and to each of the others.
#[derive(Debug, Clone, Copy)]
pub struct Worth {
    player: Player,
    own: f32,
    others: f32,
}

impl Worth {
    /// Nobody wins.
    pub const DRAW: Self = Self { player: 0, own: 0.0, others: 0.0 };

    /// `value` is for `player`, from −1 to 1. The others share what chance of winning is left.
    #[inline]
    pub fn new(player: Player, value: f32, players: Player) -> Self {
        let others =
            if players == 2 { -value } else { (1.0 - value) / f32::from(players - 1) - 1.0 };
        Self { player, own: value, others }
    }

    #[inline(always)]
    fn to(self, player: Player) -> f32 {
        if player == self.player { self.own } else { self.others }
    }
}

/// A tree whose players move in rotation.
#[derive(Debug, Clone)]
pub struct Tree {
    players: Player,
    root_player: Player,
    nodes: Vec<Node>,
    /// The nodes of the current simulation, below the root.
    path: Vec<usize>,
}

impl Tree {
    /// A tree of the root alone.
    pub fn new(root_player: Player, players: Player) -> Self {
        Self { players, root_player, nodes: vec![Node::default()], path: Vec::new() }
    }

    /// Forgets everything but the memory.
    pub fn clear(&mut self, root_player: Player) {
        self.root_player = root_player;
        self.nodes.clear();
        self.nodes.push(Node::default());
    }

    /// How many nodes there are.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The simulations run, and one more once the root itself has been evaluated.
    #[inline]
    pub fn root_visits(&self) -> u32 {
        self.nodes[ROOT].visits
    }

    /// The moves at the root, in ascending order.
    pub fn root_moves(&self) -> &[Node] {
        &self.nodes[self.nodes[ROOT].children()]
    }

    /// [`root_moves`](Tree::root_moves), to change their priors before the first simulation.
    pub fn root_moves_mut(&mut self) -> &mut [Node] {
        let children = self.nodes[ROOT].children();
        &mut self.nodes[children]
    }

    #[inline(always)]
    fn after(&self, player: Player) -> Player {
        if player == self.players { 1 } else { player + 1 }
    }

    /// Starts a simulation: follows the highest `mean + c * prior * sqrt(N) / (1 + visits)` down to
    /// a leaf, and gives the moves that lead there.
    pub fn descend(&mut self, exploration: f32, moves: &mut Vec<Move>) {
        self.path.clear();
        moves.clear();
        let mut node = &self.nodes[ROOT];
        while node.child_count > 0 {
            let bonus = exploration * (node.visits as f32).sqrt();
            let (mut best, mut best_score) = (0, f32::NEG_INFINITY);
            for (index, child) in self.nodes[node.children()].iter().enumerate() {
                let score = child.mean + bonus * child.weight;
                // Which child leads cannot be predicted, so a branch here would cost more.
                best = std::hint::select_unpredictable(score > best_score, index, best);
                best_score = if score > best_score { score } else { best_score };
            }
            let at = node.first_child as usize + best;
            self.path.push(at);
            node = &self.nodes[at];
            moves.push(node.mv);
        }
    }

    /// Gives the simulation's leaf its children. `value` is for the player to move there.
    ///
    /// The priors are scaled to add up to 1 over `moves`; where all are zero, they become equal.
    #[inline]
    pub fn expand(&mut self, moves: &[Move], prior: impl Fn(Move) -> f32, value: f32) {
        let (leaf, first) = (self.path.last().copied().unwrap_or(ROOT), self.nodes.len());
        self.nodes[leaf].first_child = first as u32;
        self.nodes[leaf].child_count = moves.len() as u16;
        let total: f64 = moves.iter().map(|&mv| f64::from(prior(mv))).sum();
        let (scale, floor) =
            if total > 0.0 { (1.0 / total, 0.0) } else { (0.0, 1.0 / moves.len() as f64) };
        self.nodes.extend(moves.iter().map(|&mv| {
            let weight = (f64::from(prior(mv)) * scale + floor) as f32;
            Node { mv, mean: value, weight, ..Node::default() }
        }));
    }

    /// Ends the simulation: credits each of its moves with the leaf's worth to the one who made it.
    pub fn back_up(&mut self, worth: Worth) {
        let mut player = self.root_player;
        self.nodes[ROOT].visits += 1;
        for &at in &self.path {
            let node = &mut self.nodes[at];
            node.visits += 1;
            let visits = node.visits as f32;
            node.mean += (worth.to(player) - node.mean) / visits;
            node.weight *= visits / (visits + 1.0);
            player = self.after(player);
        }
    }

    fn most_visited(&self, node: &Node) -> Option<&Node> {
        self.nodes[node.children()].iter().max_by(|a, b| {
            let by_value = a.mean.total_cmp(&b.mean).then(a.weight.total_cmp(&b.weight));
            a.visits.cmp(&b.visits).then(by_value)
        })
    }

    /// The most visited move. The root must have been evaluated.
    pub fn best(&self) -> &Node {
        self.most_visited(&self.nodes[ROOT]).expect("an unfinished game has a move")
    }

    /// What the search found. The root must have been evaluated.
    pub fn report(&self, keep_tree: bool) -> Search {
        let best = self.best();
        let next = |node: &&Node| self.most_visited(node).filter(|child| child.visits > 0);
        let visits = self.root_moves().iter().map(|child| (child.mv, child.visits.into()));
        let (value, nodes) = (f64::from(best.mean.clamp(-1.0, 1.0)), self.root_visits() - 1);
        let tree = keep_tree.then(|| {
            let levels = TreeNode::levels_to_keep(visits.len());
            TreeNode {
                player: self.root_player,
                value: Some(value),
                nodes: nodes.into(),
                children: self.describe_children(&self.nodes[ROOT], self.root_player, levels),
                ..TreeNode::default()
            }
        });
        Search {
            best: best.mv,
            value,
            nodes: nodes.into(),
            line: std::iter::successors(Some(best), next).map(|node| node.mv).collect(),
            moves: Figures::Visits(visits.collect()),
            tree,
        }
    }

    /// `levels` levels of the visited nodes below `node`, where `player` is to move.
    fn describe_children(&self, node: &Node, player: Player, levels: usize) -> Vec<TreeNode> {
        let children = self.nodes[node.children()].iter();
        let describe = |child: &Node| TreeNode {
            mv: Some(child.mv),
            player,
            value: Some(Worth::new(player, child.mean, self.players).to(self.root_player).into()),
            nodes: child.visits.into(),
            window: None,
            children: self.describe_children(child, self.after(player), levels - 1),
        };
        children.filter(|child| levels > 0 && child.visits > 0).map(describe).collect()
    }
}
