"""A game that is given as its tree, and the states that a search sees of it."""

from __future__ import annotations

import itertools
import operator
import random
import reprlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .._errors import GameOverError, InputError, InputTypeError, InvalidMoveError

Path = tuple[int, ...]

# One counter serves every game, so that a table kept between calls never meets a key again.
_KEYS = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Position:
    """A node of the tree. Two parents on one level may share it, which is a transposition.

    As in Connect Four and Hex, the players alternate, and a win is for whoever moved last.
    """

    children: Mapping[int, Position] = field(default_factory=dict)
    score: float = 0.0  # What `evaluate` gives the player to move.
    end: Literal["win", "draw"] | None = None


def finished(end: Literal["win", "draw"]) -> Position:
    """Return a position in which the game is over."""
    return Position(score=-1.0 if end == "win" else 0.0, end=end)


def some_moves(count: int, rng: random.Random) -> list[int]:
    """Return moves with gaps between them, so that a move cannot be mistaken for its index."""
    return sorted(rng.sample(range(7), count))


class TreeGame:
    """One call's game. It gives out the keys, and notes each line that is played to the end."""

    def __init__(self, root: Position, first: int, *, transposes: bool, seed: int = 0) -> None:
        self.first, self.transposes = first, transposes
        self.rng = random.Random(seed)
        self.keys: dict[Hashable, int] = {}
        self.endings: list[Path] = []
        self.start = TreeState(self, root, ())


class TreeState:
    """A position of a check's game, which has no board."""

    __slots__ = ("_game", "_path", "_position")
    num_players = 2
    # The moves are Connect Four's columns, for a search that tries the centre first.
    rows, cols = shape = 6, 7
    num_moves = 7

    def __init__(self, game: TreeGame, position: Position, path: Path) -> None:
        self._game, self._position, self._path = game, position, path

    @property
    def ply(self) -> int:
        return len(self._path) + self._game.first - 1

    @property
    def to_move(self) -> int:
        return (len(self._path) + self._game.first - 1) % 2 + 1

    @property
    def is_over(self) -> bool:
        return self._position.end is not None

    @property
    def won_by(self) -> int | None:
        return 3 - self.to_move if self._position.end == "win" else None

    @property
    def key(self) -> int:
        game = self._game
        return game.keys.setdefault(self._position if game.transposes else self._path, next(_KEYS))

    def legal_moves(self) -> tuple[int, ...]:
        return tuple(self._position.children)

    def winning_moves(self, player: Any) -> tuple[int, ...]:
        """A tree does not say what the other player could do here, so they threaten nothing."""
        children = self._position.children if _as_player(player) == self.to_move else {}
        return tuple(move for move, child in children.items() if child.end == "win")

    def move_name(self, move: Any) -> str:
        return str(move)

    def after(self, move: Any) -> TreeState:
        children = self._position.children
        if not children:
            raise GameOverError(f"cannot play {reprlib.repr(move)}: the game is over")
        number = as_move(move)
        if number is None or number not in children:
            raise InvalidMoveError(
                f"{reprlib.repr(move)} is not one of the legal moves {list(children)}"
            )
        return self._reach(children[number], (*self._path, number))

    def playout(self, seed: Any = None) -> TreeState:
        rng = self._game.rng if seed is None else random.Random(operator.index(seed))
        position, path, draw = self._position, self._path, rng.random
        while children := position.children:
            move = tuple(children)[int(draw() * len(children))]
            position, path = children[move], (*path, move)
        return self._reach(position, path)

    def _reach(self, position: Position, path: Path) -> TreeState:
        if position.end:
            self._game.endings.append(path)
        return TreeState(self._game, position, path)

    def copy(self) -> TreeState:
        return self

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> TreeState:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeState) and self.key == other.key

    def __hash__(self) -> int:
        return self.key

    def __repr__(self) -> str:
        return f"<state {self.key}>"


def as_move(answer: Any) -> int | None:
    """Return the integer that an answer stands for, or `None` if it is no integer."""
    try:
        return None if isinstance(answer, bool) else operator.index(answer)
    except TypeError:
        return None


def _as_player(player: Any) -> int | None:
    if (number := as_move(player)) not in (1, 2):
        raise InputError(f"the player must be 1 or 2, not {reprlib.repr(player)}")
    return number


def evaluate(state: TreeState, player: int) -> float:
    """The checks' heuristic: 1, −1 or 0 for a finished game, and else the position's own score."""
    if not isinstance(state, TreeState):
        raise InputTypeError(
            f"evaluate takes a state and a player, not {reprlib.repr(state)} first"
        )
    return state._position.score * (1 if _as_player(player) == state.to_move else -1) or 0.0
