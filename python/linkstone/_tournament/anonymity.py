"""A tournament's results with nothing in them that tells who wrote a bot."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from .._bots.faults import CAUSES, Forfeit
from .._records.record import Record
from .._records.results import Results
from .._system.saving import write_file

_MARKER = "ANONYMOUS.txt"
_MARKER_TEXT = (
    "While this file is here, linkstone leaves names and code out of report.html. "
    "The other files have them. (Version 1)\n"
)


def is_anonymous(folder: Path, asked: bool | None, names: Collection[str]) -> bool:
    """Tell whether the report is to be anonymous: as `asked`, or else as it was. Remember that."""
    marker, report = folder / _MARKER, folder / "report.html"
    if asked is None:
        # A folder from before the marker shows it only by the aliases in its report.
        page = report.read_text("utf-8", "replace") if report.is_file() else ""
        asked = marker.exists() or bool({*re.findall(r'title="(Bot \d+)">', page)} - {*names})
    if asked:
        write_file(marker, _MARKER_TEXT)
    else:
        marker.unlink(missing_ok=True)
    return asked


def anonymised(results: Results, public: Collection[str]) -> Results:
    """Call each bot that is not `public` by its rank, and drop whatever it said."""
    aliases = {}
    for rank, standing in enumerate(results.standings, 1):
        choices = (f"Bot {rank}" + "'" * primes for primes in itertools.count())
        free = next(alias for alias in choices if alias not in public)
        aliases[standing.name] = standing.name if standing.name in public else free
    records = [_anonymised(record, aliases) for record in results.records]
    # The order of the games follows the class list, so it would give the names away.
    records.sort(key=lambda record: record.players)
    return Results(records, aliases.values())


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
