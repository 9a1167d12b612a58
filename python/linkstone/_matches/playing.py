"""The choice between playing in this process and in workers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .._records.record import Record
from .._system.extras import HAS_PROCESSES, require_processes
from .._system.terminal import tell
from .table import Game, Table

# A worker may import a user's module that starts a match. Its workers would do the same, for ever.
is_in_worker = False


def play_all(
    table: Table, games: Iterable[Game], workers: int | None, take: Callable[[Record[Any]], object]
) -> None:
    """Give the games' records to `take` in order, until it returns something true.

    `workers=None` takes every core if it can, and otherwise plays here.
    """
    if workers != 1 and not is_in_worker and (workers or HAS_PROCESSES):
        require_processes("for more than one worker")
        from .._system.processes import count_workers
        from .pool import pack, play_in_workers

        if (count := count_workers(workers)) > 1:
            try:
                packed = pack(table)
            except TypeError as error:
                if workers:
                    raise
                tell(f"Playing on one core, since {error}.")
            else:
                play_in_workers(table.start, packed, games, count, take)
                return
    for game in games:
        if take(table.play(game)):
            return
