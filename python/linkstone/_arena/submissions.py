"""Bots on disk, packed for another process."""

from __future__ import annotations

from pathlib import Path

from .._classroom.download import Student
from .._submissions.files import SubmissionError
from .._submissions.submission import read_submission
from .jobs import Program

__all__ = ["Student", "SubmissionError", "pack_submission"]


def pack_submission(
    source: Path | Student, *, whole: bool = False, out: Path | None = None
) -> Program:
    """Return a bot's files as a program. `whole` and `out` are as in `read_submission`."""
    if isinstance(source, Student):
        if source.problem:
            raise SubmissionError(source.problem)
        source = source.path
    found = read_submission(source, whole=whole, out=out)
    return Program(found.digest(), found.main, found.files, import_root=found.import_root)
