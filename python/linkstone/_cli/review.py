"""`linkstone review`: which moves lost a game."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from .._formats.loading import load
from .._formats.saving import check_review_file
from .._records import review as _review


def review(
    record: Annotated[
        str, typer.Argument(metavar="GAME", help="A saved game, or a HexWorld or trmph link.")
    ],
    seconds: Annotated[
        float,
        typer.Option(metavar="TIME", help="The seconds for each position. 7×6 is always proved."),
    ] = _review.DEFAULT_SECONDS,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also save the review: an .html page, or for Hex .sgf."),
    ] = None,
    notation: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Hex: standard counts rows from the top, and upward from the bottom. "
            "[default: the names in the file or link]",
        ),
    ] = None,
) -> None:
    """Show each move of a game beside the best one, and mark the mistakes."""
    game = load(record, notation=notation)
    if out:
        check_review_file(game, out)
    reviewed = _review.review(game, seconds)
    print(reviewed)
    if out:
        reviewed.save(out)
