//! The sandbox on Linux. Each `channel` is a socket's descriptor, which the function takes over.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::sandbox::supervisor::{self, Seat};

/// Confines this process, which has one thread. `supervise` is at the other end of `channel`.
#[pyfunction]
pub fn confine(readable: Vec<PathBuf>, writable: Vec<PathBuf>, channel: u16) -> io::Result<()> {
    crate::sandbox::confine(&readable, &writable, taken_over(channel))
}

/// Confines a process of root's, which has one thread, as a user that nobody else is.
#[pyfunction]
pub fn confine_as_user(user: u16) -> io::Result<()> {
    crate::sandbox::confine_as_user(user.into())
}

/// Judges the calls of a confined process group, in a thread that needs nothing of Python.
#[pyfunction]
pub fn supervise(
    channel: u16,
    group: i32,
    folders: Vec<PathBuf>,
    shared_memory: PathBuf,
    most_tasks: usize,
) -> io::Result<()> {
    supervisor::supervise(taken_over(channel), Seat { group, folders, shared_memory, most_tasks })
}

fn taken_over(channel: u16) -> OwnedFd {
    // SAFETY: Python passes a descriptor that it has detached from its socket.
    unsafe { OwnedFd::from_raw_fd(channel.into()) }
}
