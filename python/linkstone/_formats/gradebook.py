"""The standings as a spreadsheet: a tournament's `standings.csv`."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from .._records.conduct import conduct_of
from .._records.results import Results, Standing
from .._system.saving import write_file
from .._system.terminal import printable

_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_standings(results: Results, path: Path) -> None:
    """Write a row for each bot, best first."""
    header = [column.name for column in fields(Standing)]
    rows: list[list[Any]] = [[*header, "forfeit_wins", "mean_seconds", "max_seconds", "used"]]
    conduct = conduct_of(results)
    for standing in results.standings:
        name, *figures = astuple(standing)
        bot = conduct[name]
        times = f"{bot.mean_seconds:.4f}", f"{bot.max_seconds:.4f}"
        figures = [round(figure, 1) for figure in figures]
        rows.append([name, *figures, bot.forfeit_wins, *times, " ".join(sorted(bot.used))])
    write_sheet(path, rows)


def write_sheet(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file, in which every text stays text."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in rows)
    # Excel garbles accents without a byte order mark, but scripts trip over one.
    write_file(path, text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def as_cell(value: object) -> object:
    """Return a value as a spreadsheet must be given it, for a text to stay text."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.lstrip().startswith(_FORMULA_SIGNS)
    return "'" * is_formula + text  # Or a spreadsheet would run it.
