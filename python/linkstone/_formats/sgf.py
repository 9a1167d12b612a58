"""Hex games in SGF, and in Little Golem's dialect of it. sgfmill has the grammar."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from typing import Any

from .._native import HexState, require_own_rules
from .._record import Reason, Record
from .standard_hex import (
    BLACK,
    EMPTY,
    WHITE,
    Step,
    build_record,
    cell_name,
    other,
    parse_size,
    stones,
)

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", ".*invalid escape sequence")  # In one of its docstrings.
    from sgfmill import sgf_grammar

Node = dict[str, list[bytes]]

_HEX = "11"
_DEFAULT_SIZE = "11"
_MAX_ITEMS = 1_000_000  # Parsing takes some hundred bytes for each node and value.
_COLOURS = {"B": BLACK, "W": WHITE}
_LETTERS = {BLACK: "B", WHITE: "W"}
_SET_UP = {"AE": EMPTY, "AB": BLACK, "AW": WHITE}
_INFO = {"DT": "date", "EV": "event", "GC": "comment", "RE": "result", "SO": "source"}

_FIRST_MOVE = re.compile(rb"(?<![A-Za-z])([BW])\[([A-Za-z]{2}\])?")
_LITTLE_GOLEM_SOURCE = re.compile(rb"SO\[[^\]]{0,40}littlegolem", re.IGNORECASE)
# A name there is not escaped, so it ends only where the next property or the first move begins.
_LITTLE_GOLEM_NAME = re.compile(rb"(P[BW]\[)(.{0,200}?)(?=\]\s*(?:[A-Z]{2}\[|;\s*W\[|\)\s*\Z))")


def is_sgf(data: bytes) -> bool:
    """Tell whether a game tree starts anywhere: SGF allows any text before it."""
    return bool(re.search(rb"\(\s*;", data))


def read(data: bytes) -> Record[HexState]:
    """Return the game on the main line."""
    little_golem = _is_little_golem(data)
    if little_golem:
        data = _LITTLE_GOLEM_NAME.sub(lambda n: n[1] + sgf_grammar.escape_text(n[2]), data)
    nodes = _main_line(data)
    header = _header(nodes)
    _require_hex(header, little_golem)
    # Only a file that is known to be Hex may name cells as Go files do.
    letter_rows = little_golem or "GM" in header
    return build_record(
        parse_size(header.get("SZ", _DEFAULT_SIZE).split(":")),
        _steps(nodes, little_golem, letter_rows),
        swap=header.get("RU", "").lower() == "swap",
        names=(header.get("PB"), header.get("PW")),
        result=_result(header.get("RE", "")),
        info={key: header[name] for name, key in _INFO.items() if name in header},
    )


def _is_little_golem(data: bytes) -> bool:
    first = _FIRST_MOVE.search(data)
    if first and not (first[1] == b"W" and first[2]):
        return False
    if _LITTLE_GOLEM_SOURCE.search(data):
        return True
    return bool(first) and b"GM[" not in data and b"AB[" not in data


def _main_line(data: bytes) -> list[Node]:
    if sum(map(data.count, (b";", b"[", b"("))) > _MAX_ITEMS:
        raise ValueError(f"the file has more than {_MAX_ITEMS:,} nodes, variations and values")
    try:
        games = sgf_grammar.parse_sgf_collection(data)
    except ValueError as error:
        raise ValueError(_syntax_fault(data, str(error).partition(": ")[2])) from None
    if len(games) > 1:
        raise ValueError(f"the file holds {len(games)} games; save each in a file of its own")
    nodes: list[Node] = list(sgf_grammar.main_sequence_iter(games[0]))
    if any("" in node for node in nodes):  # sgfmill drops lower-case letters, as FF[3] has it.
        raise ValueError("SGF's property names must be in capitals, as in B[a1]")
    return nodes


def _syntax_fault(data: bytes, cause: str) -> str:
    """Say what is wrong and where: sgfmill's own errors give no place."""
    tokens, end = sgf_grammar.tokenise(data)
    if tokens.count(("D", b"(")) == tokens.count(("D", b")")):
        return f"not valid SGF: {cause}"
    rest = data[end:].lstrip()
    line = len(data[: len(data) - len(rest) + 1].rstrip().splitlines())
    if not rest or rest.startswith(b"["):
        missing = "]" if rest else ")"
        return f"the file is truncated: line {line} lacks a closing {missing!r}"
    return f"not valid SGF: unexpected {rest[:20].decode(errors='replace')!r} on line {line}"


def _header(nodes: list[Node]) -> dict[str, str]:
    """Return the root's and the game's properties, which may stand in any node."""
    wanted = {"CA", "GM", "SZ", "RU", "PB", "PW", *_INFO}
    raw = {name: node[name][0] for node in reversed(nodes) for name in wanted & node.keys()}
    encoding = raw.get("CA", b"").decode(errors="replace").strip() or "utf-8"
    try:
        return {
            name: sgf_grammar.simpletext_value(value).decode(encoding, "replace").strip()
            for name, value in raw.items()
        }
    except LookupError:
        raise ValueError(f"CA[{encoding[:40]}] is no known character set") from None


def _require_hex(header: dict[str, str], little_golem: bool) -> None:
    if (game := header.get("GM", _HEX)) != _HEX:
        raise ValueError(f"GM[{game[:40]}] is another game, not Hex, which is GM[{_HEX}]")
    # Little Golem's events start with their game, as in hex.ch.32.2.1 and go19.mc.2020.
    event = header.get("EV", "")
    if little_golem and "." in event and "hex" not in event.lower():
        raise ValueError(f"EV[{event[:40]}] is an event of another game, not Hex")


def _steps(nodes: list[Node], little_golem: bool, letter_rows: bool) -> Iterator[Step]:
    def cell(value: str, place: str) -> str:
        if not re.fullmatch("[a-z]{2}", value):
            return value
        if not letter_rows:
            raise ValueError(f"{place}: this is a cell of another game, such as Go, not of Hex")
        return f"{value[0]}{ord(value[1]) - ord('a') + 1}"

    def values(node: Node, name: str) -> Iterator[tuple[str, str]]:
        for raw in node.get(name, ()):
            value = raw[:40].decode(errors="replace").strip()
            yield value.lower(), f"{name}[{value}]"

    number = 0
    for node in filter(None, nodes):
        for name, colour in _SET_UP.items():
            for value, place in values(node, name):
                if value:
                    yield Step("put", colour, cell(value, place), place)
        for value, place in values(node, "PL"):
            if value not in ("b", "w", "black", "white"):
                raise ValueError(f"{place}: the player to move must be B or W")
            yield Step("turn", _COLOURS[value[0].upper()], "", place)
        moves = [(name, *move) for name in _COLOURS for move in values(node, name)]
        for name, value, place in moves:
            number += 1
            place, colour = f"move {number}, {place}", _COLOURS[name]
            if len(moves) > 1:
                raise ValueError(f"{place}: a node may hold one move; is a ';' missing?")
            if little_golem:
                colour, value = other(colour), "swap-pieces" if value == "swap" else value
            yield Step("move", colour, cell(value, place) or "pass", place)


def _result(text: str) -> tuple[int, Reason] | None:
    result = re.fullmatch(r"([BW])(?:\+(.?).*)?", text.upper())
    if not result:
        return None
    return _COLOURS[result[1]], "forfeit" if result[2] in ("F", "T") else "resignation"


def write(record: Record[Any]) -> bytes:
    """Return a Hex game as HexGui writes it."""
    start = record.start
    require_own_rules(start, "saving a record")
    if not isinstance(start, HexState):
        raise ValueError(f"SGF holds only Hex: save a game of {type(start).__name__} as .json")
    black, white = record.players
    root = {"FF": ["4"], "GM": [_HEX], "CA": ["UTF-8"], "SZ": [str(start.size)]}
    root |= {"PB": [black], "PW": [white], "RU": ["swap"] if start.swap else []}
    nodes = [root]
    if start.ply or start.to_move != BLACK:
        colours = stones(start)
        set_up = {
            name: [cell_name(move, start.size) for move in colours if colours[move] == colour]
            for name, colour in _SET_UP.items()
        }
        nodes.append(set_up | {"PL": [_LETTERS[start.to_move]]})
    for state, move in zip(record.states(), record.moves, strict=False):
        nodes.append({_LETTERS[state.to_move]: [cell_name(move, start.size)]})
    if record.won_by is not None:
        ending = {"resignation": "resign", "forfeit": "forfeit"}.get(record.reason, "")
        root["RE"] = [f"{_LETTERS[record.won_by]}+{ending.title()}"]
        if ending:
            nodes.append({_LETTERS[other(record.won_by)]: [ending]})
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {
            name: [sgf_grammar.escape_text(text.encode(errors="replace")) for text in texts]
            for name, texts in node.items()
            if texts
        }
        for node in nodes
    ]
    return bytes(sgf_grammar.serialise_game_tree(tree))
