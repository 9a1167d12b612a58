"""The bots of a match, seated for one game after another in this process."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._bots.limit import Limit
from .._bots.seats import require_own_seats
from .._bots.sources import BotSource, is_built_in
from .._bots.stopwatch import ThreadStopwatch
from .._records.record import Record
from .._referee.schedule import Fixture
from .._referee.session import Session
from .._submissions.loader import made_ready, make_seat

# A fixture, with a seed for each of its players that is given by a built-in name.
Game = tuple[Fixture, dict[str, int]]


class Table:
    """Loads the bots once, and plays whichever games it is given."""

    def __init__(self, start: Any, bots: Mapping[str, BotSource], limit: Limit) -> None:
        bots = {name: made_ready(bot) for name, bot in bots.items()}  # Once, for all workers.
        self.start, self.bots, self.limit = start, bots, limit
        self._seats = {name: make_seat(bot, name) for name, bot in bots.items()}
        require_own_seats(self._seats.values())
        self._stopwatch = ThreadStopwatch()

    def seeded(self, fixtures: Iterable[Fixture], seed: int) -> Iterator[Game]:
        """Deal the seeds in the order of the schedule, so it does not matter who plays a game."""
        draw = random.Random(seed).getrandbits
        built_in = {name for name, bot in self.bots.items() if is_built_in(bot)}
        for fixture in fixtures:
            seeds = {}
            for name in fixture.players:
                if name in built_in:
                    seeds[name] = draw(64)
            yield fixture, seeds

    def play(self, game: Game) -> Record[Any]:
        """Play one game."""
        fixture, seeds = game
        seats = list(map(self._seats.__getitem__, fixture.players))
        # A seeded bot answers a position alike every time, so these are made anew for each game.
        for name, seed in seeds.items():
            seats[fixture.players.index(name)] = make_seat(self.bots[name], name, seed)
        session = Session(self.start, seats, self.limit, fixture.opening, self._stopwatch)
        session.run()
        session.finish()
        return session.record()
