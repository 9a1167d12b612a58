"""HexWorld and trmph links, which carry the whole game after their `#`."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from urllib.parse import unquote

from .._errors import InputError
from .._games.standard_hex import BLACK, DEFAULT_SIZE, other, parse_colour, parse_size
from .._native import HexState
from .._records.record import Record
from .entries import Entry
from .hex_replay import Step, build_record

_START = r"(?:https?://|(?:www\.)?(?:hexworld\.org|trmph\.com)/)"
# Moves after a break are taken along, to be refused: without them the game would be cut short.
_LINK = re.compile(_START + r"[^\s<>()\[\]\"'`“”‘’]*(?:\s+[0-9]?[a-z][0-9])?", re.IGNORECASE)
# The size, HexWorld's display options, the moves played, and moves that were taken back. Where no
# comma follows, only known options pass: anything else may be moves that lost their comma.
_GAME = re.compile(
    _START + r"(?:[^/#]+/)?(?:board|hex/board|hex/game)/?(?:\?[^#]*)?"
    r"#(?=.)(?P<size>[0-9]+(?:x[0-9]+)?)?"
    r"(?:(?:[a-z][a-z0-9]*)?,(?P<moves>[^,]*)(?:,.*)?|(?:[rc][0-9]+|[mn]){0,9})",
    re.IGNORECASE,
)
_TOKEN = re.compile(r":[rf][bw]|:[sSp]|[a-zA-Z][0-9]+|.{1,10}", re.DOTALL)
_ENDINGS = {":r": "resign", ":f": "forfeit"}
_SPECIAL_MOVES = {":s": "swap-pieces", ":S": "swap-sides", ":p": "pass"}


def is_link(text: str) -> bool:
    """Tell a link from a file's path."""
    return bool(_LINK.match(text.strip()))


def entries(text: str) -> list[Entry]:
    """Return the distinct links to games in a file's text, or failing those its first link."""
    lines: dict[str, int] = {}
    line, counted = 1, 0
    for found in _LINK.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        lines.setdefault(found[0].rstrip(".,;!?*_"), line)
    chosen = [link for link in lines if _GAME.fullmatch(unquote(link))] or list(lines)[:1]
    return [Entry(lines[link], functools.partial(read, link)) for link in chosen]


def read(link: str) -> Record[HexState]:
    """Return the game in a link."""
    game = _GAME.fullmatch(unquote(link.strip()))
    if not game:
        raise InputError(
            f"{link[:80]!r} holds no Hex game. Links are never opened: give one that has its "
            "moves in it, like HexWorld's .../board/#11c1,f6g4 or trmph's .../hex/board#11,f6g4"
        )
    size = parse_size((game["size"] or DEFAULT_SIZE).lower().split("x"))
    return build_record(size, _steps(game["moves"] or ""))


def _steps(moves: str) -> Iterator[Step]:
    colour = BLACK
    for number, found in enumerate(_TOKEN.finditer(moves), 1):
        token = found[0]
        place = f"move {number}, {token[:10]!r}"
        if token[0].isspace():
            raise InputError(f"{place}: a space or a line break splits the link; join its parts")
        if token in (":rb", ":rw", ":fb", ":fw"):
            yield Step("move", parse_colour(token[2]), _ENDINGS[token[:2]], place)
            continue
        yield Step("move", colour, _SPECIAL_MOVES.get(token, token.lower()), place)
        if token != ":S":
            colour = other(colour)
