"""Talking to a person: questions that are asked again, and text that is safe to print."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.table import Table

T = TypeVar("T")

# Controls, line breaks, changes of direction and lone surrogates. Joiners belong to names.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def ask(prompt: str, parse: Callable[[str], T]) -> T:
    """Ask until `parse` takes the answer, printing the `ValueError` of each that it refuses."""
    while True:
        try:
            answer = input(prompt)
        except KeyboardInterrupt:
            print()  # End the prompt's line.
            raise
        try:
            return parse(answer.strip())
        except ValueError as error:
            print(printable(str(error)))


def tell(message: str) -> None:
    """Print a remark about a long job, apart from its results."""
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 page" and "1,200 pages"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def table_text(table: Table) -> str:
    """Return a table as plain text, whatever the width of the terminal."""
    from rich.console import Console

    text = io.StringIO()
    Console(file=text, width=1000, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
