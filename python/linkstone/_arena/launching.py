"""The two ways to start a bot's process: as a new Python, and on Linux as a copy of the forker."""

from __future__ import annotations

import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO

import psutil

from .. import _native
from .._system import processes
from .._system.child import CHUNK_BYTES, Child, chunks
from .process_seat import ProcessSeat
from .sandbox.policy import plain_environment
from .seat_setup import Setup


class SpawnedSeat(ProcessSeat):
    """A bot in a newly started Python."""

    def __init__(self, setup: Setup, keep_going: Callable[[], None]) -> None:
        super().__init__(setup, keep_going)
        means, supervisor = setup.means, None
        channel: list[int] = []
        with ExitStack() as ours:
            if sys.platform == "linux" and means and means.is_supervised:
                near, far = socket.socketpair()
                supervisor = _native.Supervisor(near.detach(), None)
                channel.append(ours.enter_context(far).fileno())
            command = processes.python_command("_arena.player", *map(str, channel))
            # It stays in the host's session, so that it can be found if the host crashes.
            self._child = Child(
                [*(means.command_prefix(setup.folders) if means else ()), *command],
                chunks,
                cwd=setup.folders.own.anchor,  # No bot can have locked that.
                env=plain_environment() if means else None,
                descriptors=channel,
                on_errors=self._listen,
                own_session=False,
            )
        self._begin(self._child.pid, setup, supervisor)
        self._child.never_wait_to_send()

    def _listen(self, pipe: IO[bytes]) -> None:
        for data in chunks(pipe):
            self._keep_output(data)

    def _write(self, line: bytes) -> None:
        self._child.send(line)

    def _read(self, timeout: float) -> None:
        with suppress(TimeoutError):
            self._replies += self._child.receive(timeout) or b""

    def _exit_code(self) -> int | None:
        return self._child.exit_code()

    def _end(self) -> None:
        """End the process, its group, and every descendant that has been seen."""
        for child in self._children:
            with suppress(psutil.Error):
                child.kill()
        self._child.end()


if sys.platform == "linux":
    from .forker import Forker

    class ForkedSeat(ProcessSeat):
        """A bot in a copy of the forker."""

        def __init__(self, setup: Setup, keep_going: Callable[[], None], forker: Forker) -> None:
            super().__init__(setup, keep_going)
            their_input, self._commands = os.pipe()
            self._reply_pipe, their_replies = os.pipe()
            self._output_pipe, their_output = os.pipe()
            theirs, self._forker = (their_input, their_replies, their_output), forker
            pid = forker.start(theirs)
            for descriptor in theirs:
                os.close(descriptor)
            self._pipes = select.poll()
            self._pipes.register(self._reply_pipe, select.POLLIN)
            self._pipes.register(self._output_pipe, select.POLLIN)
            self._begin(pid, setup, forker.supervisor)
            # A bot that answers without reading its commands must not hold the host up.
            os.set_blocking(self._commands, False)

        def _write(self, line: bytes) -> None:
            while line:
                line = line[os.write(self._commands, line) :]

        def _read(self, timeout: float) -> None:
            for pipe, _ in self._pipes.poll(timeout * 1000):
                data = os.read(pipe, CHUNK_BYTES)
                if not data:
                    self._pipes.unregister(pipe)
                elif pipe == self._reply_pipe:
                    self._replies += data
                else:
                    self._keep_output(data)

        def _exit_code(self) -> int | None:
            return self._forker.exit_code(self._pid)

        def _end(self) -> None:
            """End the process and its group. `Forker.end_orphans` finds those who left that."""
            self._signal_group(signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
            self._forker.reap(self._pid)
            self._read(0)
            for descriptor in (self._commands, self._reply_pipe, self._output_pipe):
                os.close(descriptor)
