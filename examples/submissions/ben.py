"""Plays the move after which the most random games are won."""

import random

from linkstone import State


def bot(state: State) -> int:
    def wins(move: int) -> int:
        after = state.after(move)
        return sum(after.playout(random.getrandbits(32)).won_by == state.to_move for _ in range(20))

    return max(state.legal_moves(), key=wins)
