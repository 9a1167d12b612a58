"""The one rule for a late move, in a tournament and in this process alike.

A move is timed by the wall clock, and may overrun `seconds` by a little. Whatever a busy machine
adds, by keeping the bot waiting for a core, is excused.
"""

from __future__ import annotations

import gc
import math
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .._system import cores
from .._system.extras import HAS_PROCESSES
from .limit import Limit

# A bot that is told `seconds` and keeps to them still has to return and be heard.
_GRACE_SECONDS = 0.02
_GRACE_SHARE = 0.05
_MAX_OVERTIME_SECONDS = 1.0
# Reading the system's counters costs as much as a game between quick bots, so moves share one.
_READING_SECONDS = 0.005


def allowed_seconds(limit: Limit) -> float:
    """Return how long a move may take. There is no grace on a clock."""
    if limit.clock is not None:
        return (limit.seconds or 0.0) + limit.clock
    return math.inf if limit.seconds is None else _with_grace(limit.seconds)


def out_of_time(limit: Limit) -> str:
    """Return the reason for a forfeit on time."""
    if limit.clock is None:
        return f"took more than {limit.seconds:g} s for a move"
    return f"used up its clock of {limit.clock:g} s"


def _with_grace(seconds: float) -> float:
    return seconds * (1 + _GRACE_SHARE) + _GRACE_SECONDS


class Stopwatch:
    """Times one turn of the bot whose own process is the first of `pids`, while it thinks."""

    def __init__(self, pids: Sequence[int], limit: Limit) -> None:
        self._pids, self._allowed = pids, allowed_seconds(limit)
        self._cpu_before = cores.cpu_seconds(pids)
        self._load = None if cores.IS_LINUX else cores.Load()
        self.began = time.monotonic()
        seconds = limit.seconds or 0.0
        self.deadline = self.began + _with_grace(seconds) + (limit.clock or 0.0)
        self._last_call = self.deadline + max(2 * seconds, _MAX_OVERTIME_SECONDS)
        self._last_computed, self._last_progress_at = 0.0, self.began

    def is_late(self, now: float) -> bool:
        """Tell whether the referee need wait no longer for the reply."""
        return now >= self.deadline and not (now < self._last_call and self._is_starved(now))

    def excused(self, now: float) -> float:
        """Return what to forgive a reply that was let through late: all but its processor time."""
        taken = now - self.began
        return max(0.0, taken - self._computed()) if taken > self._allowed else 0.0

    def _computed(self) -> float:
        return max(0.0, cores.cpu_seconds(self._pids) - self._cpu_before)

    def _is_starved(self, now: float) -> bool:
        """Tell whether it has had less than it is allowed, because others have had its core."""
        computed, taken = self._computed(), now - self.began
        if computed >= self._allowed:
            return False
        if self._load is None:
            return cores.is_runnable(self._pids[0])
        if computed > self._last_computed:
            self._last_computed, self._last_progress_at = computed, now
        if now - self._last_progress_at > cores.LONGEST_WAIT_SECONDS:
            return False  # It is asleep, however much it computed before.
        return taken - self._load.waited(taken - computed, computed) < self._allowed


class _Excuses(threading.local):
    seconds = 0.0  # All that this thread's bots have ever been forgiven.


_excuses = _Excuses()


class ThreadStopwatch:
    """Judges the moves of bots that run in this thread, once they have returned.

    Call `restart` before each move that begins after `stale_at`.
    """

    stale_at = -math.inf

    def restart(self, now: float) -> None:
        """Read the counters."""
        self.stale_at = now + _READING_SECONDS
        self._excused, self._collections = _excuses.seconds, _full_collections()
        if not HAS_PROCESSES:  # A browser tells nothing but the time of day.
            return
        self._load = None if cores.IS_LINUX else cores.Load()
        self._queued = cores.queued_seconds() if cores.IS_LINUX else 0.0
        self._slept, self._cpu = cores.times_slept(), time.thread_time()
        self._read_at = time.perf_counter()

    def own_seconds(self, taken: float, allowed: float) -> float:
        """Return how much of a move that has just taken too long was the bot's own doing."""
        own = taken - self._waited() - (_excuses.seconds - self._excused)
        if own > allowed and _full_collections() > self._collections:
            # Python swept the whole process, with all that others keep there. Time such a sweep.
            began = time.perf_counter()
            gc.collect()
            own -= time.perf_counter() - began
        return own

    def _waited(self) -> float:
        if not HAS_PROCESSES:
            return 0.0
        computed = time.thread_time() - self._cpu
        missed = max(0.0, time.perf_counter() - self._read_at - computed)
        if self._load:
            return self._load.waited(missed, computed)
        if cores.times_slept() == self._slept:  # This covers a virtual machine's host too.
            return missed
        return min(missed, cores.queued_seconds() - self._queued)


def _full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Forgive the bot that is thinking in this thread all the time that the block takes."""
    began = time.perf_counter()
    yield
    _excuses.seconds += time.perf_counter() - began


@contextmanager
def waiting_for(pid: int) -> Iterator[None]:
    """Forgive the bot in this thread the time for which its engine's process is kept waiting."""
    began = time.perf_counter()
    if cores.IS_LINUX:  # One of our own threads passes its replies on.
        queued = cores.queued_seconds(pid) + cores.queued_seconds(os.getpid())
        yield
        waited = cores.queued_seconds(pid) + cores.queued_seconds(os.getpid()) - queued
    else:
        load, cpu_before = cores.Load(), cores.cpu_seconds([pid])
        yield
        computed = cores.cpu_seconds([pid]) - cpu_before
        waited = load.waited(time.perf_counter() - began - computed, computed)
    _excuses.seconds += max(0.0, min(waited, time.perf_counter() - began))
