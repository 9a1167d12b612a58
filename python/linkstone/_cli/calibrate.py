"""`linkstone calibrate`: what a rubric pays, before any student finds out."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from .._grading.options import MarkingOptions
from .marking import RubricFile, first_state
from .options import GameOptions, with_game_options


@with_game_options
def calibrate(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help="Further bots to mark, such as your own solution."),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="How many seeds to mark under.")] = 5,
    game: GameOptions = GameOptions(),  # noqa: B008 (frozen)
    rubric: RubricFile = None,
    *,
    typed: Annotated[dict[str, Any], MarkingOptions],
) -> None:
    """Show what a rubric pays trivial bots and real searches, and how much the seed moves it."""
    from .._bots.sources import name_bots
    from .._grading.calibrate import calibrate as report
    from .._grading.rubric import read_rubric

    rules = read_rubric(rubric)
    start = first_state(game, typed.get("start"), rules)
    typer.echo(report(start, rules, rules.under(typed), name_bots(bots or []), seeds))
