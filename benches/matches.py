"""What the matches share: boards, openings, and a log from which a long match goes on.

Every game is played to its end. A side that has proved a loss may still win against an opponent
who has no proof, and `search`, which would tell of proofs, may not choose as a plain call does.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import multiprocessing
import os
import random
import re
import signal
import statistics
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from harness import INSTRUCTIONS_CAP, print_table, share_cells
from linkstone import ExpertBot, GameBoard, HexState, Record, _native, match
from linkstone._referee.schedule import draw_openings

BOARD_HELP = "hex11 is 11×11 Hex; 8x9x4 has 8 rows and 9 columns, and four in a line win"
DROP_OPENING_PLIES = 2
LOG_VERSION = 1

Board = GameBoard | HexState
MakeOpponent = Callable[[int], Any]  # From a seed to a bot. It is sent to workers, so it pickles.


@dataclass(frozen=True)
class Game:
    """A line of the log."""

    number: int
    points: float
    moves: str
    our_seconds: list[float]
    its_seconds: list[float]


def board(name: str) -> Board:
    """The empty board that a command line names."""
    try:
        if found := re.fullmatch(r"hex(\d+)", name):
            return HexState(int(found[1]))
        if found := re.fullmatch(r"(\d+)x(\d+)x(\d+)", name):
            return GameBoard(*map(int, found.groups()))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    raise argparse.ArgumentTypeError(f"{name!r} is no board: {BOARD_HELP}")


def board_title(start: Board) -> str:
    rows, columns = start.shape
    if isinstance(start, HexState):
        return f"{rows}×{columns} Hex"
    return f"{rows} rows, {columns} columns, {start.num_to_win} in a line"


def outer_first_moves(size: int) -> list[int]:
    """Of the first moves in Hex that differ under a half turn, the five sixths farthest from the
    centre, shuffled. That makes 50 on 11×11. The others give player 1 too easy a game."""

    def distance(cell: int) -> float:
        row, column = (line - (size - 1) / 2 for line in divmod(cell, size))
        return row * row - row * column + column * column

    cells = sorted(range((size * size + 1) // 2), key=distance)
    outer = cells[len(cells) - len(cells) * 5 // 6 :]
    random.Random(0).shuffle(outer)
    return outer


def opening(start: Board, pair: int) -> Sequence[int]:
    """The opening of a pair of games. It depends on no engine, so all builds get the same."""
    if isinstance(start, HexState):
        moves = outer_first_moves(start.shape[0])
        return [moves[pair % len(moves)]]
    return next(itertools.islice(draw_openings(start, DROP_OPENING_PLIES, 0), pair, None))


def points_of(record: Record[Any], name: str) -> float:
    return 0.5 if record.won_by is None else float(record.players[record.won_by - 1] == name)


def tally(points: list[float]) -> tuple[int, int, int]:
    """The wins, draws and losses."""
    return points.count(1), points.count(0.5), points.count(0)


def thinking_times(record: Record[Any], name: str) -> list[float]:
    """The wall-clock seconds of each move that a player chose, which the opening's were not."""
    return [
        seconds for seconds in record.info["seconds"][record.players.index(name) :: 2] if seconds
    ]


def play_game(start: Board, seconds: float, make_opponent: MakeOpponent, number: int) -> Game:
    """Each game has a new `ExpertBot`, which keeps what it likes from one move to the next."""
    players = [("ours", ExpertBot(seconds, seed=number)), ("its", make_opponent(number))]
    seated = dict(reversed(players) if number % 2 else players)
    [record] = match(start, seated, games=1, openings=[opening(start, number // 2)]).records
    moves = " ".join(map(start.move_name, record.moves))
    times = thinking_times(record, "ours"), thinking_times(record, "its")
    return Game(number, points_of(record, "ours"), moves, *times)


def play_games(play: Callable[[int], Game], numbers: list[int], workers: int) -> Iterator[Game]:
    """Yields each game as it ends."""
    with ProcessPoolExecutor(workers) as pool:
        try:
            for future in as_completed([pool.submit(play, number) for number in numbers]):
                yield future.result()
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()  # Otherwise the pool would first play all that is left.
            raise


def open_log(log: Path, settings: dict[str, Any]) -> list[Game]:
    """The games so far. A log begins with its settings, so that two matches are never mixed."""
    lines = log.read_text().splitlines() if log.exists() else []
    if len(lines) < 2:  # With no game in it, it may be from a run that had a wrong setting.
        log.write_text(json.dumps(settings) + "\n")
        return []
    logged, *games = map(json.loads, lines)
    for name, value in settings.items():
        if logged.get(name) != value:
            raise SystemExit(
                f"{log} is of a match with {name} {logged.get(name)!r}, not {value!r}: "
                "name another log"
            )
    return [Game(**game) for game in games]


def add_log_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, help="a second run goes on from the games in it")
    parser.add_argument("--games", type=int, default=100, help="play until the log has this many")
    parser.add_argument("--workers", type=int, default=2, help="games at once, a core each")


def run_logged_match(
    options: argparse.Namespace,
    start: Board,
    seconds: float,
    opponent: str,
    make_opponent: MakeOpponent,
) -> None:
    """Plays the games that the log lacks, unless it is stopped, and prints the whole result."""
    settings = {
        "version": LOG_VERSION,
        "board": board_title(start),
        "seconds": seconds,
        "opponent": opponent,
        "build": hashlib.sha256(Path(_native.__file__).read_bytes()).hexdigest()[:12],
        INSTRUCTIONS_CAP: os.environ.get(INSTRUCTIONS_CAP),
    }
    games = open_log(options.log, settings)
    missing = sorted(set(range(options.games)) - {game.number for game in games})
    play = partial(play_game, start, seconds, make_opponent)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` stops it as Ctrl-C does.
    with (
        suppress(KeyboardInterrupt),
        options.log.open("a") as log,
        closing(play_games(play, missing, options.workers)) as played,
    ):
        for game in played:
            print(json.dumps(asdict(game)), file=log, flush=True)
            games.append(game)
    if not games:
        raise SystemExit(f"{options.log} has no game yet")
    print_result(start, opponent, games)


def print_result(start: Board, opponent: str, games: list[Game]) -> None:
    def usage(times: list[float]) -> str:
        return f"{statistics.mean(times):.3f} s (median {statistics.median(times):.3f})"

    points = [game.points for game in games]
    share, interval = share_cells(sum(points), len(points))
    row = {
        "board": board_title(start),
        "opponent": opponent,
        "wins, draws, losses": ", ".join(map(str, tally(points))),
        "points": share,
        "95% interval": interval,
        "our time a move": usage([seconds for game in games for seconds in game.our_seconds]),
        "its time a move": usage([seconds for game in games for seconds in game.its_seconds]),
    }
    print_table(list(row), [list(row.values())])
    if repeats := len(games) - len({(game.number % 2, game.moves) for game in games}):
        print(f"\n{repeats} of the games repeat another, so the interval is too narrow.")
