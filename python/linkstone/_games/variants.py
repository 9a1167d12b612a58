"""The shortcuts of our states, for a subclass that changes the rules. `_native` calls these."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .states import RULE_MEMBERS

_MOST_WAITING_MOVES = 100  # A variant need not give every player a turn.


def winning_moves(state: Any, player: int) -> tuple[Any, ...]:
    """Return the moves that would win at once if it were `player`'s turn, by trying each."""
    if state.is_over:
        return ()
    if state.to_move == player:
        return tuple(move for move in state.legal_moves() if _wins(state, move))
    return tuple(move for move in state.legal_moves() if _threatens(state, player, move))


def _wins(state: Any, move: Any) -> bool:
    after = state.after(move)
    return bool(after.is_over and after.won_by == state.to_move)


def _threatens(state: Any, player: int, move: Any) -> bool:
    # The rules know no passing, so the others play elsewhere until it is the player's turn.
    for _ in range(_MOST_WAITING_MOVES):
        replies = (state.after(other) for other in state.legal_moves() if other != move)
        waited = next((after for after in replies if not after.is_over), None)
        if waited is None:
            break
        state = waited
        if state.to_move == player:
            return move in state.legal_moves() and _wins(state, move)
    return False


def is_within_rules(state: object) -> bool:
    """Tell whether this call comes, however indirectly, from a rule of the state's class."""
    rules = {id(code) for code in _code_of_rules(type(state))}
    frame = inspect.currentframe()
    while frame and id(frame.f_code) not in rules:
        frame = frame.f_back
    return frame is not None


def _code_of_rules(kind: type) -> Iterator[CodeType]:
    for base in kind.__mro__:
        for name in RULE_MEMBERS:
            if rule := vars(base).get(name):
                # A property has its function as `fget`, and a cached one as `func`.
                function = inspect.unwrap(getattr(rule, "fget", getattr(rule, "func", rule)))
                if code := getattr(function, "__code__", None):
                    yield code
