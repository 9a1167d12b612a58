"""How much of the machine a confined bot may take up, which its host looks at as it plays."""

from __future__ import annotations

import itertools
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

import psutil

from ..._bots.faults import BotError

MAX_BYTES = 512 << 20
MAX_FILES = 10_000
MAX_TASKS = 256
MAX_DEPTH = 64


def group_members(group: int) -> list[psutil.Process]:
    """Return the processes of a group, which include those whose parents have ended."""
    members: list[psutil.Process] = []
    if sys.platform != "win32":
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if pid and os.getpgid(pid) == group:
                    members.append(psutil.Process(pid))
    return members


def require_within_bounds(processes: Iterable[psutil.Process], paths: Iterable[str]) -> None:
    """Raise a `BotError` if these processes, or the files at these paths, are too much."""
    tasks, files = 0, list(itertools.islice(_files_in(paths), MAX_FILES + 1))
    for process in processes:
        with suppress(psutil.Error):
            tasks += process.num_threads()
        files += _unnamed_files(process.pid)
    if tasks > MAX_TASKS:
        raise BotError("processes", f"had more than {MAX_TASKS} processes and threads at once")
    sizes = {(file.st_dev, file.st_ino): file.st_size for file in files}
    if len(files) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
        limit = f"{MAX_BYTES >> 20} MB or {MAX_FILES:,} files"
        raise BotError("disk", f"wrote too much: its folders may hold {limit}")


def _files_in(paths: Iterable[str]) -> Iterator[os.stat_result]:
    hidden = f"hid files in a locked folder, or more than {MAX_DEPTH} folders deep"
    waiting = [(path, 0) for path in paths]
    while waiting:
        path, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise BotError("disk", hidden)
        try:
            yield (facts := os.lstat(path))
            if stat.S_ISDIR(facts.st_mode):
                with os.scandir(path) as entries:
                    waiting += ((e.path, depth + 1) for e in itertools.islice(entries, MAX_FILES))
        except (FileNotFoundError, NotADirectoryError):  # It has gone meanwhile.
            continue
        except OSError:
            raise BotError("disk", hidden) from None


def _unnamed_files(pid: int) -> Iterator[os.stat_result]:
    """Yield the files that are in no folder, as `tempfile.TemporaryFile`'s. Only Linux tells."""
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in itertools.islice(entries, MAX_FILES):
            with suppress(OSError):
                if stat.S_ISREG((facts := entry.stat()).st_mode) and not facts.st_nlink:
                    yield facts
