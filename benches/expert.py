"""`ExpertBot` at 20 ms a move on boards that it cannot solve.

    python benches/expert.py [--games N] [--workers N] [MATCH ...]

It meets open_spiel's MCTS, which gets ten times the time, and our textbook bots at equal time.
MATCH picks rows of the table, counted from 0.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import permutations, product

import pyspiel
from harness import print_table
from linkstone import AlphaBetaBot, ExpertBot, GameBoard, InvalidMoveError, MctsBot, Record, match

SECONDS = 0.02
BOARDS = {"8 rows, 9 columns, four": (8, 9, 4), "10×10, five": (10, 10, 5)}
OPPONENTS = ["open_spiel's MCTS", "`MctsBot`", "`AlphaBetaBot`"]
GAMES_AT_ONCE = 10


class OpenSpielMcts:
    """open_spiel's C++ MCTS with its solver on. It counts simulations, so we keep adjusting their
    number to the time."""

    def __init__(self, rows: int, columns: int, num_to_win: int, seconds: float, seed: int) -> None:
        size = {"rows": rows, "columns": columns, "x_in_row": num_to_win}
        self.game = pyspiel.load_game("connect_four", size)
        self.evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
        self.seconds, self.seed, self.rate = seconds, seed, 20_000.0
        self.history: list[int] = []

    def __call__(self, state: GameBoard) -> int:
        peer = self.game.new_initial_state()
        self.history = extended(self.history, state) or extended([], state)
        assert len(self.history) == state.ply
        for column in self.history:
            peer.apply_action(column)
        simulations = round(self.rate * self.seconds)
        bot = pyspiel.MCTSBot(
            self.game, self.evaluator, 2.0, simulations, 1000, True, self.seed, False
        )
        start = time.process_time()
        root = bot.mcts_search(peer)
        if root.explore_count >= simulations:  # It stops early once it has solved the position.
            self.rate = simulations / (time.process_time() - start)
        return root.best_child().action


def extended(history: list[int], state: GameBoard) -> list[int]:
    """`history` and up to three more moves that lead to `state`, or an empty list.

    open_spiel cannot be given a board, only moves.
    """
    heights = [sum(map(bool, column)) for column in zip(*state.grid(), strict=True)]
    more = [c for c, height in enumerate(heights) for _ in range(height - history.count(c))]
    if len(more) == state.ply - len(history) <= 3:
        empty = GameBoard(*state.shape, state.num_to_win)
        for order in permutations(more):
            with suppress(InvalidMoveError):
                if empty.after_moves([*history, *order]) == state:
                    return [*history, *order]
    return []


def play_games(board: str, opponent: str, games: int, seed: int) -> list[Record]:
    size = BOARDS[board]
    bots = [
        OpenSpielMcts(*size, 10 * SECONDS, seed),
        MctsBot(seconds=SECONDS, seed=seed),
        AlphaBetaBot(seconds=SECONDS),
    ]
    players = {"expert": ExpertBot(SECONDS, seed=seed), "other": bots[OPPONENTS.index(opponent)]}
    return list(match(GameBoard(*size), players, games=games, seed=seed).records)


def median_ms(records: list[Record], name: str) -> str:
    times = [
        seconds
        for record in records
        for seconds in record.info["seconds"][record.players.index(name) :: 2]
        if seconds
    ]
    return f"{1000 * statistics.median(times):.0f} ms"


def rows(options: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    with ProcessPoolExecutor(options.workers) as pool:
        for number, (board, opponent) in enumerate(product(BOARDS, OPPONENTS)):
            if options.matches and number not in options.matches:
                continue
            sizes = [min(GAMES_AT_ONCE, left) for left in range(options.games, 0, -GAMES_AT_ONCE)]
            jobs = [
                pool.submit(play_games, board, opponent, n, seed) for seed, n in enumerate(sizes)
            ]
            records = [record for job in jobs for record in job.result()]
            winners = [record.won_by and record.players[record.won_by - 1] for record in records]
            wins, draws, losses = map(winners.count, ("expert", None, "other"))
            points = f"{(wins + draws / 2) / len(records):.1%}"
            times = median_ms(records, "expert"), median_ms(records, "other")
            yield board, opponent, f"{wins}, {draws}, {losses}", points, *times


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("matches", nargs="*", type=int, metavar="MATCH")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--workers", type=int, default=1, help="games at once, a core each")
    header = ["board", "opponent", "wins, draws, losses", "points", "our move", "its move"]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
