//! The classes `Solver` and `Solution`, and the functions `solve` and `analyze`.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, intern};

use super::arguments::{Flag, Seconds, integer};
use super::display;
use super::errors::{PICKLE_VERSION, check_pickle_version, wrong_type};
use super::interrupts::run_detached;
use super::native::{narrowest, require_own_rules};
use crate::error::{Number, Result};
use crate::experts::{Settings, Solution, Solver};
use crate::games::{AnyState, Move, Player};
use crate::search::Budget;

/// How often a thread that waits for a solver looks again.
const WAITING_PERIOD: Duration = Duration::from_micros(200);

/// The proved result of a position, or in `analyze` of one move in it.
///
/// Solutions are equal when `won_by`, `move`, `plies` and `score` are.
///
/// >>> solution = solve(Connect4().after_moves("3 3 4 4"))
/// >>> solution.won_by, solution.move, solution.plies, solution.score
/// (1, 2, 3, 18)
#[pyclass(module = "linkstone", name = "Solution", frozen, get_all, eq, hash)]
pub struct PySolution {
    /// A copy of the state that was solved or analysed.
    state: Py<PyAny>,
    /// The player who wins with perfect play, or `None` for a draw.
    won_by: Option<Player>,
    /// A move that gets this result, or `None` if the game is over.
    r#move: Option<Move>,
    /// How many moves are left, `move` included, if the winner hurries and the loser holds out.
    ///
    /// It is `None` in Hex.
    plies: Option<usize>,
    /// The positions searched. It is 0 if the book or the board told at once.
    nodes: u64,
    /// The result for the player to move: 0 is a draw, a win is positive and a loss negative.
    ///
    /// In a drop game its size is `(cells + 1) // 2 + 1` less the winner's tokens at the end, so a
    /// quicker win scores more. In Hex it is 1 or -1.
    score: i32,
}

type Fields = (Option<Player>, Option<Move>, Option<usize>, i32);

impl PySolution {
    fn new(state: &Bound<'_, PyAny>, solution: Solution) -> PyResult<Self> {
        let Solution { winner, best, plies, nodes, score } = solution;
        let state = state.call_method0(intern!(state.py(), "copy"))?.unbind();
        Ok(Self { state, won_by: winner, r#move: best, plies, nodes, score })
    }

    fn fields(&self) -> Fields {
        (self.won_by, self.r#move, self.plies, self.score)
    }
}

impl PartialEq for PySolution {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl std::hash::Hash for PySolution {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.fields().hash(hasher);
    }
}

#[pymethods]
impl PySolution {
    fn _repr_svg_(slf: &Bound<'_, Self>) -> PyResult<String> {
        display::draw(slf, "svg")
    }

    fn _repr_html_(slf: &Bound<'_, Self>) -> PyResult<String> {
        display::draw(slf, "html")
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let template = "<Solution won_by={} move={} plies={} score={}>".into_pyobject(py)?;
        template.call_method1("format", self.fields())?.extract()
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let arguments = (PICKLE_VERSION, (&slf.get().state, slf.get().fields(), slf.get().nodes));
        (slf.get_type().getattr("_restore")?, arguments).into_bound_py_any(slf.py())
    }

    #[classmethod]
    fn _restore(
        _cls: &Bound<'_, PyType>,
        version: Number,
        solution: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        check_pickle_version(version)?;
        let (state, (won_by, r#move, plies, score), nodes): (Py<PyAny>, Fields, u64) =
            solution.extract()?;
        Ok(Self { state, won_by, r#move, plies, nodes, score })
    }
}

/// Finds the result of perfect play in games of two players, and remembers what it has proved.
///
/// Its table takes up to `memory_mb` megabytes, as it needs them; `threads` share one search. With
/// `book=False` it searches even the openings of 7×6. It can be used for any game and from any
/// thread: calls take turns. A copy or a pickle keeps the settings but not the table.
///
/// >>> Solver().score(Connect4())
/// 1
/// >>> Solver().solve(GameBoard(4, 6))
/// <Solution won_by=2 move=2 plies=24 score=-1>
#[pyclass(module = "linkstone", name = "Solver", frozen)]
pub struct PySolver {
    settings: Settings,
    solver: Mutex<Solver>,
}

fn read_memory(value: &Bound<'_, PyAny>) -> PyResult<usize> {
    Ok(integer("memory_mb", value)?.within("memory_mb", Settings::MEMORY_MB)?)
}

/// The argument `threads`.
pub fn read_threads(value: &Bound<'_, PyAny>) -> PyResult<usize> {
    Ok(integer("threads", value)?.within("threads", Settings::THREADS)?)
}

fn read_book(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    value.extract().map(|Flag(book)| book).map_err(|_| wrong_type("book", "True or False", value))
}

/// Runs `work` on the position in a Python state, without the GIL.
fn run<T: Send>(
    state: &Bound<'_, PyAny>,
    seconds: Option<Seconds>,
    work: impl Send + FnOnce(&AnyState, &mut Budget) -> Result<T>,
) -> PyResult<T> {
    let position = narrowest(&require_own_rules(state, "the solver")?)?;
    run_detached(state.py(), seconds.map(Seconds::duration), |budget| work(&position, budget))
}

fn by_move<'py>(
    state: &Bound<'py, PyAny>,
    solutions: Vec<Solution>,
) -> PyResult<Bound<'py, PyDict>> {
    let moves = PyDict::new(state.py());
    for solution in solutions {
        moves.set_item(solution.best, PySolution::new(state, solution)?)?;
    }
    Ok(moves)
}

impl PySolver {
    /// Waits for other threads' calls to end, but not past the time limit or Ctrl-C.
    fn take_turn(&self, budget: &mut Budget) -> Result<MutexGuard<'_, Solver>> {
        loop {
            match self.solver.try_lock() {
                Ok(solver) => return Ok(solver),
                // A table holds only finished proofs, however a search ended.
                Err(TryLockError::Poisoned(solver)) => return Ok(solver.into_inner()),
                Err(TryLockError::WouldBlock) => budget.check()?,
            }
            std::thread::sleep(WAITING_PERIOD);
        }
    }
}

#[pymethods]
impl PySolver {
    #[new]
    #[pyo3(signature = (memory_mb=64, threads=1, book=true))]
    fn new(
        #[pyo3(from_py_with = read_memory)] memory_mb: usize,
        #[pyo3(from_py_with = read_threads)] threads: usize,
        #[pyo3(from_py_with = read_book)] book: bool,
    ) -> Self {
        let settings = Settings { memory_mb, threads, book, ..Settings::default() };
        Self { settings, solver: Mutex::new(Solver::new(settings)) }
    }

    /// The most memory that the table takes, in megabytes.
    #[getter]
    fn memory_mb(&self) -> usize {
        self.settings.memory_mb
    }

    /// How many threads share a search.
    #[getter]
    fn threads(&self) -> usize {
        self.settings.threads
    }

    /// Whether openings are looked up.
    #[getter]
    fn book(&self) -> bool {
        self.settings.book
    }

    /// Returns the `Solution` of `state`. If `seconds` run out first, raises `TimeoutError`.
    ///
    /// Of equally good columns it names the one nearest the middle, and of two such the left.
    #[pyo3(signature = (state, seconds=None))]
    fn solve(&self, state: &Bound<'_, PyAny>, seconds: Option<Seconds>) -> PyResult<PySolution> {
        run(state, seconds, |state, budget| self.take_turn(budget)?.solve(state, budget))
            .and_then(|solution| PySolution::new(state, solution))
    }

    /// Returns `solve(state).score`, sooner, since it does not look for the move.
    #[pyo3(signature = (state, seconds=None))]
    fn score(&self, state: &Bound<'_, PyAny>, seconds: Option<Seconds>) -> PyResult<i32> {
        run(state, seconds, |state, budget| self.take_turn(budget)?.score(state, budget))
    }

    /// Returns a `Solution` for each legal move, in order, scored for the player to move in `state`.
    ///
    /// >>> [solution.score for solution in Solver().analyze(Connect4()).values()]
    /// [-2, -1, 0, 1, 0, -1, -2]
    #[pyo3(signature = (state, seconds=None))]
    fn analyze<'py>(
        &self,
        state: &Bound<'py, PyAny>,
        seconds: Option<Seconds>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let solutions =
            run(state, seconds, |state, budget| self.take_turn(budget)?.analyze(state, budget))?;
        by_move(state, solutions)
    }

    /// Forgets all that it has proved.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        run_detached(py, None, |budget| self.take_turn(budget).map(|mut solver| solver.clear()))
    }

    fn __repr__(&self) -> String {
        let Settings { memory_mb, threads, book, .. } = self.settings;
        let book = if book { "True" } else { "False" };
        format!("Solver(memory_mb={memory_mb}, threads={threads}, book={book})")
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let Settings { memory_mb, threads, book, .. } = slf.get().settings;
        let arguments = (PICKLE_VERSION, (memory_mb, threads, book));
        (slf.get_type().getattr("_restore")?, arguments).into_bound_py_any(slf.py())
    }

    #[classmethod]
    fn _restore<'py>(
        cls: &Bound<'py, PyType>,
        version: Number,
        settings: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        check_pickle_version(version)?;
        cls.call1(settings.cast::<PyTuple>()?)
    }
}

/// Solvers for callers that must not wait for each other: each gets an idle one, or a new one.
pub struct Pool {
    settings: Settings,
    idle: Mutex<Vec<Solver>>,
}

impl Pool {
    /// A pool with no solver yet.
    pub fn new(settings: Settings) -> Self {
        Self { settings, idle: Mutex::default() }
    }

    /// Lends a solver to `work`.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Solver) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let solver = idle().pop();
        let mut solver = solver.unwrap_or_else(|| Solver::new(self.settings));
        let result = work(&mut solver);
        idle().push(solver);
        result
    }
}

static DEFAULT: LazyLock<Pool> = LazyLock::new(|| Pool::new(Settings::default()));

/// Returns the `Solution` of `state`, from a default `Solver`.
///
/// >>> solve(Connect4())
/// <Solution won_by=1 move=3 plies=41 score=1>
#[pyfunction]
#[pyo3(signature = (state, seconds=None))]
pub fn solve(state: &Bound<'_, PyAny>, seconds: Option<Seconds>) -> PyResult<PySolution> {
    run(state, seconds, |state, budget| DEFAULT.lend(|solver| solver.solve(state, budget)))
        .and_then(|solution| PySolution::new(state, solution))
}

/// Returns a `Solution` for each legal move, from a default `Solver`.
///
/// >>> analyze(Connect4())[0]
/// <Solution won_by=2 move=0 plies=40 score=-2>
#[pyfunction]
#[pyo3(signature = (state, seconds=None))]
pub fn analyze<'py>(
    state: &Bound<'py, PyAny>,
    seconds: Option<Seconds>,
) -> PyResult<Bound<'py, PyDict>> {
    let solutions =
        run(state, seconds, |state, budget| DEFAULT.lend(|solver| solver.analyze(state, budget)))?;
    by_move(state, solutions)
}
