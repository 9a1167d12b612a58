"""Handing the rows of `decisions.csv` to a class's papers, and finding those with no effect."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .._classroom.roster import Roster
from .._errors import InputError
from .._submissions.files import listed
from . import adjusting
from .decisions import FILE_NAME as DECISIONS
from .decisions import Decision, misplaced_decisions, read_decisions
from .exam import Exam
from .marks_folder import MarksFolder
from .papers import Paper
from .sections.manual import Manual


def attach_decisions(
    exam: Exam, papers: Sequence[Paper], roster: Roster | None, folder: MarksFolder
) -> dict[str, list[Decision]]:
    """Give the papers their decisions, and return those on students who have no paper."""

    def is_absent(id: str) -> bool:
        return bool(roster and roster.admit_absent(id)) or folder.knows(id)

    parts = {section.name: round(section.points, 2) for section in exam.sections}
    decisions = read_decisions(folder.path, {paper.id for paper in papers}, is_absent, parts)
    every = sorted(itertools.chain(*decisions.values()), key=lambda decision: decision.row)
    _require_same_points(every, parts | {"": exam.points}, folder)
    _require_scores_by_hand(every, exam, folder.path)
    for paper in papers:
        paper.decisions = decisions.pop(paper.id, [])
        paper.outdated = folder.outdated_decisions(paper)
    for id in decisions:
        folder.note_absent(id)
    return decisions


def _require_same_points(
    decisions: Sequence[Decision], points: Mapping[str, float], folder: MarksFolder
) -> None:
    """Refuse a score that was given out of other points, since it would now mean another share."""
    scores = (each for each in decisions if each.score is not None)
    changed = [each for each in scores if folder.points_when(each, points) != points[each.part]]
    if changed:
        first, rows = changed[0], listed((str(each.row) for each in changed), 20)
        raise InputError(
            f"{folder.path / DECISIONS}, row {rows}: {first.part or 'the total'} had "
            f"{folder.points_when(first, points):g} points when that score was given, and has "
            f"{points[first.part]:g} now. Correct the score, or edit its reason to confirm it"
        )


def _require_scores_by_hand(decisions: Sequence[Decision], exam: Exam, out: Path) -> None:
    by_hand = {section.name for section in exam.sections if isinstance(section, Manual)}
    scored = {(each.id, each.part) for each in decisions if each.score is not None}
    for each in decisions:
        if each.change and each.part in by_hand and (each.id, each.part) not in scored:
            raise InputError(
                f"{out / DECISIONS}, row {each.row}: {each.part} has no score to change. Write "
                "its mark under score"
            )


def without_effect(
    out: Path,
    papers: Sequence[Paper],
    absent: Mapping[str, list[Decision]],
    roster: Roster | None,
    late_penalty: float,
) -> Iterator[str]:
    """Yield a line for each file, row or penalty that changes nobody's mark."""
    yield from misplaced_decisions(out)
    for id, decisions in absent.items():
        name, rows = roster.names.get(id) if roster else None, [str(each.row) for each in decisions]
        if not name or not adjusting.settles_all(decisions):
            yield (
                f"{name or id} is not in this download, so row {listed(rows)} of {DECISIONS} has "
                "no effect. With --roster, such a student can be excused or given a total score."
            )
    if late_penalty and all(paper.late is None for paper in papers):
        yield (
            f"Nothing says who was late, so nobody loses {late_penalty:g}%: give them the status "
            f"late in {DECISIONS}."
        )
