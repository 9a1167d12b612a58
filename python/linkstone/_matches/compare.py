"""`compare`: pairs of games until it is clear whether a change to a bot is a gain."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, SupportsIndex

from .._bots.limit import checked_limit
from .._bots.sources import BotSource, bot_name
from .._games.states import require_game_for_two
from .._native import checked_int
from .._positions.balanced import draw_balanced
from .._protocol import GameState
from .._records.comparison import Comparison, points_of, signed
from .._records.record import Record
from .._records.results import Results
from .._records.sequential import PairTest, checked_bounds
from .._referee.schedule import Fixture
from .._system.arguments import MAX_GAMES, MAX_SEED, checked_workers
from .._system.progress import progress_bar
from .playing import play_all
from .table import Table


def compare(
    start: GameState,
    new: BotSource,
    old: BotSource,
    *,
    bounds: tuple[float, float] = (0, 20),
    games: SupportsIndex = 20_000,
    seconds: float | None = None,
    clock: float | None = None,
    workers: SupportsIndex | None = None,
    seed: SupportsIndex = 0,
) -> Comparison:
    """Play `new` against `old` until it is clear whether `new` is better, or for `games` games.

    Each balanced opening is played from both sides. `bounds` are two gains in Elo: a bot that gains
    only the first is called "better" 1 time in 20, and one that gains the second is called
    "not better" 1 time in 20. The closer they are, the more games it takes.

    The bots, `seconds`, `clock` and `seed` are as in `match`. `workers` processes play, by default
    one for each core; their number does not change the answer.

    >>> from linkstone import Connect4
    >>> compare(Connect4(), "medium", "random", workers=1).verdict
    'better'
    """
    return Trial(start, new, old, bounds, games, seconds, clock, workers, seed).run()


class Trial:
    """A comparison that is checked and ready to run, and that can be read if it is cut short."""

    def __init__(
        self,
        start: GameState,
        new: BotSource,
        old: BotSource,
        bounds: object,
        games: SupportsIndex,
        seconds: float | None,
        clock: float | None,
        workers: SupportsIndex | None,
        seed: SupportsIndex,
    ) -> None:
        require_game_for_two(start, "compare")
        self._test = PairTest(checked_bounds(bounds))
        self._pairs = checked_int("games", games, 2, MAX_GAMES) // 2
        limit = checked_limit(seconds, clock)
        self._workers = checked_workers(workers)
        self._seed = checked_int("seed", seed, 0, MAX_SEED)
        self._names = bot_name(new), bot_name(old)
        if self._names[0] == self._names[1]:
            self._names = f"{self._names[0]} (new)", f"{self._names[1]} (old)"
        self._table = Table(start, dict(zip(self._names, (new, old), strict=True)), limit)
        self._records: list[Record[Any]] = []

    def run(self) -> Comparison:
        """Play until the test has its answer, or the games or the openings run out."""
        test, records = self._test, self._records
        with progress_bar("Comparing", 2 * self._pairs, self._status) as advance:

            def take(record: Record[Any]) -> object:
                # Pairs come in the order of their openings. As they end, short games would lead.
                records.append(record)
                advance()
                if len(records) % 2:
                    return None
                test.add(points_of(records[-2:]))
                return test.verdict()

            games = self._table.seeded(self._fixtures(), self._seed)
            play_all(self._table, games, self._workers, take)
        return self.so_far(out_of_openings=not test.verdict() and test.pairs < self._pairs)

    def so_far(self, out_of_openings: bool = False) -> Comparison:
        """Return what the finished pairs show."""
        results = Results(self._records[: 2 * self._test.pairs], self._names)
        return Comparison._of(results, self._names, self._test.bounds, out_of_openings)

    def _fixtures(self) -> Iterator[Fixture]:
        openings = draw_balanced(self._table.start, self._pairs, self._seed)
        for number, opening in enumerate(itertools.islice(openings, self._pairs)):
            yield Fixture(self._names, opening, 2 * number)
            yield Fixture(self._names[::-1], opening, 2 * number + 1)

    def _status(self) -> str:
        test = self._test
        low, high = map(signed, test.interval())
        evidence = test.evidence()
        leaning = "better" if evidence > 0 else "not better"
        return (
            f"{2 * test.pairs:,} games, {signed(test.elo())} Elo ({low} to {high}), "
            f"{min(abs(evidence), 1):.0%} of the way to {leaning}"
        )
