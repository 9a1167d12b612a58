"""Absurd requests in a process with little memory: each gets a result or `MemoryError`."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.linux_only("only Linux enforces RLIMIT_AS")

SCRIPT = """
import resource
from pathlib import Path
import numpy as np
from linkstone import *
from linkstone._native import Episodes
from linkstone.rl import Batch, PuctBot, SelfPlay, observe

def ignorant(observations):
    size, rows, columns, _ = observations.shape
    return np.ones((size, rows * columns), np.float32), np.zeros(size, np.float32)

def hoard(make):
    return [make() for _ in range(10**6)]

def cap(megabytes):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, hard))

def refused(call, megabytes=24):
    cap(megabytes)
    try:
        call()
    except MemoryError:
        return True
    finally:
        cap(10**6)
    return False

huge, wide = GameBoard(100, 100, 25), HexState(26)
"""


def run(code):
    command = [sys.executable, "-c", SCRIPT + code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_what_does_not_fit_is_a_memory_error():
    run("""
assert refused(lambda: Batch(Connect4(), 2**22))
assert refused(lambda: Batch(huge, 50_000))
assert refused(lambda: Episodes(huge, RandomBot(), 50_000, 1, None))
assert refused(lambda: SelfPlay(Connect4(), ignorant, 2**22, 1))
assert refused(lambda: MctsBot(10**9, exploration=0)(wide))
assert refused(lambda: Solver(10**6).solve(Connect4()))
assert refused(lambda: Solver().solve(wide))
assert refused(lambda: ExpertBot(1000)(wide))
assert refused(lambda: PuctBot(ignorant, 10**7)(wide))
assert refused(lambda: SelfPlay(wide, ignorant, 40, 10_000).play())
assert refused(lambda: SelfPlay(wide, ignorant, 40, 1).play(10**6))
assert refused(lambda: observe([huge] * 10**4))
assert refused(lambda: ExpertBot(nodes=10**7)(GameBoard(9, 9, 4, "XOA")), 4)
assert refused(lambda: hoard(huge.copy))
assert refused(lambda: hoard(lambda: huge.after(0)))
assert refused(lambda: hoard(lambda: GameBoard(100, 100)))
assert MctsBot(seed=0)(Connect4().after_moves("0 1 0 1 0 1")) == 0
""")


def test_a_step_that_does_not_fit_changes_nothing():
    run("""
batch, moves = Batch(huge, 3000), np.zeros(3000, int)
for call in batch.observe, batch.states, lambda: batch.step(moves):
    assert refused(call)
assert batch.step(moves)[0].sum() == 3000

many = Batch(GameBoard(3, 3, 3), 2**21)
for many_moves in np.zeros(2**21, int), [0] * 2**21:
    assert refused(lambda: many.step(many_moves))

episodes = Episodes(huge, RandomBot(), 3000, 1, None)
episodes.reset(np.ones(3000, bool), 0)
for call in episodes.observations, lambda: episodes.step(moves, 0):
    assert refused(call)
assert not episodes.observations().any()
""")


def test_threads_that_do_not_fit_are_done_without():
    run("""
batch = Batch(GameBoard(3, 3, 3), 2**17, threads=8)
state = Connect4().after_moves("3 3 3 3 3 3 2 2 2 4 4 4 0 6")
expected = Solver().score(state)
cap(40)
assert batch.step(np.zeros(2**17, int))[0].sum() == 2**17
assert Solver(1, threads=256).score(state) == expected
assert Solver(10**6, threads=256).score(HexState(5)) == 1
cap(100)
assert ExpertBot(nodes=4, threads=8)(wide) in wide.legal_moves()
""")


def test_a_hex_tree_that_outgrows_the_memory_leaves_its_bot_usable():
    run("""
bot, state = ExpertBot(nodes=10**9), HexState(11)
assert refused(lambda: bot(state))
assert bot(state, 0.01) in state.legal_moves()
""")
