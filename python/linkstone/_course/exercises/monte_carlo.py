"""The exercises of "Monte Carlo tree search and Hex"."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

from ..._display.markup import figure
from ..._native import HexState
from ...checks._guard import described
from ...checks._mcts import check_mcts
from .answer import Answer, require
from .positions import random_game

# With so many playouts, chance closes a gap of that size less than once in a million times.
_PLAYOUTS, _CLEAR_GAP = 300, 0.2
_SIMULATIONS = 60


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
    return f"finds a good move for either player in all {len(states)} positions"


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
    for wins, visits, parent, c in [(3, 4, 10, 0), (6, 10, 100, 1), (0, 3, 7, 2), (0, 0, 10, 1.4)]:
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

    def search(state: Any, simulations: int) -> Any:
        table: dict[Hashable, Any] = {}
        for _ in range(simulations):
            answer.function(state, table)
        return max(state.legal_moves(), key=lambda m: table.get(state.after(m).key, (0, 0))[1])

    require(check_mcts(search))
    return "keeps the right counts, and finds the winning move of every game"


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
