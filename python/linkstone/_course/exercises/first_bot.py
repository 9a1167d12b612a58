"""The exercises of "Boards and a first bot"."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...checks._guard import one_line
from .answer import Answer, listed
from .positions import open_positions, safe, wins_at_once


def wins(answer: Answer) -> str:
    """The moves that win at once."""
    return _lists_moves(answer, wins_at_once, "winning", "wins")


def safe_moves(answer: Answer) -> str:
    """The moves after which the opponent cannot win at once."""
    return _lists_moves(answer, safe, "safe", "safe")


def _lists_moves(answer: Answer, right: Callable[[Any], list[int]], kind: str, mark: str) -> str:
    for state in open_positions():
        found, expected = answer.integers(answer.ask(state=state), "moves"), right(state)
        if sorted(found) != expected:
            truth = f"the {kind} moves {listed(expected)}" if expected else f"no {kind} move"
            if len(expected) == 1:
                truth = f"just the {kind} move {expected[0]}"
            answer.fail(
                f"returned {one_line(str(found), 40)}, but player {state.to_move} has {truth} here",
                dict.fromkeys(expected, mark),
            )
    return f"is right in all {len(open_positions())} positions"


def careful(answer: Answer) -> str:
    """A bot that wins if it can, and otherwise plays the safe move nearest the middle."""
    for state in open_positions():
        move = answer.move(answer.ask(state=state))
        require_care(answer, state, move)
        if not wins_at_once(state) and (moves := safe(state)):
            nearest = min(moves, key=lambda move: abs(move - 3))
            if abs(nearest - 3) < abs(move - 3):
                answer.fail(
                    f"played {move}, but {nearest} is safe too, and nearer the middle",
                    {move: "yours", nearest: "nearer"},
                )
    return f"plays a right move in all {len(open_positions())} positions"


def require_care(answer: Answer, state: Any, move: int) -> None:
    """Fail a move that misses a win, or needlessly allows one."""
    if (winning := wins_at_once(state)) and move not in winning:
        answer.fail(
            f"played {move}, but player {state.to_move} wins at once with {listed(winning, 'or')}",
            {move: "yours", **dict.fromkeys(winning, "wins")},
        )
    if (moves := safe(state)) and move not in moves:
        answer.fail(
            f"played {move}, which lets player {3 - state.to_move} win at once, "
            f"though {listed(moves, 'or')} was safe",
            {move: "yours", **dict.fromkeys(moves, "safe")},
        )


EXERCISES = wins, safe_moves, careful
