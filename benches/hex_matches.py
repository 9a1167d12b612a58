"""`ExpertBot` at Hex against HexHex, MoHex, another release or open_spiel's MCTS, one thread each.

    python benches/hex_matches.py hexhex.jsonl --hexhex 11_2w4_2000.onnx
    python benches/hex_matches.py mohex.jsonl --mohex PATH
    python benches/hex_matches.py release.jsonl --release OLD_VENV/bin/linkstone --size 13
    python benches/hex_matches.py open_spiel.jsonl

MoHex and the other release's expert get as much time as we do, and open_spiel ten times as much.
HexHex does not search. Each first move is played from both sides, with no swap.

The first moves are the distinct ones farthest from the centre, 50 on 11×11. Each core plays one
game at a time, times are means by the wall clock, and intervals are Wilson's. An expert moves at
once in a proved position, which lowers its mean. MoHex is 2.0, from benzene-vanilla-cmake at commit
f888938. It raises any time limit to one second, so build it with that floor lifted.
"""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from linkstone import GtpBot, HexState
from matches import add_log_options, run_logged_match
from opponents import HexHex, OpenSpielMcts, started_mohex

SIZE = 11
SECONDS = 0.5
SECONDS_AGAINST_OPEN_SPIEL = 0.02


def hexhex(model: Path, seed: int) -> HexHex:
    return HexHex(model)


def mohex(program: Path, seconds: float, size: int, seed: int) -> GtpBot:
    return started_mohex(program, seconds, size)


def release(program: Path, seconds: float, seed: int) -> GtpBot:
    return GtpBot([program, "gtp", f"--seconds={seconds}", f"--seed={seed}"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add_log_options(parser)
    peer = parser.add_mutually_exclusive_group()
    peer.add_argument("--hexhex", type=Path, help="its network, an .onnx file")
    peer.add_argument("--mohex", type=Path, help="the program")
    peer.add_argument("--release", type=Path, help="its `linkstone` command")
    parser.add_argument("--size", type=int, default=SIZE, help=f"{SIZE} unless given")
    parser.add_argument(
        "--seconds",
        type=float,
        help=f"ours: {SECONDS} unless given, or {SECONDS_AGAINST_OPEN_SPIEL} against open_spiel",
    )
    options = parser.parse_args()
    if options.hexhex and options.size != HexHex.SIZE:
        parser.error(f"HexHex plays only --size {HexHex.SIZE}, not {options.size}")

    has_path = options.hexhex or options.mohex or options.release
    seconds = options.seconds or (SECONDS if has_path else SECONDS_AGAINST_OPEN_SPIEL)
    if options.hexhex:
        opponent = "HexHex", partial(hexhex, options.hexhex)
    elif options.mohex:
        opponent = "MoHex", partial(mohex, options.mohex, seconds, options.size)
    elif options.release:
        opponent = str(options.release), partial(release, options.release, seconds)
    else:
        opponent = "open_spiel's MCTS", partial(OpenSpielMcts, 10 * seconds)
    run_logged_match(options, HexState(options.size), seconds, *opponent)


if __name__ == "__main__":
    main()
