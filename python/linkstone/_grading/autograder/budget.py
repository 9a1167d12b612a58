"""Whether a bot that keeps to its limits is marked to the end, on half a CPU."""

from __future__ import annotations

import math
import random
from typing import Any

from ..._games.states import copy_of
from ..exam import Exam
from ..sections.games import Games
from .manifest import CPU_SHARE, SPARE_SECONDS

_PLAYOUTS = 50
_MAX_PLIES = 10_000
# A good bot's games, and so its opponents' thinking, last longer than those of the trial's.
_LONGER_GAMES = 2


def time_lines(exam: Exam, trial_seconds: float | None, allowed_seconds: int) -> list[str]:
    """Return what to tell the teacher. `trial_seconds` is how long a quick bot's run took here."""
    others = (trial_seconds or 0.0) * _LONGER_GAMES / CPU_SHARE
    own, has_clock = _own_seconds(exam)
    # A search of a fixed depth may overrun by what half a CPU has kept from it.
    needed = others + min(own, exam.total_seconds) / CPU_SHARE
    lines = []
    if needed <= allowed_seconds:
        lines.append(
            f"On half a CPU, a bot that uses all its time needs at most about {_minutes(needed)} "
            f"minutes{'' if trial_seconds else ', beside those of its opponents'}."
        )
    else:
        share = max(0.0, allowed_seconds - others) * CPU_SHARE / max(own, 1.0)
        lines.append(
            f"Warning: on half a CPU, a bot that takes more than about {100 * share:.0f}% of its "
            "time on this machine may be cut short, and what is cut off scores 0. To mark every "
            f"bot to the end, raise Gradescope's timeout and give --minutes {_minutes(needed)}, "
            "or set fewer games, positions or seconds."
        )
    if own > exam.total_seconds:
        lines.append(
            f"Warning: the rubric's total_seconds of {exam.total_seconds:g} cuts short a bot that "
            f"uses all its time, which is up to {own:.0f} s."
        )
    if has_clock:
        lines.append(
            "Warning: a clock runs by the wall, so on half a CPU it buys half as much thinking. A "
            "bot that needs over half of it here, and does not watch it, forfeits there. Double "
            "the clock, or give the autograder a whole CPU."
        )
    lines.append(
        "A bot that watches the time searches half as far there, and one that does not may forfeit "
        "if it needs nearly all its time here. What it takes to load, in each game and position, "
        "and a notebook's run, come out of the same minutes."
    )
    return lines


def _own_seconds(exam: Exam) -> tuple[float, bool]:
    """Return the time that a bot is allowed in all, and whether a clock is part of that."""
    moves, total, has_clock = _most_moves(exam.arena.start), 0.0, False
    for section in exam.sections:
        limits = section.arena.limits
        clock = (limits.clock or 0.0) * section.needs_bot
        each = limits.seconds + clock / moves
        total += len(section) * each * (moves if isinstance(section, Games) else 1)
        has_clock |= bool(clock)
    return total, has_clock


def _most_moves(start: Any) -> int:
    """Return one player's moves in the longest of some random games."""
    choose, longest = random.Random(0).choice, 1
    for _ in range(_PLAYOUTS):
        state, plies = copy_of(start), 0
        while not state.is_over and plies < _MAX_PLIES:
            state, plies = state.after(choose(list(state.legal_moves()))), plies + 1
        longest = max(longest, plies)
    return math.ceil(longest / 2)


def _minutes(seconds: float) -> int:
    return math.ceil((seconds + SPARE_SECONDS) / 60)
