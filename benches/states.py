"""The states and the textbook bots beside open_spiel, on one thread.

A random game calls `is_over`, `legal_moves`, `random.choice` and `after` for each move, and
`random.choice` is most of our time. open_spiel moves in place, its fastest way. The tree walk
recurses to depth 6, with `after` against open_spiel's `child`. MCTS runs 10,000 simulations from
the empty board, with one playout each. Alpha-beta searches to depth 6 with an `evaluate` that
returns 0.
"""

from __future__ import annotations

import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyspiel
from harness import print_table, rates
from linkstone import AlphaBetaBot, Connect4, GameBoard, GameBoardMem, HexState, MctsBot, State
from open_spiel.python.algorithms.minimax import alpha_beta_search

Job = Callable[[], float]

CONNECT_FOUR = pyspiel.load_game("connect_four")
HEX = pyspiel.load_game("hex(board_size=11)")
SIMULATIONS = 10_000
DEPTH = 6


def random_games(start: State) -> int:
    for _ in range(20):
        state = start
        while not state.is_over:
            state = state.after(random.choice(state.legal_moves()))
    return 20


def peer_random_games(game: Any) -> int:
    # The peer moves in place, which is its fastest way.
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
    return 20


def walk(state: State, depth: int) -> int:
    nodes = 1
    if depth:
        for move in state.legal_moves():
            nodes += walk(state.after(move), depth - 1)
    return nodes


def peer_walk(state: Any, depth: int) -> int:
    nodes = 1
    if depth:
        for move in state.legal_actions():
            nodes += peer_walk(state.child(move), depth - 1)
    return nodes


def mcts(start: State) -> int:
    return MctsBot(SIMULATIONS).search(start).nodes


def peer_mcts(game: Any) -> int:
    evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=0)
    # Its rewards span 2 and ours 1, so this constant explores as our default does.
    bot = pyspiel.MCTSBot(game, evaluator, 2.8, SIMULATIONS, 1000, False, 0, False)
    return int(bot.mcts_search(game.new_initial_state()).explore_count)


def alpha_beta() -> int:
    return AlphaBetaBot(DEPTH, evaluate=lambda state, player: 0.0).search(Connect4()).nodes


class CountingState:
    """Counts the positions that the peer's search visits, in a run that is not timed."""

    def __init__(self, state: Any, created: list[Any]) -> None:
        self.state, self.created = state, created
        created.append(self)

    def clone(self) -> CountingState:
        return CountingState(self.state.clone(), self.created)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.state, name)


def peer_alpha_beta() -> Job:
    def search(state: Any) -> None:
        alpha_beta_search(CONNECT_FOUR, state, lambda state: 0.0, maximum_depth=DEPTH)

    created: list[Any] = []
    search(CountingState(CONNECT_FOUR.new_initial_state(), created))
    nodes = len(created) - 1  # It clones the root before it starts.

    def job() -> int:
        search(CONNECT_FOUR.new_initial_state())
        return nodes

    return job


def playout_moves(start: State) -> int:
    return start.playout().ply


def comparisons() -> Iterator[tuple[str, Job, str, Job]]:
    c4, board, hex11 = Connect4(), GameBoard(6, 7, 4), HexState(11)
    for name, state, game in (
        ("`Connect4`", c4, CONNECT_FOUR),
        ("`GameBoard(6, 7, 4)`", board, CONNECT_FOUR),
        ("`HexState(11)`", hex11, HEX),
    ):
        ours, theirs = partial(random_games, state), partial(peer_random_games, game)
        yield f"random games from Python, {name}", ours, "open_spiel", theirs
    for name, state in (("`Connect4`", c4), ("`GameBoard(6, 7, 4)`", board)):
        theirs = partial(peer_walk, CONNECT_FOUR.new_initial_state(), DEPTH)
        yield (
            f"nodes of a Python tree walk, {name}",
            partial(walk, state, DEPTH),
            "open_spiel",
            theirs,
        )
    for name, state, game in (("`Connect4`", c4, CONNECT_FOUR), ("`HexState(11)`", hex11, HEX)):
        ours, theirs = partial(mcts, state), partial(peer_mcts, game)
        yield f"`MctsBot` simulations, {name}", ours, "open_spiel's C++ `MCTSBot`", theirs
    yield (
        "`AlphaBetaBot` nodes with a Python `evaluate`",
        alpha_beta,
        "open_spiel's `alpha_beta_search`",
        peer_alpha_beta(),
    )
    yield (
        "`MctsBot` simulations, `GameBoard(6, 7, 4)`",
        partial(mcts, board),
        "`Connect4`",
        partial(mcts, c4),
    )
    yield (
        "moves inside `playout`, `GameBoard(100, 100, 25)`",
        partial(playout_moves, GameBoard(100, 100, 25)),
        "`GameBoard(20, 20, 5)`",
        partial(playout_moves, GameBoard(20, 20, 5)),
    )


def rows() -> Iterator[list[str]]:
    for work, ours, peer, theirs in comparisons():
        our_rate, their_rate = rates(ours, theirs, seconds=0.05, rounds=21)
        yield [
            work,
            f"{our_rate:,.0f}",
            peer,
            f"{their_rate:,.0f}",
            f"{our_rate / their_rate:.2f}×",
        ]


def import_milliseconds() -> float:
    code = "from time import perf_counter as now; t = now(); import linkstone; print(now() - t)"
    runs = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(9))
    return 1000 * statistics.median(map(float, runs))


if __name__ == "__main__":
    print_table(["work", "a second", "against", "a second", "ratio"], rows())
    print(f"\nimport linkstone: {import_milliseconds():.1f} ms")
    for kind in (GameBoard, GameBoardMem):
        print(f"an empty {kind.__name__}(100, 100): {sys.getsizeof(kind(100, 100)):,} bytes")
