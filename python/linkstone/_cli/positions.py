"""The positions that `linkstone solve` is given: typed, or a file of them."""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import InputError, InputTypeError
from .._formats.entries import read_file
from .._games import game_of, state_from_data, state_to_data, title_of
from .._games.standard_hex import namings_differ
from .._native import BaseState, HexState

_MAX_FILE_MB = 20
_SEPARATORS = re.compile(r"""[\s,;"]+""")
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # A spreadsheet's #REF! is a lost position.
_MOVE_OR_SCORE = re.compile(r"[-+]?[\d.]+|([a-z]\d+)+|swap", re.IGNORECASE)
_SCORE = re.compile(r"[-+]?\d{1,4}")
_SCORED = re.compile(rf"(\d+) ({_SCORE.pattern})")
_UCI_ROW = re.compile(r"\b([box] ){8}", re.IGNORECASE)
_UCI_CELLS = {"b": 0, "x": 1, "o": 2}
_RESULTS = ("draw", "win", "loss")  # By the sign of the score.

_Rows = list[tuple[int, str]]  # Lines of text, each after its number.


@dataclass(frozen=True, slots=True)
class Position:
    """A position in a file, with the score or the result that the file gives for it, if any."""

    line: int
    state: BaseState
    expected: int | str | None
    text: str
    """How the output spells the position."""
    layout: str = "{text} {score}"
    unsolved: str = "?"

    def scored(self, score: int | None) -> str:
        """Return the line of output, which reads back as the same position."""
        return self.layout.format(text=self.text, score=self.unsolved if score is None else score)

    def disagreement(self, score: int) -> str | None:
        """Say how the file differs from the true score, if it does."""
        if isinstance(self.expected, str):
            ours = score if self.state.to_move == 1 else -score
            result = _RESULTS[(ours > 0) - (ours < 0)]
            fault = f"line {self.line} is a {result} for x, not a {self.expected}"
            return None if result == self.expected else fault
        fault = f"line {self.line} scores {score}, not {self.expected}"
        return None if self.expected in (None, score) else fault


@dataclass(frozen=True, slots=True)
class MoveReader:
    """The empty board, and what the user has said of how their moves are written."""

    start: BaseState
    first_column: int | None
    knows_notation: bool

    def position(self, moves: str) -> BaseState:
        """Return the state after these moves. An error speaks of options, not of arguments."""
        if not self.knows_notation and namings_differ(self.start, moves):
            raise InputError(
                "these moves are another game in each naming of the cells: give "
                "--notation standard if row 1 is at the top, as on Hex sites and in HexGui, or "
                "--notation upward if it is at the bottom, as in a plain HexState"
            )
        try:
            return self.start.after_moves(moves, self.first_column)
        except InputError as error:
            message = str(error).replace("first_column=", "--first-column ")
            if not isinstance(self.start, HexState) and re.match(r"(?i)\s*[a-z][0-9]", moves):
                message += ". For Hex, give --game hex or --size"
            raise InputError(message.replace("swap=True", "--swap")) from None


def read_positions(path: Path, reader: MoveReader) -> list[Position]:
    """Return a file's positions, all checked, so that no fault turns up after an hour's work."""
    data = read_file(path, _MAX_FILE_MB)
    if b"\0" in data:  # As in the UTF-16 that PowerShell writes.
        raise InputError(f"{path} is not plain text: save it as UTF-8")
    lines = data.decode("utf-8-sig", errors="replace").splitlines()
    rows, read = _rows_and_reader(lines, reader)
    if not rows:
        raise InputError(f"{path} holds no positions: it needs the moves of one on each line")
    positions = []
    for number, row in rows:
        try:
            positions.append(read(number, row))
        except (InputError, InputTypeError, UnicodeError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return positions


def _rows_and_reader(
    lines: list[str], reader: MoveReader
) -> tuple[_Rows, Callable[[int, str], Position]]:
    """Tell the format, and return the lines that hold positions, and what reads one."""
    start = reader.start
    stripped = [(number, line.strip()) for number, line in enumerate(lines, 1)]
    if rows := _after_titles(stripped, lambda line: line.startswith("{")):
        rows = [(number, row) for number, row in rows if not row.startswith("#")]
        return rows, lambda number, row: _kaggle_position(number, row, start)

    words = [(n, _SEPARATORS.sub(" ", _COMMENT.sub("", line)).strip()) for n, line in stripped]
    if rows := _after_titles(words, _UCI_ROW.search):
        return rows, lambda number, row: _uci_position(number, row, start)

    rows = _after_titles(words, lambda line: any(map(_MOVE_OR_SCORE.fullmatch, line.split())))
    # "4453 2" can only be moves and a score, and then so is "4 2" in the same file.
    matches = (_SCORED.fullmatch(row) for _, row in rows)
    has_scores = start.shape[1] <= 9 and any(match and len(match[1]) > 1 for match in matches)

    def from_moves(number: int, row: str) -> Position:
        scored = _SCORED.fullmatch(row) if has_scores else None
        moves, score = (scored[1], int(scored[2])) if scored else (row, None)
        return Position(number, reader.position(moves), score, moves)

    return rows, from_moves


def _after_titles(rows: _Rows, is_position: Callable[[str], object]) -> _Rows:
    first = next((index for index, (_, row) in enumerate(rows) if is_position(row)), len(rows))
    return [(number, row) for number, row in rows[first:] if row]


def _kaggle_position(number: int, row: str, start: BaseState) -> Position:
    """Read `{"board": [...], "score": 2}`, whose board is flat with the top row first."""
    try:
        fields = json.loads(row)
    except (ValueError, RecursionError):
        raise InputError(f"not valid JSON for one whole position: {reprlib.repr(row)}") from None
    board = fields.get("board") if isinstance(fields, dict) else None
    if not isinstance(board, list):
        raise InputError('it needs a "board" that is a list of cells, top row first')
    score = fields.get("score")
    if score is not None and type(score) is not int:
        raise InputError(f'"score" must be a whole number, not {reprlib.repr(score)}')
    columns = _checked_shape(start, board)[1]
    grid = [board[first : first + columns] for first in range(0, len(board), columns)][::-1]
    layout = '{{"board": {text}, "score": {score}}}'
    return Position(number, _set_up(start, grid), score, json.dumps(board), layout, "null")


def _uci_position(number: int, row: str, start: BaseState) -> Position:
    """Read `b,b,x,o,...,win`: each column from the bottom, and how the game ends for `x`."""
    cells = row.lower().split()
    expected: int | str | None = None
    if cells[-1] in _RESULTS:
        expected = cells.pop()
    elif _SCORE.fullmatch(cells[-1]):
        expected = int(cells.pop())
    if unknown := [cell for cell in cells if cell not in _UCI_CELLS]:
        raise InputError(
            f"{unknown[0][:20]!r} is no cell (x, o or b); only a win, loss or draw may follow them"
        )
    rows = _checked_shape(start, cells)[0]
    grid = [[_UCI_CELLS[cell] for cell in cells[height::rows]] for height in range(rows)]
    return Position(number, _set_up(start, grid), expected, ",".join(cells), "{text},{score}")


def _checked_shape(start: BaseState, cells: list[Any]) -> tuple[int, int]:
    if game_of(start).moves_are_cells:
        raise InputError(f"this is a board of Connect Four or ConnectX, not of {title_of(start)}")
    rows, columns = start.shape
    if len(cells) != rows * columns:
        raise InputError(
            f"it has {len(cells)} cells, not the {rows * columns} of {rows} rows and {columns} "
            "columns: for another board, give --rows and --columns"
        )
    return rows, columns


def _set_up(start: BaseState, grid: list[list[Any]]) -> BaseState:
    state: BaseState = state_from_data(state_to_data(start) | {"grid": grid})
    return state
