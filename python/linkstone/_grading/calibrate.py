"""Marking bots of known strength under several seeds, to see what a rubric pays and how surely."""

from __future__ import annotations

import dataclasses
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, TypeVar

from rich.table import Table
from rich.text import Text

from .._arena.arena import Arena
from .._arena.confinement import Confinement
from .._arena.jobs import Job, Outcome
from .._arena.pool import Runner, open_runner
from .._bots.sources import BotSource
from .._errors import InputError
from .._games.move_codes import decode_moves, encode_moves
from .._native import checked_int
from .._records.record import Record
from .._system.arguments import MAX_SEED
from .._system.terminal import printable, table_text, tell
from .exam import Exam
from .margins import MARGIN_DEVIATIONS
from .marks import Grade
from .options import MarkingOptions
from .reference_bots import Bots, searching_bots, trivial_bots
from .rubric import Rubric
from .sections.base import CodeSection, Section
from .sitting import sit
from .store import open_store

MAX_SEEDS = 100

K = TypeVar("K")
_Marks = Mapping[str, Sequence[Grade]]  # Of each bot, under each seed.


def calibrate(
    start: Any, rubric: Rubric, options: MarkingOptions, given: Mapping[str, BotSource], seeds: int
) -> str:
    """Return a report on the marks of the reference bots and of those `given`."""
    seeds = checked_int("seeds", seeds, 2, MAX_SEEDS)
    first = checked_int("seed", options.seed or 0, 0, MAX_SEED)
    given = {f"yours: {name}": bot for name, bot in given.items()}
    marks: dict[str, list[Grade]] = {}
    confinement = Confinement(options.sandbox, options.share)
    for number in range(seeds):
        seed = (first + number) % (MAX_SEED + 1)
        exam = Exam(start, rubric, dataclasses.replace(options, seed=seed), confinement=confinement)
        if not given and not any(section.needs_bot for section in exam.sections):
            raise InputError("no part of this rubric marks a bot's play: name a solution to mark")
        tell(f"Seed {number + 1} of {seeds}.")
        references = trivial_bots(seed) | searching_bots(start, seed)
        for name, grade in mark_together(exam, references, given).items():
            marks.setdefault(name, []).append(grade)
    return "\n\n".join(_report(exam, marks, given))


def mark_together(exam: Exam, own: Bots, given: Mapping[str, BotSource]) -> dict[str, Grade]:
    """Mark bots of our `own`, to which nothing is forbidden, and `given` ones as submissions."""
    arena = exam.arena
    with (
        closing(arena.store) as scratch,
        open_store(scratch.folder, arena) as store,
        open_runner(exam.workers, None, scratch) as run,
    ):
        references = exam.enter(own, as_yardsticks=True)
        scripts = references + exam.enter(given)
        arena.prove_sandbox(run, is_required=False)
        exam.prepare(scripts, run, store)
        for script in scripts:
            if failure := exam.failure(script):
                raise InputError(f"the bot {script.id!r} cannot load: {failure['message']}")
        for script in references:
            script.candidate.checked.update(dict.fromkeys(script.candidate.checked, "No code."))
        by_program = {id(arena.programs[s.candidate.name]): own[s.id] for s in references}
        sit(exam, scripts, store, _answering_here(arena, by_program, run))
        results = [exam.results(script, store) for script in scripts]
        return {
            script.id: exam.grade(script, found, exam.judge(script, found))
            for script, found in zip(scripts, results, strict=True)
        }


def _answering_here(arena: Arena, bots: Mapping[int, Any], run: Runner) -> Runner:
    """Return a runner that asks our own bots in this process: another costs more than a move."""

    def run_all(jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
        others = []
        for key, job in jobs:
            bot = bots.get(id(next(iter(job.entries.values())).program))
            if bot is None or job.plies != 1:
                others.append((key, job))
                continue
            moves = [*decode_moves(arena.start, list(job.opening))]
            moves.append(bot(Record(arena.start, moves).final))
            yield key, {"moves": encode_moves(arena.start, moves), "seconds": [0.0] * len(moves)}
        yield from run(others)

    return run_all


def _report(exam: Exam, marks: _Marks, given: Mapping[str, BotSource]) -> Iterator[str]:
    trivial = list(trivial_bots(0))
    seeds = len(marks[trivial[0]])
    yield f"{exam.introduction}\nMarks out of {exam.points:g}, over {seeds} seeds."

    table = _table("Bot", "Mean", "Lowest", "Highest", "Noise")
    for name, grades in marks.items():
        scores = [grade.score for grade in grades]
        _add(table, name, statistics.mean(scores), min(scores), max(scores), _noise(scores))
    yield table_text(table).rstrip()

    table = _table("Part", "Points", "Floor", "Ceiling", "Noise")
    for section in exam.sections:
        marked = marks if section.needs_bot else given if isinstance(section, CodeSection) else ()
        by_bot = {name: _scores(section, marks[name]) for name in marked}
        means = {name: statistics.mean(scores) for name, scores in by_bot.items() if scores}
        floor = max((means[name] for name in trivial if name in means), default=None)
        noise = max((_noise(s) for s in by_bot.values() if len(s) > 1), default=None)
        _add(table, section.name, section.points, floor, max(means.values(), default=None), noise)
    yield table_text(table).rstrip()

    lines = [
        "The floor is the best mean of the three bots that do not search, and the ceiling is the "
        "best of any.",
        "The noise is how far a mark may be from its mean, 19 times in 20. For a part, "
        "it is that of the least steady bot.",
    ]
    if points := sum(section.points for section in exam.sections if not section.needs_bot):
        lines.append(f"{points:g} points are not for play, so linkstone's bots earn none of them.")
    yield "\n".join(lines)


def _scores(section: Section, grades: Sequence[Grade]) -> list[float]:
    parts = (part for grade in grades for part in grade.parts)
    return [part.score for part in parts if part.name == section.name and not part.undecided]


def _noise(scores: Sequence[float]) -> float:
    return MARGIN_DEVIATIONS * statistics.stdev(scores)


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=None, pad_edge=False)
    for heading in others:
        table.add_column(heading, justify="right")
    return table


def _add(table: Table, name: str, *figures: float | None) -> None:
    table.add_row(Text(printable(name)), *("-" if x is None else f"{x:.1f}" for x in figures))
