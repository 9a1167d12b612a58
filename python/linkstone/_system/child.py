"""A child process: started, sent to, heard by a deadline, and ended with all that it started."""

from __future__ import annotations

import functools
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")

CHUNK_BYTES = 1 << 16

_MESSAGES_AHEAD = 256  # A child that says more than this unasked has to wait.
_LAST_WORDS_SECONDS = 0.25


def chunks(pipe: IO[bytes]) -> Iterable[bytes]:
    """Yield what a pipe brings, as soon as it comes."""
    return iter(functools.partial(os.read, pipe.fileno(), CHUNK_BYTES), b"")


class Child(Generic[T]):
    """A process whose output `parse` turns into messages.

    Threads read its pipes, because Windows cannot wait on one with a time limit.

    Args:
        descriptors: Further ones that it inherits, on POSIX.
        on_errors: Reads its standard error, which otherwise is ours.
        on_message: Takes each message in place of `receive`, and then `None` at the end.
        own_session: Keeps Ctrl-C from it, where that would look like the fault of a bot.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        parse: Callable[[IO[bytes]], Iterable[T]],
        *,
        cwd: str | Path | None = None,
        env: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
        on_errors: Callable[[IO[bytes]], object] | None = None,
        on_message: Callable[[T | None], object] | None = None,
        own_session: bool = True,
    ) -> None:
        flags = 0
        if sys.platform == "win32" and own_session:
            flags = subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if on_errors else None,
            cwd=cwd,
            env=env,
            pass_fds=descriptors,
            start_new_session=own_session,
            creationflags=flags,
        )
        assert self._process.stdin
        self.pid, self._input, self._own_session = (
            self._process.pid,
            self._process.stdin,
            own_session,
        )
        self._inbox: queue.Queue[T | None] = queue.Queue(_MESSAGES_AHEAD)
        self._deliver, self._is_ended = on_message or self._post, False
        self._readers = [_reading(self._process.stdout, lambda pipe: self._listen(parse(pipe)))]
        if on_errors:
            self._readers.append(_reading(self._process.stderr, on_errors))

    def send(self, data: bytes) -> None:
        """Write to its input. That it has died shows as the end of its messages."""
        with suppress(OSError, ValueError):
            self._input.write(data)
            self._input.flush()

    def never_wait_to_send(self) -> None:
        """From now on, drop what it leaves unread until its pipe is full. Windows cannot."""
        if sys.platform != "win32":
            os.set_blocking(self._input.fileno(), False)

    def receive(self, timeout: float | None = None) -> T | None:
        """Return its next message, or `None` at their end, or raise `TimeoutError`."""
        try:
            return self._inbox.get(timeout=None if timeout is None else max(0.0, timeout))
        except queue.Empty:
            raise TimeoutError from None

    def exit_code(self, wait: float = 0.0) -> int | None:
        """Return how it ended, negative for a signal, or `None` if it outlives `wait` seconds."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(wait)
        return None

    def end(self, grace: float = 0.0) -> None:
        """Kill it and all that it started, once it has had `grace` seconds to leave by itself."""
        try:
            self.exit_code(grace)
        finally:
            self._kill()
        self._process.wait()
        self._is_ended = True
        with suppress(OSError, ValueError):
            self._input.close()
        for reader in self._readers:
            if reader is not threading.current_thread():  # A finalizer may run in any thread.
                reader.join(_LAST_WORDS_SECONDS)

    def _kill(self) -> None:
        import psutil  # Not above: Pyodide lacks it, and must get as far as saying why.

        family, code = [], self._process.poll()
        with suppress(psutil.Error):
            family = psutil.Process(self.pid).children(recursive=True) if code is None else []
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            # Only their session tells whose the orphans of a crash are.
            for pid in psutil.pids() if self._own_session and code != 0 else ():
                with suppress(OSError):
                    if pid and os.getsid(pid) == self.pid:
                        os.kill(pid, signal.SIGKILL)
        self._process.kill()
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def _listen(self, messages: Iterable[T]) -> None:
        with suppress(Exception):  # Half a message, from a process that died, is their end too.
            for message in messages:
                self._deliver(message)
        self._deliver(None)

    def _post(self, message: T | None) -> None:
        while True:
            with suppress(queue.Full):
                return self._inbox.put(message, not self._is_ended, _LAST_WORDS_SECONDS / 10)
            if self._is_ended:
                return None


def _reading(pipe: Any, read: Callable[[IO[bytes]], object]) -> threading.Thread:
    def run() -> None:
        with pipe:
            read(pipe)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
