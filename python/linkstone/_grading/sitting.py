"""Getting the scripts' tasks done: from the store where it has them, and else by the arena."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence

from .._arena.jobs import Job, Outcome, may_be_mended
from .._arena.pool import Runner
from .._arena.sandbox.policy import ADVICE, REFUSAL
from .._errors import InputError
from .._system.progress import progress_bar
from .._system.terminal import tell
from .board_keepers import note_board_keepers
from .exam import Exam, Script, Task
from .store import Store


def sit(
    exam: Exam,
    scripts: Sequence[Script],
    store: Store,
    run: Runner,
    *,
    cuts_games: bool = False,
    on_outcome: Callable[[], object] = lambda: None,
) -> None:
    """Finish each script, as far as its own total of seconds reaches.

    A game that has begun is played to its end, unless the marking `cuts_games` to end in time.
    """
    missing: list[tuple[Script, Task]] = []

    def take(script: Script, task: Task, key: str, outcome: Outcome) -> None:
        script.keys[task] = key
        script.spent += exam.seconds_of(task, outcome)

    store.outdated.clear()
    # Task by task, so that most of a student's earlier jobs have ended before the next starts.
    for task in exam.tasks:
        for script in scripts:
            if exam.can_try(script, task) and script.spent < exam.total_seconds:
                key = exam.key_of(script, job := exam.job(script, task), store)
                outcome = store.get(key, is_position=job.plies == 1)
                if outcome and not may_be_mended(outcome.get("forfeit")):
                    take(script, task, key, outcome)
                else:
                    missing.append((script, task))
    if kept := sum(len(script.keys) for script in scripts):
        rest = f"{len(missing):,} {'is' if len(missing) == 1 else 'are'} left"
        tell(f"Resuming: {kept:,} games and questions are done, and {rest}.")
    if store.outdated:
        tell(f"{len(store.outdated):,} results of another linkstone release are made anew.")

    with progress_bar("Grading", len(missing)) as advance:

        def jobs() -> Iterator[tuple[tuple[Script, Task, str], Job]]:
            for script, task in missing:
                if (left := exam.total_seconds - script.spent) <= 0:
                    advance()
                    continue
                job = exam.job(script, task)
                if cuts_games:
                    seat = exam.sections[task[0]].seat(task[1])
                    job.entries[seat] = dataclasses.replace(job.entries[seat], allowance=left)
                yield (script, task, exam.key_of(script, job, store)), job

        for (script, task, key), outcome in run(jobs()):
            store.add(key, outcome)
            for opponent, cause in exam.forfeits_of_opponents({task: outcome}):
                if cause.endswith(REFUSAL):
                    raise InputError(f"your opponent {opponent} {cause}. {ADVICE}")
            take(script, task, key, outcome)
            on_outcome()
            advance()
    if adapter := exam.arena.adapter:
        playing = (script for script in scripts if script.keys and not exam.failure(script))
        faults = (
            {
                o["adapter_fault"]["place"]: o
                for o in exam.results(script, store).values()
                if "adapter_fault" in o
            }
            for script in playing
        )
        adapter.require_sound_in_play([[*own.values()] for own in faults])
        note_board_keepers(exam, scripts, store, run)
