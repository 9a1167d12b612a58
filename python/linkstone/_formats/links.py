"""HexWorld and trmph links, which carry the whole game after their `#`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from .._native import HexState
from .._record import Record
from .standard_hex import BLACK, WHITE, Step, build_record, other, parse_size

_START = r"(?:https?://|(?:www\.)?(?:hexworld\.org|trmph\.com)/)"
_LINK = re.compile(_START + r"[^\s<>\"']*", re.IGNORECASE)
# The size, HexWorld's display options, the moves played, and moves that were taken back.
_GAME = re.compile(
    _START + r"(?:[^/#]+/)?(?:board|hex/board|hex/game)/?(?:\?[^#]*)?"
    r"#(?P<size>[0-9]+(?:x[0-9]+)?)[a-z0-9]*(?:,(?P<moves>[^,]*)(?:,.*)?)?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r":[rf][bw]|:[sSp]|[a-zA-Z][0-9]+|.{1,10}", re.DOTALL)
_SPECIAL_MOVES = {":s": "swap-pieces", ":S": "swap-sides", ":p": "pass"}


def is_link(text: str) -> bool:
    """Tell a link from a file's path."""
    return bool(_LINK.match(text.strip()))


def find_links(text: str) -> list[str]:
    """Return the distinct links in a file's text."""
    return list(dict.fromkeys(_LINK.findall(text)))


def read(link: str) -> Record[HexState]:
    """Return the game in a link."""
    game = _GAME.fullmatch(unquote(link.strip()))
    if not game:
        raise ValueError(
            f"{link[:80]!r} holds no Hex game. Links are never opened: give one that has its "
            "moves in it, like HexWorld's .../board/#11c1,f6g4 or trmph's .../hex/board#11,f6g4"
        )
    return build_record(parse_size(game["size"].lower().split("x")), _steps(game["moves"] or ""))


def _steps(moves: str) -> Iterator[Step]:
    colour = BLACK
    for number, found in enumerate(_TOKEN.finditer(moves), 1):
        token = found[0]
        place = f"move {number}, {token[:10]!r}"
        if token in (":rb", ":rw", ":fb", ":fw"):
            ending = "resign" if token[1] == "r" else "forfeit"
            yield Step("move", BLACK if token[2] == "b" else WHITE, ending, place)
            continue
        yield Step("move", colour, _SPECIAL_MOVES.get(token, token.lower()), place)
        if token != ":S":
            colour = other(colour)
