//! Memory and threads, which the system may refuse. A refusal must never end the process.

pub mod memory;
pub mod threads;
