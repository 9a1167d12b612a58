"""What a tournament hands out: `standings.csv` and `report.html`."""

from __future__ import annotations

import csv
import math
from collections import defaultdict
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path
from typing import Any

from .._display import games, markup, pages
from .._native import Connect4, HexState
from .._record import Record
from .._results import Results, Standing
from .._terminal import printable
from .arena import Arena
from .jobs import Forfeit

_FORMULA_SIGNS = ("=", "+", "-", "@")
_CAUSES_SHOWN = 5  # For each bot. Its other forfeits are counted, and are among the replays.
_MAX_BOTS_WITH_SCORES = 30
_CELL = 36
_NAME_LENGTH = 20
_SHADES = 4  # On either side of an even score.
_EVEN = "#3b4a7a"

# For a row's bot against a column's: its points, and the games that they played.
_Scores = dict[tuple[int, int], tuple[float, int]]


def write_standings(results: Results, path: Path) -> None:
    """Write a row for each bot, best first."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(column.name for column in fields(Standing))
        for standing in results.standings:
            name, *figures = astuple(standing)
            name = printable(name)
            if name.lstrip().startswith(_FORMULA_SIGNS):
                name = "'" + name  # Or a spreadsheet would run it.
            writer.writerow([name, *(round(figure, 1) for figure in figures)])


def write_report(results: Results, arena: Arena, path: Path) -> None:
    """Write one page that needs no other file."""
    standings = results.standings
    ranks = {standing.name: rank for rank, standing in enumerate(standings)}
    low = math.floor(min(standing.low for standing in standings) / 100) * 100
    high = math.ceil(max(standing.high for standing in standings) / 100) * 100
    step = 100 * math.ceil((high - low) / 700)
    page = pages.render(
        "_arena/report.html",
        title=describe_game(arena.start),
        limits=arena.limits,
        game_count=len(results.records),
        standings=standings,
        percent=lambda rating: round(100 * (rating - low) / (high - low), 2),
        ticks=[tick for tick in range(low, high + 1, 100) if (tick - 1500) % step == 0],
        cross_table=_cross_table(list(ranks), _scores(results.records, ranks)),
        cell=_CELL,
        troubles=_troubles(results.records, ranks, arena.failures),
        causes_shown=_CAUSES_SHOWN,
        names=list(ranks),
        board=games.board_data(arena.start),
        replays=_replays(results.records, ranks),
    )
    path.write_text(page, encoding="utf-8")


def describe_game(start: Any) -> str:
    """Return a game's name with its size."""
    if isinstance(start, Connect4):
        return "Connect Four"
    if isinstance(start, HexState):
        return f"Hex, {start.size}×{start.size}" + " with the swap rule" * start.swap
    rows, columns = start.shape
    return f"ConnectX, {rows} rows, {columns} columns, {start.num_to_win} to win"


def _scores(records: list[Record[Any]], ranks: dict[str, int]) -> _Scores:
    scores: _Scores = {}
    for record in records:
        first, second = (ranks[name] for name in record.players)
        points = {1: 1.0, None: 0.5, 2: 0.0}[record.won_by]
        for pair, gain in (((first, second), points), ((second, first), 1 - points)):
            total, count = scores.get(pair, (0.0, 0))
            scores[pair] = total + gain, count + 1
    return scores


def _cross_table(names: list[str], scores: _Scores) -> str:
    """Draw the cells of each colour as one path: 40,000 elements would make the page slow."""
    side, detailed = len(names) * _CELL, len(names) <= _MAX_BOTS_WITH_SCORES
    inset = 1 if detailed else 0
    width = _CELL - 2 * inset
    paths: defaultdict[str, list[str]] = defaultdict(list)
    labels = []
    for (row, column), (points, count) in scores.items():
        lead = round((2 * points / count - 1) * _SHADES) / _SHADES
        colour = markup.blend(_EVEN, markup.GOOD if lead > 0 else markup.BAD, abs(lead))
        x, y = column * _CELL, row * _CELL
        paths[colour].append(f"M{x + inset} {y + inset}h{width}v{width}h-{width}z")
        if detailed:
            words = f"{points:g}".replace(".5", "½").removeprefix("0") or "0"
            middle = x + _CELL / 2, y + _CELL / 2
            labels.append(markup.text(*middle, words, 13, fill=markup.ink_on(colour)))
    # A large table is shown shrunk, so it labels fewer bots, and in larger letters.
    every = 1 if detailed else 5 * math.ceil(len(names) / 100)
    size = 14 if detailed else side / 60
    longest = min(max(map(len, names)), _NAME_LENGTH) if detailed else 0
    left, top = size * (3.5 + 0.7 * longest), size * 2.5
    for rank, name in enumerate(names, 1):
        if rank == 1 or rank % every == 0:
            middle_of_cell = (rank - 0.5) * _CELL
            words = f"{markup.shorten(name, _NAME_LENGTH)}\u2002{rank}" if detailed else str(rank)
            labels.append(markup.text(-size / 2, middle_of_cell, words, size, text_anchor="end"))
            labels.append(markup.text(middle_of_cell, -size, rank, size, fill=markup.MUTED))
    cells = [markup.tag("path", d="".join(path), fill=colour) for colour, path in paths.items()]
    grid = markup.tag(
        "g", "".join(cells + labels), id="cells", transform=f"translate({left} {top})"
    )
    label = "The points that each row's bot took from each column's"
    scale = 1 if detailed else 900 / side
    return markup.document(grid, left + side + size, top + side + size, label, scale)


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
        if forfeit := record.info.get("forfeit"):
            seat = forfeit["player"] - 1
            trouble = troubles[record.players[seat]]
            if forfeit["message"] not in trouble.causes:
                trouble.causes[forfeit["message"]] = _Cause(
                    forfeit,
                    opponent=record.players[1 - seat],
                    position=position_code(record.start, record.moves),
                    output=record.info.get("output", ["", ""])[seat],
                )
            trouble.causes[forfeit["message"]].count += 1
            trouble.count += 1
    return [troubles[name] for name in sorted(troubles, key=str.casefold) if troubles[name].causes]


def position_code(start: Any, moves: tuple[int, ...]) -> str:
    """Return the Python that makes a position, for a bot's author to try their bot on."""
    names = " ".join(map(start.move_name, moves))
    return f'{start!r}.after_moves("{names}")' if moves else repr(start)


def _replays(records: list[Record[Any]], ranks: dict[str, int]) -> list[list[list[object]]]:
    """Return the games by first player, so that the page need parse only two bots' at a time."""
    blocks: list[list[list[object]]] = [[] for _ in ranks]
    for record in records:
        first, second = (ranks[name] for name in record.players)
        data = games.game_data(record)
        game = [second, record.won_by or 0, data["steps"], data["line"]]
        if record.reason in ("forfeit", "resignation"):
            forfeit = record.info.get("forfeit", {"kind": "", "message": "resigned"})
            game.append("could not load" if forfeit["kind"] == "load" else forfeit["message"])
        blocks[first].append(game)
    return blocks
