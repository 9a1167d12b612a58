"""Who plays whom, from which seat and which opening."""

from __future__ import annotations

import itertools
import math
import random
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._errors import InputError
from .._games import swap_move
from .._games.states import read_move, split_moves
from .._native import BaseState
from .._protocol import GameState
from .._system.arguments import MAX_GAMES, MAX_OPENING_PLIES, checked_list

Opening = tuple[Any, ...]

# Long openings hardly ever meet again, and a deck for each of their positions would fill memory.
_MAX_DECKS = 20_000


class Fixture(NamedTuple):
    """One game to play: the names by seat, and the moves that are made for them."""

    players: tuple[str, ...]
    opening: Opening
    number: int  # Among the games of these players, from 0.


def checked_openings(start: GameState, openings: object) -> list[Opening] | None:
    """Return a user's `openings` as legal moves, or raise an error that names the bad one."""
    if openings is None:
        return None
    checked = []
    for place, opening in enumerate(checked_list("openings", openings, "openings", MAX_GAMES)):
        try:
            checked.append(_checked_opening(start, opening))
        except (TypeError, ValueError) as error:
            raise type(error)(f"openings[{place}]: {error}") from None
    if not checked:
        raise InputError("openings is empty: give at least one, or None for random ones")
    return checked


def _checked_opening(start: Any, opening: Any) -> Opening:
    is_text = isinstance(opening, str) and isinstance(start, BaseState)
    answers = split_moves(opening) if is_text else opening
    state, moves = start, []
    for answer in checked_list("an opening", answers, "moves", MAX_OPENING_PLIES):
        moves.append(read_move(state, answer))
        state = state.after(moves[-1])
    if state.is_over:
        raise InputError("it ends the game, and leaves the bots nothing to play")
    return tuple(moves)


def draw_openings(
    start: GameState, plies: int, seed: int, given: Sequence[Opening] | None = None
) -> Iterator[Opening]:
    """Yield openings without end: those `given` in turn, or else evenly spread random ones.

    Each position deals its moves from a shuffled deck, so no move comes twice before all have
    come once. No opening ends the game: where every move would, it is shorter than `plies`.
    """
    if given:
        yield from itertools.cycle(given)
    shuffle = random.Random(seed).shuffle
    decks: dict[Opening, list[Any]] = {}
    while True:
        opening: Opening = ()
        state = start
        while len(opening) < plies and not state.is_over:
            deck = decks.get(opening, [])
            if len(decks) < _MAX_DECKS:
                decks[opening] = deck
            if not deck:
                deck += [move for move in state.legal_moves() if not state.after(move).is_over]
                shuffle(deck)
            if not deck:
                break
            opening += (deck.pop(),)
            state = state.after(opening[-1])
        yield opening


def warn_if_opening_hides_swap(start: GameState, opening_plies: int, stacklevel: int = 3) -> None:
    """Warn the caller of a match in which chance, and no bot, decides on the swap."""
    if not isinstance(start, BaseState) or swap_move(start) is None:
        return
    if opening_plies > (first_plies := 1 - start.ply):
        warnings.warn(
            f"the first {opening_plies} moves are random, so no bot is ever offered the swap: "
            f"use opening_plies={first_plies}",
            stacklevel=stacklevel,
        )


def count_games(bots: int, seats: int, games: int) -> int:
    """Return the length of a round robin, or refuse one that is too long."""
    total = games * math.comb(bots, seats)
    if total > MAX_GAMES:
        raise InputError(
            f"{bots} bots with games={games} would play {total:,} games; the most is {MAX_GAMES:,}"
        )
    return total


def round_robin(
    start: GameState,
    names: Sequence[str],
    seats: int,
    games: int,
    opening_plies: int,
    seed: int,
    given: Sequence[Opening] | None = None,
) -> Iterator[Fixture]:
    """Yield `games` fixtures for every choice of `seats` names, one round after another.

    Each opening is played from every seat. All pairings get the same openings, so a pairing's
    games depend neither on who else takes part nor, but for their number, on `games`.
    """
    openings = draw_openings(start, opening_plies, seed, given)
    shuffle = random.Random(seed).shuffle
    order = list(range(seats))
    for first in range(0, games, seats):
        opening = next(openings)
        if seats > 2 and first:
            shuffle(order)  # Rotation alone would have each bot always follow the same one.
        for table in itertools.combinations(names, seats):
            for shift in range(min(seats, games - first)):
                players = tuple([table[index] for index in order[shift:] + order[:shift]])
                yield Fixture(players, opening, first + shift)
