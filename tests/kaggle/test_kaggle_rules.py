"""Kaggle's submissions, with and without `strict`. kaggle-environments is the oracle."""

import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from arena_helpers import AMPLE, write
from linkstone import Connect4, match, play, tournament
from linkstone.kaggle import from_agent
from peers import kaggle_environments

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

CASES = Path(__file__).parents[1] / "fixtures" / "kaggle"
THREE = "def agent(obs, config): return 3\n"

FILES = {
    **{path.stem: path.read_bytes() for path in CASES.glob("*.py") if path.stem != "overage"},
    "none": "def agent(obs, config): pass",
    "true": "def agent(obs, config): return True",
    "float": "def agent(obs, config): return 3.0",
    "text": "def agent(obs, config): return '3'",
    "negative": "def agent(obs, config): return -1",
    "enum": "import enum\nC = enum.IntEnum('C', 'A B')\ndef agent(obs): return C.B",
    "no_arguments": "def agent(): return 2",
    "star": "def agent(*args): return len(args) + 1",
    "third_parameter": "def agent(obs, config, column=5): return column",
    "object": "class A:\n def __call__(self, obs, config): return 4\nact = A()",
    "method": "class A:\n def act(self, obs): return 4\nagent = A().act",
    "class_last": THREE + "class Node: pass",
    "import_last": THREE + "from math import sqrt",
    "redefined": THREE + "def other(obs): return 5\ndef agent(obs): return 4",
    "name": "def agent(obs): return len(__name__) - 4",
    "main_guard": THREE + "if __name__ == '__main__': raise OSError",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass D: x: int\n" + THREE,
    "counts": "n = [0]\ndef agent(obs):\n n[0] += 1\n return n[0] % 3",
    "raw_path": "def agent(obs, config): return len(open(config['__raw_path__']).read(2))",
    "early_import": "import early\ndef agent(obs):\n import early\n return early.COLUMN",
    "late_import": "def agent(obs):\n import late\n return late.COLUMN",
    "relative_import": "from . import early\n" + THREE,
    "byte_order_mark": b"\xef\xbb\xbf" + THREE.encode(),
    "latin1": b"# coding: latin-1\n# Ren\xe9\n" + THREE.encode(),
    "windows": b"def agent(obs):\r\n    return len('''a\r\nb''')\r\n",
    "empty": "column = 3",
}


def opponent(obs):
    return 6


def moves_on_kaggle(path):
    """The moves of an episode, or `None` if the file loses it by a fault."""
    env = kaggle_environments().make("connectx")
    try:
        steps = env.run([str(path), opponent])
    except TypeError:  # A whole float passes its schema, and breaks the game itself.
        return None
    if steps[-1][0].status != "DONE":
        return None
    return tuple(step[ply % 2].action for ply, step in enumerate(steps[1:]))


@pytest.mark.parametrize("name", FILES)
def test_strict_agrees_with_kaggle(name, tmp_path):
    helpers = {"early.py": "COLUMN = 4", "late.py": "COLUMN = 4"}
    path = write(tmp_path / "entry", {"main.py": FILES[name], **helpers}) / "main.py"
    before = list(sys.path)
    try:
        bots = [from_agent(path, strict=True), from_agent(opponent)]
        first, second = (play(Connect4(), bots).moves for _ in range(2))
        assert first == second
    except (TypeError, ValueError, NameError, ImportError, AttributeError, KeyError):
        first = None
    assert (sys.path, "early" in sys.modules) == (before, False)
    assert first == moves_on_kaggle(path)
    sys.modules.pop("early", None)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("helper_last", "Kaggle plays first_free, the last callable in main.py"),
        ("numpy_move", r"only a plain int as a move, not the numpy.int\d+"),
        ("uses_file", "Kaggle does not define __file__"),
        ("late_import", "import at the top"),
        ("byte_order_mark", "without a byte order mark"),
        ("latin1", "only UTF-8"),
        ("empty", "defines no agent"),
    ],
)
def test_strict_gives_the_reason(name, reason, tmp_path):
    path = write(tmp_path / "entry", {"main.py": FILES[name], "late.py": ""}) / "main.py"
    with pytest.raises(Exception, match=reason):
        from_agent(path, strict=True)(Connect4())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["agent_object", "default_config"])
def test_what_kaggle_accepts_plays_here(name):
    for bot in CASES / f"{name}.py", from_agent(CASES / f"{name}.py"):
        assert play(Connect4(), [bot, "random"]).moves[0] == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        "class agent: pass",
        "class Net:\n def __call__(self, *inputs): raise OSError\nagent = Net()",
        "import linkstone\nagent = linkstone.RandomBot()",
    ],
)
def test_a_callable_model_called_agent_does_not_play(model, tmp_path):
    write(tmp_path, {"entry.py": f"{model}\ndef act(obs, config): return 3"})
    assert play(Connect4(), ["entry.py", lambda state: 0]).moves[0] == 3


def test_a_default_makes_an_agent_only_with_kaggles_names():
    def agent(obs, config=None):
        return config.columns - 1

    def bot(obs, config=None):
        return obs.legal_moves()[0]

    def other(state, config=None):
        return state.legal_moves()[1]

    assert play(Connect4(), [agent, bot]).moves[:2] == (6, 0)
    assert play(Connect4(), [other, bot]).moves[0] == 1


def test_another_choice_than_kaggles_is_a_warning():
    path = CASES / "newer_version_last.py"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert play(Connect4(), [path, "random"]).moves[0] == 0
        assert from_agent(path, strict=True)(Connect4()) == 3
    (warning,) = caught
    assert "linkstone plays agent, but Kaggle would play agent_v2" in str(warning.message)
    assert path.read_text().splitlines()[warning.lineno - 1].startswith("def agent_v2")


@pytest.mark.filterwarnings("ignore:linkstone plays")
@pytest.mark.parametrize("name", ["helper_last", "numpy_move", "uses_file"])
def test_without_strict_these_still_play(name):
    assert from_agent(CASES / f"{name}.py")(Connect4()) == 0


def test_a_slow_first_move_is_paid_from_the_clock():
    bots = [from_agent(CASES / "overage.py", strict=True), lambda state: 6]
    record = play(Connect4(), bots, seconds=2, clock=60)
    assert (record.reason, record.info["seconds"][0] > 2) == ("win", True)


def test_a_function_is_judged_too():
    assert from_agent(lambda obs: None, strict=True)(Connect4()) == 0
    for agent in lambda obs: np.int64(3), from_agent(lambda obs: np.int64(3)):
        with pytest.raises(TypeError, match=r"return int\(column\)"):
            from_agent(agent, strict=True)(Connect4())
    with pytest.raises(TypeError, match="strict must be True or False, not 'no'"):
        from_agent(opponent, strict="no")


def test_each_seat_and_game_has_its_own_globals_and_helpers(tmp_path):
    text = "import util\nn = [0]\ndef agent(obs):\n n[0] += 1\n return util.BASE + n[0] % 3"
    for name, base in ("a", 0), ("b", 4):
        write(tmp_path / name, {"main.py": text, "util.py": f"BASE = {base}"})
    a, b = (from_agent(f"{name}/main.py", strict=True) for name in "ab")
    results = match(Connect4(), {"a": a, "b": b}, games=4, opening_plies=0)
    assert {record.moves[:4] for record in results.records} == {(1, 5, 2, 6), (5, 1, 6, 2)}
    assert [a(Connect4().after_moves([0] * ply)) for ply in range(4)] == [1, 1, 2, 2]


@pytest.mark.filterwarnings("ignore:linkstone plays")
def test_strictness_survives_a_pickle_and_a_tournament():
    path = CASES / "newer_version_last.py"
    strict = pickle.loads(pickle.dumps(from_agent(from_agent(path), strict=True)))
    assert strict(Connect4()) == 3
    numpy = from_agent(lambda obs: np.int64(0), strict=True)
    bots = {"strict": strict, "lenient": from_agent(path), "numpy": numpy}
    results = tournament(Connect4(), bots, opening_plies=0, seconds=AMPLE, workers=1)
    games = {record.players: record for record in results.records}
    assert games["strict", "lenient"].moves[:2] == (3, 0)
    assert "plain int" in games["numpy", "strict"].info["forfeit"]["message"]
