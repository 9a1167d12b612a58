"""Each student's private page: the marks, the forfeits, and the move that lost each game.

A page is made of one student's outcomes alone, and takes only the moves of the opponent's.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._arena.jobs import Outcome
from .._display import games, pages
from .._games.states import move_name, position_code
from .._native import has_own_rules
from .._records.record import Record
from .exam import Exam, Results
from .figures import Figure, figure_of
from .losses import MAX_LOSSES, Loss, TurningPoint, is_proved, losses_of, turning_point_of
from .marks import Grade
from .papers import Paper
from .sections.base import Judgement, forfeit_exhibit
from .store import Store

_CAUSES_SHOWN = 10
_OWN_NAME = "Your bot"


@dataclass(frozen=True)
class _Account:
    """What a student is told of a part that is not hidden."""

    summary: str
    figures: list[Figure]
    losses: list[dict[str, Any]]

    @property
    def is_laid_out(self) -> bool:
        """Whether the summary has columns or indented code, which need a font of fixed width."""
        return "  " in self.summary


def page_of(
    exam: Exam,
    paper: Paper,
    results: Results,
    judgements: Sequence[Judgement],
    grade: Grade,
    store: Store,
) -> str:
    """Return a student's page, once their losses have been reviewed."""
    start, own_name = exam.arena.start, paper.student.own_name
    accounts = {  # The template is handed nothing of a hidden part but its marks.
        number: _Account(
            judgement.summary,
            [figure_of(start, exhibit) for exhibit in judgement.exhibits],
            [],
        )
        for number, (section, judgement) in enumerate(zip(exam.sections, judgements, strict=True))
        if not section.hidden
    }
    for loss in losses_of(exam, results):
        accounts[loss.section].losses.append(_shown(loss, turning_point_of(loss, store)))
    causes = _causes(exam, results)
    return pages.render(
        "_grading/feedback.html",
        # Only a roster spells "archerada" better, and a namesake must not change the page.
        name=own_name if " " in own_name or paper.name == paper.student.name else paper.name,
        marked=paper.student.submission.marked,
        grade=grade,
        is_excused=paper.is_excused,
        waiting=list(paper.undecided),
        adjustments=paper.adjustments,
        accounts=accounts,
        has_losses=any(account.losses for account in accounts.values()),
        max_losses=MAX_LOSSES,
        causes=[
            (
                len(each),
                each[0]["forfeit"]["message"],
                figure_of(start, forfeit_exhibit(start, each[0])),
            )
            for each in causes[:_CAUSES_SHOWN]
        ],
        cause_count=len(causes),
        is_estimated=has_own_rules(start) and not is_proved(start),
        board=games.board_data(start),
    )


def _shown(loss: Loss, point: TurningPoint | None) -> dict[str, Any]:
    record, opponent = loss.record, loss.record.players[2 - loss.seat]
    game = games.game_data(record)
    game["players"][loss.seat - 1] = _OWN_NAME
    shown = {
        "title": f"Game {loss.number}, as player {loss.seat} against {opponent}",
        "verdict": _verdict(record, point),
        "position": position_code(record.start, record.moves[: point.ply if point else None]),
        "game": game,
        "ply": len(record.moves),
        "better": None,
    }
    if point and point.ply < len(record.moves):
        state = record.start.after_moves(record.moves[: point.ply])
        shown |= {"ply": point.ply + 1, "better": games.landing_cell(state, point.better)}
    return shown


def _verdict(record: Record[Any], point: TurningPoint | None) -> str:
    if not has_own_rules(record.start):
        return "Your bot resigned." if record.reason == "resignation" else "Your bot lost."
    if point is None:
        if is_proved(record.start):
            return "Against best play it was lost from your first move on."
        return "No single move stands out: your bot was behind wherever the expert looked."
    deed = "resigned"
    if point.ply < len(record.moves):
        deed = f"played {move_name(record.start, record.moves[point.ply])}"
    better = move_name(record.start, point.better)
    if is_proved(record.start):
        result = "won" if point.value else "drawn"
        return f"Move {point.ply + 1} lost it: your bot {deed}, and {better} would have {result}."
    return f"Move {point.ply + 1} probably lost it: your bot {deed}, and {better} looks better."


def _causes(exam: Exam, results: Results) -> list[list[Outcome]]:
    """Return the bot's forfeits in the visible parts by their message, the commonest first."""
    causes: dict[str, list[Outcome]] = {}
    for number, task in sorted(results):
        section, outcome = exam.sections[number], results[number, task]
        if section.needs_bot and not section.hidden and section.is_forfeited(task, outcome):
            causes.setdefault(outcome["forfeit"]["message"], []).append(outcome)
    return sorted(causes.values(), key=len, reverse=True)
