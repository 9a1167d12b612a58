"""`load` and `load_all`, which tell a file's format by its content."""

from __future__ import annotations

import codecs
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._native import HexState
from .._records.record import Record
from .._system.arguments import MAX_GAMES
from . import kaggle_episode, links, record_json, sgf
from .entries import Entry, read_file
from .sgf_syntax import is_sgf

_MAX_RECORD_MB = 10
_MAX_COLLECTION_MB = 500


def load(path_or_url: str | os.PathLike[str], *, notation: str | None = None) -> Record[Any]:
    """Read a game from our JSON, Hex SGF, Little Golem, a Kaggle episode, or a Hex site's link.

    A file's content tells its format. A link is parsed, never opened, and no file runs code.
    A fault raises a `ValueError` that names the file, the cause and the place.
    With `notation="standard"`, a Hex game names its cells as such files and links do.

    >>> print(load("https://hexworld.org/board/#3c1,b2a1b1a2b3"))
    Player 1 vs Player 2: Player 1 wins after 5 moves
    """
    rename = _renamer(notation)
    if isinstance(path_or_url, str) and links.is_link(path_or_url):
        return rename(links.read(path_or_url))
    path = Path(path_or_url)
    data = read_file(path, _MAX_RECORD_MB, ". If it holds many games, read it with load_all")
    try:
        entries = _entries(data, path.suffix)
        found = list(itertools.islice(entries, 2))
        if not found:
            raise InputError("the file is empty")
        if len(found) > 1:
            many = f"{len(entries)} links" if isinstance(entries, list) else "several games"
            raise InputError(f"the file holds {many}: read them with linkstone.load_all")
        return rename(found[0].read())
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def load_all(path: str | os.PathLike[str], *, notation: str | None = None) -> list[Record[Any]]:
    """Read every game of a file, in order.

    It may be an SGF collection, a Little Golem archive, a `games.jsonl`, a list of links, or any
    file that `load` reads. A bad game raises a `ValueError` that gives its number and its line.
    `Results(load_all(path))` rates the players.
    """
    rename, path = _renamer(notation), Path(path)
    data = read_file(path, _MAX_COLLECTION_MB)
    records: list[Record[Any]] = []
    line = ""
    try:
        for entry in _entries(data, path.suffix):
            line = f" (line {entry.line})"
            if len(records) == MAX_GAMES:
                raise InputError(f"a file may hold at most {MAX_GAMES:,} games")
            records.append(rename(entry.read()))
            line = ""  # A fault in finding the next game names its own line.
    except ValueError as error:
        raise InputError(f"{path}, game {len(records) + 1}{line}: {error}") from None
    return records


def _entries(data: bytes, suffix: str) -> Iterable[Entry]:
    beginning = data.removeprefix(codecs.BOM_UTF8).lstrip()[:80].decode(errors="replace")
    if not beginning:
        return ()
    if beginning.startswith("{"):
        return _json_entries(data)
    if beginning.lower().startswith(("<!doctype html", "<html")):
        raise InputError("this is a web page, not a game record: save the game as .json or .sgf")
    if is_sgf(data):
        return sgf.entries(data)
    if suffix.lower() in (".json", ".jsonl"):
        return _json_entries(data)
    if found := links.entries(data.decode(errors="replace")):
        return found
    raise InputError(
        "not a game record (JSON, SGF or a link, saved as UTF-8): "
        f"it begins {beginning.rstrip()[:20]!r}"
    )


def _json_entries(data: bytes) -> Iterator[Entry]:
    for line, value in record_json.parse_all(data):
        dialect = kaggle_episode if kaggle_episode.is_episode(value) else record_json
        yield Entry(line, functools.partial(dialect.from_data, value))


def _renamer(notation: str | None) -> Callable[[Record[Any]], Record[Any]]:
    """Check a user's `notation`, and return what gives it to a record if that is of Hex."""
    if notation is None:
        return lambda record: record
    HexState(1, notation=notation)

    def rename(record: Record[Any]) -> Record[Any]:
        if isinstance(record._start, HexState):  # Nobody else has the record yet.
            record._start = HexState(record._start, notation=notation)
            record._final = HexState(record._final, notation=notation)
        return record

    return rename
