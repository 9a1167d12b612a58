"""`--verbose`, which every command takes, before or after its name."""

from __future__ import annotations

import functools
import inspect
import logging
from collections.abc import Callable
from typing import Annotated, Any

import typer

from .._system.terminal import printable
from .options import with_parameters


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(printable(self.format(record)), err=True)  # It quotes engines and bots.


_PRINTER = _Printer()
_PRINTER.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s", "%H:%M:%S"))


def _show_log(wanted: bool) -> None:
    if wanted:
        logging.getLogger("linkstone").setLevel(logging.DEBUG)
        logging.getLogger("linkstone").addHandler(_PRINTER)


Verbose = Annotated[
    bool,
    typer.Option(
        "--verbose", callback=_show_log, help="Log each GTP line, and each job of a tournament."
    ),
]


def with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option."""

    @functools.wraps(command)
    def with_option(*, verbose: bool, **arguments: Any) -> None:
        command(**arguments)

    flag = inspect.Parameter(
        "verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose
    )
    parameters = [*inspect.signature(command, eval_str=True).parameters.values(), flag]
    return with_parameters(with_option, parameters)
