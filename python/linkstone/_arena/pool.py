"""Getting jobs done: hosts that are kept warm, and executors that spread jobs over them."""

from __future__ import annotations

import dataclasses
import itertools
import json
import logging
import math
import os
import pickle
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Protocol, TypeVar

from .._errors import InputError
from .._submissions.files import FileStore
from .._system import processes
from .._system.child import Child
from .._system.terminal import tell
from .folders import remove
from .jobs import Job, Outcome
from .sandbox.policy import plain_environment

K = TypeVar("K")

_log = logging.getLogger("linkstone.arena")

# How many jobs wait in an executor of unknown size.
DEFAULT_BACKLOG = 256

_ATTEMPTS = 2
_BACKLOG_BYTES = 128 << 20  # Jobs that wait in an executor hold their files in memory.
_IDLE_SECONDS = 1.0
_SILENCE_SECONDS = 30.0
_STOP_SECONDS = 5.0
_WAKE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait that has no time limit.


class _Host:
    """The owner's end of a host process."""

    def __init__(self, owners_scratch: Sequence[str]) -> None:
        self._scratch = tempfile.mkdtemp(prefix="linkstone-")
        plain = plain_environment()
        self._child: Child[Outcome] = Child(
            processes.python_command("_arena.host", *owners_scratch),
            lambda pipe: map(json.loads, pipe),
            cwd=self._scratch,
            # On Linux every bot inherits the memory that the host starts with.
            env=plain if sys.platform == "linux" else {**os.environ, **plain},
        )
        self._child.send(pickle.dumps({**os.environ, **plain}))

    def run(self, job: Job) -> Outcome | None:
        """Return the job's outcome, or `None` if the host has ended."""
        self._child.send(pickle.dumps(job))
        return self._child.receive()

    def stop(self) -> None:
        """End the host, in mid-game if need be."""
        self._child.send(pickle.dumps(None))
        self._child.end(_STOP_SECONDS)
        remove(self._scratch)


class _Hosts:
    """A host for each thread that is running a job, kept for the next job."""

    def __init__(self, *scratch: str) -> None:
        self._scratch, self._lock = scratch, threading.Lock()
        self._idle: list[_Host] = []
        self._busy: set[_Host] = set()
        self._closed = False

    def run(self, job: Job) -> Outcome:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                host = self._idle.pop() if self._idle else _Host(self._scratch)
                self._busy.add(host)
            outcome = None
            try:
                outcome = host.run(job)
            finally:
                with self._lock:
                    ours = host in self._busy  # Or else `close` has taken it.
                    self._busy.discard(host)
                    if ours and outcome is not None:
                        self._idle.append(host)
                if ours and outcome is None:
                    _log.info("The referee's process ended in %s", job.label)
                    host.stop()
            if outcome is not None:
                return outcome
        raise ChildProcessError(f"the referee's process ended {_ATTEMPTS} times in {job.label}")

    def stop_idle(self) -> None:
        with self._lock:
            hosts, self._idle = self._idle, []
        for host in hosts:
            host.stop()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._idle += self._busy
            self._busy.clear()
        self.stop_idle()


class _WorkerHosts(_Hosts):
    """The hosts in somebody else's worker, which is never told that a run is over."""

    _timer: threading.Timer | None = None

    def run(self, job: Job) -> Outcome:
        try:
            return super().run(job)
        finally:
            with self._lock:
                if self._timer:
                    self._timer.cancel()
                self._timer = threading.Timer(_IDLE_SECONDS, self.stop_idle)
                self._timer.daemon = True
                self._timer.start()


_hosts_by_process: dict[int, _WorkerHosts] = {}  # A forked worker inherits its parent's.


def _worker_hosts() -> _WorkerHosts:
    return _hosts_by_process.setdefault(os.getpid(), _WorkerHosts())


def play_game(job: Job) -> Outcome:
    """Run a job in any executor's worker, which may be on another machine."""
    if not job.store:
        return _worker_hosts().run(job)
    with closing(FileStore()) as store:
        outcome = _worker_hosts().run(dataclasses.replace(job, store=store.folder))
        outcome["contents"] = {file.name: file.read_bytes() for file in store.folder.iterdir()}
    return outcome


def _to_travel(job: Job) -> tuple[Job, int]:
    """Return a job that carries its files, and their size."""
    entries = {
        player: dataclasses.replace(
            entry,
            program=entry.program.with_contents(),
            tests=entry.tests and entry.tests.with_contents(),
        )
        for player, entry in job.entries.items()
    }
    return dataclasses.replace(job, entries=entries), sum(e.program.size for e in entries.values())


class Runner(Protocol):
    """Runs jobs that come with a key each, and yields the outcomes as they finish."""

    def __call__(self, jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
        """Take from `jobs` no faster than the workers need them."""


@contextmanager
def open_runner(
    workers: int | None, executor: Executor | None, store: FileStore, *, ahead: bool = True
) -> Iterator[Runner]:
    """Run up to `workers` jobs at a time: in `executor`, or else here, by default one a core.

    `store` has the bots' files. Without `ahead`, no job is made before a worker is free for it.
    """
    if executor is not None:
        dispatcher = _Dispatcher(executor, play_game, workers or DEFAULT_BACKLOG, _SILENCE_SECONDS)
        try:
            yield dispatcher.run
        finally:
            dispatcher.cancel()
            _worker_hosts().stop_idle()
        return
    workers = processes.count_workers(workers)
    hosts = _Hosts(str(store.folder))
    with ThreadPoolExecutor(workers, "linkstone") as threads:
        dispatcher = _Dispatcher(threads, hosts.run, (1 + ahead) * workers)
        try:
            yield dispatcher.run
        finally:
            dispatcher.cancel()
            hosts.close()


class _Dispatcher:
    def __init__(
        self,
        executor: Executor,
        run: Callable[[Job], Outcome],
        backlog: int,
        patience: float = math.inf,
    ) -> None:
        """After `patience` seconds in which no job ends, it says what it waits for."""
        self._patience = patience
        self._executor, self._run, self._backlog = executor, run, backlog
        self._pending: set[Future[Outcome]] = set()

    def run(self, jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
        waiting = iter(jobs)
        keys: dict[Future[Outcome], tuple[K, Job, int]] = {}
        finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        failure, carried = None, 0
        heard_at, patience = time.monotonic(), self._patience
        while True:
            is_heavy = carried > _BACKLOG_BYTES
            for key, job in itertools.islice(waiting, 0 if is_heavy else self._backlog - len(keys)):
                sent, size = _to_travel(job) if self._run is play_game else (job, 0)
                _log.debug("Sent %s", job.label)
                future = self._executor.submit(self._run, sent)
                self._pending.add(future)
                keys[future], carried = (key, job, size), carried + size
                future.add_done_callback(finished.put)
                # An executor may run a job as it takes it.
                if not finished.empty() or carried > _BACKLOG_BYTES:
                    break
            if not keys:
                break
            try:
                future = finished.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                if (silence := time.monotonic() - heard_at) > patience:
                    patience *= 2
                    tell(
                        f"No game has ended for {silence:.0f} s: waiting for the executor's "
                        f"workers, which have {len(keys):,} to play. Are they running?"
                    )
                continue
            heard_at = time.monotonic()
            self._pending.discard(future)
            key, job, size = keys.pop(future)
            carried -= size
            try:
                outcome = future.result()
            except ChildProcessError as error:
                failure = failure or error  # One such game must not cost the night's others.
            else:
                if "error" in outcome:
                    raise InputError(outcome["error"])
                if "machine_fault" in outcome:
                    raise OSError(outcome["machine_fault"])
                for content in outcome.pop("contents", {}).values():
                    FileStore(job.store).add([content])
                ending = outcome["forfeit"]["message"] if "forfeit" in outcome else "no forfeit"
                _log.debug("Finished %s: %s", job.label, ending)
                yield key, outcome
        if failure:
            raise failure

    def cancel(self) -> None:
        for future in self._pending:
            future.cancel()
