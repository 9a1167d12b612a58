"""`ExpertBot` against the `ExpertBot` of an earlier release, at equal time and one thread each.

    python benches/release_matches.py FOLDER hex11.jsonl --board hex11
    python benches/release_matches.py FOLDER 8x9x4.jsonl --board 8x9x4 --seconds 0.1
    LINKSTONE_INSTRUCTIONS=avx2 python benches/release_matches.py FOLDER avx2.jsonl

FOLDER holds the other `linkstone` package, as `pip install --target FOLDER` leaves it. A cap on
instructions holds for this checkout alone. Each opening is played from both sides: in Hex a first
move away from the centre, with no swap, and in a drop game two random moves.
"""

from __future__ import annotations

import argparse
import functools
import json
import subprocess
import sys
from pathlib import Path

from harness import INSTRUCTIONS_CAP, environment_importing
from linkstone import Bot, HexState
from matches import BOARD_HELP, Board, add_log_options, board, run_logged_match

# What the release runs. It is sent moves, since it may not know this checkout's pickles.
SERVER = """
import json, sys
import linkstone

for request in map(json.loads, sys.stdin):
    if "moves" in request:
        reply = bot(start.after_moves(request["moves"]))
    else:
        start = getattr(linkstone, request["game"])(*request["size"])
        bot, reply = linkstone.ExpertBot(request["seconds"], seed=request["seed"]), None
    print(json.dumps(reply), flush=True)
"""


@functools.cache
def started_server(folder: Path) -> subprocess.Popen[str]:
    """One for each worker. It ends when the worker does, which closes its input."""
    environment = environment_importing(folder)
    environment.pop(INSTRUCTIONS_CAP, None)
    command, pipe = [sys.executable, "-c", SERVER], subprocess.PIPE
    return subprocess.Popen(
        command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True
    )


class ReleasedExpert(Bot):
    """A new `ExpertBot` of the release, for one game from `start`."""

    def __init__(self, folder: Path, start: Board, seconds: float, seed: int) -> None:
        self.server = started_server(folder)
        self.moves: list[int] = []
        is_hex = isinstance(start, HexState)
        size = start.shape[:1] if is_hex else (*start.shape, start.num_to_win)
        self.ask(game=type(start).__name__, size=size, seconds=seconds, seed=seed)

    def on_move(self, state: Board, move: int) -> None:
        self.moves.append(move)

    def choose(self, state: Board) -> int:
        return self.ask(moves=self.moves)

    def ask(self, **request: object) -> int:
        print(json.dumps(request), file=self.server.stdin, flush=True)
        if not (reply := self.server.stdout.readline()):
            raise RuntimeError(f"the release stopped at the request {request}")
        return json.loads(reply)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    add_log_options(parser)
    parser.add_argument("--board", type=board, default="hex11", help=BOARD_HELP)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each side's move")
    options = parser.parse_args()
    folder, start, seconds = options.folder.resolve(), options.board, options.seconds
    release = functools.partial(ReleasedExpert, folder, start, seconds)
    run_logged_match(options, start, seconds, f"the release in {folder}", release)


if __name__ == "__main__":
    main()
