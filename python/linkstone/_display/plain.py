"""The picture of a game written in Python, of which we know only its text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .board import status
from .games import as_text
from .markup import GLYPH_WIDTH, MUTED, document, legible, shorten, tag, text
from .overlay import Mark, chip

_MOST_LINES = 60


def plain_svg(
    state: Any, *, caption: str | None = None, marks: Mapping[Any, Mark] | None = None
) -> str:
    """Return the state's text under a caption, and a row for each mark."""
    words = status(state)[1] if caption is None else caption
    lines = [shorten(line, 100) for line in as_text(state).expandtabs().splitlines()[:_MOST_LINES]]
    rows = [(shorten(legible(move), 60), mark) for move, mark in (marks or {}).items()]
    # A browser collapses ordinary spaces, and a board's columns with them.
    body = "".join(
        text(16, 54 + 19 * i, line.replace(" ", "\xa0"), 15) for i, line in enumerate(lines)
    )
    parts = [
        text(16, 24, words, 16, text_anchor="start", font_weight=600),
        tag("g", body, text_anchor="start", font_family="ui-monospace,Menlo,Consolas,monospace"),
    ]
    y = 54 + 19 * len(lines)
    for name, mark in rows[:_MOST_LINES]:
        parts += [
            chip(34, y + 14, mark),
            text(62, y + 14, name, 15, text_anchor="start", fill=MUTED),
        ]
        y += 34
    longest = max(len(words), *map(len, lines), *(len(name) + 6 for name, _ in rows), 12)
    return document("".join(parts), round(32 + longest * 17 * GLYPH_WIDTH), y + 10, words)
