"""Starting our own processes, and tying their lives to each other, on each operating system."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
from pathlib import Path
from typing import BinaryIO

# For the environment of a process that has one core.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_MAX_WORKERS_PER_CORE = 4  # More would only fill memory.
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9
_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000

# Imports this very linkstone, wherever it lies, and nothing from the working directory.
_BOOTSTRAP = """\
import sys
home = sys.argv.pop()
sys.path[:] = [entry for entry in sys.path if entry]
if home not in sys.path:
    sys.path.insert(0, home)
from linkstone.{module} import main
main()
"""


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs `main()` of one of our modules."""
    home = Path(__file__).absolute().parents[2]
    return [
        sys.executable,
        "-c",
        _BOOTSTRAP.format(module=module),
        *arguments,
        str(home),
    ]


def take_standard_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep standard input and output for the protocol, out of the way of `input` and `print`."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return incoming, outgoing


def count_cores() -> int:
    """Return how many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def count_workers(wanted: int | None) -> int:
    """Return how many workers to start on this machine: by default, one for each core."""
    cores = count_cores()
    return min(wanted or cores, _MAX_WORKERS_PER_CORE * cores)


if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl
    _prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

    def adopt_orphans() -> None:
        """Become the parent of every descendant whose own parent ends, so that none can hide."""
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def end_with_parent() -> None:
        """Have the kernel kill this process when its parent ends."""
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


if sys.platform == "win32":
    from ctypes import wintypes

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_sizes", ctypes.c_size_t * 2),
            ("active_processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    def take_descendants_along() -> None:
        """Have Windows end all that this process starts when it ends, however it ends."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = wintypes.HANDLE
        # The one handle stays open for the life of this process.
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
        if not kernel.SetInformationJobObject(
            job, _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        ) or not kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess())):
            raise ctypes.WinError(ctypes.get_last_error())
