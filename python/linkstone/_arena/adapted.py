"""Inside a bot's process: loading a submission through an adapter, and telling whose a fault is."""

from __future__ import annotations

import os
import subprocess
import sys
import traceback
from contextlib import ExitStack
from pathlib import Path

from .._bots.seats import Seat
from .._submissions.loader import make_seat
from .._submissions.modules import BotFile, OwnModules
from .jobs import AdapterFault

# What a sound adapter raises when a submission lacks something, or answers with nonsense.
_OF_A_BAD_SUBMISSION = (
    *(
        ImportError,
        AttributeError,
        LookupError,
        StopIteration,
        AssertionError,
        TypeError,
        ValueError,
    ),
    *(OSError, EOFError, subprocess.SubprocessError),
)


class Adapted:
    """The submission in `folder`, and the adapter that knows its interface."""

    def __init__(self, adapter: Path, folder: Path) -> None:
        self._adapter, self._folder = adapter, folder
        self._has_begun, self._lifelong = False, ExitStack()

    def seat(self) -> Seat:
        """Run the adapter's `load`, and seat the bot that it returns."""
        sys.path[:0] = [str(self._folder), str(self._adapter.parent)]
        self._file, self._own = BotFile(self._adapter), OwnModules(self._folder)
        load = getattr(self._file.module, "load", None)
        if not callable(load):
            raise NameError(f"{self._adapter.name} must define a function load(folder)")
        self._lifelong.enter_context(self._own.first())
        self._has_begun = True
        return make_seat(load(self._folder))

    def fault(self, error: BaseException) -> AdapterFault | None:
        """Say where an error arose, unless it passed through the student's code."""
        places = _places(error)
        # Code that an adapter gives to `exec` has no path.
        students = (
            file
            for file, _ in places
            if self._folder in file.parents or not (file.is_absolute() or "<frozen" in file.name)
        )
        if isinstance(error, MemoryError) or any(students):
            return None
        own = [place for place in places if self._adapter.parent in place[0].parents]
        name = type(error).__name__
        could_be_theirs = isinstance(error, _OF_A_BAD_SUBMISSION) and not _is_missing_program(error)
        return AdapterFault(
            place=f"{name} in {own[-1][0].name}, line {own[-1][1]}" if own else name,
            is_explained=bool(self._has_begun and own and could_be_theirs),
        )


def _is_missing_program(error: BaseException) -> bool:
    """Tell whether a command that is looked for on the PATH, such as javac, is not installed."""
    if not isinstance(error, FileNotFoundError) or os.path.dirname(error.filename or ""):
        return False
    return traceback.extract_tb(error.__traceback__)[-1].filename == subprocess.__file__


def _places(error: BaseException) -> list[tuple[Path, int | None]]:
    """Return the files and lines that an error, and those that led to it, passed through."""
    places: list[tuple[Path, int | None]] = []
    seen = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        frames = traceback.walk_tb(link.__traceback__)
        places[:0] = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
        if isinstance(link, SyntaxError) and link.filename:
            places.append((Path(link.filename), link.lineno))
        link = link.__cause__ or link.__context__
    return places
