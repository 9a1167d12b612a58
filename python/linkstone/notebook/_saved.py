"""What a notebook keeps of a game when it is saved: an ordinary output, after the widget's."""

from __future__ import annotations

import sys
from typing import Any

from .._display import views
from .._display.games import name_of
from .._display.markup import escape, image, legible, tag
from .._records.record import Record

# A reopened notebook has "model not found" in the widget's place. That is bare text, whereas a
# live board, and the report of a widget that fails to load, are elements.
_HIDE_LOST_WIDGET = (
    ".jp-OutputArea-child:has(+ * .ls-saved) > .jp-OutputArea-output:not(:has(*)){display:none}"
)


def saved_output(record: Record[Any], name: str, turn: int) -> dict[str, str]:
    """Return the game as it stands, by MIME type.

    `name` is the class by which a board hides it, and `turn` tells the board if it is out of date.
    """
    moves = " ".join(name_of(record.start, move) for move in record.moves) or "none"
    words = legible(f"{' vs '.join(record.players)}. Moves: {moves}.")
    caption = tag("p", f"{escape(words)} Run the cell to play.")
    content = image(views.svg(record)) + caption + tag("style", _HIDE_LOST_WIDGET)
    classes = f"ls-saved {name} ls-turn-{turn} mathjax_ignore tex2jax_ignore"
    return {
        "text/html": tag("div", content, class_=classes),
        "text/plain": f"{legible(record.final).rstrip()}\n{words}",
    }


def variable_of(board: object) -> str | None:
    """Return a name by which a cell can show the board again: the user's, or IPython's `_7`."""
    variables = list(vars(sys.modules["__main__"]).items())
    names = (name for name, value in variables if value is board and name.strip("_"))
    return min(names, key=lambda name: name.startswith("_"), default=None)
