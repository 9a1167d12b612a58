"""The process that referees: it reads jobs, plays each between fresh bot processes, and answers.

It ends, with all that it started, as soon as the pipe from its owner closes. That happens even
when the owner is killed outright.
"""

from __future__ import annotations

import dataclasses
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
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .._bots.faults import BotError, Forfeit
from .._bots.seats import Seat
from .._errors import InputError
from .._games import state_from_data
from .._games.move_codes import decode_moves, encode_moves
from .._referee.session import Session
from .._submissions.files import PYTHON, FileStore, SubmissionError, is_code
from .._submissions.notebooks import Ask, files_after_run, supervise
from .._system import processes
from .._system.notes import users_traceback
from . import launching
from .checking import verdict_of
from .folders import game_folder, remove
from .jobs import ENGINE_PARTS, Job, Outcome, Program
from .process_seat import AllowanceError, ProcessSeat
from .proof import NoMeansError, Prover, line_for
from .sandbox.means import ENGINE_CONFINES, Means
from .sandbox.policy import no_sandbox_here, with_refusal
from .seat_setup import Setup, set_up
from .testing import run_tests

NO_FORK = "LINKSTONE_NO_FORK"

_SIGNS_OF_A_FULL_DISK = (os.strerror(errno.ENOSPC), "Disk quota exceeded")
_CLEARING_SECONDS = 0.5
_ROOM_BYTES = 1 << 18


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
        self._prover = Prover(self._start)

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
            outcome = self._attempt(job, scratch, means)
            trouble = str(outcome.get("forfeit") or outcome.get("reports") or "")
            if any(sign in trouble for sign in _SIGNS_OF_A_FULL_DISK):
                time.sleep(_CLEARING_SECONDS)  # It was full for a moment, by another game's doing.
                outcome = self._attempt(job, scratch, means)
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

    def _attempt(self, job: Job, scratch: Path, means: Means | None) -> Outcome:
        with game_folder(scratch) as folder:
            setups = {
                n: set_up(job, entry, folder / str(n), None if entry.program.is_trusted else means)
                for n, entry in job.entries.items()
            }
            if job.store:
                outcome = self._run_notebooks(job, setups[1])
            elif tests := next((setup for setup in setups.values() if setup.entry.tests), None):
                outcome = self._run_tests(tests)
            else:
                outcome = self._play(job, setups)
            if "forfeit" in outcome or any(r["notes"] for r in outcome.get("reports", ())):
                _require_room(folder)
            used = [_parts_used(setups[player]) if player in setups else [] for player in (1, 2)]
        if not means and not all(entry.program.is_trusted for entry in job.entries.values()):
            outcome["is_unconfined"] = True
        if any(used):
            outcome["used"] = used
        return outcome

    @contextmanager
    def _loaded(self, setup: Setup) -> Iterator[ProcessSeat]:
        """Give a process that plays no game, once it has loaded."""
        try:
            with closing(self._start(setup)) as process:
                process.new_game(None, ())
                yield process
        finally:
            self._sweep()

    def _run_tests(self, setup: Setup) -> Outcome:
        outcome: Outcome = {"moves": [], "seconds": [], "spent": [0.0, 0.0]}

        @contextmanager
        def start() -> Iterator[ProcessSeat]:
            left = setup.entry.allowance - outcome["spent"][0]
            entry = dataclasses.replace(setup.entry, allowance=left)
            with self._loaded(dataclasses.replace(setup, entry=entry)) as process:
                try:
                    yield process
                finally:
                    outcome["spent"][0] += round(process.spent, 4)

        try:
            outcome["tests"] = run_tests(start, setup.limits.seconds)
        except AllowanceError:
            outcome["is_cut"] = True
        except BotError as error:
            outcome["forfeit"] = _forfeit_of(error)
            _tidy_forfeit(outcome["forfeit"], setup)
        for test in outcome.get("tests", ()):
            test["message"] = _tidied(test["message"], setup)
            test["details"] = _tidied(test["details"], setup)
        return outcome

    def _run_notebooks(self, job: Job, setup: Setup) -> Outcome:
        @contextmanager
        def start() -> Iterator[Ask]:
            with self._loaded(setup) as process:
                yield process.request

        reports = [supervise(run, setup.folders.own, start) for run in setup.entry.notebooks]
        for report in reports:
            report["notes"] = [_tidied(note, setup) for note in report["notes"]]
            if setup.means:
                report["notes"] = list(map(with_refusal, report["notes"]))
        try:
            files = files_after_run(setup.folders.own, FileStore(job.store))
        except SubmissionError as error:
            _require_room(setup.folders.own.parent)
            return {"reports": reports, "files": {}, "too_large": str(error)}
        return {"reports": reports, "files": {name: path.name for name, path in files.items()}}

    def _play(self, job: Job, setups: dict[int, Setup]) -> Outcome:
        bots: dict[int, ProcessSeat] = {}
        with ExitStack() as cleanup:
            cleanup.callback(self._sweep)
            # Back to back, since after each fork the host must copy every page that it touches.
            for player, setup in setups.items():
                bots[player] = self._start(setup)
                cleanup.callback(bots[player].close)
            try:
                is_probe = any(entry.probe for entry in job.entries.values())
                outcome = _examine(bots[1], job.limits.seconds) if is_probe else _referee(job, bots)
            except AllowanceError:
                outcome = {"moves": [], "seconds": [], "is_cut": True}
            except Exception as error:
                if job.rules is not None:
                    raise
                lines = traceback.format_exception(type(error), error, users_traceback(error))
                return {"error": f"the game's own code failed in {job.label}:\n{''.join(lines)}"}
        outcome["spent"] = [round(bots[n].spent, 4) if n in bots else 0.0 for n in (1, 2)]
        if job.plies == 0:
            outcome["played"] = [_tidied(name, setups[1]) for name in bots[1].played]

        output = [_tidied(bots[n].output(), setups[n]) if n in bots else "" for n in (1, 2)]
        if any(output):
            outcome["output"] = output
        if forfeit := outcome.get("forfeit"):
            loser = forfeit["player"]
            _tidy_forfeit(forfeit, setups[loser])
            if fault := bots[loser].adapter_fault:
                outcome["adapter_fault"] = fault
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


def _tidied(text: str, setup: Setup) -> str:
    """Show the bot's files by the names that its author knows, in valid Unicode."""
    for own in (
        setup.folders.adapter,
        setup.folders.tests,
        setup.folders.temporary,
        setup.folders.own,
    ):
        text = text.replace(f"{own}{os.sep}", "").replace(str(own), ".")
    return text.encode(errors="backslashreplace").decode()


def _tidy_forfeit(forfeit: Forfeit, setup: Setup) -> None:
    forfeit["message"] = _tidied(forfeit["message"], setup)
    forfeit["traceback"] = _tidied(forfeit["traceback"], setup)


def _require_room(folder: Path) -> None:
    """Raise an `OSError` if the disk is full, since then any failure may be for that reason."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(_ROOM_BYTES))


def _parts_used(setup: Setup) -> list[str]:
    return [word for word in ENGINE_PARTS if os.path.lexists(setup.folders.used / word)]


def _examine(process: ProcessSeat, seconds: float) -> Outcome:
    outcome: Outcome = {"moves": [], "seconds": []}
    try:
        outcome["verdict"] = verdict_of(process, seconds)
    except BotError as error:
        outcome["forfeit"] = _forfeit_of(error)
    return outcome


def _forfeit_of(error: BotError) -> Forfeit:
    """Return the forfeit of a job that is no game."""
    return Forfeit(
        player=1, kind=error.kind, message=error.message, position="", traceback=error.traceback
    )


def _referee(job: Job, bots: dict[int, ProcessSeat]) -> Outcome:
    seats = [bots.get(player) or Seat("") for player in (1, 2)]
    start = pickle.loads(job.pickled_start) if job.rules is None else state_from_data(job.rules)
    session = Session(start, seats, job.limits.time, decode_moves(start, job.opening))
    if job.plies is None:
        session.run()
        session.finish()
    else:
        session.run(job.plies)
    record = session.record()
    outcome: Outcome = {
        "moves": encode_moves(start, session.moves),
        "seconds": [round(seconds, 4) for seconds in session.seconds],
    }
    if session.forfeit:
        outcome["forfeit"] = session.forfeit
    elif record.won_by and record.reason == "resignation":
        outcome["resigned"] = 3 - record.won_by
    return outcome
