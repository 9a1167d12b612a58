"""What a user is told when an optional dependency is missing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'{feature} needs {error.name}: pip install "linkstone[{extra}]"', name=error.name
        ) from error
