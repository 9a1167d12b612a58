"""The tree that a student's own search visits in a real game."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from typing import Any, SupportsIndex

from .._display.markup import figure
from .._display.tree import diagram_html, diagram_svg
from .._display.tree_diagram import WINDOW_KEY, Diagram, Node, values_key
from .._display.tree_outline import outline_text
from .._errors import InputTypeError
from .._games.states import copy_of, require_state
from .._native import checked_int
from .._protocol import GameState
from .._system.pickles import Versioned
from ._answers import as_number, is_pair, place_of_value
from ._guard import described, require_function
from ._visits import Visit, Watch

MAX_DEPTH = 100


class Trace(Versioned):
    """What `trace` returns. A notebook draws its tree, and `str()` gives that tree as text."""

    __module__ = "linkstone.checks"
    __slots__ = ("_state", "_tree", "_value")
    _state: Any
    _tree: Node
    _value: float

    @property
    def state(self) -> Any:
        """The position that was searched."""
        return copy_of(self._state)

    @property
    def value(self) -> float:
        """What the search returned."""
        return self._value

    @property
    def nodes(self) -> int:
        """How many positions it visited, with the first. A second visit does not count."""
        return self._tree.nodes

    @property
    def tree(self) -> Node:
        """The root, which has the members of a `SearchNode`. Children are in the order searched."""
        return self._tree

    def _diagram(self) -> Diagram:
        root, line = self._tree, []
        node = root
        while best := next((child for child in node.children if child.value == node.value), None):
            line.append(best.move)
            node = best
        detail = f"{root.nodes:,} position{'s' * (root.nodes > 1)}"
        if root.value is not None and not _agree(self._value, root.value):
            detail += f" · minimax over these positions gives {figure(root.value)}"
        key = (values_key(root.player), *([WINDOW_KEY] if root.window else []))
        title = f"Your search returns {figure(self._value)}"
        return Diagram(title, root, detail, key, tuple(line), self._state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trace) and self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        return f"Trace(value={self._value!r}, nodes={self.nodes})"

    def __str__(self) -> str:
        return outline_text(self._diagram())

    def _repr_svg_(self) -> str:
        return diagram_svg(self._diagram())

    def _repr_html_(self) -> str:
        return diagram_html(self._diagram())

    def _parts(self) -> tuple[Any, ...]:
        return self._state, self._value, self._tree.as_tuples()

    def _restore(self, parts: tuple[Any, ...]) -> None:
        self._state, self._value, tree = parts
        self._tree = Node.from_tuples(tree)


def trace(
    search: Callable[[Any, int, int, Callable[[Any, int], float]], Any],
    state: GameState,
    depth: SupportsIndex,
    evaluate: Callable[[Any, int], float],
) -> Trace:
    """Run `search(state, depth, state.to_move, evaluate)`, and return the tree that it visited.

    The positions, their order and the cuts are the search's own. The values and windows are what
    alpha-beta makes of those positions, so that you can compare them with yours.
    """
    require_function("search", search)
    require_function("evaluate", evaluate)
    require_state(state)
    plies, player = checked_int("depth", depth, 0, MAX_DEPTH), state.to_move
    watch = Watch(copy_of(state))
    answer = search(watch.start, plies, player, watch.watching(evaluate))
    items = [answer]
    if is_pair(answer):  # Of two whole numbers, the value is the one that the tree bears out.
        items = answer[::-1] if place_of_value(answer) else answer
    values = [value for value in map(as_number, items) if value is not None]
    if not values:
        raise InputTypeError(
            f"the search must return one number, the value, or that and a move, not "
            f"{described(answer)}"
        )
    trees = [_Replay(watch, plies, player, evaluate, scores_endings=False).tree]
    if trees[0].value != values[0]:
        trees.append(_Replay(watch, plies, player, evaluate, scores_endings=True).tree)
    agreeing = ((value, tree) for value in values for tree in trees if tree.value == value)
    result = Trace()
    result._state = copy_of(state)
    result._value, result._tree = next(agreeing, (values[0], trees[0]))
    return result


def _agree(returned: float, value: float) -> bool:
    """A search may give a win any score of the right sign."""
    if math.isinf(value):
        return returned * value > 0
    return math.isclose(returned, value, abs_tol=1e-9)


class _Replay:
    """Backs values up through the visited positions, as a fail-soft alpha-beta does."""

    def __init__(
        self,
        watch: Watch,
        depth: int,
        player: int,
        evaluate: Callable[[Any, int], float],
        scores_endings: bool,
    ) -> None:
        self.player, self.evaluate, self.scores_endings = player, evaluate, scores_endings
        self.horizon = min(depth, watch.deepest())
        self.known: dict[Hashable, float] = {}
        self.has_cut = False
        self.tree = self._node(watch.root, None, player, (-math.inf, math.inf))
        if not self.has_cut:
            self.tree = _without_windows(self.tree)

    def _node(self, visit: Visit, move: Any, mover: int, window: tuple[float, float]) -> Node:
        """Return the node, whose value is `None` if the search made it but did not search it."""
        state, key = visit.state, (visit.level, getattr(visit.state, "key", visit))
        goes_deeper = visit.children and visit.score is None
        if state.is_over or (visit.level >= self.horizon and not goes_deeper):
            if not visit.seen_at and visit.parent:
                return Node(move, mover)
            return Node(move, mover, self._score(visit), 1, window)
        (alpha, beta), is_max = window, state.to_move == self.player
        children, values = [], []
        for made, below in visit.in_order():
            child = self._node(below, made, state.to_move, (alpha, beta))
            if child.value is not None:
                children.append(child)
                values.append(value := child.value)
                alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
        if not children:
            # A position that was looked at, and searched earlier, came from the search's table.
            remembered = self.known.get(key) if visit.seen_at and visit.score is None else None
            return Node(move, mover, remembered, int(remembered is not None), window)
        searched = [child.move for child in children]
        cut = [Node(other, state.to_move) for other in state.legal_moves() if other not in searched]
        self.has_cut |= bool(cut)
        self.known[key] = best = max(values) if is_max else min(values)
        nodes = 1 + sum(child.nodes for child in children)
        return Node(move, mover, best, nodes, window, (*children, *cut))

    def _score(self, visit: Visit) -> float:
        state = visit.state
        if state.is_over and not self.scores_endings:
            return {None: 0.0, self.player: math.inf}.get(state.won_by, -math.inf)
        if visit.score and visit.score[1] == self.player:
            return float(visit.score[0])
        return float(self.evaluate(state, self.player))


def _without_windows(node: Node) -> Node:
    return node._replace(window=None, children=tuple(map(_without_windows, node.children)))
