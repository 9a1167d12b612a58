"""In a host: doing one job, whatever its kind, and making an outcome of it."""

from __future__ import annotations

import dataclasses
import os
import pickle
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .._bots.faults import BotError, Forfeit
from .._bots.seats import Seat
from .._games import state_from_data
from .._games.move_codes import decode_moves, encode_moves
from .._referee.session import Session
from .._submissions.files import FileStore, SubmissionError
from .._submissions.notebooks import Ask, files_after_run, supervise
from .._system.notes import users_traceback
from .checking import verdict_of
from .folders import game_folder
from .jobs import ENGINE_PARTS, Job, Outcome
from .process_seat import AllowanceError, ProcessSeat
from .sandbox.means import Means
from .sandbox.policy import with_refusal
from .seat_setup import Setup, set_up
from .testing import run_tests

_ROOM_BYTES = 1 << 18


class JobWorker:
    """`start` starts a bot's process, and `sweep` ends all that bots have left running."""

    def __init__(self, start: Callable[[Setup], ProcessSeat], sweep: Callable[[], None]) -> None:
        self._start, self._sweep = start, sweep

    def attempt(self, job: Job, scratch: Path, means: Means | None) -> Outcome:
        """Return the outcome. An `OSError` is the machine's fault."""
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
            # Both start before either is waited for.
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
