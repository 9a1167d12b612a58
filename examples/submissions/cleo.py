"""Always plays in the middle column, and so forfeits once that is full."""

from linkstone import State


def bot(state: State) -> int:
    return state.shape[1] // 2
