"""The verdict of a check."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from .._display.markup import CARD, escape, image, tag
from .._display.tree import diagram_html, diagram_svg
from .._display.tree_diagram import Diagram, Node
from .._display.tree_outline import outline_text
from .._system.pickles import Versioned

# A verdict brings its own background, so that it reads the same on light and dark themes.
_LOOKS = {True: ("✓", "#11753f", "#d9f5e4"), False: ("✗", "#b3262b", "#fde3e4")}
_BANNER = f"color:{CARD};padding:8px 12px;margin:0 0 8px;border-radius:6px"


class Drawing(NamedTuple):
    """A board, as a picture and as text."""

    svg: str
    text: str


class Check(Versioned):
    """The verdict on a search or an exercise. It is true if that passed.

    A notebook draws the tree or board that shows a failure, and `str()` gives it as text.
    """

    __module__ = "linkstone.checks"
    __slots__ = ("_board", "_diagram", "_message", "_passed")

    def __init__(self, passed: bool, message: str) -> None:
        self._passed, self._message = passed, message
        self._diagram: Diagram | None = None
        self._board: Drawing | None = None

    @property
    def passed(self) -> bool:
        """Whether the search did everything right."""
        return self._passed

    @property
    def message(self) -> str:
        """One sentence that says what went wrong, or what was tested."""
        return self._message

    def __bool__(self) -> bool:
        return self._passed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self._passed, self._message))

    def __repr__(self) -> str:
        return f"Check(passed={self._passed}, message={self._message!r})"

    def __str__(self) -> str:
        if self._board:
            return f"{self._verdict()}\n\n{self._board.text}"
        if self._diagram is None:
            return self._verdict()
        return f"{self._verdict()}\n\n{outline_text(self._diagram)}"

    def _verdict(self) -> str:
        return f"{'✓' if self._passed else '✗'} {self._message}"

    def _repr_svg_(self) -> str:
        if self._board:
            return self._board.svg
        diagram = self._diagram or Diagram("✓ Passed" if self._passed else "✗ Failed", None)
        return diagram_svg(replace(diagram, detail=self._message))

    def _repr_html_(self) -> str:
        picture = diagram_html(self._diagram) if self._diagram else ""
        picture += image(self._board.svg) if self._board else ""
        sign, strong, pale = _LOOKS[self._passed]
        mark = tag("b", sign, style=f"color:{strong};font-size:1.6em;line-height:1")
        style = f"background-color:{pale};border-left:6px solid {strong};{_BANNER}"
        # Jupyter would read the text between two dollar signs as mathematics.
        plain = "tex2jax_ignore mathjax_ignore"
        return tag("p", f"{mark} {escape(self._message)}", class_=plain, style=style) + picture

    def _parts(self) -> tuple[Any, ...]:
        shown, drawing = self._diagram, None
        if shown and shown.root:
            drawing = shown.title, shown.root.as_tuples(), shown.key, shown.line, shown.opponent
        return self._passed, self._message, drawing, *(self._board or ())

    def _restore(self, parts: tuple[Any, ...]) -> None:
        self._passed, self._message, drawing, *board = parts
        self._board = Drawing(*board) if board else None
        self._diagram = None
        if drawing:
            title, root, key, line, opponent = drawing
            root = Node.from_tuples(root)
            self._diagram = Diagram(title, root, key=key, line=line, opponent=opponent)


def failure(message: str, diagram: Diagram | None = None, board: Drawing | None = None) -> Check:
    """Return a failed check, with the tree or the board that shows why."""
    check = Check(False, message)
    check._diagram, check._board = diagram, board
    return check
