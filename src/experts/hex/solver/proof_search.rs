//! Focused depth-first proof-number search.
//!
//! Each position is filled and analysed once. Only the best few of its moves count towards its
//! numbers, and the next one joins them when one is refuted. The numbers start from the network's
//! value, which says how easily either side wins.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::table::{ProofEntry, ProofTable, RANKED};
use crate::error::Stop;
use crate::experts::hex::board::{Board, Cells, HexPosition, within};
use crate::experts::hex::knowledge::inferior::Filled;
use crate::experts::hex::knowledge::{Analyst, Pruning, Verdict};
use crate::experts::hex::learned::inputs;
use crate::experts::network::Network;
use crate::experts::network::forward::Evaluator;
use crate::experts::network::game::{CellIndex, Features};
use crate::search::Budget;
use crate::system::lock;

/// With several threads, each returns to the root after this many positions to see the others' news.
const POSITIONS_PER_DESCENT: u64 = 200;
/// Pawlewicz and Lew's trick: a child is searched until it looks this much harder than the next best,
/// which saves switching back and forth.
const ONE_PLUS_EPSILON: f32 = 1.25;
/// A move's handicap is this power of how much less the network likes it than the best.
const HANDICAP_POWER: f32 = 0.3;
/// Until it is analysed, a move has this much more.
const UNSEEN_HANDICAP_POWER: f32 = 0.5;
/// How much the logarithm of a side's effort grows as its value falls by 1.
const EFFORT_PER_VALUE: f32 = 2.0;
/// Above this value, the opponent has too little hope to have its connections searched.
const FAR_AHEAD: f32 = 0.75;
/// Below this value, the mover's connections are not searched. They would seldom win, and such a win
/// shows one move later in any case.
const ABOUT_TO_WIN: f32 = 0.93;
const LOGIT_UNITS: f32 = 16.0;
/// Keeps the numbers of open positions finite.
const MOST_EFFORT: f32 = 1e30;
/// Lifts a limit clear of rounding errors, so that every descent gets somewhere.
const HEADROOM: f32 = 1.001;

/// Proves positions of one size, and remembers what it has proved.
pub struct ProofSearch<'a, B> {
    rules: Pruning,
    network: &'a Network,
    table: Mutex<ProofTable<B>>,
    /// The positions analysed so far.
    pub nodes: u64,
}

impl<'a, B: Cells> ProofSearch<'a, B> {
    pub fn new(bytes: usize, rules: Pruning, network: &'a Network) -> Self {
        Self { rules, network, table: Mutex::new(ProofTable::new(bytes)), nodes: 0 }
    }

    /// Whether the mover wins `position`, and why. The verdict is never open.
    pub fn prove(
        &mut self,
        board: &Board<B>,
        position: HexPosition<B>,
        threads: usize,
        budget: &mut Budget,
    ) -> Result<Verdict<B>, Stop> {
        let done = AtomicBool::new(false);
        let results = budget.on_threads(threads, |_, budget| {
            let mut descent = self.descent(board, &done);
            let verdict = descent.solve(position, threads > 1, budget);
            done.store(true, Relaxed);
            (verdict, descent.nodes)
        });
        self.nodes += results.iter().map(|(_, nodes)| nodes).sum::<u64>();
        let verdict = results.into_iter().find_map(|(verdict, _)| verdict);
        verdict.ok_or_else(|| budget.check().err().unwrap_or(Stop::OutOfTime))
    }

    /// What the table holds of a filled position.
    #[cfg(feature = "training")]
    pub(super) fn known(&self, position: &HexPosition<B>) -> Option<ProofEntry<B>> {
        lock(&self.table).get(position).copied()
    }

    fn descent<'b>(&'b self, board: &'b Board<B>, done: &'b AtomicBool) -> Descent<'b, B> {
        Descent {
            analyst: Analyst::new(board, self.rules),
            network: self.network,
            evaluator: Evaluator::default(),
            features: Features::default(),
            table: &self.table,
            done,
            nodes: 0,
            last_node: u64::MAX,
        }
    }
}

/// A move in focus.
struct Child<B> {
    cell: usize,
    filled: Filled<B>,
    entry: ProofEntry<B>,
    /// How many times harder than the numbers say it looks to win with this move.
    handicap: f32,
}

impl<B> Child<B> {
    fn effort(&self) -> f32 {
        self.entry.disproof_number * self.handicap
    }
}

/// One thread's search.
struct Descent<'a, B: Cells> {
    analyst: Analyst<'a, B>,
    network: &'a Network,
    evaluator: Evaluator,
    features: Features,
    table: &'a Mutex<ProofTable<B>>,
    done: &'a AtomicBool,
    nodes: u64,
    /// The search unwinds once it has analysed this many positions.
    last_node: u64,
}

impl<B: Cells> Descent<'_, B> {
    fn solve(
        &mut self,
        position: HexPosition<B>,
        shared: bool,
        budget: &mut Budget,
    ) -> Option<Verdict<B>> {
        let Filled { position, captured } = self.analyst.fill(position);
        loop {
            if shared {
                self.last_node = self.nodes + POSITIONS_PER_DESCENT;
            }
            // Expecting a win makes sure that the mover's connections are searched.
            let entry = self.search(position, 1.0, [f32::INFINITY; 2], budget);
            if entry.proof_number == 0.0 {
                let proof = entry.proof | captured[position.mover];
                return Some(Verdict::Won { key: entry.moves.lowest(), proof });
            } else if entry.disproof_number == 0.0 {
                return Some(Verdict::Lost { proof: entry.proof | captured[!position.mover] });
            } else if self.done.load(Relaxed) || budget.check().is_err() {
                return None;
            }
        }
    }

    /// Searches a filled position until it is solved, a number reaches its limit, or time is up.
    /// `expected` is its value as its parent sees it.
    fn search(
        &mut self,
        position: HexPosition<B>,
        expected: f32,
        [proof_threshold, disproof_threshold]: [f32; 2],
        budget: &mut Budget,
    ) -> ProofEntry<B> {
        let is_over = |entry: &ProofEntry<B>| {
            entry.is_solved()
                || entry.proof_number >= proof_threshold
                || entry.disproof_number >= disproof_threshold
        };
        let (mut entry, is_new) = self.look_up(&position);
        if is_new && !entry.is_solved() {
            entry = self.analyse(position, expected, entry, budget);
            if entry.is_solved() {
                self.learn(&position, &entry);
            } else if budget.check().is_err() {
                // An analysis that was cut short would hamper later searches.
                return ProofEntry::UNSEEN;
            }
        }
        if entry.is_solved() || is_new && is_over(&entry) {
            lock(self.table).put(position, entry, 0);
            return entry;
        }

        lock(self.table).put(position, entry, 1);
        let (first_node, mut children) = (self.nodes, Vec::new());
        self.focus(position, &mut entry, &mut children);
        while !is_over(&entry) && !self.done.load(Relaxed) && budget.check().is_ok() {
            let (child, second_best) = most_promising(&mut children);
            let switch_at = proof_threshold.min(second_best * ONE_PLUS_EPSILON) / child.handicap;
            let give_up_at = disproof_threshold - entry.disproof_number + child.entry.proof_number;
            let limits = [
                give_up_at.max(child.entry.proof_number),
                switch_at.max(child.entry.disproof_number),
            ];
            let limits = limits.map(|limit| limit * HEADROOM);
            child.entry = self.search(child.filled.position, -entry.value, limits, budget);
            self.focus(position, &mut entry, &mut children);
            if self.nodes >= self.last_node {
                break;
            }
        }
        entry.work = entry.work.saturating_add((self.nodes - first_node) as u32);
        lock(self.table).put(position, entry, -1);
        if entry.is_solved() {
            self.learn(&position, &entry);
        }
        entry
    }

    /// What the table and the lemmas know of a position, and whether it is new to the table.
    fn look_up(&self, position: &HexPosition<B>) -> (ProofEntry<B>, bool) {
        let table = lock(self.table);
        let known = table.get(position).copied();
        let mut entry = known.unwrap_or(ProofEntry {
            work: 1,
            moves: self.analyst.board.empty(position),
            ..ProofEntry::UNSEEN
        });
        if !entry.is_solved() {
            table.lemmas.apply(position, &mut entry);
        }
        (entry, known.is_none())
    }

    fn learn(&self, position: &HexPosition<B>, entry: &ProofEntry<B>) {
        if self.analyst.rules.proofs {
            lock(self.table).lemmas.learn(self.analyst.board, position, entry);
        }
    }

    /// Brings the best unrefuted moves into `children`, and updates `entry` from them.
    fn focus(
        &mut self,
        position: HexPosition<B>,
        entry: &mut ProofEntry<B>,
        children: &mut Vec<Child<B>>,
    ) {
        let mover = position.mover;
        'refuted: while !entry.moves.is_empty() {
            let width = focus_width(entry);
            children.retain(|child| entry.moves.holds(child.cell));
            for (cell, gap) in entry.ranked_moves().take(width).skip(children.len()) {
                let filled = self.analyst.fill(position.after(cell));
                let unseen = unseen_child(entry, gap);
                children.push(Child { cell, filled, entry: unseen, handicap: 1.0 });
            }
            let table = lock(self.table);
            for child in children.iter_mut() {
                if !child.entry.is_solved() {
                    child.entry = table.get(&child.filled.position).copied().unwrap_or(child.entry);
                }
                let played = B::single(child.cell);
                if child.entry.disproof_number == 0.0 {
                    *entry = entry
                        .won(played, child.entry.proof | child.filled.captured[mover] | played);
                    return;
                }
                if child.entry.proof_number == 0.0 {
                    let proof = child.entry.proof | child.filled.captured[!mover];
                    entry.moves &= if self.analyst.rules.proofs { proof } else { !played };
                    entry.proof |= proof;
                    continue 'refuted;
                }
            }
            children.truncate(width);
            let least_gap = entry.ranked_moves().next().map_or(0, |(_, gap)| gap);
            for (child, (_, gap)) in children.iter_mut().zip(entry.ranked_moves()) {
                child.handicap = (f32::from(gap - least_gap) / LOGIT_UNITS * HANDICAP_POWER).exp();
            }
            entry.proof_number = children.iter().map(Child::effort).fold(MOST_EFFORT, f32::min);
            entry.disproof_number =
                children.iter().map(|child| child.entry.proof_number).sum::<f32>().min(MOST_EFFORT);
            return;
        }
        *entry = entry.lost(entry.proof);
    }

    /// Solves a new position by knowledge alone, or else ranks its moves.
    fn analyse(
        &mut self,
        position: HexPosition<B>,
        expected: f32,
        entry: ProofEntry<B>,
        budget: &mut Budget,
    ) -> ProofEntry<B> {
        if entry.moves.is_empty() && !entry.proof.is_empty() {
            return entry.lost(entry.proof);
        }
        self.nodes += 1;
        budget.spend(1);
        let (verdict, value) = self.judge(position, expected, entry.moves, budget);
        let (moves, proof) = match verdict {
            Verdict::Won { key, proof } => {
                return entry.won(key.map_or(B::EMPTY, B::single), proof);
            }
            Verdict::Lost { proof } => return entry.lost(proof),
            Verdict::Open { moves, proof } if within(moves, entry.moves) => (moves, proof),
            Verdict::Open { moves, proof } => (moves & entry.moves, proof | entry.proof),
        };
        if moves.is_empty() {
            return entry.lost(proof);
        }
        let mut ranked: Vec<usize> = moves.ones().collect();
        let mut chances = vec![1.0; self.analyst.board.cells()];
        if value.is_some() {
            let cells: Vec<CellIndex> = ranked.iter().map(|&cell| cell as CellIndex).collect();
            for (cell, chance) in moves.ones().zip(self.evaluator.priors(&cells, 1.0)) {
                chances[cell] = chance;
            }
            ranked.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
        }
        self.analyst.drop_dominated(&position, &mut ranked);
        let mut entry = ProofEntry {
            moves: B::of(ranked.iter().copied()),
            proof,
            value: value.unwrap_or(expected),
            ranked_count: ranked.len().min(RANKED) as u8,
            ..entry
        };
        for (rank, &cell) in ranked.iter().take(RANKED).enumerate() {
            entry.ranked[rank] = cell as u16;
            entry.logit_gaps[rank] =
                (LOGIT_UNITS * (chances[ranked[0]] / chances[cell]).ln()) as u8;
        }
        let unseen = unseen_child(&entry, 0);
        (entry.proof_number, entry.disproof_number) =
            (unseen.disproof_number, unseen.proof_number * focus_width(&entry) as f32);
        entry
    }

    /// The verdict of knowledge on a position, and the network's value if there is a choice among
    /// `moves`. Connections take most of the time, so the values say which are worth a search.
    fn judge(
        &mut self,
        position: HexPosition<B>,
        expected: f32,
        moves: B,
        budget: &mut Budget,
    ) -> (Verdict<B>, Option<f32>) {
        self.analyst.fill(position);
        let stop = &mut || budget.check().is_err();
        let mut verdict = self.analyst.fill_verdict(&position);
        // The opponent's connections may leave a mover who is behind nothing to ask the network.
        let is_behind = expected <= 0.0;
        if is_behind {
            verdict = self.analyst.connect(&position, !position.mover, verdict, stop);
        }
        let mut value = None;
        if matches!(verdict, Verdict::Open { moves: open, .. } if (open & moves).count() > 1)
            && !stop()
        {
            inputs::describe(&self.analyst, &position, &mut self.features);
            value = Some(self.evaluator.evaluate(self.network, &self.features));
        }
        let estimate = value.unwrap_or(expected);
        if estimate.max(expected) >= ABOUT_TO_WIN {
            verdict = self.analyst.connect(&position, position.mover, verdict, stop);
        }
        if !is_behind && estimate <= FAR_AHEAD {
            verdict = self.analyst.connect(&position, !position.mover, verdict, stop);
        }
        (verdict, value)
    }
}

/// The child that looks easiest to win with, and the effort of the next. A move that other threads
/// are searching looks that much harder.
fn most_promising<B>(children: &mut [Child<B>]) -> (&mut Child<B>, f32) {
    let (mut best, mut least, mut second) = (0, f32::INFINITY, f32::INFINITY);
    for (index, child) in children.iter().enumerate() {
        let effort = child.effort() * f32::from(1 + child.entry.visitors);
        second = second.min(effort.max(least));
        if effort < least {
            (best, least) = (index, effort);
        }
    }
    (&mut children[best], second)
}

/// How many of a position's unrefuted moves are searched at a time.
fn focus_width<B: Cells>(entry: &ProofEntry<B>) -> usize {
    let moves = entry.moves.count();
    moves.min(1 + moves.div_ceil(5)) as usize
}

/// The numbers of a move that is not analysed yet, and is liked `gap` less than the best.
fn unseen_child<B: Cells>(parent: &ProofEntry<B>, gap: u8) -> ProofEntry<B> {
    let handicap = UNSEEN_HANDICAP_POWER * f32::from(gap) / LOGIT_UNITS;
    ProofEntry {
        disproof_number: (EFFORT_PER_VALUE * (1.0 - parent.value) + handicap).exp(),
        proof_number: (EFFORT_PER_VALUE * (1.0 + parent.value)).exp(),
        ..ProofEntry::UNSEEN
    }
}
