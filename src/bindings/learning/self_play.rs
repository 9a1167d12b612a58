//! The class `SelfPlayGames`, on which `SelfPlay` is built.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyList};

use super::arrays::{Column, Observations, Output};
use super::exclusive::Exclusive;
use super::network::{ask, check_network, read_simulations};
use super::start::Start;
use crate::batch::{Call, Examples, Played, RootSearch, SavedGame, SelfPlay, SelfPlaySettings};
use crate::bindings::arguments::{Seed, integer, real_up_to, text};
use crate::bindings::engine_use::EnginePart;
use crate::bindings::errors::InputError;
use crate::bindings::interrupts::run_detached;
use crate::bindings::{Object, named, pickles};
use crate::error::{Error, Number, Stop, excerpt};
use crate::games::Move;
use crate::games::planes::View;
use crate::search::puct::PuctSettings;
use crate::system::processor::cores;

/// More plies than any game has.
const MAX_SAMPLED_PLIES: usize = 1_000_000;

type Arrays<'py> = (Observations<'py>, Bound<'py, PyArray2<f32>>, Column<'py, f32>);
/// A pickle's forms of [`Played`] and of [`SavedGame`]. Bytes are little-endian 32-bit floats.
type StoredMoves = (Vec<Move>, PyBackedBytes);
type StoredGame = (u64, StoredMoves, PyBackedBytes, PyBackedBytes);

/// The games of a `SelfPlay`, which has the documentation.
#[pyclass(module = "linkstone._native", frozen)]
pub struct SelfPlayGames {
    size: usize,
    threads: Option<usize>,
    /// Kept beside the games, so that the network or another thread can read it while they go on.
    simulations: AtomicU64,
    games: Exclusive<SelfPlay>,
}

#[pymethods]
impl SelfPlayGames {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        start: &Object<'_>,
        size: &Object<'_>,
        simulations: &Object<'_>,
        #[pyo3(from_py_with = named::exploration)] exploration: f64,
        noise: &Object<'_>,
        sampled_plies: &Object<'_>,
        #[pyo3(from_py_with = named::orient)] orient: Option<bool>,
        #[pyo3(from_py_with = named::swap_plane)] swap_plane: Option<bool>,
        seed: Option<Seed>,
        search: &Object<'_>,
        threads: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let start = Start::new(start, View::new(orient, swap_plane), "SelfPlay")?;
        let size = start.read_size(size)?;
        let simulations = read_simulations(integer("simulations", simulations)?)?;
        let noise = real_up_to("noise", noise, 1.0)? as f32;
        let sampled_plies = integer("sampled_plies", sampled_plies)?
            .within("sampled_plies", 0..=MAX_SAMPLED_PLIES)?;
        let root = match text("search", search)? {
            "puct" => RootSearch::Puct,
            "gumbel" => RootSearch::Gumbel,
            other => {
                let message =
                    format!("search must be \"puct\" or \"gumbel\", not {:?}", excerpt(other));
                return Err(InputError::new_err(message));
            }
        };
        let threads = threads.map(named::threads).transpose()?;
        let search =
            PuctSettings { simulations, exploration: exploration as f32, view: start.view };
        let settings = SelfPlaySettings { search, root, noise, sampled_plies };
        let games = SelfPlay::new(start.state, size, settings, &mut Seed::rng(seed, 0))?;
        let games = Exclusive::new("SelfPlay", games);
        Ok(Self { size, threads, simulations: AtomicU64::new(0), games })
    }

    /// Refuses a network that cannot be called.
    #[staticmethod]
    fn check_network(network: &Object<'_>) -> PyResult<()> {
        check_network(network)
    }

    fn __len__(&self) -> usize {
        self.size
    }

    /// The simulations run so far.
    #[getter]
    fn simulations(&self) -> u64 {
        self.simulations.load(Relaxed)
    }

    /// Plays until `wanted` games have ended, and hands over their number and their arrays.
    fn play<'py>(
        &self,
        network: &Object<'py>,
        wanted: usize,
        symmetries: bool,
    ) -> PyResult<(usize, Arrays<'py>)> {
        EnginePart::Searches.note_use(network.py())?;
        let (py, games) = (network.py(), &mut *self.games.write()?);
        let (network, dimensions) = (network.as_unbound(), games.dimensions());
        let call_network = |call: &Call| {
            self.simulations.store(call.simulations, Relaxed);
            let ask = |py: Python<'_>| {
                let write = |planes: &mut [i8]| call.write_leaves(planes);
                ask(network.bind(py), (self.size, dimensions), write, |answer| call.answer(answer))
            };
            // Attaching fails while the interpreter shuts down.
            Python::try_attach(ask).ok_or(Stop::Interrupted)?
        };
        let threads = self.threads.unwrap_or_else(cores);
        let played =
            run_detached(py, None, |budget| games.play(wanted, threads, budget, call_network));
        self.simulations.store(games.simulations, Relaxed);
        played?;

        let positions: usize = games.finished.iter().map(|game| game.moves.len()).sum();
        let rows = positions * (1 + usize::from(symmetries));
        let mut observations = Output::new(py, dimensions.observations(rows))?;
        let (mut policies, mut values) =
            (Output::new(py, [rows, dimensions.moves])?, Output::new(py, rows)?);
        let examples = Examples {
            observations: observations.as_slice(),
            policies: policies.as_slice(),
            values: values.as_slice(),
        };
        py.detach(|| games.write_examples(examples));
        // Ctrl-C must come before the games are given up, or they would be lost.
        py.check_signals()?;
        let count = games.take_finished();
        Ok((count, (observations.finish(), policies.finish(), values.finish())))
    }

    /// The games in progress, those that have ended, and the simulations so far, for a pickle.
    fn save<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyList>, u64)> {
        let games = &mut *self.games.write()?;
        let saved = run_detached(py, None, |budget| games.save(budget))?;
        self.simulations.store(games.simulations, Relaxed);
        let moves =
            |game: &Played| PyResult::Ok((game.moves.clone(), to_bytes(py, &game.policies)?));
        let (going_on, finished) = (PyList::empty(py), PyList::empty(py));
        for SavedGame { seed, played, priors, values } in saved {
            going_on.append((
                seed,
                moves(&played)?,
                to_bytes(py, &priors)?,
                to_bytes(py, &values)?,
            ))?;
        }
        games.finished.iter().try_for_each(|game| finished.append(moves(game)?))?;
        Ok((going_on, finished, games.simulations))
    }

    /// Goes on from what `save` gave.
    fn restore(&self, saved: &Object<'_>) -> PyResult<()> {
        let (going_on, finished, simulations): (Vec<StoredGame>, Vec<StoredMoves>, u64) =
            pickles::read(Number(1), saved)?;
        let played =
            |(moves, policies): StoredMoves| Played { moves, policies: to_floats(&policies) };
        let game = |(seed, moves, priors, values): StoredGame| SavedGame {
            seed,
            played: played(moves),
            priors: to_floats(&priors),
            values: to_floats(&values),
        };
        let going_on: Vec<_> = going_on.into_iter().map(game).collect();
        let (finished, games) =
            (finished.into_iter().map(played).collect(), &mut *self.games.write()?);
        run_detached(saved.py(), None, |budget| {
            games.restore(&going_on, finished, simulations, budget).map_err(|error| match error {
                Error::Stopped(_) => error.into(),
                _ => pickles::damaged(error),
            })
        })?;
        self.simulations.store(simulations, Relaxed);
        Ok(())
    }
}

fn to_bytes<'py>(py: Python<'py>, numbers: &[f32]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, size_of_val(numbers), |bytes| {
        let slots = bytes.as_chunks_mut().0.iter_mut();
        slots.zip(numbers).for_each(|(slot, number)| *slot = number.to_le_bytes());
        Ok(())
    })
}

fn to_floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}
