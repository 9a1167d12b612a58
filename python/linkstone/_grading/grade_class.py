"""Marking a whole class, into a folder of sheets and pages."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from .._arena.jobs import Job, Outcome
from .._arena.pool import Runner, open_runner
from .._classroom.copies import find_copies
from .._classroom.download import Student, open_class
from .._classroom.roster import Roster
from .._formats.gradebook import write_sheet
from .._system.progress import progress_bar
from .._system.saving import write_file
from .._system.terminal import tell
from .exam import Exam, Script, Task
from .feedback import write_pages
from .marks import Grade, gradescope_results
from .options import ClassOptions
from .store import Store, open_store


@dataclass(frozen=True)
class MarkedClass:
    """What the teacher should hear of, beside the files. Students are known by their ids."""

    students: dict[str, Student]
    grades: dict[str, Grade]
    problems: dict[str, str]  # Why a bot cannot load.
    copies: list[list[str]]
    roster: Roster | None

    @property
    def names(self) -> dict[str, str]:
        """Each student's name, as the roster spells it if it has them."""
        own = {key: student.name for key, student in self.students.items()}
        return own | (self.roster.names if self.roster else {})


def grade_class(
    exam: Exam, path: Path, out: Path, options: ClassOptions, executor: Executor | None = None
) -> MarkedClass:
    """Mark each student of a download. Only the jobs that `out` lacks are run."""
    roster, column, layout = options.roster, options.column, options.layout
    if column is not None and roster is None:
        raise ValueError("--column names a column of the roster: give --roster too")
    if roster and roster.resolve() in (out.resolve() / "marks.csv", out.resolve() / "upload.csv"):
        raise ValueError(f"{roster} would be overwritten: move the roster out of {out}")
    if out.resolve() == path.resolve():
        raise ValueError(f"{out} is the class itself: choose another folder for --out")
    arena = exam.arena
    with open_class(path, layout, whole=bool(arena.adapter), out=out) as found:
        for name, why in found.skipped.items():
            tell(f"Skipping {name}: {why}.")
        if found.advice:
            tell(found.advice)
        if not found.students:
            raise ValueError(f"there are no submissions in {path}")
        students = {student.id: student for student in found.students}
        gradebook = Roster(roster, found.students, column) if roster else None
        scripts = exam.enter(students, out)
    with open_store(out, arena.start) as store:
        with open_runner(exam.workers, executor) as run:
            exam.try_loading(scripts, store.keeping_successes(run))
            _run_missing(exam, scripts, store, run, exam.total_seconds)
        _warn_of_faulty_opponents(exam, scripts)
        names = {key: script.candidate.name for key, script in scripts.items()}
        marked = MarkedClass(
            students,
            {key: exam.grade(script) for key, script in scripts.items()},
            {key: arena.failures[n]["message"] for key, n in names.items() if n in arena.failures},
            find_copies({key: arena.programs[name].files for key, name in names.items()}),
            gradebook,
        )
        _write_marks(marked, scripts, exam, out)
        write_pages(out / "feedback", exam, scripts, marked.grades, marked.names, store)
    return marked


def _run_missing(
    exam: Exam, scripts: dict[str, Script], store: Store, run: Runner, total_seconds: float
) -> None:
    """Fill the scripts with outcomes, each as far as its own `total_seconds` reach."""
    spent = dict.fromkeys(scripts, 0.0)
    missing: list[tuple[str, Task]] = []

    def take(key: str, task: Task, outcome: Outcome) -> None:
        scripts[key].outcomes[task] = outcome
        spent[key] += _seconds_of(exam, task, outcome)

    # Task by task, so that most of a student's earlier jobs have ended before the next starts.
    for task in exam.tasks:
        for key, script in scripts.items():
            if exam.can_try(script, task) and spent[key] < total_seconds:
                if outcome := store.get(store.key_of(key, exam.job(script, task))):
                    take(key, task, outcome)
                else:
                    missing.append((key, task))
    if kept := sum(len(script.outcomes) for script in scripts.values()):
        tell(f"Resuming: {kept:,} games and questions are done, and {len(missing):,} are left.")

    with progress_bar("Grading", len(missing)) as advance:

        def jobs() -> Iterator[tuple[tuple[str, Task, str], Job]]:
            for key, task in missing:
                if spent[key] < total_seconds:
                    job = exam.job(scripts[key], task)
                    yield (key, task, store.key_of(key, job)), job
                else:
                    advance()

        for (key, task, stored_as), outcome in run(jobs()):
            if not _failed_to_import(exam, task, outcome):
                store.add(stored_as, outcome)
            take(key, task, outcome)
            advance()
    for script in scripts.values():
        _cut_at(total_seconds, exam, script)


def _warn_of_faulty_opponents(exam: Exam, scripts: dict[str, Script]) -> None:
    causes = defaultdict(list)
    for script in scripts.values():
        for opponent, cause in exam.forfeits_of_opponents(script):
            causes[opponent].append(cause)
    for opponent, found in causes.items():
        tell(
            f"Your opponent {opponent} forfeited {len(found):,} of its games, which count as the "
            f"students' wins. In one it {found[0]}"
        )


def _failed_to_import(exam: Exam, task: Task, outcome: Outcome) -> bool:
    """Tell whether a check lacked a package. Like a bot that cannot load, it gets another try."""
    message = outcome["forfeit"]["message"] if "forfeit" in outcome else ""
    return not exam.sections[task[0]].needs_bot and "ModuleNotFoundError" in message


def _seconds_of(exam: Exam, task: Task, outcome: Outcome) -> float:
    """Return the time of a job's moves. One that ran out of time counts as its limit."""
    seconds = sum(outcome["seconds"])
    if "forfeit" in outcome and outcome["forfeit"]["kind"] == "time":
        limits = exam.sections[task[0]].arena.limits
        return max(seconds + limits.seconds, limits.clock or 0.0)
    return seconds


def _cut_at(total_seconds: float, exam: Exam, script: Script) -> None:
    """Drop the outcomes that only a further worker made possible."""
    spent = 0.0
    for task in exam.tasks:
        if spent >= total_seconds:
            script.outcomes.pop(task, None)
        elif task in script.outcomes:
            spent += _seconds_of(exam, task, script.outcomes[task])


def _write_marks(marked: MarkedClass, scripts: dict[str, Script], exam: Exam, out: Path) -> None:
    same_as = {key: [k for k in group if k != key] for group in marked.copies for key in group}
    names = marked.names
    first, last = ["id", "name", "score"], ["late", "used", "same_as", "forfeits", "problem"]
    taken = {*first, *last}
    parts = [f"{s.name} (part)" if s.name.lower() in taken else s.name for s in exam.sections]
    rows: list[list[object]] = [[*first, *parts, *last]]
    (out / "results").mkdir(exist_ok=True)
    for key, student in marked.students.items():
        grade = marked.grades[key]
        rows.append(
            [
                *(key, names[key], grade.score),
                *(part.score for part in grade.parts),
                {True: "yes", False: "no", None: ""}[student.late],
                " ".join(grade.used),
                " ".join(same_as.get(key, ())),
                exam.count_forfeits(scripts[key]),
                marked.problems.get(key, ""),
            ]
        )
        results = json.dumps(gradescope_results(grade), indent=2)
        write_file(out / "results" / f"{key}.json", results + "\n")
    write_sheet(out / "marks.csv", rows)
    if marked.roster:
        scores = {key: grade.score for key, grade in marked.grades.items()}
        points = sum(section.points for section in exam.sections)
        marked.roster.write(out / "upload.csv", scores, points)
