"""`outcomes.jsonl`: a line for each finished job of a marking, from which it resumes.

A line is `{"version": 1, "key": …, "linkstone": …, "outcome": …}`. The key is a digest of all that
the outcome depends on but for linkstone itself, which has its own. Lines that no job asks for any
more are passed over. Where a bot raised an error, "packages" is a digest of what was installed:
with other packages it gets another try.
"""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from .._arena.arena import Arena
from .._arena.jobs import Job, Outcome, start_data
from .._arena.pool import Runner
from .._system.journal import Journal, first_entry, open_journal
from .._system.release import packages_digest, release_digest

FILE_NAME = "outcomes.jsonl"
VERSION = 1

K = TypeVar("K")


class Store:
    """What this run and earlier ones found, by key. It stays on disk, whatever the class's size.

    Attributes:
        outdated: The keys that were asked for, and that only another linkstone has answered.
        old_keys: Those of the lines that do not say which linkstone wrote them.
    """

    def __init__(self, arena: Arena, journal: Journal) -> None:
        self._start_data, self._journal = start_data(arena.start), journal
        self._confinement = arena.confinement
        self._places: dict[str, int] = {}
        self._packages = packages_digest()
        self.outdated: set[str] = set()
        self.old_keys: set[str] = set()

    def key(self, *basis: object) -> str:
        """Return the key of something in this game that depends on `basis` alone."""
        text = json.dumps([self._start_data, *basis], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    def key_of(self, owner: str, job: Job) -> str:
        """Return the key of a student's job."""
        entries = [
            [player, entry.program.digest, entry.seed, entry.forbid]
            + ([entry.program.source, *dataclasses.astuple(entry.probe)] if entry.probe else [])
            + ([entry.tests.digest] if entry.tests else [])
            for player, entry in job.entries.items()
        ]
        limits = job.limits
        rules = [limits.seconds, limits.clock, limits.startup_seconds, limits.memory_mb]
        return self.key(owner, entries, rules, job.opening, job.plies)

    def get(self, key: str, *, is_position: bool = False) -> Any:
        """Return what is kept under a key, or `None`.

        Another linkstone had other opponents and checks. Only a plain answer to a position holds.
        """
        if key not in self._places:
            return None
        line = self._journal.at(self._places[key])
        if line.get("packages", self._packages) != self._packages:
            return None
        if not self._confinement.accepts(line["outcome"]):
            return None
        is_plain = is_position and not line["outcome"].keys() & {"forfeit", "used"}
        if is_plain or line.get("linkstone") == release_digest():
            return line["outcome"]
        self.outdated.add(key)
        return None

    def at(self, key: str) -> Any:
        """Return what `get` has accepted, or what was added."""
        return self._journal.at(self._places[key])["outcome"]

    def add(self, key: str, outcome: Mapping[str, Any]) -> None:
        """Keep something that JSON can hold."""
        line = {"version": VERSION, "key": key, "linkstone": release_digest(), "outcome": outcome}
        if outcome.get("forfeit", {}).get("message", "").startswith("raised"):
            line["packages"] = self._packages
        self._places[key] = self._journal.append(line)

    def keeping_successes(self, run: Runner) -> Runner:
        """Return a runner that repeats only what failed: a missing package may be there by now."""

        def run_missing(jobs: Iterable[tuple[K, Job]]) -> Iterator[tuple[K, Outcome]]:
            missing = []
            for name, job in jobs:
                key = self.key_of(job.label, job)
                if (outcome := self.get(key)) is None:
                    missing.append(((name, key), job))
                else:
                    yield name, outcome
            for (name, key), outcome in run(missing):
                if "forfeit" not in outcome or outcome["forfeit"]["kind"] == "forbidden":
                    self.add(key, outcome)
                yield name, outcome

        return run_missing

    def resume(self) -> None:
        """Read the file's lines."""
        for place, data in self._journal.entries():
            try:
                self._journal.require_version(data["version"], VERSION)
                _check(data["outcome"])
                self._places[data["key"]] = place
                if "linkstone" not in data:
                    self.old_keys.add(data["key"])
            except (TypeError, KeyError):
                raise self._journal.damage() from None


def _check(outcome: Any) -> None:
    """Raise a `KeyError` or `TypeError` unless this is a job's outcome or a review of a loss."""
    if "turning_point" not in outcome and len(outcome["moves"]) != len(outcome["seconds"]):
        raise TypeError


def has_old_lines(out: Path) -> bool:
    """Tell whether a folder's outcomes begin with one of `Store.old_keys`."""
    first = first_entry(out / FILE_NAME)
    return isinstance(first, dict) and "linkstone" not in first


@contextmanager
def open_store(out: Path, arena: Arena) -> Iterator[Store]:
    """Give the store in the folder `out`, which no other run can use meanwhile."""
    with open_journal(out / FILE_NAME, "marking") as journal:
        store = Store(arena, journal)
        store.resume()
        yield store
