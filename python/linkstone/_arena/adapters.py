"""A teacher's adapter, whose `load(folder)` makes a bot of a submission in any interface."""

from __future__ import annotations

import dataclasses
import hashlib
import os
import traceback
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .._bots.files import imported_by
from .._submissions.files import SubmissionError, entries
from .._submissions.sources import ALWAYS_INSTALLED, PARSE_ERRORS, parse_quietly
from .._submissions.submission import read_submission
from .jobs import Outcome, Program, broken_adapter


class Adapter:
    """An adapter's file, and what it needs of the files beside it. Reading it runs no code."""

    def __init__(self, path: str | os.PathLike[str], out: Path | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"adapter must be the path of a Python file, not {path!r}")
        self._path, self._out = Path(os.path.abspath(path)), out
        if self._path.suffix.lower() != ".py" or not self._path.is_file():
            raise ValueError(f"the adapter must be a Python file, and {path} is none")
        try:
            parse_quietly(self._path.read_bytes())
            self._own = read_submission(self._path, out=out)
        except (*PARSE_ERRORS, SubmissionError) as error:
            cause = "".join(traceback.format_exception_only(error))
            raise ValueError(
                broken_adapter(self._path.name, cause.replace("<unknown>", str(path)))
            ) from None
        self._beside = {
            entry.name.removesuffix(".py"): entry for entry in entries(self._path.parent, out)
        }
        self._modules: dict[str, dict[str, bytes]] = {}

    def attach_to(self, program: Program) -> Program:
        """Return a submission with this adapter, and the course's modules that it imports."""
        files = dict(self._own.files)
        own = {name.partition("/")[0].removesuffix(".py") for name in program.files}
        for name in sorted(_imports_of(program) & self._beside.keys() - own - ALWAYS_INSTALLED):
            files |= self._module(name)
        packed = self._own._replace(files=files)
        digest = hashlib.sha256(f"{program.digest} {packed.digest()}".encode()).hexdigest()[:16]
        return dataclasses.replace(program, digest=digest, adapter=Program("", packed.main, files))

    def _module(self, name: str) -> dict[str, bytes]:
        if name not in self._modules:
            path = self._beside[name]
            files = read_submission(path, whole=path.is_dir(), out=self._out).files
            prefix = f"{name}/" * path.is_dir()
            self._modules[name] = {prefix + file: content for file, content in files.items()}
        return self._modules[name]

    def require_sound(self, trials: Sequence[Outcome]) -> None:
        """Raise a `ValueError` if the trials of the submissions show the adapter to be broken.

        One error in the adapter's own code may be a student's doing, such as a missing file. It is
        the adapter's if no submission gets past it.
        """
        suspects = [trial for trial in trials if "suspicion" in trial]
        if not suspects or not all("forfeit" in trial for trial in trials):
            return
        [(place, count)] = Counter(trial["suspicion"]["place"] for trial in suspects).most_common(1)
        trial = next(trial for trial in suspects if trial["suspicion"]["place"] == place)
        if count > 1 or trial["suspicion"]["level"] == "likely":
            forfeit = trial["forfeit"]
            raise ValueError(
                broken_adapter(self._path.name, forfeit["traceback"] or forfeit["message"])
            )


def _imports_of(program: Program) -> set[str]:
    names: set[str] = set()
    for name, content in program.files.items():
        if name.endswith(".py"):
            with suppress(*PARSE_ERRORS):
                names.update(imported_by(parse_quietly(content)))
    return names
