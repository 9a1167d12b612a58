//! Confines a process on Linux, with no need for root. Python decides what it may reach.
//!
//! Landlock limits the files that it opens. A seccomp [`filter`] refuses what Landlock leaves, such
//! as the network. A few calls are harmless or not by an argument that a filter cannot judge: the
//! kernel passes those to a [`supervisor`] in the referee's process.

mod caller;
mod filter;
mod listener;
pub mod supervisor;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus,
    Scope, path_beneath_rules,
};
use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use self::listener::Listener;

/// What an older kernel lacks of this, the filter makes up for.
const LANDLOCK: ABI = ABI::V6;

/// Puts the only thread of this process under the filter, and tells its supervisor over `channel`.
pub fn filter_calls(channel: OwnedFd) -> io::Result<()> {
    give_up_privileges(None)?;
    Listener::install(&filter::supervised())?.send(channel)
}

/// Keeps the only thread of this process to these files and folders.
pub fn restrict_files(readable: &[PathBuf], writable: &[PathBuf]) -> io::Result<()> {
    if apply_landlock(readable, writable).map_err(io::Error::other)? == RulesetStatus::NotEnforced {
        return Err(io::Error::other("this Linux has no Landlock, which came with version 5.13"));
    }
    Ok(())
}

/// Confines a process of root's without Landlock. Its new user id does the supervisor's work too.
pub fn confine_as_user(user: u32) -> io::Result<()> {
    give_up_privileges(Some(user))?;
    filter::install(&filter::unsupervised(), 0).map(drop)
}

fn apply_landlock(
    readable: &[PathBuf],
    writable: &[PathBuf],
) -> Result<RulesetStatus, RulesetError> {
    let restricted = Ruleset::default()
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(LANDLOCK)))?
        .restrict_self()?;
    Ok(restricted.ruleset)
}

fn give_up_privileges(user: Option<u32>) -> io::Result<()> {
    thread::set_no_new_privs(true)?;
    if geteuid().is_root() {
        // This ends at the last capability, or at once in a container that does not allow it.
        // `no_new_privs` alone keeps a program from gaining any.
        let mut each = (0..u64::BITS).map(|bit| CapabilitySet::from_bits_retain(1 << bit));
        let _ = each.try_for_each(thread::remove_capability_from_bounding_set);
    }
    if let Some(id) = user {
        let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(group, group, group)?;
        thread::set_thread_res_uid(user, user, user)?;
    }
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(thread::set_capabilities(None, sets)?)
}
