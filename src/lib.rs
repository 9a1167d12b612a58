//! The engine of the `linkstone` Python package: Connect Four, ConnectX and Hex.
//!
//! Each module uses only those listed before it: [`error`], [`system`], [`games`], [`search`],
//! [`experts`], [`batch`], and the bindings, which alone know of Python.

pub mod batch;
pub mod error;
pub mod experts;
pub mod games;
pub mod search;
pub mod system;

#[cfg(feature = "python")]
mod bindings;
