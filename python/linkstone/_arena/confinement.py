"""The sandbox as a run sees it: what is asked of it, its proof, and the line that tells of it."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from .._errors import InputError, InputTypeError
from .._system.terminal import tell
from .jobs import Job
from .pool import Runner
from .sandbox.policy import Policy, no_sandbox_here

PathLike = str | os.PathLike[str]

_UNCONFINED = "submissions run with all your rights"


class Confinement:
    """Whether submissions are confined.

    Attributes:
        private: The download, rubric, roster and results, which are no part of any bot either.
        line: What the user has been told.
    """

    def __init__(self, sandbox: bool = True, share: PathLike | Iterable[PathLike] | None = None):
        if not isinstance(sandbox, bool):
            raise InputTypeError(f"sandbox must be True or False, not {sandbox!r}")
        is_one = isinstance(share, str | bytes) or not isinstance(share, Iterable | None)
        paths: list[Any] = [share] if is_one else list(cast("Iterable[Any]", share or ()))
        for path in paths:
            if not isinstance(path, str | os.PathLike):
                raise InputTypeError(f"share takes a path or a list of paths, not {path!r}")
            if not os.path.exists(path):
                raise InputError(f"there is no file or folder {os.fspath(path)!r} to share")
        self._is_on, self._share = sandbox, tuple(sorted({*map(os.path.abspath, paths)}))
        self.private: list[Path] = []
        self.line = ""

    def keep_private(self, *paths: PathLike | None) -> None:
        """Add to what no submission may read. Call this before any is read."""
        self.private += (Path(os.path.abspath(path)) for path in paths if path)

    @property
    def policy(self) -> Policy | None:
        """What a job asks of its host."""
        return Policy(self._share, tuple(map(str, self.private))) if self._is_on else None

    @functools.cached_property
    def digest(self) -> str:
        """Of what is shared, which may change how any bot plays. Empty if nothing is."""
        return (self.policy or Policy(self._share)).digest_of_shared() if self._share else ""

    def accepts(self, outcome: Mapping[str, Any]) -> bool:
        """Tell whether an earlier run's outcome was had under as much confinement as this one's."""
        return not (self._is_on and outcome.get("is_unconfined"))

    def prove(self, empty_job: Job, run: Runner, *, is_required: bool) -> None:
        """Have a host try the sandbox, once, and say what it found. Do without, unless required."""
        if self.line:
            return
        self.line = f"No sandbox, as you asked: {_UNCONFINED}."
        if self._is_on:
            [(_, outcome)] = run([(None, empty_job)])
            if failure := outcome.get("unconfined"):
                if is_required:
                    raise InputError(no_sandbox_here(failure))
                self._is_on, self.line = False, f"No sandbox, since {failure}: {_UNCONFINED}."
            else:
                self.line = outcome["confined"]
        tell(self.line)
