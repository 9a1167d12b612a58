"""A job that checks a student's search: what its process does, and what its host makes of that."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._bots.faults import BotError
from .._submissions.modules import BotFile
from .._submissions.replies import text_in
from .jobs import Probe, Verdict
from .seat_setup import Setup

if TYPE_CHECKING:
    from .process_seat import ProcessSeat

_MAX_VERDICT_LENGTH = 5000


def load_check(setup: Setup, probe: Probe) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """Load the main file, which need hold no bot, and return what answers the host."""
    from .. import checks

    program, own = setup.entry.program, setup.folders.own
    file = BotFile(own / program.source, own / (program.import_root or ""))
    function = getattr(file.module, probe.function, None)
    if not callable(function):
        raise BotError("load", f"has no function {probe.function} in {program.source}")

    def answer(_: dict[str, Any]) -> dict[str, Any]:
        check = file.with_helpers(getattr(checks, probe.check))(function)
        return {"passed": check.passed, "text": str(check)[:_MAX_VERDICT_LENGTH]}

    return answer


def verdict_of(process: ProcessSeat, seconds: float) -> Verdict:
    """Have a process load its file and run the check."""
    process.new_game(None, ())
    reply = process.request({}, seconds, "for the check")
    text = process.explained(text_in(reply.get("text"), _MAX_VERDICT_LENGTH))
    return Verdict(passed=reply.get("passed") is True, text=text)
