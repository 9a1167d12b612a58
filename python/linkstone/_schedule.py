"""Who plays whom, from which seat and which opening."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ._protocol import GameState

Opening = tuple[Any, ...]


class Fixture(NamedTuple):
    """One game to play: the names by seat, and the moves that are made for them."""

    players: tuple[str, ...]
    opening: Opening
    number: int  # Among the games of these players, from 0.


def draw_openings(start: GameState, plies: int, seed: int) -> Iterator[Opening]:
    """Yield random openings without end, spread as evenly as the game allows.

    Each position deals its moves from a shuffled deck, so no move comes twice before all have
    come once. No opening ends the game: where every move would, it is shorter than `plies`.
    """
    shuffle = random.Random(seed).shuffle
    decks: dict[Opening, list[Any]] = {}
    while True:
        opening: Opening = ()
        state = start
        while len(opening) < plies and not state.is_over:
            deck = decks.setdefault(opening, [])
            if not deck:
                deck += [move for move in state.legal_moves() if not state.after(move).is_over]
                shuffle(deck)
            if not deck:
                break
            opening += (deck.pop(),)
            state = state.after(opening[-1])
        yield opening


def round_robin(
    start: GameState, names: Sequence[str], seats: int, games: int, opening_plies: int, seed: int
) -> Iterator[Fixture]:
    """Yield `games` fixtures for every choice of `seats` names, one round after another.

    Each opening is played from every seat. All pairings get the same openings, so a pairing's
    games depend neither on who else takes part nor, but for their number, on `games`.
    """
    openings = draw_openings(start, opening_plies, seed)
    shuffle = random.Random(seed).shuffle
    order = list(range(seats))
    for first in range(0, games, seats):
        opening = next(openings)
        if seats > 2 and first:
            shuffle(order)  # Rotation alone would have each bot always follow the same one.
        for table in itertools.combinations(names, seats):
            for shift in range(min(seats, games - first)):
                players = tuple(table[index] for index in order[shift:] + order[:shift])
                yield Fixture(players, opening, first + shift)
