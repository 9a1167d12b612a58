//! Judges the calls of bots that their filter cannot.
//!
//! Another thread of the caller can change what a pointer leads to at any moment. So a call with a
//! path is either done here, on a file that was checked after it was opened, or left to Landlock.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use libc::{AT_FDCWD, c_long, seccomp_notif};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::{Pid, Signal, kill_process};

use super::caller::Caller;
use super::filter::ON_A_PROCESS;
use super::listener::{Answer, Listener};
use crate::system::lock;

const SHARED_MEMORY: &str = "/dev/shm";
const FACTS_OF_A_PROCESS: [&str; 10] =
    ["stat", "statm", "status", "maps", "cmdline", "cgroup", "mountinfo", "limits", "fd", "task"];
const ANY_LENGTH: usize = usize::MAX;
/// Where the path is in a `sockaddr_un`, and the flags in the kernel's `sigaction`.
const SOCKET_PATH_OFFSET: u64 = 2;
const SIGNAL_FLAGS_OFFSET: u64 = 8;

/// What is one bot's own.
pub struct Seat {
    /// The process group, which none of its processes can leave.
    pub group: i32,
    /// The folders that it may write, as paths without links.
    pub folders: Vec<PathBuf>,
    /// The folder that stands in for `/dev/shm`, which would be common to all bots.
    pub shared_memory: PathBuf,
    /// How many processes and threads it may have at once.
    pub most_tasks: usize,
}

/// A seat in use.
struct Taken {
    seat: Seat,
    /// Those at the last count, and all that have started since.
    tasks: usize,
}

/// A thread that serves all processes under one filter, and ends when they have.
pub struct Supervisor {
    seats: Arc<Mutex<Vec<Taken>>>,
}

impl Supervisor {
    /// Waits at `channel` for the filter. The process `forker` starts the bots, and is trusted.
    pub fn start(channel: OwnedFd, forker: Option<u32>) -> io::Result<Self> {
        let supervisor = Self { seats: Arc::default() };
        let seats = Arc::clone(&supervisor.seats);
        std::thread::Builder::new().spawn(move || {
            let Some(listener) = Listener::receive(channel) else { return };
            listener.take_turns();
            while let Some(call) = listener.next_call() {
                let is_trusted = Some(call.pid) == forker;
                let answer =
                    if is_trusted { Ok(Answer::Proceed) } else { judge(&seats, &listener, &call) };
                listener.answer(&call, answer);
            }
        })?;
        Ok(supervisor)
    }

    /// Serves a further bot. Until then its processes may open files, and no more.
    pub fn admit(&self, seat: Seat) {
        lock(&self.seats).push(Taken { seat, tasks: 1 });
    }

    /// Forgets the bot of a process group.
    pub fn dismiss(&self, group: i32) {
        lock(&self.seats).retain(|taken| taken.seat.group != group);
    }
}

fn judge(
    seats: &Mutex<Vec<Taken>>,
    listener: &Listener,
    call: &seccomp_notif,
) -> io::Result<Answer> {
    let (group, mut seats) = (group_of(call.pid as i32)?, lock(seats));
    let Some(taken) = seats.iter_mut().find(|taken| taken.seat.group == group) else {
        let is_opening = modern_form(call).0 == libc::SYS_openat;
        return if is_opening { Ok(Answer::Proceed) } else { Err(Errno::PERM.into()) };
    };
    Hearing { listener, seat: &taken.seat, tasks: &mut taken.tasks }.judge(call)
}

fn group_of(process: i32) -> io::Result<i32> {
    // rustix's `getpgid` assumes a group, and the kernel's own threads have none.
    // SAFETY: it takes a number, and touches no memory.
    match unsafe { libc::getpgid(process) } {
        -1 => Err(io::Error::last_os_error()),
        group => Ok(group),
    }
}

/// What it takes to judge one bot's call.
struct Hearing<'a> {
    listener: &'a Listener,
    seat: &'a Seat,
    tasks: &'a mut usize,
}

impl Hearing<'_> {
    fn judge(&mut self, call: &seccomp_notif) -> io::Result<Answer> {
        let (number, [a, b, c, d, ..]) = modern_form(call);
        match number {
            libc::SYS_clone => return self.start_task(),
            // It seems to succeed, and all that a bot starts stays in its process group.
            libc::SYS_setpgid => return Ok(Answer::Done(0)),
            libc::SYS_kill => return self.kill(a as i32, b as i32),
            _ if ON_A_PROCESS.contains(&number) => return self.on_own_process(a as i32),
            _ => {}
        }
        let caller = match Caller::new(call.pid) {
            // A process may forbid others its memory, and must still be able to open its files.
            Err(_) if number == libc::SYS_openat => return Ok(Answer::Proceed),
            caller => caller?,
        };
        self.listener.require_waiting(call)?;
        let path = |address| caller.path(address, ANY_LENGTH);
        let shared = |address| path(address).ok().and_then(|path| self.in_shared_memory(&path));
        match number {
            libc::SYS_fchmod => self.change_mode(&caller.descriptor(a as i32), b)?,
            libc::SYS_fchmodat => self.change_mode(&caller.resolved(a as i32, &path(b)?), c)?,
            libc::SYS_utimensat if b == 0 => {
                self.change_times(&caller.descriptor(a as i32), times(&caller, c)?, 0)?;
            }
            libc::SYS_utimensat => {
                self.change_times(&caller.resolved(a as i32, &path(b)?), times(&caller, c)?, d)?;
            }
            libc::SYS_connect => self.connect(call, &caller)?,
            libc::SYS_openat => {
                let flags = OFlags::from_bits_retain(c as u32);
                let Some(file) = self.open(&path(b)?, flags, call.pid)? else {
                    return Ok(Answer::Proceed);
                };
                let number = self.listener.hand_over(call, file, None, c as i32)?;
                return Ok(Answer::Done(number.into()));
            }
            libc::SYS_linkat => {
                let Some((old, new)) = shared(b).zip(shared(d)) else { return Ok(Answer::Proceed) };
                fs::hard_link(old, new)?;
            }
            libc::SYS_unlinkat => {
                let Some(file) = shared(b) else { return Ok(Answer::Proceed) };
                fs::remove_file(file)?;
            }
            libc::SYS_rt_sigaction => {
                restart_after_signal(&caller, b);
                return Ok(Answer::Proceed);
            }
            _ => return Err(Errno::PERM.into()),
        }
        Ok(Answer::Done(0))
    }

    fn start_task(&mut self) -> io::Result<Answer> {
        if *self.tasks >= self.seat.most_tasks {
            let processes = fs::read_dir("/proc")?.flatten();
            *self.tasks = processes
                .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
                .filter(|&process| self.on_own_process(process).is_ok())
                .filter_map(|process| fs::read_dir(format!("/proc/{process}/task")).ok())
                .map(Iterator::count)
                .sum();
        }
        if *self.tasks >= self.seat.most_tasks {
            return Err(Errno::AGAIN.into());
        }
        *self.tasks += 1;
        Ok(Answer::Proceed)
    }

    fn on_own_process(&self, process: i32) -> io::Result<Answer> {
        if process <= 0 || group_of(process)? != self.seat.group {
            return Err(Errno::PERM.into());
        }
        Ok(Answer::Proceed)
    }

    fn kill(&self, target: i32, signal: i32) -> io::Result<Answer> {
        if target == 0 || target == -self.seat.group {
            return Ok(Answer::Proceed);
        }
        let answer = self.on_own_process(target.saturating_abs())?;
        // A child has been left to believe that it leads a group. The signal goes to that child.
        let Some(child) = Pid::from_raw(-target.min(0)) else { return Ok(answer) };
        kill_process(child, Signal::from_named_raw(signal).ok_or(Errno::INVAL)?)?;
        Ok(Answer::Done(0))
    }

    /// Runs `action` on a path that stays with the file, if that is inside the bot's folders.
    fn on_own_file(
        &self,
        path: &Path,
        flags: OFlags,
        action: impl FnOnce(&str) -> rustix::io::Result<()>,
    ) -> io::Result<()> {
        let file = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let pinned = format!("/proc/self/fd/{}", file.as_raw_fd());
        let place = fs::read_link(&pinned)?;
        if !self.seat.folders.iter().any(|folder| place.starts_with(folder)) {
            return Err(Errno::PERM.into());
        }
        Ok(action(&pinned)?)
    }

    fn change_mode(&self, path: &Path, mode: u64) -> io::Result<()> {
        let mode = Mode::from_bits_retain(mode as u32) & (Mode::RWXU | Mode::RWXG | Mode::RWXO);
        self.on_own_file(path, OFlags::empty(), |file| rustix::fs::chmod(file, mode))
    }

    fn change_times(&self, path: &Path, times: Timestamps, flags: u64) -> io::Result<()> {
        let is_of_link = flags as i32 & libc::AT_SYMLINK_NOFOLLOW != 0;
        let flags = if is_of_link { OFlags::NOFOLLOW } else { OFlags::empty() };
        self.on_own_file(path, flags, |file| {
            rustix::fs::utimensat(CWD, file, &times, AtFlags::empty())
        })
    }

    /// Swaps the caller's socket for one that is connected, as `multiprocessing`'s servers need.
    fn connect(&self, call: &seccomp_notif, caller: &Caller) -> io::Result<()> {
        let [number, address, length, ..] = call.data.args;
        let length = u64::from(length as u32).saturating_sub(SOCKET_PATH_OFFSET);
        let path = caller.path(address.wrapping_add(SOCKET_PATH_OFFSET), length as usize)?;
        if path.as_os_str().is_empty() {
            return Err(Errno::PERM.into()); // An abstract address, which belongs to no folder.
        }
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK; // This thread must never wait.
        let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
        self.on_own_file(&caller.resolved(AT_FDCWD, &path), OFlags::empty(), |file| {
            net::connect(&socket, &SocketAddrUnix::new(file)?)
        })?;
        let flags = caller.open_flags(number as i32)?;
        rustix::io::ioctl_fionbio(&socket, flags & libc::O_NONBLOCK != 0)?;
        self.listener.hand_over(call, socket, Some(number as u32), flags).map(drop)
    }

    /// Opens a file that is the bot's own though Landlock cannot know it, and else returns `None`.
    fn open(&self, path: &Path, flags: OFlags, thread: u32) -> io::Result<Option<OwnedFd>> {
        let (file, flags) = if let Some(file) = self.in_shared_memory(path) {
            fs::create_dir_all(&self.seat.shared_memory)?;
            (file, flags & (OFlags::RWMODE | OFlags::CREATE | OFlags::EXCL | OFlags::TRUNC))
        } else if let Some(file) = self.about_own_process(path, thread) {
            (file, OFlags::RDONLY)
        } else {
            return Ok(None);
        };
        Ok(Some(rustix::fs::open(file, flags | OFlags::CLOEXEC, Mode::RUSR | Mode::WUSR)?))
    }

    /// Libraries such as joblib read `/proc` in processes that no rule of Landlock could foresee.
    fn about_own_process(&self, path: &Path, thread: u32) -> Option<PathBuf> {
        let (process, name) = path.to_str()?.strip_prefix("/proc/")?.split_once('/')?;
        let process = if process == "self" { thread as i32 } else { process.parse().ok()? };
        (FACTS_OF_A_PROCESS.contains(&name) && self.on_own_process(process).is_ok())
            .then(|| format!("/proc/{process}/{name}").into())
    }

    fn in_shared_memory(&self, path: &Path) -> Option<PathBuf> {
        match path.strip_prefix(SHARED_MEMORY).ok()?.components().collect::<Vec<_>>()[..] {
            [Component::Normal(name)] => Some(self.seat.shared_memory.join(name)),
            _ => None,
        }
    }
}

/// The number and arguments of a call, as those of its twin that every processor has.
fn modern_form(call: &seccomp_notif) -> (c_long, [u64; 6]) {
    let number = c_long::from(call.data.nr);
    #[cfg(target_arch = "x86_64")]
    {
        let ([a, b, ..], here) = (call.data.args, AT_FDCWD as u64);
        match number {
            libc::SYS_fork | libc::SYS_vfork => return (libc::SYS_clone, [0; 6]),
            libc::SYS_chmod => return (libc::SYS_fchmodat, [here, a, b, 0, 0, 0]),
            libc::SYS_open => return (libc::SYS_openat, [here, a, b, 0, 0, 0]),
            libc::SYS_link => return (libc::SYS_linkat, [here, a, here, b, 0, 0]),
            libc::SYS_unlink => return (libc::SYS_unlinkat, [here, a, 0, 0, 0, 0]),
            _ => {}
        }
    }
    (number, call.data.args)
}

/// The two times that `utimensat` was given. No address means now.
fn times(caller: &Caller, address: u64) -> io::Result<Timestamps> {
    let time = |offset: u64| -> io::Result<Timespec> {
        if address == 0 {
            return Ok(Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW });
        }
        let field = |at| caller.read(address.wrapping_add(at)).map(i64::from_ne_bytes);
        Ok(Timespec { tv_sec: field(offset)?, tv_nsec: field(offset + 8)? })
    };
    Ok(Timestamps { last_access: time(0)?, last_modification: time(16)? })
}

/// Adds `SA_RESTART` to a handler of `SIGCHLD`, if `action` points to one.
///
/// A signal interrupts a call that waits for the supervisor. No program expects that of `fork`, and
/// the shell dash would fail whenever the first command of a pipeline ended at that moment.
fn restart_after_signal(caller: &Caller, action: u64) {
    let address = action.wrapping_add(SIGNAL_FLAGS_OFFSET);
    if let Ok(flags) = caller.read(address).map(u64::from_ne_bytes) {
        let _ = caller.write(address, &(flags | libc::SA_RESTART as u64).to_ne_bytes());
    }
}
