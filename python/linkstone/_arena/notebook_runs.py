"""Running the submissions' notebooks as jobs, and keeping the results for a later run.

`notebooks/` in a results' folder has the files that they left, under their hashes, and a JSON
report of each run. That has the releases of linkstone and Python in its name, as its version.
"""

from __future__ import annotations

import dataclasses
import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .._submissions.files import FileStore
from .._submissions.notebooks import NotebookRun, take_result
from .._submissions.submission import Submission
from .._system.progress import progress_bar
from .._system.release import packages_digest, release_digest
from .._system.saving import write_file
from .jobs import Entry, Job, Outcome
from .pool import Runner

FOLDER_NAME = "notebooks"
MAX_NOTEBOOKS = 5  # That run for one submission.

Wanted = Mapping[str, tuple[str, ...] | None]  # By notebook: some names, or `None` for all.


def run_notebooks(
    jobs: Mapping[str, tuple[Submission, Job]],
    wanted: Mapping[str, Wanted],
    run: Runner,
    store: FileStore,
    out: Path | None,
) -> Iterator[str]:
    """Make each submission what its notebooks leave, and yield its name. Its job is any of its."""
    folder = out / FOLDER_NAME if out else store.folder
    missing, packages = {}, packages_digest()
    for name, (submission, any_job) in jobs.items():
        if job := _job(submission, any_job, wanted.get(name, {}), folder):
            if outcome := _kept(job, packages):
                _take(submission, job, outcome)
                yield name
            else:
                missing[name] = job
    if not missing:
        return
    folder.mkdir(exist_ok=True)
    with progress_bar("Running notebooks", len(missing)) as advance:
        for name, outcome in run(missing.items()):
            write_file(_report_file(missing[name]), json.dumps({**outcome, "packages": packages}))
            _take(jobs[name][0], missing[name], outcome)
            yield name
            advance()


def _job(submission: Submission, job: Job, wanted: Wanted, folder: Path) -> Job | None:
    program, runs = job.entries[1].program, []
    for notebook in sorted(submission.notebooks, key=lambda name: (name == submission.main, name)):
        holds_bot = notebook == submission.main
        keep = None if program.adapter else wanted.get(notebook, ())
        if holds_bot or keep != ():
            module, seconds = submission.module_of(notebook), job.limits.startup_seconds
            runs.append(NotebookRun(notebook, module, holds_bot, keep, seconds))
    if not runs:
        return None
    if left_out := runs[:-MAX_NOTEBOOKS]:
        submission.notes.append(
            f"Only {MAX_NOTEBOOKS} notebooks run, and not {left_out[0].notebook}."
        )
    runs = runs[-MAX_NOTEBOOKS:]
    files = submission.files | {run.notebook: submission.notebooks[run.notebook] for run in runs}
    # A trial match against a built-in opponent is no forbidden use.
    entry = Entry(dataclasses.replace(program, source="", files=files), 0, notebooks=tuple(runs))
    return dataclasses.replace(job, entries={1: entry}, store=folder.absolute())


def _report_file(job: Job) -> Path:
    entry = job.entries[1]
    files = sorted((name, Path(str(path)).name) for name, path in entry.program.files.items())
    basis = [release_digest(), sys.version, entry.program.digest, files, job.limits.memory_mb]
    key = hashlib.sha256(ascii([basis, entry.notebooks, bool(job.sandbox)]).encode()).hexdigest()[
        :24
    ]
    assert job.store
    return job.store / f"{key}.json"


def _kept(job: Job, packages: str) -> Outcome | None:
    """Return an earlier run's outcome, unless what has been installed since may mend a failure."""
    file = _report_file(job)
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads(file.read_bytes())
        outcome: Outcome = stored
        if stored["packages"] != packages and any(each["failed"] for each in outcome["reports"]):
            return None
        missing = {name for report in outcome["reports"] for name in report["missing"]}
        is_whole = all(file.with_name(name).is_file() for name in outcome["files"].values())
        if is_whole and not any(name.isidentifier() and find_spec(name) for name in missing):
            return outcome
    return None


def _take(submission: Submission, job: Job, outcome: Outcome) -> None:
    assert job.store
    reports = dict(zip(job.entries[1].notebooks, outcome["reports"], strict=True))
    take_result(submission, reports, {n: job.store / kept for n, kept in outcome["files"].items()})
    submission.trial_uses = outcome.get("used", [[]])[0]
    if "too_large" in outcome:
        submission.problem = outcome["too_large"]
