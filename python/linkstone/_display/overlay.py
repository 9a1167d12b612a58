"""Numbers, words and colours laid over the moves of a board."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._errors import InputError, InputTypeError
from .._games import empty_board_like, game_of
from .._native import BaseState, Search, checked_int
from .._system.arguments import checked_list
from .layout import Layout
from .markup import BAD, GLYPH_WIDTH, GOOD, INK, blend, figure, ink_on, legible, shorten, tag, text

_MAX_VALUES = 100_000
_NEUTRAL = "#34457c"
HEXAGON = "0,-22 19,-11.5 19,11.5 0,22 -19,11.5 -19,-11.5"
_SQUARE = "-18,-18 18,-18 18,18 -18,18"
_COLOUR = re.compile(r"#([0-9a-f]{3}){1,2}", re.IGNORECASE)
_NAMED_COLOURS = {
    "black": "#000000",
    "blue": "#5b9bff",
    "gray": "#9aa0ad",
    "green": GOOD,
    "grey": "#9aa0ad",
    "orange": "#ff9440",
    "pink": "#ff9ad5",
    "purple": "#9d6bff",
    "red": "#f0484d",
    "white": "#ffffff",
    "yellow": "#ffd23f",
}


class Mark(NamedTuple):
    """What is drawn on one move."""

    label: str
    colour: str = _NEUTRAL
    is_best: bool = False


def marks_for(state: Any, values: object) -> dict[Any, Mark]:
    """Return a mark for each move in `values`, in any of the forms that `show` takes."""
    read = {move: _read(move, value) for move, value in _by_move(state, values).items()}
    numbers = [value for value in read.values() if isinstance(value, float)]
    # Each sign has its own scale, so that a slow win stands out beside a quick loss.
    reach = {side: reach_of([n for n in numbers if (n > 0) == side]) for side in (True, False)}
    best = max(numbers) if len(set(numbers)) > 1 else None
    return {
        move: value if isinstance(value, Mark) else
        Mark(figure(value), heat(value, reach[value > 0]), value == best)
        for move, value in read.items()
        if value is not None
    }  # fmt: skip


def reach_of(values: Sequence[float]) -> float:
    """Return the size that gets the full colour, which is kept for infinity if there is one."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return 2 * largest if any(map(math.isinf, values)) else largest


def heat(value: float, reach: float) -> str:
    """Return green for a positive value and pink for a negative, at full strength from `reach`."""
    share = abs(value) / reach if abs(value) < reach else float(value != 0)
    return blend(_NEUTRAL, GOOD if value > 0 else BAD, share)


def _by_move(state: Any, values: Any) -> dict[Any, Any]:
    if isinstance(values, Search):
        values = values.moves
    if isinstance(values, Mapping):
        if not isinstance(state, BaseState):
            return dict(values)
        return {_move(state, key): value for key, value in values.items()}
    plain = values.tolist() if hasattr(values, "tolist") else values
    items = checked_list("values", plain, "numbers (or a dict by move)", _MAX_VALUES)
    legal = () if state.is_over else tuple(state.legal_moves())
    sizes = {len(legal): legal}
    if isinstance(state, BaseState):
        sizes[state.num_moves] = tuple(range(state.num_moves))
    if _moves_are_cells(state) and all(isinstance(row, list | tuple) for row in items):
        rows, columns = state.shape
        if [len(row) for row in items] != [columns] * rows:
            raise InputError(f"a grid of values must have {rows} rows of {columns}")
        return dict(enumerate(value for row in items for value in row))
    if len(items) not in sizes:
        allowed = " or ".join(map(str, sizes))
        raise InputError(f"values needs an item for each move, so {allowed}, not {len(items)}")
    return dict(zip(sizes[len(items)], items, strict=True))


def _moves_are_cells(state: Any) -> bool:
    return isinstance(state, BaseState) and game_of(state).moves_are_cells


def _move(state: BaseState, key: Any) -> int:
    """Read any move of the game, legal here or not."""
    if _moves_are_cells(state) and not hasattr(key, "__index__"):
        if game_of(state).has_swap_rule(state) and key == "swap":
            return state.num_moves - 1
        return empty_board_like(state)._as_move(key)
    return checked_int("a move in values", key, 0, state.num_moves - 1)


def _read(move: object, value: Any) -> float | Mark | None:
    if value is None:
        return None
    if isinstance(value, str):
        if _COLOUR.fullmatch(value):
            return Mark("", "#" + "".join(digit * (6 // len(value[1:])) for digit in value[1:]))
        return Mark("", _NAMED_COLOURS[value]) if value in _NAMED_COLOURS else Mark(legible(value))
    value = getattr(value, "score", value)
    if not hasattr(value, "__float__"):
        raise InputTypeError(f"the value of move {move!r} must be a number or text, not {value!r}")
    try:
        return None if math.isnan(value) else float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def overlay(layout: Layout, grid: Sequence[Sequence[int]], marks: Mapping[int, Mark]) -> str:
    """Draw marks above the columns, or on the empty cells where those are the moves."""
    parts = []
    # The best come last, so that no neighbour covers their outline.
    for move, mark in sorted(marks.items(), key=lambda item: item[1].is_best):
        row, column = divmod(move, layout.columns)
        if not layout.moves_are_cells:
            parts.append(chip(layout.centre(0, move)[0], layout.figures_y, mark))
        elif row == layout.rows:
            x, y = layout.width - layout.margin - 18, layout.figures_y + layout.font
            parts += [text(x, y - 15 - layout.font, "swap", layout.font), chip(x, y, mark)]
        elif not grid[row][column]:
            x, y = layout.centre(row, column)
            outline = HEXAGON if layout.is_hex else _SQUARE
            cell = tag("polygon", points=outline, transform=f"translate({x} {y})", **_paint(mark))
            parts += [cell, _label(x, y, mark)]
    return "".join(parts)


def chip(x: float, y: float, mark: Mark) -> str:
    """Draw a mark as a small box."""
    box = tag("rect", x=x - 18, y=y - 14, width=36, height=28, rx=7, **_paint(mark))
    return box + _label(x, y, mark)


def _paint(mark: Mark) -> dict[str, object]:
    return {"fill": mark.colour} | ({"stroke": INK, "stroke_width": 2.5} if mark.is_best else {})


def _label(x: float, y: float, mark: Mark) -> str:
    if not mark.label:
        return ""
    label = shorten(mark.label, 8)
    size = min(14, 27 / (len(label) * GLYPH_WIDTH))
    return text(x, y, label, size, fill=ink_on(mark.colour), font_weight=600)
