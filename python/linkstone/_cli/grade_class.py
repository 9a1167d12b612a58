"""`linkstone grade-class`: from a class's download to its marks and feedback."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from .._errors import InputError
from .._grading.options import ClassOptions
from .._system.terminal import printable, tell
from .cluster import open_cluster
from .marking import RubricFile, first_state, game_of, keys_of
from .options import GameOptions, with_game_options


@with_game_options
def grade_class(
    submissions: Annotated[
        Path, typer.Argument(metavar="CLASS", help="The class's zip or folder, as downloaded.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FOLDER", help="Where to keep the marks and pages, and to resume from."
        ),
    ],
    game: GameOptions = GameOptions(),  # noqa: B008 (frozen)
    rubric: RubricFile = None,
    *,
    typed: Annotated[dict[str, Any], ClassOptions],
) -> None:
    """Mark every student of a download, and write a gradebook and each one's feedback.

    Read overview.html in the folder first. The folder remembers the seed, the rubric and the other
    options for later runs, but for --roster, --overwrite, --no-sandbox, --workers and --scheduler.
    """
    from .._grading import grade_class as grading
    from .._grading.exam import Exam
    from .._grading.marks_folder import OVERVIEW
    from .._grading.settings import Settings

    if not submissions.exists():
        raise InputError(f"there is no folder or zip {submissions}")
    settings = Settings(out, typed | keys_of(game) | ({"rubric": rubric} if rubric else {}))
    for line in settings.kept():  # First, since one of them may cause an error.
        tell(line)
    rules, options = settings.rubric, settings.options()
    start = first_state(game_of(settings.given, out), settings.given.get("start"), rules)
    exam = Exam(start, rules, options, out, [submissions, options.roster])
    try:
        with open_cluster(options.scheduler) as (executor, backlog):
            exam.workers = exam.workers or backlog
            summary = grading.grade_class(exam, submissions, out, settings, executor)
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command goes on from here.", err=True)
        raise
    files = f"Before you upload, read {out / OVERVIEW}"
    typer.echo(f"{summary}\n\n{printable(files)}")
