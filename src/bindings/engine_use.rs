//! Notes, or refuses, the uses of the engine that a teacher cares about.
//!
//! The settings are in the environment, so that child processes and second copies of this module
//! inherit them. `LINKSTONE_FORBID` lists words, between commas. `LINKSTONE_USED` names a folder,
//! in which a word's first use leaves an empty file of that name.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{env, fs, path};

use pyo3::exceptions::PyPermissionError;
use pyo3::prelude::*;

/// A part of the engine that a teacher may forbid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EnginePart {
    Experts,
    Searches,
}

struct Watch {
    forbidden: Vec<EnginePart>,
    /// The parts that have left their files.
    noted: Vec<EnginePart>,
    folders: Vec<PathBuf>,
}

/// Locked only by a thread that holds the GIL, so that a fork never finds it locked.
static WATCH: Mutex<Watch> =
    Mutex::new(Watch { forbidden: Vec::new(), noted: Vec::new(), folders: Vec::new() });

impl EnginePart {
    fn word(self) -> &'static str {
        match self {
            Self::Experts => "experts",
            Self::Searches => "searches",
        }
    }

    fn members(self) -> &'static str {
        match self {
            Self::Experts => {
                "whatever solves or knows the games: Solver, solve, analyze, review, \
                              ExpertBot, estimate, HexAnalysis and all that is built on them"
            }
            Self::Searches => {
                "the ready-made searches: AlphaBetaBot, MctsBot, PuctBot and SelfPlay"
            }
        }
    }

    /// Call this before the part does any work for Python.
    pub fn note_use(self, _gil: Python<'_>) -> PyResult<()> {
        let mut watch = WATCH.lock().unwrap_or_else(PoisonError::into_inner);
        let is_forbidden = watch.forbidden.contains(&self);
        if !watch.noted.contains(&self) {
            // A folder that is gone must not stop a search that is allowed.
            for folder in &watch.folders {
                let _ = fs::File::create_new(folder.join(self.word()));
            }
            watch.noted.extend((!is_forbidden).then_some(self));
        }
        if !is_forbidden {
            return Ok(());
        }
        Err(PyPermissionError::new_err(format!(
            "linkstone's \"{}\" are forbidden here, so choose the move with code of your own. That \
             word covers {}",
            self.word(),
            self.members()
        )))
    }
}

/// Reads `LINKSTONE_FORBID` and `LINKSTONE_USED` again. What was forbidden or watched stays so.
#[pyfunction]
pub fn watch_engine_use(_gil: Python<'_>) {
    let mut watch = WATCH.lock().unwrap_or_else(PoisonError::into_inner);
    let words = env::var_os("LINKSTONE_FORBID").unwrap_or_default();
    for part in [EnginePart::Experts, EnginePart::Searches] {
        if words.to_string_lossy().split(',').any(|word| word.trim() == part.word()) {
            watch.forbidden.push(part);
        }
    }
    // Absolute, since a bot may change the current folder.
    watch.folders.extend(env::var_os("LINKSTONE_USED").and_then(|name| path::absolute(name).ok()));
    watch.noted.clear();
}
