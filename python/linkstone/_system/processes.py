"""Starting our own processes, and tying their lives to each other, on each operating system."""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

# For the environment of a process that has one core.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_MAX_WORKERS_PER_CORE = 4  # More would only fill memory.
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PROCESS_SET_QUOTA_AND_TERMINATE = 0x0101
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
        return min([len(os.sched_getaffinity(0)), *_quotas(Path("/"))])
    return os.cpu_count() or 1


def _quotas(root: Path) -> list[int]:
    """Return the whole cores that each control group around this process allows, as Docker's."""
    groups = root / "sys/fs/cgroup"
    places = [[groups / "cpu/cpu.cfs_quota_us", groups / "cpu/cpu.cfs_period_us"]]  # Version 1.
    with suppress(OSError, IndexError):
        own = Path((root / "proc/self/cgroup").read_text().split("0::/")[1].strip())
        places += [[groups / group / "cpu.max"] for group in (own, *own.parents)]
    quotas = []
    for files in places:
        with suppress(OSError, ValueError):  # No limit reads "max", or in version 1 is negative.
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                quotas.append(max(1, quota // period))
    return quotas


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

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _kernel.GetCurrentProcess.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def _job_of(process: wintypes.HANDLE) -> wintypes.HANDLE:
        """Return a handle whose closing ends the process and all that it starts."""
        job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
        if not _kernel.SetInformationJobObject(
            job, _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        ) or not _kernel.AssignProcessToJobObject(job, process):
            raise ctypes.WinError(ctypes.get_last_error())
        return job

    def take_descendants_along() -> None:
        """Have Windows end all that this process starts when it ends, however it ends."""
        _job_of(wintypes.HANDLE(_kernel.GetCurrentProcess()))  # The handle stays open for life.

    def take_along(pid: int) -> Callable[[], object]:
        """End a child when this process ends, however. Return what to call once it has ended."""
        process = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, pid))
        try:
            job = _job_of(process)
        finally:
            _kernel.CloseHandle(process)
        return lambda: _kernel.CloseHandle(job)

else:

    def take_along(pid: int) -> Callable[[], object]:
        """End a child's group when this process ends, however. Return what to call afterwards.

        A thread of the child could not, while a long call into C holds Python's lock. So a shell
        waits for the end of a pipe that only this process holds.
        """
        guard = subprocess.Popen(
            f"read line; kill -s KILL -- -{pid}",
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def dismiss() -> None:
            with guard:
                guard.kill()

        return dismiss
