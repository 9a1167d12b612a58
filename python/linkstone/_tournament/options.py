"""A tournament's options: those given, else the rubric's, else the folder's, else the defaults."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from .._arena.options import DownloadOptions, secret_seed
from .._errors import InputError
from .._grading.rubric import Rubric

_NAMES = [option.name for option in fields(DownloadOptions)]
_REMEMBERED = ("seed", "opening_plies", "forbid", "seconds", "clock", "memory_mb")


def options_in(rubric: Rubric) -> dict[str, Any]:
    """Return what a tournament takes of a rubric, beside the game. Its seed is a secret."""
    wanted = {*_NAMES} - {"start", "seed"}
    return {name: value for name, value in rubric.options.items() if name in wanted}


def settled_options(
    arguments: Mapping[str, Any],
    rubric: Rubric,
    logged: Mapping[str, Any],
    *,
    is_of_class: bool,
    is_secret: bool,
) -> DownloadOptions:
    """Return the options of a call to `tournament`. A seed is drawn where it `is_secret`."""
    unset = dict.fromkeys(_NAMES) | {"memory_mb": ...}  # There, `None` means no limit.
    given = {n: arguments[n] for n in _NAMES if arguments.get(n, unset[n]) is not unset[n]}
    marking_seeds = [rubric.options.get("seed"), *(part.keys.get("seed") for part in rubric.parts)]
    if given.get("seed") and given["seed"] in marking_seeds:
        raise InputError(
            f"the seed {given['seed']} is that of {rubric.path}, and the report would show its "
            "openings: give another, or none"
        )
    defaults = {"forbid": ["experts"] * is_of_class, "seed": secret_seed() if is_secret else 0}
    remembered = {name: logged.get(name) for name in _REMEMBERED} if logged else defaults
    return DownloadOptions(**remembered | options_in(rubric) | given)
