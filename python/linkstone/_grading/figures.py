"""An exhibit as a student's page shows it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._display.board import board_svg
from .._display.games import landing_cell
from .._display.layout import Layout
from .._display.markup import BAD, GOOD, data_url, legible
from .._display.overlay import Mark
from .._games.states import position_code
from .._native import BaseState, has_own_rules
from .._records.record import Record
from .sections.base import Exhibit

_MAX_SVG_LENGTH = 300_000
_PLAYED, _RIGHT = Mark("✗", BAD), Mark("✓", GOOD)


@dataclass(frozen=True)
class Figure:
    """A caption, with a board, an image or neither."""

    caption: str
    details: str = ""
    board: str = ""  # Our own markup, which may stand in a page as it is.
    code: str = ""  # The Python that makes the board's position.
    image: str = ""  # An address for `<img>`, in which a student's markup can do nothing.


def figure_of(start: Any, exhibit: Exhibit) -> Figure:
    """Return an exhibit's picture, or its text where it can have none."""
    if exhibit.svg and len(exhibit.svg) <= _MAX_SVG_LENGTH:
        return Figure(exhibit.caption, exhibit.details, image=data_url(legible(exhibit.svg)))
    if exhibit.moves is not None and isinstance(start, BaseState):
        board, code = (
            _board(Record(start, exhibit.moves), exhibit),
            position_code(start, exhibit.moves),
        )
        return Figure(exhibit.caption, exhibit.details, board, code)
    return Figure(exhibit.caption, exhibit.text.removeprefix(exhibit.caption).strip("\n"))


def _board(record: Record[Any], exhibit: Exhibit) -> str:
    state = record.final
    marks = dict.fromkeys(exhibit.played, _PLAYED) | dict.fromkeys(exhibit.right, _RIGHT)
    if not has_own_rules(state):  # A variant's further moves have no place on the board.
        layout = Layout(state)
        places = range(layout.columns * (layout.rows if layout.moves_are_cells else 1))
        marks = {move: mark for move, mark in marks.items() if move in places}
    last = None
    if record.moves:
        last = landing_cell(Record(record.start, record.moves[:-1]).final, record.moves[-1])
    return board_svg(state, marks=marks, last=last)
