"""Which of a submission's files holds its bot, and from where that imports."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from .files import NOTEBOOK, SubmissionError, listed, stem, suffix
from .outline import MAIN_FILES, Outline

ALWAYS_INSTALLED = frozenset({*sys.stdlib_module_names, "linkstone", "numpy"})

_TOOLING = re.compile(r"(setup|conftest|noxfile|tests?|test_.*|.*_test)\.py", re.IGNORECASE)
# How strongly a file claims to hold the bot, the strongest first.
_NAMED, _SEEMING, _SEEMING_NOTEBOOK, _LEADING, _IN_NOTEBOOK, _IMPORTED, _NO_CLAIM = range(7)


def choose_main(
    outlines: Mapping[str, Outline], owner: str, from_archives: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """Return the best claimants to be the main file, and the others that hold a bot.

    A file may be named after its `owner`.
    """
    names = [name for name in outlines if not _TOOLING.fullmatch(PurePosixPath(name).name)]
    names = names or list(outlines)
    imported = {"__init__"}.union(*(outlines[n].import_words - {stem(n)} for n in names))
    heirs: set[str] = set()
    while more := {heir for name in names for heir in outlines[name].heirs(heirs)} - heirs:
        heirs |= more

    def claim(name: str) -> int:
        outline, is_notebook = outlines[name], suffix(name) == NOTEBOOK
        if outline.names_bot(name, heirs) or (is_notebook and outline.seems_to_play):
            return _SEEMING_NOTEBOOK if is_notebook else _NAMED
        is_main = PurePosixPath(name).name.lower() in MAIN_FILES
        if outline.seems_to_play and (is_main or stem(name) not in imported):
            return _SEEMING
        if not outline.may_play:
            return _NO_CLAIM
        return _IN_NOTEBOOK if is_notebook else _IMPORTED if stem(name) in imported else _LEADING

    claims, usual = {name: claim(name) for name in names}, [*map(stem, MAIN_FILES), owner.lower()]

    def rank(name: str) -> tuple[int, ...]:
        by_name = [*usual, stem(name).lower()].index(stem(name).lower())
        return claims[name], name in from_archives, name.count("/"), by_name, stem(name) in imported

    best = min(map(rank, names))
    main, *tied = sorted(name for name in names if rank(name) == best)
    if tied and claims[main] == _NO_CLAIM:
        raise SubmissionError(f"none of {listed([main, *tied])} defines a function bot(state)")
    used = outlines[main].import_words - {"bot", "agent"}
    others = [name for name in names if claims[name] < _IMPORTED and stem(name) not in used]
    return [main, *tied], sorted(name for name in others if name != main)


def import_root(main: str, outlines: Mapping[str, Outline]) -> str | None:
    """Return the folder, other than the main file's, from which the code imports its packages."""
    home = PurePosixPath(main).parent
    near = [outline for name, outline in outlines.items() if home in PurePosixPath(name).parents]
    imported = {name for outline in near for name in outline.imports} - ALWAYS_INSTALLED
    paths = [PurePosixPath(name) for name in outlines]
    modules = {module for path in paths for module in (path.with_suffix(""), *path.parents)}
    missing = [name for name in imported if name == stem(main) or home / name not in modules]
    for place in (
        folder for parent in (home, *home.parents) for folder in (parent, parent / "src")
    ):
        if place != home and any(place / name in modules for name in missing):
            return str(place)
    return None
