"""Ways to tell that neither side is clearly ahead in a position."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

from .._games import game_of
from .._native import ExpertBot, Solver, has_own_rules
from .exhaustive import ExhaustiveSearch, TooLargeError

Judge = Callable[[Any], int | None]
"""Gives `None` if a side is clearly ahead, else the winner with perfect play if known, or 0."""

_EXPERT_MARGIN = 0.1  # Of a value from -1 to 1.
_EXHAUSTIVE_BUDGET = 3_000
_RANDOM_GAMES = 40
_RANDOM_GAMES_MARGIN = 0.25
_LONGEST_RANDOM_GAME = 1_000


def judges_of(start: Any) -> list[Judge]:
    """Return the judges for this game, the strictest first.

    The last one is for games so small that any search sees a winner everywhere.
    """
    if not has_own_rules(start):
        return _judges_of_any_game()
    game, solver = game_of(start), Solver()
    is_small = math.prod(start.shape) - start.ply <= game.small_board_cells
    expert = ExpertBot(nodes=game.quick_search_nodes, seed=0)

    def winner(state: Any) -> int:
        score = solver.score(state) if is_small else 0
        return 0 if score == 0 else state.to_move if score > 0 else 3 - state.to_move

    def by_proof(state: Any) -> int | None:
        return 0 if solver.score(state) == 0 else None

    def by_expert(state: Any) -> int | None:
        return 0 if abs(expert.search(state).value) <= _EXPERT_MARGIN else None

    def by_chance(state: Any) -> int | None:
        return winner(state) if _is_even_in_random_games(state) else None

    if game.is_always_solved(start):
        return [by_proof]
    if is_small:
        return [by_proof, by_chance] if game.has_draws else [by_chance]
    return [by_expert, by_chance]


def _judges_of_any_game() -> list[Judge]:
    search = ExhaustiveSearch(_EXHAUSTIVE_BUDGET)

    def winner(state: Any) -> int | None:
        try:
            return {1: 1, 0: 0, -1: 2}[search.result(state, 1)]
        except TooLargeError:
            return None

    def by_proof(state: Any) -> int | None:
        if (proved := winner(state)) is None:
            return 0 if _is_even_in_random_games(state) else None
        return None if proved else 0

    def by_chance(state: Any) -> int | None:
        return (winner(state) or 0) if _is_even_in_random_games(state) else None

    return [by_proof, by_chance]


def _is_even_in_random_games(state: Any) -> bool:
    if can_win_at_once(state):
        return False
    rng = random.Random(0)
    winners = [random_game(state, rng, _LONGEST_RANDOM_GAME)[0] for _ in range(_RANDOM_GAMES)]
    return abs(winners.count(1) - winners.count(2)) <= _RANDOM_GAMES_MARGIN * _RANDOM_GAMES


def random_game(state: Any, rng: random.Random, most: int) -> tuple[int | None, int]:
    """Play up to `most` random moves, and return the winner, if any, and how many they were."""
    for ply in range(most):
        if state.is_over:
            return state.won_by, ply
        state = state.after(rng.choice(list(state.legal_moves())))
    return None, most


def can_win_at_once(state: Any) -> bool:
    """Tell whether the player to move has a move that wins."""
    if has_own_rules(state):
        return bool(state.winning_moves(state.to_move))
    children = map(state.after, state.legal_moves())
    return any(child.is_over and child.won_by == state.to_move for child in children)
