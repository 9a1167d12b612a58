"""`ExpertBot` at 20 ms a move on boards that it cannot solve.

    python benches/expert.py [--games N] [--workers N] [MATCH ...]

It meets open_spiel's MCTS, which gets ten times the time, and our textbook bots at equal time.
MATCH picks rows of the table, counted from 0.

Games start from random openings of two moves, from both seats. open_spiel has its solver on.
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from harness import print_table
from linkstone import AlphaBetaBot, ExpertBot, GameBoard, MctsBot, Record, match
from matches import points_of, tally, thinking_times
from opponents import OpenSpielMcts

SECONDS = 0.02
BOARDS = {"8 rows, 9 columns, four": (8, 9, 4), "10×10, five": (10, 10, 5)}
OPPONENTS = ["open_spiel's MCTS", "`MctsBot`", "`AlphaBetaBot`"]
GAMES_AT_ONCE = 10


def play_games(board: str, opponent: str, games: int, seed: int) -> list[Record]:
    size = BOARDS[board]
    bots = [
        OpenSpielMcts(10 * SECONDS, seed),
        MctsBot(seconds=SECONDS, seed=seed),
        AlphaBetaBot(seconds=SECONDS),
    ]
    players = {"expert": ExpertBot(SECONDS, seed=seed), "other": bots[OPPONENTS.index(opponent)]}
    return list(match(GameBoard(*size), players, games, opening_plies=2, seed=seed).records)


def median_ms(records: list[Record], name: str) -> str:
    times = [seconds for record in records for seconds in thinking_times(record, name)]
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
            wins, draws, losses = tally([points_of(record, "expert") for record in records])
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
