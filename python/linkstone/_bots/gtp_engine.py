"""A running GTP engine: commands in, replies out, and no process left behind."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Sequence
from typing import IO

from .._system.child import Child
from .._system.terminal import printable
from .gtp_lines import log_line, read_lines

_MAX_REPLY_LINES = 10_000
_LOG_LINES_KEPT = 5
_CHARACTERS_QUOTED = 200
_SECONDS_TO_QUIT = 1.0


class Engine:
    """An engine's process. After an error its replies may be out of step: `close` it."""

    def __init__(self, command: Sequence[str]) -> None:
        self.owner = os.getpid()
        self._name = os.path.basename(command[0])
        self._log: deque[str] = deque(maxlen=_LOG_LINES_KEPT)
        self._child = Child(command, read_lines, on_errors=self._read_log)
        self.pid = self._child.pid

    def request(self, command: str, timeout: float) -> str:
        """Return the reply to a command that must succeed."""
        accepted, text = self._exchange(command, timeout)
        if not accepted:
            reason = printable(text[:_CHARACTERS_QUOTED])
            raise RuntimeError(f"the GTP engine {self._name} refused {command!r}: {reason}")
        return text

    def offer(self, command: str, timeout: float) -> bool:
        """Send a command that the engine may not know, and tell whether it took it."""
        return self._exchange(command, timeout)[0]

    def close(self, politely: bool = True) -> None:
        """End the engine and its children, after a moment to quit by itself if `politely`."""
        if os.getpid() != self.owner:  # A forked copy leaves the engine to its parent.
            return
        if politely:
            self._send("quit")
        self._child.end(_SECONDS_TO_QUIT if politely else 0)

    def _send(self, command: str) -> None:
        log_line(f"to {self._name}", command)
        self._child.send(f"{command}\n".encode())

    def _exchange(self, command: str, timeout: float) -> tuple[bool, str]:
        self._send(command)
        deadline = time.monotonic() + timeout
        reply: list[str] = []
        for _ in range(_MAX_REPLY_LINES):
            try:
                line = self._child.receive(deadline - time.monotonic())
            except TimeoutError:
                problem = f"did not answer {command!r} within {timeout:g} seconds"
                raise TimeoutError(self._describe(problem)) from None
            if line is None:
                raise RuntimeError(
                    self._describe(f"{self._death()} before it answered {command!r}")
                )
            log_line(f"from {self._name}", line)
            if reply and not line:
                return reply[0].startswith("="), "\n".join(reply)[1:].strip()
            if reply or line.startswith(("=", "?")):  # What comes before is a banner.
                reply.append(line)
        raise RuntimeError(self._describe(f"answered {command!r} with endless output"))

    def _death(self) -> str:
        if (status := self._child.exit_code(_SECONDS_TO_QUIT)) is None:
            return "closed its output"
        self._child.end()  # That waits for its last words, which are often the reason.
        return f"died of signal {-status}" if status < 0 else f"exited with status {status}"

    def _describe(self, problem: str) -> str:
        log = "".join(f"\n  {printable(line)}" for line in self._log.copy())
        return f"the GTP engine {self._name} {problem}" + (log and f". Its last output:{log}")

    def _read_log(self, pipe: IO[bytes]) -> None:
        for line in filter(None, read_lines(pipe)):
            log_line(f"{self._name} remarks", line)
            self._log.append(line[:_CHARACTERS_QUOTED])
