"""Perfect play by trying every move, for the games whose rules our solver does not know."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from .._errors import LinkstoneError
from .identity import own_key

_MAX_DEPTH = 200  # Well within Python's recursion limit.


class TooLargeError(LinkstoneError):
    """The search has used up its budget."""


class ExhaustiveSearch:
    """Alpha-beta on wins, draws and losses, which visits at most `budget` positions a question."""

    def __init__(self, budget: int) -> None:
        self._budget = self._left = budget
        self._bounds: dict[Hashable, tuple[int, int]] = {}

    def result(self, state: Any, player: int) -> int:
        """Return 1, 0 or -1 as `player` wins, draws or loses, or raise `TooLargeError`."""
        self._left = self._budget
        if len(self._bounds) > self._budget:
            self._bounds.clear()
        return self._search(state, -1, 1, 0) * (1 if player == 1 else -1)

    def _search(self, state: Any, alpha: int, beta: int, depth: int) -> int:
        """Return the result for player 1, who need not move every second time."""
        self._left -= 1
        if self._left < 0 or depth > _MAX_DEPTH:
            raise TooLargeError
        if state.is_over:
            return 0 if state.won_by is None else 1 if state.won_by == 1 else -1
        key = own_key(state)
        low, high = self._bounds.get(key, (-1, 1))
        if low >= beta or low == high:
            return low
        if high <= alpha:
            return high
        maximises = state.to_move == 1
        best = -1 if maximises else 1
        for move in state.legal_moves():
            window = (max(alpha, best), beta) if maximises else (alpha, min(beta, best))
            if window[0] >= window[1]:
                break
            value = self._search(state.after(move), *window, depth + 1)
            best = max(best, value) if maximises else min(best, value)
        if key is not None:
            self._bounds[key] = (best if best > alpha else low, best if best < beta else high)
        return best
