"""How a command fails: with one message, and a traceback only for a bug of ours."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, cast

import typer

from .._bots.seats import Seat
from .._bots.sources import BotSource
from .._errors import InputError, InputTypeError, MissingExtraError
from .._loaded import BOT_MODULE_PREFIX
from .._submissions.loader import make_seat
from .._system.terminal import printable

BAD_USAGE = 2
OUR_BUG = 70  # EX_SOFTWARE, in sysexits.h.


def fail(message: str, status: int = BAD_USAGE) -> NoReturn:
    """Print the message as an error and exit."""
    typer.echo("Error: " + "\n".join(map(printable, message.splitlines())), err=True)
    raise typer.Exit(status)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Report the library's complaints about arguments and files. It surrounds every command."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, and Typer ends quietly.
    except (ChildProcessError, MemoryError) as error:
        fail(str(error) or "out of memory", status=1)
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (InputError, InputTypeError, MissingExtraError) as error:
        fail(str(error))
    except (typer.Exit, typer.Abort, typer.BadParameter, EOFError):
        raise
    except Exception as error:
        if _users_line(error):  # As in a teacher's own rules.
            fail(describe(error))
        traceback.print_exc()
        fail("this is a bug in linkstone: please report the lines above", status=OUR_BUG)


def seat_or_fail(source: BotSource, name: str | None = None, seed: int | None = None) -> Seat:
    """Seat a built-in bot or a file's. A file that cannot load is bad usage."""
    try:
        return make_seat(source, name, seed)
    except Exception as error:
        if isinstance(error, OSError | InputError | InputTypeError) and not _users_line(error):
            raise
        fail(f"{os.fspath(cast(str, source))} cannot load: {describe(error)}")


def variant_or_fail(file: Path) -> Any:
    """Return the `start` that a teacher's file defines."""
    if not file.is_file():
        fail(f"{file} is not a file: give a Python file that defines start")
    sys.path.append(str(file.absolute().parent))
    try:
        # Under a name that is no module's, its classes travel to the bots by value.
        members = runpy.run_path(str(file), run_name=f"{BOT_MODULE_PREFIX}rules")
    except (Exception, SystemExit) as error:
        fail(f"{file} cannot load: {describe(error)}")
    if "start" not in members:
        fail(f"{file} must define start, the first state of the game, as in start = MyGame()")
    return members["start"]


def describe(error: BaseException) -> str:
    """Return an exception from a user's code, with the line that raised it."""
    if isinstance(error, InputError | InputTypeError) and not _users_line(error):
        return str(error)
    return _users_line(error) + "".join(traceback.format_exception_only(error)).strip()


def _users_line(error: BaseException) -> str:
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").startswith(BOT_MODULE_PREFIX):
            return f"{Path(frame.f_code.co_filename).name}, line {line}: "
    return ""
