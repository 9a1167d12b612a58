"""Getting jobs done: hosts that are kept warm, and executors that spread jobs over them."""

from __future__ import annotations

import itertools
import json
import math
import os
import pickle
import queue
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

from .._system import processes
from .._system.child import Child
from .._system.terminal import tell
from .jobs import Job, Outcome

K = TypeVar("K")

# How many jobs wait in an executor of unknown size.
DEFAULT_BACKLOG = 256

_ATTEMPTS = 2
_IDLE_SECONDS = 1.0
_SILENCE_SECONDS = 30.0
_STOP_SECONDS = 5.0
_WAKE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait that has no time limit.
_HOST_ENVIRONMENT = {
    # A set of strings then has one order in every process, so that seeded bots repeat.
    "PYTHONHASHSEED": "0",
    # A game has one core, and a host that forks must have one thread.
    **processes.ONE_THREAD,
}


class _Host:
    """The owner's end of a host process."""

    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="linkstone-")
        self._child: Child[Outcome] = Child(
            processes.python_command("_arena.host"),
            lambda pipe: map(json.loads, pipe),
            cwd=self._scratch,
            env={**os.environ, **_HOST_ENVIRONMENT},
        )

    def run(self, job: Job) -> Outcome | None:
        """Return the job's outcome, or `None` if the host has ended."""
        self._child.send(pickle.dumps(job))
        return self._child.receive()

    def stop(self) -> None:
        """End the host, in mid-game if need be."""
        self._child.send(pickle.dumps(None))
        self._child.end(_STOP_SECONDS)
        shutil.rmtree(self._scratch, ignore_errors=True)


class _Hosts:
    """A host for each thread that is running a job, kept for the next job."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Host] = []
        self._busy: set[_Host] = set()
        self._closed = False

    def run(self, job: Job) -> Outcome:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                host = self._idle.pop() if self._idle else _Host()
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
    """Run a job in any executor's worker."""
    return _worker_hosts().run(job)


class DeadlineError(Exception):
    """The time for all the jobs is up."""


class Runner(Protocol):
    """Runs jobs that come with a key each, and yields the outcomes as they finish."""

    def __call__(self, jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
        """Take from `jobs` no faster than the workers need them."""


@contextmanager
def open_runner(
    workers: int | None, executor: Executor | None, deadline: float = math.inf
) -> Iterator[Runner]:
    """Run up to `workers` jobs at a time: in `executor`, or else here, by default one a core.

    Jobs that run here raise `DeadlineError` once `time.monotonic()` passes `deadline`.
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
    hosts = _Hosts()
    with ThreadPoolExecutor(workers, "linkstone") as threads:
        dispatcher = _Dispatcher(threads, hosts.run, 2 * workers, deadline=deadline)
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
        deadline: float = math.inf,
    ) -> None:
        """After `patience` seconds in which no job ends, it says what it waits for."""
        self._patience, self._deadline = patience, deadline
        self._executor, self._run, self._backlog = executor, run, backlog
        self._pending: set[Future[Outcome]] = set()

    def run(self, jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
        waiting = iter(jobs)
        keys: dict[Future[Outcome], K] = {}
        finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        failure = None
        heard_at, patience = time.monotonic(), self._patience
        while True:
            for key, job in itertools.islice(waiting, self._backlog - len(keys)):
                future = self._executor.submit(self._run, job)
                self._pending.add(future)
                keys[future] = key
                future.add_done_callback(finished.put)
                if not finished.empty():  # An executor may run a job as it takes it.
                    break
            if not keys:
                break
            if time.monotonic() >= self._deadline:
                raise DeadlineError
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
            key = keys.pop(future)
            try:
                outcome = future.result()
            except ChildProcessError as error:
                failure = failure or error  # One such game must not cost the night's others.
            else:
                if "error" in outcome:
                    raise ValueError(outcome["error"])
                yield key, outcome
        if failure:
            raise failure

    def cancel(self) -> None:
        for future in self._pending:
            future.cancel()
