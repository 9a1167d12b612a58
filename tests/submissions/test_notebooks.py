"""Of a notebook only what makes the bot runs."""

import json
from pathlib import Path

import pytest
from arena_helpers import write
from class_helpers import notebook, plays
from linkstone import Connect4, play
from linkstone._submissions.files import SubmissionError
from linkstone._submissions.submission import read_submission

EXAMPLES = Path(__file__).parents[2] / "examples"


def files_of(tmp_path, *cells, beside=None, whole=False):
    folder = write(tmp_path / "kim", {"work.ipynb": notebook(*cells), **(beside or {})})
    found = read_submission(folder, whole=whole)
    return found.main, {name: data.decode() for name, data in found.files.items()}


def run(tmp_path, *cells):
    names = {"__name__": "work"}
    exec(files_of(tmp_path, *cells)[1]["work.py"], names)
    return names


def test_a_typical_notebook(tmp_path, capsys):
    cells = [
        "%pip install linkstone\n!echo it's done\npip install numpy",
        """
        %matplotlib inline
        import math, not_installed.pyplot as plt
        import linkstone
        from linkstone import Connect4, match, show
        """,
        "state = Connect4().after(3)\nshow(state)\nstate?",
        """
        DEPTH = 2
        ORDER = []
        for column in range(7):
            ORDER.append(column)
            print(column)
        ORDER.sort(key=lambda column: abs(column - 3))
        nodes = 0
        """,
        """
        %%time
        def search(state, depth):
            global nodes
            nodes += 1
            if depth == 0 or state.is_over:
                return 0
            values = [-search(state.after(m), depth - 1) for m in state.legal_moves()]
            return max(values, default=-math.inf)
        print(search(state, 3))
        """,
        "def bot(state):\n    return 0",
        """
        def bot(state):
            search(state, DEPTH)
            return next(move for move in ORDER if move in state.legal_moves())
        """,
        "bot(state)\nsearch(Connect4(), 3)\nassert bot(state) == 99",
        "results = match(Connect4(), [bot, 'no such bot'])\nresults",
        "for DEPTH in range(5):\n    linkstone.play(Connect4(), [bot, 'no such bot'])",
        "for DEPTH in range(4):\n    search(state, DEPTH)",
        "def experiment():\n    global nodes\n    nodes = 5\n    search(state, 1)\nexperiment()",
        "def chart():\n    plt.plot(results)\nchart()",
        "def minimax(state, depth, player, evaluate):\n    return math.pi",
        "from linkstone import ExpertBot\nbest = ExpertBot()(state)\ndef hint():\n    return best",
        "%%bash\necho $HOME",
        "this cell is (broken",
        "if __name__ == '__main__':\n    DEPTH = 9",
    ]
    names = run(tmp_path, *cells)
    assert (names["DEPTH"], names["nodes"], names["ORDER"]) == (2, 0, [3, 2, 4, 1, 5, 0, 6])
    assert names["bot"](Connect4()) == 3
    assert names["minimax"](*range(4)) > 3
    assert names.keys().isdisjoint({"state", "results", "chart", "plt", "best"})
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "setup",
    [
        "T = {}\ndef fill():\n    T[0] = 5\nfill()",
        "T = {}\ndef fill(table):\n    table[0] = 5\nfill(T)",
        "def fill():\n    global T\n    T = [5]\nfill()",
        "T = {}\ndef fill():\n    T[0] = 5\ndef prepare():\n    fill()\nlog = prepare()",
        "T = [5]\ndef draw(table):\n    raise ValueError(table)\ndraw(T)",
        "class Net(list):\n    def fit(self):\n        self.append(5)\nT = Net()\nlog = T.fit()",
        "n = 5\nT = [n]\nn = 1 / 0",
        "T = [5]\nsquares = [1 / T for T in [0]]",
        "T = [2]\nT[0] += 3",
        "n = 2\nn += 3\nT = [n]",
        "T = [5]\ndel T\nT = [5]",
        "try:\n    import no_such_module as m\nexcept ImportError:\n    m = 5\nT = [m]",
        "from math import *\nT = [floor(5.5)]",
        "%time T = [5]",
        "T = [12\n% 7]\nprint('''\n%s\n!''')",
        "from __future__ import annotations\ndef f(x: Unknown): return x\nT = [f(5)]",
        "from linkstone import Connect4\nT = [Connect4().legal_moves()[5]]",
        "class Table:\n    def load(self):\n        self.x = [5]\nt = Table()\nt.load()\nT = t.x",
        "def play(n):\n    return [n]\nT = [0]\nT = play(5)",
        "def f(n):\n    return n and f(n - 1) + 1\nT = [0]\nfor n in [5]:\n    T[0] = f(n)",
    ],
)
def test_what_the_bot_needs_runs(tmp_path, setup):
    assert run(tmp_path, "import os", setup, "def bot(state):\n    return T[0]")["bot"](None) == 5


def test_training_runs_even_where_it_calls_the_bot(tmp_path):
    cells = [
        "Q = {0: 1}\ndef bot(state):\n    return Q[0]",
        "def train():\n    Q[0] += bot(None)\ntrain()",
        "for _ in range(2):\n    Q[0] = 3 * bot(None)",
        "def benchmark():\n    Q[0] = 0\n    bot(None)\nbenchmark()",
    ]
    assert run(tmp_path, *cells)["bot"](None) == 18


def test_an_object_is_set_up_but_not_tried_out(tmp_path):
    source = """
        from linkstone import Connect4
        class Player:
            calls = 0
            def load(self):
                self.move = 5
            def choose(self, state):
                self.calls += 1
                return self.move
            __call__ = choose
        bot = Player()
        bot.load()
        """
    bot = run(tmp_path, source, "s = Connect4().after(1)\nbot.choose(s)\nbot(Connect4())")["bot"]
    assert (bot.calls, bot.move) == (0, 5)


def test_a_subclass_of_bot_is_the_bot(tmp_path):
    cells = [
        "import linkstone, torch",
        "class Mine(linkstone.Bot):\n    net = torch",
        "def f(s): ...",
    ]
    source = files_of(tmp_path, *cells)[1]["work.py"]
    assert "torch\n\nclass Mine" in source
    assert "bot =" not in source


def test_without_a_name_the_bot_is_the_last_function_that_could_play(tmp_path):
    cells = [
        "from linkstone import *",
        "def my_agent(obs, config):\n    return first(obs)",
        "def first(obs):\n    return obs.board.index(0)",
        "def evaluate(state, player): ...",
        "def rate(player):\n    return match(Connect4(), [player, 'easy'])",
    ]
    path = write(tmp_path, files_of(tmp_path, *cells)[1]) / "work.py"
    assert play(Connect4(), [path, path]).moves[:2] == (0, 0)


@pytest.mark.parametrize("name", ["bot.py", '"./bot.py"', "/kaggle/working/bot.py", "../bot.py"])
def test_a_writefile_cell_is_that_file(tmp_path, name):
    cells = [
        "%%writefile bot.py\nold",
        f"%%writefile {name}\nimport util",
        "%%writefile -a bot.py\n" + plays(1),
        "%%file util.py\n# Mine",
        plays(0),
    ]
    files = {"bot.py": "import util\n" + plays(1), "util.py": "# Mine\n"}
    assert files_of(tmp_path, *cells) == ("bot.py", files)


def test_a_notebook_is_the_bot_only_where_no_file_is(tmp_path):
    assert files_of(tmp_path / "a", plays(0), beside={"a.py": plays(1)})[0] == "a.py"
    beside = {"a.py": "def choose(state): ..."}
    assert files_of(tmp_path / "b", "def plot(x): ...", beside=beside)[0] == "a.py"
    beside = {"a.py": "def evaluate(state, player): ...", "plots.ipynb": notebook("def f(x): ...")}
    main, files = files_of(tmp_path / "c", "%run a.py", "bot = lambda s: evaluate", beside=beside)
    assert (main, sorted(files)) == ("work.py", ["a.py", "work.py"])
    assert files[main].startswith("from a import *")


def test_an_adapter_gets_every_definition(tmp_path):
    cells = ["import torch", "class Player:\n    net = torch", "print(Player())"]
    source = "import torch\n\nclass Player:\n    net = torch\n"
    assert files_of(tmp_path, *cells, whole=True) == ("", {"work.py": source})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (notebook("x = 1", "def bot(state)\n    return 1"), "code cell 2, line 1: expected ':'"),
        (notebook("def f(:", "def bot(state): return f()"), "code cell 1"),
        (notebook("def draw(bits): ..."), "defines no bot"),
        (notebook("#" * (3 << 20)), "its code may have 2 MB"),
        (notebook("bot = 1" + "+1" * 900), "nested too deeply"),
        (notebook("x = 1\n" * 5001), "5,000 top-level statements"),
        ("<html>", "not a notebook"),
        pytest.param("[" * 100_000, "not a notebook", marks=pytest.mark.overflows_c),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "not a notebook"),
    ],
    ids=range(9),
)
def test_a_notebook_that_cannot_run_says_why(tmp_path, content, message):
    with pytest.raises(SubmissionError, match=rf"work\.ipynb .*{message}"):
        read_submission(write(tmp_path, {"work.ipynb": content}) / "work.ipynb")


def test_running_a_notebook_again_or_adding_experiments_keeps_its_digest(tmp_path):
    rerun = json.loads(notebook(plays(0), "print(bot)"))
    rerun["cells"][1].update(execution_count=7, source=plays(0).replace("\n", "\r\n"))
    write(tmp_path, {"a/w.ipynb": notebook(plays(0)), "b/w.ipynb": "\ufeff" + json.dumps(rerun)})
    assert read_submission(tmp_path / "a").digest() == read_submission(tmp_path / "b").digest()
