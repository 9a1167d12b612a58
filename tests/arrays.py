"""What the arrays of `linkstone.rl` should hold, worked out from a state's own members."""

import numpy as np
from linkstone import Connect4, GameBoard, GameBoardMem, HexState

# Every representation, a start in mid-game, three players, and the swap.
STARTS = [
    Connect4(),
    GameBoard(6, 7, 4, "ab").after(3),
    GameBoard(3, 4, 3),
    GameBoardMem(8, 9, 5),
    GameBoard(5, 6, 3, "XOZ"),
    HexState(2, swap=True),
    HexState(5).after("b1"),
    HexState(12, swap=True),
]


def observation_of(state, player=None):
    turn_order = np.roll(np.arange(1, state.num_players + 1), 1 - (player or state.to_move))
    planes = np.asarray(state)[::-1, :, None] == turn_order
    if isinstance(state, HexState) and state.swap:
        added = [state.size**2 in state.legal_moves(), turn_order[0] == 2]
        planes = np.dstack([planes, np.broadcast_to(added, planes.shape)])
    return planes.astype(np.int8)


def mask_of(state):
    return np.isin(np.arange(state.num_moves), state.legal_moves())


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
