"""A part that runs the teacher's pytest file on a submission."""

from __future__ import annotations

import dataclasses
import importlib
import traceback
from dataclasses import dataclass
from pathlib import Path

from ..._arena.arena import Arena
from ..._arena.jobs import Job, Program
from ..._arena.notebook_runs import Wanted
from ..._errors import InputError
from ..._submissions.files import PYTHON, is_code, suffix
from ..._submissions.modules import read_source
from ..._submissions.submission import Submission, digest_of, read_submission
from ..._system.extras import needing_extra
from .base import Candidate, CodeSection, Exhibit, Judgement, Outcomes

TEST_SECONDS = 10.0

_FAILURES_SHOWN = 10


def read_tests(path: Path, arena: Arena) -> Program:
    """Return a file of tests, with the data that it names.

    No module beside it comes along: a teacher's own solution would stand in for a missing one.
    """
    with needing_extra("tests", "a part of kind tests"):
        importlib.import_module("pytest")
    if suffix(path) != PYTHON or not path.is_file():
        raise InputError(f"file must be a Python file of tests, and {path} is none")
    try:
        compile(read_source(path), str(path), "exec", dont_inherit=True)
    except (SyntaxError, RecursionError) as error:
        raise InputError("".join(traceback.format_exception_only(error)).strip()) from None
    found = read_submission(path.absolute(), arena.store, private=arena.confinement.private)
    if found.problem:
        raise InputError(f"{path} cannot be used: {found.problem}")
    files = {name: kept for name, kept in found.files.items() if not is_code(name)}
    files[found.main] = found.files[found.main]
    arena.withhold([path])
    return Program(digest_of(files), found.main, files)


@dataclass
class TeachersTests(CodeSection):
    """The tests share the points. One that is skipped has not passed."""

    tests: Program

    noun, subject = "tests", "your code"

    def wanted_of(self, submission: Submission) -> Wanted:
        return dict.fromkeys(submission.notebooks)

    def program_for(self, program: Program, submission: Submission | None) -> Program | str:
        if submission is None:
            return "they need a file or a folder, and not just a bot"
        return program if submission.files else submission.problem or "there is no file"

    def job(self, candidate: Candidate, task: int) -> Job:
        job = self.arena.job(f"the tests of {self.tests.source}", {1: candidate.name})
        return dataclasses.replace(
            job, entries={1: dataclasses.replace(job.entries[1], tests=self.tests)}
        )

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        [outcome] = outcomes
        if unjudged := self.unjudged(candidate, outcome, "The tests cannot run"):
            return unjudged
        assert outcome
        if not (tests := outcome["tests"]):
            undecided = f"{self.tests.source} has no test for this submission"
            return Judgement(0, "No test was found.", undecided=undecided)
        failed = [test for test in tests if not test["passed"]]
        exhibits = tuple(
            Exhibit(f"{caption}\n{test['details']}".rstrip(), caption, details=test["details"])
            for test in failed[:_FAILURES_SHOWN]
            for caption in [f"{test['name']} {test['message']}"]
        )
        passed = len(tests) - len(failed)
        return Judgement(passed / len(tests), f"Passed {passed} of {len(tests)} tests.", exhibits)
