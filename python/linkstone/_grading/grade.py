"""Marking one submission."""

from __future__ import annotations

import dataclasses
import itertools
import json
import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import SupportsIndex

from .._arena.arena import bot_path
from .._arena.pool import open_runner
from .._bots.sources import Bots, BotSource, is_built_in
from .._protocol import GameState
from .._system.arguments import writable_file
from .._system.saving import write_file
from .exam import Exam
from .marks import Grade, gradescope_results, is_gradescope_results
from .options import MarkingOptions
from .rubric import read_rubric
from .sitting import sit
from .store import open_store

# Each rewriting of the results judges every task again, so thousands of tasks share one.
_MOST_REWRITES = 500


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
    sandbox: bool | None = None,
    share: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
) -> Grade:
    """Mark a bot as `linkstone grade` does, and return its `Grade`.

    `bot` is a function, a file, a folder, an archive, a notebook or a built-in name. It runs in
    processes of its own, within a tournament's limits and its `sandbox`. `rubric` is a TOML file.
    Without one, the bot is marked out of 100, on `games` games against each of the `ladder` and on
    `positions` positions of each topic. A path may end in arguments, as in "mine.py:depth=5".

    An argument that is `None` takes the rubric's value, or else the command's default. `start` is
    the game, whatever the rubric says. A bot from files may not use linkstone's "experts" and
    "searches", unless `forbid` names other words or is `[]`. `total_seconds` is for all of the
    bot's own loading and thinking, and what it cuts off scores 0. `out` is a `results.json` for
    Gradescope, which holds the marks so far at every moment.

    >>> from linkstone import Connect4
    >>> marks = grade(Connect4(), "medium", ladder=["random"], games=2, positions=0)
    >>> marks.score, marks.parts[0].feedback
    (100.0, 'Won 2, drew 0, lost 0.')
    """
    given, began, rules = locals() | {"start": None}, time.monotonic(), read_rubric(rubric)
    options = rules.under(given)
    return grade_one(Exam(start, rules, options_for(bot, options)), bot, out, began)


def options_for(bot: BotSource, options: MarkingOptions) -> MarkingOptions:
    """Lift the default of `forbid` for a function, an object or a name, which is no submission."""
    if isinstance(bot, str | os.PathLike) and not is_built_in(bot):
        bot_path(bot)  # A mistyped one is told now, since drawing the positions takes seconds.
        return options
    return dataclasses.replace(options, forbid=()) if options.forbid is None else options


def own_results_file() -> Path:
    """Return results.json here, or a name beside it if that file is somebody else's."""
    numbered = (Path(f"results-{number}.json") for number in itertools.count(2))
    files = itertools.chain([Path("results.json")], numbered)
    return next(file for file in files if not os.path.lexists(file) or is_gradescope_results(file))


def grade_one(
    exam: Exam, bot: BotSource, out: str | os.PathLike[str] | None, began: float
) -> Grade:
    """Mark a bot, in a run that `began` at that `time.monotonic`."""
    file = None if out is None else writable_file(out, ".json")
    exam.arena.confinement.keep_private(file)
    with (
        closing(exam.arena.store) as scratch,
        open_store(scratch.folder, exam.arena) as store,
        _undone_by_teachers_fault(file),
        open_runner(exam.workers, None, scratch, ahead=exam.total_seconds == math.inf) as run,
    ):
        [script] = exam.enter({"submission": bot})
        found = script.submission
        if found and found.looks_like_class:
            script.remarks.append("To mark a whole class, use linkstone grade-class.")

        def save(is_final: bool = False) -> Grade:
            results = exam.results(script, store)
            marks = exam.grade(script, results, exam.judge(script, results, is_final=is_final))
            if file:
                content = gradescope_results(marks, time.monotonic() - began)
                write_file(file, json.dumps(content, indent=2) + "\n")
            return marks

        def save_at_times() -> None:
            if file and len(script.keys) % (len(exam.tasks) // _MOST_REWRITES + 1) == 0:
                save()

        save()
        exam.arena.prove_sandbox(run, is_required=False)
        exam.prepare([script], run, store)
        sit(exam, [script], store, run, cuts_games=True, on_outcome=save_at_times)
        return save(is_final=True)


@contextmanager
def _undone_by_teachers_fault(file: Path | None) -> Iterator[None]:
    """Leave the file as it was if an adapter, an opponent or the machine fails: that is no mark."""
    before = file.read_bytes() if file and file.is_file() else None
    try:
        yield
    except (ValueError, OSError):
        if file and before is not None:
            write_file(file, before)
        elif file and file.is_file():
            file.unlink()
        raise
