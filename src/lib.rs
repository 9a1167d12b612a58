//! The engine of the `linkstone` Python package: Connect Four, ConnectX and Hex.
//!
//! Each module uses only those listed before it: [`error`], [`games`], [`search`], [`batch`], and the
//! bindings, which alone know of Python.

pub mod batch;
pub mod error;
pub mod experts;
pub mod games;
pub mod search;

#[cfg(feature = "python")]
mod bindings;
