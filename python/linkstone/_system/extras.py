"""What a user is told when an optional dependency is missing, or the platform lacks something."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .._errors import MissingExtraError

HAS_PROCESSES = sys.platform != "emscripten"

# We name these and not "linkstone[extra]", since the name on the package index is not ours.
_PACKAGES = {
    "notebook": "anywidget",
    "dask": "distributed",
    "tests": "pytest",
    "rl": "gymnasium pettingzoo",
}


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs {error.name}: pip install {_PACKAGES[extra]}", name=error.name
        ) from error


def require_processes(purpose: str) -> None:
    """Raise an `OSError` where Python cannot start a process, as in a browser."""
    if not HAS_PROCESSES:
        raise OSError(
            f"Pyodide has no processes, which are needed {purpose}: here, linkstone.match with "
            "one worker plays any bots written in Python against each other"
        )
