"""The process that referees: it reads jobs, plays each between fresh bot processes, and answers.

It ends, with all that it started, as soon as the pipe from its owner closes. That happens even
when the owner is killed outright.
"""

from __future__ import annotations

import errno
import io
import json
import os
import pickle
import platform
import queue
import select
import shutil
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import BinaryIO

from .._errors import InputError
from .._submissions.files import PYTHON, is_code
from .._system import processes
from . import launching
from .folders import remove
from .job_worker import JobWorker
from .jobs import Job, Outcome, Program
from .process_seat import ProcessSeat
from .proof import NoMeansError, Prover, line_for
from .sandbox.means import ENGINE_CONFINES
from .sandbox.policy import no_sandbox_here
from .seat_setup import Setup

NO_FORK = "LINKSTONE_NO_FORK"

_SIGNS_OF_A_FULL_DISK = (os.strerror(errno.ENOSPC), "Disk quota exceeded")
_CLEARING_SECONDS = 0.5


def main() -> None:
    """Serve jobs from the standard pipes, using the working directory as scratch space.

    The environment comes before the first job. The arguments are folders of the owner's, to remove
    if that is killed.
    """
    scratch = Path.cwd()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as cleanup:
        cleanup.callback(remove, scratch)
        cleanup.callback(os.chdir, scratch.parent)
        host = _Host()
        if sys.platform == "linux" and not os.environ.get(NO_FORK):
            host = cleanup.enter_context(closing(_ForkingHost()))
        incoming, outgoing = processes.take_standard_pipes()
        with suppress(BrokenPipeError, EOFError), outgoing:
            os.environ.update(pickle.load(incoming))
            host.listen(incoming)
            while job := host.next_job():
                outgoing.write(json.dumps(host.run(job, scratch)).encode() + b"\n")
                outgoing.flush()


def _read_job(incoming: BinaryIO) -> Job | None:
    try:
        job: Job | None = pickle.load(incoming)
    except (EOFError, pickle.UnpicklingError):  # The owner was killed, and could not clear up.
        for folder in sys.argv[1:]:
            shutil.rmtree(folder, ignore_errors=True)
        return None
    return job


class _Host:
    """Starts a new Python for each bot, which works everywhere."""

    def __init__(self) -> None:
        self._prover, self._worker = Prover(self._start), JobWorker(self._start, self._sweep)

    def listen(self, incoming: BinaryIO) -> None:
        """Take jobs from this pipe."""
        if sys.platform == "win32":
            processes.take_descendants_along()
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[incoming], daemon=True).start()

    def _listen(self, incoming: BinaryIO) -> None:
        while job := _read_job(incoming):
            self._jobs.put(job)
        self._jobs.put(None)

    def next_job(self) -> Job | None:
        return self._jobs.get()

    def _keep_going(self) -> None:
        # Jobs come one at a time, so any news in mid-game is the end.
        if not self._jobs.empty():
            sys.exit()

    def _start(self, setup: Setup) -> ProcessSeat:
        return launching.SpawnedSeat(setup, self._keep_going)

    def _sweep(self) -> None:
        """End what the bots' own `close` could not find."""

    def run(self, job: Job, scratch: Path) -> Outcome:
        """Return a job's outcome, or the fault of this machine, which is nobody's forfeit."""
        try:
            means = self._prover.means_for(job.sandbox, job, scratch) if job.sandbox else None
            if means and job.sandbox and not job.entries:
                return {"confined": line_for(means, job.sandbox)}
            outcome = self._worker.attempt(job, scratch, means)
            trouble = str(outcome.get("forfeit") or outcome.get("reports") or "")
            if any(sign in trouble for sign in _SIGNS_OF_A_FULL_DISK):
                time.sleep(_CLEARING_SECONDS)  # It was full for a moment, by another game's doing.
                outcome = self._worker.attempt(job, scratch, means)
        except NoMeansError as error:
            if not job.entries:
                return {"unconfined": str(error)}
            # The run was proved on another machine of its cluster.
            return {"error": f"on the worker {platform.node()}, {no_sandbox_here(str(error))}"}
        except InputError as error:
            return {"error": str(error)}
        except OSError as error:
            return {
                "machine_fault": f"{error.strerror or error} in {error.filename or scratch.parent}"
                f", during {job.label}. Nobody is charged for it. If the disk is full, make room "
                "or set TMPDIR, or take out a bot that writes without end"
            }
        return outcome


if sys.platform == "linux":
    from .forker import Forker

    class _ForkingHost(_Host):
        """Has each bot forked, which is far quicker."""

        def __init__(self) -> None:
            super().__init__()
            self._forkers = [Forker(), *([Forker(is_filtered=True)] if ENGINE_CONFINES else [])]

        def close(self) -> None:
            for forker in reversed(self._forkers):  # The later has a copy of the earlier's line.
                forker.close()

        def listen(self, incoming: BinaryIO) -> None:
            self._incoming = incoming

        def next_job(self) -> Job | None:
            return _read_job(self._incoming)

        def _keep_going(self) -> None:
            if select.select([self._incoming], [], [], 0)[0]:
                _read_job(self._incoming)
                sys.exit()

        def _start(self, setup: Setup) -> ProcessSeat:
            forker = self._forkers[bool(setup.means and setup.means.is_supervised)]
            # Importing numpy takes as long as several games, but every fork then costs more.
            if not forker.has_numpy and _mentions_numpy(setup.entry.program):
                forker.import_numpy()
            return launching.ForkedSeat(setup, self._keep_going, forker)

        def _sweep(self) -> None:
            for forker in self._forkers:
                forker.end_orphans()


def _mentions_numpy(program: Program) -> bool:
    for name, content in [(PYTHON, program.pickled), *program.files.items()]:
        if is_code(name):
            with io.BytesIO(content) if isinstance(content, bytes) else open(content, "rb") as file:
                if b"numpy" in file.read(1 << 20):
                    return True
    return False
