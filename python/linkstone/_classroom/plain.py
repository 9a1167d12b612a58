"""A class as a plain folder: which of its entries are submissions."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from .._submissions.files import (
    MAX_FILES,
    SubmissionError,
    entries,
    is_python,
    is_readable_folder,
    legible,
    walk,
)
from .._submissions.sources import defines_bot, is_helper, is_search, parse, used_by
from .._submissions.submission import is_packed, read_submission


class PlainFolder(NamedTuple):
    """The submissions by name, and for everything else in the folder why it is none."""

    submissions: dict[str, Path]
    skipped: dict[str, str]


def read_plain(
    folder: Path, taken: Collection[str] = (), out: Path | None = None, whole: bool = False
) -> PlainFolder:
    """Find the submissions: each Python file, and each folder, zip or notebook that holds a bot.

    One is named by its stem, or in full where that is `taken` or shared with another. With
    `whole`, every file and folder is one, but for documents.
    """
    paths = entries(folder, out)
    by_name = {path.name: path for path in paths}
    used = {other for path in paths if is_python(path) for other in used_by(path, by_name)}
    found, packed, skipped = [], [], {}
    for path in paths:
        files = list(itertools.islice(walk(path, out), MAX_FILES + 1))  # It may be a whole disk.
        sources = list(filter(is_python, files))
        why = None
        if path.is_dir() and not is_readable_folder(path):
            why = "it cannot be read"
        elif not whole and path in used and not any(map(defines_bot, sources)):
            if sources:
                why = "it defines no bot, and serves others as a helper"
        elif not whole and _is_stray_helper(path):
            why = "it defines no bot(state), and seems to be a helper that no bot here imports"
        elif not sources and is_packed(path, whole, out):
            packed.append(path)
        elif sources or len(files) > MAX_FILES or (whole and files):
            found.append(path)
        elif whole:
            why = "it holds no program"
        else:
            why = "it holds no Python file" if path.is_dir() else "it is not a Python file"
        if why:
            skipped[legible(path.name)] = why
    submissions = _named(found, taken)
    # These come second, so that a bot keeps its name when its notebook or zip lies beside it.
    stems, runnable = {_stem(path): path for path in found}, []
    for path in packed:
        try:
            if twin := stems.get(_stem(path)):
                raise SubmissionError(f"{legible(twin.name)} is taken in its place")
            read_submission(path, whole=whole, out=out)
            runnable.append(path)
        except SubmissionError as error:
            skipped[legible(path.name)] = str(error)
    submissions |= _named(runnable, [*taken, *submissions])
    return PlainFolder(submissions, dict(sorted(skipped.items())))


def _is_stray_helper(path: Path) -> bool:
    return is_python(path) and is_helper(path) and not any(map(is_search, parse(path).body))


def _stem(path: Path) -> str:
    return legible(path.name if path.is_dir() else path.stem)


def _named(paths: list[Path], taken: Collection[str]) -> dict[str, Path]:
    claims = Counter([*map(_stem, paths), *taken])
    named: dict[str, Path] = {}
    for path in paths:
        name = _stem(path)
        if claims[name] > 1:
            name = legible(path.name) + "/" * path.is_dir()
        while name in named or name in taken:  # One accent can be spelt in two ways.
            name += "'"
        named[name] = path
    return named
