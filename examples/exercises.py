"""The checker that the course notebooks use."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def check(name: str) -> Iterator[None]:
    """Say whether the assertions hold, without stopping the notebook if they do not."""
    try:
        yield
    except NotImplementedError:
        print(f"○ {name}: not started")
    except AssertionError as error:
        print(f"✗ {name}: {error}")
    else:
        print(f"✓ {name}: passed")
