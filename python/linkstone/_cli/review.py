"""`linkstone review`: which moves lost a game."""

from __future__ import annotations

from typing import Annotated

import typer

from .. import _review
from .._formats import load
from .errors import usage_errors


def review(
    record: Annotated[
        str, typer.Argument(metavar="GAME", help="A saved game, or a HexWorld or trmph link.")
    ],
    seconds: Annotated[
        float,
        typer.Option(metavar="TIME", help="The seconds for each position. 7×6 is always proved."),
    ] = _review.DEFAULT_SECONDS,
) -> None:
    """Show each move of a game beside the best one, and mark the mistakes."""
    with usage_errors():
        reviewed = _review.review(load(record), seconds)
    print(reviewed)
