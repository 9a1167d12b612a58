"""Games as the JSON that `assets/replay.js` draws. The script knows no rules: it sets cells.

A cell is numbered `row * columns + column`. A step of a game is a cell, which the next player in
turn fills, or for anything else an object with the move's `name`, the player that it is `by`, and
either the `[cell, player]` pairs to `set` or, in a game that has no picture, the new `text`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._games import title_of
from .._native import BaseState, has_own_rules, landing_cells
from .._records.record import forfeiter, opening_plies
from .board import empty_board
from .layout import CELL, Layout
from .markup import document, legible
from .stones import stone, tokens_of


def board_data(start: Any) -> dict[str, Any]:
    """Return what all the games from one start share: the picture and the first position."""
    if not isinstance(start, BaseState):
        return {"first": start.to_move, "text": as_text(start), "stones": []}
    layout = Layout(start)
    body, label = empty_board(start, layout), title_of(start)
    named = layout.rows * layout.columns if layout.moves_are_cells else layout.columns
    return {
        "svg": document(body, layout.width, layout.height, label, layout.scale),
        "stones": [stone(player, token) for player, token in enumerate(tokens_of(start), 1)],
        "hex": layout.is_hex,
        "cell_moves": layout.moves_are_cells,
        "columns": layout.columns,
        "origin": [layout.x, layout.y],
        "pitch": [CELL, layout.slant, layout.row_height],
        "names": [start.move_name(move) for move in range(named)],
        "cells": _cells(start),
        "first": start.to_move,
    }


def game_data(record: Any) -> dict[str, Any]:
    """Return one `Record`, to be drawn on the `board_data` of its start."""
    final = record.final
    line = final.winning_cells() if isinstance(final, BaseState) and final.won_by else ()
    return {
        "players": [legible(name) for name in record.players],
        "steps": _steps(record.start, record.moves),
        "line": [row * final.shape[1] + column for row, column in line],
        "opening": opening_plies(record),
        "next": None if final.is_over else final.to_move,
        "winner": record.won_by,
        "result": None if record.reason == "unfinished" else result(record),
    }


def result(record: Any) -> str:
    """Return how a game ended, in a few words."""
    if record.won_by is None and record.reason == "forfeit":
        return f"{legible(record.players[forfeiter(record) - 1])} forfeits"
    if record.won_by is None:
        return "Draw" if record.reason == "draw" else "Unfinished"
    how = "" if record.reason == "win" else f" by {record.reason}"
    return f"{legible(record.players[record.won_by - 1])} wins{how}"


def name_of(state: Any, move: Any) -> str:
    """Return a move's name in any game."""
    is_ours = isinstance(state, BaseState) and type(move) is int and 0 <= move < state.num_moves
    return state.move_name(move) if is_ours else legible(move)


def as_text(state: Any) -> str:
    """Return a game that has no picture as text, with its attributes if it says nothing better."""
    kind: Any = type(state)
    if kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__:
        members = getattr(state, "__dict__", {})
        return legible("\n".join([kind.__name__, *(f"{k} = {v!r}" for k, v in members.items())]))
    return legible(state).rstrip("\n")


def landing_cell(state: BaseState, move: int) -> int | None:
    """Return the first cell that a legal move fills, or `None` if it fills none."""
    filled = (cell for cell, player in _changes(state, state.after(move)) if player)
    return next(filled, None)


def _steps(start: Any, moves: Sequence[Any]) -> list[Any]:
    if has_own_rules(start):
        return _own_steps(start, moves)
    steps, state = [], start
    for move in moves:
        steps.append(_spelt_out(state, move))
        state = state.after(move)
    return steps


def _own_steps(start: BaseState, moves: Sequence[int]) -> list[Any]:
    """Leave the replaying to Rust: a tournament's report holds thousands of games."""
    return [
        _spelt_out(start.after_moves(moves[:ply]), moves[ply]) if cell is None else cell
        for ply, cell in enumerate(landing_cells(start, moves))
    ]


def _spelt_out(state: Any, move: Any) -> dict[str, Any]:
    step, after = {"name": name_of(state, move), "by": state.to_move}, state.after(move)
    if isinstance(state, BaseState):
        return step | {"set": _changes(state, after)}
    return step | {"text": as_text(after)}


def _changes(before: BaseState, after: BaseState) -> list[tuple[int, int]]:
    pairs = enumerate(zip(_cells(before), _cells(after), strict=True))
    return [(cell, new) for cell, (old, new) in pairs if old != new]


def _cells(state: BaseState) -> list[int]:
    return [player for row in state.grid() for player in row]
