//! Games that all take one move at a time, and start again when they end.

use super::RefusedMove;
use super::game::{Representation, play_tracked, write_mask, write_owners};
use super::planes::{Dimensions, write_planes};
use crate::error::{MoveError, Number};
use crate::games::{AnyState, Move, Player, Rng};
use crate::with_state;

/// Starting a thread takes as long as stepping thousands of games, so it must get many more.
const LEAST_GAMES_PER_THREAD: usize = 16_384;

/// Where a step writes what the games show next. Each slice covers all games, one after another.
pub struct Frame<'a> {
    /// What the player to move sees.
    pub observations: &'a mut [i8],
    /// The legal moves.
    pub masks: &'a mut [bool],
    /// 1 where the move won, else 0.
    pub rewards: &'a mut [f32],
    /// Whether the move ended the game.
    pub done: &'a mut [bool],
}

impl Frame<'_> {
    /// Takes the part for the first `games` games.
    fn split_off(&mut self, games: usize, dimensions: Dimensions) -> Self {
        Self {
            observations: split_off(&mut self.observations, games * dimensions.observation_len()),
            masks: split_off(&mut self.masks, games * dimensions.moves),
            rewards: split_off(&mut self.rewards, games),
            done: split_off(&mut self.done, games),
        }
    }
}

fn split_off<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    slice.split_off_mut(..len).expect("the arrays have room for every game")
}

/// Many games from one start.
pub struct Batch {
    dimensions: Dimensions,
    /// One for each thread.
    shards: Vec<Box<dyn Shard>>,
}

impl Batch {
    /// `size` games at `start`, which must not be over, stepped by at most `threads` threads.
    pub fn new(start: &AnyState, size: usize, threads: usize) -> Self {
        let dimensions = Dimensions::of(start);
        let count = threads.min(size / LEAST_GAMES_PER_THREAD).max(1);
        let shard = |index: usize| {
            let games = (size + index) / count;
            with_state!(start, game => Games::boxed(game, games, dimensions))
        };
        Self { dimensions, shards: (0..count).map(shard).collect() }
    }

    /// The sizes of one game's arrays.
    pub fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    /// How many games there are.
    pub fn size(&self) -> usize {
        self.shards.iter().map(|shard| shard.size()).sum()
    }

    /// The position of each game.
    pub fn states(&self) -> impl Iterator<Item = AnyState> {
        self.shards.iter().flat_map(|shard| (0..shard.size()).map(|game| shard.state(game)))
    }

    /// Puts every game back at the start.
    pub fn reset(&mut self) {
        self.shards.iter_mut().for_each(|shard| shard.reset());
    }

    /// Writes what each player to move sees, and their legal moves.
    pub fn observe(&self, mut observations: &mut [i8], mut masks: &mut [bool]) {
        for shard in &self.shards {
            shard.observe(
                split_off(&mut observations, shard.size() * self.dimensions.observation_len()),
                split_off(&mut masks, shard.size() * self.dimensions.moves),
            );
        }
    }

    /// Writes a uniformly random legal move for each game.
    pub fn random_moves(&self, rng: &mut Rng, mut moves: &mut [i64]) {
        for shard in &self.shards {
            shard.random_moves(rng, split_off(&mut moves, shard.size()));
        }
    }

    /// Makes one move in each game, or none at all if any is illegal.
    pub fn step(&mut self, moves: &[Number], mut frame: Frame) -> Result<(), RefusedMove> {
        let mut first = 0;
        let mut jobs = Vec::with_capacity(self.shards.len());
        for shard in &mut self.shards {
            let moves = &moves[first..first + shard.size()];
            shard
                .check(moves)
                .map_err(|(game, error)| RefusedMove { game: first + game, error })?;
            first += moves.len();
            let frame = frame.split_off(moves.len(), self.dimensions);
            jobs.push(move || shard.step(moves, frame));
        }
        std::thread::scope(|scope| {
            let own = jobs.pop();
            for job in jobs {
                scope.spawn(job);
            }
            own.map(|job| job())
        });
        Ok(())
    }
}

/// Some of a batch's games, with their representation forgotten.
trait Shard: Send + Sync {
    fn size(&self) -> usize;
    fn state(&self, game: usize) -> AnyState;
    fn reset(&mut self);
    fn observe(&self, observations: &mut [i8], masks: &mut [bool]);
    fn random_moves(&self, rng: &mut Rng, moves: &mut [i64]);
    fn check(&self, moves: &[Number]) -> Result<(), (usize, MoveError)>;
    fn step(&mut self, moves: &[Number], frame: Frame);
}

/// Beside each state are its cells and its mask as bytes. A move changes one byte of each, which is
/// much quicker than unpacking the state's bits.
struct Games<S> {
    dimensions: Dimensions,
    start: (S, Vec<Player>, Vec<bool>),
    states: Vec<S>,
    owners: Vec<Player>,
    masks: Vec<bool>,
}

impl<S: Representation> Games<S> {
    fn boxed(start: &S, size: usize, dimensions: Dimensions) -> Box<dyn Shard> {
        let (mut owners, mut mask) =
            (vec![0; dimensions.shape.area()], vec![false; dimensions.moves]);
        write_owners(start, &mut owners);
        write_mask(start, &mut mask);
        Box::new(Self {
            dimensions,
            states: vec![start.clone(); size],
            owners: owners.repeat(size),
            masks: mask.repeat(size),
            start: (start.clone(), owners, mask),
        })
    }
}

impl<S: Representation> Shard for Games<S> {
    fn size(&self) -> usize {
        self.states.len()
    }

    fn state(&self, game: usize) -> AnyState {
        self.states[game].clone().into_any()
    }

    fn reset(&mut self) {
        let (start, owners, mask) = &self.start;
        self.states.fill(start.clone());
        self.owners = owners.repeat(self.size());
        self.masks = mask.repeat(self.size());
    }

    fn observe(&self, observations: &mut [i8], masks: &mut [bool]) {
        // Asked of the state, these are constants on the standard board.
        let (area, players) = (self.start.0.shape().area(), self.start.0.num_players());
        let boards = self.owners.chunks_exact(area);
        let observations = observations.chunks_exact_mut(area * usize::from(players));
        for ((state, owners), planes) in self.states.iter().zip(boards).zip(observations) {
            write_planes(owners, state.to_move(), players, planes);
        }
        masks.copy_from_slice(&self.masks);
    }

    fn random_moves(&self, rng: &mut Rng, moves: &mut [i64]) {
        for (mv, state) in moves.iter_mut().zip(&self.states) {
            *mv = state.random_move(rng).into();
        }
    }

    fn check(&self, moves: &[Number]) -> Result<(), (usize, MoveError)> {
        let count = self.start.0.num_moves();
        for (game, (state, &number)) in self.states.iter().zip(moves).enumerate() {
            if !number.below(count).is_some_and(|mv| state.is_free(mv as Move)) {
                state.check_move(number).map_err(|error| (game, error))?;
            }
        }
        Ok(())
    }

    fn step(&mut self, moves: &[Number], frame: Frame) {
        let (start, start_owners, start_mask) = &self.start;
        let boards = self.owners.chunks_exact_mut(self.dimensions.shape.area());
        let masks = self.masks.chunks_exact_mut(self.dimensions.moves);
        let games = self.states.iter_mut().zip(boards).zip(masks).zip(moves);
        let results = frame.rewards.iter_mut().zip(frame.done);
        for ((((state, owners), mask), number), (reward, done)) in games.zip(results) {
            let (mv, mover) = (number.0 as Move, state.to_move());
            if play_tracked(state, mv, owners) {
                mask[usize::from(mv)] = state.is_free(mv);
            } else {
                write_mask(state, mask);
            }
            (*reward, *done) = (0.0, false);
            if let Some(outcome) = state.outcome() {
                (*reward, *done) = (outcome.reward(mover) as f32, true);
                state.clone_from(start);
                owners.copy_from_slice(start_owners);
                mask.copy_from_slice(start_mask);
            }
        }
        // A pass of its own: a vector load would stall on a byte that was stored just before.
        self.observe(frame.observations, frame.masks);
    }
}
