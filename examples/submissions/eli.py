"""Searches to the end of the game, and so runs out of time."""

from linkstone import State


def value(state: State) -> int:
    if state.is_over:
        return 0 if state.won_by is None else -1
    return max(-value(state.after(move)) for move in state.legal_moves())


def bot(state: State) -> int:
    return min(state.legal_moves(), key=lambda move: value(state.after(move)))
