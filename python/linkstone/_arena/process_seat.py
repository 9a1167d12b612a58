"""A bot's process as its host sees it: started, timed, measured and ended."""

from __future__ import annotations

import abc
import json
import math
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import psutil

from .._bots.bot import Resign
from .._bots.faults import CAUSES, BotError
from .._bots.limit import Limit
from .._bots.seats import Seat
from .._bots.sources import is_level
from .._bots.stopwatch import Stopwatch, out_of_time
from .._errors import LinkstoneError
from .._games.move_codes import decode_move, encode_moves
from .._submissions.replies import text_in, texts_in
from . import player
from .jobs import ENGINE_PARTS, AdapterFault
from .sandbox import bounds
from .sandbox.means import MOST_TASKS, NotConfinedError
from .sandbox.policy import with_refusal
from .seat_setup import Setup

_OVERTIME_STEP_SECONDS = 0.005
_INSPECTION_SECONDS = 0.05
# Finding a process's children means reading the whole process table, which may be long.
_CENSUS_SECONDS = 0.5
_CENSUS_SHARE = 0.01
# Counting a bot's files and processes is done less often where it is slow.
_BOUNDS_SECONDS = 0.25
_BOUNDS_SHARE = 0.05
_CONFINING_SECONDS = 60.0
_LAST_WORDS_SECONDS = 0.25
_LAST_HOOK_SECONDS = 1.0  # Under a clock with no free time.
_LEVEL_LIMIT = Limit(600.0)  # A level does a fixed amount of work, whatever the game's limit.
_MAX_REPLY_BYTES = 1 << 16
_WINDOWS_CRASH_CODES = 0xC000_0000  # The lowest. Elsewhere an exit code is below 256.


class AllowanceError(LinkstoneError):
    """A bot has spent all the time that is left of its total."""


class ProcessSeat(Seat, abc.ABC):
    """One bot in one game. `keep_going` is called now and then, and may raise to end a wait."""

    remembers = True  # Its process keeps a board of its own.
    _pid: int

    def __init__(self, setup: Setup, keep_going: Callable[[], None]) -> None:
        super().__init__("")  # A host knows no names.
        self._limits, self._keep_going = setup.limits, keep_going
        self._forbid, self._means, self._folders = setup.entry.forbid, setup.means, setup.folders
        self._is_level = not setup.entry.program.files and is_level(setup.entry.program.source)
        self._has_loaded = False
        self._allowance = setup.entry.allowance
        self._startup_seconds = setup.limits.startup_seconds + setup.entry.program.slower_start
        self.adapter_fault: AdapterFault | None = None  # About its last fault.
        self.played: list[str] = []  # The name that plays, and those that were passed over.
        self.spent = 0.0  # The seconds of its loading and its answers.
        self._replies = self._output = b""
        self._output_size = 0
        self._children: list[psutil.Process] = []
        now = time.monotonic()
        self._next_inspection, self._next_census = now + _INSPECTION_SECONDS, now + _CENSUS_SECONDS
        self._next_bounds = now

    def _begin(self, pid: int, setup: Setup, supervisor: Any) -> None:
        """Take charge of the process that has been started, and of any supervisor of its filter."""
        self._pid, self._supervisor = pid, supervisor
        if supervisor:
            supervisor.admit(pid, self._folders.writable, self._folders.shared_memory, MOST_TASKS)
        with suppress(OSError):  # If it has ended, the wait finds out how.
            self._write(pickle.dumps(setup))

    @abc.abstractmethod
    def _write(self, line: bytes) -> None:
        """Send a line to the bot."""

    @abc.abstractmethod
    def _read(self, timeout: float) -> None:
        """Wait for some of the bot's replies or output."""

    @abc.abstractmethod
    def _exit_code(self) -> int | None:
        """Return how the process ended, negative for a signal, or `None` while it lives."""

    @abc.abstractmethod
    def _end(self) -> None:
        """End the process and its children."""

    def close(self) -> None:
        """End the bot, and remove what it has left outside its folders."""
        self._end()
        if self._supervisor:
            self._supervisor.dismiss(self._pid)
        if self._means:
            self._means.clear_up(self._pid)

    def output(self) -> str:
        """Return the end of what the bot has printed."""
        text = self._output.decode(errors="replace")
        cut = self._output_size - len(self._output)
        return f"[{cut:,} bytes cut]\n{text}" if cut and text else text

    def new_game(self, start: Any, moves: Sequence[Any]) -> None:
        """Have the bot load, within its time for that."""
        if self._means:
            self._require_confined()
        with suppress(OSError):
            self._write(b"\n")
        seconds, began = self._startup_seconds, time.monotonic()
        reply = self._next_reply(Limit(seconds), f"took more than {seconds:g} s to load")
        self._start, self._moves, self._told, self._has_loaded = start, moves, 0, True
        self.remembers = reply.get("remembers") is True
        self.played = texts_in(reply.get("played"))
        if isinstance(loading := reply.get("seconds"), float):  # Starting Python is not its doing.
            self.spent = min(time.monotonic() - began, max(0.0, loading))
        if sys.platform == "win32":
            self._count_children()  # The process that was started may be only Python's launcher.
        self._pause()

    def _require_confined(self) -> None:
        """Read the first reply, which alone comes before any of the bot's code can forge it."""
        try:
            reply = self._wait_for_reply(Limit(_CONFINING_SECONDS), "did not start", math.inf)
        except BotError as error:
            if error.kind not in ("exit", "time"):
                raise
            reply = {"failure": f"a new Python {error.message}: {self.output().strip()[-200:]}"}
        if "failure" in reply:
            self._require_within_bounds()  # A notebook's earlier process may be the cause.
            raise NotConfinedError(reply["failure"])

    def choose(self, state: Any, limit: Limit) -> Any:
        """Return the bot's move, which its own process has checked but cannot vouch for."""
        reply = self._ask({"clock": limit.clock}, _LEVEL_LIMIT if self._is_level else limit)
        if self._is_level:
            self.excused_seconds = math.inf
        if reply.get("resign"):
            raise Resign
        try:
            return decode_move(state, reply.get("move"))
        except ValueError:
            raise BotError("move", "sent the referee something that is no legal move") from None

    def end_game(self, player: int | None = None) -> None:
        """Tell the last moves. A fault now comes too late to count, and joins what it printed."""
        try:
            self._ask({"ended_as": player}, Limit(self._limits.seconds or _LAST_HOOK_SECONDS))
        except BotError as error:
            late = f"\nAfter the game it {error.message}\n{error.traceback}"
            self._keep_output(late.encode(errors="replace"))

    def request(self, command: dict[str, Any], seconds: float, purpose: str = "") -> dict[str, Any]:
        """Pass a command to a process that plays no game, and return its reply."""
        return self._ask(
            command, Limit(seconds), f"took more than {seconds:g} s {purpose}".rstrip()
        )

    def explained(self, message: str, printed: str = "") -> str:
        """Return the text of one of its errors, with a word on any part that the sandbox had."""
        return with_refusal(message, printed) if self._means else message

    def _ask(
        self, command: dict[str, Any], limit: Limit, overrun: str | None = None
    ) -> dict[str, Any]:
        command["moves"] = encode_moves(self._start, self._moves, self._told)
        self._told = len(self._moves)
        with suppress(OSError):  # If it has ended, the wait finds out how.
            self._write(json.dumps(command).encode() + b"\n")
        if sys.platform != "win32":  # After the write, so that it wakes only once.
            self._signal_group(signal.SIGCONT)
        began, self.excused_seconds = time.monotonic(), 0.0
        try:
            reply = self._next_reply(limit, overrun, began + self._allowance - self.spent)
        finally:
            self.spent += time.monotonic() - began - self.excused_seconds
        self._pause()
        return reply

    def _pause(self) -> None:
        """Keep the bot's threads and children from taking the core while its opponent thinks."""
        if sys.platform != "win32":
            self._signal_group(signal.SIGSTOP)

    def _signal_group(self, number: int) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, number)

    def _next_reply(
        self, limit: Limit, overrun: str | None, cut_at: float = math.inf
    ) -> dict[str, Any]:
        try:
            reply = self._wait_for_reply(limit, overrun, cut_at)
        except BotError as error:
            self._raise_if_forbidden(error.traceback)
            self._require_within_bounds(error.traceback)  # The kernel may have stopped it first.
            raise
        self._raise_if_forbidden("")  # It may have caught the engine's refusal.
        return reply

    def _raise_if_forbidden(self, traceback: str) -> None:
        for word in self._forbid:
            if os.path.lexists(self._folders.used / word):
                self.adapter_fault = None
                message = f'used linkstone\'s "{word}", which are forbidden: {ENGINE_PARTS[word]}'
                if not self._has_loaded:
                    message += (
                        ". That was while its file loaded. Trial matches against built-in "
                        'opponents, such as "easy", belong under if __name__ == "__main__":'
                    )
                raise BotError("forbidden", message, traceback)

    def _wait_for_reply(self, limit: Limit, overrun: str | None, cut_at: float) -> dict[str, Any]:
        stopwatch = Stopwatch(self._pids(), limit)
        now, deadline = stopwatch.began, stopwatch.deadline
        while True:
            self._read(max(0.0, min(deadline, self._next_inspection) - now))
            now = time.monotonic()
            if now >= self._next_inspection:
                self._inspect(now)
            if late := stopwatch.is_late(now):
                self._read(0)  # The host may have been the slow one.
            if (reply := self._take_reply()) is not None:
                self.excused_seconds = stopwatch.excused(now)
                return reply
            if late:
                self._raise_if_ended()
                raise BotError("time", overrun or out_of_time(self._limits.time), self._stack())
            if now >= cut_at:
                raise AllowanceError
            if now >= deadline:
                deadline = now + _OVERTIME_STEP_SECONDS

    def _take_reply(self) -> dict[str, Any] | None:
        line, complete, rest = self._replies.partition(b"\n")
        if not complete and len(line) <= _MAX_REPLY_BYTES:
            return None
        self._replies = rest
        if line.isdigit() and len(line) < 10:
            return {"move": int(line)}
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise BotError("move", "wrote into the referee's pipe")
        if (kind := text_in(reply.get("fault"))) in CAUSES:
            if place := text_in(reply.get("place")):
                is_explained = reply.get("is_explained") is True
                self.adapter_fault = AdapterFault(place=place, is_explained=is_explained)
            message = text_in(reply.get("message"), player.MAX_MESSAGE_LENGTH)
            traceback = text_in(reply.get("traceback"), player.MAX_TRACEBACK_LENGTH)
            printed = self.output() if "CalledProcessError" in message else ""  # A child said why.
            raise BotError(kind, self.explained(message, printed), traceback)
        return reply

    def _keep_output(self, data: bytes) -> None:
        self._output_size += len(data)
        kept = self._output + data
        self._output = kept[max(0, len(kept) - self._limits.output_bytes) :]

    def _inspect(self, now: float) -> None:
        self._next_inspection = now + _INSPECTION_SECONDS
        self._keep_going()
        self._raise_if_ended()
        if now >= self._next_census:
            began = time.thread_time()
            self._count_children()
            cost = time.thread_time() - began
            self._next_census = now + max(_CENSUS_SECONDS, cost / _CENSUS_SHARE)
        if now >= self._next_bounds:
            began = time.thread_time()
            self._require_within_bounds()
            cost = time.thread_time() - began
            self._next_bounds = now + min(_BOUNDS_SECONDS, cost / _BOUNDS_SHARE)
        if self._limits.memory_mb and self._memory() > self._limits.memory_mb << 20:
            raise BotError("memory", player.too_much_memory(self._limits))

    def _require_within_bounds(self, traceback: str = "") -> None:
        if not self._means:
            return
        members, folders = bounds.group_members(self._pid), self._folders
        self._note_children(member for member in members if member.pid != self._pid)
        paths = [*folders.writable, folders.shared_memory, *self._means.strays(self._pid)]
        try:
            bounds.require_within_bounds({*members, *self._children}, paths)
        except BotError as error:
            self.adapter_fault, error.traceback = None, traceback
            raise

    def _count_children(self) -> None:
        with suppress(psutil.Error):
            self._note_children(psutil.Process(self._pid).children(recursive=True))

    def _note_children(self, found: Iterable[psutil.Process]) -> None:
        self._children = [*{*found, *filter(psutil.Process.is_running, self._children)}]

    def _pids(self) -> list[int]:
        return [self._pid, *(child.pid for child in self._children)]

    def _memory(self) -> int:
        """Return the bytes that the bot and its children hold beyond an idle Python's each."""
        idle, total = psutil.Process().memory_info().rss, 0
        for pid in self._pids():
            with suppress(psutil.Error):
                total += max(0, psutil.Process(pid).memory_info().rss - idle)
        return total

    def _raise_if_ended(self) -> None:
        code = self._exit_code()
        if code is None:
            return
        if code >= _WINDOWS_CRASH_CODES:
            raise BotError("exit", f"crashed with the code 0x{code:X}")
        if code >= 0:
            raise BotError("exit", f"ended its process with exit code {code}")
        raise BotError("exit", f"crashed: {signal.strsignal(-code)} (signal {-code})")

    def _stack(self) -> str:
        """Ask a bot that is out of time where it is. One that is inside C code cannot say."""
        if sys.platform == "win32":
            return ""
        os.kill(self._pid, signal.SIGUSR1)
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        with suppress(BotError):
            while (left := deadline - time.monotonic()) > 0:
                self._read(left)
                if (reply := self._take_reply()) is not None:
                    return text_in(reply.get("stack"), player.MAX_TRACEBACK_LENGTH)
        return ""
