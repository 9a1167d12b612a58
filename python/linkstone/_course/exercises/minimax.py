"""The exercises of "Minimax and alpha-beta"."""

from __future__ import annotations

from ..._display.markup import figure
from ..._native import Connect4
from ...checks._minimax import check_every_cut, check_expectimax, check_minimax
from .answer import Answer, listed, require
from .positions import evaluate, move_values, open_positions


def minimax(answer: Answer) -> str:
    """The value of a position against the best replies."""
    _require_a_value(answer)
    require(check_minimax(answer.function))
    return "returns the right value for every tree"


def best_move(answer: Answer) -> str:
    """The move with the highest minimax value."""
    states = open_positions()[::8]
    for depth in (1, 2, 3):
        for state in states:
            move = answer.move(answer.ask(state=state, depth=depth, evaluate=evaluate))
            values = move_values(state, depth)
            if values[move] < (best := max(values.values())):
                right = listed((move for move in values if values[move] == best), "or")
                answer.fail(
                    f"played {move} at depth {depth}, which is worth {figure(values[move])} to "
                    f"player {state.to_move}, but {right} is worth {figure(best)}",
                    values,
                )
    return f"finds the best move of {len(states)} positions, at depths 1, 2 and 3"


def alpha_beta(answer: Answer) -> str:
    """Minimax that makes every cut."""
    _require_a_value(answer)
    require(check_every_cut(answer.function))
    return "returns the right value for every tree, and prunes"


def expectimax(answer: Answer) -> str:
    """The value of a position against random replies."""
    _require_a_value(answer)
    require(check_expectimax(answer.function))
    return "returns the right value for every tree"


def _require_a_value(answer: Answer) -> None:
    """Meet the simplest faults on a board, before a tree is needed to explain anything."""
    answer.number(answer.ask(state=Connect4(), depth=1, player=1, evaluate=evaluate))


EXERCISES = minimax, best_move, alpha_beta, expectimax
