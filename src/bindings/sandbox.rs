//! The sandbox on Linux. Each `channel` is a socket's descriptor, which the callee takes over.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::sandbox::{self, supervisor};

/// Filters this process, which has one thread. A `Supervisor` is at the other end of `channel`.
#[pyfunction]
pub fn filter_calls(channel: u16) -> io::Result<()> {
    sandbox::filter_calls(taken_over(channel))
}

/// Keeps this process, which has one thread, to these files and folders.
#[pyfunction]
pub fn restrict_files(readable: Vec<PathBuf>, writable: Vec<PathBuf>) -> io::Result<()> {
    sandbox::restrict_files(&readable, &writable)
}

/// Confines a process of root's, which has one thread, as a user that nobody else is.
#[pyfunction]
pub fn confine_as_user(user: u16) -> io::Result<()> {
    sandbox::confine_as_user(user.into())
}

/// Judges the calls of filtered processes, in a thread that needs nothing of Python.
#[pyclass(frozen, module = "linkstone._native")]
pub struct Supervisor(supervisor::Supervisor);

#[pymethods]
impl Supervisor {
    #[new]
    fn new(channel: u16, forker: Option<u32>) -> io::Result<Self> {
        supervisor::Supervisor::start(taken_over(channel), forker).map(Self)
    }

    /// Serves the bot of a process group.
    fn admit(&self, group: i32, folders: Vec<PathBuf>, shared_memory: PathBuf, most_tasks: usize) {
        self.0.admit(supervisor::Seat { group, folders, shared_memory, most_tasks });
    }

    /// Forgets it.
    fn dismiss(&self, group: i32) {
        self.0.dismiss(group);
    }
}

fn taken_over(channel: u16) -> OwnedFd {
    // SAFETY: Python passes a descriptor that it has detached from its socket.
    unsafe { OwnedFd::from_raw_fd(channel.into()) }
}
