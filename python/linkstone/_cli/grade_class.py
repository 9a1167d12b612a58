"""`linkstone grade-class`: from a class's download to its marks and feedback."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .._grading.options import ClassOptions
from .._system.terminal import printable
from .cluster import open_cluster
from .marking import RubricFile, first_state
from .options import GameOptions, with_game_options

if TYPE_CHECKING:
    from .._grading.grade_class import MarkedClass


@with_game_options
def grade_class(
    submissions: Annotated[
        Path, typer.Argument(metavar="CLASS", help="The class's zip or folder, as downloaded.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FOLDER", help="Where to keep marks.csv and feedback/, and to resume from."
        ),
    ],
    game: GameOptions = GameOptions(),  # noqa: B008 (frozen)
    rubric: RubricFile = None,
    *,
    typed: Annotated[dict[str, Any], ClassOptions],
) -> None:
    """Mark every student of a download, and write a gradebook and each one's feedback."""
    from .._grading import grade_class as grading
    from .._grading.exam import Exam
    from .._grading.rubric import read_rubric

    if not submissions.exists():
        raise ValueError(f"there is no folder or zip {submissions}")
    rules = read_rubric(rubric)
    options = rules.under(typed)
    exam = Exam(first_state(game, typed.get("start"), rules), rules, options, out)
    try:
        with open_cluster(options.scheduler) as (executor, backlog):
            exam.workers = exam.workers or backlog
            marked = grading.grade_class(exam, submissions, out, options, executor)
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command goes on from here.", err=True)
        raise
    for line in _summary(marked, out):
        typer.echo(printable(line))


def _summary(marked: MarkedClass, out: Path) -> Iterator[str]:
    name = marked.names
    scores = [grade.score for grade in marked.grades.values()]
    points = next(iter(marked.grades.values())).points
    yield (
        f"Marked {len(scores):,} submission{'s' * (len(scores) != 1)}. Out of {points:g} points, "
        f"the lowest has {min(scores):g}, the median is {statistics.median(scores):g}, "
        f"and the highest has {max(scores):g}."
    )
    for key, problem in marked.problems.items():
        yield f"{name[key]} cannot load: {problem}"
    for word in sorted({word for grade in marked.grades.values() for word in grade.used}):
        users = [name[key] for key, grade in marked.grades.items() if word in grade.used]
        yield f"Used linkstone's {word}: {'; '.join(users)}"
    for group in marked.copies:
        authors = "; ".join(name[key] for key in group)
        yield f"The same but for names, comments and layout: {authors}"
    if roster := marked.roster:
        if roster.absent:
            absent = "; ".join(roster.absent)
            yield f"These rows have no submission, and are left as they were: {absent}"
        if roster.unmatched:
            strays = "; ".join(student.name for student in roster.unmatched)
            yield f"Not found in the roster, so enter their marks yourself: {strays}"
        scale = f", out of {roster.points:g}" if roster.points else ""
        yield f"{out / 'upload.csv'} has the marks under {roster.column!r}{scale}."
    yield f"See {out / 'marks.csv'}, and each student's page in {out / 'feedback'}."
