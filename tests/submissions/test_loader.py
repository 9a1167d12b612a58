"""One loader serves every command."""

import json
from pathlib import Path

import pytest
from arena_helpers import AMPLE, write
from class_helpers import notebook, plays, read, tarred, zipped
from grading_helpers import command, rubric
from linkstone import Connect4, grade, load, load_all, play
from linkstone._system import engine
from python_games import last

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

MAIN = """\
from brain.choice import choose
from statistics import ORDER
def act(obs, config):
    return choose(obs.board, [int(open("first.txt").read()), *ORDER])
"""
HELPERS = {
    "brain/choice.py": "choose = lambda board, order: next(c for c in order if not board[c])",
    "statistics.py": "ORDER = range(7)",
    "first.txt": "2",
}
FILES = {"main.py": MAIN, **HELPERS}
FORMS = {
    "work": {f"work/{name}": text for name, text in FILES.items()},
    "work.zip": {"work.zip": zipped({f"x/{name}": text for name, text in FILES.items()})},
    "work.tar.gz": {"work.tar.gz": tarred({f"./{name}": text for name, text in FILES.items()})},
    "nb/work.ipynb": {"nb/work.ipynb": notebook(MAIN)} | {f"nb/{n}": t for n, t in HELPERS.items()},
}
PLAYS_2 = {"kind": "positions", "positions": [{"moves": "", "right": 2}]}


def assert_every_command_plays_column_2(source):
    command(f"play {source} random --out game.json")
    assert (load("game.json").moves[0], load("game.json").players[0]) == (2, "work")
    command(f"compare {source} random --games 2 --workers 2 --out games.jsonl")
    assert len(load_all("games.jsonl")) == 2
    command(f"grade {source} --rubric {rubric(PLAYS_2)}")
    assert json.loads(Path("results.json").read_text())["score"] == 10


@pytest.mark.parametrize("source", FORMS)
def test_each_form_plays_in_each_command(source, tmp_path):
    write(tmp_path, FORMS[source])
    assert_every_command_plays_column_2(source)


@pytest.mark.parametrize("source", ["work.zip", "nb/work.ipynb"])
def test_what_bundle_makes_plays_in_each_command(source, tmp_path):
    try:
        engine.engine_for(engine.KAGGLE)
    except ValueError as error:
        pytest.skip(str(error))
    # Kaggle gives an agent the standard library's statistics.
    files = FILES | {"main.py": MAIN.replace("from statistics import ORDER", "ORDER = range(7)")}
    write(tmp_path, FORMS[source] | {"work.zip": zipped(files)})
    command(f"bundle {source} --out work.tar.gz")
    assert_every_command_plays_column_2("work.tar.gz")


def test_a_bundle_of_a_built_in_bot_is_a_submission_like_any_other(tmp_path):
    main = "agent = bundled_agent(folder, 'expert', is_kaggle_agent=False, import_root=None)"
    files = {"main.py": main, "linkstone-engine/linkstone/__init__.py": ""}
    write(tmp_path, {"a.tar.gz": tarred(files)})
    assert play(Connect4(), ["a.tar.gz", last]).won_by == 1
    assert grade(Connect4(), "a.tar.gz", rubric=rubric(PLAYS_2, forbid="experts")).used == (
        "experts",
    )


def test_two_versions_of_a_package_keep_their_own_modules(tmp_path):
    for column in 1, 4:
        files = {"src/pkg/bot.py": "from pkg.util import C\nbot = lambda state: C"}
        write(tmp_path / f"v{column}", files | {"src/pkg/util.py": f"C = {column}"})
    assert play(Connect4(), ["v1", "v4"]).moves[:2] == (1, 4)


@pytest.mark.parametrize("name", ["code", "test", "statistics", "random", "queue", "typer"])
def test_a_helper_that_is_called_as_a_library_is_the_student_s(name, tmp_path):
    mine = f"import other\ndef bot(state):\n    import {name}\n    return {name}.ONE + other.ONE"
    other = f"import numpy.random, pdb\nfrom {name} import ONE"
    write(tmp_path / "kim", {"bot.py": mine, "other.py": other, f"{name}.py": "ONE = 1"})
    for source in "kim", "kim/bot.py":
        assert play(Connect4(), [source, last]).moves[0] == 2
    assert grade(Connect4(), "kim", rubric=rubric(PLAYS_2)).score == 10
    assert not hasattr(__import__(name), "ONE")


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("def pick(o, c, column): return column\nmine = functools.partial(pick, column=2)", None),
        ("def my_bot(s): return helper(s) + 1\ndef helper(s): return 1", "my_bot, and not helper"),
        ("def my_bot(s): return 2\ndef score(state, player): ...", "my_bot, and not score"),
        ("def my_bot(s): return 0\ndef helper(s): return 2", "helper, and not my_bot"),
        ("def my_bot(s): return 2\ndef test(rounds): my_bot(0)", "my_bot, and not test"),
        ("def score(state): return 2\ndef choose(now): return score(now)", "choose, and not score"),
        ("def bot(s): return 2\ndef better_bot(s): return 3", "bot, and not better_bot"),
        ("def bot(s): return weak_bot(s)\ndef weak_bot(s): return 2", None),
    ],
)
def test_the_student_is_told_what_was_passed_over(source, told, tmp_path):
    write(tmp_path, {"mine.py": "import functools\n" + source})
    marks = grade(Connect4(), "mine.py", rubric=rubric(PLAYS_2), seconds=AMPLE)
    assert marks.score == 10
    assert marks.feedback.splitlines()[2:] == [f"What plays is mine.py: {told}."] * bool(told)


@pytest.mark.parametrize(
    ("files", "main", "others"),
    [
        ({"bot.py": plays(0), "bot_final.py": plays(1)}, "bot.py", ["bot_final.py"]),
        ({"a.py": plays(0), "w.ipynb": notebook(plays(1))}, "a.py", ["w.ipynb"]),
        (
            {"a.py": "def choose(s): ...", "w.ipynb": notebook("def plot(x): ...")},
            "a.py",
            ["w.ipynb"],
        ),
        ({"a.py": "def f(s): ...", "w.ipynb": notebook("import a\ndef g(s): ...")}, "w.ipynb", []),
        ({"mine.py": plays(0), "old.zip": zipped({"bot.py": plays(1)})}, "mine.py", ["bot.py"]),
        ({"a.py": '"""\ndef bot(state)\n"""', "b.py": "def bot(state)\n 1"}, "b.py", []),
        (
            {"a.py": f"T = [\n{'1,' * 10**6}]\n{plays(0)}", "b.py": "def f(s): ..."},
            "a.py",
            ["b.py"],
        ),
    ],
    ids=range(7),
)
def test_which_file_plays_and_which_are_passed_over(files, main, others, tmp_path):
    found = read(write(tmp_path / "kim", files))
    assert (found.main, found.other_files) == (main, others)
