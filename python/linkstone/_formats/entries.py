"""A file as a row of games, each of which is found before it is read."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import InputError
from .._records.record import Record
from .tournament_log import LoggedGame

_MEGABYTE = 10**6


class Entry(NamedTuple):
    """One game in a file."""

    line: int
    read: Callable[[], Record[Any]]
    logged: LoggedGame | None = None  # Of a line in a tournament's log.


def read_file(path: Path, most_mb: int, advice: str = "") -> bytes:
    """Return the content of a file that may have at most `most_mb` megabytes."""
    with path.open("rb") as file:
        # In pieces, since one large read would claim all that memory for the smallest file.
        pieces = list(itertools.islice(iter(functools.partial(file.read, _MEGABYTE), b""), most_mb))
        if file.read(1):
            raise InputError(f"{path}: the file may have at most {most_mb} MB{advice}")
    return b"".join(pieces)
