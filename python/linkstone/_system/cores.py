"""What each operating system tells about a program's time on a core, and its waits for one."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

IS_LINUX = sys.platform == "linux"

# Where no count of waits is kept: a busy machine slows a program, but does not stop it for long.
LONGEST_WAIT_SECONDS = 0.2
_GREATEST_SLOWDOWN = 10
_SPARE_CORES = 0.5  # With this much idle, whoever did not run was asleep.


def cpu_seconds(pids: Sequence[int]) -> float:
    """Return the processor time of the program whose own process is the first of `pids`."""
    if sys.platform == "linux":  # This is asked at every move, and psutil takes far longer.
        with suppress(OSError):
            return time.clock_gettime(~pids[0] << 3 | 2)  # What clock_getcpuclockid(3) computes.
    import psutil  # Not above: Pyodide lacks it.

    # In a virtual environment on Windows, the first is only a launcher and its child is Python.
    total = 0.0
    for pid in pids:
        with suppress(psutil.Error):
            times = psutil.Process(pid).cpu_times()
            total += times.user + times.system
    return total


def is_runnable(pid: int) -> bool:
    """Tell whether a process wants a core. Only Linux knows: others call a sleeper running too."""
    import psutil

    return psutil.Process(pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def times_slept() -> int:
    """Return how often this thread has given its core up of its own accord, on Linux."""
    if sys.platform != "linux":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw


def queued_seconds(pid: int | None = None) -> float:
    """Return how long this thread, or all those of a process, have queued for a core on Linux."""
    threads, nanoseconds = ["/proc/thread-self"], 0
    if pid is not None:
        try:
            threads = [entry.path for entry in os.scandir(f"/proc/{pid}/task")]
        except OSError:
            return 0.0
    for thread in threads:
        with suppress(OSError, IndexError), open(f"{thread}/schedstat", "rb", 0) as counts:
            nanoseconds += int(counts.read(100).split()[1])
    return nanoseconds / 1e9


class Load:
    """How busy the machine is from now on, for systems that keep no count of waits."""

    # The last two different readings. macOS renews its counters only a few times a second.
    _latest: tuple[tuple[float, float], ...] = ()

    def __init__(self) -> None:
        self._before = self._read()

    def waited(self, missed: float, computed: float) -> float:
        """Return how much of a program's `missed` seconds the load explains, rather than sleep."""
        after = self._read()
        before = Load._latest[0] if after == self._before else self._before
        idle, total = after[0] - before[0], after[1] - before[1]
        if total > 0 and idle / total * (os.cpu_count() or 1) >= _SPARE_CORES:
            return 0.0
        return max(0.0, min(missed, LONGEST_WAIT_SECONDS + _GREATEST_SLOWDOWN * computed))

    @staticmethod
    def _read() -> tuple[float, float]:
        import psutil

        times = psutil.cpu_times()
        reading = times.idle, sum(times)
        if reading not in Load._latest:
            Load._latest = (*Load._latest[-1:], reading)
        return reading
