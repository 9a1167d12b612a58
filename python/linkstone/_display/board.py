"""The picture of a position."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._games import title_of
from .._native import BaseGameBoard, BaseState
from .layout import CELL, Layout
from .markup import FRAME, INK, MUTED, document, shorten, tag, text
from .overlay import Mark, overlay
from .stones import colour_of, placed, stone, tokens_of

_HOLE = "#101a38"


def board_svg(
    state: BaseState,
    *,
    caption: str | None = None,
    icon: int | None = None,
    marks: Mapping[int, Mark] | None = None,
    last: int | None = None,
) -> str:
    """Return the picture of one of our states.

    `caption` replaces whose turn it is, beside the stone of the player `icon`, or 0 for none.
    `marks` go on the moves, and `last` is a cell to ring.
    """
    grid, tokens = read_grid(state)
    if tokens == tokens_of(state):
        player, words = status(state)
        line = state.winning_cells()
    else:
        player, words, line = 0, "Tokens of no player", ()
    if caption is not None:
        player, words = player if icon is None else icon, caption
    words = shorten(words, 40)
    layout = Layout(state, caption=words, figures=bool(marks))
    parts = [empty_board(state, layout), overlay(layout, grid, marks or {})]
    parts += [_halo(layout, line), _stones(layout, grid, tokens)]
    if last is not None and not line:
        x, y = layout.centre(*divmod(last, layout.columns))
        parts.append(tag("circle", cx=x, cy=y, r=17, fill="none", stroke=INK, stroke_width=2.5))
    parts.append(_caption(layout, tokens, player, words))
    label = f"{title_of(state)}. {words}."
    return document("".join(parts), layout.width, layout.height, label, layout.scale)


def board_layers(state: BaseState, layout: Layout, under: str, player: int, words: str) -> str:
    """Return a board and its caption, with the markup `under` between the cells and the stones."""
    grid, tokens = read_grid(state)
    board = empty_board(state, layout) + under + _stones(layout, grid, tokens)
    return board + _caption(layout, tokens, player, words)


def status(state: Any) -> tuple[int, str]:
    """Return who has won or is to move, or 0 after a draw, and the same in words."""
    if not state.is_over:
        return state.to_move, f"Player {state.to_move} to move"
    return (state.won_by, f"Player {state.won_by} wins") if state.won_by else (0, "Draw")


def read_grid(state: BaseState) -> tuple[list[list[int]], str]:
    """Return the grid and the tokens, to which any that `placeToken` brought in are added."""
    tokens = tokens_of(state)
    try:
        return state.grid(), tokens
    except ValueError:
        if not isinstance(state, BaseGameBoard):
            raise
    rows, columns = state.shape
    cells = [[state.whats_at_pos((r, c)) for c in range(columns)] for r in range(rows)]
    tokens += "".join(sorted({token for row in cells for token in row} - {" ", *tokens}))
    return [[tokens.find(token) + 1 for token in row] for row in cells], tokens


def empty_board(state: BaseState, layout: Layout) -> str:
    """Return the cells, the edges and the coordinates."""
    return _hex_board(state, layout) if layout.is_hex else _drop_board(layout)


def _drop_board(layout: Layout) -> str:
    left, top = layout.centre(layout.rows - 1, 0)
    rim, font, step = CELL // 2 + 6, layout.font, layout.label_step
    width, height = (layout.columns - 1) * CELL + 2 * rim, (layout.rows - 1) * CELL + 2 * rim
    frame = tag("rect", x=left - rim, y=top - rim, width=width, height=height, rx=16, fill=FRAME)
    hole = tag("circle", r=16, fill=_HOLE)
    below, beside = layout.y + rim + font, left - rim - font
    labels = [text(layout.centre(0, c)[0], below, c, font) for c in range(0, layout.columns, step)]
    labels += [text(beside, layout.centre(r, 0)[1], r, font) for r in range(0, layout.rows, step)]
    return frame + _tiled(layout, hole) + tag("g", "".join(labels), fill=MUTED)


def _hex_board(state: BaseState, layout: Layout) -> str:
    size, font, last = layout.rows, layout.font, layout.rows - 1
    (left, top), (right, bottom) = layout.centre(last, 0), layout.centre(0, last)
    # The corners, clockwise from the top left. Each edge is a triangle from them to the middle.
    corners = [
        f"{left - 51},{top - 31}",
        f"{layout.centre(last, last)[0] + 16},{top - 31}",
        f"{right + 51},{bottom + 31}",
        f"{layout.x - 16},{bottom + 31}",
    ]
    middle = f"{(left + right) / 2:g},{(top + bottom) / 2:g}"
    edges = "".join(
        tag("path", d=f"M{corners[a]} {corners[b]} {middle} {corners[c]} {corners[d]} {middle}z",
            fill=colour_of(player))
        for player, (a, b, c, d) in ((1, (0, 1, 2, 3)), (2, (1, 2, 3, 0)))
    )  # fmt: skip
    cell = tag("polygon", points="0,-23 20,-12 20,12 0,23 -20,12 -20,-12", fill=FRAME,
               stroke=_HOLE, stroke_width=2)  # fmt: skip
    letters = [state.move_name(column)[0] for column in range(size)]
    labels = [
        text(layout.centre(0, c)[0], bottom + 32 + font * 0.9, letters[c], font)
        for c in range(size)
    ]
    labels += [
        text(x - 38 - font * 0.9, y, state.move_name(r * size)[1:], font)
        for r in range(size)
        for x, y in [layout.centre(r, 0)]
    ]
    # A stone beside one edge of each pair says whose it is.
    owners = placed(stone(1, "*"), left + last * CELL / 2 - 20, top - 38, 0.66)
    owners += placed(stone(2, "O"), (layout.centre(last, last)[0] + right) / 2 + 42,
                     (top + bottom) / 2, 0.66)  # fmt: skip
    return edges + _tiled(layout, cell) + tag("g", "".join(labels), fill=MUTED) + owners


def _tiled(layout: Layout, cell: str) -> str:
    """Repeat a cell over the board, in markup that grows with the sides and not the area."""
    cell_id, cell_definition = _define(cell)
    row = "".join(f'<use href="#{cell_id}" x="{c * CELL}"/>' for c in range(layout.columns))
    row_id, row_definition = _define(row)
    rows = _uses(row_id, (layout.centre(r, 0) for r in range(layout.rows)))
    return tag("defs", cell_definition + row_definition) + rows


def _stones(layout: Layout, grid: Sequence[Sequence[int]], tokens: str) -> str:
    centres: dict[int, list[tuple[int, int]]] = {}
    for r, row in enumerate(grid):
        for c, player in enumerate(row):
            if player:
                centres.setdefault(player, []).append(layout.centre(r, c))
    parts = []
    for player in sorted(centres):
        name, definition = _define(stone(player, tokens[player - 1]))
        uses = _uses(name, centres[player])
        parts.append(tag("g", tag("defs", definition) + uses, data_player=player))
    return "".join(parts)


def _define(markup: str) -> tuple[str, str]:
    """Name markup after its content, so that pictures in one page cannot take each other's."""
    name = f"s{zlib.crc32(markup.encode()):x}"
    return name, tag("g", markup, id=name)


def _uses(name: str, points: Iterable[tuple[int, int]]) -> str:
    return "".join(f'<use href="#{name}" x="{x}" y="{y}"/>' for x, y in points)


def _halo(layout: Layout, cells: Sequence[tuple[int, int]]) -> str:
    if not cells:
        return ""
    # The first point comes twice, so that a path of one cell is drawn too.
    points = " ".join("{},{}".format(*layout.centre(*cell)) for cell in (cells[0], *cells))
    return tag("polyline", points=points, class_="ls-win", fill="none", stroke=INK,
               stroke_width=39, stroke_linecap="round", stroke_linejoin="round")  # fmt: skip


def _caption(layout: Layout, tokens: str, player: int, words: str) -> str:
    size, x, y = layout.font * 1.12, layout.margin, layout.caption_y
    icon = ""
    if player:
        icon = placed(stone(player, tokens[player - 1]), x + size * 0.75, y, size / 21)
        x += round(size * 1.95)
    return icon + text(x, y, words, size, text_anchor="start", font_weight=600)
