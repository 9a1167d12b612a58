"""One student from the download to the roster. The sheet, the summary and the page show this."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from .._classroom.copies import find_copies, shape_of
from .._classroom.download import Class, Student
from .._classroom.roster import Roster
from . import adjusting
from .decisions import Decision
from .exam import Exam, Results, Script
from .marks import Grade
from .sections.base import Judgement

_MISSING_MODULE = re.compile(r"raised ModuleNotFoundError: No module named '(\w+)")


@dataclass
class Paper:
    """A student's work, and how its marking ended."""

    student: Student
    script: Script
    name: str  # As the roster spells it, if that has them.
    late: bool | None
    copies: list[str] = field(default_factory=list)  # The ids of all who have this work.
    decisions: list[Decision] = field(default_factory=list)
    outdated: list[Decision] = field(default_factory=list)  # Those that were about earlier work.
    adjustments: list[str] = field(default_factory=list)  # The decisions and penalty, as told.
    undecided: dict[str, str] = field(default_factory=dict)  # By part, why its mark has to wait.
    troubles: dict[str, str] = field(default_factory=dict)  # By part, why it has 0 unjudged.
    passed_over: list[str] = field(default_factory=list)  # Unscored parts, under a given total.
    penalty: float = 0.0  # The per cent that it lost for being late.
    score: float = 0.0
    margin: float = 0.0
    part_scores: list[float | None] = field(default_factory=list)  # `None` if nobody gave one.
    used: tuple[str, ...] = ()
    problem: str = ""  # Why its bot cannot load.
    tasks: int = 0  # Those that were finished.
    is_cut_short: bool = False  # By its total of seconds.
    forfeits: Counter[tuple[str, str]] = field(default_factory=Counter)  # By kind and message.
    missing: set[str] = field(default_factory=set)  # The modules that it could not import.
    adapter_faults: set[str] = field(default_factory=set)  # Their places.
    roster_note: str = ""  # Why its mark was not simply entered.
    unreturned: str = ""  # Why the zip of feedback lacks its page, in words that follow "because".

    @property
    def id(self) -> str:
        """What its files and its row are called."""
        return self.student.id

    @property
    def is_excused(self) -> bool:
        """Whether the teacher has let the student off the assignment."""
        return adjusting.is_excused(self.decisions)

    @property
    def main_cause(self) -> str:
        """The commonest message of its forfeits."""
        return next((message for (_, message), _ in self.forfeits.most_common(1)), "")

    def conclude(
        self, exam: Exam, results: Results, late_penalty: float
    ) -> tuple[Grade, list[Judgement]]:
        """Note how the marking ended, and return the marks after the teacher's decisions."""
        self.late = adjusting.is_late(self.late, self.decisions)
        judgements = exam.judge(self.script, results)
        judgements = adjusting.decided_parts(exam.sections, judgements, self.decisions)
        earned, penalty = (
            exam.grade(self.script, results, judgements),
            late_penalty if self.late and not self.is_excused else 0.0,
        )
        grade = adjusting.decided_total(earned, penalty, self.decisions)
        self.adjustments = adjusting.sentences(self.decisions, penalty, earned.score)
        named = {s.name: j for s, j in zip(exam.sections, judgements, strict=True)}
        undecided = {name: each.undecided for name, each in named.items() if each.undecided}
        if not adjusting.settles_all(self.decisions):
            self.undecided, self.penalty = undecided, penalty
            self.troubles = {name: each.trouble for name, each in named.items() if each.trouble}
        elif not self.is_excused:
            self.passed_over = list(undecided)
        self._note_troubles(exam, results)
        self.score, self.margin, self.used = grade.score, grade.margin or 0.0, grade.used
        self.part_scores = [None if part.undecided else part.score for part in grade.parts]
        return grade, judgements

    def _note_troubles(self, exam: Exam, results: Results) -> None:
        failure = exam.failure(self.script)
        self.problem = failure["message"] if failure else ""
        if not results:  # Where every part is a check, there may be nothing to check.
            self.problem = self.problem or self.student.submission.problem or ""
        self.tasks = len(results)
        self.is_cut_short = self.tasks < sum(exam.can_try(self.script, t) for t in exam.tasks)
        forfeited = exam.forfeits(results)
        self.forfeits = Counter((o["forfeit"]["kind"], o["forfeit"]["message"]) for o in forfeited)
        causes = [message for _, message in self.forfeits]
        found = filter(None, map(_MISSING_MODULE.match, [self.problem, *causes]))
        self.missing = {each[1] for each in found}
        self.adapter_faults = {
            o["adapter_fault"]["place"] for o in forfeited if "adapter_fault" in o
        }


def papers_of(exam: Exam, found: Class, roster: Roster | None) -> list[Paper]:
    """Enter a download's students for the exam."""
    scripts = exam.enter({student.id: student.submission for student in found.students})
    names, late = (roster.names, roster.late) if roster else ({}, {})
    papers = {
        student.id: Paper(
            student, script, names.get(student.id, student.name), late.get(student.id, student.late)
        )
        for student, script in zip(found.students, scripts, strict=True)
    }
    for group in find_copies({each.id: shape_of(each.submission) for each in found.students}):
        for id in group:
            papers[id].copies = group
    return list(papers.values())


@dataclass(frozen=True)
class MarkedClass:
    """All that a run has found, for the teacher."""

    exam: Exam
    download: Class
    papers: list[Paper]
    reading: list[str]  # Lines on the download, the rules and the sandbox.
    earlier: dict[str, tuple[str, float]]  # The name and score of each id after the last run.
    gifts: dict[str, list[str]]  # The causes of each opponent's forfeits.
    deciding: list[str]  # Lines on the decisions and the penalty that are about no one paper.
    unentered: list[str]  # Lines on the marks of absent students that the roster did not take.
    uploading: list[str]  # Other lines on the roster.
    returning: list[str]  # Lines on the zip of feedback.
