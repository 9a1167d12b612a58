"""Other programs as bots, each on one thread."""

from __future__ import annotations

import functools
import time
from pathlib import Path

import numpy as np
from linkstone import Bot, GameBoard, GtpBot, HexState

MOHEX_SETTINGS = [
    "num_threads 1",
    "use_time_management 0",
    "extend_unstable_search 0",
    "perform_pre_search 0",
    "ponder 0",
    "use_parallel_solver 0",
    # It stores a few dozen entries a move, and takes 0.6 s a move to copy the default 65,536.
    "fillin_map_bits 12",
]


def top_row_first(cell: int, size: int) -> int:
    """Our number of a Hex cell as a peer's, which starts at the top left, or the other way."""
    row, column = divmod(cell, size)
    return (size - 1 - row) * size + column


class OpenSpielMcts(Bot):
    """open_spiel's C++ MCTS with its solver on, for games from an empty board.

    It counts simulations and not time, so their number follows its latest speed.
    """

    def __init__(self, seconds: float, seed: int) -> None:
        self.seconds, self.seed = seconds, seed
        self.rate: float | None = None

    def new_game(self, start: GameBoard | HexState, player: int) -> None:
        import pyspiel

        rows, columns = start.shape
        if isinstance(start, HexState):
            game = pyspiel.load_game("hex", {"board_size": rows})
            self.translate = functools.partial(top_row_first, size=rows)
            self.rate = self.rate or 8_500.0
        else:
            size = {"rows": rows, "columns": columns, "x_in_row": start.num_to_win}
            game = pyspiel.load_game("connect_four", size)
            self.translate = int
            self.rate = self.rate or 20_000.0
        evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=self.seed)
        self.searcher = lambda simulations: pyspiel.MCTSBot(
            game, evaluator, 2.0, simulations, 1000, True, self.seed, False
        )
        self.position = game.new_initial_state()

    def on_move(self, state: GameBoard | HexState, move: int) -> None:
        self.position.apply_action(self.translate(move))

    def choose(self, state: GameBoard | HexState) -> int:
        simulations, began = round(self.rate * self.seconds), time.process_time()
        root = self.searcher(simulations).mcts_search(self.position)
        if root.explore_count >= simulations:  # It stops early once it has solved the position.
            self.rate = simulations / (time.process_time() - began)
        return self.translate(root.best_child().action)


class HexHex:
    """HexHex's 11×11 network, which plays its best empty cell and does not search."""

    SIZE = 11

    def __init__(self, model: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.network = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.input_name = self.network.get_inputs()[0].name

    def __call__(self, state: HexState) -> int:
        # With the top row first, our neighbours are the network's. It always joins top and bottom,
        # and a transpose, which keeps the neighbours, makes that so for player 2.
        cells = np.arange(self.SIZE**2).reshape(state.shape)[::-1]
        cells = cells if state.to_move == 1 else cells.T
        owners = np.ravel(state.grid())[cells]

        planes = np.zeros((1, 2, self.SIZE + 2, self.SIZE + 2), np.float32)
        own, other = planes[0]
        own[[0, -1], 1:-1] = other[1:-1, [0, -1]] = 1
        own[1:-1, 1:-1] = owners == state.to_move
        other[1:-1, 1:-1] = (owners != state.to_move) & (owners != 0)

        half_turned = planes[:, :, ::-1, ::-1].copy()
        ratings = self.rate_cells(planes) + self.rate_cells(half_turned)[::-1]
        empty = owners.ravel() == 0
        return int(cells.ravel()[empty][ratings[empty].argmax()])

    def rate_cells(self, planes: np.ndarray) -> np.ndarray:
        return self.network.run(None, {self.input_name: planes})[0].ravel()


@functools.cache
def started_mohex(program: Path, seconds: float, size: int) -> GtpBot:
    """One engine for each process, which has loaded its patterns before any clock runs."""
    setup = [f"param_mohex {setting}" for setting in MOHEX_SETTINGS]
    engine = GtpBot([program, "--use-logfile=0"], seconds, setup=setup, timeout=60)
    engine(HexState(size))
    return engine
