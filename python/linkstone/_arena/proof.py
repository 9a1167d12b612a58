"""In a host: finding a means of confinement that holds on this machine."""

from __future__ import annotations

import dataclasses
import platform
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from .._bots.faults import BotError
from .._errors import LinkstoneError
from .._submissions.files import listed
from .folders import game_folder
from .jobs import Entry, Job, Program
from .process_seat import ProcessSeat
from .sandbox.means import Means, NotConfinedError, candidates
from .sandbox.policy import REFUSAL, Policy, further_imports
from .sandbox.probe import bait_in
from .seat_setup import Setup, set_up

_PROBE_SECONDS = 60.0


class NoMeansError(LinkstoneError):
    """This machine cannot confine a bot. The message follows the word "since"."""


class Prover:
    """Lets no bot be confined by a means that has not held the probe. `start` starts a bot."""

    def __init__(self, start: Callable[[Setup], ProcessSeat]) -> None:
        self._start = start
        self._proved: dict[Policy, Means] = {}

    def means_for(self, policy: Policy, job: Job, scratch: Path) -> Means:
        """Return the first means that holds, or raise `NoMeansError`."""
        if policy in self._proved:
            return self._proved[policy]
        failures = []
        for kind in candidates():
            means = kind(policy.readable(scratch))
            if not (failure := self._failure_of(means, job, scratch)):
                means.close_off(policy)
                return self._proved.setdefault(policy, means)
            failures.append(failure)
        system = f"{platform.system()} on {platform.machine()}"
        raise NoMeansError("; and then ".join(failures) or f"linkstone has none for {system}")

    def _failure_of(self, means: Means, job: Job, scratch: Path) -> str:
        limits = dataclasses.replace(job.limits, startup_seconds=_PROBE_SECONDS, memory_mb=None)
        with game_folder(scratch) as folder, bait_in(folder) as bait:
            setup = set_up(job, Entry(Program(""), 0), folder / "1", means)
            try:
                probe = self._start(dataclasses.replace(setup, limits=limits, bait=bait))
                with closing(probe):
                    probe.new_game(None, ())
                    deeds = probe.request({}, _PROBE_SECONDS)["escapes"]
            except BotError as error:
                return f"a probe could not do its work, but {error.message.removesuffix(REFUSAL)}"
            except (NotConfinedError, FileNotFoundError) as error:
                return str(error)
        return f"a probe got out, and {listed(deeds, 10)}" if deeds else ""


def line_for(means: Means, policy: Policy) -> str:
    """Return what to tell the user."""
    further = [*policy.share, *further_imports()]
    also = f" It may also read {listed(further)}." if further else ""
    return f"Sandbox ({means.name}): {means.promise}.{also}"
