//! The kernel's line from a filter to its supervisor, as seccomp_unotify(2) describes it.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};

use libc::{seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use seccompiler::BpfProgram;

use super::filter;

const SYNC_WAKE_UP: u64 = 1;
const ROOM_FOR_ONE_FILE: usize = rustix::cmsg_space!(ScmRights(1));

/// How a call that the supervisor has not refused ends.
pub enum Answer {
    /// The kernel runs it. The caller may since have changed any argument that is a pointer.
    Proceed,
    /// The supervisor has done it, and it returns this.
    Done(i64),
}

pub struct Listener(OwnedFd);

impl Listener {
    /// Puts this thread under a filter, and returns the line on which that asks.
    pub fn install(program: &BpfProgram) -> io::Result<Self> {
        match filter::install(program, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER) {
            // SAFETY: with that flag the kernel answers with a new descriptor, which is ours alone.
            Ok(descriptor) => Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) })),
            Err(error) if error.raw_os_error() == Some(libc::EBUSY) => Err(io::Error::other(
                "another program supervises this one, as WSL does with mirrored networking",
            )),
            Err(error) => Err(io::Error::other(format!("seccomp is refused: {error}"))),
        }
    }

    /// Hands it to another process, and keeps no copy.
    pub fn send(self, channel: OwnedFd) -> io::Result<()> {
        let (mut room, files) = ([MaybeUninit::uninit(); ROOM_FOR_ONE_FILE], [self.0.as_fd()]);
        let mut extra = SendAncillaryBuffer::new(&mut room);
        extra.push(SendAncillaryMessage::ScmRights(&files));
        sendmsg(channel, &[IoSlice::new(&[0])], &mut extra, SendFlags::empty())?;
        Ok(())
    }

    /// Waits for [`Self::send`], and returns `None` if the other process has ended first.
    pub fn receive(channel: OwnedFd) -> Option<Self> {
        let mut room = [MaybeUninit::uninit(); ROOM_FOR_ONE_FILE];
        let (mut extra, flags) = (RecvAncillaryBuffer::new(&mut room), RecvFlags::CMSG_CLOEXEC);
        retry_on_intr(|| recvmsg(&channel, &mut [IoSliceMut::new(&mut [0])], &mut extra, flags))
            .ok()?;
        extra.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next().map(Self),
            _ => None,
        })
    }

    /// From Linux 6.6 on, has a caller and this thread take turns on one core, which is quicker.
    pub fn take_turns(&self) {
        // SAFETY: this request takes its flag by value.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP)
        };
    }

    /// Waits for the next call, and returns `None` once no process is under the filter.
    pub fn next_call(&self) -> Option<seccomp_notif> {
        loop {
            let mut watched = [PollFd::new(&self.0, PollFlags::IN)];
            retry_on_intr(|| poll(&mut watched, None)).ok()?;
            if !watched[0].revents().contains(PollFlags::IN) {
                return None;
            }
            let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
            let mut call = seccomp_notif { id: 0, pid: 0, flags: 0, data };
            // It fails if a signal has reached the caller meanwhile.
            if self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_ok() {
                return Some(call);
            }
        }
    }

    /// Fails if the caller no longer waits, when its number may be another process's.
    pub fn require_waiting(&self, call: &seccomp_notif) -> io::Result<()> {
        self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { call.id }).map(drop)
    }

    /// Gives the caller a file, under a new number or in place of an `old` one, and returns that.
    pub fn hand_over(
        &self,
        call: &seccomp_notif,
        file: OwnedFd,
        old: Option<u32>,
        open_flags: i32,
    ) -> io::Result<i32> {
        let mut gift = seccomp_notif_addfd {
            id: call.id,
            flags: old.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
            srcfd: file.as_raw_fd() as u32,
            newfd: old.unwrap_or(0),
            newfd_flags: (open_flags & libc::O_CLOEXEC) as u32,
        };
        self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)
    }

    pub fn answer(&self, call: &seccomp_notif, answer: io::Result<Answer>) {
        let mut reply = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match answer {
            Ok(Answer::Proceed) => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Answer::Done(value)) => reply.val = value,
            Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // A caller that has gone needs no answer.
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply);
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<i32> {
        // SAFETY: each use above gives its request the type that the manual page names for it. No
        // crate wraps these requests without linking to the C library libseccomp.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw mut *argument) } {
            -1 => Err(io::Error::last_os_error()),
            answer => Ok(answer),
        }
    }
}
