"""`linkstone gtp`: a bot as a Hex engine."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from typing import Annotated

import typer

from .._bots.gtp_lines import log_line, read_lines
from .._bots.limit import checked_limit
from .._formats.gtp_server import GtpServer
from .._native import HexState
from .errors import fail, seat_or_fail
from .options import BOT_HELP, Clock, GameName, Seconds, Seed, Size, Swap

_HEX = GameName("hex")


def gtp(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=f"One of {BOT_HELP}.")] = "expert",
    game: Annotated[GameName, typer.Option(case_sensitive=False, hidden=True)] = _HEX,
    size: Size = None,
    swap: Swap = False,
    seconds: Seconds = None,
    clock: Clock = None,
    seed: Seed = None,
) -> None:
    """Serve a bot as a Hex engine, for HexGui or any GTP controller.

    In HexGui, add this command line as a new program. What the bot prints goes to standard error.
    """
    if game is not _HEX:
        fail(f"gtp serves only Hex, not {game.value}")
    commands, replies = sys.stdin.buffer, sys.stdout
    # The protocol has both streams to itself, whatever the bot prints or asks.
    stdin, sys.stdin = sys.stdin, io.StringIO()
    try:
        with redirect_stdout(sys.stderr):
            start = HexState(11 if size is None else size, swap=swap)
            server = GtpServer(seat_or_fail(bot, seed=seed), start, checked_limit(seconds, clock))
            for reply in server.replies(_logged(read_lines(commands))):
                for line in reply.splitlines():
                    log_line("to the controller", line)
                print(reply, end="", file=replies, flush=True)
    finally:
        sys.stdin = stdin


def _logged(commands: Iterable[str]) -> Iterator[str]:
    for command in commands:
        log_line("from the controller", command)
        yield command
