"""The folder of a class's marks, whose files always tell of one and the same run.

`marking.json` is its memory: `{"version": 1, "marks": {id: [name, score]}, "roster": …}`, with the
last run's marks and all that linkstone has written into a roster. Its "work" has a digest of what
each id handed in, and "decided" has for each decision the digest of the work that it was about,
as "out_of" has the points that a score was out of.
"""

from __future__ import annotations

import json
import os
import reprlib
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._classroom.matching import id_key
from .._errors import InputError
from .._formats.gradebook import write_sheet
from .._system.saving import write_file
from .decisions import EXCUSED, Decision
from .papers import Paper

MARKS, SUMMARY, OVERVIEW = "marks.csv", "summary.txt", "overview.html"
UPLOAD, FEEDBACK_ZIP = "upload.csv", "upload-feedback.zip"
PAGES, RESULTS = "feedback", "results"
VERSION = 1

_COPIES_LISTED = 200  # In one cell. A whole class may hand in the starter code.
_MEMORY = "marking.json"
_OF_EACH_STUDENT = {PAGES: ".html", RESULTS: ".json"}


class MarksFolder:
    """Takes a run's files as drafts, and puts them all in place at the end.

    Attributes:
        earlier: The name and the score that each id had after the last run.
        roster_memory: What `Roster.upload` last returned, or `None` if that was never kept.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._drafts = path, path / ".drafts"
        self.earlier: dict[str, tuple[str, float]] = {}
        self.roster_memory: dict[str, Any] | None = None
        self._work: dict[str, str] = {}
        self._decided: dict[str, str] = {}
        self._out_of: dict[str, float] = {}
        if (path / _MEMORY).exists():
            self._remember(path / _MEMORY)
        else:  # A folder from before it had a memory.
            for file in (path / RESULTS).glob("*.json"):
                with suppress(ValueError, TypeError, KeyError):
                    self.earlier[file.stem] = (
                        file.stem,
                        float(json.loads(file.read_bytes())["score"]),
                    )

    def _remember(self, file: Path) -> None:
        try:
            memory = json.loads(file.read_bytes())
            if (version := memory["version"]) == VERSION:
                marks = memory["marks"].items()
                self.earlier = {Path(id).name: (str(n), float(score)) for id, (n, score) in marks}
                self.roster_memory = dict(memory["roster"])
                self._work, self._decided = (dict(memory.get(k, {})) for k in ("work", "decided"))
                self._out_of = {key: float(n) for key, n in memory.get("out_of", {}).items()}
                return
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(f"{file} is damaged: delete it, and mark again") from None
        raise InputError(
            f"{file} has version {reprlib.repr(version)}, and this linkstone reads {VERSION}"
        )

    def knows(self, id: str) -> bool:
        """Tell whether any earlier run has had this id."""
        return id in self._work or id_key(id) in self._work

    def note_absent(self, id: str) -> None:
        """Remember a student who has decisions but no work, for a run without the roster."""
        self._work.setdefault(id, "")

    def points_when(self, decision: Decision, points: Mapping[str, float]) -> float:
        """Return what a decision's part was worth when a run first took the decision in."""
        return self._out_of.setdefault(_key(decision), points[decision.part])

    def outdated_decisions(self, paper: Paper) -> list[Decision]:
        """Return the scores and changes that were decided before the work last changed."""
        now = paper.student.submission.handed_in
        seen = self._work.get(paper.id, now)  # A new decision is about what the last run showed.
        on_marks = (each for each in paper.decisions if each.is_on_marks)
        return [each for each in on_marks if self._decided.setdefault(_key(each), seen) != now]

    def begin(self) -> None:
        """Start with no drafts."""
        shutil.rmtree(self._drafts, ignore_errors=True)
        for folder in _OF_EACH_STUDENT:
            (self._drafts / folder).mkdir(parents=True)

    def draft(self, name: str, content: str | bytes) -> None:
        """Write a file that `publish` will put in place."""
        write_file(self._drafts / name, content)

    def drafted(self, name: str) -> Path:
        """Return where a draft lies, or is to be written."""
        return self._drafts / name

    def publish(self, papers: Sequence[Paper], parts: Sequence[str]) -> None:
        """Put the drafts in place, and remove what an earlier run wrote and this one did not."""
        write_sheet(self.path / MARKS, _rows(papers, parts))  # First, as Excel may have it locked.
        (self.path / FEEDBACK_ZIP).unlink(missing_ok=True)  # Even if the rest should fail.
        own = [f"{f}/{id}{end}" for id in self.earlier for f, end in _OF_EACH_STUDENT.items()]
        for name in [UPLOAD, *own]:
            if not (self._drafts / name).exists():
                (self.path / name).unlink(missing_ok=True)
        for draft in sorted(self._drafts.rglob("*")):
            target = self.path / draft.relative_to(self._drafts)
            if draft.is_dir():
                target.mkdir(exist_ok=True)
            else:
                os.replace(draft, target)
        marks = {paper.id: [paper.name, paper.score] for paper in papers}
        memory = {"version": VERSION, "marks": marks, "roster": self.roster_memory or {}}
        work = self._work | {paper.id: paper.student.submission.handed_in for paper in papers}
        memory |= {"work": work, "decided": self._decided, "out_of": self._out_of}
        write_file(self.path / _MEMORY, json.dumps(memory) + "\n")
        shutil.rmtree(self._drafts)


def page_name(paper: Paper) -> str:
    """Return where in the folder a student's page is."""
    return f"{PAGES}/{paper.id}.html"


def _key(decision: Decision) -> str:
    """Return what a teacher edits to say that a decision holds for the new work too."""
    return f"{decision.key} {decision.reason}"


def _rows(papers: Sequence[Paper], parts: Sequence[str]) -> list[list[object]]:
    first = ["id", "name", "score"]
    last = ["late", "used", "same_as", "forfeits", "problem", "marked", "margin", "status"]
    headings = [f"{name} (part)" if name.lower() in (*first, *last) else name for name in parts]
    rows: list[list[object]] = [[*first, *headings, *last]]
    return rows + [
        [
            *(paper.id, paper.name, paper.score),
            *("" if score is None else score for score in paper.part_scores),
            {True: "yes", False: "no", None: ""}[paper.late],
            " ".join(paper.used),
            " ".join([id for id in paper.copies[: _COPIES_LISTED + 1] if id != paper.id]),
            paper.forfeits.total(),
            paper.problem,
            paper.student.submission.marked,
            paper.margin,
            EXCUSED if paper.is_excused else "undecided" if paper.undecided else "",
        ]
        for paper in papers
    ]
