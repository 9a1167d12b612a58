"""Which games of a tournament's log count.

A log only grows, so it also holds games that were played again, and those of a bot's earlier
code. The lines show both. They cannot show that a bot has left or has gone back to earlier code,
so a tournament that ends with games that do not count lists them in a file beside the log.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import InputError
from .._system.saving import write_file

_VERSION = 1
# Logs that a user has joined into one file are told apart by these, and by their start.
_RULES = ("seed", "seconds", "clock", "opening_plies", "rounds")


class GameKey(NamedTuple):
    """What makes a game the same game in a later run."""

    players: tuple[str, ...]
    digests: tuple[str, ...]
    round: int


class LoggedGame(NamedTuple):
    """Where a line of a log belongs."""

    tournament: str
    key: GameKey


def logged_game(data: Any) -> LoggedGame | None:
    """Return the place of a record's JSON in its tournament, or `None` if it has none."""
    details = data.get("tournament") if isinstance(data, dict) else None
    if not isinstance(details, dict):
        return None
    key = _key(data.get("players"), details.get("digests"), details.get("round"))
    return key and LoggedGame(repr([data.get("start"), *map(details.get, _RULES)]), key)


def _key(players: object, digests: object, round_number: object) -> GameKey | None:
    if not (isinstance(players, list) and isinstance(digests, list) and type(round_number) is int):
        return None
    if len(players) != len(digests) or not all(isinstance(x, str) for x in players + digests):
        return None
    return GameKey(tuple(players), tuple(digests), round_number)


def which_count(games: Sequence[LoggedGame | None], log: Path) -> list[bool]:
    """Tell for each game of a file whether it counts. One of no tournament always does."""
    uncounted = _read_uncounted(log) if any(games) else set()
    last_place: dict[LoggedGame, int] = {}
    last_digest: dict[tuple[str, str], str] = {}
    for place, game in enumerate(games):
        if game and game.key not in uncounted:
            last_place[game] = place
            for name, digest in zip(game.key.players, game.key.digests, strict=True):
                last_digest[game.tournament, name] = digest
    current = {
        place
        for (tournament, key), place in last_place.items()
        if key.digests == tuple(last_digest[tournament, name] for name in key.players)
    }
    return [game is None or place in current for place, game in enumerate(games)]


def write_uncounted(log: Path, keys: Collection[GameKey]) -> None:
    """List the log's games that are no part of the result, or remove the list if there are none."""
    if keys:
        write_file(_list_beside(log), json.dumps({"version": _VERSION, "games": sorted(keys)}))
    else:
        _list_beside(log).unlink(missing_ok=True)


def _read_uncounted(log: Path) -> set[GameKey | None]:
    path = _list_beside(log)
    if not path.is_file():
        return set()
    try:
        data = json.loads(path.read_bytes())
        keys = {_key(*game) for game in data["games"]}
        if data["version"] == _VERSION and None not in keys:
            return keys
    except (KeyError, TypeError, ValueError, RecursionError):
        pass
    raise InputError(
        f"{path} is damaged, or from a later linkstone: run the tournament again to rewrite it"
    )


def _list_beside(log: Path) -> Path:
    return log.with_name(f"{log.stem}.uncounted.json")
