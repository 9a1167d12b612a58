"""Positions whose right moves are known, drawn from a seed alone.

They are chosen by counts of cells and never by the clock, so a student's laptop and the grader's
machine ask the same questions.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from .._games import game_of
from .._native import Solver, has_own_rules
from .._positions.solved import quiet_move
from .sections.base import Moves

# By name: the ply of the position, or `None` for any, and what gives the right moves there.
_Topics = dict[str, tuple[int | None, Callable[[Any], Moves]]]

SOLVED_TOPICS = ("Endgame", "Middle game")
TOPICS = ("Win at once", "Stop a win", *SOLVED_TOPICS)

# The search for a topic's positions ends after this many games or moves, whatever it has found.
_GAMES_PER_PUZZLE = 100
_MOVES_PER_PUZZLE = 10_000
_MOVES_PER_PYTHON_PUZZLE = 200  # Rules in Python are slow, and each position tries many moves.
_MAX_CELLS_TO_FILL = 256  # On a larger board, somebody wins long before it is nearly full.
_ENDGAME_CELLS = 12  # How many are empty.


class Puzzle(NamedTuple):
    """The moves that lead to a position, and the answers that count as right."""

    moves: Moves
    right: Moves


def draw_puzzles(
    start: Any, count: int, seed: int, wanted: Collection[str] = TOPICS
) -> dict[str, list[Puzzle]]:
    """Return up to `count` puzzles by topic. A topic that this game does not offer is left out."""
    topics = _our_topics(start) if has_own_rules(start) else _TOPICS_OF_ANY_GAME
    drawn = {
        topic: _draw(start, count, random.Random(f"{seed} {topic}"), ply, right_moves)
        for topic, (ply, right_moves) in topics.items()
        if topic in wanted
    }
    return {topic: puzzles for topic, puzzles in drawn.items() if puzzles}


def draw_any_positions(start: Any, count: int, seed: int) -> list[Puzzle]:
    """Return a position from the first half of each of `count` random games. No move is wrong."""
    rng, puzzles = random.Random(f"{seed} Any"), []
    for _ in range(count):
        *_, (moves, _) = itertools.islice(_game(start, rng, _any_move), _MOVES_PER_PYTHON_PUZZLE)
        puzzles.append(Puzzle(tuple(moves[: rng.randint(0, len(moves) // 2)]), ()))
    return puzzles


def moves_that_keep_the_result(state: Any, solver: Solver, seconds: float | None = None) -> Moves:
    """Return the moves after which the game is still won, drawn or lost as it is now."""
    scores = {move: solution.score for move, solution in solver.analyze(state, seconds).items()}
    results = {move: (score > 0) - (score < 0) for move, score in scores.items()}
    best = max(results.values())
    return tuple(move for move, result in results.items() if result == best)


def _our_topics(start: Any) -> _Topics:
    solver = Solver()

    def best_moves(state: Any) -> Moves:
        if state.winning_moves(1) or state.winning_moves(2):
            return ()  # The first two topics ask about these.
        return moves_that_keep_the_result(state, solver)

    cells = math.prod(start.shape)
    middle = game_of(start).middle_game_cells
    topics: _Topics = {
        "Win at once": (None, lambda state: state.winning_moves(state.to_move)),
        "Stop a win": (None, _blocking_moves),
    }
    if cells <= _MAX_CELLS_TO_FILL:
        topics["Endgame"] = cells - min(_ENDGAME_CELLS, cells // 2), best_moves
        topics["Middle game"] = cells - min(middle, 3 * cells // 4), best_moves
    return topics


def _draw(
    start: Any, count: int, rng: random.Random, ply: int | None, right_moves: Callable[[Any], Moves]
) -> list[Puzzle]:
    """Take one position from each game: the one at `ply`, or else the first that is a puzzle."""
    puzzles: dict[object, Puzzle] = {}
    moves_left = count * (_MOVES_PER_PUZZLE if has_own_rules(start) else _MOVES_PER_PYTHON_PUZZLE)
    for _ in range(count * _GAMES_PER_PUZZLE):
        if len(puzzles) == count or moves_left <= 0:
            break
        for moves, state in _game(start, rng, _any_move if ply is None else quiet_move):
            moves_left -= 1
            if ply is not None and state.ply < ply:
                continue
            right = right_moves(state)
            is_puzzle = 0 < 2 * len(right) <= len(state.legal_moves())  # Guessing must not pay.
            if is_puzzle:
                puzzles[state.key if has_own_rules(state) else tuple(moves)] = Puzzle(
                    tuple(moves), right
                )
            if is_puzzle or ply is not None:
                break
    return list(puzzles.values())


def _game(
    start: Any, rng: random.Random, choose: Callable[[Any, random.Random], int | None]
) -> Iterator[tuple[list[int], Any]]:
    moves: list[int] = []
    state = start
    while not state.is_over:
        yield moves, state
        if (move := choose(state, rng)) is None:
            return
        moves.append(move)
        state = state.after(move)


def _any_move(state: Any, rng: random.Random) -> int:
    move: int = rng.choice(list(state.legal_moves()))
    return move


def _blocking_moves(state: Any) -> Moves:
    other = 3 - state.to_move
    if state.winning_moves(state.to_move):
        return ()
    threats: Moves = state.winning_moves(other)
    return tuple(move for move in threats if not state.after(move).winning_moves(other))


def _winning_by_any_rules(state: Any) -> Moves:
    moves = () if state.is_over else state.legal_moves()
    return tuple(
        m for m in moves if (after := state.after(m)).is_over and after.won_by == state.to_move
    )


def _safe_by_any_rules(state: Any) -> Moves:
    """Return the moves that neither lose at once nor let the opponent win with the next."""
    if _winning_by_any_rules(state):
        return ()
    legal, safe = list(state.legal_moves()), []
    for move in legal:
        after = state.after(move)
        is_lost = (
            after.won_by is not None
            if after.is_over
            else after.to_move != state.to_move and _winning_by_any_rules(after)
        )
        if not is_lost:
            safe.append(move)
        if 2 * len(safe) > len(legal):
            return ()  # It is no puzzle, and the other moves are slow to try.
    return tuple(safe)


_TOPICS_OF_ANY_GAME: _Topics = {
    "Win at once": (None, _winning_by_any_rules),
    "Stop a win": (None, _safe_by_any_rules),
}
