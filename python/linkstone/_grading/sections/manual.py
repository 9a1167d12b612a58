"""A part that the teacher marks."""

from __future__ import annotations

from ..._arena.jobs import Job
from .base import Candidate, Judgement, Outcomes, Section


class Manual(Section):
    """It sets no task. Its score comes from the teacher's decisions."""

    needs_bot = False

    def __len__(self) -> int:
        return 0

    def job(self, candidate: Candidate, task: int) -> Job:
        raise IndexError(task)

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        return Judgement(0, "Your teacher marks this part.", undecided="it is marked by hand")
