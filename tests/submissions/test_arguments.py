"""Arguments for a bot's file, as in "mine.py:depth=5", reach it wherever a file is taken."""

import csv
import inspect
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import linkstone
import pytest
from arena_helpers import write
from hypothesis import given
from hypothesis import strategies as st
from linkstone import Connect4, HexState, InputError, kaggle, play
from linkstone._bots.argument_text import split_text, tidy, values_of
from linkstone._bots.sources import bot_name
from linkstone._cli import app
from linkstone._grading.rubric import read_rubric
from linkstone._grading.rubric_files import withheld_paths
from linkstone._grading.settings import Settings
from linkstone._submissions.loader import LoadedBot, bot_digest, make_seat
from typer.testing import CliRunner

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
with_colons = pytest.mark.skipif(sys.platform == "win32", reason="no name there has a colon")

MOVE = "column if column in state.legal_moves() else state.legal_moves()[0]"
FUNCTION = f"def bot(state, column=0, note=None):\n    return {MOVE}\n"
CLASS = f"""
import linkstone
class Mine(linkstone.Bot):
    def __init__(self, column=0, note=None):
        self.column = column
    def choose(self, state):
        column = self.column
        return {MOVE}
"""
AGENT = "def agent(obs, config, column=0, note=None):\n    return column\n"
KINDS = {
    "function": FUNCTION,
    "class": CLASS,
    "agent": AGENT,
    "agent by other names": "def act(o, c, column=0):\n    return column",
    "no default": "def bot(state, column):\n    return column",
    "timed": "def bot(state, column=0, seconds=7):\n    return column if seconds == 7 else 0",
    "any keywords": "def bot(state, **settings):\n    return settings['column']",
    "partial": "import functools\ndef go(state, column): return column\n"
    "bot = functools.partial(go, column=1)",
}


@pytest.fixture(autouse=True)
def _mine(in_an_empty_folder):
    Path("mine.py").write_text(FUNCTION)


def first_move(bot):
    return play(Connect4(), [bot, lambda state: state.legal_moves()[0]]).moves[0]


def run(*words, **more):
    return CliRunner().invoke(app, words, catch_exceptions=False, **more)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_bot_gets_them(kind):
    Path("mine.py").write_text(KINDS[kind])
    record = play(Connect4(), ["mine.py:column=5", "mine.py: column = 2 ,"])
    assert record.moves == (5, 2, 5, 2, 5, 2, 5)
    assert record.players == ("mine:column=5", "mine:column=2")


def test_a_folder_an_archive_and_a_notebook_get_them():
    write(Path("v1.0"), {"bot.py": CLASS})
    shutil.make_archive("packed", "zip", "v1.0")
    cell = {"cell_type": "code", "source": FUNCTION, "metadata": {}, "outputs": []}
    Path("work.ipynb").write_text(json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}))
    for path in ("v1.0", "v1.0/", "packed.zip", "work.ipynb"):
        assert first_move(f"{path}:column=4,note='a/b.py'") == 4
    before = bot_digest("work.ipynb")
    Path("work.ipynb").write_text(Path("work.ipynb").read_text().replace("=0", "=1"))
    assert bot_digest("work.ipynb") != before


LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=8) | st.text(",:='\"()[]#\\\n", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner)
    | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)  # fmt: skip


@given(st.dictionaries(st.sampled_from(["a", "depth", "größe"]), LITERALS, min_size=1))
def test_whatever_repr_writes_arrives_as_it_was(values):
    text = ", ".join(f"{name}={value!r}" for name, value in values.items())
    for path in (__file__, "missing.py", r"C:\bots\missing.py"):
        found, arguments = split_text(f"{path}:{text}")
        assert (found, repr(values_of(arguments))) == (path, repr(values))
        assert tidy(arguments) == arguments
        assert arguments.isprintable()


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("mine.py:note=fast", "\"mine.py:note='fast'\""),
        ("mine.py:note=true", "write note=True"),
        ("mine.py:note=-inf", "write note=-1e999"),
        ("mine.py:note=1/3", "no Python literal"),
        ("mine.py:note={[]}", "no Python literal"),
        ("mine.py:note=open('made', 'w')", "no Python literal"),
        ("mine.py:5", "write name=value"),
        ("mine.py:column", "write name=value"),
        ("mine.py:column=", "write name=value"),
        ("mine.py:column=1 note=2", "commas between"),
        ("mine.py:column=1:note=2", "commas between"),
        ("mine.py:column=1)(note=2", "write name=value"),
        ("mine.py:column=1)#,note=2", "write name=value"),
        ("mine.py:**{'column': 1}", "write name=value"),
        ("mine.py:column=1,column=2", "column twice"),
        ("mine.py:colum=1", "it takes column, note. Did you mean column?"),
        ("mine.py:state=1", "the game gives it that"),
        ("mine.py:seconds=1", "--seconds"),
        ("mine.py:clock=1", "--clock"),
        ("mine.py:note=" + "[" * 21 + "]" * 21, "nested 20 deep"),
        ("mine.py:note=" + "[" * 900 + "]" * 900, "cannot read"),
        *(
            pytest.param(f"mine.py:note={deep}1", "(of|for) mine.py", marks=pytest.mark.overflows_c)
            for deep in ("-" * 1900, "1+" * 900)
        ),
        ("mine.py:note=" + "9" * 5000, "2,000 characters"),
        ("mine.py" + ":" * 10**6, "2,000 characters"),
        ("easy:seed=1", "'easy' takes no arguments"),
        ("eazy:seed=0.5", "there is no bot 'eazy'"),
        (Path("mine.py:column=1"), "give the bot as a str"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_told_with_its_remedy(bot, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        make_seat(bot)
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import linkstone\nbot = linkstone.AlphaBetaBot(depth=2)", "make it in a function"),
        (CLASS + "bot = Mine()", "as in bot = Mine"),
        ("def bot(state): return 0", "add a parameter depth"),
        ("def bot(state, centre, depth): return 0", "needs a value for centre"),
        ("def bot(state, depths): return 0", "Did you mean depths"),
        ("def agent(obs, depth=1): return 0", "the game gives it that"),
    ],
)
def test_a_bot_that_cannot_take_them_says_why(code, message):
    Path("mine.py").write_text(code)
    with pytest.raises(InputError, match=message):
        make_seat("mine.py:depth=3")


def test_a_missing_file_is_named_without_them():
    with pytest.raises(FileNotFoundError, match=r"'gone\.py'"):
        make_seat("gone.py:column=1")


@with_colons
def test_a_colon_may_be_part_of_a_path():
    write(Path("at 10:30"), {"a:column=1.py": FUNCTION})
    assert first_move("at 10:30/a:column=1.py") == 0
    assert first_move("at 10:30/a:column=1.py:column=3") == 3
    assert bot_name("at 10:30/a:column=1.py:column=3") == "a:column=1:column=3"
    Path("mine.py:column=1").write_text("def bot(state): return state.legal_moves()[-1]")
    with pytest.raises(InputError, match="end it with ':' for the first, or with ','"):
        make_seat("mine.py:column=1")
    assert first_move("mine.py:column=1:") == first_move(Path("mine.py:column=1")) == 6
    assert first_move("mine.py:column=1,") == 1


def test_a_drive_is_no_bot(monkeypatch):
    Path("C").write_text("")
    monkeypatch.setattr(os.path, "splitdrive", lambda text: (text[:2], text[2:]))
    assert split_text(r"C:\bots\mine.py:column=1") == (r"C:\bots\mine.py", "column=1")
    assert split_text("C:mine.py") == ("C:mine.py", "")


@pytest.mark.parametrize(
    "code",
    [
        "def bot(state, columns): return columns.pop()",
        "import linkstone\nclass Mine(linkstone.Bot):\n"
        " def __init__(self, columns): self.column = columns.pop()\n"
        " def choose(self, state): return self.column",
    ],
)
def test_no_game_sees_what_another_did_to_a_list(code):
    Path("mine.py").write_text(code)
    bots = ["mine.py:columns=[1,2,3]", "mine.py:columns=[4,5]"]
    results = linkstone.match(Connect4(), bots, games=4, opening_plies=0, workers=1)
    assert {move for record in results.records for move in record.moves} == {3, 5}


def test_a_loaded_bot_runs_its_file_once_for_any_arguments(capsys):
    Path("mine.py").write_text(
        "print('ran')\ndef bot(state, a, b=2, *, c=3, clock=0): return a + b"
    )
    bot = LoadedBot("mine.py:b=1")
    assert bot.defaults() == {"a": inspect.Parameter.empty, "b": 1, "c": 3}
    seats = [bot.seat("x", values) for values in ({"a": 1}, {"a": 2, "b": 4})]
    assert [seat.untimed(Connect4()) for seat in seats] == [2, 6]
    assert capsys.readouterr().out == "ran\n"
    assert LoadedBot(lambda state, depth=4: 0).defaults() == {"depth": 4}
    with pytest.raises(InputError, match="takes no arguments"):
        LoadedBot("easy").seat("x", {"depth": 1})


def test_the_digest_follows_code_helpers_and_arguments_alone():
    write(Path("bo"), {"bot.py": "import wits\n" + FUNCTION, "wits.py": "", "out/log": ""})
    texts = [
        "bo/bot.py",
        "bo/bot.py:note=1",
        "bo/bot.py:note=1.0",
        "bo/bot.py:note={'x','y'}",
        "bo",
    ]
    digests = [bot_digest(text, [Path("bo/out")]) for text in texts]
    assert len(set(digests)) == len(texts)
    assert bot_digest("bo:note=1,column=2") == bot_digest("./bo: column=2, note=1")
    Path("bo/out/log").write_text("a game")
    code = "import pathlib, linkstone._submissions.loader as m\n"
    code += f"print(*(m.bot_digest(text, [pathlib.Path('bo/out')]) for text in {texts}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == digests
    Path("bo/wits.py").write_text("X = 1")
    assert not {bot_digest(text, [Path("bo/out")]) for text in texts} & {*digests}


@pytest.mark.parametrize("strict", [False, True])
def test_a_kaggle_agent_keeps_them_in_a_pickle(strict):
    Path("mine.py").write_text(AGENT)
    bot = kaggle.from_agent("mine.py:column=4", strict=strict)
    assert pickle.loads(pickle.dumps(bot))(Connect4()) == 4
    assert kaggle.from_agent(bot, strict=True)(Connect4()) == 4
    assert bot.name == "mine:column=4"
    assert bot_digest(bot) != bot_digest(kaggle.from_agent("mine.py:column=5", strict=strict))


def test_an_environment_keeps_them_in_a_pickle():
    pytest.importorskip("gymnasium")
    from linkstone import rl

    env = pickle.loads(pickle.dumps(rl.gym_env(Connect4(), "mine.py:column=6", player=2)))
    observation, _ = env.reset()
    assert observation.sum() == observation[:, 6].sum() == 1


def test_the_notebook_board_takes_them():
    pytest.importorskip("anywidget")
    from linkstone._bots.limit import NO_LIMIT
    from linkstone.notebook._live_game import LiveGame

    game = LiveGame(Connect4(), [None, "mine.py:column=6"], NO_LIMIT, "mine.py:column=2")
    assert game.record.players[1] == "mine:column=6"
    assert game._adviser.untimed(Connect4()) == 2


def test_the_commands_take_them():
    run("play", "mine.py:column=5", "mine.py:column=2", "--out", "game.json")
    assert linkstone.load("game.json").moves == (5, 2, 5, 2, 5, 2, 5)
    Path("hex.py").write_text("def bot(state, nth=0): return state.legal_moves()[nth]")
    assert "= k1\n" in run("gtp", "hex.py:nth=-1", input="genmove b\n").stdout
    for command in ("play", "compare", "tournament", "calibrate"):
        result = run(command, "mine.py:note=fast", "easy")
        assert (result.exit_code, "write text in quotes" in result.output) == (2, True), command


def test_workers_get_them():
    bots = ["mine.py:column=5", "mine.py:column=2"]
    results = linkstone.match(Connect4(), bots, games=4, opening_plies=0, workers=2)
    assert {record.moves[:2] for record in results.records} == {(5, 2), (2, 5)}


def test_a_name_stays_text_in_every_format():
    bot = "mine.py:note='<script>]\\\\,\"'"
    record = play(HexState(3), [bot, "random"])
    for file in ("game.sgf", "game.json"):
        record.save(file)
        assert linkstone.load(file).players[0] == bot.replace(".py", "")
    record.save("game.html")
    assert "<script>]" not in Path("game.html").read_text("utf-8")


def test_in_a_tournament_other_arguments_are_another_bot():
    def games(a, b):
        bots = {"a": f"mine.py:column={a}", "b": f"mine.py:column={b}"}
        results = linkstone.tournament(Connect4(), bots, 1, 30, 0, out="out", workers=1)
        return results.records[0].moves[:2], Path("out/games.jsonl").read_text().count("\n")

    assert [games(5, 2), games(5, 2), games(5, 3)] == [((5, 2), 1), ((5, 2), 1), ((5, 3), 2)]


def test_a_wrong_name_stops_a_tournament_and_is_no_forfeit():
    with pytest.raises(InputError, match=r"^mine\.py takes no argument 'colum'"):
        linkstone.tournament(Connect4(), ["mine.py:colum=1", "easy"], workers=1)
    Path("adapter.py").write_text("def load(folder): return 'easy'")
    with pytest.raises(InputError, match="the adapter makes its bot"):
        linkstone.tournament(Connect4(), ["mine.py:column=1", "easy"], adapter="adapter.py")


@with_colons
def test_a_students_file_gets_none_by_its_name():
    write(Path("class"), {"eve/bot.py": FUNCTION, "eve:column=3/bot.py": FUNCTION})
    bots = ["class", "mine.py:column=5,note='=1,\"'"]
    run("tournament", *bots, "--games", "1", "--opening-plies", "0", "--out", "out", "--no-sandbox")
    games = linkstone.load_all("out/games.jsonl")
    assert {move for game in games for move in game.moves[:2]} == {0, 5}
    with open("out/standings.csv", encoding="utf-8-sig", newline="") as file:
        assert any("mine:column=5,note='=1,\"'" in row for row in csv.reader(file))


RUBRIC = """version = 1
seconds = 30
opening_plies = 0
[[part]]
name = "Games"
kind = "games"
points = 10
games = 2
opponents = ["boss.py:column=6,note='a//../b'", "old:column=6"]
"""
STRICT_BOSS = "def bot(state, column, note='a//../b'):\n assert note == 'a//../b'\n return column"


def test_a_rubrics_opponents_lie_beside_it():
    files = {"rubric.toml": RUBRIC, "boss.py": STRICT_BOSS, "old/bot.py": STRICT_BOSS}
    write(Path("course"), files)
    hidden = withheld_paths(read_rubric("course/rubric.toml"))
    assert hidden == [Path("course/boss.py").absolute(), Path("course/old").absolute()]
    Path("mine.py").write_text(STRICT_BOSS)
    marks = linkstone.grade(Connect4(), "mine.py:column=2", rubric="course/rubric.toml", workers=1)
    assert marks.score == 5  # Whoever moves first fills a column.
    assert "old:column=6" in marks.parts[0].feedback
    assert "orfeit" not in marks.parts[0].feedback


def test_a_folder_remembers_the_arguments_of_its_ladder():
    Path("marks").mkdir()
    Settings(Path("marks"), {"ladder": ["easy", "mine.py:note='a//../b'"]}).save()
    ladder = Settings(Path("marks"), {}).given["ladder"]
    assert ladder == ["easy", f"{Path('mine.py').resolve()}:note='a//../b'"]


@pytest.mark.needs_processes
def test_a_file_that_an_argument_names_is_part_of_the_bot():
    Path("reader.py").write_text(
        "def bot(state, file='none.txt'): return state.legal_moves()[-int(open(file).read())]"
    )
    Path("weights.txt").write_text("0")
    bot = "reader.py:file='weights.txt'"
    before = bot_digest(bot)
    Path("weights.txt").write_text("1")
    assert bot_digest(bot) != before
    results = linkstone.tournament(Connect4(), [bot, "random"], games=2, workers=1)
    assert [standing.forfeits for standing in results.standings] == [0, 0]
