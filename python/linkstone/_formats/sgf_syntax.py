"""SGF's games, nodes and text, whatever they mean. sgfmill has the grammar, but names no places."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from .._errors import InputError

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", ".*invalid escape sequence")  # In one of its docstrings.
    from sgfmill import sgf_grammar

Node = dict[str, list[bytes]]
"""The values of each property as they stand in the file."""
TextNode = Mapping[str, Sequence[str]]

_MAX_ITEMS = 1_000_000  # Parsing takes some hundred bytes for each node and value.
_START = re.compile(rb"\(\s*;")
# A value may lack its end, or a file of opening brackets would be scanned once for each.
_ITEM = re.compile(rb"(\()|(\))|;|\[[^\\\]]*(?:\\.[^\\\]]*)*\]?", re.DOTALL)
_MOVE = re.compile(rb";\s*[BW]\[")
_LINE_END = re.compile(rb"\r\n?|\n")


def is_sgf(data: bytes) -> bool:
    """Tell whether a game tree starts anywhere: SGF allows any text before it."""
    return bool(_START.search(data))


def split(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each game of a file, after the number of its first line."""
    line, counted, found = 1, 0, _START.search(data)
    while found:
        start = found.start()
        line, counted = line + _line_ends(data, counted, start), start
        end = _end_of_game(data, start)
        found = _START.search(data, end)
        if move := _MOVE.search(data, end, found.start() if found else len(data)):
            line += _line_ends(data, start, move.start())
            raise InputError(f"a ')' closes the game, but moves follow from line {line} on")
        yield line, data[start:end]


def _line_ends(data: bytes, start: int, end: int) -> int:
    return sum(1 for _ in _LINE_END.finditer(data, start, end))


def _end_of_game(data: bytes, start: int) -> int:
    depth = 0
    for count, item in enumerate(_ITEM.finditer(data, start)):
        if count == _MAX_ITEMS:
            raise InputError(f"the game has more than {_MAX_ITEMS:,} nodes, variations and values")
        if item.lastindex:
            depth += 1 if item.lastindex == 1 else -1
            if not depth:
                return item.end()
    return len(data)


def main_line(game: bytes, first_line: int) -> list[Node]:
    """Return the nodes of one game, following the first variation."""
    try:
        tree = sgf_grammar.parse_sgf_game(game)
    except ValueError as error:
        raise InputError(_where_it_breaks(game, first_line) or f"not valid SGF: {error}") from None
    nodes: list[Node] = list(sgf_grammar.main_sequence_iter(tree))
    # Python frees a tree by recursion, which in a browser would overflow the stack.
    branches, tree = [tree], None
    while branches:
        branches += branches.pop().children
    if any("" in node for node in nodes):  # sgfmill drops lower-case letters, as FF[3] has it.
        raise InputError("SGF's property names must be in capitals, as in B[a1]")
    return nodes


def _where_it_breaks(game: bytes, first_line: int) -> str | None:
    tokens, end = sgf_grammar.tokenise(game)
    if tokens.count(("D", b"(")) == tokens.count(("D", b")")):
        return None
    rest = game[end:].lstrip()
    line = first_line + _line_ends(game, 0, len(game) - len(rest) if rest else end)
    if not rest or rest.startswith(b"["):
        missing = "]" if rest else ")"
        if _START.search(game, 1):  # It may have swallowed the games that follow.
            return (
                f"the game from line {first_line} on is truncated: it lacks a closing {missing!r}"
            )
        return f"the file is truncated: line {line} lacks a closing {missing!r}"
    return f"not valid SGF: unexpected {rest[:20].decode(errors='replace')!r} on line {line}"


def simple_text(value: bytes, charset: bytes) -> str:
    """Return a value as one line of text. `charset` is the value of `CA`, or empty."""
    text: bytes = sgf_grammar.simpletext_value(value)
    if charset.strip():
        return text.decode(_codec(charset), "replace").strip()
    # SGF's default is Latin-1, but most programs write UTF-8 without saying so.
    with suppress(UnicodeDecodeError):
        return text.decode().strip()
    return text.decode("latin-1").strip()


def _codec(charset: bytes) -> str:
    """Return the codec for `CA`. Python also has some, such as UTF-16, that do not extend ASCII."""
    name, probe = charset[:40].decode(errors="replace").strip(), r"+-\u0041"
    with suppress(LookupError, ValueError):
        if probe.encode().decode(name, "replace") == probe:
            return name
    raise InputError(f"CA[{name}] is no character set for SGF, such as UTF-8 or ISO-8859-1")


def serialise(nodes: Sequence[TextNode], alternatives: Mapping[int, TextNode]) -> bytes:
    """Return a game in UTF-8. `alternatives[i]` becomes a variation in place of `nodes[i]`."""
    root = tree = sgf_grammar.Coarse_game_tree()
    for index, node in enumerate(nodes):
        if index in alternatives:
            tree.children = [sgf_grammar.Coarse_game_tree() for _ in range(2)]
            tree, variation = tree.children
            variation.sequence.append(_escaped(alternatives[index]))
        tree.sequence.append(_escaped(node))
    return bytes(sgf_grammar.serialise_game_tree(root))


def _escaped(node: TextNode) -> Node:
    return {
        name: [sgf_grammar.escape_text(text.encode(errors="replace")) for text in texts]
        for name, texts in node.items()
        if texts
    }
