//! Many games in which a network plays itself, and the training examples that come of them.
//!
//! Each game goes at its own pace: it searches, moves and restarts until it needs the network. So
//! every call of the network gets exactly one leaf from each game of a group, and arrays keep their
//! shape. Where there are two groups, threads search one while the network judges the other.
//!
//! Every game has its own random numbers, and a group's results are gathered in its games' order just
//! before its next call. So nothing depends on which thread searched what, or when.

mod examples;
mod game;
mod share;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};

use rand::Rng as _;

pub use self::examples::{Examples, Played};
use self::game::{Game, Setup};
pub use self::game::{RootSearch, SavedGame, SelfPlaySettings};
use self::share::Share;
use super::{claim_games, split_off};
use crate::error::{Error, Result, Stop};
use crate::games::planes::Dimensions;
use crate::games::{AnyState, Rng};
use crate::search::Budget;
use crate::search::puct::tree::PuctTree;
use crate::search::puct::{Evaluations, PuctSettings};
use crate::system::threads::with_helpers;
use crate::system::{lock, memory};

/// The most that all trees together may grow to.
const MAX_BYTES: usize = 4_000_000_000;
/// From this size there is a second group. A smaller one is searched before a thread has woken.
const LEAST_SIZE_TO_OVERLAP: usize = 512;
/// A thread takes this many games at a time.
const GAMES_PER_SHARE: usize = 64;

/// The games in progress, and those that have ended.
pub struct SelfPlay {
    setup: Setup,
    /// The group whose turn it is comes first.
    groups: Vec<Vec<Mutex<Share>>>,
    /// The games that nobody has taken yet.
    pub finished: Vec<Played>,
    /// Those that were taken last, and are yet to be freed.
    taken: Vec<Played>,
    /// The simulations run so far. Evaluating a root is not one.
    pub simulations: u64,
}

/// The leaves that the network must judge next.
pub struct Call<'a> {
    shares: &'a [Mutex<Share>],
    /// As [`SelfPlay::simulations`].
    pub simulations: u64,
}

impl Call<'_> {
    /// Writes their observations.
    pub fn write_leaves(&self, mut planes: &mut [i8]) {
        for share in self.shares {
            let leaves = &lock(share).leaves;
            split_off(&mut planes, leaves.len()).copy_from_slice(leaves);
        }
    }

    /// Takes the network's answer for them.
    pub fn answer(&self, answer: &Evaluations) {
        for (number, share) in self.shares.iter().enumerate() {
            let (share, first) = (&mut *lock(share), number * GAMES_PER_SHARE);
            share.take_answers(answer.of(first..first + share.games.len()));
        }
    }
}

impl SelfPlay {
    /// Groups of `size` games at `start`, which must not be over.
    pub fn new(
        start: AnyState,
        size: usize,
        settings: SelfPlaySettings,
        rng: &mut Rng,
    ) -> Result<Self> {
        let PuctSettings { simulations, view, .. } = settings.search;
        let dimensions = view.dimensions(&start);
        let most = MAX_BYTES / PuctTree::node_bytes(dimensions.moves);
        let nodes = size.saturating_mul(simulations as usize);
        if nodes > most {
            return Err(Error::Invalid(format!(
                "size * simulations must be at most {most} in this game, so that the search trees \
                 fit in 4 GB, not {size} * {simulations}"
            )));
        }
        let groups = 1 + usize::from(size >= LEAST_SIZE_TO_OVERLAP && nodes <= most / 2);
        let setup = Setup { start, settings, dimensions };
        Self::of_games(setup, (groups, size), |setup| Ok(Game::new(setup, rng.next_u64())))
    }

    fn of_games(
        setup: Setup,
        (groups, size): (usize, usize),
        mut next_game: impl FnMut(&Setup) -> Result<Game>,
    ) -> Result<Self> {
        let (view, dimensions) = (setup.settings.search.view, setup.dimensions);
        claim_games::<Game>(groups * size, &setup.start, view)?;
        let mut share = |first: usize| {
            let count = GAMES_PER_SHARE.min(size - first);
            memory::claim(count * (dimensions.moves + 1) * size_of::<f32>())?;
            let games = (0..count).map(|_| next_game(&setup)).collect::<Result<_>>()?;
            Ok(Mutex::new(Share::new(games, dimensions)))
        };
        let group = |_| (0..size).step_by(GAMES_PER_SHARE).map(&mut share).collect();
        let groups = (0..groups).map(group).collect::<Result<_>>()?;
        Ok(Self { setup, groups, finished: Vec::new(), taken: Vec::new(), simulations: 0 })
    }

    /// The sizes of one game's arrays.
    pub fn dimensions(&self) -> Dimensions {
        self.setup.dimensions
    }

    /// Plays on up to `threads` threads until `wanted` games have ended. `network` runs on this one,
    /// and must [answer](Call::answer) or fail. After any failure the games go on as if there had
    /// been none.
    pub fn play<E: From<Stop> + Send>(
        &mut self,
        wanted: usize,
        threads: usize,
        budget: &mut Budget,
        mut network: impl FnMut(&Call) -> Result<(), E>,
    ) -> Result<(), E> {
        self.taken.clear();
        let Self { setup, groups, finished, simulations, .. } = self;
        let (setup, shares) = (&*setup, groups.len() * groups[0].len());
        let threads = if groups.len() > 1 { threads.min(groups[0].len()) } else { 1 };
        // This thread does whatever the helpers leave, so a job may be dropped, or come too late.
        let (jobs, waiting) = mpsc::sync_channel::<&Mutex<Share>>(shares);
        let (waiting, is_over, mut calls) = (Mutex::new(waiting), AtomicBool::new(false), 0);
        let help = |_| {
            let is_over = || is_over.load(Relaxed);
            let budget = &mut Budget::new(None).interrupted_by(&is_over);
            for share in std::iter::from_fn(|| lock(&waiting).recv().ok()) {
                let _ = share.try_lock().map(|mut share| share.search(setup, budget));
            }
            Ok(())
        };
        let mut lead = |jobs: mpsc::SyncSender<_>| {
            for shares in groups.iter().cycle() {
                complete(shares, setup, finished, simulations, budget)?;
                if finished.len() >= wanted {
                    break;
                }
                network(&Call { shares, simulations: *simulations })?;
                calls += 1;
                shares.iter().filter(|_| threads > 1).for_each(|share| _ = jobs.try_send(share));
                budget.check()?;
            }
            Ok(())
        };
        let result = with_helpers(threads, help, || {
            let result: Result<(), E> = lead(jobs);
            is_over.store(true, Relaxed);
            result
        })
        .swap_remove(0);
        drop(waiting);
        let turn = calls % groups.len();
        groups.rotate_left(turn);
        result?;
        Ok(self.settle(budget)?)
    }

    /// Brings every game to its next leaf, and gathers all results.
    fn settle(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let Self { setup, groups, finished, simulations, .. } = self;
        groups.iter().try_for_each(|shares| complete(shares, setup, finished, simulations, budget))
    }

    /// Writes the positions of the `finished` games, and then their mirror images if there is room.
    pub fn write_examples(&self, examples: Examples) {
        examples.write(&self.setup, &self.finished);
    }

    /// Gives up the `finished` games, and returns how many they were. The next call of [`Self::play`]
    /// frees them, since a Ctrl-C during that would lose the examples on their way to the user.
    pub fn take_finished(&mut self) -> usize {
        std::mem::swap(&mut self.finished, &mut self.taken);
        self.taken.len()
    }

    /// The games in progress, group by group. With `finished` and `simulations` that is all.
    pub fn save(&mut self, budget: &mut Budget) -> Result<Vec<SavedGame>, Stop> {
        self.settle(budget)?;
        let mut saved = Vec::new();
        for share in self.groups.iter().flatten() {
            for game in &lock(share).games {
                memory::reserve(&mut saved, 1)?;
                saved.push(game.save()?);
            }
        }
        Ok(saved)
    }

    /// Goes on from what a run with the same settings saved, in place of its own games.
    pub fn restore(
        &mut self,
        saved: &[SavedGame],
        finished: Vec<Played>,
        simulations: u64,
        budget: &mut Budget,
    ) -> Result<()> {
        let size = self.groups[0].iter().map(|share| lock(share).games.len()).sum();
        if saved.len() != size && saved.len() != 2 * size {
            return Err(Error::Invalid(format!("it has {} games in progress", saved.len())));
        }
        for game in &finished {
            game.end(&self.setup, true)?;
        }
        let (groups, mut saved) = (saved.len() / size, saved.iter());
        let next_game =
            |setup: &Setup| Game::restore(setup, saved.next().expect("they were counted"), budget);
        let mut restored = Self::of_games(self.setup.clone(), (groups, size), next_game)?;
        restored.settle(budget)?;
        *self = Self { finished, simulations, ..restored };
        Ok(())
    }
}

/// Brings each game of a group to its next leaf, and gathers the group's results.
fn complete(
    shares: &[Mutex<Share>],
    setup: &Setup,
    finished: &mut Vec<Played>,
    simulations: &mut u64,
    budget: &mut Budget,
) -> Result<(), Stop> {
    // Helpers begin at the other end.
    for mut share in shares.iter().rev().filter_map(|share| share.try_lock().ok()) {
        share.search(setup, budget)?;
    }
    for share in shares {
        let share = &mut *lock(share);
        share.search(setup, budget)?;
        memory::reserve(finished, share.finished.len())?;
        finished.append(&mut share.finished);
        *simulations = simulations.saturating_add(std::mem::take(&mut share.simulations));
    }
    Ok(())
}
