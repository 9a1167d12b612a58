"""`linkstone compare`: is the new version of a bot better than the old one?"""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Annotated

import typer

from .._formats.saving import check_results_file
from .._records.comparison import Comparison
from .._submissions.loader import made_ready
from .._system.notes import users_traceback
from .errors import fail, seat_or_fail
from .options import (
    BOT_HELP,
    Clock,
    GameOptions,
    Seconds,
    StartFile,
    Workers,
    with_game_options,
)


@with_game_options
def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=f"The bot on trial: {BOT_HELP}.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot that it has to beat.")],
    game: GameOptions = GameOptions(),  # noqa: B008 (frozen)
    start: StartFile = None,
    bounds: Annotated[
        tuple[float, float],
        typer.Option(
            metavar="LOW HIGH",
            help="The two gains in Elo to tell apart. Wider bounds need fewer games.",
        ),
    ] = (0, 20),
    games: Annotated[int, typer.Option(metavar="N", help="The most games to play.")] = 20_000,
    seconds: Seconds = None,
    clock: Clock = None,
    workers: Workers = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Draws the openings, and seeds the built-in bots.")
    ] = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the games as .jsonl, .html, .csv or for Hex .sgf."),
    ] = None,
) -> None:
    """Play two bots against each other until it is clear whether the new one is better."""
    from .._matches.compare import Trial
    from .._matches.failures import WorkerTraceback

    first_state = game.start_or_variant(start)
    if out:
        check_results_file(first_state, out)
    bots = made_ready(new), made_ready(old)
    for bot in bots:
        seat_or_fail(bot)
    trial = Trial(first_state, *bots, bounds, games, seconds, clock, workers, seed)
    try:
        comparison = trial.run()
    except KeyboardInterrupt:
        if (comparison := trial.so_far()).results.records:
            print("Stopped by Ctrl-C. This is what the finished games show.")
            _report(comparison, out)
        else:
            print("Stopped by Ctrl-C before a pair of games had finished.")
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error.__cause__, WorkerTraceback):
            fail(str(error.__cause__), status=1)
        lines = traceback.format_exception(type(error), error, users_traceback(error))
        fail("".join(lines), status=1)
    _report(comparison, out)


def _report(comparison: Comparison, out: Path | None) -> None:
    print(comparison)
    if out:
        comparison.results.save(out)
