"""The errors and length of `compare`, and the speed of its parts: `python benches/compare.py`.

`errors` runs the test 2,000 times for each row, on results that are drawn from a true gain and a
share of draws. The test of fixed length has the same two error rates of 5%, and is told the
variance beforehand. Midway between the bounds neither verdict is wrong, and stopping saves least.
When nearly all games are drawn the runs are short, and the test errs less than it may, at a cost
in games. `openings` gives processor time.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt
from harness import print_table
from linkstone import Connect4, HexState, balanced_openings, match
from linkstone._records.sequential import PairTest, score_of

Array = npt.NDArray[Any]
SCORES = np.linspace(0, 1, 5)
MOST_PAIRS = 10_000


def chances(elo: float, draws: float) -> Array:
    """Return the chance of each score of a pair, if its two games are independent."""
    wins = score_of(elo) - draws / 2
    game = [1 - wins - draws, draws, wins]
    return np.convolve(game, game)


def misfit(counts: Array, mean: float) -> Array:
    """Do as `PairTest` does, for a column of counts for each run."""
    gaps = (SCORES - mean)[:, None]
    low, high = np.full(counts.shape[1], -1 / (1 - mean)), np.full(counts.shape[1], 1 / mean)
    for _ in range(30):
        bet = (low + high) / 2
        rises = (counts * gaps / (1 + bet * gaps)).sum(axis=0) > 0
        low, high = np.where(rises, bet, low), np.where(rises, high, bet)
    result: Array = (counts * np.log1p(bet * gaps)).sum(axis=0)
    return result


def simulate(bounds: tuple[float, float], pair: Array, runs: int) -> Iterator[PairTest]:
    """Yield each run as it stops. numpy only skips the pairs at which no test is near its end."""
    rng, counts = np.random.default_rng(0), np.zeros((5, runs))
    for pairs in range(1, MOST_PAIRS + 1):
        counts[rng.choice(5, counts.shape[1], p=pair), np.arange(counts.shape[1])] += 1
        ratios = misfit(counts, score_of(bounds[0])) - misfit(counts, score_of(bounds[1]))
        stopped = []
        for run in np.flatnonzero((abs(ratios) > 2.9) | (pairs == MOST_PAIRS)):
            test = PairTest(bounds)
            test.counts = counts[:, run].astype(int).tolist()
            if test.verdict() or pairs == MOST_PAIRS:
                stopped.append(run)
                yield test
        if not (counts := np.delete(counts, stopped, axis=1)).size:
            return


def fixed_games(bounds: tuple[float, float], draws: float) -> float:
    """Return the length of a test with errors of 5% that is even told the variance beforehand."""
    spreads = [float(chances(elo, draws) @ (SCORES - score_of(elo)) ** 2) ** 0.5 for elo in bounds]
    reach = statistics.NormalDist().inv_cdf(0.95) * sum(spreads)
    return float(2 * (reach / (score_of(bounds[1]) - score_of(bounds[0]))) ** 2)


def errors(runs: int) -> None:
    rows = []
    for bounds, gains in ((0, 50), (0, 25, 50)), ((0, 20), (0, 20)):
        for draws in (0, 0.6, 0.8) if bounds == (0, 50) else (0, 0.6):
            for elo in gains:
                tests = list(simulate(bounds, chances(elo, draws), runs))
                wrong = {bounds[0]: "better", bounds[1]: "not better"}.get(elo)
                mistakes = sum(test.verdict() == wrong for test in tests) / runs
                covered = sum(test._is_plausible(score_of(elo)) for test in tests) / runs
                games, fixed = 2 * sum(t.pairs for t in tests) / runs, fixed_games(bounds, draws)
                figures = (
                    f"{covered:.1%}",
                    f"{games:,.0f}",
                    f"{fixed:,.0f}",
                    f"{1 - games / fixed:.0%}",
                )
                rows.append(
                    (
                        str(bounds),
                        f"{draws:.0%}",
                        str(elo),
                        f"{mistakes:.1%}" if wrong else "",
                        *figures,
                    )
                )
    header = "bounds", "draws", "true gain", "wrong", "covered", "mean games", "fixed test", "fewer"
    print_table(header, rows)


def thinker(state: Connect4) -> int:
    """Work for 5 ms of processor time."""
    end = time.process_time() + 0.005
    while time.process_time() < end:
        pass
    moves = state.legal_moves()
    return moves[(state.x_bits * 31 + state.o_bits) % 1009 % len(moves)]


def workers(games: int) -> None:
    rows, alone = [], 0.0
    for count in 1, 2:
        began = time.perf_counter()
        match(Connect4(), [thinker, thinker], games, opening_plies=4, workers=count)
        seconds = time.perf_counter() - began
        alone = alone or seconds
        rows.append((str(count), f"{seconds:.2f} s", f"{alone / seconds:.2f}×"))
    print_table(("workers", f"{games} games", "against one"), rows)


def openings(count: int) -> None:
    rows = []
    for name, start in ("7×6", Connect4()), ("11×11 Hex", HexState(11)):
        began, used = time.perf_counter(), time.process_time()
        plies = max(map(len, balanced_openings(start, count)))
        times = time.perf_counter() - began, time.process_time() - used
        rows.append((name, str(plies), *(f"{seconds:.2f} s" for seconds in times)))
    print_table((f"{count:,} openings", "plies", "time", "CPU time"), rows)


if __name__ == "__main__":
    parts = {"errors": (errors, 2000), "workers": (workers, 100), "openings": (openings, 1000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts), help="default: all")
    parser.add_argument("--size", type=int, help="how many runs, games or openings")
    arguments = parser.parse_args()
    for name, (run, size) in parts.items():
        if arguments.part in (None, name):
            run(arguments.size or size)
