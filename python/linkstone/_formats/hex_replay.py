"""The steps of a Hex game in a file or a link, replayed into a record."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from .._errors import InputError
from .._games.standard_hex import (
    BLACK,
    ENDINGS,
    SPECIAL_MOVES,
    SWAPS,
    WHITE,
    other,
    parse_cell,
    parse_colour,
    position,
    stones,
)
from .._native import HexState
from .._records.record import Reason, Record

_MAX_STEPS = 10_000  # The largest board has 676 cells.


class Step(NamedTuple):
    """One thing that a file does: play a move, put or clear a stone, or name who is to move."""

    action: Literal["move", "put", "turn"]
    colour: int
    value: str  # In lower case: a cell or a special move, or for "turn" a colour.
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
    """Replay a file's steps into a record that names its cells as the file does.

    `names` are those of who began as Black and as White. `result` names one of these two as
    the winner, and counts only where neither the board nor a move decides.
    """
    script = _resolve_swaps(_within_limit(steps))
    replay = _Replay(size, swap or any(step.value == "swap-pieces" for step in script))
    for step in script:
        try:
            replay.apply(step)
        except InputError as error:
            raise InputError(f"{step.place}: {error}") from None
    if replay.swapped_sides:
        names = names[1], names[0]
        result = result and (other(result[0]), result[1])
    start, moves = (replay.start, replay.moves) if replay.alternates else (replay.state, [])
    won_by, reason = (None if replay.state.is_over else replay.ending or result) or (None, None)
    players = [name or f"Player {number}" for number, name in enumerate(names, 1)]
    start = HexState(start, notation="standard")
    return Record(start, moves, players, won_by=won_by, reason=reason, info=info)


def _within_limit(steps: Iterable[Step]) -> list[Step]:
    taken = list(itertools.islice(steps, _MAX_STEPS + 1))
    if len(taken) > _MAX_STEPS:
        raise InputError(f"the game has more than {_MAX_STEPS:,} moves and set-up stones")
    return taken


def _resolve_swaps(steps: list[Step]) -> list[Step]:
    """Writers mix the swaps up, so the colour of the next stone says which one was played."""
    resolved, next_colour = [], None
    for step in reversed(steps):
        if step.action == "move" and step.value not in SPECIAL_MOVES:
            next_colour = step.colour
        elif step.action == "move" and step.value in ("swap", "swap-pieces"):
            pieces = next_colour != step.colour if next_colour else step.value == "swap-pieces"
            step = step._replace(value="swap-pieces" if pieces else "swap-sides")
        resolved.append(step)
    return resolved[::-1]


class _Replay:
    """A game so far. A set-up, or a pass, which our Hex lacks, starts the record anew."""

    def __init__(self, size: int, swap: bool) -> None:
        self.size, self.swap = size, swap
        self.start = self.state = HexState(size, swap=swap)
        self.moves: list[int] = []
        self.alternates = True
        self.swapped_sides = False
        self.ending: tuple[int, Reason] | None = None
        self.has_passed = False

    def apply(self, step: Step) -> None:
        if step.action == "put":
            colours = stones(self.state) | {parse_cell(step.value, self.size): step.colour}
            counts = list(colours.values())
            self._set_up(colours, WHITE if counts.count(BLACK) > counts.count(WHITE) else BLACK)
        elif step.action == "turn":
            colour = parse_colour(step.value)
            if not (self.moves and self.alternates):  # In a game, the next move says so too.
                self._set_up(stones(self.state), colour)
        elif step.value in ENDINGS:
            self.ending = self.ending or (other(step.colour), ENDINGS[step.value])
        elif step.value == "pass":
            self.has_passed = True
        elif self.ending:
            raise InputError(f"play goes on after a {self.ending[1]}")
        elif step.value in SWAPS:
            self._swap(step.value)
        else:
            self._place(step.colour, step.value)

    def _set_up(self, colours: dict[int, int], to_move: int) -> None:
        self.start = self.state = position(self.size, colours, to_move, self.swap)
        self.moves = []

    def _swap(self, kind: str) -> None:
        if self.swapped_sides or self.has_passed or self.state.ply != 1 or len(self.moves) > 1:
            raise InputError("only the second move can be a swap")
        if kind == "swap-sides":
            self.swapped_sides = True
        else:
            self._play(self.size**2)

    def _place(self, colour: int, name: str) -> None:
        move = parse_cell(name, self.size)
        if self.state.is_over:
            return  # HexGui lets people play on, but the game ended with the connection.
        if self.state[divmod(move, self.size)]:
            raise InputError(f"{name} is already taken")
        if colour != self.state.to_move:
            self.alternates = self.alternates and (self.has_passed or not self.moves)
            self._set_up(stones(self.state), colour)
        self.has_passed = False
        self._play(move)

    def _play(self, move: int) -> None:
        self.state = self.state.after(move)
        self.moves.append(move)
