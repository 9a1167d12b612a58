"""The right moves where somebody can win at once, in games that the solver cannot finish.

Every wrong move there loses on the spot. The rules may be anyone's.
"""

from __future__ import annotations

import math
from typing import Any

from .._native import AlphaBetaBot, has_own_rules
from .._positions.exhaustive import ExhaustiveSearch, TooLargeError
from .._positions.judges import can_win_at_once
from .sections.base import Moves

_EXHAUSTIVE_BUDGET = 300
# The most legal moves at which a search of each depth is quick.
_DEPTHS = {10: 5, 100: 3}


def wins_that_cannot_wait(state: Any) -> Moves:
    """Return the moves that win at once, if every other move throws the win away."""
    if not can_win_at_once(state):
        return ()
    wins = []
    for move in state.legal_moves():
        after = state.after(move)
        if after.is_over and after.won_by == state.to_move:
            wins.append(move)
        elif not (after.is_over or _loses_at_once(state, after) or _is_no_win(state, after)):
            return ()
    return tuple(wins)


def blocks_that_hold(state: Any) -> Moves:
    """Return the moves that do not lose at once, unless they only put the loss off."""
    if can_win_at_once(state) or (
        has_own_rules(state) and not state.winning_moves(3 - state.to_move)
    ):
        return ()
    legal, safe = list(state.legal_moves()), {}
    for move in legal:
        if not _loses_at_once(state, after := state.after(move)):
            safe[move] = after
        if 2 * len(safe) > len(legal):
            return ()  # It is no puzzle, and the other moves are slow to try.
    return tuple(move for move, after in safe.items() if not _is_lost(state.to_move, after))


def _loses_at_once(state: Any, after: Any) -> bool:
    if after.is_over:
        return after.won_by not in (None, state.to_move)
    return bool(after.to_move != state.to_move and can_win_at_once(after))


def _proved_result(player: int, state: Any) -> int | None:
    try:
        return ExhaustiveSearch(_EXHAUSTIVE_BUDGET).result(state, player)
    except TooLargeError:
        return None


def _is_no_win(state: Any, after: Any) -> bool:
    return _proved_result(state.to_move, after) in (0, -1)


def _is_lost(player: int, state: Any) -> bool:
    """Tell whether a search finds that `player` loses. In a large game it looks only so far."""
    if (result := _proved_result(player, state)) is not None:
        return result < 0
    width = len(list(state.legal_moves()))
    depth = next((depth for most, depth in _DEPTHS.items() if width <= most), 1)
    value = AlphaBetaBot(depth, evaluate=lambda state, player: 0).search(state).value
    return bool(value == (-math.inf if state.to_move == player else math.inf))
