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
    __slots__ = ("_board", "_diagram", "_doubt", "_lacks", "_message", "_score")
    _PICKLE_VERSION = 2  # Version 1 had True or False in place of the score.

    def __init__(self, passed: bool, message: str) -> None:
        self._score, self._message = float(bool(passed)), message
        self._lacks = ""  # A member that the search wanted of a state, and the check has not.
        self._doubt = ""  # Why a teacher may find it right after all, in words after "because".
        self._diagram: Diagram | None = None
        self._board: Drawing | None = None

    @property
    def passed(self) -> bool:
        """Whether the search did everything right, so that its score is 1."""
        return self._score == 1

    @property
    def score(self) -> float:
        """From 0 to 1. A right search that misses cuts gets 0.8, and a wrong one at most 0.5."""
        return self._score

    @property
    def message(self) -> str:
        """One sentence that says what went wrong, or what was tested."""
        return self._message

    def __bool__(self) -> bool:
        return self.passed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.passed, self._message))

    def __repr__(self) -> str:
        return f"Check(passed={self.passed}, score={self._score:g}, message={self._message!r})"

    def __str__(self) -> str:
        if self._board:
            return f"{self._verdict()}\n\n{self._board.text}"
        if self._diagram is None:
            return self._verdict()
        return f"{self._verdict()}\n\n{outline_text(self._diagram)}"

    def _verdict(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self._message}"

    def _repr_svg_(self) -> str:
        if self._board:
            return self._board.svg
        diagram = self._diagram or Diagram("✓ Passed" if self.passed else "✗ Failed", None)
        return diagram_svg(replace(diagram, detail=self._message))

    def _repr_html_(self) -> str:
        picture = diagram_html(self._diagram) if self._diagram else ""
        picture += image(self._board.svg) if self._board else ""
        sign, strong, pale = _LOOKS[self.passed]
        mark = tag("b", sign, style=f"color:{strong};font-size:1.6em;line-height:1")
        style = f"background-color:{pale};border-left:6px solid {strong};{_BANNER}"
        # Jupyter would read the text between two dollar signs as mathematics.
        plain = "tex2jax_ignore mathjax_ignore"
        return tag("p", f"{mark} {escape(self._message)}", class_=plain, style=style) + picture

    def _parts(self) -> tuple[Any, ...]:
        shown, drawing = self._diagram, None
        if shown and shown.root:
            drawing = shown.title, shown.root.as_tuples(), shown.key, shown.line, shown.opponent
        return self._score, self._message, drawing, *(self._board or ())

    def _restore(self, parts: tuple[Any, ...]) -> None:
        score, self._message, drawing, *board = parts
        self._score, self._lacks, self._doubt = float(score), "", ""
        self._board = Drawing(*board) if board else None
        self._diagram = None
        if drawing:
            title, root, key, line, opponent = drawing
            root = Node.from_tuples(root)
            self._diagram = Diagram(title, root, key=key, line=line, opponent=opponent)


def failure(
    message: str, diagram: Diagram | None = None, board: Drawing | None = None, lacks: str = ""
) -> Check:
    """Return a failed check, with the tree or the board that shows why."""
    check = Check(False, message)
    check._diagram, check._board, check._lacks = diagram, board, lacks
    return check


def scored(check: Check, score: float, doubt: str = "") -> Check:
    """Give a failed check its part of the marks, and return it."""
    check._score, check._doubt = score, doubt
    return check
