"""Finding the move that lost a game. The work is counted and never timed, so the answer repeats."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._games import game_of
from .._native import ExpertBot, Solver, has_own_rules
from .._records.record import Record, opening_plies
from .._system.processes import count_cores
from .._system.progress import progress_bar
from .exam import Exam, Results, Script
from .sections.games import Games
from .store import Store

MAX_LOSSES = 100  # For each part.

_MOST_THREADS, _TABLE_MEGABYTES = 6, 16  # Each thread has a table in the teacher's process.
_MOST_ESTIMATES = 40  # Off the standard board, only so many of a game's last turns are looked at.
_LOST_BELOW = -0.5  # On the expert's scale, from -1 to 1.


@dataclass(frozen=True)
class Loss:
    """A game that a student's bot lost."""

    section: int
    number: int  # Among the games of its part, from 1.
    record: Record[Any]
    seat: int


class TurningPoint(NamedTuple):
    """The last position in which the loser was not yet lost."""

    ply: int  # It is the length of the game if the loser resigned there.
    better: int
    value: float  # For the loser, from -1 to 1.


def is_proved(start: Any) -> bool:
    """Tell whether the turning points of this game are the solver's, and not estimates."""
    return game_of(start).is_always_solved(start)


def find_turning_point(record: Record[Any], loser: int, solver: Solver) -> TurningPoint | None:
    """Go back over the loser's own turns. Return `None` if each that was looked at is lost."""
    states = record.states()[opening_plies(record) :]
    turns = [
        (ply, state)
        for ply, state in reversed(list(enumerate(states, opening_plies(record))))
        if not state.is_over and state.to_move == loser
    ]
    if is_proved(record.start):
        for ply, state in turns:
            solution = solver.solve(state)
            if solution.score >= 0:
                assert solution.move is not None
                return TurningPoint(ply, solution.move, float(solution.score > 0))
        return None
    expert = ExpertBot(nodes=game_of(record.start).review_nodes, seed=0)
    for ply, state in turns[:_MOST_ESTIMATES]:
        search = expert.search(state)
        if search.value > _LOST_BELOW and (search.move,) != record.moves[ply : ply + 1]:
            return TurningPoint(ply, search.move, round(search.value, 2))
    return None


def review_losses(exam: Exam, scripts: Sequence[Script], store: Store) -> None:
    """Put into the store the move that lost each game."""
    if not has_own_rules(exam.arena.start):
        return

    def review(losses: dict[str, Loss]) -> dict[str, TurningPoint | None]:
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
                losses = {
                    _key_of(x, store): x for x in losses_of(exam, exam.results(script, store))
                }
                new = {key: loss for key, loss in losses.items() if store.get(key) is None}
                reviews.append(threads.submit(review, new))
                if len(reviews) > 4 * cores:
                    keep_oldest()
            while reviews:
                keep_oldest()
    finally:
        threads.shutdown(cancel_futures=True)


def turning_point_of(loss: Loss, store: Store) -> TurningPoint | None:
    """Return what `review_losses` found."""
    if not has_own_rules(loss.record.start):
        return None
    kept = store.at(_key_of(loss, store))["turning_point"]
    return TurningPoint(*kept) if kept else None


def _key_of(loss: Loss, store: Store) -> str:
    return store.key("loss", loss.seat, loss.record.info["opening_plies"], loss.record.moves)


def losses_of(exam: Exam, results: Results) -> Iterator[Loss]:
    """Yield the games of the visible parts that were lost on the board or resigned."""
    for number, section in enumerate(exam.sections):
        if isinstance(section, Games) and not section.hidden:
            lost = (
                Loss(number, task + 1, record, section.seat(task))
                for task, record in section.records(exam.outcomes(results, number))
                if record.won_by == 3 - section.seat(task) and record.reason != "forfeit"
            )
            yield from itertools.islice(lost, MAX_LOSSES)
