"""Setting a rubric's tasks to submissions, and adding up their marks."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._arena.adapters import Adapter
from .._arena.arena import Arena
from .._arena.jobs import ENGINE_PARTS, Job, Outcome, Program
from .._arena.pool import Runner
from .._arena.submissions import Student, SubmissionError, pack_submission
from .._bots.sources import BotSource, is_built_in
from .._games import title_of
from .._native import checked_time
from .._system.arguments import checked_workers
from .checked_files import program_to_check
from .marks import Grade, GradedPart
from .options import MarkingOptions
from .plan import Plan
from .rubric import Rubric
from .sections import SUBMISSION, Candidate, Games, SearchCheck

Task = tuple[int, int]  # The number of a section, and of a task in it.


@dataclass
class Script:
    """One submission's work so far."""

    candidate: Candidate
    outcomes: dict[Task, Outcome] = dataclasses.field(default_factory=dict)
    remarks: list[str] = dataclasses.field(default_factory=list)


class Exam:
    """The same tasks, with the same seeds, for every submission.

    Attributes:
        tasks: The quick ones first, and then the games round by round, so that a marking which is
            cut short has tried some of everything.
    """

    def __init__(
        self, start: Any, rubric: Rubric, options: MarkingOptions, out: Path | None = None
    ) -> None:
        limits, total = options.limits(), options.total_seconds
        adapter = None if options.adapter is None else Adapter(options.adapter, out)
        self.arena = Arena(start, limits, options.opening_plies, options.seed, adapter)
        self.workers = checked_workers(options.workers)
        self.total_seconds = math.inf if total is None else checked_time("total_seconds", total)
        plan = Plan(self.arena, rubric, options)
        self.sections, self._opponents = plan.sections, plan.opponents
        self.tasks = [(n, task) for n, s in enumerate(self.sections) for task in range(len(s))]
        self.tasks.sort(key=self._turn_of)
        self.introduction = f"{title_of(self.arena.start)}, {self.arena.limits.time}."
        if forbid := self.arena.limits.forbid:
            self.introduction += f"\nlinkstone's {' and '.join(forbid)} are forbidden."
        if plan.left_out:
            missing = " and ".join(plan.left_out)
            self.introduction += (
                f"\nThe solver does not know these rules, so it leaves out {missing}."
            )

    def _turn_of(self, task: Task) -> tuple[bool, float]:
        section = self.sections[task[0]]
        return isinstance(section, Games), task[1] / len(section)

    def enter(
        self, sources: Mapping[str, BotSource | Student], out: Path | None = None
    ) -> dict[str, Script]:
        """Read the submissions, and return an empty script under each one's key."""
        names = {key: f"/{key}" for key in sources}  # No opponent has such a name.
        self.arena.enter({names[key]: sources[key] for key in sources}, out, seeded_as=SUBMISSION)
        checks = [section for section in self.sections if isinstance(section, SearchCheck)]
        scripts = {}
        for key, name in names.items():
            program = self._files_to_check(name, sources[key], out) if checks else ""
            checked = {
                check.name: program
                if isinstance(program, str)
                else program_to_check(program, check.probe.function, check.file)
                for check in checks
            }
            scripts[key] = Script(Candidate(name, checked))
        return scripts

    def _files_to_check(
        self, name: str, source: BotSource | Student, out: Path | None
    ) -> Program | str:
        """Return a submission's files even if none of them is plainly its bot, or why not."""
        if (program := self.arena.programs[name]).files:
            return program
        if not isinstance(source, Student):
            if is_built_in(source) or not isinstance(source, str | os.PathLike):
                return "that needs a file or a folder, and not just a bot"
            source = Path(os.path.abspath(source))
        with suppress(SubmissionError):
            return pack_submission(source, whole=True, out=out)
        return self.arena.failures[name]["message"]

    def try_loading(self, scripts: Mapping[str, Script], run: Runner) -> None:
        """Find the bots that cannot load. An opponent or an adapter that cannot is an error."""
        arena = self.arena
        if not any(section.needs_bot for section in self.sections):
            return
        arena.try_loading([*self._opponents, *(s.candidate.name for s in scripts.values())], run)
        for name in self._opponents:
            if failure := arena.failures.get(name):
                raise ValueError(f"{name}, on the ladder, cannot load: {failure['message']}")

    def can_try(self, script: Script, task: Task) -> bool:
        """Tell whether a task is worth running for this submission."""
        section = self.sections[task[0]]
        if isinstance(section, SearchCheck):
            return not isinstance(script.candidate.checked[section.name], str)
        return script.candidate.name not in self.arena.failures

    def job(self, script: Script, task: Task) -> Job:
        """Return the job of a task that the submission `can_try`."""
        return self.sections[task[0]].job(script.candidate, task[1])

    def outcomes(self, script: Script, section: int) -> list[Outcome | None]:
        """Return a section's outcomes by task, with `None` for those that are missing."""
        return [script.outcomes.get((section, n)) for n in range(len(self.sections[section]))]

    def grade(self, script: Script, *, is_final: bool = True) -> Grade:
        """Return the marks. A task that has no outcome scores 0."""
        parts, total = [], 0.0
        for number, section in enumerate(self.sections):
            share, text = self._judge(script, number, is_final)
            score = share * section.points
            total += score
            marks = round(score, 2), round(section.points, 2)
            parts.append(GradedPart(section.name, *marks, section.hidden, text))
        points = round(sum(section.points for section in self.sections), 2)
        used = tuple(word for word in ENGINE_PARTS if word in set(self._used(script)))
        lines = [self.introduction, *script.remarks]
        lines += [f'Your code used linkstone\'s "{word}": {ENGINE_PARTS[word]}.' for word in used]
        failure = self.arena.failures.get(script.candidate.name)
        if failure and any(section.needs_bot for section in self.sections):
            lines.append(f"Your bot cannot load: {failure['message']}\n{failure['traceback']}")
        return Grade(round(total, 2), points, tuple(parts), "\n".join(lines).rstrip(), used)

    def _judge(self, script: Script, number: int, is_final: bool) -> tuple[float, str]:
        section, outcomes = self.sections[number], self.outcomes(script, number)
        if section.needs_bot and script.candidate.name in self.arena.failures:
            return 0.0, "Not played."
        right, text = section.judge(script.candidate, outcomes)
        if (missing := outcomes.count(None)) and self.can_try(script, (number, 0)):
            cause = "The marking was stopped"
            if is_final:
                cause = f"The total time of {self.total_seconds:g} s ran out"
            tasks = f"{missing} of the {len(section)} {section.noun}, which score"
            text += (
                f"\n{cause} before {tasks if len(section) > 1 else 'this part, which scores'} 0."
            )
        return right / len(section), text.lstrip("\n")

    def count_forfeits(self, script: Script) -> int:
        """Count the tasks that the submission forfeited."""
        return sum(
            self.sections[number].is_forfeited(task, outcome)
            for (number, task), outcome in script.outcomes.items()
        )

    def forfeits_of_opponents(self, script: Script) -> Iterator[tuple[str, str]]:
        """Yield the opponent and the cause for each game that was won through no merit."""
        for (number, task), outcome in script.outcomes.items():
            section = self.sections[number]
            is_gift = "forfeit" in outcome and not section.is_forfeited(task, outcome)
            if is_gift and isinstance(section, Games):
                yield section.opponent(task), outcome["forfeit"]["message"]

    def _used(self, script: Script) -> Iterator[str]:
        for (section, task), outcome in script.outcomes.items():
            if "used" in outcome:
                yield from outcome["used"][self.sections[section].seat(task) - 1]
