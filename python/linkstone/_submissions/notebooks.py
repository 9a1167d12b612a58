"""Having a notebook run once, in a process of its own, and making a Python file of the result.

A process that runs `kernel.Kernel` is told one statement at a time. If a statement ends that
process, a new one starts from the top without it.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypedDict

from .._bots.faults import BotError
from .._system.terminal import counted
from .archives import inside, item_at, safe_name
from .files import FileStore, SubmissionError, check_size, write_files
from .modules import CHOSEN_BY_NOTEBOOK
from .replies import text_in, texts_in

if TYPE_CHECKING:
    from .submission import Submission

CARRIED = ".carried"  # The file of a notebook's result has this after the notebook's name.
MAX_STATEMENTS = 5000
STATEMENT_SECONDS = 30.0
STATEMENTS_IN_BUDGET = 5  # A whole notebook has the time of so many statements at their limit.

_HURRIED_SECONDS = 1.0  # For each statement after that, so that the definitions still run.
_MAX_RESTARTS = 10
_MAX_NOTES = 10

# Sends a command, and returns the reply that comes within so many seconds or raises `BotError`.
Ask = Callable[[dict[str, Any], float], dict[str, Any]]


@dataclass(frozen=True)
class NotebookRun:
    """What to run, and what to keep of it."""

    notebook: str
    module: str  # The Python file that will stand for it.
    holds_bot: bool
    keep: tuple[str, ...] | None  # Further names that are needed, or `None` for all.
    seconds: float = STATEMENT_SECONDS
    portable: bool = False  # The result must run on another Python.


class Report(TypedDict):
    """How a notebook's run went."""

    main: str  # The file that holds the bot.
    other_files: list[str]
    problem: str  # Why there is no bot.
    notes: list[str]
    missing: list[str]  # The modules that it could not import.
    failed: list[int]  # The statements that did not succeed.
    seconds: float
    replay_seconds: float


def supervise(
    run: NotebookRun, folder: Path, start: Callable[[], AbstractContextManager[Ask]]
) -> Report:
    """Run a notebook that lies in `folder`, and write its module there. `start` gives a kernel."""
    supervisor = _Supervisor(run)
    try:
        for _ in range(_MAX_RESTARTS):
            with start() as ask:
                if supervisor.run_through(ask):
                    supervisor.finish(ask)
                    break
        else:
            raise BotError("exit", f"ended its process {_MAX_RESTARTS} times")
        if not supervisor.why_replayed:
            with start() as ask:
                supervisor.verify(ask)
    except BotError as error:
        supervisor.report["problem"] = f"{run.notebook} {error.message}"
    try:
        # Through a link of its making, the notebook could have this process write anywhere.
        file = Path(os.path.realpath(folder)) / run.module
        if os.path.realpath(file.parent) != str(file.parent):
            raise NotADirectoryError
        file.unlink(missing_ok=True)
        file.write_text(supervisor.module(), encoding="utf-8")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError):
        supervisor.report["problem"] = f"{run.notebook} removed or locked its own folder"
    return supervisor.conclusion()


class _Supervisor:
    def __init__(self, run: NotebookRun) -> None:
        self._run, self._began = run, time.monotonic()
        self._fatal: dict[int, str] = {}  # The statements that cost a process or the time limit.
        self._ran: dict[int, float] = {}
        self._count = 0
        self._notes: list[str] = []
        self._choice: list[Any] = []
        self.why_replayed = ""
        self.report = Report(
            main=run.module,
            other_files=[],
            problem="",
            notes=[],
            missing=[],
            failed=[],
            seconds=0.0,
            replay_seconds=0.0,
        )

    def run_through(self, ask: Ask) -> bool:
        """Run the statements, and tell whether the process has lived through them."""
        run = self._run
        opened = ask({"open": run.notebook}, run.seconds)
        cells, skipped = opened.get("cells"), ", ".join(map(repr, texts_in(opened.get("skipped"))))
        if not isinstance(cells, list) or len(cells) > MAX_STATEMENTS:
            raise BotError("load", f"is too large: it may have {MAX_STATEMENTS:,} statements")
        self._ran, self._notes, self._count, stopped = {}, [], len(cells), None
        undefined = 0  # The statements that use a name which an earlier failure left undefined.
        if skipped:
            self._notes.append(f"In {run.notebook}, lines for IPython were skipped: {skipped}.")
        for number, cell in enumerate(cells):
            if number in self._fatal:
                self._notes.append(self._fatal[number])
            if number in self._fatal or cell == stopped:
                continue
            began, budget = time.monotonic(), run.seconds * STATEMENTS_IN_BUDGET
            if began - self._began > 2 * budget + STATEMENT_SECONDS:
                raise BotError("time", f"needs far more than the {budget:g} s that it may take")
            seconds = min(run.seconds, max(budget - (began - self._began), _HURRIED_SECONDS))
            where = f"In {run.notebook}, code cell {text_in(cell)}"
            slow = f"{where} was stopped after {seconds:.3g} s."
            try:
                # The kernel stops a statement itself, unless that is stuck. It waits up to twice
                # as long for one that a busy machine has kept off its core.
                reply = ask({"run": number, "seconds": seconds}, 2 * seconds + _HURRIED_SECONDS)
            except BotError as error:
                self._fatal[number] = slow if error.kind == "time" else f"{where} {error.message}."
                return False
            if reply.get("is_slow"):
                self._notes.append(self._fatal.setdefault(number, slow))
            elif "error" in reply:
                if reply.get("follows"):
                    undefined += 1
                else:
                    self._notes.append(f"{where}, {text_in(reply['error']).rstrip('.')}.")
                self.report["missing"] += texts_in(reply.get("missing"))
                stopped = None if reply.get("goes_on") else cell
            else:
                self._ran[number] = time.monotonic() - began
        if undefined:
            count = counted(undefined, "later statement")
            self._notes.append(f"In {run.notebook}, {count} then failed on an undefined name.")
        return True

    def finish(self, ask: Ask) -> None:
        """Have the kernel choose the bot, and store what the games need."""
        run, report = self._run, self.report
        if run.holds_bot:
            reply = ask({"choose": run.module}, run.seconds)
            report["main"] = text_in(reply.get("main"))
            report["other_files"] = texts_in(reply.get("other_files"))
            report["problem"] = text_in(reply.get("problem", ""))
            if "name" in reply:
                self._choice = [text_in(reply["name"]), tuple(texts_in(reply.get("passed_over")))]
        if run.portable:
            self.why_replayed = "a bundle must run on another Python"
            return
        keep = run.keep if run.keep is None else [*run.keep, *self._choice[:1]]
        try:
            self.why_replayed = text_in(ask({"carry": keep}, run.seconds).get("error", ""))
        except BotError as error:
            self.why_replayed = f"storing it {error.message}"

    def verify(self, ask: Ask) -> None:
        """See that what was stored opens in a new process."""
        try:
            reply = ask({"restore": self._run.notebook}, self._run.seconds)
            self.why_replayed = text_in(reply.get("error", ""))
        except BotError as error:
            self.why_replayed = f"restoring it {error.message}"

    def module(self) -> str:
        """Return the Python that gives a module what the notebook's run defined."""
        name = PurePosixPath(self._run.notebook).name
        call = f"replay(globals(), {name!a}, {[*self._ran]})"
        if not self.why_replayed:
            call = f"restore(globals(), {name!a})"
        return (
            f"from linkstone._submissions import kernel as __kernel__\n__kernel__.{call}\n"
            f"{CHOSEN_BY_NOTEBOOK} = {self._choice!a}\n"
        )

    def conclusion(self) -> Report:
        """Return the report."""
        report, notes = self.report, list(dict.fromkeys(self._notes))
        if len(notes) > _MAX_NOTES:
            notes[_MAX_NOTES - 1 :] = [f"{len(notes) - _MAX_NOTES + 1:,} more statements failed."]
        is_needed = report["main"] == self._run.module or self._run.keep != ()
        if self.why_replayed and is_needed and not report["problem"]:
            report["replay_seconds"] = sum(self._ran.values())
            notes.append(
                f"The cells of {self._run.notebook} that succeeded run again for each game, since "
                f"their result cannot be carried over: {self.why_replayed}."
            )
        report["notes"], report["missing"] = notes, sorted({*report["missing"]})[:100]
        report["failed"] = [number for number in range(self._count) if number not in self._ran]
        report["seconds"] = time.monotonic() - self._began
        return report


def files_after_run(folder: Path, store: FileStore) -> dict[str, Path]:
    """Store all that a folder holds once its notebooks have run."""
    members = inside(item_at(folder))
    carried = sum(member.size for member in members if member.name.endswith(CARRIED))
    try:
        check_size(0, carried)  # That has a limit of its own.
        check_size(len(members), sum(member.size for member in members) - carried)
        return {safe_name(member.parts): store.add(member.pieces()) for member in members}
    except SubmissionError as error:
        raise SubmissionError(f"after its notebook has run, {error}") from None


def take_result(
    submission: Submission, reports: Mapping[NotebookRun, Report], files: dict[str, Path]
) -> None:
    """Make a submission what the runs of its notebooks have left."""
    basis: list[object] = [submission.digest]
    for run, report in reports.items():
        # Installing a package makes another bot of the same notebook.
        basis += [run.notebook, submission.notebooks[run.notebook].name, report["failed"]]
        submission.notes += report["notes"]
        submission.missing += report["missing"]
        submission.slower_start += 2 * report["replay_seconds"]
        if run.holds_bot:
            submission.notebook, submission.main = run.notebook, report["main"]
            submission.other_files += report["other_files"]
            submission.problem = report["problem"] or None
            if submission.main not in files:
                submission.problem = submission.problem or f"{run.notebook} left no bot"
        elif report["problem"]:
            submission.notes.append(f"{report['problem']}.")
    submission.files = files
    submission.digest = hashlib.sha256(json.dumps(basis).encode()).hexdigest()[:16]


def run_notebook_here(submission: Submission, store: FileStore, portable: bool) -> None:
    """Run a trusted bot's notebook, which is its main file."""
    from .._system.child import Child, chunks
    from .._system.extras import require_processes
    from .._system.processes import python_command

    require_processes("to run a notebook")
    notebook, folder = submission.main, store.folder / "notebook"
    run = NotebookRun(notebook, submission.module_of(notebook), True, (), portable=portable)
    write_files(folder, submission.files | {notebook: submission.notebooks[notebook]})

    @contextmanager
    def start() -> Iterator[Ask]:
        child: Child[dict[str, Any]] = Child(
            python_command("_submissions.kernel", submission.import_root or "."),
            lambda pipe: map(json.loads, pipe),
            cwd=folder,
            on_errors=lambda pipe: all(chunks(pipe)),  # What its cells print.
        )

        def ask(command: dict[str, Any], seconds: float) -> dict[str, Any]:
            child.send(json.dumps(command).encode() + b"\n")
            try:
                if (reply := child.receive(seconds)) is None:
                    raise BotError("exit", "ended its process")
            except TimeoutError:
                raise BotError("time", f"took more than {seconds:g} s") from None
            return reply

        try:
            yield ask
        finally:
            child.end()

    report = supervise(run, folder, start)
    try:
        take_result(submission, {run: report}, files_after_run(folder, store))
    except SubmissionError as error:
        submission.problem = str(error)
