"""Dana's heuristic: a stone is worth more the nearer it lies to the middle column."""

from linkstone import State


def evaluate(state: State, player: int) -> float:
    middle = (state.shape[1] - 1) / 2
    return sum(
        (1 if owner == player else -1) / (1 + abs(column - middle))
        for row in state.grid()
        for column, owner in enumerate(row)
        if owner
    )
