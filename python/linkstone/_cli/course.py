"""`linkstone course`: copy the course's notebooks out of the package."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from .._system.saving import write_file
from .._system.terminal import printable
from .errors import fail


def course(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where to put the notebooks. It may be new.")
    ],
    solutions: Annotated[
        bool,
        typer.Option("--solutions", help="Keep the answers, and add the teacher's notebook."),
    ] = False,
    wheel: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The .whl file from which a notebook installs linkstone where it is missing, as "
            "on Colab. Without this, such a notebook stops and tells the student to ask for it.",
        ),
    ] = None,
) -> None:
    """Copy the course's notebooks into a folder. A file that is already there is kept."""
    from .._course import notebooks

    if os.path.lexists(folder) and not folder.is_dir():
        fail(f"{folder} is not a folder: give a folder, or a new name")
    texts = notebooks(solutions, wheel=wheel)
    folder.mkdir(parents=True, exist_ok=True)
    kept = False
    for name, text in texts.items():
        file = folder / name
        if os.path.lexists(file):
            kept = True
            typer.echo(printable(f"Kept  {file}"))
        else:
            write_file(file, text)
            typer.echo(printable(f"Wrote {file}"))
    if kept:
        typer.echo("What was there is unchanged. For fresh copies, give another folder.")
    typer.echo("Open the notebooks in JupyterLab, or in any other editor of notebooks.")
