"""How often `ExpertBot` keeps the result of a hard opening on 7 rows by 8 columns.

    python benches/hard_openings.py book-8x7.csv

The file is `data/book-8x7.csv` of Christophe Steininger's c4, which scores every position of 4 to 6
tokens. A hard opening has 4 or 5 tokens, is drawn or won with a score of at most 8, and has at most
3 moves that keep the result. A new bot answers each one of a seeded sample.
"""

from __future__ import annotations

import argparse
import csv
import itertools
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from harness import print_table, share_cells
from linkstone import ExpertBot, GameBoard

ROWS, COLUMNS = 7, 8
PLIES = 4, 5
HIGHEST_SCORE = 8  # A higher score is a quicker win.
MOST_RIGHT_MOVES = 3


def read_book(path: Path) -> dict[int, int]:
    """The score of each key, for the player to move."""
    _, *rows = csv.reader(path.read_text().splitlines())
    return {int(key): int(score) for key, _, score in rows}


def book_key(state: GameBoard) -> int:
    """A byte for each column, with a bit for each of the mover's tokens and one above the top
    token. A position and its mirror image share the lower of their two keys."""
    columns = bytes(
        sum(1 << row for row, owner in enumerate(column) if owner == state.to_move)
        | 1 << sum(map(bool, column))
        for column in zip(*state.grid(), strict=True)
    )
    return min(int.from_bytes(columns, "little"), int.from_bytes(columns, "big"))


def distinct_positions() -> Iterator[GameBoard]:
    """The positions of `PLIES` tokens, without mirror images."""
    states = [GameBoard(ROWS, COLUMNS)]
    for ply in range(1, max(PLIES) + 1):
        children = itertools.starmap(GameBoard.after, itertools.product(states, range(COLUMNS)))
        states = list({book_key(child): child for child in children}.values())
        if ply in PLIES:
            yield from states


def hard_openings(book: dict[int, int]) -> Iterator[tuple[GameBoard, list[int]]]:
    """Each hard opening, with the moves that keep its result."""
    for state in distinct_positions():
        score = book[book_key(state)]
        if not 0 <= score <= HIGHEST_SCORE:
            continue
        scores = {move: -book[book_key(state.after(move))] for move in state.legal_moves()}
        if max(scores.values()) != score:
            raise RuntimeError(f"the book's scores do not fit {state!r} and its moves")
        right_moves = [move for move in scores if scores[move] >= min(score, 1)]
        if len(right_moves) <= MOST_RIGHT_MOVES:
            yield state, right_moves


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("book", type=Path)
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=0.2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    openings = list(hard_openings(read_book(options.book)))
    if not 1 <= options.positions <= len(openings):
        parser.error(f"the book has {len(openings)} hard openings, so not {options.positions}")
    random.Random(options.seed).shuffle(openings)
    kept, times = 0, []
    for state, right_moves in openings[: options.positions]:
        bot, began = ExpertBot(options.seconds, seed=options.seed), time.perf_counter()
        kept += bot(state) in right_moves
        times.append(time.perf_counter() - began)
    cells = *share_cells(kept, len(times)), f"{statistics.mean(times):.3f} s"
    print_table(
        ["hard openings", "sampled", "kept the result", "share", "95% interval", "time a move"],
        [[len(openings), len(times), kept, *cells]],
    )


if __name__ == "__main__":
    main()
