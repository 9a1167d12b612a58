"""One student from the download to the roster. The sheet, the summary and the page show this."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from .._classroom.download import Student
from .exam import Exam, Results, Script
from .marks import Grade

_MISSING_MODULE = re.compile(r"raised ModuleNotFoundError: No module named '(\w+)")


@dataclass
class Paper:
    """A student's work, and how its marking ended."""

    student: Student
    script: Script
    name: str  # As the roster spells it, if that has them.
    late: bool | None
    copies: list[str] = field(default_factory=list)  # The ids of all who have this work.
    score: float = 0.0
    part_scores: list[float] = field(default_factory=list)
    used: tuple[str, ...] = ()
    problem: str = ""  # Why its bot cannot load.
    tasks: int = 0  # Those that were finished.
    is_cut_short: bool = False  # By its total of seconds.
    forfeits: int = 0
    main_cause: str = ""  # Of those forfeits.
    missing: set[str] = field(default_factory=set)  # The modules that it could not import.
    adapter_faults: set[str] = field(default_factory=set)  # Their places.
    roster_note: str = ""  # Why its mark was not simply entered.

    @property
    def id(self) -> str:
        """What its files and its row are called."""
        return self.student.id

    def conclude(self, exam: Exam, results: Results) -> Grade:
        """Note how the marking ended, and return the marks with their feedback."""
        grade, failure = exam.grade(self.script, results), exam.failure(self.script)
        self.score, self.used = grade.score, grade.used
        self.part_scores = [part.score for part in grade.parts]
        self.problem = failure["message"] if failure else ""
        if not results:  # Where every part is a check, there may be nothing to check.
            self.problem = self.problem or self.student.submission.problem or ""
        self.tasks = len(results)
        self.is_cut_short = self.tasks < sum(exam.can_try(self.script, t) for t in exam.tasks)
        forfeited = exam.forfeits(results)
        causes = Counter(outcome["forfeit"]["message"] for outcome in forfeited)
        self.forfeits, self.main_cause = (
            len(forfeited),
            max(causes, key=causes.__getitem__, default=""),
        )
        found = filter(None, map(_MISSING_MODULE.match, [self.problem, *causes]))
        self.missing = {each[1] for each in found}
        self.adapter_faults = {
            o["adapter_fault"]["place"] for o in forfeited if "adapter_fault" in o
        }
        return grade
