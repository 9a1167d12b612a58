"""A submission's marks, and the forms in which they are shown."""

from __future__ import annotations

import json
import textwrap
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from .._display.markup import escape
from .._system.pickles import Versioned, public, unversioned
from .._system.terminal import printable

HIDDEN_FEEDBACK = "This part is hidden."

_MAX_RESULTS_BYTES = 10 << 20


@dataclass(frozen=True)
class GradedPart:
    """The marks for one part of a rubric."""

    name: str
    """What the rubric calls it."""
    score: float
    """What the submission earned."""
    points: float
    """The most that it could earn."""
    hidden: bool
    """Whether students are kept from seeing the feedback."""
    feedback: str
    """The results, with examples of what went wrong."""
    undecided: bool = False
    """Whether the teacher has yet to give its score, which is 0 until then."""

    @property
    def _shown_feedback(self) -> str:
        return HIDDEN_FEEDBACK if self.hidden else self.feedback

    def __reduce__(self) -> tuple[Any, ...]:
        return Grade._part, (Grade._PICKLE_VERSION, *astuple(self))


@public
@dataclass(frozen=True, repr=False)
class Grade(Versioned):
    """What `grade` found. `print` it for the marks, with the feedback that is not hidden."""

    score: float
    """The sum of the parts' scores."""
    points: float
    """The most that it could be."""
    parts: tuple[GradedPart, ...]
    """Each has a `name`, `score`, `points`, `hidden`, `feedback` and `undecided`."""
    feedback: str
    """The game and its limits, and whatever concerns the whole submission."""
    used: tuple[str, ...]
    """Which of linkstone's "experts" and "searches" the bot called."""
    margin: float | None = None
    """Another seed would give a score within this much of the bot's mean, 19 times in 20."""

    _PICKLE_VERSION = 2  # Version 1 had no margin, and no undecided part.

    def __repr__(self) -> str:
        return f"<Grade of {self.score:g} / {self.points:g} in {len(self.parts)} parts>"

    def __str__(self) -> str:
        sections = [self.feedback]
        for part in self.parts:
            heading = (
                f"{part.name}: {'?' if part.undecided else f'{part.score:g}'} / {part.points:g}"
            )
            sections.append(f"{heading}\n{textwrap.indent(part._shown_feedback, '    ')}")
        sections.append(f"Score: {self.score:g} / {self.points:g}")
        return "\n".join(map(printable, "\n\n".join(sections).splitlines()))

    def _repr_html_(self) -> str:
        def row(name: str, score: float, points: float, text: str) -> str:
            cell = '<td style="text-align:left;vertical-align:top">'
            lines = "<br>".join(map(escape, text.splitlines()))
            return (
                f"<tr>{cell}<b>{escape(name)}</b></td>{cell}{score:g}&nbsp;/&nbsp;{points:g}</td>"
                f'{cell}<pre style="margin:0;white-space:pre-wrap">{lines}</pre></td></tr>'
            )

        rows = [row(p.name, p.score, p.points, p._shown_feedback) for p in self.parts]
        rows.append(row("Score", self.score, self.points, self.feedback))
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'

    def _parts(self) -> tuple[Any, ...]:
        return self.score, self.points, self.parts, self.feedback, self.used, self.margin

    def _restore(self, parts: tuple[Any, ...]) -> None:
        vars(self).update(zip(self.__dataclass_fields__, parts, strict=False))

    @classmethod
    def _part(cls, *state: Any) -> GradedPart:
        """Unpickle a part. It goes through here so that no pickle names a private module."""
        return GradedPart(*unversioned("part of a Grade", state, cls._PICKLE_VERSION))


def gradescope_results(grade: Grade, seconds: float | None = None) -> dict[str, Any]:
    """Return the content of `results.json`. Students see the leaderboard, so it hides parts too."""
    hidden = sum(part.score for part in grade.parts if part.hidden)
    points = sum(part.points for part in grade.parts if part.undecided)
    waiting = [f"Your teacher has yet to mark parts worth {points:g} points."] * bool(points)
    return {
        "score": grade.score,
        **({} if seconds is None else {"execution_time": round(seconds)}),
        "output": "\n".join([grade.feedback, *waiting]),
        "output_format": "text",  # Or a traceback's "<module>" would be read as HTML.
        "tests": list(map(_as_test, grade.parts)),
        "leaderboard": [
            {"name": "Score", "value": max(0.0, round(grade.score - hidden, 2)), "order": "desc"}
        ],
    }


def _as_test(part: GradedPart) -> dict[str, Any]:
    """Give an undecided part no score, since Gradescope would show a 0 as a failure."""
    marks = {"name": part.name, "score": part.score, "max_score": part.points}
    if part.undecided:
        marks = {"name": f"{part.name} (your teacher marks this, out of {part.points:g})"}
    visibility = "hidden" if part.hidden else "visible"
    return marks | {"output": part.feedback, "output_format": "text", "visibility": visibility}


def is_gradescope_results(file: Path) -> bool:
    """Tell whether a file is one that `gradescope_results` gave."""
    empty = gradescope_results(Grade(0, 0, (), "", ()), 0)
    with suppress(OSError, ValueError, RecursionError):
        is_small = file.is_file() and file.stat().st_size < _MAX_RESULTS_BYTES
        content = json.loads(file.read_bytes()) if is_small else None
        return isinstance(content, dict) and content.keys() == empty.keys()
    return False
