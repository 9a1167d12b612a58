"""The marks without a rubric. `benches/marks.py` measures what they pay, and how steadily."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .difficulty import GRADED_TOPICS
from .options import GAMES, LADDER, POSITIONS
from .puzzles import THREAT_TOPICS, USUAL_TOPICS, PuzzleSource, can_be_solved

POINTS = 100.0

# A smaller board has too few positions for another seed to ask new ones, and on a larger one they
# take too long to find.
_GRADED_CELLS = range(36, 122)


class Topic(NamedTuple):
    positions: int
    weight: float  # In the points that the games leave.


class Scheme(NamedTuple):
    """The games, and the topics that share the other points."""

    ladder: tuple[str, ...]
    games: int
    games_points: float
    topics: dict[str, Topic]
    is_balanced: bool = False  # With so few games, none may be lost by its opening.


# A game takes about ten of the bot's moves and gives one result, where a position takes one.
BY_POSITIONS = Scheme(
    ("level3", "level5"),
    4,
    6.0,
    dict.fromkeys(THREAT_TOPICS, Topic(12, 7.0)) | dict.fromkeys(GRADED_TOPICS, Topic(66, 20.0)),
    is_balanced=True,
)
BY_GAMES = Scheme(LADDER, GAMES, 60.0, dict.fromkeys(USUAL_TOPICS, Topic(POSITIONS, 1.0)))


def scheme_for(start: Any) -> Scheme:
    """Mark by positions where the game has them in every grade. No seed changes the choice."""
    is_fit = can_be_solved(start) and math.prod(start.shape) in _GRADED_CELLS
    is_graded = is_fit and all(map(PuzzleSource(start, 0).is_common, GRADED_TOPICS))
    return BY_POSITIONS if is_graded else BY_GAMES
