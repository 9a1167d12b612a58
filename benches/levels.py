"""The ratings of the built-in levels, from a match of each against the one below.

    python benches/levels.py [--boards BOARD ...] [--games N] [--place NAME ...]

"random" is rated 0, and each level adds the lead in Elo that its match shows. The games are seeded,
and open with two random moves, played from both sides. A bot that is given to `--place` is rated by
the most even of its matches in a bisection of the ladder.
"""

from __future__ import annotations

import argparse
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from harness import Z_95, print_table, share_cells
from linkstone import match
from linkstone._records.sequential import elo_of
from matches import BOARD_HELP, Board, board, board_title, points_of, thinking_times

LEVELS = [f"level{number}" for number in range(1, 11)]
BOARDS = ["6x7x4", "hex7", "hex11"]
ELO_PER_LOGIT = 400 / math.log(10)


@dataclass(frozen=True)
class Rating:
    name: str
    elo: float = 0.0
    variance: float = 0.0


@dataclass(frozen=True)
class Step:
    """A bot's match against an opponent that is rated already."""

    name: str
    opponent: Rating
    points: float
    games: int
    mean_seconds: float

    @property
    def share(self) -> float:
        """With one imaginary draw, which keeps the lead of a clean sweep finite."""
        return (self.points + 0.5) / (self.games + 1)

    @property
    def rating(self) -> Rating:
        """The errors of the steps add up along the chain."""
        variance = ELO_PER_LOGIT**2 / (self.games * self.share * (1 - self.share))
        elo = self.opponent.elo + elo_of(self.share)
        return Rating(self.name, elo, self.opponent.variance + variance)


def play_step(start: Board, name: str, opponent: Rating, options: argparse.Namespace) -> Step:
    bots = {"new": name, "rated": opponent.name}
    records = match(
        start, bots, options.games, opening_plies=2, seed=options.seed, workers=options.workers
    ).records
    points = sum(points_of(record, "new") for record in records)
    times = [seconds for record in records for seconds in thinking_times(record, "new")]
    return Step(name, opponent, points, len(records), statistics.mean(times))


def place(start: Board, name: str, ladder: list[Rating], options: argparse.Namespace) -> Step:
    tried = []
    while ladder:
        middle = len(ladder) // 2
        tried.append(play_step(start, name, ladder[middle], options))
        ladder = ladder[middle + 1 :] if tried[-1].share > 0.5 else ladder[:middle]
    return min(tried, key=lambda step: abs(step.share - 0.5))


def steps(start: Board, options: argparse.Namespace) -> Iterator[Step]:
    ladder = [Rating("random")]
    for name in options.ladder:
        step = play_step(start, name, ladder[-1], options)
        ladder.append(step.rating)
        yield step
    for name in options.place:
        yield place(start, name, ladder, options)


def row(start: Board, step: Step) -> list[str]:
    rating = step.rating
    return [
        board_title(start),
        step.name,
        step.opponent.name,
        *share_cells(step.points, step.games),
        f"{rating.elo:.0f} ± {Z_95 * rating.variance**0.5:.0f}",
        f"{1000 * step.mean_seconds:.2f} ms",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    boards = list(map(board, BOARDS))
    parser.add_argument("--boards", nargs="+", type=board, default=boards, help=BOARD_HELP)
    parser.add_argument("--games", type=int, default=200, help="for each match")
    parser.add_argument("--ladder", nargs="+", default=LEVELS, help="weakest first")
    parser.add_argument("--place", nargs="+", default=[], help="other bots to rate, such as hard")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1, help="games at once, a core each")
    options = parser.parse_args()
    print_table(
        ["board", "bot", "against", "points", "95% interval", "rating", "time a move"],
        (row(start, step) for start in options.boards for step in steps(start, options)),
    )


if __name__ == "__main__":
    main()
