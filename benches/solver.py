"""The 7×6 solver beside bitbully and, if given, Pons's and Steininger's solvers.

    python benches/solver.py [sets] [empty] [threads] [book] [--pons PATH] [--steininger PATH]

Each PATH is a program that you built around that solver, with one thread and no book. It reads
lines. To `clear` it empties its table and prints a line. To a position, as run-together columns
from 1, it prints the score and the seconds that the solver took, so the pipe costs it nothing.

Build both with `-O3 -march=native -flto`, and give Steininger's huge pages and a table of 64 MB, as
ours has. `Solver.score` and bitbully's `mtdf` are timed through Python. A set has 1,000 positions,
through which the table is kept. With no book, L1_R2 has only 100 and L1_R3 only 10 (30 for two
threads), and the table is emptied before each, off the clock. A set that takes under a second is
run five times, and the best counts.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import bitbully
from harness import print_table
from linkstone import Connect4, Solver
from peer_solver import Program

Case = tuple[str, int]
Row = tuple[str, ...]

# How many positions of each set are timed, and whether the table is emptied before each.
SETS = {
    "L3_R1": (1000, False),
    "L2_R1": (1000, False),
    "L2_R2": (1000, False),
    "L1_R1": (1000, False),
    "L1_R2": (100, True),
    "L1_R3": (10, True),
}
# A run this short is repeated, and its best time counts.
BRIEF_SECONDS = 1.0


class Timed(Protocol):
    def clear(self) -> None: ...
    def score(self, moves: str) -> tuple[int, float]: ...


class Ours:
    def __init__(self, book: bool = False, threads: int = 1) -> None:
        self.solver = Solver(threads=threads, book=book)
        self.clear = self.solver.clear

    def score(self, moves: str) -> tuple[int, float]:
        state = Connect4().after_moves(moves, first_column=1)
        start = time.perf_counter()
        return self.solver.score(state), time.perf_counter() - start


class BitBully:
    def __init__(self, book: bool = False) -> None:
        self.solver = bitbully.BitBully(opening_book="12-ply-dist" if book else None)
        self.clear = self.solver.reset_transposition_table

    def score(self, moves: str) -> tuple[int, float]:
        board = bitbully.Board([int(column) - 1 for column in moves])
        start = time.perf_counter()
        return self.solver.mtdf(board), time.perf_counter() - start


def read_set(folder: Path, name: str, count: int) -> list[Case]:
    lines = (folder / f"Test_{name}").read_text().splitlines()[:count]
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


def mean_seconds(solver: Timed, cases: list[Case], clear_each: bool = False) -> float:
    def total() -> float:
        spent = 0.0
        for index, (moves, expected) in enumerate(cases):
            if clear_each or index == 0:
                solver.clear()
            score, seconds = solver.score(moves)
            assert score == expected, f"{moves} scores {expected}, not {score}"
            spent += seconds
        return spent

    best = total()
    if best < BRIEF_SECONDS:
        best = min(best, *(total() for _ in range(4)))
    return best / len(cases)


def show(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def compare(
    work: str, ours: Timed, peers: dict[str, Timed], cases: list[Case], clear_each: bool = False
) -> Row:
    own = mean_seconds(ours, cases, clear_each)
    theirs = {name: mean_seconds(peer, cases, clear_each) for name, peer in peers.items()}
    listed = ", ".join(f"{name} {show(seconds)}" for name, seconds in theirs.items())
    return work, show(own), listed, f"{min(theirs.values()) / own:.1f}×"


def rows(options: argparse.Namespace) -> Iterator[Row]:
    paths = {"Pons": options.pons, "Steininger": options.steininger}
    programs: dict[str, Timed] = {name: Program(path) for name, path in paths.items() if path}

    def sample(name: str, count: int) -> list[Case]:
        return read_set(options.data, name, max(1, round(count * options.share)))

    if "sets" in options.parts:
        ours, peers = Ours(), {"bitbully": BitBully(), **programs}
        for name, (count, clear_each) in SETS.items():
            if options.only and name not in options.only:
                continue
            cases = sample(name, count)
            yield compare(f"{name}, {len(cases)} positions", ours, peers, cases, clear_each)
    if "empty" in options.parts and options.steininger:
        yield compare("the empty board", Ours(), {"Steininger": programs["Steininger"]}, [("", 1)])
    if "threads" in options.parts:
        cases = sample("L1_R3", 30)
        work = f"L1_R3, {len(cases)} positions, two threads"
        yield compare(work, Ours(threads=2), {"one thread": Ours()}, cases, clear_each=True)
    if "book" in options.parts:
        ours, peers = Ours(book=True), {"bitbully": BitBully(book=True)}
        for name in ("L1_R2", "L1_R3"):
            cases = sample(name, 1000)
            yield compare(f"{name}, {len(cases)} positions, with the book", ours, peers, cases)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["sets", "empty", "threads", "book"])
    parser.add_argument("--pons", type=Path)
    parser.add_argument("--steininger", type=Path, help="needed for the empty board")
    parser.add_argument(
        "--data",
        type=Path,
        default=Path("../shared/data/pons"),
        help="the folder of Pons's test sets",
    )
    parser.add_argument("--only", nargs="+", choices=SETS, help="time only these sets")
    parser.add_argument("--share", type=float, default=1.0, help="time only this share of each set")
    print_table(
        ["work", "linkstone", "beside", "speed-up on the fastest"], rows(parser.parse_args())
    )


if __name__ == "__main__":
    main()
