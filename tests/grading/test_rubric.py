"""Marking one submission by a rubric."""

import dataclasses
import json
import pickle
import subprocess
import sys
import time
from pathlib import Path

import pytest
from arena_helpers import AMPLE, hosts, wait_for, write
from class_helpers import notebook
from conftest import ROOT
from grading_helpers import (
    BLOCK_AT_6,
    CAREFUL,
    CHECK,
    LEFTMOST,
    MINIMAX,
    TWO_POSITIONS,
    WIN_AT_0,
    command,
    rubric,
    scores,
)
from linkstone import Connect4, Grade, HexState, grade, solved_positions
from platform_skips import REFUSES_MEMORY
from python_games import Nim, first

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

GAMES = {"kind": "games", "opponents": "random", "games": 2}
RESIGNS = "from linkstone import Resign\ndef bot(state):\n    raise Resign"
OUT_OF_MEMORY = "MemoryError" if REFUSES_MEMORY else "MB of memory"


def results():
    return json.loads(Path("results.json").read_text())


def test_each_kind_of_part_gives_its_share(tmp_path):
    write(tmp_path, {"bot.py": LEFTMOST + MINIMAX, "course/resigns.py": RESIGNS})
    parts = [
        TWO_POSITIONS,
        CHECK | {"points": 2.5},
        CHECK | {"kind": "Check", "check": "alpha-beta"},
        {"kind": "speed", "seconds": AMPLE, "positions": 2},
        {"kind": "games", "opponents": ["resigns.py", "hard"], "games": 2},
    ]
    marks = grade(Connect4(), "bot.py", rubric=rubric(*parts, path="course/rubric.toml"))
    assert (scores(marks), marks.score, marks.points) == ([5, 2.5, 5, 10, 5], 27.5, 42.5)
    assert f'("{BLOCK_AT_6}") it played 0. Right: 6.' in marks.parts[0].feedback
    assert "never prunes" in marks.parts[2].feedback
    assert "Against hard: won 0, drew 0, lost 2." in marks.parts[4].feedback


@pytest.mark.reads_cpu_time
def test_a_slow_bot_loses_the_points_for_speed_alone(tmp_path):
    write(tmp_path, {"bot.py": "import time\ndef bot(state):\n    time.sleep(0.5)\n    return 0"})
    speed = {"kind": "speed", "seconds": 0.05, "positions": 1}
    marks = grade(Connect4(), "bot.py", rubric=rubric(speed, TWO_POSITIONS))
    assert scores(marks) == [0, 5]
    assert "took more than 0.05 s" in marks.parts[0].feedback


def test_the_solver_finds_the_right_moves_of_a_teachers_position():
    part = {"kind": "positions", "positions": ["", [6, 0, 6, 1, 6]]}
    [marked] = grade(Connect4(), first, rubric=rubric(part)).parts
    assert marked.feedback.count("Right: 3.") == marked.feedback.count("Right: 6.") == 1
    in_hex = {"kind": "positions", "positions": [{"moves": "B2 a2", "right": "a1 c3"}]}
    assert grade(HexState(3), first, rubric=rubric(in_hex)).score == 10


@pytest.mark.parametrize(("start", "ply"), [(Connect4(), 10), (Nim(12), 3)])
def test_positions_at_a_ply_are_the_solved_ones(start, ply):
    part = {"kind": "positions", "ply": ply, "positions": 2, "seed": 3}
    right = sum(first(state) in moves for state, moves in solved_positions(start, 2, ply, seed=3))
    [marked] = grade(start, first, rubric=rubric(part)).parts
    assert (marked.score, marked.feedback.count("Right: ")) == (5 * right, 2 - right)
    assert marked.feedback.splitlines()[0] == f"Right in {right} of 2."


@pytest.mark.parametrize(
    ("files", "score", "words"),
    [
        ({"bot.py": "raise KeyError", "search.py": MINIMAX}, 10, "✓"),
        ({"bot.py": "from mine import search\n1 / 0", "mine.py": MINIMAX}, 10, "✓"),
        ({"a.py": LEFTMOST + MINIMAX, "b.py": LEFTMOST}, 10, "✓"),
        ({"work.ipynb": notebook(MINIMAX, "print(search(None))")}, 10, "✓"),
        ({"src/pkg/s.py": "from pkg.u import x" + MINIMAX, "src/pkg/u.py": "x = 1"}, 10, "✓"),
        ({"bot.py": LEFTMOST}, 0, "no file defines"),
        ({"bot.py": "def search(:"}, 0, "SyntaxError"),
        ({"bot.py": "search = 3"}, 0, "has no function search in bot.py"),
        ({"bot.py": "import os\ndef search(a, b, c, d): os._exit(3)"}, 0, "exit code 3"),
        ({"bot.py": "def search(a, b, c, d): bytearray(10**10)"}, 0, OUT_OF_MEMORY),
    ],
)
def test_a_check_needs_no_working_bot(files, score, words, tmp_path):
    marks = grade(Connect4(), write(tmp_path / "ada", files), rubric=rubric(CHECK))
    assert (marks.score, words in marks.parts[0].feedback) == (score, True), marks.parts
    assert "cannot load" not in marks.feedback


def test_a_check_has_a_time_limit_and_may_name_its_file(tmp_path):
    stuck = "import time\ndef search(a, b, c, d): time.sleep(99)"
    write(tmp_path / "ada", {"bot.py": "1 / 0", "old.py": stuck, "new.py": MINIMAX})
    checks = CHECK | {"file": "old.py", "seconds": 0.3}, CHECK | {"file": "new.py"}
    marks = grade(Connect4(), "ada", rubric=rubric(*checks, CHECK | {"file": "x.py"}, GAMES))
    assert scores(marks) == [0, 10, 0, 0]
    assert "more than 0.3 s for the check" in marks.parts[0].feedback
    assert "ZeroDivisionError" in marks.feedback


def test_a_hidden_part_gives_nothing_away(tmp_path):
    write(tmp_path, {"bot.py": "def bot(state):\n    return {0: 0}[state.ply % 6]"})
    topic = {"kind": "positions", "topic": "Endgame", "positions": 1}
    rubric(TWO_POSITIONS | {"hidden": True}, topic, topic | {"hidden": True})
    printed = command("grade bot.py --rubric rubric.toml")
    assert "A: 5 / 10" in printed
    assert BLOCK_AT_6 not in printed
    tests = results()["tests"]
    assert [test["visibility"] for test in tests] == ["hidden", "visible", "hidden"]
    assert BLOCK_AT_6 in tests[0]["output"]
    assert tests[1]["output"] != tests[2]["output"]
    assert results()["leaderboard"][0]["value"] == tests[1]["score"]


def test_options_override_keys_and_paths_start_from_the_rubric(tmp_path):
    adapter = "def load(folder):\n    return lambda state: state.legal_moves()[0]"
    write(tmp_path, {"course/adapter.py": adapter, "ada/notes.java": "class A {}"})
    keys = {"game": "hex", "size": 3, "clock": 50, "seconds": None, "adapter": "adapter.py"}
    rubric(path="course/r.toml", ladder="random", games=1, positions=0, **keys)
    for options, heading in {
        "": "Hex, 3×3, a clock of 50 s a game.",
        "--size 4 --seconds 1": "Hex, 4×4, a clock of 50 s a game and 1 s free for each move.",
        "--game connect4 --clock 9": "Connect Four, a clock of 9 s a game.",
    }.items():
        command(f"grade ada --rubric course/r.toml {options}")
        assert results()["output"].splitlines()[0] == heading
        assert [test["name"] for test in results()["tests"]] == ["Games against random"]


def test_a_variant_leaves_out_what_needs_the_solver():
    own = {"kind": "positions", "positions": [{"moves": "two", "right": "one"}]}
    parts = own, {"kind": "positions", "topic": "endgame"}, GAMES | {"opponents": "expert"}
    marks = grade(Nim(6), first, rubric=rubric(*parts))
    assert (marks.score, marks.points) == (10, 10)
    assert "leaves out the part 'B' and the part 'C'" in marks.feedback


@pytest.mark.parametrize(
    ("part", "options", "message"),
    [
        (GAMES, {"version": None}, "begins with the line version = 1"),
        (GAMES, {"version": 2}, "version 2"),
        (GAMES, {"secnds": 1}, "did you mean seconds"),
        (GAMES, {"seconds": "1"}, "seconds must be a number, not '1'"),
        (GAMES, {"seed": True}, "seed must be a whole number"),
        (GAMES, {"forbid": "solver"}, "'experts' and 'searches'"),
        (GAMES, {"game": "chess"}, "game is one of"),
        (GAMES, {"total-seconds": 0}, "total_seconds"),
        (GAMES | {"clock": 5}, {}, "put it above the first part"),
        (GAMES | {"kind": "game"}, {}, "part 1: it needs a kind"),
        (GAMES | {"points": -1}, {}, "points must be from 0"),
        (GAMES | {"name": " "}, {}, "needs the key name"),
        (GAMES | {"opponents": []}, {}, "at least one bot"),
        (GAMES | {"opponents": "eazy"}, {}, "there is no bot 'eazy'"),
        (GAMES | {"opponents": "gone.py"}, {}, "gone.py: "),
        (GAMES | {"games": 0}, {}, "the part 'A': games"),
        ({"kind": "speed"}, {}, "needs the key seconds"),
        (CHECK | {"check": "dfs"}, {}, "one of minimax"),
        (CHECK | {"function": "a.b"}, {}, "plain name"),
        ({"kind": "positions", "topic": "opening"}, {}, "topic is one of"),
        ({"kind": "positions", "ply": 0}, {}, "ask for fewer, or another ply"),
        (TWO_POSITIONS | {"topic": "endgame"}, {}, "only one of"),
        (
            {"kind": "positions", "positions": ["3 7"]},
            {},
            "position 1: move 2 of the sequence: there is no column 7",
        ),
        ({"kind": "positions", "positions": [WIN_AT_0 + " 0"]}, {}, "game is over"),
        ({"kind": "positions", "positions": ["3"]}, {}, "every move has the same result"),
        ({"kind": "positions", "positions": [{"move": "3"}]}, {}, "keys are moves and right"),
    ],
)
def test_a_bad_rubric_is_refused_with_the_cause(part, options, message):
    rubric(part, **options)
    assert message in command("grade easy --rubric rubric.toml", status=2)
    assert not Path("results.json").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version = 1\nseconds = 0,5", "not valid TOML: .*line 2"),
        ("version = 1".encode("utf-16"), "save it as UTF-8"),
        (b"version = 1\n[part]\nname = 'A'", "double brackets"),
        (b"version = 1\nladder = " + b"[" * 100_000, "nested"),
        (b"#" * 2_000_000, "1 MB"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_rubric_is_refused(content, message):
    Path("rubric.toml").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        grade(Connect4(), "easy", rubric="rubric.toml")


def test_the_example_rubric_reads_as_notepad_saves_it(tmp_path):
    text = (ROOT / "examples" / "rubric.toml").read_text().replace("\n", "\r\n")
    write(tmp_path, {"rubric.toml": text.encode("utf-8-sig"), "bot.py": CAREFUL})
    marks = grade(Connect4(), "bot.py", rubric="rubric.toml", total_seconds=1e-6)
    assert [part.points for part in marks.parts] == [30, 6, 2, 2, 20, 20, 20]


SLEEPS_IN_GAMES = """
import time

def bot(state):
    time.sleep(0 if state.ply > 4 else 999)
    return 0
"""


def test_what_the_total_time_cuts_off_scores_nothing_and_says_so(tmp_path):
    write(tmp_path, {"bot.py": SLEEPS_IN_GAMES})
    began = time.monotonic()
    marks = grade(Connect4(), "bot.py", rubric=rubric(GAMES, seconds=200), total_seconds=1.5)
    assert time.monotonic() - began < 100
    assert marks.score == 0
    assert "total time of 1.5 s ran out before 2 of the 2 games" in marks.parts[0].feedback
    assert not hosts()


def test_a_run_that_is_killed_leaves_the_marks_so_far(tmp_path):
    write(tmp_path, {"bot.py": SLEEPS_IN_GAMES})
    rubric(GAMES, TWO_POSITIONS, seconds=200, workers=1)
    line = [sys.executable, "-m", "linkstone", "grade", "bot.py", "--rubric", "rubric.toml"]
    with subprocess.Popen(line) as process:
        try:
            wait_for(lambda: Path("results.json").exists() and results()["score"])
        finally:
            process.kill()
    assert results()["score"] == 5
    assert "stopped before 2 of the 2 games" in results()["tests"][0]["output"]


def test_a_broken_opponent_leaves_the_earlier_results(tmp_path):
    write(tmp_path, {"broken.py": "1 / 0", "results.json": "earlier"})
    assert "cannot load" in command("grade easy --ladder broken.py --positions 0", status=2)
    assert Path("results.json").read_text() == "earlier"


def test_a_class_given_as_one_submission_is_pointed_out(tmp_path):
    write(tmp_path / "class", {"ada.py": LEFTMOST, "dana/bot.py": CAREFUL})
    write(tmp_path / "twins", {"ada.py": LEFTMOST, "ben.py": CAREFUL})
    feedback = grade(Connect4(), "class", rubric=rubric(TWO_POSITIONS)).feedback
    assert "from ada.py, and not dana/bot.py" in feedback
    assert "grade-class" in feedback
    assert "grade-class" in grade(Connect4(), "twins", rubric="rubric.toml").feedback


def test_a_grade_is_a_value():
    stored = pickle.loads((ROOT / "tests" / "fixtures" / "grade-1.pickle").read_bytes())
    parts = TWO_POSITIONS | {"name": "<b>"}, TWO_POSITIONS | {"hidden": True}
    marks = grade(Connect4(), first, rubric=rubric(*parts))
    assert isinstance(stored, Grade)
    assert stored == dataclasses.replace(marks, margin=None)
    assert marks == pickle.loads(pickle.dumps(marks))
    assert b"_grading" not in pickle.dumps(marks)
    assert repr(marks) == "<Grade of 10 / 20 in 2 parts>"
    assert "&lt;b&gt;" in marks._repr_html_()
    assert str(marks).count(BLOCK_AT_6) == marks._repr_html_().count(BLOCK_AT_6) == 1
