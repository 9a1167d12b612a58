"""Playing a bundle under Kaggle's rules, each seat in a new Python that has no linkstone."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from ... import _native
from ..._bots.kaggle import ACT_SECONDS, OVERAGE_SECONDS
from ..._bots.limit import Limit
from ..._errors import InvalidMoveError, LinkstoneError
from ..._records.record import Record
from ..._referee.session import Session
from ..._submissions.files import write_files
from ..._submissions.loader import make_seat
from ..._submissions.unpacking import ENGINE_FOLDER
from ..._system.child import Child, chunks
from . import stand_in
from .archive import MAIN

# Kaggle accepts a submission once it has played itself. `None` is the bundle.
_PAIRINGS = {
    "against itself": (None, None),
    "moving first against easy": (None, "easy"),
    "moving second against easy": ("easy", None),
}


class TrialError(LinkstoneError):
    """The bundle would fail on Kaggle. The message says how."""


class TriedEpisode(NamedTuple):
    """An episode that the bundle has played to its end."""

    title: str
    record: Record[Any]
    players: list[int]  # Those that the bundle played.
    packages: set[str]  # What it imported from this machine, beyond the standard library.


def try_bundle(files: dict[str, bytes], with_own_engine: bool) -> Iterator[TriedEpisode]:
    """Yield each episode as it ends, or raise `TrialError`.

    Without `with_own_engine`, this machine's compiled module takes the place of the bundle's.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "agent").resolve()
        write_files(folder, files)
        if not with_own_engine:
            package = folder / ENGINE_FOLDER / "linkstone"
            (package / "_native.abi3.so").unlink()
            shutil.copy(_native.__file__, package)
        script = shutil.copy(stand_in.__file__, scratch)  # Away from our other modules.
        for title, bots in _PAIRINGS.items():
            try:
                yield _episode(title, bots, script, folder)
            except (TrialError, InvalidMoveError) as error:
                raise TrialError(f"{title}:\n{error}") from None


def _episode(title: str, bots: tuple[str | None, ...], script: str, folder: Path) -> TriedEpisode:
    with ExitStack() as stack:
        machines = {
            player: stack.enter_context(closing(_Machine(script, folder)))
            for player, bot in enumerate(bots, 1)
            if bot is None
        }
        seats = [make_seat(bot or machines[player], seed=0) for player, bot in enumerate(bots, 1)]
        session = Session(_native.Connect4(), seats, Limit(ACT_SECONDS, OVERAGE_SECONDS))
        session.run()
    record = session.record()
    if record.reason == "forfeit":
        raise TrialError(f"It {record.info['forfeit']['message']}.")
    packages = {name for machine in machines.values() for name in machine.packages}
    return TriedEpisode(title, record, list(machines), packages)


class _Machine:
    """An agent that passes each observation on to the bundle, in a process of its own."""

    name = "bundle"

    def __init__(self, script: str, folder: Path) -> None:
        self.packages: list[str] = []
        # -E leaves out PYTHONPATH, whose modules Kaggle would not have.
        self._child = Child(
            [sys.executable, "-E", script, folder / MAIN, folder / ENGINE_FOLDER],
            lambda pipe: map(json.loads, pipe),
            cwd=folder.parent,
            on_errors=lambda pipe: deque(chunks(pipe), maxlen=0),
        )
        self.close = self._child.end
        self._child.receive()  # Python's own start is not on the bot's clock.

    def __call__(self, obs: Any, config: Any) -> Any:
        self._child.send(json.dumps([obs, config]).encode() + b"\n")
        try:
            reply = self._child.receive(config.actTimeout + obs.remainingOverageTime)
        except TimeoutError:
            raise TrialError(
                f"It ran out of time: Kaggle allows {ACT_SECONDS:g} s for each move, "
                f"and {OVERAGE_SECONDS:g} s more for the whole episode."
            ) from None
        if reply is None:
            status = self._child.exit_code(ACT_SECONDS)
            raise TrialError(f"Its Python ended, with the status {status}.")
        if "error" in reply:
            raise TrialError(reply["error"])
        self.packages = reply["packages"]
        return reply["move"]
