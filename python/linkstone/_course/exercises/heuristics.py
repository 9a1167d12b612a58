"""The exercises of "Heuristics"."""

from __future__ import annotations

import functools
from typing import Any

from ..._display.markup import figure
from ..._native import AlphaBetaBot, Connect4, analyze
from ..._positions.solved import solved_positions
from ..._records.record import Record
from ..._records.review import review
from .answer import Answer, listed
from .positions import Evaluate, open_positions

_QUESTIONS, _MARGIN = 200, 10
_GAMES = ["3 3 4 4 2 2 1", "0 1 0 1 0 1 0", "1 3 3 6 3 4 5 5 3 3 4 5 1 1 5 1 1 6 6 3 6 4 4"]


def windows(answer: Answer) -> str:
    """A heuristic that weighs open windows by 1, 4 and 16."""
    states = open_positions()[::3]
    for state in states:
        for player in (1, 2):
            mine, theirs = state.line_counts(player), state.line_counts(3 - player)
            gain, loss = (sum(4 ** (k - 1) * own[k] for k in (1, 2, 3)) for own in (mine, theirs))
            found = answer.number(answer.ask(state=state, player=player))
            if found != gain - loss:
                answer.fail(
                    f"returned {figure(found)} for player {player}, who has {gain} points here "
                    f"against the opponent's {loss}, which makes {figure(gain - loss)}"
                )
    return f"is right for both players in all {len(states)} positions"


def my_heuristic(answer: Answer) -> str:
    """Any heuristic that beats counting the centre, on an exam that the student has not seen."""

    def evaluate(state: Any, player: int) -> float:
        return answer.number(answer.ask(state=state, player=player))

    states = [state for state, _ in _exam()[:20]]
    if all(evaluate(state, 1) == evaluate(state, 2) for state in states):
        answer.fail(
            f"returned {figure(evaluate(states[0], 1))} for both players here, and never tells "
            "them apart: score the position for the `player` that you are given"
        )
    if len({evaluate(state, 3 - state.to_move) for state in states}) == 1:
        answer.fail(
            "returns the same for every position in which `player` is not to move: the opponent "
            "of `player` is 3 - player, whoever's turn it is"
        )
    moves = _choices(evaluate)
    mark, target = _mark(moves), _mark(_choices(_centre))
    if mark >= target + _MARGIN:
        return f"scores {mark}% on {_QUESTIONS} new positions, and centre {target}%"
    answer.shown, right, move = next(
        (state, right, move)
        for (state, right), move in zip(_exam(), moves, strict=True)
        if move not in right
    )
    answer.fail(
        f"scores {mark}% on {_QUESTIONS} new positions and needs {target + _MARGIN}%: "
        f"here, for one, it leads to {move} where only {listed(right, 'or')} is right",
        {move: "yours", **dict.fromkeys(right, "right")},
    )


@functools.cache
def _exam() -> list[tuple[Connect4, tuple[int, ...]]]:
    """Return as many questions for player 1 as for player 2."""
    halves = (solved_positions(Connect4(), _QUESTIONS // 2, ply=ply, seed=7) for ply in (18, 19))
    return [question for half in halves for question in half]


def _choices(evaluate: Evaluate) -> list[int]:
    bot = AlphaBetaBot(2, evaluate=evaluate)
    return [bot(state) for state, _ in _exam()]


def _mark(moves: list[int]) -> int:
    right = sum(move in right for (_, right), move in zip(_exam(), moves, strict=True))
    return 100 * right // _QUESTIONS


def _centre(state: Any, player: int) -> float:
    sign = {0: 0, player: 1, 3 - player: -1}
    return sum((3 - abs(c - 3)) * sign[row[c]] for row in state.grid() for c in range(7))


def mistakes(answer: Answer) -> str:
    """The indexes of the moves that changed the result of best play."""
    for record, expected in _reviewed_games():
        answer.shown = record.states()[-1]
        found = answer.integers(answer.ask(record=record), "indexes")
        if sorted(found) == expected:
            continue
        for index, move in enumerate(record.moves):
            if (index in found) != (index in expected):
                answer.shown = record.states()[index]
                verb, effect = ("includes", "keeps") if index in found else ("lacks", "changes")
                scores = {move: best.score for move, best in analyze(answer.shown).items()}
                answer.fail(
                    f"{verb} index {index}, where playing {move} {effect} the result of best play",
                    scores,
                )
        answer.fail(f"returned {found} for this game, whose mistakes are {expected}")
    return f"finds just the mistakes of all {len(_GAMES)} games"


@functools.cache
def _reviewed_games() -> list[tuple[Record[Connect4], list[int]]]:
    records = [Record(Connect4(), map(int, moves.split())) for moves in _GAMES]
    return [(record, list(review(record).mistakes)) for record in records]


EXERCISES = windows, my_heuristic, mistakes
