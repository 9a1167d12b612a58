"""A bot file. Play it with `linkstone play examples/careful_bot.py`, in any game."""

import random

from linkstone import State


def bot(state: State) -> int:
    """Win if possible; otherwise play any move that gives the next player no win at once."""
    winning = state.winning_moves(state.to_move)
    safe = [move for move in state.legal_moves() if is_safe(state.after(move))]
    return random.choice(winning or safe or state.legal_moves())


def is_safe(state: State) -> bool:
    """Tell whether the player to move cannot win at once."""
    return state.is_over or not state.winning_moves(state.to_move)
