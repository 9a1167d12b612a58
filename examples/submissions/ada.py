"""Wins if it can, blocks if it must, and otherwise plays at random."""

import random

from linkstone import State


def bot(state: State) -> int:
    other = 3 - state.to_move
    moves = state.winning_moves(state.to_move) or state.winning_moves(other)
    return random.choice(moves or state.legal_moves())
