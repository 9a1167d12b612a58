"""The options of marking. `grade`'s arguments, the flags and a rubric's keys all set these."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import SupportsIndex

from .._arena.options import ArenaOptions, DownloadOptions, option
from .._bots.sources import Bots

# For a rubric's part that leaves them open.
LADDER = ("random", "easy", "medium", "hard")
GAMES = 10
POSITIONS = 20
MAX_GAMES = 10_000
MAX_POSITIONS = 200


@dataclass(frozen=True)
class MarkingOptions(ArenaOptions):
    """What marks one submission, as it was given."""

    ladder: Bots | None = option(
        list[str],
        "BOT",
        "An opponent; repeat for more. [default: level3 and level5, or where games carry "
        f"the mark {', '.join(LADDER)}]",
    )
    games: SupportsIndex | None = option(
        int,
        "N",
        f"The games against each opponent. [default: 4, or {GAMES} where games carry the mark]",
    )
    positions: SupportsIndex | None = option(
        int,
        "N",
        f"The positions of each topic. [default: 12 to 66, or {POSITIONS} in a rubric's part]",
    )
    total_seconds: float | None = option(
        float, "TIME", "The time for a whole submission. The rest scores 0."
    )


@dataclass(frozen=True)
class ClassOptions(MarkingOptions, DownloadOptions):
    """What marks a whole class."""

    roster: Path | None = option(Path, "FILE", "A gradebook in CSV, to be filled in as upload.csv.")
    column: str | None = option(str, "NAME", "The roster's column to fill.")
    late_penalty: float = option(
        float, "PERCENT", "The per cent of its mark that late work loses.", 0.0
    )
    overwrite: bool = option(
        bool, "", "Replace the marks in the roster's column that somebody else wrote.", False
    )
