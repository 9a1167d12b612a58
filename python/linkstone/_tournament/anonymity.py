"""A tournament's results with nothing in them that tells who wrote a bot."""

from __future__ import annotations

import html
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from .._bots.faults import CAUSES, Forfeit
from .._records.record import Record
from .._records.results import Results
from .._system.saving import write_file
from .aliases import Aliases

_MARKER = "ANONYMOUS.txt"
_MARKER_TEXT = (
    "While this file is here, linkstone leaves names and code out of report.html. "
    "The other files have them. (Version 1)\n"
)


def is_anonymous(folder: Path, asked: bool | None, names: Collection[str]) -> bool:
    """Tell whether the report is to be anonymous: as `asked`, or else as it was. Remember that."""
    marker = folder / _MARKER
    if asked is None:
        asked = marker.exists() or _shows_aliases(folder, names)
    if asked:
        write_file(marker, _MARKER_TEXT)
    else:
        marker.unlink(missing_ok=True)
    return asked


def _shows_aliases(folder: Path, names: Collection[str]) -> bool:
    """Tell a folder that has lost its marker, or is from before it and called bots by rank."""
    report = folder / "report.html"
    page = report.read_text("utf-8", "replace") if report.is_file() else ""
    shown = {*map(html.unescape, re.findall(r'<a [^<>]*title="([^"]*)">', page))} - {*names}
    is_by_rank = any(re.fullmatch(r"Bot \d+", name) for name in shown)
    return is_by_rank or bool(shown and shown & Aliases(folder).given())


def anonymised(results: Results, hidden: Mapping[str, str]) -> Results:
    """Call the `hidden` bots by their aliases, and drop whatever any bot said."""
    aliases = {each.name: hidden.get(each.name, each.name) for each in results.standings}
    records = [_anonymised(record, aliases) for record in results.records]
    # The games, and tied bots, are in the order of the class list, which would give names away.
    records.sort(key=lambda record: record.players)
    return Results(records, sorted(aliases.values()))


def _anonymised(record: Record[Any], aliases: dict[str, str]) -> Record[Any]:
    info: dict[str, Any] = {
        key: record.info[key] for key in ("opening_plies", "seconds") if key in record.info
    }
    if forfeit := record.info.get("forfeit"):
        # Its own message and traceback may quote a student's code, files or name.
        message = CAUSES.get(forfeit["kind"], "forfeited")
        info["forfeit"] = Forfeit(
            player=forfeit["player"],
            kind=forfeit["kind"],
            message=message,
            position="",
            traceback="",
        )
    players = tuple(aliases[name] for name in record.players)
    copy: Record[Any] = Record.__new__(Record)
    return copy._fill(
        record._start, record.moves, players, record._final, record.won_by, record.reason, info
    )
