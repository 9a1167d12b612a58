"""Marking one submission."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import SupportsIndex

from .._arena.pool import DeadlineError, open_runner
from .._bots.sources import Bots, BotSource, is_built_in
from .._protocol import GameState
from .._submissions.files import SubmissionError
from .._submissions.submission import read_submission
from .._system.arguments import writable_file
from .._system.progress import progress_bar
from .._system.saving import write_file
from .exam import Exam
from .marks import Grade, gradescope_results
from .rubric import read_rubric

# Each rewriting of the results judges every task again, so thousands of tasks share one.
_MOST_REWRITES = 500
_FILES_NAMED = 5


def grade(
    start: GameState,
    bot: BotSource,
    *,
    rubric: str | os.PathLike[str] | None = None,
    total_seconds: float | None = None,
    ladder: Bots | None = None,
    games: SupportsIndex | None = None,
    positions: SupportsIndex | None = None,
    seconds: float | None = None,
    clock: float | None = None,
    adapter: str | os.PathLike[str] | None = None,
    forbid: str | Iterable[str] | None = None,
    startup_seconds: float | None = None,
    memory_mb: SupportsIndex | None = None,
    opening_plies: SupportsIndex | None = None,
    seed: SupportsIndex | None = None,
    workers: SupportsIndex | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Grade:
    """Mark a bot as `linkstone grade` does, and return its `Grade`.

    `bot` is a function, a file, a folder, a zip, a notebook or a built-in name. It runs in
    processes of its own, within a tournament's limits. `rubric` is a TOML file. Without one, the
    bot plays `games` games (10) against each of the `ladder` for 60 points, and is asked
    `positions` positions (20) of each of four topics for 40.

    An argument that is `None` takes the rubric's value, or else the command's default. `start` is
    the game, whatever the rubric says. What `total_seconds` cuts off scores 0, and says so. `out`
    is a `results.json` for Gradescope, which holds the marks so far at every moment.

    >>> from linkstone import Connect4
    >>> marks = grade(Connect4(), "medium", ladder=["random"], games=2, positions=0)
    >>> marks.score, marks.parts[0].feedback
    (100.0, 'Won 2, drew 0, lost 0.')
    """
    given, began, rules = locals() | {"start": None}, time.monotonic(), read_rubric(rubric)
    return grade_one(Exam(start, rules, rules.under(given)), bot, out, began)


def grade_one(
    exam: Exam, bot: BotSource, out: str | os.PathLike[str] | None, began: float
) -> Grade:
    """Mark a bot. The total time counts from `began`, by `time.monotonic`."""
    file = None if out is None else writable_file(out, ".json")
    scripts = exam.enter({"submission": bot})
    [script] = scripts.values()
    if not exam.arena.adapter:
        script.remarks += _warn_of_other_bots(bot)

    def save(is_final: bool = False) -> None:
        if file:
            marks = exam.grade(script, is_final=is_final)
            results = gradescope_results(marks, time.monotonic() - began)
            write_file(file, json.dumps(results, indent=2) + "\n")

    with (
        _undone_by_teachers_fault(file),
        suppress(DeadlineError),
        open_runner(exam.workers, None, began + exam.total_seconds) as run,
    ):
        save()
        exam.try_loading(scripts, run)
        tasks = [task for task in exam.tasks if exam.can_try(script, task)]
        with progress_bar("Grading", len(tasks)) as advance:
            for task, outcome in run((task, exam.job(script, task)) for task in tasks):
                script.outcomes[task] = outcome
                if len(script.outcomes) % (len(tasks) // _MOST_REWRITES + 1) == 0:
                    save()
                advance()
    save(is_final=True)
    return exam.grade(script)


@contextmanager
def _undone_by_teachers_fault(file: Path | None) -> Iterator[None]:
    """Leave the file as it was if an adapter or an opponent is broken: that is nobody's mark."""
    before = file.read_bytes() if file and file.is_file() else None
    try:
        yield
    except ValueError:
        if file and before is not None:
            write_file(file, before)
        elif file and file.is_file():
            file.unlink()
        raise


def _warn_of_other_bots(bot: BotSource) -> list[str]:
    """Name the file that is marked, where a folder holds more bots than one."""
    if is_built_in(bot) or not isinstance(bot, str | os.PathLike):
        return []
    try:
        found = read_submission(Path(os.path.abspath(bot)))
    except SubmissionError as error:
        is_ambiguous = "could be the bot" in str(error)
        return ["To mark a whole class, use linkstone grade-class."] * is_ambiguous
    if not found.other_bots:
        return []
    others = ", ".join(found.other_bots[:_FILES_NAMED])
    others += ", ..." * (len(found.other_bots) > _FILES_NAMED)
    advice = " To mark a whole class, use linkstone grade-class." * found.looks_like_class
    return [f"This marks {found.main}, and not {others}.{advice}"]
