"""Moves as JSON values, for games written in Python, whose moves may be any hashable objects.

A whole number stands for itself, and any other move is its `repr`. Only a move whose `repr` is an
address goes by its place in `legal_moves()`, since that order may differ between processes.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

from .._errors import InputError

MoveCode = int | str


def encode_move(state: Any, move: Any) -> MoveCode:
    """Return the code of a legal move."""
    if type(move) is int:
        return move
    text = repr(move)
    return f"#{list(state.legal_moves()).index(move)}" if " at 0x" in text else text


def decode_move(state: Any, code: object) -> Any:
    """Return the legal move that has this code, or raise an `InputError`."""
    legal = () if state.is_over else state.legal_moves()
    if type(code) is int and code in legal:
        return code
    if type(code) is str:
        for move in legal:
            if encode_move(state, move) == code:
                return move
    raise InputError(f"{reprlib.repr(code)} is not a legal move")


def encode_moves(start: Any, moves: Sequence[Any], first: int = 0) -> list[MoveCode]:
    """Return the codes of a game's moves, from the ply `first` on."""
    if all(type(move) is int for move in moves[first:]):
        return list(moves[first:])
    codes, state = [], start
    for move in moves:
        codes.append(encode_move(state, move))
        state = state.after(move)
    return codes[first:]


def decode_moves(start: Any, codes: Iterable[object]) -> list[Any]:
    """Invert `encode_moves`. Whole numbers are left for whoever plays them to check."""
    moves: list[Any] = list(codes)
    if any(type(code) is str for code in moves):
        state = start
        for ply, code in enumerate(moves):
            moves[ply] = decode_move(state, code)
            state = state.after(moves[ply])
    return moves
