"""Telling the student and the teacher of a bot that forfeits only openings and positions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._arena.pool import Runner
from .._arena.whole_games import advice_on, may_have_lost_track, sound_in_whole_games
from .._system.terminal import tell
from .exam import Exam, Script
from .store import Store

_REMARK = (
    "Your bot plays a game from the empty board, but forfeits where play begins later. "
    "It may rely on having seen or chosen every move: read the board that it is given instead."
)
_REMEDY = (
    "set opening_plies = 0 and ask no positions: a rubric with no part of positions or speed, "
    "or --opening-plies 0 --positions 0 without one"
)


def note_board_keepers(exam: Exam, scripts: Sequence[Script], store: Store, run: Runner) -> None:
    """Try whole games on the bots whose forfeits may come of a late start, and remark on them."""
    suspects = {
        script.candidate.name: script
        for script in scripts
        if script.spent < exam.total_seconds and _forfeits_late_starts(exam, script, store)
    }
    for name in sound_in_whole_games(exam.arena, suspects, store.keeping_successes(run)):
        suspects[name].remarks.append(_REMARK)
    if len(scripts) == 1:  # A class's summary has the line.
        for line in board_keepers_advice(scripts):
            tell(line)


def board_keepers_advice(scripts: Iterable[Script]) -> list[str]:
    """Return a line for the teacher, if `note_board_keepers` has found any."""
    ids = [script.id for script in scripts if _REMARK in script.remarks]
    return [advice_on(ids, _REMEDY)] if ids else []


def _forfeits_late_starts(exam: Exam, script: Script, store: Store) -> bool:
    has_opening = [
        bool(exam.job(script, task).opening)
        for task, outcome in exam.results(script, store).items()
        if exam.sections[task[0]].needs_bot
        and exam.forfeits({task: outcome})
        and may_have_lost_track(outcome["forfeit"])
    ]
    return bool(has_opening) and all(has_opening)
