//! The processor, and the memory and threads that the system may refuse. A refusal must never end
//! the process.

pub mod instructions;
pub mod memory;
pub mod processor;
pub mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even if a thread panicked while it held it: that panic is reported by itself.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
