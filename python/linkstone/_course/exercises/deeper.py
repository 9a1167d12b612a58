"""The exercises of "Searching deeper"."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable
from typing import Any

from ..._display.markup import figure
from ..._native import Connect4
from ...checks._minimax import check_every_cut
from .answer import Answer, require
from .positions import WIN, evaluate, minimax_value, move_values, open_positions


def ordered(answer: Answer) -> str:
    """The legal moves, with the most promising first."""
    states = open_positions()[::3]
    for state in states:
        found = answer.integers(answer.ask(state=state, evaluate=evaluate), "moves")
        values = move_values(state, 1)
        if sorted(found) != list(values):
            answer.fail(f"returned {found}, but must list each of the moves {list(values)} once")
        for earlier, later in itertools.pairwise(found):
            if values[earlier] < values[later]:
                answer.fail(
                    f"puts {earlier} before {later}, but they are worth {figure(values[earlier])} "
                    f"and {figure(values[later])} to player {state.to_move}",
                    values,
                )
    return f"puts the best moves first in all {len(states)} positions"


def table_search(answer: Answer) -> str:
    """Alpha-beta with a transposition table."""
    for moves in "", "3", "3 3 4":
        _reuse_table(answer, Connect4().after_moves(moves))
    for state in map(Connect4().after_moves, ("3 2 3 3", "3 3 2")):
        _require_use_of_bounds(answer, state)
        _require_bounds_kept_as_bounds(answer, state)

    def search(state: Any, depth: int, player: int, evaluate: Any) -> Any:
        return answer.function(state, depth, player, evaluate, {})

    require(check_every_cut(search))
    return "returns the right values, prunes, and uses its table"


def _reuse_table(answer: Answer, state: Connect4) -> None:
    """Search deeper and deeper with one table, and then ask for what it must already know."""
    table: dict[Hashable, Any] = {}
    evaluations = 0

    def counting(state: Any, player: int) -> float:
        nonlocal evaluations
        evaluations += 1
        return evaluate(state, player)

    def search(depth: int) -> float:
        player = state.to_move
        return answer.number(
            answer.ask(state=state, depth=depth, player=player, evaluate=counting, table=table)
        )

    for depth in (1, 2, 3, 4):
        evaluations = 0
        found, expected = search(depth), minimax_value(state, depth, state.to_move)
        if found != expected:
            used = ", with the table that the shallower searches had filled" if depth > 1 else ""
            answer.fail(
                f"returned {figure(found)} for player {state.to_move} at depth {depth}{used}, "
                f"but the value is {figure(expected)}"
            )
    first, evaluations = evaluations, 0
    if len(table) < 20:
        answer.fail(f"left only {len(table)} entries in the table after searching to depth 4")
    if (again := search(4)) != found:
        answer.fail(f"returned {figure(found)} at depth 4, but {figure(again)} when asked again")
    if 10 * evaluations > first:
        answer.fail(
            f"evaluated {first} positions at depth 4, and {evaluations} when asked again with "
            "the same table: look in the table before you search, and when you store a value, "
            "compare it with the α and β that you were called with"
        )


class _Windows:
    """Calls a search with windows of our choice, and judges each answer by the true value."""

    def __init__(self, answer: Answer, state: Connect4, depth: int) -> None:
        self.answer, self.state, self.depth = answer, state, depth
        self.value = minimax_value(state, depth, state.to_move)
        self.evaluations = 0

    def _evaluate(self, state: Any, player: int) -> float:
        self.evaluations += 1
        return evaluate(state, player)

    def search(self, table: dict[Hashable, Any], alpha: float, beta: float) -> float:
        self.evaluations, answer, is_filled = 0, self.answer, bool(table)
        given = {"state": self.state, "depth": self.depth, "player": self.state.to_move}
        found = answer.number(
            answer.ask(**given, evaluate=self._evaluate, table=table, alpha=alpha, beta=beta)
        )
        # Outside the window, anything from the window's edge to the true value is a true bound.
        least, most = sorted((self.value, min(max(self.value, alpha), beta)))
        if not least <= found <= most:
            advice = ", so its table keeps or gives the wrong bound" * is_filled
            answer.fail(
                f"returned {figure(found)} at depth {self.depth} with {_window(alpha, beta)}, but "
                f"the value is {figure(self.value)}{advice}"
            )
        return found


def _require_use_of_bounds(answer: Answer, state: Connect4) -> None:
    """Leave a bound in the table, and then ask with windows in which it does and does not help."""
    asked = _Windows(answer, state, depth=1)
    # The window lies below the value, above it, around it, and touches it from either side.
    offsets = [(-9, -5), (5, 9), (-5, 5), (-5, 0), (0, 5), (-math.inf, math.inf)]
    windows = [(asked.value + low, asked.value + high) for low, high in offsets]
    for first, second in itertools.product(windows, repeat=2):
        table: dict[Hashable, Any] = {}
        asked.search(table, *first)
        asked.search(table, *second)
        if first == second and asked.evaluations:
            answer.fail(
                f"searched again when it was called twice with {_window(*first)}, where the value "
                f"is {figure(asked.value)}: store a bound too, and use it if low ≥ β or high ≤ α"
            )


def _require_bounds_kept_as_bounds(answer: Answer, state: Connect4) -> None:
    """Make the search return exactly α, and then exactly β, where neither is the true value."""
    asked = _Windows(answer, state, depth=3)
    high = asked.search({}, WIN - 1, WIN)
    low = asked.search({}, -WIN, 1 - WIN)
    for window in (high, WIN), (-WIN, low):
        table: dict[Hashable, Any] = {}
        asked.search(table, *window)
        asked.search(table, -math.inf, math.inf)


def _window(alpha: float, beta: float) -> str:
    return f"α = {figure(alpha)} and β = {figure(beta)}"


def deepen(answer: Answer) -> str:
    """Iterative deepening that tries the last best move first, and stops at a proved result."""
    for moves, results in [
        ("", [(3, 7), (2, -3), (4, 9)]),
        ("0 0 0 0 0 0 3", [(5, 2), (5, -8), (1, 4), (6, 0)]),
        ("3 3 4 4", [(2, 15), (2, 6), (5, WIN), (2, WIN), (2, WIN)]),
        ("3 3 4 4 2", [(1, -9), (5, -WIN), (1, -WIN)]),
    ]:
        _watch_deepening(answer, Connect4().after_moves(moves), results)
    return "goes one level deeper each time, and starts with the best move so far"


def _watch_deepening(answer: Answer, state: Connect4, results: list[tuple[int, int]]) -> None:
    """`results` has the move and the value that the search gives at each depth."""
    proved = [depth for depth, (_, value) in enumerate(results, 1) if abs(value) == WIN]
    last, reached = min(proved, default=len(results)), 0

    def search(state: Any, depth: int, moves: Any) -> tuple[int, int]:
        nonlocal reached
        if reached == last:
            why = "had proved the result" if proved else "was max_depth"
            answer.fail(f"searched again after depth {last}, which {why}")
        if depth != reached + 1:
            answer.fail(f"searched to depth {depth} when depth {reached + 1} was due")
        moves, legal = list(moves), list(state.legal_moves())
        if sorted(moves) != legal:
            answer.fail(f"gave depth {depth} the moves {moves}, and not each of {legal} once")
        if reached and moves[0] != (best := results[reached - 1][0]):
            answer.fail(
                f"put {moves[0]} first at depth {depth}, but depth {reached} found {best} best",
                {moves[0]: "yours", best: "best"},
            )
        reached += 1
        return results[reached - 1]

    move = answer.move(answer.ask(state=state, max_depth=len(results), search=search))
    if reached < last:
        answer.fail(f"stopped after depth {reached}, though max_depth was {len(results)}")
    if move != (best := results[last - 1][0]):
        answer.fail(
            f"returned {move}, but its deepest search found {best} best",
            {move: "yours", best: "best"},
        )


EXERCISES = ordered, table_search, deepen
