"""How each bot played, beyond its results: its time, and what it used of linkstone."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .record import Record, listed_info, opening_plies
from .results import Results


@dataclass
class Conduct:
    """What the standings do not say about how a bot played."""

    forfeit_wins: int = 0
    moves: int = 0
    total_seconds: float = 0.0
    max_seconds: float = 0.0
    used: set[str] = field(default_factory=set)

    @property
    def mean_seconds(self) -> float:
        """The mean time of its moves."""
        return self.total_seconds / max(1, self.moves)


def conduct_of(results: Results) -> dict[str, Conduct]:
    """Return each bot's conduct. The moves of a random opening are nobody's."""
    conduct = {standing.name: Conduct() for standing in results.standings}
    for record in results.records:
        bots = [conduct[name] for name in record.players]
        if record.reason == "forfeit" and record.won_by:
            bots[record.won_by - 1].forfeit_wins += 1
        for bot, words in zip(bots, listed_info(record, "used", list | tuple), strict=False):
            bot.used.update(map(str, words))
        timed = zip(_movers(record), listed_info(record, "seconds", int | float), strict=False)
        for player, seconds in itertools.islice(timed, opening_plies(record), None):
            bot = bots[player - 1]
            bot.moves += 1
            bot.total_seconds += seconds
            bot.max_seconds = max(bot.max_seconds, seconds)
    return conduct


def _movers(record: Record[Any]) -> Iterable[int]:
    state = record.start
    for move in record.moves:
        yield state.to_move
        state = state.after(move)
