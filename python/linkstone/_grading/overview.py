"""`overview.html`: the page that a teacher reads before uploading the marks."""

from __future__ import annotations

import csv
import io
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from .._display import pages
from .._formats.gradebook import as_cell
from .._system.terminal import counted
from .decisions import FILE_NAME as DECISIONS
from .decisions import HEADINGS
from .findings import Finding, Findings
from .marks_folder import page_name
from .papers import MarkedClass, Paper
from .sections.manual import Manual

_BANDS = 10


@dataclass(frozen=True)
class Spread:
    """How many scores lie in each tenth of the points."""

    name: str
    points: float
    counts: list[int]
    median: float | None
    waiting: int  # The scores that are yet to be given.


def spread_of(name: str, points: float, scores: Iterable[float | None]) -> Spread:
    """Count scores. A band has its lower end, and the last has full marks and any bonus too."""
    scores, counts = list(scores), [0] * _BANDS
    given = [score for score in scores if score is not None]
    for score in given:
        # Rounded first, since 0.3 / 3 * 10 falls just short of 1.
        counts[min(int(round(score / (points or 1) * _BANDS, 6)), _BANDS - 1)] += 1
    median = statistics.median(given) if given else None
    return Spread(name, points, counts, median, len(scores) - len(given))


def overview(marked: MarkedClass, findings: Findings) -> str:
    """Return the page, which needs no other file."""
    exam, papers = marked.exam, marked.papers
    sitting = [paper for paper in papers if not paper.is_excused]
    parts = []
    for number, section in enumerate(exam.sections):
        # A part with no score is not awaited where the teacher has given the total.
        own = (p for p in sitting if p.part_scores[number] is not None or p.undecided)
        scores = [paper.part_scores[number] for paper in own]
        parts.append(spread_of(section.name, round(section.points, 2), scores))
    by_hand = {section.name for section in exam.sections if isinstance(section, Manual)}
    is_provisional = any(paper.undecided for paper in papers)
    name = "The marks so far" if is_provisional else "The marks"
    return pages.render(
        "_grading/overview.html",
        title=marked.download.source.name or str(marked.download.source),
        findings=findings,
        total=spread_of(name, exam.points, [paper.score for paper in sitting]),
        parts=parts,
        papers=papers,
        link=lambda paper: quote(page_name(paper)),
        remarks=lambda paper: _remarks(paper, by_hand),
        decisions_file=DECISIONS,
        rows_to_fill=_rows_to_fill,
        as_csv=_as_csv,
    )


def _rows_to_fill(finding: Finding) -> list[list[object]]:
    rows = ({"id": paper.id, "part": finding.part} for paper in finding.papers)
    return [[as_cell(row.get(heading, "")) for heading in HEADINGS] for row in rows]


def _as_csv(rows: list[list[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _remarks(paper: Paper, by_hand: set[str]) -> list[str]:
    forfeits = paper.forfeits.total()
    facts = {
        "waiting": paper.undecided,
        "cannot load": paper.problem,
        counted(forfeits, "forfeit"): forfeits,
        "see roster": paper.roster_note,
        "copy": paper.copies,
        "late": paper.late,
        "adjusted": any(decision.part not in by_hand for decision in paper.decisions),
    }
    return [words for words, holds in facts.items() if holds]
