"""`Connect4.parse`, against a reader written apart."""

from __future__ import annotations

import re

from linkstone import Connect4

from .choices import Choices
from .games import check_message, check_state

_WORDS = (*"..XxOo0 \n\r|", ".......\n", "XXXXXXX\n")
_SPACE = re.compile(r"[^\S\x1c-\x1f]")  # Unicode's white space.
_PLAIN = str.maketrans("xoO", "X00")


def check(choices: Choices) -> bool:
    """Text is accepted exactly when it draws a board with no floating piece, and renders back."""
    columns = [
        "".join(choices.pick("X0xoO") for _ in range(choices.below(7))).rjust(6, ".")
        for _ in range(7)
    ]
    lines = map(choices.pick(("", " ")).join, zip(*columns, strict=True))
    text = choices.damage_text(choices.pick(("\n", "\r\n", "\r", "\n\n  ")).join(lines), _WORDS)
    try:
        state = Connect4.parse(text)
    except ValueError as error:
        check_message(error)
        assert _expected(text) is None, repr(text)
        return False
    assert state.render() == _expected(text), repr(text)
    check_state(state)
    return True


def _expected(text: str) -> str | None:
    lines = (_SPACE.sub("", line) for line in re.split("[\r\n]", text.lstrip("\ufeff")))
    picture = "".join(f"{line}\n" for line in lines if line).translate(_PLAIN)
    is_board = re.fullmatch(r"([.X0]{7}\n){6}", picture)
    floats = re.search(r"(?s)[X0].{7}\.", picture)
    return picture if is_board and not floats else None
