"""What a tournament costs beside the bots' own thinking: `python benches/tournament.py`.

There is a worker for each core, and a trivial bot is a file that plays Connect Four at random. A
time covers the whole call, the log and the report included. For the referee's cost, one worker
plays 60 full games of 19×19 Hex. The time of 60 games of one move is subtracted, and so is that of
the same games in `match`. That figure is the median of three runs.

With `--sandbox`, it only times a class with and without the sandbox, in turns.
"""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from harness import print_table
from linkstone import Connect4, HexState, State, match, tournament

TRIVIAL = """\
import random

def bot(state):
    return random.choice(state.legal_moves())
"""


def first(state: State) -> int:
    return state.legal_moves()[0]


def slow(state: State, seconds: float) -> int:
    """Computes for 80% of its time by the wall clock."""
    end = time.perf_counter() + 0.8 * seconds
    while time.perf_counter() < end:
        pass
    return state.legal_moves()[-1]


def timed_games(start: State, games: int, referee=tournament, **options) -> tuple[float, int]:
    began = time.perf_counter()
    records = referee(start, [first, first], games, opening_plies=0, **options).records
    return time.perf_counter() - began, sum(len(record.moves) for record in records)


def cost_of_a_move(games: int) -> float:
    """Long games against as many one-move games, so that starting processes cancels out."""
    long_time, long_moves = timed_games(HexState(19), games, workers=1)
    short_time, short_moves = timed_games(HexState(1), games, workers=1)
    own_time, _ = timed_games(HexState(19), games, match)
    return (long_time - short_time - own_time) / (long_moves - short_moves)


def play_class(size: int, source: str, sandbox: bool = True) -> tuple[int, float, int]:
    """Return the games, the seconds, and the most processes alive at once."""
    counts, done = [], threading.Event()

    def census() -> None:
        while not done.wait(0.25):
            counts.append(len(psutil.Process().children(recursive=True)))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(size):
            (folder / f"bot{number:03}.py").write_text(source)
        threading.Thread(target=census, daemon=True).start()
        began = time.perf_counter()
        results = tournament(Connect4(), folder, out=folder / "results", sandbox=sandbox)
        seconds = time.perf_counter() - began
        done.set()
        assert not any(standing.forfeits for standing in results.standings)
    return len(results.records), seconds, max(counts, default=0)


def sandbox_rows(size: int, runs: int = 7) -> Iterator[tuple[str, str]]:
    pairs = [[play_class(size, TRIVIAL, on)[1] for on in (True, False)] for _ in range(runs)]
    for name, times in zip(("in the sandbox", "without it"), zip(*pairs, strict=True), strict=True):
        yield f"{size} trivial bots {name}", f"{statistics.median(times):.2f} s"
    ratios = [confined / free - 1 for confined, free in pairs]
    yield (
        "its cost",
        f"{statistics.median(ratios):.1%}, from {min(ratios):.1%} to {max(ratios):.1%}",
    )


def rows(sizes: list[int], games: int) -> Iterator[tuple[str, str]]:
    cost = statistics.median(cost_of_a_move(games) for _ in range(3))
    yield "the referee's time for a move", f"{cost * 1e6:.0f} µs"
    classes = [(size, TRIVIAL, "") for size in sizes]
    for size, source, note in [
        *classes,
        (sizes[0], "import numpy\n" + TRIVIAL, " that import numpy"),
    ]:
        count, seconds, processes = play_class(size, source)
        yield (
            f"{size} trivial bots{note}, {count:,} games",
            f"{seconds:.1f} s, {seconds / count * 1e3:.1f} ms a game, "
            f"at most {processes} processes",
        )
    cores = os.cpu_count() or 1
    for seconds, rounds in ((0.02, 12), (0.1, 3), (1.0, 1)):
        records = tournament(Connect4(), [slow, slow], rounds * cores, seconds, 0).records
        yield (
            f"bots that use 80% of {seconds:g} s, on every core",
            f"{sum(record.reason == 'forfeit' for record in records)} forfeits in "
            f"{sum(len(record.moves) for record in records)} moves, the longest "
            f"{max(max(record.info['seconds']) for record in records) / seconds:.0%} of the limit",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 50, 100])
    parser.add_argument("--games", type=int, default=60, help="for timing a move")
    parser.add_argument("--sandbox", action="store_true")
    arguments = parser.parse_args()
    sizes = arguments.sizes
    found = sandbox_rows(sizes[0]) if arguments.sandbox else rows(sizes, arguments.games)
    print_table(("work", "measured"), found)
