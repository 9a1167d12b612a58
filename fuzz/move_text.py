"""Moves as text: `after_moves`, typed moves and cell names, against a reader written apart."""

from __future__ import annotations

import re
from typing import Any

from linkstone import HexState

from .choices import Choices
from .games import DROP_GAMES, HEX_GAMES, check_message, random_moves

_WORDS = (*"0123456789 ,;aAkz", "10", "00", "-1", "swap", "SWAP", "a1", "z26", "a0", "a01")
# Python takes four control characters for white space that Unicode does not.
_WORD = re.compile(r"(?:[^\s,;\ufeff]|[\x1c-\x1f])+")


def check(choices: Choices) -> bool:
    """Text is accepted exactly when it names legal moves, and the state never changes."""
    start: Any = choices.pick((*DROP_GAMES, *HEX_GAMES))
    is_hex, before = isinstance(start, HexState), start.copy()
    first = None if is_hex else choices.pick((None, 0, 1))
    moves = random_moves(choices, start)
    names = [start.move_name(move) if is_hex else str(move + (first or 0)) for move in moves]
    text = choices.damage_text(choices.pick((" ", ", ", "\n", "")).join(names), _WORDS)
    try:
        state = start.after_moves(text, first)
    except ValueError as error:
        check_message(error)
        state = None
    assert state == _expected(start, _WORD.findall(text), first), (start, text[:200], first)
    for word in _WORD.findall(text)[:2]:
        _check_one_move(start, word)
    assert start == before
    return state is not None


def _check_one_move(start: Any, word: str) -> None:
    try:
        typed = start.after(start._parse_move(word))
    except ValueError as error:
        check_message(error)
    else:
        assert typed == start.after(_move(start, word, 0)), word
    if isinstance(start, HexState):
        board, move = start.copy(), _move(start, word, 0)
        try:
            played = board.play_at(word)
        except ValueError as error:
            check_message(error)
            played = False
        assert played == (move not in (None, start.size**2)), word
        assert board == (start.after(_move(start, word, 0) or 0) if played else start)


def _expected(state: Any, words: list[str], first: int | None) -> Any:
    if first is not None and state.shape[1] <= 9:
        words = [part for w in words for part in (w if re.fullmatch("[0-9]+", w) else [w])]
    elif len(words) == 1 and re.fullmatch("0[0-9]+", words[0]):
        return None  # One move, or several that run together?
    for word in words:
        if (move := _move(state, word, first or 0)) not in state.legal_moves():
            return None
        state = state.after(move)
    return state


def _move(state: Any, word: str, first: int) -> int | None:
    if not isinstance(state, HexState):
        column = re.fullmatch("([-+]?)0*([0-9]{1,9})", word)
        return int(column[1] + column[2]) - first if column else None
    if word.isascii() and word.lower() == "swap":
        return state.size**2
    if cell := re.fullmatch("([a-zA-Z])0*([0-9]{1,9})", word):
        row, col = int(cell[2]) - 1, ord(cell[1].lower()) - ord("a")
        if 0 <= row < state.size and col < state.size:
            return row * state.size + col
    return None
