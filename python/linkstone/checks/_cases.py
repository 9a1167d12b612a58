"""The trees on which searches to a fixed depth are tried, and how a tree is made smaller."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ._trees import Path, Position, finished, some_moves

_SCALE = 100_000


@dataclass(frozen=True)
class Case:
    """One call of a search. The tree goes on below `depth`, to show a search that goes too far."""

    root: Position
    depth: int
    first: int = 1  # Who is to move at the root.
    player: int = 1

    def mover(self, level: int) -> int:
        """Return who is to move after so many moves."""
        return (self.first - 1 + level) % 2 + 1

    def walk(self) -> Iterator[tuple[Path, Position]]:
        """Yield every position within the depth, once for each line that leads to it."""
        waiting: list[tuple[Path, Position]] = [((), self.root)]
        while waiting:
            path, position = waiting.pop()
            yield path, position
            if len(path) < self.depth:
                below = reversed(list(position.children.items()))
                waiting += (((*path, move), child) for move, child in below)

    def transposition(self) -> tuple[Path, Path] | None:
        """Return two lines that lead to one position, if there are any."""
        first_lines: dict[Position, Path] = {}
        for path, position in self.walk():
            if first_lines.setdefault(position, path) != path:
                return first_lines[position], path
        return None


class _Grower:
    """Grows one random tree, in which no two scores have the same size."""

    def __init__(self, rng: random.Random, widths: Sequence[int], endings: float = 0) -> None:
        self.rng, self.widths, self.endings = rng, widths, endings
        self.used: set[int] = set()

    def _score(self) -> float:
        # Odd, so that the round scores which `tidied` gives out are never taken.
        while (size := self.rng.randrange(1, _SCALE, 2)) in self.used:
            pass
        self.used.add(size)
        return self.rng.choice((size, -size)) / _SCALE

    def _parent_of(self, children: Sequence[Position]) -> Position:
        moves = some_moves(len(children), self.rng)
        return Position(dict(zip(moves, children, strict=True)), self._score())

    def tree(self, depth: int) -> Position:
        if depth == 0:
            return Position({0: Position({0: finished("draw")}, self._score())}, self._score())
        return self._parent_of([self._child(depth) for _ in range(self.rng.choice(self.widths))])

    def _child(self, depth: int) -> Position:
        if self.rng.random() < self.endings:
            return finished("win" if self.rng.random() < 0.6 else "draw")
        return self.tree(depth - 1)

    def graph(self, depth: int) -> Position:
        """Return a tree with only five positions on each level, which the lines share."""
        level = [self.tree(0) for _ in range(5)]
        for _ in range(depth):
            samples = (self.rng.sample(level, self.rng.choice(self.widths)) for _ in range(5))
            level = [self._parent_of(children) for children in samples]
        return level[0]


# The depth, and the numbers of moves that a position may have. Small trees come first.
_SHAPES = [
    (1, (2, 3)), (2, (2, 3)), (3, (1, 2, 3)), (2, (5, 7)), (3, (2, 3, 4)), (4, (1, 2, 3)),
    (4, (2, 3)), (5, (1, 2, 3)), (5, (2,)), (6, (1, 2, 2)),
]  # fmt: skip
_SEATS = [(1, 1), (2, 2), (2, 1), (1, 2)]


@cache
def open_cases() -> list[Case]:
    """Return trees without finished games. No two values tie, so every cut is beyond doubt."""
    rng = random.Random(1)
    return [
        Case(_Grower(rng, widths).tree(depth), depth, *seats)
        for seats, count in zip(_SEATS, (10, 2, 3, 1), strict=True)
        for depth, widths in _SHAPES
        for _ in range(count)
    ]


@cache
def all_cases() -> list[Case]:
    """Return those, then trees with wins and draws, then trees with transpositions."""
    rng = random.Random(2)
    ending = [
        Case(_Grower(rng, widths, endings).tree(depth), depth, *seats)
        for seats in _SEATS
        for depth, widths in _SHAPES
        for endings in (0.15, 0.3, 0.5)
    ]
    transposing = [
        Case(_Grower(rng, (2, 3)).graph(depth), depth)
        for depth, count in ((3, 20), (4, 40), (5, 20))
        for _ in range(count)
    ]
    return [*open_cases(), *ending, *transposing]


class _TyingGrower(_Grower):
    """Grows a tree with few scores, as a real heuristic has, so that α often equals β."""

    def _score(self) -> float:
        return self.rng.choice((-0.2, 0.1, 0.3))


@cache
def tied_cases() -> list[Case]:
    """Return trees in which some cuts are made only by a search that cuts when α equals β."""
    rng = random.Random(4)
    return [
        Case(_TyingGrower(rng, (2, 3)).tree(depth), depth, *seats)
        for depth in (3, 4, 4, 4, 5)
        for seats in _SEATS
    ]


@cache
def move_cases() -> list[Case]:
    """Return trees in which the bound of a move that was cut off often equals the best value."""
    rng = random.Random(5)
    return [
        Case(_TyingGrower(rng, widths).tree(depth), depth, player, player)
        for depth, widths in ((2, (2, 3)), (2, (4, 5)), (3, (2, 3)), (4, (2, 3)))
        for player in (1, 2) * 10
    ]


@cache
def large_cases() -> list[Case]:
    """Return trees on which pruning saves much."""
    rng = random.Random(3)
    return [Case(_Grower(rng, (4,)).tree(5), 5) for _ in range(4)]


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Return a failing case from which nothing more can be taken."""
    while smaller := next(filter(fails, _smaller(case)), None):
        case = smaller
    return next(filter(fails, [_tidied(case)]), case)


def _smaller(case: Case) -> Iterator[Case]:
    within = dict.fromkeys((len(path), position) for path, position in case.walk())
    inner = [pair for pair in within if pair[0] < case.depth and not pair[1].end]
    inner.sort(key=lambda pair: pair[0])
    for level, position in reversed(inner[1:]):
        yield replace(case, root=position, depth=case.depth - level)
    for depth in range(1, case.depth):
        yield replace(case, depth=depth)
    for _, position in inner:
        for move in position.children if len(position.children) > 1 else ():
            rest = {other: child for other, child in position.children.items() if other != move}
            yield _with(case, {position: replace(position, children=rest)})


def _tidied(case: Case) -> Case:
    """Give the leaves round scores, in the same order."""
    leaves = {leaf for path, leaf in case.walk() if len(path) == case.depth and not leaf.end}
    scale = 10 ** len(str(len(leaves)))
    ranked = enumerate(sorted(leaves, key=lambda leaf: abs(leaf.score)), 1)
    return _with(case, {
        leaf: replace(leaf, score=(rank if leaf.score > 0 else -rank) / scale)
        for rank, leaf in ranked
    })  # fmt: skip


def _with(case: Case, changes: dict[Position, Position]) -> Case:
    """Return the case with some positions replaced. What was shared stays shared."""

    @cache
    def rebuilt(position: Position) -> Position:
        position = changes.get(position, position)
        children = {move: rebuilt(child) for move, child in position.children.items()}
        return position if children == position.children else replace(position, children=children)

    return replace(case, root=rebuilt(case.root))
