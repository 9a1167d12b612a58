"""`linkstone tournament`: a whole class's bots against each other."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from .._arena.options import OUTPUT_BYTES, DownloadOptions
from .._bots.sources import is_built_in
from .._system.terminal import printable
from .cluster import open_cluster
from .marking import first_state
from .options import BOT_HELP, GameOptions, with_game_options


@with_game_options
def tournament(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOTS",
            help=f"A class's folder or zip and any further bots, or just bots: each {BOT_HELP}.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Where to keep games.jsonl, standings.csv and report.html, and to resume from. "
            "[default: a new tournament-… folder, which the same command finds again]",
        ),
    ] = None,
    game: GameOptions = GameOptions(),  # noqa: B008 (frozen)
    rubric: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Take the game, the limits and the adapter from a rubric, but never its seed. "
            "Options given here override it.",
        ),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="The games for each pairing.")] = 2,
    rounds: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Play a Swiss tournament of so many rounds, for a large class."
        ),
    ] = None,
    anonymous: Annotated[
        bool | None,
        typer.Option(
            "--anonymous/--no-anonymous",
            help="Leave code out of report.html, and use the names in aliases.csv. "
            "[default: as in the folder's last run]",
            show_default=False,
        ),
    ] = None,
    output_bytes: Annotated[
        int, typer.Option(metavar="N", help="How much to keep of what a bot prints in a game.")
    ] = OUTPUT_BYTES,
    *,
    typed: Annotated[dict[str, Any], DownloadOptions],
) -> None:
    """Play a tournament of a class's bots, each in a process of its own."""
    from .._arena.jobs import start_data
    from .._classroom import download
    from .._grading.rubric import read_rubric
    from .._tournament.options import options_in
    from .._tournament.tournament import tournament as run

    marking = read_rubric(rubric)
    start = first_state(game, typed.pop("start", None), marking)
    typed = options_in(marking) | typed
    out = out or _folder_for(bots, [start_data(start), rounds], typed)
    is_class = len(bots) == 1 or (download.is_class(bots[0]) and not is_built_in(bots[0]))
    if not is_class and "layout" in marking.options:
        del typed["layout"]
    try:
        with open_cluster(typed.pop("scheduler", None)) as (executor, backlog):
            typed.setdefault("workers", backlog)
            results = run(
                start,
                bots[0] if is_class else bots,
                games,
                out=out,
                executor=executor,
                rubric=rubric,
                yardsticks=bots[1:] if is_class else (),
                rounds=rounds,
                anonymous=anonymous,
                output_bytes=output_bytes,
                **typed,
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. The same command goes on from here.", err=True)
        raise
    typer.echo(repr(results))
    typer.echo(printable(f"See {out / 'report.html'} and {out / 'standings.csv'}."), err=True)


def _folder_for(bots: list[str], game: object, typed: dict[str, Any]) -> Path:
    """Return a folder that is the same for the same entrants and rules, and else another."""
    passing = ("workers", "scheduler", "sandbox")
    rules = sorted((name, value) for name, value in typed.items() if name not in passing)
    basis = ascii([[os.path.normpath(bot) for bot in bots], game, rules])
    return Path(f"tournament-{hashlib.sha256(basis.encode()).hexdigest()[:6]}")
