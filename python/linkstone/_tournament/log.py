"""`games.jsonl`: a line for each finished game, from which a tournament resumes.

A line is a record in the JSON form that `load` reads, with one more member, `tournament`. Lines
are only ever added. Those of bots that have changed or left stay, and are passed over.
"""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .._arena.jobs import ENGINE_PARTS, start_data
from .._bots.faults import Forfeit
from .._errors import InputError, LinkstoneError
from .._formats import record_json
from .._formats.tournament_log import GameKey, write_uncounted
from .._games import PYTHON_GAME, state_from_data
from .._records.record import Record
from .._system.journal import Journal, first_entry, open_journal

FILE_NAME = "games.jsonl"
VERSION = 1


class GameLog:
    """The games so far. `add` also appends to the file, if there is one.

    A rule that is `None` is left out of the lines.
    """

    def __init__(self, start: Any, rules: dict[str, Any], journal: Journal | None = None) -> None:
        self.games: dict[GameKey, Record[Any]] = {}
        self._logged: set[GameKey] = set()  # Even those that were taken out of `games`.
        self._start, self._start_data = start, start_data(start)
        self._rules, self._journal = rules, journal

    def add(self, key: GameKey, record: Record[Any]) -> None:
        """Keep a finished game."""
        self.games[key] = record
        self._logged.add(key)
        if self._journal:
            details = {"version": VERSION, "round": key.round, "digests": key.digests}
            details |= {n: v for n, v in self._rules.items() if v is not None}
            data = record_json.to_data(record, self._start_data) | {"tournament": details}
            self._journal.append(data)

    def players(self) -> set[str]:
        """Return the names in the games so far."""
        return {name for key in self.games for name in key.players}

    def resume(self) -> None:
        """Read the file's games."""
        assert self._journal
        for _, data in self._journal.entries():
            if isinstance(data, dict) and isinstance(details := data.get("tournament"), dict):
                self._journal.require_version(details.get("version"), VERSION)
            self._take(data, self._journal)
        self._logged.update(self.games)

    def note_result(self, records: Iterable[Record[Any]]) -> None:
        """Tell `load_all` which of the file's games are no part of the result."""
        counted = set(map(id, records))
        keys = {key for key, game in self.games.items() if id(game) in counted}
        if self._journal:
            write_uncounted(self._journal.path, self._logged - keys)

    def _take(self, data: Any, journal: Journal) -> None:
        try:
            details = data["tournament"]
            if data["start"] != self._start_data:
                raise _OtherRulesError(
                    "start", _describe(data["start"]), _describe(self._start_data)
                )
            record = record_json.from_data(data, self._start)
            self.games[GameKey(record.players, tuple(details["digests"]), details["round"])] = (
                record
            )
            _check_info(record)
            for name, value in self._rules.items():
                if details.get(name) != value:
                    raise _OtherRulesError(name, reprlib.repr(details.get(name)), repr(value))
        except _OtherRulesError as error:
            name, then, now = error.args
            raise InputError(
                f"the games in {journal.path} were played under other rules, with {name}={then} "
                f"and not {now}: go on with the same rules, or choose another folder for out"
            ) from None
        except (AttributeError, KeyError, OverflowError, TypeError):
            raise InputError(f"{journal.where} is not a game of a tournament") from None
        except ValueError as error:
            raise InputError(f"{journal.where}: {error}") from None


class _OtherRulesError(LinkstoneError):
    """Holds the name of a rule, its value in the log, and its value now."""


def _describe(data: dict[str, Any]) -> str:
    if data["game"] == PYTHON_GAME:
        return f"{data['class']} (code and position {data['digest']})"
    return repr(state_from_data(data))


def _check_info(record: Record[Any]) -> None:
    """Raise a `KeyError` or `TypeError` for what the report could not show."""
    _, _ = record.info.get("output", ("", ""))
    if not all(word in ENGINE_PARTS for words in record.info.get("used", ()) for word in words):
        raise TypeError
    if not all(math.isfinite(seconds) for seconds in record.info.get("seconds", ())):
        raise TypeError
    if record.reason == "unfinished":
        raise TypeError
    if record.reason == "forfeit" or "forfeit" in record.info:
        player, *texts = (record.info["forfeit"][name] for name in Forfeit.__annotations__)
        if player not in (1, 2) or not all(isinstance(text, str) for text in texts):
            raise TypeError


def logged_rules(out: Path) -> dict[str, Any]:
    """Return the rules of the games in a folder, if it has any."""
    with suppress(ValueError, TypeError, KeyError):
        return dict(first_entry(out / FILE_NAME)["tournament"])
    return {}


@contextmanager
def open_log(out: Path | None, start: Any, rules: dict[str, Any]) -> Iterator[GameLog]:
    """Give the log in the folder `out`, which no other run can use meanwhile."""
    if out is None:
        yield GameLog(start, rules)
        return
    with open_journal(out / FILE_NAME, "tournament") as journal:
        log = GameLog(start, rules, journal)
        log.resume()
        yield log
