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
# So are moves that a spreadsheet has put into the next column, at the link's comma.
_NEXT_COLUMN = re.compile(r"""[" ]{0,9}[,;\t][" ]{0,9}[a-z][0-9]""", re.IGNORECASE)
# What lies between a link and its twin in Markdown, HTML, an email and a browser's shortcut.
_LABEL_GAP = re.compile(r"""\]\(|["'][^<>]*>| ?<|\s*\[InternetShortcut\]\s*URL=""")
_BOARD = _START + r"(?:[^/#]+/)?(?:board|hex/board|hex/game)/?(?:\?[^#]*)?#(?=.)"
_TO_BOARD = re.compile(_BOARD, re.IGNORECASE)
# The size, HexWorld's display options, the moves played, and moves that were taken back. Where no
# comma follows, only known options pass: anything else may be moves that lost their comma.
_GAME = re.compile(
    _BOARD + r"(?P<size>[0-9]+(?:x[0-9]+)?)?"
    r"(?:(?:[a-z][a-z0-9]*)?,(?P<moves>[^,]*)(?:,.*)?|(?:[rc][0-9]+|[mn]){0,9})",
    re.IGNORECASE,
)
_TOKEN = re.compile(r":[rf][bw]|:[sSp]|[a-zA-Z][0-9]+|.{1,10}", re.DOTALL)
_ENDINGS = {":r": "resign", ":f": "forfeit"}
_SPECIAL_MOVES = {":s": "swap-pieces", ":S": "swap-sides", ":p": "pass"}


def is_link(text: str) -> bool:
    """Tell a link from a file's path."""
    return bool(_LINK.match(text.strip()))


def entries(text: str, once_each: bool) -> list[Entry]:
    """Return the links to games in a file's text, or failing those its first link.

    Two games may have the same moves, so a repeated link is another game, unless `once_each`.
    """
    links = list(_links(text))
    if once_each:
        first_lines: dict[str, int] = {}
        for line, link in links:
            first_lines.setdefault(link, line)
        links = [(line, link) for link, line in first_lines.items()]
    # A damaged link to a board is kept, to be refused, so that no game is lost without a word.
    chosen = [(line, link) for line, link in links if _TO_BOARD.match(unquote(link))] or links[:1]
    return [Entry(line, functools.partial(read, link)) for line, link in chosen]


def _links(text: str) -> Iterator[tuple[int, str]]:
    """Yield each link after the number of its line. One that is its own label comes once."""
    line, counted, previous, end = 1, 0, "", 0
    for found in _LINK.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        link = found[0].rstrip(".,;!?*_")
        if "," not in link and (moves := _NEXT_COLUMN.match(text, found.end())):
            link += moves[0]
        if link != previous or not _LABEL_GAP.fullmatch(text, end, found.start()):
            yield line, link
        previous, end = link, found.end()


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
