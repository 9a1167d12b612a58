"""Each student's private page: the marks, the forfeits, and the move that lost each game.

A page is made of one student's outcomes alone, and takes only the moves of the opponent's.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from .._display import games, pages
from .._games.states import move_name, position_code
from .._native import Solver, has_own_rules
from .._records.record import Record
from .._system.processes import count_cores
from .._system.progress import progress_bar
from .exam import Exam, Results, Script
from .losses import TurningPoint, find_turning_point, is_proved
from .marks import Grade
from .papers import Paper
from .sections.base import Judgement, forfeit_exhibit
from .sections.games import Games
from .store import Store

MAX_LOSSES = 100  # For each part.

_CAUSES_SHOWN = 10
_MOST_THREADS, _TABLE_MEGABYTES = 6, 16  # Each thread has a table in the teacher's process.
_OWN_NAME = "Your bot"


@dataclass(frozen=True)
class _Loss:
    section: int
    number: int  # Among the games of its part, from 1.
    record: Record[Any]
    seat: int


@dataclass
class _Cause:
    """The forfeits that have one message, with the first as their example."""

    example: str
    count: int = 0


def review_losses(exam: Exam, scripts: Sequence[Script], store: Store) -> None:
    """Put into the store the move that lost each game."""
    if not has_own_rules(exam.arena.start):
        return

    def review(losses: dict[str, _Loss]) -> dict[str, TurningPoint | None]:
        solver = Solver(_TABLE_MEGABYTES)
        return {key: find_turning_point(x.record, x.seat, solver) for key, x in losses.items()}

    def keep_oldest() -> None:
        for key, point in reviews.popleft().result().items():
            store.add(key, {"turning_point": point})
        advance()

    reviews: deque[Future[dict[str, TurningPoint | None]]] = deque()
    threads = ThreadPoolExecutor(cores := min(count_cores(), _MOST_THREADS), "linkstone")
    try:
        with progress_bar("Reviewing", len(scripts)) as advance:
            for script in scripts:
                losses = {_key_of(x, store): x for x in _losses(exam, exam.results(script, store))}
                new = {key: loss for key, loss in losses.items() if store.get(key) is None}
                reviews.append(threads.submit(review, new))
                if len(reviews) > 4 * cores:
                    keep_oldest()
            while reviews:
                keep_oldest()
    finally:
        threads.shutdown(cancel_futures=True)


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
    losses: list[list[dict[str, Any]]] = [[] for _ in exam.sections]
    for loss in _losses(exam, results):
        kept = store.at(_key_of(loss, store))["turning_point"] if has_own_rules(start) else None
        losses[loss.section].append(_shown(loss, kept and TurningPoint(*kept)))
    return pages.render(
        "_grading/feedback.html",
        # Only a roster spells "archerada" better, and a namesake must not change the page.
        name=own_name if " " in own_name or paper.name == paper.student.name else paper.name,
        marked=paper.student.submission.marked,
        grade=grade,
        losses=losses,
        max_losses=MAX_LOSSES,
        causes=_causes(exam, results),
        causes_shown=_CAUSES_SHOWN,
        is_estimated=has_own_rules(start) and not is_proved(start),
        board=games.board_data(start),
    )


def _key_of(loss: _Loss, store: Store) -> str:
    return store.key("loss", loss.seat, loss.record.info["opening_plies"], loss.record.moves)


def _losses(exam: Exam, results: Results) -> Iterator[_Loss]:
    """Yield the games of the visible parts that were lost on the board or resigned."""
    for number, section in enumerate(exam.sections):
        if isinstance(section, Games) and not section.hidden:
            lost = (
                _Loss(number, task + 1, record, section.seat(task))
                for task, record in section.records(exam.outcomes(results, number))
                if record.won_by == 3 - section.seat(task) and record.reason != "forfeit"
            )
            yield from itertools.islice(lost, MAX_LOSSES)


def _shown(loss: _Loss, point: TurningPoint | None) -> dict[str, Any]:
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


def _causes(exam: Exam, results: Results) -> list[tuple[str, _Cause]]:
    """Return the causes of the bot's forfeits in the visible parts, the commonest first."""
    causes: dict[str, _Cause] = {}
    for number, task in sorted(results):
        section, outcome = exam.sections[number], results[number, task]
        if section.needs_bot and not section.hidden and section.is_forfeited(task, outcome):
            if (message := outcome["forfeit"]["message"]) not in causes:
                causes[message] = _Cause(forfeit_exhibit(exam.arena.start, outcome).text)
            causes[message].count += 1
    return sorted(causes.items(), key=lambda item: -item[1].count)
