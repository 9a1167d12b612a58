"""Results as one page: a tournament's `report.html`."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from .._bots.faults import Forfeit
from .._errors import InputError
from .._games import title_of
from .._games.states import position_code
from .._native import BaseState
from .._records.conduct import conduct_of
from .._records.record import Record, listed_info
from .._records.results import Results
from .._system.saving import write_file
from . import games, pages
from .cross_table import CELL, cross_table_svg

_CAUSES_SHOWN = 5  # For each bot. Its other forfeits are counted, and are among the replays.


def write_report(
    results: Results,
    path: Path,
    title: str = "",
    conditions: str = "",
    failures: dict[str, Forfeit] | None = None,
    skipped: dict[str, str] | None = None,
) -> None:
    """Write one page that needs no other file.

    `conditions` ends the sentence that counts the bots and the games. `failures` are the bots
    that cannot load, and `skipped` says why some files did not play.
    """
    standings = results.standings
    records = [record for record in results.records if record.reason != "unfinished"]
    if len(standings) < 2 or any(len(record.players) != 2 for record in records):
        raise InputError(
            f"cannot save as {path}: the page needs games for two, and at least two players. "
            "Save these results as .csv or .jsonl"
        )
    titles = {title} if title else {title_of(record._start) for record in records}
    ranks = {standing.name: rank for rank, standing in enumerate(standings)}
    low = math.floor(min(standing.low for standing in standings) / 100) * 100
    high = math.ceil(max(standing.high for standing in standings) / 100) * 100
    step = 100 * math.ceil((high - low) / 700)
    boards, replays = _replays(records, ranks)
    page = pages.render(
        "_display/report.html",
        title=titles.pop() if len(titles) == 1 else "Results",
        conditions=conditions,
        game_count=len(records),
        standings=standings,
        conduct=conduct_of(results),
        percent=lambda rating: round(100 * (rating - low) / (high - low), 2),
        ticks=[tick for tick in range(low, high + 1, 100) if (tick - 1500) % step == 0],
        cross_table=cross_table_svg(records, ranks),
        cell=CELL,
        troubles=_troubles(records, ranks, failures or {}),
        skipped=skipped,
        causes_shown=_CAUSES_SHOWN,
        names=list(ranks),
        boards=boards,
        replays=replays,
    )
    write_file(path, page)


@dataclass
class _Cause:
    """The forfeits of one bot that have one message, with the first as their example."""

    forfeit: Forfeit
    count: int = 0
    opponent: str = ""
    position: str = ""  # As code that makes it.
    output: str = ""


@dataclass
class _Trouble:
    name: str
    count: int = 0
    causes: dict[str, _Cause] = field(default_factory=dict)


def _troubles(
    records: list[Record[Any]], ranks: dict[str, int], failures: dict[str, Forfeit]
) -> list[_Trouble]:
    troubles = {name: _Trouble(name) for name in ranks}
    for name, failure in failures.items():
        troubles[name].causes[failure["message"]] = _Cause(failure)
    for record in records:
        if forfeit := _forfeit(record):
            seat = forfeit["player"] - 1
            trouble = troubles[record.players[seat]]
            if forfeit["message"] not in trouble.causes:
                trouble.causes[forfeit["message"]] = _Cause(
                    forfeit,
                    opponent=record.players[1 - seat],
                    position=position_code(record.start, record.moves),
                    output="".join(listed_info(record, "output", str)[seat : seat + 1]),
                )
            trouble.causes[forfeit["message"]].count += 1
            trouble.count += 1
    return [troubles[name] for name in sorted(troubles, key=str.casefold) if troubles[name].causes]


def _forfeit(record: Record[Any]) -> Forfeit | None:
    """Return why the game was forfeited, if it was. One from a file may not say."""
    if record.reason != "forfeit":
        return None
    told = record.info.get("forfeit")
    forfeit: Any = {"kind": "", "message": "forfeited", "position": "", "traceback": ""}
    if isinstance(told, dict):
        forfeit |= {name: told[name] for name in forfeit if isinstance(told.get(name), str)}
    return cast(Forfeit, forfeit | {"player": 1 if record.won_by == 2 else 2})


def _replays(
    records: list[Record[Any]], ranks: dict[str, int]
) -> tuple[list[dict[str, Any]], list[list[list[object]]]]:
    """Return the distinct starts, and the games that refer to them.

    The games go by first player, so that the page finds a pair's quickly.
    """
    boards: list[dict[str, Any]] = []
    board_numbers: dict[str, int] = {}
    blocks: list[list[list[object]]] = [[] for _ in ranks]
    for record in records:
        start = record._start
        key = repr(start) if isinstance(start, BaseState) else games.as_text(start)
        if (board := board_numbers.setdefault(key, len(boards))) == len(boards):
            boards.append(games.board_data(start))
        first, second = (ranks[name] for name in record.players)
        data = games.game_data(record)
        game = [second, record.won_by or 0, data["steps"], data["line"], data["opening"], board]
        if forfeit := _forfeit(record):
            game.append("could not load" if forfeit["kind"] == "load" else forfeit["message"])
        elif record.reason == "resignation":
            game.append("resigned")
        blocks[first].append(game)
    return boards, blocks
