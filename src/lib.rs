//! The engine of the `linkstone` Python package: Connect Four, ConnectX and Hex.
//!
//! Each module uses only those listed before it: [`error`], [`system`], [`games`], [`search`],
//! [`experts`], [`batch`], and the bindings, which alone know of Python. `sandbox` uses only [`system`].

pub mod batch;
pub mod error;
pub mod experts;
pub mod games;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod sandbox;
pub mod search;
pub mod system;

#[cfg(feature = "python")]
mod bindings;
