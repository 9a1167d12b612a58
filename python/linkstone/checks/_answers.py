"""Reading what a search returns: a value, a move, or a pair of them in either order."""

from __future__ import annotations

import math
import numbers
from typing import Any

from ._trees import as_move


def as_number(answer: Any) -> float | None:
    """Return the float that an answer stands for, or `None` if it is no number."""
    if isinstance(answer, bool) or not isinstance(answer, numbers.Real):
        return None
    try:
        return None if math.isnan(answer) else float(answer)
    except OverflowError:
        return math.inf if answer > 0 else -math.inf  # type: ignore[operator]


def is_pair(answer: Any) -> bool:
    """Tell whether an answer could be a value and a move."""
    return isinstance(answer, tuple | list) and len(answer) == 2


def place_of_value(pair: Any) -> int:
    """Return where a pair has its value: first, unless only the second could be no move."""
    first, second = (as_number(item) is not None and as_move(item) is None for item in pair)
    return int(as_number(pair[0]) is None or (second and not first))


def moves_in(answer: Any) -> list[Any]:
    """Return the move of a pair as a list, since some searches give all their best moves."""
    is_several = isinstance(answer, set | frozenset | list | tuple) and len(answer) > 0
    return list(answer) if is_several else [answer]
