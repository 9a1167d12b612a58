"""A mark is for its student's own work, and whatever linkstone chooses or lacks is said."""

import csv
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from arena_helpers import AMPLE, write
from class_helpers import notebook, plays, zipped
from grading_helpers import (
    CAREFUL,
    CHECK,
    LEFTMOST,
    MINIMAX,
    TWO_POSITIONS,
    marks,
    page,
    rubric,
    run,
)
from linkstone import Connect4, grade, tournament
from linkstone._grading import store

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

GAMES = {"kind": "games", "opponents": "random", "games": 2}
SPEED = {"kind": "speed", "seconds": AMPLE, "positions": 1}


def scores():
    return {id: float(row["score"]) for id, row in marks().items()}


def mark(files, *parts, options="", **keys):
    write(Path("class"), files)
    rubric(*parts or [TWO_POSITIONS], **keys)
    return run(options)


def test_a_classmate_s_word_takes_nobody_s_row():
    files = {"max/homework.ipynb": notebook(CAREFUL), "kim.py": CAREFUL.replace("bot", "choose")}
    mark(files | {"mia.py": 'A = "max", "max/", "kim.py"\n' + LEFTMOST})
    assert scores() == {"kim": 10, "max": 10, "mia": 5}


@pytest.mark.parametrize(
    "theft",
    [
        'if __name__ == "__main__":\n    print("ada.py")',
        "try:\n    from ada import search\nexcept ImportError:\n    pass",
        "try:\n    from cy.bot import search\nexcept ImportError:\n    pass",
    ],
)
def test_a_classmate_s_entry_is_no_part_of_a_submission(theft):
    own = "# SECRET\n" + CAREFUL + MINIMAX
    files = {"ada.py": own, "cy/bot.py": own, "cy/__init__.py": "", "bob.py": LEFTMOST + theft}
    mark(files, CHECK)
    assert scores() == {"ada": 10, "bob": 0, "cy": 10}
    assert "SECRET" not in page("bob")


@pytest.mark.posix_only("making links needs a privilege")
def test_nor_is_it_through_a_link():
    write(Path("class"), {"ada.py": CAREFUL, "bob/bot.py": "from hers import bot"})
    Path("class/bob/hers.py").symlink_to("../ada.py")
    mark({})
    assert scores() == {"ada": 10, "bob": 0}


def test_a_single_file_keeps_its_neighbours():
    write(Path(), {"ada.py": CAREFUL, "bob.py": "from ada import bot"})
    assert grade(Connect4(), "bob.py", rubric=rubric(TWO_POSITIONS)).score == 10


def test_a_loose_helper_serves_its_importers_and_is_listed():
    uses = "import random\nfrom statistics import pick\nbot = lambda s: random.choice([pick(s)])"
    files = {"ada.py": uses, "statistics.py": CAREFUL.replace("bot", "pick")}
    printed = mark(files | {"random.py": "def choose(state): return 0"})
    assert scores() == {"ada": 10, "random": 5}
    assert "Skipping statistics.py: it defines no bot, and serves ada.py as a helper." in printed


def test_teacher_and_student_are_told_what_was_passed_over():
    files = {"ada/bot.py": LEFTMOST, "ada/bot_final.py": CAREFUL}
    printed = mark(files | {"ben.py": "def my_bot(state): return 0\ndef helper(state): return 6"})
    for id, sentence in {
        "ada": "The bot is taken from bot.py, and not bot_final.py.",
        "ben": "What plays is ben.py: helper, and not my_bot.",
    }.items():
        assert f"{id}: {sentence}" in printed
        assert sentence in page(id)
    assert [row["marked"] for row in marks().values()] == ["bot.py: bot", "ben.py: helper"]
    assert printed.startswith(Path("out/summary.txt").read_text(encoding="utf-8"))


def test_a_damaged_notebook_or_zip_is_a_row_with_its_reason():
    mark({"ada.ipynb": "{", "ben.zip": "PK", "cy/a.tar.gz": "no", "di.py": CAREFUL})
    assert scores() == {"ada": 0, "ben": 0, "cy": 0, "di": 10}
    problems = [row["problem"] for row in marks().values()]
    assert ["Jupyter" in problems[0], *("damaged" in p for p in problems[1:])] == [1, 1, 1, 0]


def test_a_student_s_name_error_under_exec_costs_them_alone():
    adapter = """
        def load(folder):
            names = {}
            exec(next(folder.glob("*.py")).read_text(), names)
            return eval("lambda s: bot(s)", names)
    """
    write(Path(), {"adapter.py": adapter})
    files = {"ada.py": CAREFUL, "ben.py": "def bot(s): return staet", "cy.py": "def bto(s): ..."}
    printed = mark(files, adapter="adapter.py")
    assert scores() == {"ada": 10, "ben": 0, "cy": 0}
    assert (
        "ben forfeited most or all of the work: the bot raised NameError: name 'staet'" in printed
    )


def test_an_error_in_the_adapter_that_only_some_meet_is_listed():
    adapter = "def load(folder):\n    return lambda s: typo if (folder / 'ben.py').exists() else 0"
    write(Path(), {"adapter.py": adapter})
    printed = mark({"ada.py": "", "ben.py": ""}, adapter="adapter.py")
    assert (
        "Your adapter raised NameError in adapter.py, line 2, which counts as a forfeit" in printed
    )


def test_a_package_that_is_missing_in_play_is_named_and_then_marked(tmp_path, monkeypatch):
    late = "def bot(state):\n    import arrives_late\n    return 0"
    assert "There is no module arrives_late" in mark({"ada.py": late, "ben.py": LEFTMOST})
    assert tournament(Connect4(), "class", 1, AMPLE, out="t").standings[1].forfeits == 1
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "lib", {"arrives_late.py": ""})))
    printed = run()
    assert ("ada had 0, and now has 5." in printed, "no module" in printed) == (True, False)
    [game] = tournament(Connect4(), "class", 1, AMPLE, out="t").records
    assert "arrives_late" not in str(game.info)


def test_those_who_forfeit_most_are_grouped_by_cause():
    old = "def bot(state):\n    return state.legal_moves().first"
    printed = mark(
        {"ada.py": old, "ben.py": old + "\n#", "cy.py": "bot = lambda s: 9", "di.py": LEFTMOST}
    )
    lines = [line.strip() for line in printed.splitlines() if "forfeited most" in line]
    assert [line.partition(" forfeited")[0] for line in lines] == ["ada; ben", "cy"]
    assert "AttributeError" in lines[0]


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only Linux's root can make a small disk")
    monkeypatch.setattr("tempfile.tempdir", str(disk))
    yield lambda: subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(
    "filler",
    [
        {"a.py": "def bot(state):\n    open('log', 'wb').write(bytes(9 << 20))\n    return 0"},
        {"a.ipynb": notebook("open('log', 'wb').write(bytes(9 << 20))", LEFTMOST)},
        {"a.zip": zipped({"bot.py": LEFTMOST, "table": bytes(9 << 20)})},
    ],
    ids=["log", "notebook", "zip"],
)
def test_a_full_disk_stops_the_run_and_is_held_against_nobody(filler, small_disk):
    write(Path("class"), filler | {"b.py": "open('x', 'wb').write(bytes(99_999))\n" + CAREFUL})
    rubric(TWO_POSITIONS)
    assert "No space left on device" in run(status=2)
    assert not Path("out/marks.csv").exists()
    small_disk()
    run()
    assert scores() == {"a": 5, "b": 10}


def test_a_notebook_that_removes_its_folder_costs_its_author_alone():
    mark({"ada.ipynb": notebook("import os, shutil\nshutil.rmtree(os.getcwd())"), "b.py": CAREFUL})
    assert scores() == {"ada": 0, "b": 10}


def test_a_bot_that_only_says_so_stops_nothing():
    mark({"ada.py": "def bot(s):\n    raise OSError(28, 'No space left on device')"}, SPEED)
    assert marks()["ada"]["forfeits"] == "1"


def test_a_slow_opponent_s_time_is_not_the_student_s():
    write(
        Path(), {"slow.py": "import time\nbot = lambda s: time.sleep(0.25) or s.legal_moves()[-1]"}
    )
    mark({"ada.py": LEFTMOST}, GAMES | {"opponents": "slow.py"}, total_seconds=0.5, workers=1)
    alone = grade(Connect4(), "class/ada.py", rubric="rubric.toml")
    assert "ran out" not in page("ada") + str(alone)


def test_another_release_s_opponents_are_not_mixed_with_this_one_s(monkeypatch):
    mark({"ada.py": LEFTMOST}, TWO_POSITIONS, GAMES)
    monkeypatch.setattr(store, "release_digest", lambda: "later")
    assert "2 games and questions are done, and 2 are left" in run()
    assert "4 games and questions are done, and 0 are left" in run()


def test_a_large_table_takes_little_of_the_teacher_s_memory():
    files = {"ada/book.py": f"BOOK = [{'1,' * (2 << 20)}]", "ada/bot.py": LEFTMOST}
    files["ben.ipynb"] = notebook(LEFTMOST).replace(
        '"outputs": []', f'"outputs": [{"[]," * 10**6}0]'
    )
    write(Path("class"), files)
    rubric(TWO_POSITIONS)
    tracemalloc.start()
    try:
        run()
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()
    assert scores() == {"ada": 5, "ben": 5}


def test_the_folder_never_holds_files_that_disagree():
    write(Path(), {"roster.csv": "name,mark\nada,\nben,\n", "out/feedback/mine.html": ""})
    mark({"ada.py": CAREFUL, "ben.py": LEFTMOST}, options="--roster roster.csv")
    write(Path(), {"late.zip": zipped({"ben.py": CAREFUL, "cy.py": LEFTMOST})})
    printed = run(where="late.zip")
    assert "upload.csv had an earlier run's marks, and is removed" in printed
    assert all(words in printed for words in ("ben had 5, and now has 10.", "New: cy", "ada (10)"))
    found = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")}
    pages = {f"feedback/{id}.html" for id in ("ben", "cy", "mine")}
    kept = {"marks.csv", "summary.txt", "marking.json", "settings.json", "outcomes.jsonl", ".lock"}
    kept |= {"decisions.csv", "overview.html"}
    assert found == {*pages, "results/ben.json", "results/cy.json", *kept}


def test_only_our_own_earlier_mark_is_replaced():
    write(Path(), {"roster.csv": "name,mark\nada,\nben,\n"})
    mark({"ada.py": LEFTMOST, "ben.py": LEFTMOST}, options="--roster roster.csv")
    write(Path(), {"roster.csv": "name,mark\nada,5\nben,3\n"})
    printed = mark({"ada.py": CAREFUL, "ben.py": CAREFUL}, options="--roster roster.csv")
    assert Path("out/upload.csv").read_text() == "name,mark\nada,10\nben,3\n"
    assert "ben: the roster's '3' was kept" in printed
    run("--roster roster.csv --overwrite")
    assert Path("out/upload.csv").read_text() == "name,mark\nada,10\nben,10\n"


def test_a_folder_from_before_its_memory_knows_its_marks():
    files = {"results/ada.json": '{"score": 5.0}', "results/old.json": '{"score": 2}'}
    write(Path("out"), files | {"upload.csv": "name,mark\nada,5\n", "feedback/old.html": ""})
    write(Path(), {"roster.csv": "name,mark\nada,5\n"})
    printed = mark({"ada.py": CAREFUL}, options="--roster roster.csv")
    assert all(words in printed for words in ("ada had 5, and now has 10.", "old (2)"))
    assert Path("out/upload.csv").read_text() == "name,mark\nada,10\n"
    assert not Path("out/feedback/old.html").exists()


def test_version_1_of_the_memory_is_read_and_a_later_one_refused():
    write(Path("out"), {"marking.json": '{"version":1,"marks":{"ada":["Ada",1.5]},"roster":{}}'})
    assert "ada had 1.5, and now has 5." in mark({"ada.py": plays(0)})
    for text, message in {'{"version": 2}': "has version 2", "[": "is damaged"}.items():
        write(Path("out"), {"marking.json": text})
        assert message in run(status=2)


# The marks in each upload, by a word of their rows, or else why the roster is refused.
DOWNLOADS = {
    "moodle-teams-english": {"Ina": "100", "Olaf": "100", "Pia": "0", "Udo": "0"},
    "moodle-teams-german": {"Ina": "100", "Olaf": "100", "Pia": "0", "Udo": "0"},
    "moodle-teams-german-large-site": {"Ina": "100", "Olaf": "100", "Pia": "0", "Udo": "0"},
    "moodle-teams-before-4.1": {"Ina": "100", "Olaf": "100", "Pia": "0", "Udo": "0"},
    "moodle-team-renamed": {"Ina": "0", "Pia": "", "Udo": "0", "Eva": ""},
    "moodle-german-no-column": {"Ina": "20", "Olaf": "0"},
    "moodle-japanese": {"山田": "20", "森": "0"},
    "moodle-flat": {"Ina": "100", "Olaf": "0"},
    "moodle-blind": {"Participant 7": "100", "Participant 8": "0"},
    "moodle-scale": "not in points",
    "moodle-gradebook-export": "grading worksheet",
    "canvas-groups": {"Ina": "20", "Olaf": "", "Pia": "0"},
    "canvas-group-name-with-number": {"Ina": "20", "Olaf": "", "Pia": "0", "Udo": "20"},
    "canvas-group-name-late": {"Ina": "", "Pia": "0", "Udo": "20"},
    "canvas-group-name-twice": {"Ina": "20", "Olaf": "", "Pia": "0"},
    "canvas-anonymous": "anonymous",
    "canvas-excused": {"Ina": "EX", "Olaf": "18.00"},
    "canvas-zero-points": "worth 0 points",
    "canvas-ninth-upload": {"Ina": "20", "Olaf": "0"},
    "canvas-text-and-unicode": {"Zoë": "20", "Olaf": "0", "Pia": "0", "芳": "20"},
    "canvas-double-extension": {"Ina": "20", "Olaf": "20"},
    "canvas-numbered-data": {"Ina": "20", "Olaf": "20"},
    "blackboard": {"Ina": "20", "Olaf": "20"},
    "blackboard-roster-only": {"Ina": "20", "Olaf": "0"},
    "blackboard-roster-xls": {"Ina": "20", "Olaf": "0"},
    "brightspace": {"Ina": "20", "Olaf": "20"},
    "brightspace-roster-only": {"Ina": "20", "Olaf": "0"},
    "github-grades": {"ivoss": "20", "obrandt": "0"},
    "gradescope-grades": {"Ina": "20", "Olaf": "0"},
}
MARK_HEADINGS = ("Grade", "Bewertung", "評点", "Bots ", "points_awarded")


@pytest.fixture(scope="module")
def downloads(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    subprocess.run([sys.executable, shared_data / "cases" / "downloads.py", folder], check=True)
    return folder


@pytest.mark.parametrize("case", DOWNLOADS)
def test_each_known_download_reaches_its_roster(case, downloads):
    files = {name: (downloads / case / name).read_bytes() for name in ("class.zip", "roster.csv")}
    write(Path(), files)
    rubric(SPEED)
    if isinstance(expected := DOWNLOADS[case], str):
        assert expected in run("--roster roster.csv", "class.zip", status=2)
        return
    run("--roster roster.csv", "class.zip")
    data, is_xls = Path("out/upload.csv").read_bytes(), case.endswith("xls")
    lines = data.decode("utf-16" if is_xls else "utf-8-sig").splitlines()
    headings, *rows = csv.reader(lines, delimiter="\t" if is_xls else ",")
    column = next(n for n, heading in enumerate(headings) if heading.startswith(MARK_HEADINGS))
    found = {name: next(r[column] for r in rows if name in " ".join(r)) for name in expected}
    assert found == expected


def test_moodle_s_worksheet_tells_who_was_late():
    files = {f"{name}_assignsubmission_file/bot.py": LEFTMOST for name in ("Ina V_7", "Olaf B_8")}
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 7,Ina V,Submitted,,9\n"
    )
    worksheet += "Participant 8,Olaf B,Submitted for grading - 2 days 3 hours late,,9\n"
    write(Path(), {"roster.csv": worksheet})
    mark(files, options="--roster roster.csv")
    assert [row["late"] for row in marks().values()] == ["no", "yes"]
