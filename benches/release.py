"""This checkout beside an earlier release: `python benches/release.py FOLDER`.

FOLDER holds the other `linkstone` package, as `pip install --target FOLDER` leaves it. The two take
turns, each run in a Python of its own, and the best time of each counts.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

import linkstone
from harness import environment_importing, print_table

SETUP = """
import random, time
from linkstone import *

def first(state):
    return state.legal_moves()[0]

def any_move(state):
    return random.choice(state.legal_moves())

def random_games(start, games):
    for _ in range(games):
        state = start
        while not state.is_over:
            state = state.after(random.choice(state.legal_moves()))

random.seed(0)
match(Connect4(), [first, first], 2)
"""
WORK = {
    "random games on Connect4": "random_games(Connect4(), 20_000)",
    "random games on GameBoard": "random_games(GameBoard(), 20_000)",
    "random games of 11×11 Hex": "random_games(HexState(11), 2000)",
    "match, bots that take the first move": "match(Connect4(), [first, first], 10_000)",
    "match, random Python bots": "match(Connect4(), [any_move, any_move], 10_000)",
    "match, 11×11 Hex": "match(HexState(11), [any_move, any_move], 2000)",
    "match, built-in names": "match(Connect4(), ['random', 'easy'], 2000)",
    "tournament, 19×19 Hex": "tournament(HexState(19), [first, first], 30, 20, 0, workers=1)",
    "tournament, Connect Four": "tournament(Connect4(), [first, first], 150, 20, workers=1)",
}


def seconds(folder: Path, work: str, clock: str) -> float:
    code = f"{SETUP}\nbegan = time.{clock}()\n{work}\nprint(time.{clock}() - began)"
    environment = environment_importing(folder)
    return float(subprocess.check_output([sys.executable, "-Wignore", "-c", code], env=environment))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", default="", help="the rows whose names hold this")
    arguments = parser.parse_args()
    folders = arguments.folder, Path(linkstone.__file__).parents[1]
    rows = []
    for name, work in WORK.items():
        if arguments.only in name:
            clock = "perf_counter" if name.startswith("tournament") else "process_time"
            runs = [[seconds(f, work, clock) for f in folders] for _ in range(arguments.runs)]
            then, now = map(min, zip(*runs, strict=True))
            rows.append((name, f"{then:.3f} s", f"{now:.3f} s", f"{now / then:.2f}"))
    print_table(("work", "the release", "this checkout", "ratio of times"), rows)
