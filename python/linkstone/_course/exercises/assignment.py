"""The exercise of "Hand in your bot"."""

from __future__ import annotations

from ..._bots.bot import is_bot_class
from ..._bots.limit import TimedFunction, checked_limit
from ..._native import Connect4, solve
from ...checks._guard import MAX_LINES
from .answer import Answer
from .first_bot import require_care
from .positions import drawn_game, open_positions, safe, wins_at_once

_SECONDS = 0.02
# A search that takes a cut-off move's bound for a tie gives the game away here.
_FALSE_TIE = "1 3 5 3 5 2 3 6 1 6 3 6 6 4 4 1 6 0 0 2 5 5"


def bot(answer: Answer) -> str:
    """Any bot that moves legally, takes a win, and stops one. Its time is left to `grade`."""
    late = [state for state in open_positions() if state.ply >= 12]
    wins = [state for state in late if wins_at_once(state)]
    # Where the game is lost anyway, a deep search is right to see no point in a block.
    blocks = [s for s in late if len(safe(s)) == 1 and s not in wins and solve(s).score >= 0]
    states = [*wins[::10], *blocks[:8], drawn_game()[-2], Connect4().after_moves(_FALSE_TIE)]
    player = answer.run(answer.function, {}) if is_bot_class(answer.function) else answer.function
    timed, limit = TimedFunction(player), checked_limit(_SECONDS, None)
    for state in states:
        answer.shown = state
        found = answer.run(timed, {"state": state, "limit": limit}, 10 * MAX_LINES)
        require_care(answer, state, answer.move(found))
    return f"takes each win and stops each loss in {len(states)} positions"


EXERCISES = (bot,)
