"""A job that checks a student's search: what its process does, and what its host makes of that."""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from xml.parsers import expat

from .._bots.faults import BotError
from .._submissions.modules import BotFile
from .._submissions.replies import text_in
from .jobs import Probe, Verdict
from .seat_setup import Setup

if TYPE_CHECKING:
    from .process_seat import ProcessSeat

# In characters. JSON writes one in at most 12 bytes, so the words always fit in a reply.
_MAX_LENGTHS = {"text": 1000, "tree": 3500, "doubt": 300}
_MAX_REPLY_BYTES = 60_000


def load_check(setup: Setup, probe: Probe) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """Load the main file, which need hold no bot, and return what answers the host."""
    from .. import checks
    from ..checks._stand_ins import needs_a_board, other_form, other_name

    program, own = setup.entry.program, setup.folders.own
    file = BotFile(own / program.source, own / (program.import_root or ""))
    function = getattr(file.module, probe.function, None)
    run = file.with_helpers(getattr(checks, probe.check))

    def answer(_: dict[str, Any]) -> dict[str, Any]:
        if callable(function):
            check = run(function)
            doubt = check._doubt or other_form(function, probe.check)
            if check._lacks:
                start = pickle.loads(setup.pickled_start)
                doubt = file.with_helpers(needs_a_board)(function, probe.check, check._lacks, start)
            return _reply(check, doubt)
        missing = f"has no function {probe.function}"
        if other := other_name(file.module, probe.function, probe.check, run):
            return {"doubt": f"{program.source} {missing}, but {other}"}
        raise BotError("load", f"{missing} in {program.source}")

    return answer


def _reply(check: Any, doubt: str) -> dict[str, Any]:
    from .._display.tree import diagram_svg

    text, _, tree = str(check).partition("\n\n")
    words = _words({"text": text, "tree": tree, "doubt": doubt})
    reply = {"score": check.score, **words}
    drawn = reply | {"svg": diagram_svg(check._diagram) if check._diagram else ""}
    return drawn if len(json.dumps(drawn)) <= _MAX_REPLY_BYTES else reply


def _words(reply: dict[str, Any]) -> dict[str, str]:
    return {key: text_in(reply.get(key), length) for key, length in _MAX_LENGTHS.items()}


def verdict_of(process: ProcessSeat, seconds: float) -> Verdict:
    """Have a process load its file and run the check."""
    process.new_game(None, ())
    reply = process.request({}, seconds, "for the check")
    score, words = reply.get("score", 0), _words(reply)
    return Verdict(
        score=float(score) if type(score) in (int, float) and 0 <= score <= 1 else 0.0,
        text=process.explained(words["text"]),
        tree=words["tree"],
        svg=_svg_in(reply.get("svg")),
        doubt=" ".join(words["doubt"].split()),
    )


def _svg_in(value: object) -> str:
    """Return a well-formed picture, or else none. It begins at its root, so it has no entities."""
    svg = text_in(value, _MAX_REPLY_BYTES)
    if not svg.startswith("<svg "):
        return ""
    try:
        expat.ParserCreate().Parse(svg, True)
    except expat.ExpatError:
        return ""
    return svg
