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
from .tournament_log import LoggedGame, logged_game, which_count

_MAX_RECORD_MB = 10
_MAX_COLLECTION_MB = 500


def load(path_or_url: str | os.PathLike[str], *, notation: str | None = None) -> Record[Any]:
    """Read a game from our JSON, Hex SGF, Little Golem, a Kaggle episode, or a Hex site's link.

    A file's content tells its format. A link is parsed, never opened, and no file runs code.
    A fault raises an `InputError` that names the file, the cause and the place.

    A Hex game names its cells as its source does, unless `notation` is "standard" or "upward".
    These rules make a record of SGF or a link:

    - The size is 11 if it is missing. Text around the games is passed over.
    - `PB` and `PW` are read in the character set `CA`, or else as UTF-8 or, failing that, Latin-1.
    - `AB`, `AW`, `AE` and `PL` set up the `start`, and any earlier moves become part of it. So do
      all the stones if the colours do not alternate, and those before a pass that gives a player
      two moves in a row. Any other pass is ignored, as are stones after a player has connected.
    - Programs mix up the two swaps, so the stone after `swap` or `swap-pieces` decides: Black means
      that the pieces were swapped, and White the sides. With no such stone, `swap` is a swap of
      sides, and so is `swap-pieces` from HexGui 0.9 or older. Little Golem swaps pieces.
    - The board gives the result, or else a move `resign` or `forfeit`, or else `RE`, where `+F` and
      `+T` mean a forfeit and any other win a resignation. After a swap of sides, its `B` still
      means the player in `PB`.
    - `DT`, `EV`, `GC`, `RE` and `SO` are kept in `info` as "date", "event", "comment", "result"
      and "source".

    >>> print(load("https://hexworld.org/board/#3c1,b2a1b1a2b3"))
    Player 1 vs Player 2: Player 1 wins after 5 moves
    """
    rename = _renamer(notation)
    if isinstance(path_or_url, str) and links.is_link(path_or_url):
        return rename(links.read(path_or_url))
    path = Path(path_or_url)
    data = read_file(path, _MAX_RECORD_MB, ". If it holds many games, read it with load_all")
    try:
        entries = _entries(data, path.suffix, links_once_each=True)
        found = list(itertools.islice(entries, 2))
        if not found:
            raise InputError("the file is empty")
        if len(found) > 1:
            many = f"{len(entries)} links" if isinstance(entries, list) else "several games"
            raise InputError(f"the file holds {many}: read them with linkstone.load_all")
        return rename(found[0].read())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_all(path: str | os.PathLike[str], *, notation: str | None = None) -> list[Record[Any]]:
    """Read every game of a file, in order.

    It may be an SGF collection, a Little Golem archive, a `.jsonl` file, a list of links, or any
    file that `load` reads. Of a tournament's `games.jsonl` it gives the games that count in the
    standings. A bad game raises an `InputError` that gives its number and its line.
    `Results(load_all(path))` rates the players.
    """
    rename, path = _renamer(notation), Path(path)
    data = read_file(path, _MAX_COLLECTION_MB)
    records: list[Record[Any]] = []
    logged: list[LoggedGame | None] = []
    line = ""
    try:
        for entry in _entries(data, path.suffix):
            line = f" (line {entry.line})"
            if len(records) == MAX_GAMES:
                raise InputError(f"a file may hold at most {MAX_GAMES:,} games")
            records.append(rename(entry.read()))
            logged.append(entry.logged)
            line = ""  # A fault in finding the next game names its own line.
    except InputError as error:
        raise InputError(f"{path}, game {len(records) + 1}{line}: {error}") from None
    return list(itertools.compress(records, which_count(logged, path)))


def _entries(data: bytes, suffix: str, links_once_each: bool = False) -> Iterable[Entry]:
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
    if found := links.entries(data.decode(errors="replace"), links_once_each):
        return found
    raise InputError(
        "not a game record (JSON, SGF or a link, saved as UTF-8): "
        f"it begins {beginning.rstrip()[:20]!r}"
    )


def _json_entries(data: bytes) -> Iterator[Entry]:
    for line, value in record_json.parse_all(data):
        dialect = kaggle_episode if kaggle_episode.is_episode(value) else record_json
        yield Entry(line, functools.partial(dialect.from_data, value), logged_game(value))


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
