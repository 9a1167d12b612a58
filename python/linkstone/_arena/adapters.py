"""A teacher's adapter, whose `load(folder)` makes a bot of a submission in any interface."""

from __future__ import annotations

import os
import textwrap
import traceback
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._bots.faults import Forfeit
from .._errors import InputError, InputTypeError
from .._submissions.archives import items_in
from .._submissions.files import PYTHON, FileStore
from .._submissions.main_file import ALWAYS_INSTALLED
from .._submissions.neighbours import code_in
from .._submissions.submission import Submission, digest_of, read_submission
from .jobs import Program
from .sandbox.policy import ADVICE, REFUSAL


class Adapter:
    """An adapter's file, and what it needs of the files beside it. Reading it runs no code."""

    def __init__(
        self, path: str | os.PathLike[str], store: FileStore, private: Collection[Path]
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputTypeError(f"adapter must be the path of a Python file, not {path!r}")
        self._path, self._store = Path(os.path.abspath(path)), store
        if self._path.suffix.lower() != PYTHON or not self._path.is_file():
            raise InputError(f"the adapter must be a Python file, and {path} is none")
        self._own = read_submission(self._path, store, private=private)
        if self._own.problem:
            raise self._broken(self._own.problem)
        try:
            compile(self._path.read_bytes(), os.fspath(path), "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise self._broken("".join(traceback.format_exception_only(error))) from None
        self._beside = {
            item.name.removesuffix(PYTHON): item.name for item in items_in(self._path.parent)
        }
        self._modules: dict[str, dict[str, Path]] = {}
        self._digests: dict[frozenset[str], str] = {}

    def program_for(self, submission: Submission, withheld: Collection[Path]) -> Program:
        """Return this adapter, with the modules that a submission imports, but for `withheld`."""
        own = {name.partition("/")[0].removesuffix(PYTHON) for name in submission.files}
        imported = {name for outline in submission.outlines().values() for name in outline.imports}
        needed = frozenset(imported & self._beside.keys() - own - ALWAYS_INSTALLED)
        files = dict(self._own.files)
        for name in sorted(needed):
            files |= self._module(name, withheld)
        if needed not in self._digests:
            self._digests[needed] = digest_of(files)
        return Program(self._digests[needed], self._own.main, files)

    def all_files(self, withheld: Collection[Path]) -> dict[str, Path]:
        """Return the adapter's files, with all that any submission could import from beside it."""
        files, open_to_all = dict(self._own.files), items_in(self._path.parent, withheld)
        for name in {item.name.removesuffix(PYTHON) for item in open_to_all if code_in(item)}:
            if name.isidentifier() and name not in ALWAYS_INSTALLED:
                files |= self._module(name, withheld)
        return files

    def _module(self, name: str, withheld: Collection[Path]) -> dict[str, Path]:
        if name not in self._modules:
            path = self._path.with_name(self._beside[name])
            files = read_submission(path, self._store, whole=path.is_dir(), private=withheld).files
            prefix = f"{name}/" * path.is_dir()
            self._modules[name] = {prefix + file: content for file, content in files.items()}
        return self._modules[name]

    def require_sound(self, trials: Sequence[Mapping[str, Any]]) -> None:
        """Raise a `ValueError` if no submission got as far as a move, and most failed alike."""
        faults = [trial for trial in trials if "adapter_fault" in trial]
        if faults and all("forfeit" in trial for trial in trials):
            [(place, count)] = Counter(f["adapter_fault"]["place"] for f in faults).most_common(1)
            trial = next(trial for trial in faults if trial["adapter_fault"]["place"] == place)
            # That one submission fails shows nothing, if it can be its own doing.
            if 2 * count > len(trials) and (
                count > 1 or not trial["adapter_fault"]["is_explained"]
            ):
                raise self._broken(_cause_of(trial["forfeit"]))

    def require_sound_in_play(self, outcomes: Collection[Sequence[Mapping[str, Any]]]) -> None:
        """Raise a `ValueError` if each submission's outcomes have one error that none explains."""
        places = [
            {o["adapter_fault"]["place"]: o for o in own if not o["adapter_fault"]["is_explained"]}
            for own in outcomes
        ]
        for place, outcome in places[0].items() if places else ():
            if all(place in own for own in places):
                raise self._broken(_cause_of(outcome["forfeit"]))

    def _broken(self, cause: str) -> InputError:
        cause = textwrap.indent(cause.rstrip(), "  ")
        return InputError(
            f"the adapter {self._path.name} is broken, and no student is charged for it:\n{cause}"
        )


def _cause_of(forfeit: Forfeit) -> str:
    cause = (forfeit["traceback"] or forfeit["message"]).rstrip()
    if forfeit["message"].endswith(REFUSAL):
        return f"{cause.removesuffix(REFUSAL)}\nThe sandbox refused that. {ADVICE}"
    return cause
