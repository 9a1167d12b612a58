//! The class `Batch`.

use numpy::{PyArray1, PyArray2, PyArray4};
use pyo3::prelude::*;

use super::arguments::Seed;
use super::arrays::{Output, Start, read_moves};
use crate::batch::{Batch, Frame};
use crate::error::Number;
use crate::games::{Rng, State};
use crate::with_state;

const MAX_THREADS: usize = 256;

type Observations<'py> = Bound<'py, PyArray4<i8>>;
type Masks<'py> = Bound<'py, PyArray2<bool>>;
type Column<'py, T> = Bound<'py, PyArray1<T>>;

/// `size` games from `start`, all stepped at once. A finished game starts again by itself.
///
/// `seed` repeats `random_moves()`. A step uses up to `threads` threads, by default one for each
/// core, but only as many as have 16,384 games each.
///
/// >>> from linkstone.rl import Batch
/// >>> batch = Batch(Connect4(), 1024, seed=0)
/// >>> observations, masks, rewards, done = batch.step(batch.random_moves())
/// >>> observations.shape, masks.shape
/// ((1024, 6, 7, 2), (1024, 7))
#[pyclass(module = "linkstone.rl", name = "Batch")]
pub struct PyBatch {
    start: Start,
    batch: Batch,
    rng: Rng,
}

#[pymethods]
impl PyBatch {
    #[new]
    #[pyo3(signature = (start, size, seed=None, threads=None))]
    fn new(
        start: &Bound<'_, PyAny>,
        size: &Bound<'_, PyAny>,
        seed: Option<Seed>,
        threads: Option<Number>,
    ) -> PyResult<Self> {
        let start = Start::new(start, "Batch")?;
        let size = start.read_size(size)?;
        let threads = match threads {
            Some(threads) => threads.within("threads", 1..=MAX_THREADS)?,
            None => std::thread::available_parallelism().map_or(1, usize::from),
        };
        Ok(Self { batch: Batch::new(&start.state, size, threads), start, rng: Seed::rng(seed, 0) })
    }

    /// How many games there are.
    #[getter]
    fn size(&self) -> usize {
        self.batch.size()
    }

    fn __len__(&self) -> usize {
        self.size()
    }

    /// The number of the player to move in each game, as `int8 (size,)`.
    #[getter]
    fn to_move<'py>(&self, py: Python<'py>) -> Column<'py, i8> {
        let movers = self.batch.states().map(|state| with_state!(&state, game => game.to_move()));
        PyArray1::from_iter(py, movers.map(u8::cast_signed))
    }

    /// Returns `(observations, masks)` for the players to move.
    ///
    /// Observations are `int8 (size, rows, columns, players)`, top row first, with the tokens of
    /// the player to move in plane 0. Masks are `bool (size, num_moves)`, true for a legal move.
    fn observe<'py>(&self, py: Python<'py>) -> (Observations<'py>, Masks<'py>) {
        let (size, dimensions) = (self.size(), self.batch.dimensions());
        let mut observations = Output::new(py, dimensions.observations(size));
        let mut masks = Output::new(py, [size, dimensions.moves]);
        let slices = (observations.as_slice(), masks.as_slice());
        py.detach(|| self.batch.observe(slices.0, slices.1));
        (observations.finish(), masks.finish())
    }

    /// Returns a uniformly random legal move for each game, as `int64 (size,)`.
    fn random_moves<'py>(&mut self, py: Python<'py>) -> Column<'py, i64> {
        let mut moves = Output::new(py, self.size());
        let slice = moves.as_slice();
        py.detach(|| self.batch.random_moves(&mut self.rng, slice));
        moves.finish()
    }

    /// Makes one move in each game, and returns `(observations, masks, rewards, done)`.
    ///
    /// `rewards` is `float32 (size,)`: 1 where the player who just moved has won, else 0. Where
    /// `done` is true the game has ended, and the observation and the mask are those of the start.
    /// An illegal move raises `InvalidMoveError`, naming its game, and no game is stepped.
    fn step<'py>(
        &mut self,
        moves: &Bound<'py, PyAny>,
    ) -> PyResult<(Observations<'py>, Masks<'py>, Column<'py, f32>, Column<'py, bool>)> {
        let (py, size, dimensions) = (moves.py(), self.size(), self.batch.dimensions());
        let moves = read_moves("moves", moves, size)?;
        // SAFETY: a step reads nothing of its frame and writes all of it, or fails and it is dropped.
        let (mut observations, mut masks) = unsafe {
            let observations = Output::uncleared(py, dimensions.observations(size));
            (observations, Output::uncleared(py, [size, dimensions.moves]))
        };
        let (mut rewards, mut done) = (Output::new(py, size), Output::new(py, size));
        let frame = Frame {
            observations: observations.as_slice(),
            masks: masks.as_slice(),
            rewards: rewards.as_slice(),
            done: done.as_slice(),
        };
        py.detach(|| self.batch.step(&moves, frame))?;
        Ok((observations.finish(), masks.finish(), rewards.finish(), done.finish()))
    }

    /// Puts every game back at the start, and returns `observe()`.
    fn reset<'py>(&mut self, py: Python<'py>) -> (Observations<'py>, Masks<'py>) {
        self.batch.reset();
        self.observe(py)
    }

    /// Returns the state of each game, to look at or to hand to a bot.
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.batch.states().map(|state| self.start.object_for(py, &state)).collect()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Batch of {} games from {}>", self.size(), self.start.object.bind(py).repr()?))
    }
}
