"""A log of JSON lines from which a long run resumes. Lines are only ever added."""

from __future__ import annotations

import json
import os
import reprlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from .._errors import InputError

_LOCK_NAME = ".lock"
# A POSIX lock belongs to a whole process, so it cannot keep two of its threads apart.
_held_here: dict[Path, object] = {}


class Journal:
    """An open log. A line is found again by its place, which is where it starts in the file."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self.where = str(path)  # The line that `entries` has reached, for an error's message.

    def entries(self) -> Iterator[tuple[int, Any]]:
        """Yield each line's place and content. A last line that a crash cut short is dropped."""
        self._file.seek(place := 0)
        lines = (line for piece in self._file for line in piece.splitlines(keepends=True))
        for number, line in enumerate(lines, 1):
            self.where, is_ended = f"{self.path}, line {number}", line.endswith((b"\n", b"\r"))
            if line.strip():
                try:
                    content = json.loads(line)
                except (ValueError, RecursionError):
                    if is_ended:
                        raise self.damage() from None
                    self._file.truncate(place)
                    return
                yield place, content
            if not is_ended:
                self._file.write(b"\n")
                return
            place += len(line)

    def damage(self) -> InputError:
        """Return the error for the current line, which is none that we wrote."""
        return InputError(f"{self.where} is damaged: delete it, and its work is done again")

    def require_version(self, found: object, known: int) -> None:
        """Refuse the current line if another release wrote it in a form of its own."""
        if found != known:
            raise InputError(
                f"{self.where} has version {reprlib.repr(found)}, and this linkstone reads {known}"
            )

    def append(self, content: object) -> int:
        """Add a line, which then outlasts a `kill -9`, and return its place."""
        place = self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps(content, separators=(",", ":")).encode() + b"\n")
        self._file.flush()
        return place

    def at(self, place: int) -> Any:
        """Return the content of a line."""
        self._file.seek(place)
        return json.loads(self._file.readline().splitlines()[0])


def first_entry(path: Path) -> Any:
    """Return the first line's content, or `None`. Opening the log reports what is wrong with it."""
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        lines = (line for piece in file for line in piece.splitlines())
        return json.loads(next(filter(bytes.strip, lines), b""))
    return None


@contextmanager
def open_journal(path: Path, work: str) -> Iterator[Journal]:
    """Give the log at `path`, and keep any other run of `work` out of its folder meanwhile."""
    with _locked(path.parent, work), open(path, "a+b") as file:
        yield Journal(path, file)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _locked(folder: Path, work: str) -> Iterator[None]:
    """Make the folder, and lock it until this process dies. No fork inherits the lock."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"out must be a folder, but {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    busy = InputError(f"another {work} is running in {folder}: wait, or choose another folder")
    path = folder.resolve() / _LOCK_NAME
    if _held_here.setdefault(path, busy) is not busy:
        raise busy
    try:
        with open(path, "ab") as file:
            try:
                if sys.platform == "win32":
                    import msvcrt

                    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                else:
                    import fcntl

                    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise busy from None
            yield
    finally:
        del _held_here[path]
