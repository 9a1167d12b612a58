"""The solver on other boards than 7×6, beside Steininger's, by CPU time on one thread.

    python benches/solver_boards.py PROGRAMS DATA

PROGRAMS is a folder with a program for each board, named by rows and columns: `c4-5x9`, `c4-7x6`
and `c4-5x8`. Each is Steininger's solver with one thread and a 64 MB table, wrapped as `solver.py`
says, and prints the CPU time of its process. DATA is his folder `tst/data`.

Both solvers keep their tables through a set, and every score is checked.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from harness import print_table
from linkstone import GameBoard, Solver
from peer_solver import Program

# His two harder sets on 5 rows by 9 columns, and how many positions of each are timed.
SETS = {"midgame_L2": 200, "opening_L2": 8}
EMPTY_BOARDS = [(7, 6), (5, 8)]


def read_set(path: Path, count: int) -> list[str]:
    """The first positions of a set, with their columns counted from 1."""
    games = (line.split()[0] for line in path.read_text().splitlines()[:count])
    return ["".join(str(int(column) + 1) for column in game) for game in games]


def compare(work: str, programs: Path, rows: int, columns: int, games: list[str]) -> list[str]:
    """Both keep their tables through `games`, and take turns so that a slow spell hits both."""
    solver, peer = Solver(), Program(programs / f"c4-{rows}x{columns}")
    ours = theirs = 0.0
    for moves in games:
        state = GameBoard(rows, columns).after_moves(moves, first_column=1)
        start = time.process_time()
        score = solver.score(state)
        ours += time.process_time() - start
        expected, seconds = peer.score(moves)
        theirs += seconds
        # With an odd number of cells, he scores a win by the second player one nearer to 0.
        if rows * columns % 2 and expected and (expected > 0) == (state.to_move == 2):
            expected += 1 if expected > 0 else -1
        assert score == expected, f"{moves} scores {expected}, not {score}"
    return [work, f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}×"]


def table_rows(programs: Path, data: Path) -> Iterator[list[str]]:
    for name, count in SETS.items():
        games = read_set(data / "9x5" / f"{name}.txt", count)
        yield compare(f"5 rows, 9 columns: {name}, {count} positions", programs, 5, 9, games)
    for rows, columns in EMPTY_BOARDS:
        work = f"{rows} rows, {columns} columns: the empty board"
        yield compare(work, programs, rows, columns, [""])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("programs", type=Path)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    print_table(
        ["work", "linkstone", "Steininger", "speed-up"], table_rows(options.programs, options.data)
    )


if __name__ == "__main__":
    main()
