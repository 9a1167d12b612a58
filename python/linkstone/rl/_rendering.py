"""What the environments' `render()` gives: text, or pixels for videos."""

from __future__ import annotations

import functools
import math
import warnings
from typing import Any

import numpy as np
import numpy.typing as npt

from .._display.markup import CARD, FRAME
from .._display.stones import COLOURS
from .._errors import InputError
from .._games import game_of
from .._native import BaseState

Frame = str | npt.NDArray[np.uint8] | None

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}

_PIXELS = 480
_STONE_RADIUS = 0.42
# Colour 0 is an empty cell's and the background's; the players' follow.
_PALETTE = np.array([list(bytes.fromhex(c[1:])) for c in (CARD, *COLOURS, FRAME)], np.uint8)
# The colours of the parts that are no cell: background, each Hex player's edges, and frame.
_FIXED_PARTS = np.array([0, 1, 2, len(_PALETTE) - 1], np.int8)


def checked_mode(mode: str | None) -> str | None:
    """Return a user's `render_mode`."""
    if mode is not None and mode not in METADATA["render_modes"]:
        modes = ", ".join(map(repr, METADATA["render_modes"]))
        raise InputError(f"render_mode must be {modes} or None, not {mode!r}")
    return mode


def render(state: BaseState, mode: str | None) -> Frame:
    """Return the board as text or pixels, or for "human" print it."""
    if mode == "ansi":
        return str(state)
    if mode == "rgb_array":
        colours = np.concatenate([_FIXED_PARTS, np.asarray(state).ravel()])
        pixels: npt.NDArray[np.uint8] = _PALETTE[colours][
            _parts(*state.shape, game_of(state).is_hexagonal)
        ]
        return pixels
    if mode == "human":
        print(state)
    else:
        warnings.warn("render() needs an environment made with a render_mode", stacklevel=3)
    return None


@functools.lru_cache(maxsize=8)
def _parts(rows: int, columns: int, is_hex: bool) -> npt.NDArray[np.intp]:
    """Return what each pixel shows: one of `_FIXED_PARTS`, or a cell, numbered on from them."""
    # Lengths are in cells. As in `str()`, each row of Hex lies half a cell left of the one below.
    slant, row_height, margin = (0.5, math.sqrt(0.75), 2.6) if is_hex else (0.0, 1.0, 1.4)
    across = columns - 1 + (rows - 1) * slant + margin
    down = (rows - 1) * row_height + margin
    scale = max(8, _PIXELS / max(across, down))
    # Video encoders want multiples of 16.
    height, width = (16 * math.ceil(side * scale / 16) for side in (down, across))
    y, x = np.indices((height, width)) + 0.5
    row = (height / 2 - y) / scale / row_height + (rows - 1) / 2
    column = (x - width / 2) / scale + (columns - 1) / 2 + (row - (rows - 1) / 2) * slant

    # The nearest cell, on the board or off it, is one of the four around the pixel.
    near_rows = np.floor(row) + np.array([0, 0, 1, 1])[:, None, None]
    near_columns = np.floor(column) + np.array([0, 1, 0, 1])[:, None, None]
    up = near_rows - row
    distances = np.hypot(near_columns - column - up * slant, up * row_height)
    nearest = distances.argmin(axis=0)
    cell_row, cell_column = np.choose(nearest, near_rows), np.choose(nearest, near_columns)

    beyond_rows = abs(row - (rows - 1) / 2) - (rows - 1) / 2
    beyond_columns = abs(column - (columns - 1) / 2) - (columns - 1) / 2
    on_board = (cell_row >= 0) & (cell_row < rows) & (cell_column >= 0) & (cell_column < columns)
    is_edge = is_hex & (np.maximum(beyond_rows, beyond_columns) < 0.9)
    parts = np.select(
        [on_board & (distances.min(axis=0) < _STONE_RADIUS), on_board, is_edge],
        [
            len(_FIXED_PARTS) + cell_row * columns + cell_column,
            len(_FIXED_PARTS) - 1,
            np.where(beyond_rows > beyond_columns, 1, 2),
        ],
    )
    return parts.astype(np.intp)
