//! The conventions for arguments, in one place.

use std::time::Duration;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PyString, PyTuple};
use pyo3::{Borrowed, intern};
use rand::SeedableRng;

use super::Object;
use super::errors::{InputError, describe, wrong_type};
use super::states::board_position::BoardPosition;
use crate::error::Number;
use crate::games::Rng;

const MAX_SECONDS: f64 = 1e9;

/// An integer argument: anything with `__index__` but a `bool`.
#[inline(always)]
pub fn integer(name: &str, value: &Object<'_>) -> PyResult<Number> {
    if value.is_exact_instance_of::<PyInt>()
        && let Ok(small) = value.extract::<i64>()
    {
        return Ok(Number(small.into()));
    }
    unusual_integer(name, value)
}

#[cold]
fn unusual_integer(name: &str, value: &Object<'_>) -> PyResult<Number> {
    let value = as_int(name, value)?;
    Ok(Number(match value.extract() {
        Ok(exact) => exact,
        Err(_) if value.lt(0)? => i128::MIN,
        Err(_) => i128::MAX,
    }))
}

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        integer("the value", &value)
    }
}

/// `value` as a plain `int`. It may be anything with `__index__` but a `bool`.
#[pyfunction]
pub fn as_int<'py>(name: &str, value: &Object<'py>) -> PyResult<Bound<'py, PyInt>> {
    let py = value.py();
    if let Ok(plain) = value.cast_exact::<PyInt>() {
        return Ok(plain.clone());
    }
    if value.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, "an integer", value));
    }
    match py.import(intern!(py, "_operator"))?.call_method1(intern!(py, "index"), (value,)) {
        Ok(index) => Ok(index.cast_into()?),
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            Err(wrong_type(name, "an integer", value))
        }
        Err(error) => Err(error),
    }
}

/// `value` as the integer setting `name`, which must be from `low` to `high`.
#[pyfunction]
pub fn checked_int(name: &str, value: &Object<'_>, low: i128, high: i128) -> PyResult<i128> {
    Ok(integer(name, value)?.within(name, low..=high)?)
}

/// A number argument: anything with `__float__` but a `bool`. Huge integers become infinite.
fn real(name: &str, value: &Object<'_>) -> PyResult<f64> {
    if value.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, "a number", value));
    }
    float(name, value)
}

/// [`real`] as the setting `name`, which must be from 0 to `most`.
pub fn real_up_to(name: &str, value: &Object<'_>, most: f64) -> PyResult<f64> {
    let number = real(name, value)?;
    if (0.0..=most).contains(&number) {
        return Ok(number);
    }
    Err(InputError::new_err(format!("{name} must be from 0 to {most}, not {}", describe(value))))
}

/// [`real`], but a `bool` counts as 0 or 1.
#[inline]
pub fn float(name: &str, value: &Object<'_>) -> PyResult<f64> {
    value.extract().or_else(|error: PyErr| {
        if error.is_instance_of::<PyOverflowError>(value.py()) {
            Ok(if value.lt(0)? { f64::NEG_INFINITY } else { f64::INFINITY })
        } else if error.is_instance_of::<PyTypeError>(value.py()) {
            Err(wrong_type(name, "a number", value))
        } else {
            Err(error)
        }
    })
}

/// A time limit in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Seconds(pub f64);

impl Seconds {
    /// Reads the argument `name`. `otherwise` ends the list of what is allowed.
    fn read(name: &str, value: &Object<'_>, otherwise: &str) -> PyResult<Self> {
        let seconds = real(name, value)?;
        if seconds > 0.0 && seconds <= MAX_SECONDS {
            return Ok(Self(seconds));
        }
        Err(InputError::new_err(format!(
            "{name} must be above 0 and at most {MAX_SECONDS:e}{otherwise}, not {}",
            describe(value)
        )))
    }

    /// The same as a `Duration`.
    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }
}

impl FromPyObject<'_, '_> for Seconds {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Self::read("seconds", &value, ", or None")
    }
}

/// `value` as a time limit in seconds, or `None` for no limit.
#[pyfunction]
pub fn checked_seconds(value: Option<Seconds>) -> Option<f64> {
    value.map(|seconds| seconds.0)
}

/// `value` as the time limit `name`, which cannot be `None`.
#[pyfunction]
pub fn checked_time(name: &str, value: &Object<'_>) -> PyResult<f64> {
    Ok(Seconds::read(name, value, "")?.0)
}

/// The seed of something random.
#[derive(Debug, Clone, Copy)]
pub struct Seed(pub u64);

impl Seed {
    /// The generator numbered `stream` of this seed, or with no seed an unpredictable one.
    pub fn rng(seed: Option<Self>, stream: u64) -> Rng {
        let Some(Self(seed)) = seed else { return rand::make_rng() };
        // Scrambled first, so that the streams of neighbouring seeds do not coincide.
        let scrambled: u64 = rand::RngExt::random(&mut Rng::seed_from_u64(seed));
        Rng::seed_from_u64(scrambled ^ stream)
    }
}

impl FromPyObject<'_, '_> for Seed {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(integer("seed", &value)?.within("seed", 0..=u64::MAX)?))
    }
}

/// A `True` or `False` argument, numpy's too.
#[inline]
pub fn flag(name: &str, value: &Object<'_>) -> PyResult<bool> {
    value.extract().map_err(|_| wrong_type(name, "True or False", value))
}

/// A text argument.
pub fn text<'a>(name: &str, value: &'a Object<'_>) -> PyResult<&'a str> {
    let text = value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?;
    text.to_str().map_err(|_| {
        InputError::new_err(format!("{name} must be valid Unicode, not {}", describe(value)))
    })
}

/// A text of one character.
pub fn character(name: &str, value: &Object<'_>) -> PyResult<char> {
    let mut characters = text(name, value)?.chars();
    characters.next().filter(|_| characters.next().is_none()).ok_or_else(|| {
        InputError::new_err(format!("{name} must be one character, not {}", describe(value)))
    })
}

/// A row and a column that may be off the board.
#[derive(Debug, Clone, Copy)]
pub struct Coordinates(pub Number, pub Number);

impl Coordinates {
    /// Reads a `BoardPosition`, or a tuple or list of two; `None` for anything else.
    #[inline]
    pub fn read(value: &Object<'_>) -> PyResult<Option<Self>> {
        let pair =
            |row, column| Ok(Some(Self(integer("the row", row)?, integer("the column", column)?)));
        if let Ok(tuple) = value.cast::<PyTuple>() {
            if tuple.len() == 2 {
                return pair(&*tuple.get_borrowed_item(0)?, &*tuple.get_borrowed_item(1)?);
            }
        } else if let Ok(position) = value.cast::<BoardPosition>() {
            let BoardPosition { row, column } = position.get();
            return pair(row.bind(value.py()), column.bind(value.py()));
        } else if let Ok(list) = value.cast::<PyList>()
            && list.len() == 2
        {
            return Self::read(&list.to_tuple());
        }
        Ok(None)
    }
}

impl FromPyObject<'_, '_> for Coordinates {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let refuse = || wrong_type("a position", "(row, column) or a BoardPosition", &value);
        Self::read(&value)?.ok_or_else(refuse)
    }
}
