"""The marks without a rubric. `benches/marks.py` measures what they pay, and how steadily."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .difficulty import GRADED_TOPICS
from .options import GAMES, LADDER, POSITIONS
from .puzzles import THREAT_TOPICS, USUAL_TOPICS, PuzzleSource, can_be_solved

POINTS = 100.0

_FEWEST_CELLS = 36  # A smaller board has too few positions for another seed to ask new ones.
_TRIAL_POSITIONS = 3


class Topic(NamedTuple):
    positions: int
    weight: float  # In the points that the games leave.


class Scheme(NamedTuple):
    """The games, and the topics that share the other points."""

    ladder: tuple[str, ...]
    games: int
    games_points: float
    topics: dict[str, Topic]


# A game takes about ten of the bot's moves and gives one result, where a position takes one.
BY_POSITIONS = Scheme(
    ("level2", "level4", "level6"),
    4,
    12.0,
    dict.fromkeys(THREAT_TOPICS, Topic(20, 6.0)) | dict.fromkeys(GRADED_TOPICS, Topic(60, 19.0)),
)
BY_GAMES = Scheme(LADDER, GAMES, 60.0, dict.fromkeys(USUAL_TOPICS, Topic(POSITIONS, 1.0)))


def scheme_for(start: Any) -> Scheme:
    """Mark by positions where the game has them in every grade. No seed changes the choice."""
    if not can_be_solved(start) or math.prod(start.shape) < _FEWEST_CELLS:
        return BY_GAMES
    source = PuzzleSource(start, 0)
    is_graded = all(
        len(source.draw(topic, _TRIAL_POSITIONS)) == _TRIAL_POSITIONS for topic in GRADED_TOPICS
    )
    return BY_POSITIONS if is_graded else BY_GAMES
