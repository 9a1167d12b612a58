"""The bots with which a rubric is calibrated: some that take no work, and some that search."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._games import game_of
from .._native import AlphaBetaBot, ExpertBot, MctsBot, RandomBot, has_own_rules

Bots = dict[str, Callable[[Any], Any]]


def trivial_bots(seed: int) -> Bots:
    """Return bots that a student writes in a minute."""
    return {"first move": first_move, "random move": RandomBot(seed), "win or block": win_or_block}


def searching_bots(start: Any, seed: int) -> Bots:
    """Return textbook searches for this game, the weakest first, and the expert if it can play."""
    if not has_own_rules(start):  # Rules in Python are slow.
        return {f"MCTS, {n} simulations": MctsBot(n, seed=seed) for n in (30, 300)}
    game = game_of(start)
    searches: Bots
    if game.moves_are_cells:
        searches = {f"MCTS, {n:,} simulations": MctsBot(n, seed=seed) for n in (100, 1_000, 10_000)}
    else:
        # The built-in heuristic would not do: it grades the positions.
        depths = (1, 3, 5) if start.num_moves <= 12 else (1, 3)
        searches = {f"alpha-beta, depth {n}": AlphaBetaBot(n, evaluate=_open_lines) for n in depths}
    nodes = None if game.is_always_solved(start) else game.review_nodes
    return searches | {"expert": ExpertBot(nodes=nodes, seed=seed)}


def first_move(state: Any) -> Any:
    return next(iter(state.legal_moves()))


def win_or_block(state: Any) -> Any:
    """Win, or else keep the opponent from winning at once. Prefer the middle of the board."""
    if has_own_rules(state):
        urgent = state.winning_moves(state.to_move) + state.winning_moves(3 - state.to_move)
        return urgent[0] if urgent else min(state.legal_moves(), key=lambda m: _offset(state, m))

    def wins(state: Any) -> list[Any]:
        moves = () if state.is_over else state.legal_moves()
        return [m for m in moves if (s := state.after(m)).is_over and s.won_by == state.to_move]

    safe = (move for move in state.legal_moves() if not wins(state.after(move)))
    return (wins(state) or [next(safe, first_move(state))])[0]


def _offset(state: Any, move: int) -> float:
    rows, columns = state.shape
    row = move // columns if game_of(state).moves_are_cells else (rows - 1) / 2
    return math.dist((row, move % columns), ((rows - 1) / 2, (columns - 1) / 2))


def _open_lines(state: Any, player: int) -> float:
    own, other = state.line_counts(player), state.line_counts(3 - player)
    return float(4 * (own[-2] - other[-2]) + own[-3] - other[-3])
