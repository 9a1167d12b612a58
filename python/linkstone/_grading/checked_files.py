"""Finding the file of a submission that holds the function to check."""

from __future__ import annotations

import dataclasses
from pathlib import PurePosixPath

from .._arena.jobs import Probe, Program
from .._submissions.files import is_code
from .._submissions.outline import outline_of
from .._submissions.submission import Submission
from ..checks._stand_ins import SEARCH_WORDS

# How surely a file is a function's home. One that only imports it may fail for other reasons.
# The function may also have another name, in a file that speaks of that search or has any search.
_DEFINES, _IMPORTS, _MENTIONS, _SPEAKS_OF_IT, _MAY_SEARCH, _LACKS = range(6)


class Misplaced(str):
    """Why nothing can be checked, when the function is in another file than the rubric names."""


def file_to_check(
    submission: Submission, probe: Probe, file: str | None, worst: int = _MAY_SEARCH
) -> str | None:
    """Return the Python file or the notebook that has a function, or else is the `file` named."""
    ranked, modules = [], set(map(submission.module_of, submission.notebooks))
    for name, path in (submission.files | submission.notebooks).items():
        is_notebook = name in submission.notebooks
        names = [name, *[submission.module_of(name)] * is_notebook]
        if file and not any(f"/{each}".lower().endswith(f"/{file}".lower()) for each in names):
            continue
        if is_code(name) and name not in modules:
            outline = outline_of(path, name)
            claims = [
                *(
                    probe.function in found
                    for found in (outline.defined, outline.imported, outline.words)
                ),
                any(map(SEARCH_WORDS[probe.check].search, outline.words)),
                outline.has_search or any(len(names) >= 4 for names, _ in outline.functions),
                True,
            ]
            claim = claims.index(True)
            is_main = name in (submission.main, submission.notebook)
            ranked.append((claim, not is_main, is_notebook, name.count("/"), name))
    return min(ranked)[-1] if ranked and (file or min(ranked)[0] <= worst) else None


def program_to_check(
    program: Program, submission: Submission | None, probe: Probe, file: str | None
) -> Program | str:
    """Return the program with that function's file as its main one, or else the reason."""
    if submission is None:
        return "that needs a file or a folder, and not just a bot"
    if (main := file_to_check(submission, probe, file)) is None:
        if submission.problem and not submission.files:
            return submission.problem
        if file and (other := file_to_check(submission, probe, None, _DEFINES)):
            return Misplaced(f"there is no file {file}, but {other} defines {probe.function}")
        return f"there is no file {file}" if file else "no file defines a function of that name"
    main = submission.module_of(main) if main in submission.notebooks else main
    root = program.import_root
    if root is None and "/" in main:
        root = "src" if main.startswith("src/") else str(PurePosixPath(program.source).parent)
    return dataclasses.replace(program, source=main, import_root=root)
