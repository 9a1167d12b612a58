"""The `linkstone` command. Each subcommand is a function in a file of its own."""

from __future__ import annotations

from typing import Annotated

import typer

from .._native import __version__
from . import grade, gtp, play, review, solve, tournament

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    # Plain errors stay on one line, and nothing that a user typed is read as markup.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(play.play)
app.command()(solve.solve)
app.command()(review.review)
app.command()(tournament.tournament)
app.command()(grade.grade)
app.command()(gtp.gtp)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("linkstone", __version__)
        raise typer.Exit


@app.callback()
def _linkstone(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Connect Four, ConnectX and Hex, for people and bots."""


def main() -> None:
    """Run the command line."""
    app(prog_name="linkstone")
