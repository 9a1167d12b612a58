"""`linkstone grade-class`: the sheets, the students' pages, and resuming."""

import html
import json
import shutil
from pathlib import Path

import pytest
from arena_helpers import write
from class_helpers import zipped
from conftest import ROOT
from grading_helpers import (
    BLOCK_AT_6,
    CAREFUL,
    CHECK,
    LEFTMOST,
    MINIMAX,
    TWO_POSITIONS,
    counting,
    marks,
    page,
    rubric,
    run,
)
from linkstone import Connect4, GameBoard, HexState, Record, Solver, grade, match, review
from linkstone._grading.losses import find_turning_point

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

GAMES = {"kind": "games", "opponents": "medium", "games": 2}
RANDOM = "import random\ndef bot(state):\n    return random.choice(state.legal_moves())"
ROSTER = (
    "Student,ID,Homework (7),Quiz (8)\r\n    Points Possible,,5,9\r\n"
    '"Archer, Ada",101,,1\r\n"Baker, Ben",102,,2\r\n"Cole, Cy",103,,3\r\n"Dee, Di",104,,4\r\n'
)


def test_a_download_becomes_a_gradebook(tmp_path):
    download = {
        "archerada_101_1_bot.py": CAREFUL,
        "bakerben_LATE_102_2_mine.py": "# mine\n" + CAREFUL.replace("urgent", "now"),
        "colecy_103_3_bot.zip": "no zip",
        "strayed_999_4_bot.py": LEFTMOST + MINIMAX,
    }
    write(tmp_path, {"class.zip": zipped(download), "roster.csv": ROSTER.encode()})
    rubric(TWO_POSITIONS, CHECK | {"name": "Score"})
    printed = run("--roster roster.csv --column Homework", "class.zip")
    rows = [list(row.values()) for row in marks().values()]
    assert list(marks()["101"]) == [
        *("id", "name", "score", "A", "Score (part)"),
        *("late", "used", "same_as", "forfeits", "problem", "marked", "margin", "status"),
    ]
    assert [row[:-4] for row in rows] == [
        ["101", "Archer, Ada", "10.0", "10.0", "0.0", "no", "", "102", "0"],
        ["102", "Baker, Ben", "10.0", "10.0", "0.0", "yes", "", "101", "0"],
        ["103", "Cole, Cy", "0.0", "0.0", "0.0", "no", "", "", "0"],
        ["999", "strayed", "15.0", "5.0", "10.0", "no", "", "", "0"],
    ]
    assert "bot.zip cannot be opened" in rows[2][-4]
    assert [row[-3] for row in rows] == ["bot.py: bot", "mine.py: bot", "", "bot.py: bot"]
    assert "bot.zip cannot be opened" in page("103")
    assert Path("out/upload.csv").read_bytes() == (
        b'Student,ID,Homework (7)\r\n    Points Possible,,5\r\n"Archer, Ada",101,2.5\r\n'
        b'"Baker, Ben",102,2.5\r\n"Cole, Cy",103,0\r\n"Dee, Di",104,\r\n'
    )
    assert "Marked 4 submissions. Out of 20 points, the lowest has 0," in printed
    assert "left as they were: Dee, Di" in printed
    assert "strayed: the mark 3.75 was not entered" in printed
    assert not any(word in page("101") for word in ("Baker", "baker", "strayed", "# mine"))


def test_a_syntax_error_shows_only_the_students_own_file(tmp_path):
    write(tmp_path / "class", {"ada.py": "def bot(state)\n    return 3"})
    rubric(TWO_POSITIONS)
    assert "Marked 1 submission." in run()
    assert "ada.py" in page("ada")
    assert "ast.py" not in page("ada")


def test_each_student_gets_the_marks_that_grade_gives(tmp_path):
    write(tmp_path / "class", {"ada.py": RANDOM, "ben/bot.py": RANDOM + "\n"})
    rubric(GAMES | {"opponents": "random", "games": 6}, {"kind": "positions", "positions": 1})
    seed = int(run().partition("Drew --seed ")[2].partition(",")[0])
    alone = grade(Connect4(), "class/ada.py", rubric="rubric.toml", seed=seed)
    for student in "ada", "ben":
        tests = json.loads(Path(f"out/results/{student}.json").read_text())["tests"]
        assert [test["output"] for test in tests] == [part.feedback for part in alone.parts]


def test_a_second_run_plays_only_what_has_changed(tmp_path):
    logs = {name: tmp_path / f"{name}.log" for name in ("ada", "ben", "cy")}

    def loads():
        counts = [len(log.read_text()) if log.exists() else 0 for log in logs.values()]
        write(tmp_path, {log.name: "" for log in logs.values()})
        return counts

    sources = {"ada": LEFTMOST + MINIMAX, "ben": CAREFUL, "cy": "import not_installed"}
    write(tmp_path / "class", {f"{n}.py": counting(sources[n], logs[n]) for n in logs})
    rubric(TWO_POSITIONS, GAMES, CHECK, sandbox=False)
    run()
    first = marks(), page("ada"), Path("out/outcomes.jsonl").read_bytes()
    assert loads() == [6, 5, 1]
    with open("out/outcomes.jsonl", "a") as file:
        file.write('{"version":1,"ke')
    run()
    assert (marks(), page("ada"), Path("out/outcomes.jsonl").read_bytes()) == first
    assert loads() == [0, 0, 1]
    write(tmp_path / "class", {"ben.py": counting(LEFTMOST, logs["ben"])})
    rubric(TWO_POSITIONS | {"points": 50}, GAMES | {"games": 3}, CHECK, sandbox=False)
    run()
    assert loads() == [1, 6, 1]
    assert marks()["ada"]["A"] == marks()["ben"]["A"] == "25.0"
    run("--forbid experts")
    assert loads() == [7, 6, 1]


def test_the_stored_outcomes_of_version_1_are_read(tmp_path):
    write(tmp_path / "class", {"ada.py": LEFTMOST + MINIMAX})
    rubric(TWO_POSITIONS, GAMES, CHECK)
    stored = ROOT / "tests" / "fixtures" / "outcomes-v1.jsonl"
    Path("out").mkdir()
    shutil.copy(stored, "out/outcomes.jsonl")
    # The answers to positions hold. That release had other opponents and checks.
    assert "2 games and questions are done, and 3 are left" in run("--forbid none")
    assert Path("out/outcomes.jsonl").read_bytes().startswith(stored.read_bytes())
    assert "5 games and questions are done, and 0 are left" in run()
    assert marks()["ada"]["score"] == "15.0"
    for line, message in ('{"version":2}', "has version 2"), ("[]", "line 1 is damaged"):
        Path("out/outcomes.jsonl").write_text(line + "\n")
        assert message in run(status=2)


@pytest.mark.posix_only("Windows allows no < or > in a file's name")
def test_a_page_shows_own_faults_and_nothing_hidden_or_of_others(tmp_path):
    secret = "def bot(state):\n    print('TEACHER' + 'SECRET')\n    raise KeyError('ITS' + 'CODE')"
    noisy = "def bot(state):\n    print('<script>alert(1)')\n    return {}['<i>']"
    files = {"=1+1 <b>.py": LEFTMOST, "noisy.py": noisy}
    write(
        tmp_path, {"teacher.py": secret} | {f"class/{name}": code for name, code in files.items()}
    )
    hidden = {"hidden": True, "opponents": "hard"}
    parts = GAMES | {"name": "=<u>"}, GAMES | {"opponents": "teacher.py"}, GAMES | hidden
    rubric(*parts, TWO_POSITIONS | {"hidden": True})
    assert "Your opponent teacher forfeited 3 of its games" in run()
    [(student, row), _] = marks().items()
    assert (row["name"], "'=<u>" in row) == ("'=1+1 <b>", True)
    assert page(student).count("data-loss='") == 2
    assert "lost it: your bot played" in page(student)
    assert "3 times</b> your bot raised KeyError" in page("noisy")
    assert "<script>alert(1)" in html.unescape(page("noisy"))
    for text in page(student), page("noisy"):
        forbidden = "<u>", "1 <b>", "<i>", "<script>alert", "SECRET", "CODE", "hard", BLOCK_AT_6
        assert [word for word in forbidden if word in text] == []
    assert "noisy" not in page(student)
    assert "<figure" not in page(student)  # It missed a position, but a hidden one.


def test_each_students_total_time_is_their_own(tmp_path):
    slow = "import time\ndef bot(state):\n    time.sleep(1.1)\n    return 0"
    write(tmp_path / "class", {"ada.py": CAREFUL, "slow.py": slow})
    rubric(TWO_POSITIONS, total_seconds=1)
    run()
    assert (marks()["ada"]["score"], marks()["slow"]["score"]) == ("10.0", "5.0")
    assert "ran out before 1 of the 2 positions" in page("slow")


def test_a_class_keeps_its_adapter_variant_and_clock(tmp_path):
    files = {
        "rules.py": "from linkstone import GameBoard\nclass Mine(GameBoard):\n"
        "    def legal_moves(self): return super().legal_moves()\nstart = Mine(4, 4, 3)",
        "adapter.py": "def load(folder):\n    n = int((folder / 'n.txt').read_text())\n"
        "    return lambda state: state.legal_moves()[n]",
        "class/ada/n.txt": "0",
        "class/ben/other.txt": "0",
        "class/cy/other.txt": "1",
    }
    write(tmp_path, files)
    rubric(GAMES, start="rules.py", adapter="adapter.py", clock=60, seconds=None)
    for _ in range(2):
        run()
        assert [bool(row["problem"]) for row in marks().values()] == [False, True, True]
    assert "a clock of 60 s" in page("ada")
    assert "Your bot lost." in page("ada")
    write(tmp_path, {"adapter.py": "def load(folder):\n    return typo"})
    assert "is broken" in run(status=2)


@pytest.mark.parametrize(
    ("options", "where", "message"),
    [
        ("", "gone", "no folder or zip gone"),
        ("", "rubric.toml", "neither a folder nor a zip"),
        ("", "class/empty", "no submissions"),
        ("--column Quiz", "class", "give --roster too"),
        ("--roster roster.csv", "class", "give --column"),
        ("--roster out/upload.csv", "class", "would be overwritten"),
        ("--out class", "class", "the class itself"),
        ("--layout sakai", "class", "layout must be"),
    ],
)
def test_bad_usage_marks_nothing(options, where, message, tmp_path):
    write(tmp_path, {"class/ada.py": LEFTMOST, "class/empty/.keep": "", "roster.csv": ROSTER})
    rubric(TWO_POSITIONS)
    assert message in run(options, where, status=2)
    assert not Path("out").exists()


@pytest.mark.slow
def test_a_class_is_marked_on_a_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    write(tmp_path / "class", {"ada.py": LEFTMOST + MINIMAX, "ben.py": CAREFUL})
    rubric(TWO_POSITIONS, CHECK)
    with distributed.LocalCluster(
        n_workers=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
        silence_logs=100,
    ) as cluster:
        run(f"--scheduler {cluster.scheduler_address}")
    assert [row["score"] for row in marks().values()] == ["15.0", "10.0"]


def test_the_move_that_lost_is_the_last_that_a_review_finds_fatal():
    records = match(Connect4(), ["easy", "medium"], 6, seed=1).records
    decided = [record for record in records if record.won_by]
    assert len(decided) >= 4
    for record in decided:
        loser = 3 - record.won_by
        fatal = [
            (move.index, move.best_value)
            for move in review(record).moves[2:]
            if move.player == loser and move.value == -1 and move.is_mistake
        ]
        point = find_turning_point(record, loser, Solver())
        assert fatal[-1:] == ([(point.ply, point.value)] if point else [])


def test_on_other_boards_the_expert_finds_it():
    missed_block = Record(GameBoard(8, 9), [4, 4, 0, 4, 0, 8, 0, 8, 0])
    assert find_turning_point(missed_block, 2, Solver())[:2] == (7, 0)
    games = match(HexState(4), ["random", "medium"], 4, opening_plies=0, seed=0).records
    for record in games[::2]:  # The first player, who could have won.
        ply, better, _ = find_turning_point(record, 1, Solver())
        state = record.states()[ply]
        winners = [Solver().solve(state.after(m)).won_by for m in (better, record.moves[ply])]
        assert winners == [1, 2]
