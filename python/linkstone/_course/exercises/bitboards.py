"""The exercises of "Bitboards and solving"."""

from __future__ import annotations

import numbers
from collections.abc import Hashable
from typing import Any

from ..._native import Connect4, GameBoard, solve
from ...checks._guard import described
from .answer import Answer
from .positions import drawn_game, open_positions, random_game

_RESULTS = {1: "wins", 0: "draws", -1: "loses"}


def has_four(answer: Answer) -> str:
    """Whether a bitboard holds four in a line."""
    finals = [drawn_game()[-1], *(random_game(Connect4(), seed)[-1] for seed in range(200))]
    for state in sorted(finals, key=lambda state: state.ply):
        for player, bits in (1, state.x_bits), (2, state.o_bits):
            answer.shown = state
            found = answer.ask(bits=bits)
            # An `and` of bitboards is as good as `True`.
            if not isinstance(found, numbers.Integral):
                answer.fail(f"must return True or False, but returned {described(found)}")
            if bool(found) != (state.won_by == player):
                verdict = "no four" if found else "four"
                answer.fail(f"says {bool(found)} for player {player}, who has {verdict} in a line")
    return f"is right for both players in all {len(finals)} games"


def landing_cells(answer: Answer) -> str:
    """The bits of the cells where a token would land."""
    for state in open_positions():
        found = answer.integer(answer.ask(state=state), "the bits as one integer")
        bits = {column: 7 * column + state.heights[column] for column in state.legal_moves()}
        if wrong := found ^ sum(1 << bit for bit in bits.values()):
            bit = (wrong & -wrong).bit_length() - 1
            verb, article = ("sets", "no") if found >> bit & 1 else ("lacks", "a")
            answer.fail(
                f"{verb} bit {bit}, for row {bit % 7} of column {bit // 7}, "
                f"where {article} token would land",
                {column: f"bit {bit}" for column, bit in bits.items()},
            )
    return f"is right in all {len(open_positions())} positions"


class _CountingTable(dict[Hashable, Any]):
    writes = 0

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self.writes += 1
        super().__setitem__(key, value)


def result(answer: Answer) -> str:
    """A solver with a transposition table."""
    starts = GameBoard(3, 3, 3), GameBoard(3, 4, 3)
    states = [state for start in starts for seed in range(4) for state in random_game(start, seed)]
    for state in sorted(states, key=lambda state: state.ply, reverse=True):
        table = _CountingTable()
        found = answer.number(answer.ask(state=state, table=table))
        score = -(state.won_by is not None) if state.is_over else solve(state).score
        expected = (score > 0) - (score < 0)
        if found != expected:
            answer.fail(
                f"returned {found:g}, but the player to move "
                f"{_RESULTS[expected]} here, so the result is {expected}"
            )
        if state.ply == 0 and table.get(state.key) != expected:
            answer.fail(f"did not leave this position's result, {expected}, in table[state.key]")
        if state.ply == 0 and len(table) < 10:
            answer.fail(f"left only {len(table)} of this game's positions in the table")
        if state.ply == 0 and table.writes > 2 * len(table):
            answer.fail(
                f"stored {table.writes:,} results for {len(table):,} positions: "
                "look in the table before you search"
            )
    return f"solves all {len(states)} positions, and uses its table"


EXERCISES = has_four, landing_cells, result
