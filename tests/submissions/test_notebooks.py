"""A notebook plays as it runs, and runs once."""

import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from arena_helpers import AMPLE, logged, write
from class_helpers import notebook, plays
from grading_helpers import CHECK, MINIMAX, command, counting, rubric, scores
from linkstone import Connect4, grade, match, play, tournament
from python_games import last

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

IMPORTS = "import random, math, functools, heapq\nimport numpy as np\nfrom linkstone import *"
PLAYS_T = "def bot(state):\n    return T[0]"


def first_moves(notebooks, **options):
    """Each notebook's first move in a tournament of its own against a yardstick, or its fault."""
    for name, (cells, beside) in notebooks.items():
        write(Path("class", name), {"work.ipynb": notebook(*cells), **beside})
    right = [{"kind": "positions", "positions": [{"moves": "", "right": n}]} for n in range(7)]
    parts = [part | {"points": column + 1} for column, part in enumerate(right)]
    printed = command(f"grade-class class --rubric {rubric(*parts, **options)} --out out")
    results = {name: json.loads(Path(f"out/results/{name}.json").read_text()) for name in notebooks}
    return {name: found["score"] - 1 for name, found in results.items()}, printed


def run(*cells, beside=None, **options):
    moves, printed = first_moves({"kim": (cells, beside or {})}, **options)
    return moves["kim"], printed


def test_each_known_case_plays_what_its_cells_compute(shared_data):
    cases = runpy.run_path(str(shared_data / "cases" / "notebook_cells.py"))
    notebooks, expected = {}, {}
    for number, cells in enumerate(cases["CELLS"].values()):
        names = {}
        exec("\n".join([cases["IMPORTS"], *cells]), names)
        notebooks[f"n{number}"] = [cases["IMPORTS"], *cells], {}
        expected[f"n{number}"] = names["bot"](Connect4())
    moves, printed = first_moves(notebooks, forbid=["experts", "searches"])
    assert moves == expected
    assert printed.count("run again") == printed.count("f is compiled") <= 1  # By numba.


# Each must play column 5, with no second run of its cells.
CARRIED = {
    "global": ["n = 0\ndef up():\n    global n\n    n += 5", "def bot(s):\n    up()\n    return n"],
    "warm_cache": [
        "T = [5]\n@functools.cache\ndef f(n, *, k=0):\n    return f(n - 1) if n else T[0] + k",
        "@functools.lru_cache(100)\ndef g(n):\n    return T[0]",
        "f(3), f(0, k=0), g('a')\nT[0] = 0",
        "def bot(state):\n    return min(f(3), f(0, k=0), g('a')) + g('b')",
    ],
    "view": ["W = np.zeros((2, 2), int)\nrow = W[1]", "def bot(s):\n row[1] = 5\n return W[1, 1]"],
    "patched": ["np.int = int", "def bot(state):\n    return np.int(5.5)"],
    "patched_class": ["random.Random.five = 5", "bot = lambda state: random.Random.five"],
    "settings": [
        "import decimal, gc\ndecimal.getcontext().prec = 5\ngc.disable()\nnp.seterr(all='raise')",
        "def bot(s):\n    raises = np.geterr()['over'] == 'raise'\n"
        "    return decimal.getcontext().prec * raises * (not gc.isenabled())",
    ],
    "handler": [
        "import signal\nT = [0]\nsignal.signal(signal.SIGTERM, lambda *_: T.insert(0, 5))",
        "def bot(state):\n    signal.raise_signal(signal.SIGTERM)\n    return T[0]",
    ],
    "pickled_by_name": [
        "import pickle, sys\nfrom concurrent.futures import ThreadPoolExecutor",
        "def five(): return 5",
        "def bot(s):\n    sys.modules[__name__].five\n"
        "    return pickle.loads(ThreadPoolExecutor().submit(pickle.dumps, five).result())()",
    ],
    "for_jupyter": [
        "bot = lambda state: 0",
        "import asyncio\nget_ipython().system('ls')\ninput()\nT = [await asyncio.sleep(0, 5)]\n"
        + PLAYS_T,
    ],
    "sparring": ["%%writefile rival.py\ndef agent(obs, config):\n    return 0", "T = [5]", PLAYS_T],
    "shown": ["def my_bot(state):\n    return 5", "def show_bot(state):\n    print(state)"],
    "baseline": ["def my_agent(obs, c):\n    return 5", "def random_agent(obs, c):\n    return 0"],
    "deep": [
        "import sys\nsys.setrecursionlimit(5000)\nf = lambda n: f(n - 1) if n else 5",
        "bot = lambda state: f(2000)",
    ],
    "by_name": ["five = 5\nlog = open('x', 'w')", "def bot(state):\n    return globals()['five']"],
    "saved": [
        "import pickle, pathlib\nclass Net:\n    move = 5\nPATH = pathlib.Path.cwd() / 'net'",
        "PATH.write_bytes(pickle.dumps(Net()))",
        "def bot(state):\n    return pickle.loads(PATH.read_bytes()).move",
    ],
    "trained_helper": [
        "import brain\nbrain.learn(5)",
        "def bot(state):\n    return brain.recall()",
    ],
    "late_helper": [
        "from brain import learn\nlearn(5)",
        "def bot(s):\n import brain\n return brain.M",
    ],
    "namesake": ["from statistics import FIVE", "bot = lambda state: FIVE"],
    "run": ["%run brain.py", "learn(5)\nbot = lambda state: recall()"],
    "dataclass": [
        "from __future__ import annotations\nfrom dataclasses import dataclass",
        "@dataclass\nclass Mine(Bot):\n move: Unknown = 5\n def choose(self, s): return self.move",
    ],
    "trial": [
        "T = [5]",
        PLAYS_T,
        "match(Connect4(), ['easy', 'level3'], games=2)\nsolve(Connect4())",
    ],
    "magics": ["%pip install x\n!echo it's\n%time T = [12\n% 7]\nT?", "%%bash\nexit", PLAYS_T],
    "timed": ["%%time\nT = [5]\ndisplay(T)", PLAYS_T],
    "main": ["T = [0]\nif __name__ == '__main__':\n    T = [5]", PLAYS_T],
    "missing": ["import absent.plots, os\nT = [len(os.sep) + 4]\nabsent.plot()", PLAYS_T],
    "failing": ["T = [5]\n1 / 0\nT = [0]", "def bot(:", "input()", "raise SystemExit", PLAYS_T],
    "guessed": [
        "def my_agent(obs, config):\n    return five(obs)",
        "def five(obs):\n    return 5",
        "def mean(rewards): ...\ndef rate(agent1, agent2, n=9): ...\nfor bot in 'ab': pass",
    ],
    "wide_space": ["x = 1\nprint(f'{x}\u3000{x:\u3000>3}')\nT = [5]", PLAYS_T],
}
BESIDE = {
    "brain.py": "M = 0\ndef learn(m):\n    global M\n    M = m\ndef recall():\n    return M",
    "statistics.py": "FIVE = 5",
}


@pytest.mark.parametrize("no_fork", ["", "1"], ids=["forked", "spawned"])
def test_what_students_write_is_run_once_and_carried_over(no_fork, tmp_path, monkeypatch):
    monkeypatch.setenv("LINKSTONE_NO_FORK", no_fork)
    cases = dict(list(CARRIED.items())[: 2 if no_fork else None])
    notebooks = {
        name: ([counting(IMPORTS, tmp_path / name), *cells], BESIDE)
        for name, cells in cases.items()
    }
    moves, printed = first_moves(notebooks, forbid=["experts", "searches"], sandbox=False)
    assert moves == dict.fromkeys(cases, 5), printed
    assert {(tmp_path / name).read_text() for name in cases} == {"."}
    if not no_fork:
        assert "failing: In work.ipynb, code cell 2, line 2 raised ZeroDivisionError" in printed
        assert "Notebooks ran without the module absent" in printed
        assert "guessed: What plays is work.ipynb: my_agent, and not " in printed
        assert (
            "Used linkstone's experts in a notebook's cells, as a trial match may: trial" in printed
        )
        assert (
            "code cell 5, line 1 raised SystemExit" in Path("out/feedback/failing.html").read_text()
        )


@pytest.mark.parametrize(
    "cell",
    [
        "while True: pass",
        "import time\ntime.sleep(999)",
        "while True:\n try:\n  while True: pass\n except BaseException: pass",
        "import os\nos._exit(3)",
        "9 ** 9 ** 9 ** 9",
    ],
    ids=["loop", "sleep", "deaf", "exit", "in C"],
)
def test_a_cell_that_never_ends_is_noted_and_the_rest_go_on(cell, monkeypatch):
    move, printed = run("T = [2]", f"{cell}\nT[0] += 3", PLAYS_T, startup_seconds=1.5)
    assert move == 5
    assert "kim: In work.ipynb, code cell 2 " in printed


def test_what_cannot_be_carried_over_runs_again_and_says_so(tmp_path):
    cells = [
        counting("import linkstone, os\nos.mkdir('logs')\nfives = (5 for _ in range(99))", "x"),
        "linkstone.match(linkstone.Connect4(), ['easy', 'easy'], games=2)",
        f"open({str(tmp_path / 'after')!r}, 'a').write('.')\n1 / 0\nfives = None",
        "def bot(state):\n    return next(fives)",
    ]
    move, printed = run(*cells, forbid="searches", sandbox=False)
    assert move == 5
    assert "succeeded run again for each game" in printed
    assert "generator" in Path("out/feedback/kim.html").read_text(encoding="utf-8")
    assert len((tmp_path / "after").read_text()) > 7


def test_a_notebook_s_bot_may_not_use_what_is_forbidden_in_play():
    cases = {
        "carried": ["from linkstone import *\nbot = ExpertBot()"],
        "replayed": [
            "from linkstone import *\ng = (x for x in [])",
            "bot = lambda s: g and solve(s).move",
        ],
    }
    moves, printed = first_moves(
        {name: (cells, {}) for name, cells in cases.items()}, forbid="experts"
    )
    assert moves == {"carried": -1, "replayed": -1}
    assert "Used linkstone's experts: carried; replayed" in printed


@pytest.mark.parametrize("name", ["bot.py", '"./bot.py"', "/kaggle/working/bot.py", "../bot.py"])
def test_the_file_that_a_notebook_writes_is_its_bot(name):
    cells = [
        f"%%writefile {name}\nimport util",
        "%%writefile -a bot.py\nbot = lambda state: util.FIVE",
        "%%file util.py\nFIVE = 5",
        plays(0),
    ]
    move, printed = run(*cells)
    assert move == 5
    assert (
        "kim: The bot is taken from bot.py, and not the bot in the cells of work.ipynb." in printed
    )


def test_kaggle_s_starter_notebooks_play_what_they_write_out(shared_data):
    for path in [*(shared_data / "cases" / "kaggle").iterdir()]:
        assert play(Connect4(), [path, last]).moves[0] == 2, path


def test_a_check_gets_its_function_from_the_cells_beside_a_written_bot(tmp_path):
    write(tmp_path, {"w.ipynb": notebook(MINIMAX, "%%writefile bot.py\n" + plays(0))})
    speed = {"kind": "speed", "seconds": AMPLE, "positions": 1}
    assert scores(grade(Connect4(), "w.ipynb", rubric=rubric(CHECK, speed))) == [10, 10]


def test_an_adapter_imports_a_notebook_by_its_name(tmp_path):
    adapter = "def load(folder):\n    import work\n    return lambda state: work.Player().pick()"
    write(tmp_path, {"course/adapter.py": adapter, "course/rules.py": "STEP = 1"})
    cells = [
        "from rules import STEP\nT = [4]",
        "class Player:\n def pick(self): return T[0]",
        "T[0] += STEP",
    ]
    assert run(*cells, adapter="course/adapter.py")[0] == 5


def test_a_later_run_takes_the_result_until_a_missing_package_is_there(tmp_path, monkeypatch):
    cells = [counting("T = [0]", tmp_path / "runs"), "from arrives_late import T", PLAYS_T]
    assert [run(*cells, sandbox=False)[0] for _ in range(2)] == [0, 0]
    assert (tmp_path / "runs").read_text() == "."
    packages = write(tmp_path / "packages", {"arrives_late.py": "T = [5]"})
    monkeypatch.setenv("PYTHONPATH", str(packages))
    monkeypatch.syspath_prepend(packages)
    move, printed = run(*cells, sandbox=False)
    assert (move, "kim had 1, and now has 6." in printed) == (5, True)


def test_a_tournament_resumes_when_a_notebook_has_only_been_run_again(tmp_path):
    rerun = json.loads(text := notebook(plays(0)))
    rerun["cells"][1].update(execution_count=7, outputs=[{"data": "x" * (3 << 20)}])
    for content in text, "\ufeff" + json.dumps(rerun):
        write(tmp_path, {"w.ipynb": content})
        with ThreadPoolExecutor(1) as elsewhere:
            tournament(Connect4(), ["w.ipynb", last], 1, AMPLE, out="out", executor=elsewhere)
        [game] = logged(tmp_path / "out")
        assert "forfeit" not in game["info"]


def test_a_match_runs_a_notebook_once_for_all_its_workers(tmp_path):
    write(tmp_path, {"w.ipynb": notebook(counting(plays(0), tmp_path / "runs"))})
    assert len(match(Connect4(), ["w.ipynb", "random"], games=8, workers=2).records) == 8
    assert (tmp_path / "runs").read_text() == "."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (notebook("x = 1", "def bot(state)\n    return 1"), "defines no bot"),
        (notebook("#" * (3 << 20)), "its code may have 2 MB"),
        (notebook("x = 1\n" * 5001), "5,000 statements"),
        ("<html>", "not a notebook"),
        pytest.param("[" * 100_000, "not a notebook", marks=pytest.mark.overflows_c),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "not a notebook"),
    ],
    ids=range(6),
)
def test_a_notebook_that_cannot_run_says_why(tmp_path, content, message):
    with pytest.raises(ValueError, match=rf"work\.ipynb .*{message}"):
        play(Connect4(), [write(tmp_path, {"work.ipynb": content}) / "work.ipynb", last])


def test_a_skipped_line_that_may_matter_is_named():
    move, printed = run("!pip install x\n%matplotlib inline\n!unzip data.zip\nT = [5]", PLAYS_T)
    assert move == 5
    assert "lines for IPython were skipped: '!unzip data.zip'." in printed


def test_a_notebook_whose_thread_still_runs_is_run_again():
    start = "import threading\ngo, done, T = threading.Event(), threading.Event(), [0]"
    work = "def work():\n    go.wait()\n    T[0] = 5\n    done.set()"
    bot = "def bot(state):\n    go.set()\n    done.wait()\n    return T[0]"
    move, printed = run(start, work, "threading.Thread(target=work, daemon=True).start()", bot)
    assert move == 5
    assert "one of its threads is still running" in printed


@pytest.mark.parametrize("cells", [["{}\nT = [5]", PLAYS_T], ["def bot(s):\n    {}\n    return 5"]])
def test_a_failure_is_tried_again_with_other_packages(cells, tmp_path, monkeypatch):
    package = tmp_path / "site" / "old-1.dist-info"
    package.parent.mkdir()
    monkeypatch.syspath_prepend(package.parent)
    cells = [cell.format(f"__import__('os').stat({str(package)!r})") for cell in cells]
    assert run(*cells)[0] == -1
    package.mkdir()
    assert run(*cells)[0] == 5
