"""The exercises of "Monte Carlo tree search and Hex"."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable
from typing import Any

from ..._display.markup import figure
from ..._native import HexState
from ...checks._guard import described
from ...checks._mcts import check_mcts_with_draws
from .answer import Answer, require
from .positions import random_game

# With so many playouts, chance closes a gap of that size less than once in a million times.
_PLAYOUTS, _CLEAR_GAP = 300, 0.2
_SIMULATIONS = 60
_BOUNDS = [(3, 4, 10, 0), (6, 10, 100, 1), (0, 3, 7, 2), (1, 1, 5, 2), (0, 0, 10, 1.4)]
# The entry of one next state, that of all the others, and why the one has the highest bound. Each
# holds for any exploration constant from 0.5 to 5.
_SELECTIONS = [
    (None, [1, 1], "has not been tried"),
    ([400, 500], [100, 500], "has the most wins, from as many visits as the others"),
    ([0, 3], [100_000, 100_000], "has had only 3 of this state's many visits"),
]


def flat(answer: Answer) -> str:
    """The move after which the most random games are won."""
    states = [game[ply] for ply in (2, 3, 4) for game in _small_games()]
    known: dict[Hashable, float] = {}
    for state in states:
        found = answer.ask(state=state, playouts=_PLAYOUTS)
        move = answer.move(found)
        rates = {move: 1 - _win_rate(state.after(move), known) for move in state.legal_moves()}
        best = max(rates, key=rates.__getitem__)
        if rates[best] - rates[move] >= _CLEAR_GAP:
            answer.fail(
                f"played {state.move_name(move)}, after which player {state.to_move} wins "
                f"{rates[move]:.0%} of random games, but {state.move_name(best)} wins "
                f"{rates[best]:.0%}",
                {move: round(100 * rate) for move, rate in rates.items()},
            )
    for state in HexState(3), HexState(3).after(0):
        for playouts in 3, 7:
            _count_playouts(answer, state, playouts)
    return f"finds a good move for either player in all {len(states)} positions"


class _Counted:
    """Stands in for a state, and counts the games that are played to the end, by first move."""

    def __init__(self, state: Any, games: Counter[Any], first: Any = None) -> None:
        self._state, self._games, self._first = state, games, first

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)

    def after(self, move: Any) -> _Counted:
        return self._reach(self._state.after(move), move if self._first is None else self._first)

    def playout(self, *arguments: Any, **named: Any) -> _Counted:
        return self._reach(self._state.playout(*arguments, **named), self._first)

    def copy(self, memo: object = None) -> _Counted:
        return _Counted(self._state.copy(), self._games, self._first)

    __copy__ = __deepcopy__ = copy

    def _reach(self, state: Any, first: Any) -> _Counted:
        self._games[first] += state.is_over
        return _Counted(state, self._games, first)


def _count_playouts(answer: Answer, state: HexState, playouts: int) -> None:
    games: Counter[Any] = Counter()
    answer.shown = state
    answer.run(answer.function, {"state": _Counted(state, games), "playouts": playouts})
    for move in state.legal_moves():
        if games[move] != playouts:
            answer.fail(
                f"played {games[move]} random games after {state.move_name(move)}, but playouts "
                f"was {playouts}",
                {move: games[move] for move in state.legal_moves()},
            )


def _small_games() -> list[list[HexState]]:
    return [random_game(HexState(3), seed) for seed in range(8)]


def _win_rate(state: Any, known: dict[Hashable, float]) -> float:
    """Return the exact share of random games that the player to move wins."""
    if state.is_over:
        return 0
    if state.key not in known:
        rates = [1 - _win_rate(state.after(move), known) for move in state.legal_moves()]
        known[state.key] = sum(rates) / len(rates)
    return known[state.key]


def bound(answer: Answer) -> str:
    """The upper confidence bound of UCT."""
    for wins, visits, parent, c in _BOUNDS:
        found = answer.number(answer.ask(wins=wins, visits=visits, parent_visits=parent, c=c))
        expected = wins / visits + c * math.sqrt(math.log(parent) / visits) if visits else math.inf
        if not math.isclose(found, expected, rel_tol=1e-6):
            answer.fail(
                f"returned {found:.4g} for wins={wins}, visits={visits}, parent_visits={parent} "
                f"and c={c}, where the bound is {expected:.4g}"
            )
    return "follows the formula, and puts untried moves first"


def simulate(answer: Answer) -> str:
    """One simulation of UCT, on a table of `[wins, visits]`."""
    games = _small_games()
    # Near the end, a few simulations reach finished games, where the right counts are plain.
    for state in [game[-back] for back in (1, 2, 3) for game in games]:
        _watch_simulations(answer, state)
    for state in games[0][1:3]:
        for move in state.legal_moves():
            for entry, others, reason in _SELECTIONS:
                _watch_selection(answer, state, move, entry, others, reason)

    def search(state: Any, simulations: int) -> Any:
        table: dict[Hashable, Any] = {}
        for _ in range(simulations):
            answer.function(state, table)
        return max(state.legal_moves(), key=lambda m: table.get(state.after(m).key, (0, 0))[1])

    require(check_mcts_with_draws(search))
    return "keeps the right counts, and finds the winning move of every game"


def _watch_selection(
    answer: Answer,
    state: HexState,
    best: int,
    entry: list[int] | None,
    others: list[int],
    reason: str,
) -> None:
    """Give one simulation a table in which the move `best` has the highest bound."""
    keys = {move: state.after(move).key for move in state.legal_moves()}
    before = {move: counts for move in keys if (counts := entry if move == best else others)}
    wins, visits = map(sum, zip(*before.values(), strict=True))
    table = {keys[move]: counts.copy() for move, counts in before.items()}
    table[state.key] = [visits - wins, visits + 1]
    answer.ask(state=state, table=table)
    if table.get(keys[best]) == entry:
        answer.fail(
            f"did not go on with {state.move_name(best)}, which {reason}, and so has the highest "
            "bound: give bound() the next state's wins and visits, and this state's visits",
            {best: "best"},
        )


def _watch_simulations(answer: Answer, state: HexState) -> None:
    table: dict[Hashable, Any] = {}
    mover, won = 3 - state.to_move, 0
    for count in range(1, _SIMULATIONS + 1):
        known = len(table)
        winner = answer.integer(answer.ask(state=state, table=table), "the winner, 1 or 2")
        if winner not in (1, 2):
            answer.fail(f"must return the winner, 1 or 2, but returned {described(winner)}")
        if len(table) > known + 1:
            answer.fail(f"added {len(table) - known} states to the table in one call, and not one")
        won += winner == mover
        entry = table.get(state.key)
        if not isinstance(entry, list | tuple) or len(entry) != 2:
            left = "nothing" if entry is None else described(entry)
            answer.fail(f"must keep [wins, visits] in table[state.key], but left {left} there")
        wins, visits = map(answer.number, entry)
        if (wins, visits) != (won, count):
            answer.fail(
                f"has [{figure(wins)}, {figure(visits)}] for this state where [{won}, {count}] is "
                f"right: player {mover} moved into it, and won {won} of the {count} simulated"
            )


EXERCISES = flat, bound, simulate
