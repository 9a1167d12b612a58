//! What `PuctBot` and `SelfPlay` ask of a user's network.

use numpy::prelude::*;
use numpy::{PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::arrays::{Output, as_array, in_rows, wrong_shape};
use crate::bindings::Object;
use crate::bindings::errors::{InputError, InputTypeError, wrong_type};
use crate::error::Number;
use crate::games::planes::Dimensions;
use crate::search::puct::{Evaluations, PuctSettings};

/// Refuses a network that cannot be called.
pub fn check_network(network: &Object<'_>) -> PyResult<()> {
    let expected = "a function from observations to (priors, values)";
    network.is_callable().then_some(()).ok_or_else(|| wrong_type("network", expected, network))
}

/// Checks a user's number of simulations.
pub fn read_simulations(simulations: Number) -> PyResult<u32> {
    Ok(simulations.within("simulations", 1..=PuctSettings::MAX_SIMULATIONS)?)
}

/// Calls the network with the `size` observations that `write` makes, and has `take` use its answer.
pub fn ask(
    network: &Object<'_>,
    (size, dimensions): (usize, Dimensions),
    write: impl FnOnce(&mut [i8]),
    take: impl FnOnce(&Evaluations),
) -> PyResult<()> {
    let mut observations = Output::new(network.py(), dimensions.observations(size))?;
    write(observations.as_slice());
    let (answer, moves) = (&network.call1((observations.finish(),))?, dimensions.moves);
    let is_sequence = answer.is_instance_of::<PyTuple>() || answer.is_instance_of::<PyList>();
    if !is_sequence || answer.len()? != 2 {
        return Err(wrong_type("the network's result", "a pair (priors, values)", answer));
    }
    let (priors, values) = (as_array(&answer.get_item(0)?)?, as_array(&answer.get_item(1)?)?);
    if priors.shape() != [size, moves] {
        if values.shape() == [size, moves] {
            let message = "the network must return (priors, values), not (values, priors)";
            return Err(InputError::new_err(message));
        }
        let expected = format!("({size}, {moves}), a row of num_moves for each observation");
        return Err(wrong_shape("the network's priors", &expected, &priors));
    }
    if values.shape() != [size] && values.shape() != [size, 1] {
        return Err(wrong_shape("the network's values", &format!("({size},)"), &values));
    }
    let (priors, values) = (read_reals("priors", &priors)?, read_reals("values", &values)?);
    take(&Evaluations::new(priors.as_slice()?, values.as_slice()?)?);
    Ok(())
}

fn read_reals<'py>(
    name: &str,
    array: &Bound<'py, PyUntypedArray>,
) -> PyResult<PyReadonlyArrayDyn<'py, f32>> {
    let (py, dtype) = (array.py(), array.dtype());
    // Asking numpy admits the types that frameworks add to it, such as bfloat16.
    let can_cast = || {
        let arguments = (&dtype, numpy::dtype::<f32>(py), "same_kind");
        py.import("numpy")?.call_method1("can_cast", arguments)?.is_truthy()
    };
    if dtype.kind() != b'f' && !can_cast()? {
        let message = format!("the network's {name} must be real numbers, not {dtype}");
        return Err(InputTypeError::new_err(message));
    }
    in_rows(array)
}
