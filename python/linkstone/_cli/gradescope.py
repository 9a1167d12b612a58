"""What an autograder's `run_autograder` starts. All that it prints is for the teacher alone."""

from __future__ import annotations

import sys
import time
from pathlib import Path

from .._arena.pool import open_runner
from .._errors import InputError
from .._grading.autograder.manifest import unpacked_rubric
from .._grading.autograder.trial import FINISHED
from .._grading.exam import Exam
from .._grading.grade import grade_one
from .._system.terminal import tell
from .marking import first_state
from .options import GameOptions

_WITHOUT_SANDBOX = "--no-sandbox is the line sandbox = false in the rubric"


def main(home: str, stand_in: str | None = None) -> None:
    """Mark the submission in Gradescope's folder `home`, or in a trial a built-in bot."""
    began = time.monotonic()
    source, results, submission = (Path(home, n) for n in ("source", "results", "submission"))
    rubric, overrides = unpacked_rubric(source)
    options = rubric.under(overrides | {"workers": 1})
    exam = Exam(
        first_state(GameOptions(), None, rubric), rubric, options, private=[source, results]
    )
    # `grade` would go on without a sandbox, and the bot could then read the seed.
    with open_runner(1, None, exam.arena.store) as run:
        try:
            exam.arena.confinement.prove(exam.arena.job("the probe", {}), run, is_required=True)
        except InputError as error:
            raise InputError(f"{error}. For an autograder, {_WITHOUT_SANDBOX}") from None
    grade_one(exam, stand_in or submission, results / "results.json", began)
    tell(FINISHED)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"Error: {error}")
