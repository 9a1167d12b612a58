"""The games of a match or a tournament, and the standings that follow from them."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING, Any

from .._errors import InputError, InputTypeError
from .._native import has_own_rules
from .._system.arguments import MAX_BOTS, MAX_GAMES, checked_list
from .._system.pickles import Versioned, public
from .._system.terminal import printable, table_text
from .ratings import Outcome, rate
from .record import Record, forfeiter
from .views import Shown, save

if TYPE_CHECKING:
    from rich.table import Table


@public
@dataclass(frozen=True)
class Standing:
    """One bot's row of the standings."""

    name: str
    """What the bot is called."""
    games: int
    """How many games it finished."""
    wins: int
    """How many of them it won."""
    draws: int
    """How many it drew. When one of three or more players forfeits, the others draw."""
    losses: int
    """How many it lost, forfeits included."""
    forfeits: int
    """How many it lost by a fault, such as running out of time."""
    rating: float
    """Its strength on the Elo scale, where the bots average 1500."""
    low: float
    """The lower end of the rating's 95% interval."""
    high: float
    """The upper end of that interval."""


@public
class Results(Shown, Versioned):
    """Games and their standings. It prints as a table.

    `match` and `tournament` make them. To rate games of your own, pass their records; players of
    the same name are the same, and unfinished games do not count. `names` lists players even
    without a game. `first + second` rates the games of both together.
    """

    def __init__(self, records: Iterable[Record[Any]], names: Iterable[str] = ()) -> None:
        self._records = _list_of(Record, "records", records, MAX_GAMES)
        self._names = _list_of(str, "names", names, MAX_BOTS)
        self._standings, self._different_games = _standings(self._records, self._names)

    @property
    def records(self) -> list[Record[Any]]:
        """The games, in the order of play."""
        return self._records

    @property
    def standings(self) -> list[Standing]:
        """A `Standing` for each bot, best first."""
        return self._standings

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file as its suffix says.

        `.jsonl`, or for Hex `.sgf`, holds every game, and `load_all` reads it back. `.csv` holds
        the standings. `.html` is a page with the standings, a cross-table and every replay.
        """
        save(self, path)

    def __add__(self, other: Results) -> Results:
        if not isinstance(other, Results):
            return NotImplemented
        return Results(self._records + other._records, [*dict.fromkeys(self._names + other._names)])

    def __rich__(self) -> Table:
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, pad_edge=False)
        for column in fields(Standing):
            table.add_column(column.name, justify="left" if column.name == "name" else "right")
        for standing in self._standings:
            name, *figures = astuple(standing)
            table.add_row(Text(printable(name)), *(str(round(figure)) for figure in figures))
        return table

    def __repr__(self) -> str:
        return table_text(self.__rich__())

    def _parts(self) -> tuple[Any, ...]:
        return self._records, self._names

    def _restore(self, parts: tuple[Any, ...]) -> None:
        records, names = parts
        Results.__init__(self, records, names)


def _list_of(kind: type, name: str, value: object, most: int) -> list[Any]:
    items = checked_list(name, value, name, most)
    for item in items:
        if not isinstance(item, kind):
            raise InputTypeError(f"each of {name} must be a {kind.__name__}, not {item!r}")
    return items


def _standings(records: list[Record[Any]], names: list[str]) -> tuple[list[Standing], int]:
    """Return the standings, and how many of the games are no repeat of an earlier one."""
    names = list(dict.fromkeys(itertools.chain(names, *{record._players: 0 for record in records})))
    if len(names) > MAX_BOTS:
        raise InputError(f"at most {MAX_BOTS:,} players can be rated together, not {len(names):,}")
    index = {name: number for number, name in enumerate(names)}
    wins, draws, losses, forfeits = ([0] * len(names) for _ in range(4))
    games = []
    for record in records:
        sole_loser = None
        if record._reason == "forfeit":
            forfeits[forfeited := index[record._players[forfeiter(record) - 1]]] += 1
            sole_loser = forfeited if record._won_by is None else None
        if record._reason != "unfinished":
            games.append((record._players, record._won_by, sole_loser, _course(record)))
    repeats = Counter(games)
    # Most games share their players, their result and how often they came with many others.
    alike = Counter([(*game[:3], times) for game, times in repeats.items()])
    outcomes = []
    for (players, won_by, loser, times), count in alike.items():
        table = tuple([index[name] for name in players])
        winner = None if won_by is None else table[won_by - 1]
        for player in table:
            drew = winner is None and player != loser
            (draws if drew else wins if player == winner else losses)[player] += times * count
        outcomes += [Outcome(table, winner, times, loser)] * count
    standings = [
        Standing(
            name,
            won + drawn + lost,
            won,
            drawn,
            lost,
            forfeited,
            rating,
            rating - margin,
            rating + margin,
        )
        for name, won, drawn, lost, forfeited, rating, margin in zip(
            names, wins, draws, losses, forfeits, *rate(len(names), outcomes), strict=True
        )
    ]
    # Rounded, so that equal records keep the order of `names` on every machine.
    return sorted(standings, key=lambda standing: -round(standing.rating, 6)), len(repeats)


def _course(record: Record[Any]) -> Hashable:
    """Return what a game shares with its repeats, even those from a transposed opening."""
    final = record._final
    course: Hashable = final.key if has_own_rules(final) else record.moves
    return course
