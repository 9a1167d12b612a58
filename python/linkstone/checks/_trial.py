"""One call of a search on one tree, set against what the textbook's search does there."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ._answers import as_number, is_pair, moves_in, place_of_value
from ._cases import Case
from ._guard import call
from ._trees import Path, Position, TreeGame, as_move, evaluate
from ._visits import Visit, Watch

Rule = Callable[[Sequence[float]], float]

_TOLERANCE = 1e-7  # Sums differ with their order, and numpy has float32.


class Algorithm(NamedTuple):
    """What a search should compute."""

    name: str
    opponent: Rule  # How the values of the opponent's moves combine.
    win: float  # Infinity stands for any score of 1 or more.


MINIMAX = Algorithm("minimax", min, math.inf)
EXPECTIMAX = Algorithm("expectimax", fmean, 1.0)


class Choice(NamedTuple):
    """A move that the search followed or skipped, and the window at that moment."""

    path: Path  # To the position in which the move could be made.
    move: int
    is_searched: bool
    alpha: float
    beta: float
    levels: tuple[int, int]  # Where α and β were found.


def backed_up(case: Case, own: Rule, opponent: Rule, win: float) -> dict[Path, float]:
    """Return the value for `case.player` of every position within the depth."""
    values: dict[Path, float] = {}
    for path, position in reversed(list(case.walk())):
        is_own = case.mover(len(path)) == case.player
        if position.end or len(path) == case.depth:
            score = -win if position.end == "win" else position.score
            values[path] = (score if is_own else -score) or 0.0
        else:
            below = [values[(*path, move)] for move in position.children]
            values[path] = (own if is_own else opponent)(below)
    return values


class Trial:
    """Runs the search on a case."""

    def __init__(
        self, search: Callable[..., Any], algorithm: Algorithm, case: Case, place: int | None = None
    ) -> None:
        self.search, self.algorithm, self.case = search, algorithm, case
        self.values = backed_up(case, max, algorithm.opponent, algorithm.win)
        self.watch = watch = Watch(TreeGame(case.root, case.first, transposes=True).start)
        self.outcome = call(search, watch.start, case.depth, case.player, watch.watching(evaluate))
        self.value = answer = self.outcome.answer
        self.moves: list[Any] = []
        # Where a pair has its value. The first tree shows that, as its value is no whole number.
        self.place = place
        if is_pair(answer):
            self.place = place_of_value(answer) if place is None else place
            self.value, self.moves = answer[self.place], moves_in(answer[1 - self.place])
        self.number = as_number(self.value)

    def on(self, case: Case) -> Trial:
        """Return the trial of the same search on another case."""
        return Trial(self.search, self.algorithm, case, self.place)

    def gave(self, value: float) -> bool:
        """Tell whether the search returned this value."""
        if self.number is None:
            return False
        if math.isinf(value):
            return self.number >= 1 if value > 0 else self.number <= -1
        return abs(self.number - value) < _TOLERANCE

    @property
    def fault(self) -> str | None:
        """The kind of thing that is wrong with the answer, if anything is."""
        if self.outcome.error:
            return "endless" if self.outcome.is_endless else "error"
        if self.number is None:
            return "no number"
        return None if self.gave(self.values[()]) else "wrong value"

    def best_moves(self) -> list[int]:
        """Return the moves that have the root's value, when `player` is to move."""
        least = self.values[()] - _TOLERANCE
        return [move for move in self.case.root.children if self.values[move,] >= least]

    def wrong_moves(self) -> list[Any]:
        """Return those of the moves that it gave which are illegal, or worse than the best."""
        return [move for move in self.moves if as_move(move) not in self.best_moves()]

    def prunes(self) -> bool:
        """Tell whether the search skipped any move, even one that leads to a leaf."""
        return not all(choice.is_searched for choice in self.choices())

    def searched(self, position: Position, visit: Visit) -> list[int]:
        """Return the moves that were searched here, in order. One that was only scored was not."""
        is_last = visit.level + 1 == self.case.depth
        return [
            move
            for move, child in visit.in_order()
            if (child.seen_at if is_last or position.children[move].end else child.expanded_at)
        ]

    def choices(self) -> Iterator[Choice]:
        """Follow the search in its own order, keeping α and β as alpha-beta does."""
        return self._choices(Choice((), 0, True, -math.inf, math.inf, (0, 0)), self.case.root,
                             self.watch.root)  # fmt: skip

    def _choices(self, at: Choice, position: Position, visit: Visit) -> Iterator[Choice]:
        if visit.level == self.case.depth:
            return
        searched = self.searched(position, visit)
        for move in searched:
            yield at._replace(move=move)
            path = (*at.path, move)
            if at.alpha < at.beta:
                below = at._replace(path=path)
                yield from self._choices(below, position.children[move], visit.children[move])
            value = self.values[path]
            if self.case.mover(visit.level) == self.case.player:
                if value > at.alpha:
                    at = at._replace(alpha=value, levels=(visit.level, at.levels[1]))
            elif value < at.beta:
                at = at._replace(beta=value, levels=(at.levels[0], visit.level))
        for move in position.children:
            if move not in searched:
                yield at._replace(move=move, is_searched=False)

    def cuts(self) -> list[Choice]:
        """Return the moves that alpha-beta skips, apart from those that lead to a leaf.

        A leaf tells nothing, since a search may score it just to order its moves.
        """
        last = self.case.depth - 1
        return [c for c in self.choices() if c.alpha >= c.beta and len(c.path) < last]

    def missed_cuts(self) -> list[Choice]:
        """Return the moves that were searched although they could not matter."""
        return [choice for choice in self.cuts() if choice.is_searched]

    def wrong_cuts(self) -> list[Choice]:
        """Return the moves that were skipped although they could matter."""
        return [c for c in self.choices() if c.alpha < c.beta and not c.is_searched]
