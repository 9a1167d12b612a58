//! The null-window search of one thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::kernel::Kernel;
use super::lanes::{Lane, each_cell};
use super::moves::{NO_MOVE, RankedMoves, StaticResult, wins_in_two};
use super::neighbours::Neighbours;
use super::ordering::Ordering;
use super::registers::Register;
use super::tactics::{Grid, Position};
use crate::experts::drop::table::{Bucket, Entry, Table, hash};
use crate::experts::drop::value::win;
use crate::games::drop::Geometry;
use crate::search::Budget;

/// The nodes between looks at the clock and at the other threads.
const POLL_PERIOD: u64 = 256;

// Each technique pays only so many plies or more from the end of a search.
const TABLE_HORIZON: i32 = 4;
const CHILDREN_HORIZON: i32 = 6;
const FAR_HORIZON: i32 = 14;
const SHARE_HORIZON: i32 = 18;

/// What the threads of one search share besides the table.
pub struct Team {
    /// Set once any of them has the answer.
    pub done: AtomicBool,
    /// Hashes of the positions being searched, which the others put off (the ABDADA scheme).
    busy: [AtomicU64; 1024],
}

impl Team {
    /// A team that has not started.
    pub fn new() -> Self {
        Self { done: AtomicBool::new(false), busy: [const { AtomicU64::new(0) }; 1024] }
    }
}

/// [`Worker::node`], compiled for one set of instructions.
pub type Search<K, const WIDTH: usize> =
    fn(&mut Worker<'_, '_, K, WIDTH>, &Position<<K as Geometry>::Word>, i32) -> i32;

/// One thread's search.
pub struct Worker<'a, 'b, K: Kernel<WIDTH>, const WIDTH: usize> {
    pub(super) ordering: &'a Ordering,
    pub(super) neighbours: Neighbours<K::Word>,
    pub(super) grid: Grid<K>,
    pub(super) table: &'a Table<K::Bucket>,
    /// The table for nodes near the horizon, whose proofs cost less than a trip to main memory.
    pub(super) near: &'a Table<K::Bucket>,
    pub(super) team: Option<&'a Team>,
    pub(super) budget: &'a mut Budget<'b>,
    /// Positions with this many empty cells or more share an entry with their reflection.
    pub(super) mirror_from: i32,
    pub(super) limit: u64,
    pub(super) nodes: u64,
    /// How many of them `budget` has been told of.
    pub(super) reported: u64,
    /// The entries stored in `near` and in `table` since they were last told.
    pub(super) stored: [usize; 2],
    /// Once set, every result is meaningless and nothing more is stored.
    pub(super) stopped: bool,
    /// The key and `beta` of each node above this one that other threads may be in too.
    pub(super) shared: Vec<(u128, i32)>,
    /// The place in `shared` of a node that another thread has decided, and its bound. The search
    /// is stopped until it is back there.
    pub(super) overtaken: Option<(usize, i32)>,
}

impl<B: Lane, K: Kernel<WIDTH, Word = B>, const WIDTH: usize> Worker<'_, '_, K, WIDTH> {
    /// See [`Prover::probe`](crate::experts::drop::value::Prover::probe); `None` if it was stopped.
    pub(super) fn run(
        &mut self,
        search: Search<K, WIDTH>,
        position: &Position<B>,
        beta: i32,
    ) -> Option<i32> {
        let bound = search(self, position, beta);
        self.report_work();
        (!self.stopped).then_some(bound)
    }

    fn report_work(&mut self) {
        self.budget.spend(self.nodes - std::mem::replace(&mut self.reported, self.nodes));
        let [near, far] = std::mem::take(&mut self.stored);
        if std::ptr::eq(self.near, self.table) {
            return self.table.note_stored(near + far, self.budget);
        }
        self.near.note_stored(near, self.budget);
        self.table.note_stored(far, self.budget);
    }

    #[cold]
    #[inline(never)]
    fn poll(&mut self) {
        self.report_work();
        self.stopped = self.budget.check().is_err()
            || self.nodes >= self.limit
            || self.team.is_some_and(|team| team.done.load(Relaxed));
        if self.stopped {
            self.overtaken = None;
        } else {
            let mut shared = self.shared.iter().enumerate();
            self.overtaken = shared
                .find_map(|(depth, &(key, beta))| Some((depth, self.table.bound(key, beta)?)));
            self.stopped = self.overtaken.is_some();
        }
    }

    #[inline(always)]
    fn key(&self, mover: B, filled: B, empties: i32) -> u128 {
        let key = self.grid.key(mover, filled);
        if empties >= self.mirror_from { key.min(self.grid.mirror(key)) } else { key }.into()
    }

    #[inline(always)]
    fn child_key(&self, position: &Position<B>, cell: B) -> u128 {
        self.key(position.mover ^ position.filled, position.filled | cell, position.empties - 1)
    }

    /// A lower bound that is at least `beta`, or an upper bound below it, for a position whose
    /// player to move cannot win at once.
    #[inline(always)]
    pub fn node<R: Register>(&mut self, position: &Position<B>, beta: i32) -> i32 {
        let empties = position.empties;
        let cells = self.grid.safe_moves(position.filled, position.dangers);
        if cells.is_empty() {
            return -win(empties - 2);
        }
        if -win(empties - 4) >= beta {
            return -win(empties - 4);
        }
        if win(empties - 3) < beta {
            return win(empties - 3);
        }
        if (cells & (cells - B::from(1))).is_empty() {
            let outlook = self.grid.outlook(position, cells, beta);
            if !(outlook.holds & !outlook.wins).is_empty() {
                return beta.max(0);
            }
            return -R::search(self, &position.after(cells, outlook.threats), 1 - beta);
        }
        self.nodes += 1;
        if self.nodes.is_multiple_of(POLL_PERIOD) || self.nodes == self.limit {
            self.poll();
        }
        if win(empties - 5) < beta {
            let wins = wins_in_two::<B, K::Vector<R>>(&self.grid, position, cells);
            return win(empties - if wins { 3 } else { 5 });
        }
        if beta > 0 && self.grid.is_spoiled::<K::Vector<R>>(position) {
            return 0;
        }

        let horizon = position.horizon(beta);
        let key = self.key(position.mover, position.filled, empties);
        let table_at = |horizon| if horizon >= FAR_HORIZON { self.table } else { self.near };
        let (table, childrens_table) = (table_at(horizon), table_at(horizon - 1));
        if horizon >= TABLE_HORIZON
            && let Some(bound) = table.bound(key, beta)
        {
            return bound;
        }
        if horizon > FAR_HORIZON {
            for cell in each_cell(cells) {
                childrens_table.prefetch(self.child_key(position, cell));
            }
        }

        let mut moves = RankedMoves::<B, WIDTH>::NONE;
        match moves.judge::<K::Vector<R>>(&self.grid, position, cells, beta) {
            StaticResult::Wins => return win(empties - 3),
            StaticResult::Holds => return beta.max(0),
            StaticResult::Open => {}
        }

        let mut best = -win(empties - 4);
        if horizon >= CHILDREN_HORIZON {
            // A child that the table has already decided saves searching its elder siblings.
            for index in 0..moves.count {
                let child = self.child_key(position, moves.cells[index]);
                if let Some(bound) = childrens_table.bound(child, 1 - beta) {
                    best = best.max(-bound);
                    if best >= beta {
                        return best;
                    }
                    moves.ranks[index] = NO_MOVE;
                }
            }
        }

        moves.rank(&self.grid, position, beta, self.ordering, &mut self.neighbours);

        let start = self.nodes;
        if let Some(team) = self.team
            && horizon >= SHARE_HORIZON
        {
            self.shared.push((key, beta));
            best = self.share_out::<R>(team, position, beta, &moves, best);
            self.shared.pop();
            if let Some((_, bound)) =
                self.overtaken.take_if(|(depth, _)| *depth == self.shared.len())
            {
                self.stopped = false;
                return bound;
            }
        } else {
            let mut queue = moves.queue();
            while best < beta
                && !self.stopped
                && let Some(index) = queue.pop()
            {
                let child = position.after(moves.cells[index], moves.threats[index]);
                best = best.max(-R::search(self, &child, 1 - beta));
            }
        }
        if horizon >= TABLE_HORIZON && !self.stopped {
            table.bucket(key).put(key, Entry::new(best, beta, self.nodes - start));
            self.stored[usize::from(horizon >= FAR_HORIZON)] += 1;
        }
        best
    }

    /// The move loop of a node that is big enough to split between threads. After the first move,
    /// those that another thread is searching wait until the end, when the table may have them.
    #[inline(always)]
    fn share_out<R: Register>(
        &mut self,
        team: &Team,
        position: &Position<B>,
        beta: i32,
        moves: &RankedMoves<B, WIDTH>,
        mut best: i32,
    ) -> i32 {
        let mut queue = moves.queue();
        let key = self.key(position.mover, position.filled, position.empties);
        let mut put_off = 0u32;
        let mut is_first = true;
        loop {
            let fresh = queue.pop();
            let Some(index) = fresh.or((put_off != 0).then(|| put_off.trailing_zeros() as usize))
            else {
                return best;
            };
            let (cell, threats) = (moves.cells[index], moves.threats[index]);
            let mark = hash(self.child_key(position, cell));
            let slot = &team.busy[(mark >> 54) as usize];
            if fresh.is_some() && !is_first && slot.load(Relaxed) == mark {
                put_off |= 1 << index;
                continue;
            }
            (put_off, is_first) = (put_off & !(1 << index), false);
            slot.store(mark, Relaxed);
            best = best.max(-R::search(self, &position.after(cell, threats), 1 - beta));
            slot.store(0, Relaxed);
            if best >= beta || self.stopped {
                return best;
            }
            if let Some(bound) = self.table.bound(key, beta) {
                return bound;
            }
        }
    }
}
