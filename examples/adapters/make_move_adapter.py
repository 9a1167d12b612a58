"""An adapter for a Hex course whose students write a class with `make_move(turn, board, opp_move)`.

    linkstone tournament agents/ easy --adapter make_move_adapter.py --size 5 --clock 60

A student's `agent.py` defines `Agent(colour)`. Red moves first, and joins the top and the bottom.
The board is a list of rows from the top, a move is `(row, column)`, and `(-1, -1)` is the swap.
An agent that keeps its own board from `opp_move` needs the settings in make_move_rubric.toml.
"""

import importlib
from pathlib import Path

from linkstone import Bot, HexState

COLOURS = (None, "red", "blue")
SWAP = (-1, -1)


def load(folder: Path) -> type[Bot]:
    agent_class = importlib.import_module("agent").Agent  # The student's folder is on the path.

    class Student(Bot):
        def new_game(self, start: HexState, player: int) -> None:
            self.agent = agent_class(COLOURS[player])
            self.turn = 1
            self.last_move: tuple[int, int] | None = None

        def on_move(self, state: HexState, move: int) -> None:
            row, column = divmod(move, state.size)
            self.last_move = SWAP if row == state.size else (state.size - 1 - row, column)
            self.turn += 1

        def choose(self, state: HexState) -> str | tuple[int, int]:
            board = [[COLOURS[player] for player in row] for row in reversed(state.grid())]
            row, column = self.agent.make_move(self.turn, board, self.last_move)
            return "swap" if (row, column) == SWAP else (state.size - 1 - row, column)

    return Student
