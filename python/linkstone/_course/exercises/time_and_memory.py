"""The exercises of "Time and memory"."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from ..._bots.bot import is_bot_class
from ..._native import Connect4
from .answer import Answer, listed
from .positions import DRAWN_GAME, WIN, Evaluate, drawn_game, evaluate, move_values

# A search to depth 4 sees a threat in each, and there is a defence that never loses.
_THREATS = "3 3 4", "3 3 2", "1 3 3 3 3 4"
# Between them, these positions have each column full.
_CROWDED = (
    "0 0 0 0 0 0 1 1 1 1 1 1 2 2 2 2 2 2 4",
    "3 3 3 3 3 3 4 4 4 4 4 4 5 5 5 5 5 5 0 6 6 6 6 6 6 0",
)
_PRIZE = 5
_EVALUATION_SECONDS = 0.001
_OVERHEAD_SECONDS = 0.01
# The parrot takes each seat in turn. All the moves are set for it, as in a long opening.
_PARROT_GAMES = [
    "1 5 2 6 0",
    "1 5 2 4 0 6",
    "1 5 6 4",
    "5 1 2",
    "1 0 4 4",
    "1 5 2 6",
    "3 3 3 3 3 3 0 0 0 0 0 0 6 6 6 6 6 6 1 1",
    DRAWN_GAME,
]


class _Stopwatch:
    """Time that passes with the work done, so that the verdict is the same on any machine."""

    def __init__(self, answer: Answer, seconds: float, score: Evaluate = evaluate) -> None:
        self.answer, self.seconds, self.score = answer, seconds, score
        self.evaluations = self.readings = 0

    @property
    def elapsed(self) -> float:
        return _EVALUATION_SECONDS * (self.evaluations + self.readings / 100)

    def now(self) -> float:
        self.readings += 1
        if self.readings > 10:
            self.require_evaluations()
        return 500 + self.elapsed

    def evaluate(self, state: Any, player: int) -> float:
        self.evaluations += 1
        if self.elapsed > 2 * self.seconds:
            if not self.readings:
                self.answer.fail("never called the now() that it was given: read the time with it")
            self.answer.fail(
                f"was given {self.seconds:g} s, and was still searching after twice that: "
                "look at now() during a search, and not only between searches"
            )
        return self.score(state, player)

    def require_evaluations(self) -> None:
        if not self.evaluations:
            self.answer.fail("does not call the evaluate that it was given")


def in_time(answer: Answer) -> str:
    """Iterative deepening that meets a time limit."""
    for state in map(Connect4().after_moves, _CROWDED):
        _require_fallback(answer, state)
    _timed_move(answer, drawn_game()[-4], 0.3)  # Here the depths run out before the time does.
    for seconds in 0.05, 0.3, 4, 6, 9:
        for state in map(Connect4().after_moves, _THREATS):
            move, watch = _timed_move(answer, state, seconds)
            watch.require_evaluations()
            if watch.elapsed < seconds / 10:
                answer.fail(f"used only {watch.elapsed:.3f} s of its {seconds:g} s")
            if seconds >= 4:  # Even plain minimax finishes depth 4 in 2.8 s.
                _require_defence(answer, state, move)
    for state in Connect4(), Connect4().after(0):
        for seconds in 0.05, 0.1, 0.2, 0.3:
            _require_prize(answer, state, seconds)
    return "stays within its time, and plays the move of a finished search"


def _require_fallback(answer: Answer, state: Connect4) -> None:
    """Give too little time for depth 1. To finish it all the same is no fault here."""
    watch = _Stopwatch(answer, 0.05)
    found = answer.ask(
        state=state, seconds=_EVALUATION_SECONDS, evaluate=watch.evaluate, now=watch.now
    )
    answer.move(found, "when no search had time to finish")


def _require_prize(answer: Answer, state: Connect4, seconds: float) -> None:
    """Score one cell alone, so that a search to any depth takes it, if it asks for its player."""

    def score(state: Any, player: int) -> float:
        return {0: 0, player: 1, 3 - player: -1}[state[0, _PRIZE]]

    move, _ = _timed_move(answer, state, seconds, score)
    if move != _PRIZE:
        answer.fail(
            f"played {move} for player {state.to_move}, though the evaluate that it was given "
            f"likes only column {_PRIZE}: pass on to it the player that the search asks about",
            {move: "yours", _PRIZE: "best"},
        )


def _timed_move(
    answer: Answer, state: Connect4, seconds: float, score: Evaluate = evaluate
) -> tuple[int, _Stopwatch]:
    watch = _Stopwatch(answer, seconds, score)
    found = answer.ask(state=state, seconds=seconds, evaluate=watch.evaluate, now=watch.now)
    move = answer.move(found)
    if watch.elapsed > seconds:
        answer.fail(f"took {watch.elapsed:.4f} s of its {seconds:g} s: stop a little earlier")
    return move, watch


def _require_defence(answer: Answer, state: Connect4, move: int) -> None:
    defences = [move for move, value in move_values(state, 4).items() if value > -WIN]
    if move not in defences:
        answer.fail(
            f"played {move}, but had time to finish depth 4, which shows that only "
            f"{listed(defences, 'or')} saves player {state.to_move}",
            {move: "yours", **dict.fromkeys(defences, "saves")},
        )


def share(answer: Answer) -> str:
    """The seconds to spend on a move, out of what is left on the clock."""
    for bank in 2, 10, 300:
        for player in 1, 2:
            clock: float = bank
            for state in drawn_game()[player - 1 : -1 : 2]:
                seconds = answer.number(answer.ask(state=state, clock=clock))
                allows = f"allows {seconds:.3g} s here, with {clock:.3g} s left of {bank} s"
                if seconds + _OVERHEAD_SECONDS > clock:
                    answer.fail(f"{allows}, and loses if the move runs {_OVERHEAD_SECONDS} s over")
                if seconds < bank / 1000:
                    answer.fail(f"{allows}, but every move needs at least {bank / 1000:g} s")
                clock -= seconds + _OVERHEAD_SECONDS
            if clock > bank / 2:
                answer.shown = drawn_game()[-1]
                answer.fail(f"left {clock:.3g} s of {bank} s unused in the longest of games")
    return "uses most of its clock, and never runs out"


def Parrot(answer: Answer) -> str:
    """A `Bot` that plays what its opponents last played in the same position."""
    if not is_bot_class(answer.function):
        answer.fail("must be a class that extends Bot")
    bot = answer.run(answer.function, {})
    seen: dict[Hashable, int] = {}
    for number, moves in enumerate(_PARROT_GAMES):
        state, player = Connect4(), 1 + number % 2
        answer.shown = state
        answer.run(bot.new_game, {"start": state, "player": player})
        for move in map(int, moves.split()):
            answer.shown = state
            if state.to_move == player:
                _require_copy(answer, bot, seen.get(state.key))
            else:
                seen[state.key] = move
            answer.run(bot.on_move, {"state": state, "move": move})
            state = state.after(move)
    return "copies its opponents, and remembers from game to game"


def _require_copy(answer: Answer, bot: Any, theirs: int | None) -> None:
    move = answer.move(answer.run(bot.choose, {"state": answer.shown}))
    if theirs not in (None, move):
        answer.fail(
            f"played {move}, but the last opponent who had this position played {theirs}",
            {move: "yours", theirs: "theirs"},
        )


EXERCISES = in_time, share, Parrot
