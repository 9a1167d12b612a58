"""Hex as the outside world writes it: rows counted from the top, and Black and White.

This is the only place that flips rows. Black is player 1, who joins top and bottom.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from .._native import HexState
from .._record import Reason, Record

EMPTY, BLACK, WHITE = 0, 1, 2
COLOUR_NAMES = {BLACK: "black", WHITE: "white"}
MAX_SIZE = 26

_MAX_STEPS = 10_000  # The largest board has 676 cells.
_CELL = re.compile(r"([a-z])([0-9]{1,3})")
_SWAPS = ("swap-pieces", "swap-sides", "swap")
_ENDINGS: dict[str, Reason] = {"resign": "resignation", "forfeit": "forfeit"}
_SPECIAL_MOVES = (*_SWAPS, *_ENDINGS, "pass")


def parse_size(sides: Sequence[str]) -> int:
    """Return the size of a board given as one side, or as width and height."""
    if len(sides) not in (1, 2) or not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", s) for s in sides):
        raise ValueError(f"the board's size must be a number, not {' '.join(sides)[:40]!r}")
    width, height = int(sides[0]), int(sides[-1])
    if width != height:
        raise ValueError(f"the board is not square: it has {height} rows and {width} columns")
    if not 1 <= width <= MAX_SIZE:
        raise ValueError(f"the board's size must be from 1 to {MAX_SIZE}, not {width}")
    return width


def parse_cell(name: str, size: int) -> int:
    """Return our move for a standard cell name."""
    cell = _CELL.fullmatch(name.lower())
    if not cell:
        raise ValueError(f"{name[:40]!r} is not a cell")
    column, row = ord(cell[1]) - ord("a"), size - int(cell[2])
    if not (0 <= row < size and column < size):
        raise ValueError(f"{name} is off the {size}x{size} board")
    return row * size + column


def cell_name(move: int, size: int) -> str:
    """Return the standard name of our move."""
    row, column = divmod(move, size)
    return "swap-pieces" if row == size else f"{chr(ord('a') + column)}{size - row}"


def stones(state: HexState) -> dict[int, int]:
    """Return the colour on each taken cell, by our move."""
    cells = (colour for row in state.grid() for colour in row)
    return {move: colour for move, colour in enumerate(cells) if colour}


def position(size: int, colours: dict[int, int], to_move: int, swap: bool) -> HexState:
    """Invert `stones`."""
    grid = [[EMPTY] * size for _ in range(size)]
    for move, colour in colours.items():
        grid[move // size][move % size] = colour
    return HexState.from_grid(grid, to_move=to_move, swap=swap)


def can_swap(state: HexState) -> bool:
    """Tell whether the swap is a legal move now."""
    return state.size**2 in state.legal_moves()[-1:]


def other(colour: int) -> int:
    """Return the opponent's colour."""
    return BLACK + WHITE - colour


class Step(NamedTuple):
    """One thing that a file does: play a move, put or clear a stone, or name who is to move."""

    action: Literal["move", "put", "turn"]
    colour: int
    value: str  # A cell or a special move, in lower case.
    place: str  # Where the file has it, for messages.


def build_record(
    size: int,
    steps: Iterable[Step],
    *,
    swap: bool = False,
    names: tuple[str | None, str | None] = (None, None),
    result: tuple[int, Reason] | None = None,
    info: dict[str, Any] | None = None,
) -> Record[HexState]:
    """Replay a file's steps.

    `names` are those of who began as Black and as White. `result` names one of these two as
    the winner, and counts only where neither the board nor a move decides.
    """
    script = list(_resolve_swaps(_within_limit(steps)))
    replay = _Replay(size, swap or any(step.value == "swap-pieces" for step in script))
    for step in script:
        try:
            replay.apply(step)
        except ValueError as error:
            raise ValueError(f"{step.place}: {error}") from None
    if replay.swapped_sides:
        names = names[1], names[0]
        result = result and (other(result[0]), result[1])
    start, moves = (replay.start, replay.moves) if replay.alternates else (replay.state, [])
    won_by, reason = (None if replay.state.is_over else replay.ending or result) or (None, None)
    players = [name or f"Player {number}" for number, name in enumerate(names, 1)]
    return Record(start, moves, players, won_by=won_by, reason=reason, info=info)


def _within_limit(steps: Iterable[Step]) -> list[Step]:
    taken = list(itertools.islice(steps, _MAX_STEPS + 1))
    if len(taken) > _MAX_STEPS:
        raise ValueError(f"the game has more than {_MAX_STEPS:,} moves and set-up stones")
    return taken


def _resolve_swaps(steps: list[Step]) -> Iterator[Step]:
    """Writers mix the swaps up, so the colour of the next stone says which one was played."""
    for index, step in enumerate(steps):
        if step.action == "move" and step.value in ("swap", "swap-pieces"):
            later = (s for s in steps[index + 1 :] if s.action == "move")
            stone = next((s for s in later if s.value not in _SPECIAL_MOVES), None)
            pieces = stone.colour != step.colour if stone else step.value == "swap-pieces"
            step = step._replace(value="swap-pieces" if pieces else "swap-sides")
        yield step


class _Replay:
    """A game so far. Setting a position up starts the record anew from there."""

    def __init__(self, size: int, swap: bool) -> None:
        self.size, self.swap = size, swap
        self.start = self.state = HexState(size, swap=swap)
        self.moves: list[int] = []
        self.alternates = True
        self.swapped_sides = False
        self.ending: tuple[int, Reason] | None = None
        self.passed_at: str | None = None

    def apply(self, step: Step) -> None:
        if step.action == "put":
            colours = stones(self.state) | {parse_cell(step.value, self.size): step.colour}
            counts = list(colours.values())
            self._set_up(colours, WHITE if counts.count(BLACK) > counts.count(WHITE) else BLACK)
        elif step.action == "turn":
            if not (self.moves and self.alternates):  # In a game, the next move says so too.
                self._set_up(stones(self.state), step.colour)
        elif step.value in _ENDINGS:
            self.ending = self.ending or (other(step.colour), _ENDINGS[step.value])
        elif step.value == "pass":
            self.passed_at = self.passed_at or step.place
        elif self.passed_at:
            raise ValueError(f"play goes on after a pass ({self.passed_at}), and Hex has no pass")
        elif self.ending:
            raise ValueError(f"play goes on after a {self.ending[1]}")
        elif step.value in _SWAPS:
            self._swap(step.value)
        else:
            self._place(step.colour, step.value)

    def _set_up(self, colours: dict[int, int], to_move: int) -> None:
        self.start = self.state = position(self.size, colours, to_move, self.swap)
        self.moves = []

    def _swap(self, kind: str) -> None:
        if self.swapped_sides or self.state.ply != 1 or len(self.moves) > 1:
            raise ValueError("only the second move can be a swap")
        if kind == "swap-sides":
            self.swapped_sides = True
        else:
            self._play(self.size**2)

    def _place(self, colour: int, name: str) -> None:
        move = parse_cell(name, self.size)
        if self.state.is_over:
            raise ValueError("play goes on after the game was won")
        if self.state[divmod(move, self.size)]:
            raise ValueError(f"{name} is already taken")
        if colour != self.state.to_move:
            self.alternates = self.alternates and not self.moves
            self._set_up(stones(self.state), colour)
        self._play(move)

    def _play(self, move: int) -> None:
        self.state = self.state.after(move)
        self.moves.append(move)
