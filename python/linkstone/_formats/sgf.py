"""Hex games in SGF, and in Little Golem's dialect of it."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any

from .._errors import InputError
from .._games.standard_hex import (
    BLACK,
    DEFAULT_SIZE,
    EMPTY,
    ENDINGS,
    LETTERS,
    WHITE,
    cell_name,
    other,
    parse_colour,
    parse_size,
    stones,
)
from .._native import HexState, require_own_rules
from .._records.record import Reason, Record, opening_plies
from .._records.review import Review, ReviewedMove
from . import sgf_syntax
from .entries import Entry
from .hex_replay import Step, build_record
from .little_golem import escape_names, is_little_golem
from .sgf_syntax import Node

_HEX = "11"
_SET_UP = {"AE": EMPTY, "AB": BLACK, "AW": WHITE}
_INFO = {"DT": "date", "EV": "event", "GC": "comment", "RE": "result", "SO": "source"}
_HEADER = {"AP", "CA", "GM", "SZ", "RU", "PB", "PW", "ON", *_INFO}
# SGF's note on the opening says how many moves a match dealt, for which no player is to blame.
_DEALT = re.compile(r"dealt up to move ([0-9]{1,4})")
_TWO_LETTERS = re.compile("[a-z]{2}")
_OLD_HEXGUI = re.compile(r"HexGui:0\.[0-9](?![0-9])")  # By swap-pieces it means swap-sides.


def entries(data: bytes) -> Iterator[Entry]:
    """Yield the games of a file."""
    for line, game in sgf_syntax.split(escape_names(data)):
        yield Entry(line, functools.partial(_read, game, line))


def _read(game: bytes, line: int) -> Record[HexState]:
    little_golem = is_little_golem(game)
    nodes = sgf_syntax.main_line(game, line)
    header = _header(nodes)
    _require_hex(header, little_golem)
    # Only a file that is known to be Hex may name cells as Go files do.
    letter_rows = little_golem or "GM" in header
    steps = _steps(nodes, little_golem, letter_rows)
    if _OLD_HEXGUI.match(header.get("AP", "")):
        steps = (s._replace(value="swap") if s.value == "swap-pieces" else s for s in steps)
    info: dict[str, Any] = {key: header[name] for name, key in _INFO.items() if name in header}
    if dealt := _DEALT.fullmatch(header.get("ON", "")):
        info["opening_plies"] = int(dealt[1])
    return build_record(
        parse_size(header.get("SZ", DEFAULT_SIZE).split(":")),
        steps,
        swap=header.get("RU", "").lower() == "swap",
        names=(header.get("PB"), header.get("PW")),
        result=_result(header.get("RE", "")),
        info=info,
    )


def _header(nodes: list[Node]) -> dict[str, str]:
    """Return the root's and the game's properties, which may stand in any node."""
    raw = {name: node[name][0] for node in reversed(nodes) for name in node if name in _HEADER}
    return {name: sgf_syntax.simple_text(value, raw.get("CA", b"")) for name, value in raw.items()}


def _require_hex(header: dict[str, str], little_golem: bool) -> None:
    if (game := header.get("GM", _HEX)) != _HEX:
        raise InputError(f"GM[{game[:40]}] is another game, not Hex, which is GM[{_HEX}]")
    # Little Golem's events start with their game, as in hex.ch.32.2.1 and go19.mc.2020.
    event = header.get("EV", "")
    if little_golem and "." in event and "hex" not in event.lower():
        raise InputError(f"EV[{event[:40]}] is an event of another game, not Hex")


def _steps(nodes: list[Node], little_golem: bool, letter_rows: bool) -> Iterator[Step]:
    def cell(value: str, place: str) -> str:
        if not _TWO_LETTERS.fullmatch(value):
            return value
        if not letter_rows:
            raise InputError(f"{place}: this is a cell of another game, such as Go, not of Hex")
        return f"{value[0]}{ord(value[1]) - ord('a') + 1}"

    def values(node: Node, name: str) -> Iterator[tuple[str, str]]:
        for raw in node.get(name, ()):
            value = raw[:40].decode(errors="replace").strip()
            yield value.lower(), f"{name}[{value}]"

    number = 0
    for node in filter(None, nodes):
        if not node.keys().isdisjoint(_SET_UP):
            for name, colour in _SET_UP.items():
                for value, place in values(node, name):
                    if value:
                        yield Step("put", colour, cell(value, place), place)
        if "PL" in node:
            for value, place in values(node, "PL"):
                yield Step("turn", EMPTY, value, place)
        moves = [
            (colour, *move)
            for colour, name in LETTERS.items()
            if name in node
            for move in values(node, name)
        ]
        for colour, value, place in moves:
            number += 1
            place = f"move {number}, {place}"
            if len(moves) > 1:
                raise InputError(f"{place}: a node may hold one move; is a ';' missing?")
            if little_golem:
                colour, value = other(colour), "swap-pieces" if value == "swap" else value
            yield Step("move", colour, cell(value, place) or "pass", place)


def _result(text: str) -> tuple[int, Reason] | None:
    result = re.fullmatch(r"([BW])(?:\+(.?).*)?", text.upper())
    if not result:
        return None
    return parse_colour(result[1]), "forfeit" if result[2] in ("F", "T") else "resignation"


def write(record: Record[Any], instead: str = ".json") -> bytes:
    """Return a Hex game as HexGui writes it."""
    require_writable(record, instead)
    opening, moves, ending = _nodes(record)
    return sgf_syntax.serialise([*opening, *moves, *ending], {})


def write_review(review: Review) -> bytes:
    """Return a Hex game with a comment on each move, and each better move as a variation."""
    opening, moves, ending = _nodes(review.record)
    size, better = review.record.start.size, {}
    opening[0]["C"] = [f"{review.record}\n\n{review._legend()}".strip()]
    for node, move in zip(moves, review.moves, strict=True):
        node["C"] = [_comment(review, move, cell_name(move.best, size))]
        node["BM"] = ["1"] if move.is_mistake else []
        if move.best != move.move:
            better[len(opening) + move.index] = {
                LETTERS[move.player]: [cell_name(move.best, size)],
                "C": [f"The best move. Outlook: {move._outlook(move.best_value)}."],
            }
    return sgf_syntax.serialise([*opening, *moves, *ending], better)


def _comment(review: Review, move: ReviewedMove, best: str) -> str:
    verdict = "a mistake" if move.proved else "probably a mistake"
    text = f"{review._mover(move)}: {verdict}. " if move.is_mistake else ""
    text += f"Outlook: {move._outlook(move.value)}."
    if move.best != move.move:
        text += f" Best is {best}: {move._outlook(move.best_value)}."
    return text


def require_writable(record: Record[Any], instead: str) -> None:
    """Refuse a game that SGF cannot hold, and recommend the suffix `instead`."""
    start = require_own_rules(record.start, "saving a record")
    if not isinstance(start, HexState):
        raise InputError(f"SGF holds only Hex: save a game of {type(start).__name__} as {instead}")


def _nodes(record: Record[Any]) -> tuple[list[dict[str, list[str]]], ...]:
    """Return the nodes before the moves, those of the moves, and those after them."""
    start = record.start
    black, white = record.players
    root = {"FF": ["4"], "GM": [_HEX], "CA": ["UTF-8"], "SZ": [str(start.size)]}
    root |= {"PB": [black], "PW": [white], "RU": ["swap"] if start.swap else []}
    if plies := opening_plies(record):
        root["ON"] = [f"dealt up to move {plies}"]
    opening, ending = [root], []
    if start.ply or start.to_move != BLACK:
        colours = stones(start)
        set_up = {
            name: [cell_name(move, start.size) for move in colours if colours[move] == colour]
            for name, colour in _SET_UP.items()
        }
        opening.append(set_up | {"PL": [LETTERS[start.to_move]]})
    moves = [
        {LETTERS[state.to_move]: [cell_name(move, start.size)]}
        for state, move in zip(record.states(), record.moves, strict=False)
    ]
    if record.won_by is not None:
        word = next((move for move, reason in ENDINGS.items() if reason == record.reason), "")
        root["RE"] = [f"{LETTERS[record.won_by]}+{word.title()}"]
        if word:
            ending.append({LETTERS[other(record.won_by)]: [word]})
    return opening, moves, ending
