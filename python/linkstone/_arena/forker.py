"""On Linux, the process that bots are copies of. It has done the slow imports, and knows no job.

A copy of the host would hold whatever that has ever read: other bots, their output and the
positions of hidden parts. So a host starts its forkers before it reads anything.
"""

from __future__ import annotations

import gc
import importlib
import os
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import psutil

from .. import _native
from .._system import processes
from .._system.seeding import NUMPY_RANDOM
from . import player
from .sandbox.means import NotConfinedError

assert sys.platform == "linux"

_MESSAGE_BYTES = 1024
_STANDARD_STREAMS = 3
_MAX_DESCRIPTORS = 64  # The forker has far fewer.


class Forker:
    """The host's end. If the forker has ended, each method ends the host.

    One that `is_filtered` passes the sandbox's filter on to its bots. Installing that in each
    would add a tenth to the time of a quick game.
    """

    def __init__(self, *, is_filtered: bool = False) -> None:
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        near, far = socket.socketpair()
        self._pid = os.fork()
        with near, far, theirs:
            if self._pid == 0:
                try:
                    self._line.close()
                    _serve(theirs, far.detach() if is_filtered else None)
                finally:
                    _end_orphans()
                    os._exit(0)  # Never return into the host's code.
            self.supervisor = _native.Supervisor(near.detach(), self._pid) if is_filtered else None
        self.has_numpy = self._may_have_orphans = False

    def start(self, descriptors: Sequence[int]) -> int:
        """Start a bot's process, which gets these as its descriptors from 0 on."""
        answer, self._may_have_orphans = self._ask("start", 0, descriptors).decode(), True
        if not answer.removeprefix("-").isdigit():
            raise NotConfinedError(answer)
        if (pid := int(answer)) < 0:
            raise OSError(-pid, os.strerror(-pid))
        return pid

    def exit_code(self, pid: int) -> int | None:
        """Return how a process ended, negative for a signal, or `None` while it lives."""
        code = self._ask("look", pid)
        return None if code == b"None" else int(code)

    def reap(self, pid: int) -> None:
        """Wait for a process that has been killed."""
        self._ask("reap", pid)

    def end_orphans(self) -> None:
        """Kill all that bots have left behind."""
        if self._may_have_orphans:
            self._ask("sweep")
        self._may_have_orphans = False

    def import_numpy(self) -> None:
        """Have later bots start with numpy."""
        self._ask("numpy")
        self.has_numpy = True

    def close(self) -> None:
        """End the forker, with all that descends from it."""
        self._line.close()
        os.waitpid(self._pid, 0)

    def _ask(self, word: str, pid: int = 0, descriptors: Sequence[int] = ()) -> bytes:
        with suppress(ConnectionError):
            socket.send_fds(self._line, [f"{word} {pid}".encode()], descriptors)
            if answer := self._line.recv(_MESSAGE_BYTES):
                return answer
        sys.exit(1)


def _serve(line: socket.socket, channel: int | None) -> None:
    for pipe in processes.take_standard_pipes():  # They lead to the host's owner.
        pipe.close()
    processes.adopt_orphans()
    failure = ""
    if channel is not None:
        try:
            _native.filter_calls(channel)
        except OSError as error:
            failure = str(error)
    gc.freeze()  # A collection in a bot would otherwise copy every page.
    while True:
        message, descriptors, _, _ = socket.recv_fds(line, _MESSAGE_BYTES, _STANDARD_STREAMS)
        answer: int | str | None = None
        match message.decode().split():
            case ["start", _]:
                answer = failure or _fork(descriptors)
            case ["look", pid]:
                answer = _exit_code(int(pid))
            case ["reap", pid]:
                os.waitpid(int(pid), 0)
            case ["sweep", _]:
                _end_orphans()
            case ["numpy", _]:
                importlib.import_module(NUMPY_RANDOM)
                gc.freeze()
            case _:
                return
        line.send(str(answer).encode())


def _fork(descriptors: list[int]) -> int:
    """Return the new process's number, or an error's number below 0."""
    try:
        if (pid := os.fork()) == 0:
            _become_bot(descriptors)
        os.setpgid(pid, pid)
    except OSError as error:
        pid = -(error.errno or 1)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _become_bot(descriptors: list[int]) -> None:
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for number, descriptor in enumerate(descriptors):  # They came in rising order, above 2.
            os.dup2(descriptor, number)
        os.closerange(len(descriptors), _MAX_DESCRIPTORS)
        player.serve(None, on_confined=processes.end_with_parent)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _exit_code(pid: int) -> int | None:
    # Left unreaped, its number cannot pass to a stranger whom the host would then kill.
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ended is None:
        return None
    return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status


def _end_orphans() -> None:
    """Kill and reap every descendant. `adopt_orphans` has left none a way to hide."""
    with suppress(ChildProcessError):  # Raised once there is no child at all.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for orphan in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    orphan.kill()
