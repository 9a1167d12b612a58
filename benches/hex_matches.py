"""`ExpertBot` at 11×11 Hex against MoHex or open_spiel's MCTS, one thread each.

    python benches/hex_matches.py mohex.jsonl --mohex PATH
    python benches/hex_matches.py open_spiel.jsonl

Each game is added to the log as it ends, and a second run goes on from there.
"""

from __future__ import annotations

import argparse
import functools
import json
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from harness import print_table
from linkstone import ExpertBot, GtpBot, HexState, play

SIZE = 11
MOHEX_SECONDS = 0.5
QUICK_SECONDS = 0.02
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


def openings() -> list[int]:
    """Of the 61 first moves that differ under a half turn, the 50 farthest from the centre."""

    def distance(cell: int) -> int:
        row, column = (line - SIZE // 2 for line in divmod(cell, SIZE))
        return row * row - row * column + column * column

    return sorted(sorted(range(SIZE * SIZE // 2 + 1), key=distance)[-50:])


class OpenSpielMcts:
    """open_spiel's C++ MCTS. It counts simulations, so their number follows its latest speed."""

    def __init__(self, seconds: float, seed: int) -> None:
        import pyspiel

        self.game = pyspiel.load_game("hex", {"board_size": SIZE})
        self.evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
        self.bot = lambda count: pyspiel.MCTSBot(
            self.game, self.evaluator, 2.0, count, 1000, True, seed, False
        )
        self.seconds, self.rate = seconds, 8_500.0

    def __call__(self, state: HexState) -> int:
        def flipped(cell: int) -> int:
            return (SIZE - 1 - cell // SIZE) * SIZE + cell % SIZE

        owners = list(chain.from_iterable(state.grid()))
        stones = [[cell for cell, owner in enumerate(owners) if owner == p] for p in (1, 2)]
        peer = self.game.new_initial_state()
        for cell in chain.from_iterable(zip_longest(*stones)):
            if cell is not None:
                peer.apply_action(flipped(cell))
        simulations, start = round(self.rate * self.seconds), time.process_time()
        root = self.bot(simulations).mcts_search(peer)
        if root.explore_count >= simulations:  # It stops early once it has solved the position.
            self.rate = simulations / (time.process_time() - start)
        return flipped(root.best_child().action)


@functools.cache
def started_mohex(path: Path) -> GtpBot:
    """One engine for each worker, which has loaded its patterns before any clock runs."""
    setup = [f"param_mohex {setting}" for setting in MOHEX_SETTINGS]
    engine = GtpBot([path, "--use-logfile=0"], MOHEX_SECONDS, setup=setup, timeout=60)
    engine(HexState(SIZE))
    return engine


def play_game(number: int, mohex: Path | None) -> dict[str, Any]:
    # A stride of 7 spreads any first few games around the board.
    opening, seat = openings()[number // 2 * 7 % 50], number % 2 + 1
    peer: Callable[[HexState], int]
    peer = started_mohex(mohex) if mohex else OpenSpielMcts(10 * QUICK_SECONDS, number)
    ours = ExpertBot(MOHEX_SECONDS if mohex else QUICK_SECONDS, seed=number)
    record = play(HexState(SIZE).after(opening), [ours, peer] if seat == 1 else [peer, ours])
    # Player 2 is the first to move after the opening.
    seconds = record.info["seconds"]
    return {
        "number": number,
        "won": record.won_by == seat,
        "moves": " ".join(map(record.start.move_name, [opening, *record.moves])),
        "our_seconds": seconds[seat % 2 :: 2],
        "peer_seconds": seconds[seat - 1 :: 2],
    }


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    z = statistics.NormalDist().inv_cdf(0.975)
    centre = (wins + z * z / 2) / (games + z * z)
    margin = z * (wins * (games - wins) / games + z * z / 4) ** 0.5 / (games + z * z)
    return centre - margin, centre + margin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--mohex", type=Path, help="the program; without it, open_spiel plays")
    parser.add_argument("--games", type=int, default=100, help="play until the log has this many")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    options.log.touch()
    games = [json.loads(line) for line in options.log.read_text().splitlines()]
    missing = sorted(set(range(options.games)) - {game["number"] for game in games})
    with ProcessPoolExecutor(options.workers) as pool, options.log.open("a") as log:
        for future in as_completed([pool.submit(play_game, n, options.mohex) for n in missing]):
            games.append(future.result())
            print(json.dumps(games[-1]), file=log, flush=True)

    def usage(side: str) -> str:
        seconds = [s for game in games for s in game[f"{side}_seconds"]]
        return f"{statistics.mean(seconds):.3f} s (median {statistics.median(seconds):.3f})"

    wins = sum(game["won"] for game in games)
    low, high = wilson_interval(wins, len(games))
    opponent = "MoHex" if options.mohex else "open_spiel's MCTS"
    print_table(
        ["opponent", "our wins", "95% interval", "our time a move", "its time a move"],
        [
            [
                opponent,
                f"{wins} of {len(games)}",
                f"{low:.0%} to {high:.0%}",
                usage("our"),
                usage("peer"),
            ]
        ],
    )


if __name__ == "__main__":
    main()
