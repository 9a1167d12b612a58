"""The ways in which a bot can lose a game without finishing it."""

from __future__ import annotations

from typing import TypedDict

from .._errors import LinkstoneError

# The kinds of forfeit, each in words that follow a bot's name.
CAUSES = {
    "load": "its code did not run",
    "time": "ran out of time",
    "memory": "ran out of memory",
    "disk": "wrote too much",
    "processes": "started too many processes",
    "exception": "raised an exception",
    "move": "returned something that is no legal move",
    "exit": "ended its process",
    "forbidden": "used a forbidden part of linkstone",
}


class Forfeit(TypedDict):
    """Why a bot forfeited, as a record's `info["forfeit"]` has it."""

    player: int
    kind: str
    message: str
    position: str
    traceback: str


class BotError(LinkstoneError):
    """A bot has done something that costs it the game. A `Session` records the forfeit."""

    def __init__(self, kind: str, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.kind, self.message, self.traceback = kind, message, traceback
