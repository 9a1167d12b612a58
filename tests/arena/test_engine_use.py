"""The guard behind `forbid`. Nothing lifts it, so each test has a process of its own."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, pickle, sys
import numpy as np
from linkstone import *
from linkstone._native import watch_engine_use
from linkstone.rl import Batch, PuctBot, SelfPlay, gym_env

state = Connect4()

def network(observations):
    return np.ones((len(observations), 7)), np.zeros(len(observations))

USES = {
    "experts": [
        lambda: solve(state),
        lambda: analyze(state),
        lambda: Solver().solve(state),
        lambda: Solver().score(HexState(3)),
        lambda: Solver().analyze(state),
        lambda: ExpertBot()(state),
        lambda: estimate(state),
        lambda: play(state, ["level1", "level1"]),
        lambda: HexAnalysis(HexState(3)).mustplay,
        lambda: pickle.loads(pickle.dumps(ExpertBot())).search(state),
        lambda: review(Record(state, [3])),
        lambda: gym_env(state, ExpertBot(), player=2).reset(),
    ],
    "searches": [
        lambda: AlphaBetaBot(1)(state),
        lambda: AlphaBetaBot(1, evaluate=lambda state, player: 0).search(state),
        lambda: MctsBot(5)(state),
        lambda: PuctBot(network, 5)(state),
        lambda: SelfPlay(state, network, 1, 1).play(),
        lambda: gym_env(state, MctsBot(5), player=2).reset(),
        lambda: gym_env(state, PuctBot(network, 5), player=2).reset(),
    ],
}

def refusals(word):
    messages = []
    for use in USES[word]:
        try:
            use()
        except PermissionError as error:
            messages.append(str(error))
    assert len(messages) in (0, len(USES[word])), messages
    return messages
"""


@pytest.fixture
def run(tmp_path):
    """Run code with some words forbidden, and return the words that it used."""

    def run(code, forbid="", watched=True):
        used = tmp_path / "used"
        used.mkdir()
        settings = {"LINKSTONE_FORBID": forbid, "LINKSTONE_USED": "used" if watched else ""}
        done = subprocess.run(
            [sys.executable, "-c", SCRIPT + code],
            env={**os.environ, **settings},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        assert all(file.stat().st_size == 0 for file in used.iterdir())
        return sorted(file.name for file in used.iterdir())

    return run


@pytest.mark.parametrize(
    ("word", "member", "other"),
    [("experts", "ExpertBot", "searches"), ("searches", "MctsBot", "experts")],
)
def test_every_use_of_a_forbidden_word_is_refused_and_noted(run, word, member, other):
    code = f"""
messages = refusals({word!r})
assert '"{word}" are forbidden' in messages[0] and {member!r} in messages[0]
assert os.listdir("used") == [{word!r}]
assert not refusals({other!r})
"""
    assert run(code, forbid=word) == ["experts", "searches"]


def test_the_rules_and_random_play_are_no_use(run):
    code = """
ExpertBot(), Solver(), MctsBot(), gym_env(state, "random", player=2).reset()
play(HexState(4), ["random", RandomBot()]), state.playout(), Batch(state, 2).random_moves()
"""
    assert run(code, forbid="experts, searches") == []


def test_settings_that_come_later_tighten_and_never_lift(run):
    code = """
assert not refusals("experts")
os.environ.update(LINKSTONE_FORBID="searches", LINKSTONE_USED="used")
watch_engine_use()
os.mkdir("elsewhere")
os.chdir("elsewhere")
os.environ.update(LINKSTONE_FORBID="", LINKSTONE_USED=".")
watch_engine_use()
assert refusals("searches") and not refusals("experts")
"""
    assert run(code, watched=False) == ["experts", "searches"]


def test_a_child_process_inherits_the_settings(run):
    code = """
import subprocess
command = [sys.executable, "-c", "import linkstone as l; l.solve(l.Connect4())"]
assert b"PermissionError" in subprocess.run(command, capture_output=True).stderr
"""
    assert run(code, forbid="searches,experts") == ["experts"]


def test_a_folder_that_is_gone_changes_no_answer(run):
    code = """
os.rmdir("used")
assert refusals("searches") and not refusals("experts")
os.mkdir("used")
"""
    assert run(code, forbid="searches") == []
