"""Worker processes, which play batches of a match's games.

They are started afresh on every system and are sent the bots by value, so that neither a notebook
nor a script without a main guard is ever run again. Unlike a tournament's, they contain nothing:
a bot's error ends the match, as it does in one process.
"""

from __future__ import annotations

import itertools
import os
import pickle
import queue
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Any

from .._errors import InputTypeError
from .._games.move_codes import decode_moves, encode_moves
from .._records.record import Record
from .._system import processes
from .._system.by_value import pickle_for_bot
from .._system.child import Child
from .table import Game, Table
from .worker import Reply, Setup

_BATCH_SECONDS = 0.05  # Quick games travel in batches, or the messages would cost more than they.
_LARGEST_BATCH = 500
_BATCHES_AHEAD = 16  # For each worker: how far the others may get beyond one slow game.
_EXIT_SECONDS = 2.0
_WAKE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait that has no time limit.


def pack(table: Table) -> Setup:
    """Return what a worker needs to make the same table, or raise a `TypeError`."""
    try:
        # One pickle, so that a class which the game and a bot share stays one class.
        pickled = pickle_for_bot((table.start, table.bots, table.limit))
    except Exception as error:
        raise InputTypeError(
            f"the bots or the game cannot be sent to another process ({type(error).__name__}: "
            f"{error}): give the bot as a file, or use workers=1"
        ) from None
    return Setup([os.path.abspath(entry) for entry in sys.path], pickled)


def play_in_workers(
    start: Any,
    setup: Setup,
    games: Iterable[Game],
    count: int,
    take: Callable[[Record[Any]], object],
) -> None:
    """Do as `play_all` does, whichever game ends first, and leave no process behind."""
    waiting, size = iter(games), 1
    replies: queue.SimpleQueue[tuple[_Worker, Reply | None]] = queue.SimpleQueue()
    finished: dict[int, tuple[list[Game], Reply]] = {}
    sent = given = 0
    with ExitStack() as workers:
        idle: list[_Worker] = []
        started = 0
        batch = list(itertools.islice(waiting, size))
        while batch or given < sent:
            if batch and (idle or started < count) and sent - given < _BATCHES_AHEAD * count:
                if not idle:
                    idle.append(worker := _Worker(replies))
                    workers.callback(worker.stop)
                    worker.send(setup)
                    started += 1
                idle.pop().play(start, sent, batch)
                sent += 1
                batch = list(itertools.islice(waiting, size))
            elif given in finished:
                if _hand_over(start, *finished.pop(given), take):
                    return
                given += 1
            else:
                with suppress(queue.Empty):
                    worker, reply = replies.get(timeout=_WAKE_SECONDS)
                    if reply is None:
                        raise worker.loss()
                    finished[worker.number] = worker.batch, reply
                    worker.batch = []
                    idle.append(worker)
                    fitting = int(_BATCH_SECONDS * len(reply.games) / max(reply.seconds, 1e-6))
                    size = max(1, min(fitting, 2 * size, _LARGEST_BATCH))


def _hand_over(
    start: Any, batch: list[Game], reply: Reply, take: Callable[[Record[Any]], object]
) -> bool:
    """Pass on a batch's records, and then its error. Tell whether `take` has had enough."""
    print(reply.printed, end="")
    print(reply.complaints, end="", file=sys.stderr)
    for (fixture, _), (codes, won_by, reason, info) in zip(batch, reply.games, strict=False):
        moves = decode_moves(start, codes)
        if take(Record(start, moves, fixture.players, won_by=won_by, reason=reason, info=info)):
            return True
    if reply.failure:
        reply.failure.raise_here()
    return False


class _Worker:
    """The owner's end of a worker. Its replies go to a queue, and `None` when it has ended."""

    def __init__(self, replies: queue.SimpleQueue[tuple[_Worker, Reply | None]]) -> None:
        self.number = 0
        self.batch: list[Game] = []
        self._child: Child[Reply] = Child(
            processes.python_command("_matches.worker"),
            lambda pipe: map(pickle.load, itertools.repeat(pipe)),
            env={**processes.ONE_THREAD, **os.environ},
            on_message=lambda reply: replies.put((self, reply)),
        )
        try:
            self._dismiss_guard = processes.take_along(self._child.pid)
        except BaseException:
            self._child.end()
            raise

    def play(self, start: Any, number: int, batch: list[Game]) -> None:
        self.number, self.batch = number, batch
        self.send(
            [
                (fixture._replace(opening=tuple(encode_moves(start, fixture.opening))), seeds)
                for fixture, seeds in batch
            ]
        )

    def send(self, message: object) -> None:
        self._child.send(pickle.dumps(message))

    def loss(self) -> ChildProcessError:
        """Return the error for a worker that has ended unasked."""
        status = self._child.exit_code(_EXIT_SECONDS)
        game = f" in a game of {' vs '.join(self.batch[0][0].players)}" if self.batch else ""
        return ChildProcessError(
            f"a worker's process ended with status {status}{game}: "
            "a bot may have crashed it, or used up the memory"
        )

    def stop(self) -> None:
        """End the worker and all that it has started, in mid-game if need be."""
        if not self.batch:  # Let it close its bots' files.
            self.send(None)
        try:
            self._child.end(0 if self.batch else _EXIT_SECONDS)
        finally:
            self._dismiss_guard()
