"""A worker's process: it makes the owner's table, and plays each batch of games that it is sent."""

from __future__ import annotations

import io
import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any, BinaryIO, NamedTuple

from .._games.move_codes import MoveCode, decode_moves, encode_moves
from .._records.record import Reason
from .._system import processes
from . import playing
from .failures import Failure
from .table import Game, Table

# The moves, the winner, the reason and the `info`. The owner makes the record from its own start.
Played = tuple[list[MoveCode], int | None, Reason, dict[str, Any]]


class Setup(NamedTuple):
    """The first message to a worker. Batches follow, and `None` is the last."""

    import_path: list[str]
    table: bytes


class Reply(NamedTuple):
    """A batch's games up to the first failure, and what the bots wrote to each stream."""

    games: list[Played]
    seconds: float
    printed: str
    complaints: str
    failure: Failure | None


def main() -> None:
    """Serve the owner until it says stop, or ends."""
    incoming, outgoing = processes.take_standard_pipes()
    if sys.platform == "win32":
        processes.take_descendants_along()
    playing.is_in_worker = True
    setup: Setup = pickle.load(incoming)
    sys.path[:] = setup.import_path
    batches: queue.SimpleQueue[list[Game] | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, batches), daemon=True).start()
    table = None
    # The same two streams throughout, since a bot's logger may keep hold of one.
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as complaints:
        while batch := batches.get():
            games, failure, began = [], None, time.perf_counter()
            try:
                table = table or Table(*pickle.loads(setup.table))
                for game in batch:
                    games.append(_play(table, game))
            except BaseException as error:
                failure = Failure.of(error)
            seconds = time.perf_counter() - began
            pickle.dump(Reply(games, seconds, _take(printed), _take(complaints), failure), outgoing)
            outgoing.flush()


def _play(table: Table, game: Game) -> Played:
    fixture, seeds = game
    opening = tuple(decode_moves(table.start, fixture.opening))
    record = table.play((fixture._replace(opening=opening), seeds))
    return encode_moves(table.start, record.moves), record.won_by, record.reason, record.info


def _take(stream: io.StringIO) -> str:
    text = stream.getvalue()
    stream.seek(0)
    stream.truncate()
    return text


def _listen(incoming: BinaryIO, batches: queue.SimpleQueue[list[Game] | None]) -> None:
    """Pass the batches on. If the owner is killed, end at once, whatever a bot is doing."""
    with suppress(Exception):
        while batch := pickle.load(incoming):
            batches.put(batch)
        batches.put(None)
        return
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
