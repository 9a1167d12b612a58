//! The documented camelCase names. Members are written in snake_case and aliased here.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PySuper, PyType};

use super::board_position::BoardPosition;
use super::connect4::PyConnect4;
use super::game_board::BaseGameBoard;
use super::hex_state::HexState;
use crate::bindings::errors::InputTypeError;

/// A class that mirrors a documented API.
pub trait Documented: pyo3::PyTypeInfo {
    /// Its camelCase members.
    const CAMEL_CASE: &'static [&'static str];
}

fn snake_case(camel_case: &str) -> String {
    let spell =
        |c: char| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]);
    camel_case.chars().flat_map(spell).collect()
}

/// Binds both spellings to one descriptor, so that neither costs more to call.
pub fn add_camel_case(py: Python<'_>) -> PyResult<()> {
    fn add<T: Documented>(py: Python<'_>) -> PyResult<()> {
        let class = py.get_type::<T>();
        T::CAMEL_CASE
            .iter()
            .try_for_each(|&name| class.setattr(name, class.getattr(snake_case(name))?))
    }
    add::<BaseGameBoard>(py)?;
    add::<BoardPosition>(py)?;
    add::<HexState>(py)?;
    add::<PyConnect4>(py)
}

/// Makes an override of either spelling of each camelCase name in `names` override both.
///
/// Call it from `__init_subclass__`. "toString" also stands for `__str__`.
#[pyfunction]
pub fn mirror_spellings(cls: &Bound<'_, PyType>, names: Vec<String>) -> PyResult<()> {
    let namespaces =
        cls.mro().iter().map(|class| class.getattr("__dict__")).collect::<PyResult<Vec<_>>>()?;
    for name in names {
        let dunder = (name == "toString").then(|| "__str__".to_owned());
        let spellings: Vec<String> = [snake_case(&name), name].into_iter().chain(dunder).collect();
        // The nearest class that has any spelling decides; it may be a mixin.
        for namespace in &namespaces {
            let members: Vec<_> =
                spellings.iter().map(|name| namespace.get_item(name).ok()).collect();
            let Some(member) = members.iter().flatten().next() else { continue };
            for (missing, _) in spellings.iter().zip(&members).filter(|(_, own)| own.is_none()) {
                cls.setattr(missing, member)?;
            }
            break;
        }
    }
    Ok(())
}

/// The `__init_subclass__` of a documented class.
pub fn init_subclass<T: Documented>(
    cls: &Bound<'_, PyType>,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<()> {
    PySuper::new(&cls.py().get_type::<T>(), cls)?.call_method("__init_subclass__", (), keywords)?;
    mirror_spellings(cls, T::CAMEL_CASE.iter().map(|&name| name.into()).collect())
}

/// The value of an argument that has two names, of which a call may use one.
#[inline]
pub fn either<T>(names: [&str; 2], values: [Option<T>; 2]) -> PyResult<Option<T>> {
    match (names, values) {
        ([ours, documented], [Some(_), Some(_)]) => Err(InputTypeError::new_err(format!(
            "{ours} and {documented} are one argument: give only one of them"
        ))),
        (_, [ours, documented]) => Ok(ours.or(documented)),
    }
}
