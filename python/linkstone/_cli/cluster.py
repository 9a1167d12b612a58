"""The Dask cluster of `--scheduler`."""

from __future__ import annotations

import importlib
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from typing import Any

import typer

from .._system.extras import needing_extra
from .errors import fail

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 2


@contextmanager
def open_cluster(address: str | None) -> Iterator[tuple[Executor | None, int | None]]:
    """Give a Dask cluster's executor, and how many games keep it busy."""
    if address is None:
        yield None, None
        return
    with needing_extra("dask", "--scheduler"):
        distributed = importlib.import_module("distributed")
    from .._arena.pool import DEFAULT_BACKLOG

    # A lost connection would be logged with a traceback for each waiting game.
    for name in ("distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        distributed.comm.resolve_address(address)  # A client chokes on a malformed one.
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        fail(f"cannot reach a Dask scheduler at {address}: {error}")
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            typer.echo("The cluster has no workers yet: waiting for one.", err=True)
        done = threading.Event()
        threading.Thread(
            target=_watch_workers, args=(client, threads > 0, done), daemon=True
        ).start()
        try:
            yield client.get_executor(pure=False), max(DEFAULT_BACKLOG, 2 * threads)
        except (distributed.KilledWorker, CancelledError) as error:
            cause = str(error) or "the scheduler has dropped the games"
            fail(f"{cause}. The games in --out are kept for the next run.", status=1)
        finally:
            done.set()


def _watch_workers(client: Any, had_workers: bool, done: threading.Event) -> None:
    """Say when the last worker has gone: Dask then keeps the games waiting, without a word."""
    with suppress(Exception):  # A lost scheduler is reported through the games.
        while not done.wait(_WATCH_SECONDS):
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                typer.echo("The cluster has no workers left: waiting for one to join.", err=True)
            elif has_workers and not had_workers:
                typer.echo("A worker has joined.", err=True)
            had_workers = has_workers
