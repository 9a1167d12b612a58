"""The ways to confine a process, and what each asks of the host and of the bot's own process."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ... import _native
from ..._errors import LinkstoneError
from ..folders import SeatFolders, remove
from . import seatbelt
from .bounds import MAX_BYTES, MAX_TASKS
from .policy import Policy

if sys.platform != "win32":
    import resource

# The kernel's own limits are a little above the bounds, so that the host sees a bot pass those.
MOST_TASKS = MAX_TASKS + 16
_LONGEST_FILE = MAX_BYTES + (1 << 20)
ENGINE_CONFINES = hasattr(_native, "filter_calls")  # On Linux for x86-64 and 64-bit Arm.


class NotConfinedError(LinkstoneError, OSError):
    """A process could not enter the sandbox, and has run nothing of the bot."""


@dataclass(frozen=True)
class Means:
    """A way to confine. Its methods run in the host, but for `enter`."""

    readable: tuple[str, ...]

    name: ClassVar[str]
    promise: ClassVar[str] = (
        "a submission reaches its own files, Python and the system's programs, "
        "and no other file, process or network"
    )
    hides_commands: ClassVar[bool] = True
    is_supervised: ClassVar[bool] = False  # Its process calls `filter_calls` before `enter`.

    def close_off(self, policy: Policy) -> None:
        """Put the private paths out of reach, if `readable` does not."""

    def command_prefix(self, folders: SeatFolders) -> list[str]:
        """Return what goes before the command of a new Python."""
        return []

    def enter(self, folders: SeatFolders) -> None:
        """Confine this process, before any of the bot's code runs."""
        if sys.platform != "win32":
            _lower_limit(resource.RLIMIT_FSIZE, _LONGEST_FILE)

    def strays(self, pid: int) -> list[str]:
        """Return what the bot of this process has written outside its folders."""
        return []

    def clear_up(self, pid: int) -> None:
        """Remove the strays of a bot that has ended, so that no later one finds them."""
        for path in self.strays(pid):
            remove(path)


class Seatbelt(Means):
    """macOS's own sandbox."""

    name = "Seatbelt"

    def command_prefix(self, folders: SeatFolders) -> list[str]:
        """Return `sandbox-exec` with its profile."""
        return seatbelt.command_prefix(self.readable, folders.writable)


if sys.platform != "win32":

    def _lower_limit(kind: int, most: int) -> None:
        soft, _ = resource.getrlimit(kind)
        resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(most, soft),) * 2)


if sys.platform == "linux":
    import pwd

    _SPARE_USERS = range(40_000, 60_000)  # Containers have these ids, and few systems use them.
    _OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")

    class Landlock(Means):
        """Landlock and seccomp, with a thread of the host as their supervisor."""

        name = "Landlock"
        is_supervised = True

        def enter(self, folders: SeatFolders) -> None:
            """Confine this process, and those that it will start."""
            super().enter(folders)
            readable = (*self.readable, "/proc/self")
            _native.restrict_files(readable, (*folders.writable, os.devnull))

    class OwnUser(Means):
        """For root without Landlock: each bot is a user that nobody else is, under seccomp."""

        name = "a user id for each bot, since Landlock is not to be had"
        promise = (
            "a submission cannot change your files, signal a process or use the network. It reads "
            "what every user may, and so the download, rubric, roster and results are now root's "
            "alone"
        )
        hides_commands = False

        def close_off(self, policy: Policy) -> None:
            """Take the private paths from all users but their owner."""
            for path in map(Path, policy.private):
                with suppress(FileNotFoundError):
                    mode = path.stat().st_mode
                    # A folder such as /tmp is everyone's, and a device holds nothing.
                    if stat.S_ISREG(mode) or (stat.S_ISDIR(mode) and not mode & stat.S_ISVTX):
                        path.chmod(mode & stat.S_IRWXU)

        def enter(self, folders: SeatFolders) -> None:
            """Give the bot's folders to its user, and become that."""
            user = _user_of(os.getpid())
            for top in filter(os.path.isdir, folders.writable):
                os.chmod(top, stat.S_IRWXU)
                for folder, _, files in os.walk(top):
                    for name in ("", *files):
                        os.chown(os.path.join(folder, name), user, user, follow_symlinks=False)
            for passage in folders.own.parents[:2]:  # The game's folder, and the host's.
                passage.chmod(0o711)
            super().enter(folders)
            _lower_limit(resource.RLIMIT_NPROC, MOST_TASKS)
            os.umask(0o077)
            _native.confine_as_user(user)

        def strays(self, pid: int) -> list[str]:
            """Return what its user owns in the folders that are open to all."""
            user, found = _user_of(pid), []
            for folder in filter(os.path.isdir, _OPEN_TO_ALL):
                for entry in os.scandir(folder):
                    with suppress(OSError):
                        if entry.stat(follow_symlinks=False).st_uid == user:
                            found.append(entry.path)
            return found

    def _user_of(pid: int) -> int:
        """Return an id that has no account, and that differs for processes of about one age."""
        for step in range(0, len(_SPARE_USERS), 97):
            try:
                pwd.getpwuid(user := _SPARE_USERS[(pid + step) % len(_SPARE_USERS)])
            except KeyError:
                return user
        raise OSError("no user id is free")


def candidates() -> list[type[Means]]:
    """Return the means that may work on this machine, the best first."""
    if sys.platform == "linux" and ENGINE_CONFINES:
        return [Landlock, OwnUser] if os.geteuid() == 0 else [Landlock]
    return [Seatbelt] if sys.platform == "darwin" else []
