"""How hard a solved position is: by the weakest textbook search that finds its right move.

Each topic leaves out what the search below it gets right by luck. A bot therefore gets nearly all
of a topic or little of it, so its mark rises with its strength and hardly moves with the seed.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from .._games import game_of
from .._native import AlphaBetaBot, MctsBot, Solution
from .sections.base import Moves

EASY, MEDIUM, HARD, VERY_HARD = GRADED_TOPICS = ("Easy", "Medium", "Hard", "Very hard")

_MOVES_TO_EACH_RIGHT_ONE = 5
_FEWEST_EMPTY_CELLS = 10
_MOST_EMPTY_CELLS = 22
# A nearly full Hex board is decided in most places, so a larger one needs more of them to be hard.
_MOST_EMPTY_CELLS_IN_HEX = range(26, 49)
_EMPTY_SHARE_IN_HEX = 0.5
_BOOK_PLIES = range(4, 12)  # The solver's book has the result of every move there.

# A search of the first depth is sure to find the move, and those of the others miss it.
_DEPTHS = {MEDIUM: (3, [1]), HARD: (5, [1, 3]), VERY_HARD: (11, [1, 4, 5])}


def graded_plies(start: Any) -> list[int]:
    """Return the plies at which the solver gets through thousands of positions in a second."""
    game, cells = game_of(start), math.prod(start.shape)
    most = _MOST_EMPTY_CELLS
    if game.moves_are_cells:
        most = min(_MOST_EMPTY_CELLS_IN_HEX, key=lambda n: abs(n - _EMPTY_SHARE_IN_HEX * cells))
    late = range(max(cells - most, 1), cells - min(_FEWEST_EMPTY_CELLS, cells // 3) + 1)
    return [*(_BOOK_PLIES if game.is_always_solved(start) else ()), *late]


def difficulty(state: Any, solutions: Mapping[int, Solution], right: Moves) -> str | None:
    """Return the topic of a position in which nobody can win at once, if it clearly has one."""
    is_only_move = len(right) == 1 and len(solutions) == state.num_moves  # On a narrow board.
    if _MOVES_TO_EACH_RIGHT_ONE * len(right) > len(solutions) and not is_only_move:
        return None
    if game_of(state).moves_are_cells:
        return _by_simulations(state, right)
    return _by_depth(state, solutions, right)


def _by_depth(state: Any, solutions: Mapping[int, Solution], right: Moves) -> str | None:
    def is_found(depth: int) -> bool:
        return AlphaBetaBot(depth)(state) in right

    horizon = _horizon(solutions, right)
    for topic, (enough, too_little) in _DEPTHS.items():
        if max(too_little) < horizon <= enough and not any(map(is_found, too_little)):
            return topic
    return EASY if all(map(is_found, (1, 3, 5))) else None


def _horizon(solutions: Mapping[int, Solution], right: Moves) -> float:
    """Return the depth at which a search sees a right move win, or else every wrong move lose."""
    wins = [each.plies or 0 for each in solutions.values() if each.score > 0]
    losses = [
        each.plies or 0 if each.score < 0 else math.inf
        for move, each in solutions.items()
        if move not in right
    ]
    return min([*wins, max(losses)])


def _by_simulations(state: Any, right: Moves) -> str | None:
    """Hex is too wide to search deeply, and its solver does not say how soon a game is won."""

    def finds(simulations: int, searches: int) -> Iterator[bool]:
        return (MctsBot(simulations, seed=seed)(state) in right for seed in range(searches))

    # A short search is mostly luck, so it takes many of them to tell.
    if any(finds(100, 4)):
        return EASY if all(finds(100, 9)) else None
    if any(finds(1_000, 2)):
        return MEDIUM if all(finds(1_000, 2)) and not any(finds(100, 6)) else None
    return HARD if any(finds(6_000, 1)) else VERY_HARD
