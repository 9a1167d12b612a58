"""Watching a search: a stand-in for each state notes what is done with it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import Any

from .._errors import InputError
from .._native import BaseState, Connect4

MAX_POSITIONS = 250_000


class Visit:
    """A position that the search has made, and when it last used it. Times count from 1."""

    __slots__ = ("children", "expanded_at", "is_left", "level", "parent", "score", "seen_at",
                 "state")  # fmt: skip

    def __init__(self, state: Any, parent: Visit | None) -> None:
        self.state, self.parent = state, parent
        self.level: int = parent.level + 1 if parent else 0
        self.children: dict[Any, Visit] = {}
        self.seen_at = self.expanded_at = 0  # Any use; and a call of `after`.
        self.score: tuple[Any, Any] | None = None  # What `evaluate` said, and for which player.
        self.is_left = False  # Whether the search has expanded it and then gone elsewhere.

    def walk(self) -> Iterator[Visit]:
        """Yield this position and all that were made from it."""
        waiting = [self]
        while waiting:
            yield (visit := waiting.pop())
            waiting += visit.children.values()

    def lineage(self) -> list[Visit]:
        """Return the positions from the root to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def in_order(self) -> list[tuple[Any, Visit]]:
        """Return the moves that were made here, in the order in which they were searched."""
        return sorted(
            self.children.items(), key=lambda pair: pair[1].expanded_at or pair[1].seen_at
        )


class Watch:
    """The record of one call of a search."""

    def __init__(self, state: Any) -> None:
        self.root = self._current = Visit(state, None)
        self.start = Watched(state, self.root, self)
        self.clock, self.positions = 0, 1
        self.revisits = False  # Whether it came back to a position that it had left.

    def deepest(self) -> int:
        """Return the most moves that the search looked ahead."""
        return max((visit.level for visit in self.root.walk() if visit.seen_at), default=0)

    def watching(self, evaluate: Callable[[Any, int], float]) -> Callable[[Any, int], float]:
        """Return `evaluate` for the stand-ins, which is given the real states."""
        heuristic = evaluate

        def watched(state: Any, player: int) -> float:
            if type(state) is not Watched:
                return heuristic(state, player)
            score = heuristic(state._use(), player)
            state._visit.score = score, player
            return score

        watched.__name__ = watched.__qualname__ = "evaluate"  # As a `TypeError` will call it.
        return watched

    def step(self, visit: Visit, move: Any, state: Any) -> Watched:
        """Note that `move` was made in a position, and return the stand-in for its result."""
        visit.expanded_at = self.clock
        if visit is not self._current:
            self._go_to(visit)
        if move not in visit.children:
            self.positions += 1
            if self.positions > MAX_POSITIONS:
                raise InputError(
                    f"the search made more than {MAX_POSITIONS:,} positions: "
                    "give it a smaller depth, and see that it stops there"
                )
            visit.children[move] = Visit(state, visit)
        return Watched(state, visit.children[move], self)

    def _go_to(self, visit: Visit) -> None:
        lineage = visit.lineage()
        self.revisits |= any(above.is_left for above in lineage)
        while self._current.parent and self._current not in lineage:
            self._current.is_left = True
            self._current = self._current.parent
        self._current = visit


def _forwarded(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *arguments: function(self._use(), *map(_real, arguments))


def _real(thing: Any) -> Any:
    return thing._state if type(thing) is Watched else thing


class Watched:
    """Stands in for a state of any game, and has all its members."""

    __slots__ = ("_state", "_visit", "_watch")

    def __init__(self, state: Any, visit: Visit, watch: Watch) -> None:
        self._state, self._visit, self._watch = state, visit, watch

    def _use(self) -> Any:
        self._visit.seen_at = self._watch.clock = self._watch.clock + 1
        return self._state

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The state's own class, for `isinstance`."""
        return type(self._state)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._use(), name)
        if name == "play" and isinstance(self._state, Connect4):
            return lambda col, *rest, **named: self._step(col, member(col, *rest, **named))
        if name == "copy":
            return lambda: self._twin(member())
        return member

    def after(self, move: Any) -> Watched:
        return self._step(move, self._state.after(move))

    def _step(self, move: Any, result: Any) -> Watched:
        if isinstance(state := self._use(), BaseState) and type(move) is not int:
            move = state._as_move(move)  # A name such as "c4", or a numpy integer.
        return self._watch.step(self._visit, move, result)

    def _twin(self, state: Any) -> Watched:
        return Watched(state, self._visit, self._watch)

    def __copy__(self) -> Watched:
        return self._twin(copy.copy(self._state))

    def __deepcopy__(self, memo: dict[int, Any]) -> Watched:
        return self._twin(copy.deepcopy(self._state, memo))

    # Python looks for these on the class, where `__getattr__` does not help.
    __bool__ = _forwarded(bool)
    __contains__ = _forwarded(lambda state, item: item in state)
    __eq__ = _forwarded(lambda state, other: state == other)
    __getitem__ = _forwarded(lambda state, index: state[index])
    __hash__ = _forwarded(hash)
    __iter__ = _forwarded(iter)
    __len__ = _forwarded(len)
    __lt__ = _forwarded(lambda state, other: state < other)
    __repr__ = _forwarded(repr)
    __str__ = _forwarded(str)
