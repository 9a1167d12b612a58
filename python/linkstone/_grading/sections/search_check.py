"""A part that checks a student's search."""

from __future__ import annotations

import dataclasses
import reprlib
from dataclasses import dataclass
from typing import Any

from ..._arena.jobs import Job, Probe, Program
from ..._arena.notebook_runs import Wanted
from ..._errors import InputError
from ..._submissions.submission import Submission
from ..checked_files import Misplaced, file_to_check, program_to_check
from .base import Candidate, CodeSection, Exhibit, Judgement, Outcomes

CHECK_SECONDS = 120.0

_CHECKS = ("minimax", "alpha_beta", "expectimax", "mcts")


def probe_of(keys: dict[str, Any]) -> Probe:
    """Return what a part's keys ask to check."""
    check = keys["check"].lower().replace("-", "_").removeprefix("check_")
    if check not in _CHECKS:
        found = reprlib.repr(keys["check"])
        raise InputError(f"check must be one of {', '.join(_CHECKS)}, not {found}")
    if not keys["function"].isidentifier():
        found = reprlib.repr(keys["function"])
        raise InputError(f"function must be a plain name, not {found}: its file goes in file")
    return Probe(f"check_{check}", keys["function"])


@dataclass
class SearchCheck(CodeSection):
    """One of `linkstone.checks`, on a function that is in `file` or in any of the files."""

    probe: Probe
    file: str | None

    noun = "checks"

    def wanted_of(self, submission: Submission) -> Wanted:
        function = self.probe.function
        return {file_to_check(submission, self.probe, self.file) or "": (function,)}

    def program_for(self, program: Program, submission: Submission | None) -> Program | str:
        return program_to_check(program, submission, self.probe, self.file)

    def job(self, candidate: Candidate, task: int) -> Job:
        program = candidate.checked[self.name]
        assert isinstance(program, Program)
        job = self.arena.job(f"the check of {self.probe.function}", {1: candidate.name})
        entry = dataclasses.replace(job.entries[1], program=program, probe=self.probe)
        return dataclasses.replace(job, entries={1: entry})

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        [outcome], program = outcomes, candidate.checked.get(self.name)
        if isinstance(program, Misplaced):
            return self._undecided(str(program))
        if unjudged := self.unjudged(
            candidate, outcome, f"Your {self.probe.function} cannot be checked"
        ):
            return unjudged
        assert outcome
        verdict = outcome["verdict"]
        score, text = verdict["score"], verdict["text"]
        if verdict["doubt"]:
            return self._undecided(verdict["doubt"])
        if 0 < score < 1:
            text += f" This earns {score:.0%} of the points."
        tree = Exhibit(verdict["tree"], "The tree on which it went wrong", svg=verdict["svg"])
        return Judgement(score, text, (tree,) if tree.text else ())

    def _undecided(self, reason: str) -> Judgement:
        name = self.probe.function
        summary = f"Your {name} could not be checked, so your teacher will mark it: {reason}."
        return Judgement(0, summary, undecided=f"{name} could not be checked: {reason}")
