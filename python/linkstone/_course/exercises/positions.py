"""The positions that answers are tried on, and what is right in them."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable
from typing import Any

from ..._native import Connect4

Evaluate = Callable[[Any, int], float]

WIN = 1000
DRAWN_GAME = "0 1 0 1 0 1 1 0 1 0 1 0 2 3 2 3 2 3 3 2 3 2 3 2 4 5 4 5 4 5 5 4 5 4 5 4 6 6 6 6 6 6"
# The one move that is left lets the opponent win.
_CORNERED = "3 5 0 6 1 4 0 3 0 5 1 1 5 2 5 3 6 1 5 3 3 5 3 0 1 4 2 6 6 0 4 6 0 4 4 4 1 6"


def random_game(start: Any, seed: int) -> list[Any]:
    """Return every state of a game of random moves, the first and the last included."""
    rng, states = random.Random(seed), [start]
    while not states[-1].is_over:
        states.append(states[-1].after(rng.choice(states[-1].legal_moves())))
    return states


def drawn_game() -> list[Connect4]:
    """Return every state of a game that fills the board. Random games hardly ever do."""
    moves = [int(move) for move in DRAWN_GAME.split()]
    return [Connect4().after_moves(moves[:ply]) for ply in range(len(moves) + 1)]


@functools.cache
def open_positions() -> list[Connect4]:
    """Return unfinished games, the emptiest first, so that the first failure is easy to read."""
    games = [drawn_game(), *(random_game(Connect4(), seed) for seed in range(15))]
    states = dict.fromkeys(state for game in games for state in game[:-1])
    states[Connect4().after_moves(_CORNERED)] = None
    return sorted(states, key=lambda state: state.ply)


def wins_at_once(state: Any) -> list[int]:
    """Return the moves with which the player to move wins."""
    return [] if state.is_over else list(state.winning_moves(state.to_move))


def safe(state: Any) -> list[int]:
    """Return the moves after which the opponent cannot win at once."""
    return [move for move in state.legal_moves() if not wins_at_once(state.after(move))]


def evaluate(state: Any, player: int) -> float:
    """Score a position for a player, as the notebooks' own `evaluate` does."""
    if state.is_over:
        return 0 if state.won_by is None else WIN if state.won_by == player else -WIN
    mine, theirs = state.line_counts(player), state.line_counts(3 - player)
    return sum(k * k * (mine[k] - theirs[k]) for k in range(1, state.num_to_win))


@functools.lru_cache(maxsize=4096)
def minimax_value(state: Any, depth: int, player: int) -> float:
    """Return the value for `player` by `evaluate`, `depth` moves ahead."""
    if depth == 0 or state.is_over:
        return evaluate(state, player)
    best = max if state.to_move == player else min
    return best(minimax_value(state.after(m), depth - 1, player) for m in state.legal_moves())


def move_values(state: Any, depth: int) -> dict[int, float]:
    """Return each move's value for the player to move. The move itself counts towards `depth`."""
    return {m: minimax_value(state.after(m), depth - 1, state.to_move) for m in state.legal_moves()}
