//! Our errors as Python exceptions.

use pyo3::exceptions::{PyIndexError, PyKeyboardInterrupt, PyMemoryError, PyTimeoutError};
use pyo3::import_exception;
use pyo3::prelude::*;

use super::Object;
use crate::batch::RefusedMove;
use crate::error::{Error, MoveError, Stop, excerpt};

import_exception!(linkstone._errors, InputError);
import_exception!(linkstone._errors, InputTypeError);
import_exception!(linkstone._errors, InvalidMoveError);
import_exception!(linkstone._errors, ColumnFullError);
import_exception!(linkstone._errors, GameOverError);

impl From<MoveError> for PyErr {
    fn from(error: MoveError) -> Self {
        let message = error.to_string();
        match error {
            MoveError::ColumnFull(_) => ColumnFullError::new_err(message),
            MoveError::GameOver(_) => GameOverError::new_err(message),
            _ => InvalidMoveError::new_err(message),
        }
    }
}

impl From<RefusedMove> for PyErr {
    fn from(refused: RefusedMove) -> Self {
        let message = refused.to_string();
        Python::attach(|py| Self::from_type(Self::from(refused.error).get_type(py), message))
    }
}

impl From<Stop> for PyErr {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::OutOfTime => PyTimeoutError::new_err(stop.to_string()),
            Stop::Interrupted => PyKeyboardInterrupt::new_err(()),
            Stop::OutOfMemory => PyMemoryError::new_err(stop.to_string()),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Move(error) => error.into(),
            Error::OffBoard(message) => PyIndexError::new_err(message),
            Error::Invalid(message) => InputError::new_err(message),
            Error::NoTable(_) => PyMemoryError::new_err(error.to_string()),
            Error::Stopped(stop) => stop.into(),
        }
    }
}

/// A user's value as a message shows it.
pub fn describe(value: &Object<'_>) -> String {
    value
        .repr()
        .map_or_else(|_| "an unprintable value".into(), |text| excerpt(&text.to_string_lossy()))
}

/// The `TypeError` for `value` given as `name`.
#[cold]
pub fn wrong_type(name: &str, expected: &str, value: &Object<'_>) -> PyErr {
    let kind = value.get_type().name().map_or_else(|_| "?".into(), |name| name.to_string());
    InputTypeError::new_err(format!("{name} must be {expected}, not {} ({kind})", describe(value)))
}
