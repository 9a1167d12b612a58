//! Whole boards as nested lists and numpy arrays.

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};

use crate::bindings::Object;
use crate::bindings::arguments::integer;
use crate::bindings::errors::{InputError, wrong_type};
use crate::games::drop::Rules;
use crate::games::{BoardGame, Player};

const LONGEST_SIDE: usize = *Rules::SIDES.end() as usize;

/// The items of an iterable, refused as soon as there are more than any board's side has.
pub fn read_side<'py, T>(
    name: &str,
    items: &Object<'py>,
    read: impl Fn(&Object<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let iterator = items.try_iter().map_err(|_| wrong_type(name, "a sequence", items))?;
    let side: Vec<T> =
        iterator.take(LONGEST_SIDE + 1).map(|item| read(&item?)).collect::<PyResult<_>>()?;
    if side.len() > LONGEST_SIDE {
        return Err(InputError::new_err(format!("{name} must have at most {LONGEST_SIDE} items")));
    }
    Ok(side)
}

/// A user's grid by `[row][column]`.
pub fn read_grid<'py, T>(
    grid: &Object<'py>,
    read_cell: impl Fn(&Object<'py>) -> PyResult<T>,
) -> PyResult<Vec<Vec<T>>> {
    read_side("the grid", grid, |row| read_side("a row of the grid", row, &read_cell))
}

/// A cell of a user's grid that holds 0 or a player's number.
pub fn read_owner(cell: &Object<'_>, players: Player) -> PyResult<Player> {
    Ok(integer("a cell of the grid", cell)?.within("a cell of the grid", 0..=players)?)
}

/// The players' numbers by `[row][column]`.
pub fn to_lists<'py>(py: Python<'py>, game: &impl BoardGame) -> PyResult<Bound<'py, PyList>> {
    let shape = game.shape();
    let row = |row| PyList::new(py, (0..shape.columns).map(|column| game.owner((row, column))));
    PyList::new(py, (0..shape.rows).map(row).collect::<PyResult<Vec<_>>>()?)
}

/// [`to_lists`] as an `int8` array.
pub fn to_array<'py>(py: Python<'py>, game: &impl BoardGame) -> PyResult<Object<'py>> {
    let shape = game.shape();
    let owners: Vec<Player> = shape.cells().map(|cell| game.owner(cell)).collect();
    let arguments = ((shape.rows, shape.columns), "int8", PyByteArray::new(py, &owners));
    py.import("numpy")?.call_method1("ndarray", arguments)
}
