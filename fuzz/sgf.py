"""Hex SGF, and Little Golem's dialect."""

from __future__ import annotations

import re

from .choices import Choices, as_bytes
from .games import HEX_GAMES, check_record, load_bytes, random_record, saved

_MOVES = ("a1", "b2", "C3", "aa", "ba", "", "pass", "resign", "swap", "swap-pieces", "swap-sides")
_CHARSETS = ("latin1", "utf-16", "utf-7", "idna", "hex", "punycode", "undefined", "shift_jis", "\0")
_PROPERTIES = (
    *(f";{colour}[{move}]" for colour in "BW" for move in _MOVES),
    *(f"{name}[{cells}]" for name in ("AB", "AW", "AE") for cells in ("a1", "b1][b2", "a1:b2")),
    *(f"CA[{charset}]" for charset in _CHARSETS),
    *("PL[B]", "PL[W]", "RE[W+T]", "RE[B]", "RU[swap]", "SZ[2]", "SZ[3:3]", "GM[11]", "GM[1]"),
    *("SO[littlegolem]", "EV[hex.1]", "EV[go.1]", "PB[a\\]", "PW[b;]]", "PB[+2AA-]", "C[ W[aa\\]]"),
    *(";", "(;B[b1])", "(;"),
)


def check(choices: Choices) -> bool:
    """An intact file gives its game, and a damaged one a valid record or a `ValueError`."""
    record = random_record(choices, HEX_GAMES)
    intact = text = saved(record, ".sgf").decode()
    if choices.one_in(4):
        text = _as_little_golem(text)
    for _ in range(choices.below(5)):
        at = choices.pick([end.end() for end in re.finditer(r"[;\]]", text)])
        text = text[:at] + choices.pick(_PROPERTIES) + text[at:]
    if choices.one_in(2):
        text = choices.damage_text(text, (*"();[]\\:", *_MOVES, *_PROPERTIES))
    loaded = load_bytes(as_bytes(text), ".sgf")
    assert loaded == record or text != intact, text
    if loaded is not None:
        check_record(loaded, ".sgf")
    return loaded is not None


def _as_little_golem(text: str) -> str:
    def move(found: re.Match[str]) -> str:
        return f";{'W' if found[1] == 'B' else 'B'}[{found[2]}{chr(ord('a') + int(found[3]) - 1)}]"

    text = re.sub(r";\s*([BW])\[([a-z])([0-9]+)\]", move, text)
    return text.replace("W[swap-pieces]", "B[swap]").replace("GM[11]", "SO[littlegolem.net]")
