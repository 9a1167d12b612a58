"""Whole tournaments: who takes part, what they play, and what is handed out."""

import csv
import functools
import html
import importlib
import json
import os
import random
import re
import subprocess
import sys
import threading
import unicodedata
from dataclasses import astuple

import linkstone
import numpy
import pytest
from arena_helpers import AMPLE, RANDOM_BOT, hosts, logged, write
from class_helpers import read, students
from linkstone import Connect4, GameBoard, HexState, MctsBot, Resign, match, tournament
from linkstone._arena.callables import pack_callable
from linkstone._cli import app
from linkstone._submissions.files import MAX_MEGABYTES
from python_games import first, last
from typer.testing import CliRunner

MARKUP = "<img src=x onerror=alert(1)>&amp;[red]\x1b[31m"
FIRST = "def bot(state):\n    return state.legal_moves()[0]\n"


def middle(state):
    moves = state.legal_moves()
    return moves[len(moves) // 2]


@pytest.mark.parametrize("start", [Connect4(), GameBoard(4, 5, 3, "ab"), HexState(4, swap=True)])
def test_it_plays_the_games_that_match_plays(start):
    arguments = {"games": 3, "seconds": AMPLE, "opening_plies": 1, "seed": 5}
    here = match(start, [first, middle, last], **arguments)
    apart = tournament(start, [first, middle, last], **arguments)
    assert (apart.records, apart.standings) == (here.records, here.standings)
    assert hosts() == []


def test_seeded_bots_repeat_whatever_the_workers_and_the_way_they_start(monkeypatch):
    randrange, randint = random.randrange, numpy.random.randint  # As `from ... import` gives them.

    def dice(state):
        names = list({str(move) for move in state.legal_moves()})  # In the order of their hashes.
        return int(names[(randrange(7) + randint(7)) % len(names)])

    def games(bots=(dice, "easy", "random"), **arguments):
        return tournament(Connect4(), bots, seconds=AMPLE, opening_plies=0, **arguments).records

    alone = games(games=4, workers=1)
    assert len({record.moves for record in alone}) == 12
    randrange(2), randint(2)  # The caller's own generators play no part.
    assert games(games=4, workers=3) == alone
    assert games(games=4, seed=1) != alone
    monkeypatch.setenv("LINKSTONE_NO_FORK", "1")
    assert games([dice, "easy"], games=1) == alone[:1]


def test_functions_start_each_game_afresh_and_cannot_touch_the_board():
    class Board(GameBoard):
        def favourite(self):
            return 0

    calls = []

    def vandal(state, seconds):
        calls.append(state.ply)
        assert (seconds, len(calls)) == (AMPLE, state.ply // 2 + 1)
        for _ in range(3):
            state.place_token(state.tokens[state.to_move - 1], 3)
        return state.favourite()

    @functools.cache
    def count_up(n):
        return n and count_up(n - 1) + 1

    def quitter(state):
        if count_up(state.ply) > 3:
            raise Resign
        return 6

    results = tournament(Board(), [vandal, quitter], 4, AMPLE, opening_plies=0)
    assert [(r.moves, r.reason, r.won_by) for r in results.records] == 2 * [
        ((0, 6, 0, 6, 0), "resignation", 1),
        ((6, 0, 6, 0), "resignation", 2),
    ]
    assert calls == []


def test_kaggle_agents_play_as_files_and_as_functions(tmp_path):
    source = "def agent(obs, config):\n    return obs.board.index(0)\n"

    def rightmost(obs, config):
        return max(column for column in range(config.columns) if not obs.board[column])

    bots = {"first": write(tmp_path, {"main.py": source}), "last": rightmost}
    records = tournament(Connect4(), bots, seconds=AMPLE).records
    assert records == match(Connect4(), [first, last], games=2).records
    write(tmp_path, {"main.py": source.replace("agent(obs, config)", "act(obs)")})
    bots["first"] = linkstone.kaggle.from_agent(tmp_path / "main.py")
    assert tournament(Connect4(), bots, seconds=AMPLE).records == records


@pytest.fixture(scope="module")
def messy_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    folder = write(
        root / "my class",
        {
            unicodedata.normalize("NFD", "José Ñ.py"): b"\xef\xbb\xbf" + FIRST.encode(),
            "crlf.PY": FIRST.replace("\n", "\r\n").encode(),
            "random.py": RANDOM_BOT,
            "ada.py": """
                import shared
                def bot(state):
                    return shared.pick(state, open("column.txt").read())
                def helper_defined_later(state):
                    return None
            """,
            "shared.py": "def pick(state, text): return state.legal_moves()[int(text)]",
            "column.txt": "-1",
            "ada/project/player.py": """
                from pathlib import Path
                from tools.shared import INDEX
                DATA = (Path(__file__).parent / "data" / "zero.txt").read_text()
                def bot(state):
                    return state.legal_moves()[INDEX + int(DATA)]
            """,
            "ada/project/tools/shared.py": "INDEX = 0",
            "ada/project/data/zero.txt": "0",
            "ada/project/plot.py": "raise SystemExit",
            "=SUM(1,2).py": "def bot(state)\n    return 0",
            f"{MARKUP}.py": f"""
                def bot(state):
                    print({MARKUP + "</script></pre>"!r})
                    raise ValueError({MARKUP + "</script>"!r})
            """,
            "empty.py": "",
            "notes.pdf": b"%PDF-1.4",
            "late/essay.docx": b"PK",
            "__MACOSX/._ada.py": b"\0\5",
            "._crlf.py": b"\0\5",
            ".ipynb_checkpoints/ada-checkpoint.py": FIRST,
        },
    )
    out = folder / "results"
    command = [sys.executable, "-m", "linkstone", "tournament", ".", "random", "--out", "results"]
    # From inside the folder, where random.py could shadow the standard library's.
    run = subprocess.run(
        [*command, "--seconds", str(AMPLE)], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    return run, out


@pytest.mark.posix_only("Windows forbids some of these names")
@pytest.mark.needs_sandbox("the command runs with its defaults")
class TestAFolderAsTeachersGetIt:
    def test_every_submission_is_found_and_only_the_broken_forfeit(self, messy_class):
        with open(messy_class[1] / "standings.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert ",".join(rows[0]) == (
            "name,games,wins,draws,losses,forfeits,rating,low,high,"
            "forfeit_wins,mean_seconds,max_seconds,used"
        )
        assert {row["name"]: (int(row["games"]), int(row["forfeits"])) for row in rows} == {
            **dict.fromkeys(["José Ñ", "crlf", "random.py", "random", "ada.py", "ada/"], (16, 0)),
            MARKUP.replace("\x1b", "\\x1b"): (16, 12),
            "'=SUM(1,2)": (14, 14),
            "empty": (14, 14),
        }
        ratings = [float(row["rating"]) for row in rows]
        assert ratings == sorted(ratings, reverse=True)

    def test_what_cannot_play_is_reported_once(self, messy_class):
        layout, *notices = messy_class[0].stderr.splitlines()
        assert layout.startswith("Read . as a plain class")
        assert notices[:4] == [
            "Skipping column.txt: it defines no bot, and serves ada.py as data.",
            "Skipping late: it holds no Python file.",
            "Skipping notes.pdf: it is not a Python file.",
            "Skipping shared.py: it defines no bot, and serves ada.py as a helper. "
            "If it is a student's work, put it in a folder of its own.",
        ]
        assert notices.pop(4).startswith("Sandbox (")
        assert notices[4].startswith("=SUM(1,2) cannot load, and forfeits its games: raised Syntax")
        assert "empty.py defines no bot" in notices[5]
        assert len(notices) == 7

    def test_the_report_lists_what_has_no_row_in_the_gradebook(self, messy_class):
        page = (messy_class[1] / "report.html").read_text(encoding="utf-8")
        assert re.findall(r"<li><b>(.*?)</b>", page) == [
            "column.txt",
            "late",
            "notes.pdf",
            "shared.py",
        ]

    def test_names_and_output_stay_text(self, messy_class):
        run, out = messy_class
        page = (out / "report.html").read_text(encoding="utf-8")
        assert "[red]\\x1b[31m" in run.stdout
        assert "\x1b" not in run.stdout + run.stderr + page
        assert "<img" not in page
        assert page.count("</script>") == page.count("<script")
        assert html.escape("</script></pre>") in page
        assert not re.search(r"""(src|href)=["'](?!#)""", page)

    def test_each_line_of_the_log_is_a_record(self, messy_class, tmp_path):
        lines = logged(messy_class[1])
        assert len(lines) == 9 * 8 - 2
        fault = next(g for g in lines if g["info"].get("forfeit", {}).get("kind") == "exception")
        (tmp_path / "game.json").write_text(json.dumps(fault))
        record = linkstone.load(tmp_path / "game.json")
        assert record.info["forfeit"]["position"] == str(record.final)
        assert "line 4, in bot" in record.info["forfeit"]["traceback"]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"mine.py": "def choose(state): ..."}, "mine.py"),
        ({"bot.py": "def bot(", "old.py": FIRST}, "bot.py"),
        ({"Main.py": FIRST, "old.py": FIRST}, "Main.py"),
        ({"kim.py": "", "util.py": ""}, "kim.py"),
        ({"a.py": FIRST, "old/bot.py": FIRST}, "a.py"),
        ({"a.py": FIRST, "env/pyvenv.cfg": "", "env/bot.py": FIRST}, "a.py"),
    ],
)
def test_the_main_file_of_a_folder(tmp_path, files, main):
    assert read(write(tmp_path / "kim", files)).main == main


def test_a_submission_that_is_unclear_or_too_large_says_so(tmp_path, monkeypatch):
    folder = write(tmp_path, {"a.py": FIRST, "b.py": FIRST})
    assert "any of a.py and b.py could be the bot" in read(folder).problem
    with open(folder / "weights.bin", "wb") as file:
        file.truncate((MAX_MEGABYTES << 20) + 1)
    assert "too large" in read(folder).problem


def test_only_what_a_bot_uses_is_part_of_it(tmp_path):
    files = {
        "a.py": "import random, util\n" + FIRST,
        "util.py": "from deep import x",
        "deep/x.py": "",
    }
    folder = write(tmp_path, {**files, "random.py": FIRST, "b/bot.py": FIRST, "b/essay.pdf": ""})
    assert list(students(folder)) == ["a", "b", "random"]
    assert set(read(folder / "a.py").files) == set(files)
    assert list(read(folder / "b").files) == ["bot.py"]


@pytest.mark.linux_only("other systems refuse or merge these names")
def test_names_that_look_alike_or_are_no_text_stay_apart(tmp_path):
    names = ["é.py", "e\u0301.py", os.fsdecode(b"\xe9.py")]
    found = students(write(tmp_path, dict.fromkeys(names, FIRST)))
    assert sorted(found) == ["é.py", "é.py'", "\ufffd"]


CELL = """
import functools, numpy
from random import random
WEIGHTS = {"a", "b", "c"}, numpy.arange(3)
@functools.cache
def helper(n):
    return n + 1
class Player:
    depth = 2
    @staticmethod
    def value():
        return 10 * random()
    def __call__(self, state):
        return helper(len(WEIGHTS)) + self.value()
bot = functools.partial(Player())
"""


def digest_of_cell(source, file_name="cell"):
    names = {"__name__": "__main__"}
    exec(compile(source, file_name, "exec"), names)
    return pack_callable(names["bot"]).digest


def test_a_notebooks_bot_is_the_same_bot_in_a_new_kernel():
    earlier = digest_of_cell(CELL, "kernel 1")
    assert digest_of_cell(f"# Again\n{CELL}\nrandom()", "kernel 2") == earlier


@pytest.mark.parametrize(
    ("old", "new"),
    [("n + 1", "n + 2"), ('"c"', '"d"'), ("arange(3)", "arange(4)"), ("= 2", "= 3"), ("10", "11")],
)
def test_a_change_to_anything_that_it_uses_makes_it_another(old, new):
    assert digest_of_cell(CELL.replace(old, new)) != digest_of_cell(CELL)


def test_a_built_in_bots_settings_tell_it_apart():
    digests = [pack_callable(MctsBot(simulations=count)).digest for count in (5, 5, 6)]
    assert digests[0] == digests[1] != digests[2]


def test_the_users_own_modules_travel_with_a_function(tmp_path, monkeypatch, capsys):
    write(tmp_path, {"my_own_bots.py": FIRST})
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_own_bots")
    (tmp_path / "my_own_bots.py").unlink()
    bots = {"mine": module.bot, "locked": functools.partial(first, threading.Lock()), "last": last}
    results = tournament(Connect4(), bots, seconds=AMPLE)
    assert {s.name: s.forfeits for s in results.standings} == {"mine": 0, "locked": 4, "last": 0}
    assert "locked cannot load" in capsys.readouterr().err
    assert sum(astuple(standing)[1] for standing in results.standings) == 12


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"start": Connect4}, TypeError, "not a class"),
        ({"start": GameBoard(tokens="XOA")}, ValueError, "2 players, not 3"),
        ({"start": Connect4().playout(0)}, ValueError, "already over"),
        ({"bots": [first]}, ValueError, "at least 2 bots"),
        ({"bots": "nowhere"}, ValueError, "nowhere is no folder"),
        ({"bots": "."}, ValueError, "there are no bots"),
        ({"bots": [first, "eazy"]}, ValueError, "there is no bot 'eazy'"),
        ({"bots": [first, "gone.py"]}, FileNotFoundError, "gone.py"),
        ({"bots": [first, 3]}, TypeError, "not 3"),
        ({"bots": [first, MctsBot]}, TypeError, "cannot be a class"),
        ({"yardsticks": {"first": "easy"}}, ValueError, "both a bot and a yardstick"),
        ({"games": 0}, ValueError, "games"),
        ({"seconds": "1"}, TypeError, "seconds"),
        ({"seconds": float("inf")}, ValueError, "seconds"),
        ({"startup_seconds": -1}, ValueError, "startup_seconds"),
        ({"memory_mb": 0}, ValueError, "memory_mb"),
        ({"output_bytes": 1.5}, TypeError, "output_bytes"),
        ({"workers": 0}, ValueError, "workers"),
        ({"executor": "threads"}, TypeError, "executor"),
        ({"out": 3}, TypeError, "out"),
        ({"out": __file__}, ValueError, "is a file"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(
    arguments, error, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        tournament(**{"start": Connect4(), "bots": [first, last], "out": "out", **arguments})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "nowhere is no folder"),
        ("easy gone.py", "gone.py: "),
        ("easy hard --tokens XOA", "2 players"),
        ("easy hard --seconds 0", "seconds"),
    ],
)
def test_bad_usage_exits_with_one_message(arguments, message):
    result = CliRunner().invoke(app, ["tournament", *arguments.split()], catch_exceptions=False)
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert message in result.output
