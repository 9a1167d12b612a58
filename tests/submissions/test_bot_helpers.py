"""Each bot on disk gets its own helper modules, and no classmate is taken for one."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from arena_helpers import AMPLE, write
from class_helpers import read, students
from linkstone import Connect4, play, tournament
from linkstone._submissions.loader import make_seat

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_helpers_of_one_name_that_are_imported_in_play_stay_apart(tmp_path):
    late = "def bot(state, seconds):\n  import favourite\n  return favourite.COLUMN + int(seconds)"
    early = "import favourite\ndef bot(state):\n    return favourite.COLUMN\n"
    for name, code, column in [("a", late, 0), ("b", late, 5), ("c", early, 3)]:
        write(tmp_path, {f"{name}/bot.py": code})
        write(tmp_path, {f"{name}/favourite.py": f"COLUMN = {column}"})
    a, b, c = (tmp_path / name / "bot.py" for name in "abc")
    assert play(Connect4(), [a, b], seconds=1).moves[:4] == (1, 6, 1, 6)
    assert play(Connect4(), [c, a], seconds=1).moves[:4] == (3, 1, 3, 1)


def test_a_classmate_s_name_in_a_string_makes_no_helper(tmp_path):
    ada = 'RIVAL = "bob"\ndef bot(state):\n    return 0\n'
    write(tmp_path, {"ada.py": ada, "bob/main.py": "def choose(state):\n    return 1\n"})
    assert list(students(tmp_path)) == ["ada", "bob"]
    assert list(read(tmp_path / "ada.py").files) == ["ada.py"]


def test_a_main_file_may_import_its_bot(tmp_path):
    files = {
        "main.py": "from engine import choose as bot\n",
        "engine.py": "def choose(state):\n    return 1\n",
        "baseline.py": "def bot(state):\n    return 0\n",
    }
    write(tmp_path, files)
    assert read(tmp_path).main == "main.py"


def test_relative_imports_find_the_modules_beside_the_bot(tmp_path):
    source = """
        from . import near
        from .deep.far import STEP
        def bot(state):
            from .bot import STEP as same
            return near.COLUMN + STEP * same
    """
    for name, column in ("a", 0), ("b", 4):
        files = {"bot.py": source, "near.py": f"COLUMN = {column}", "deep/far.py": "STEP = 1"}
        write(tmp_path / name, files)
    a, b = tmp_path / "a" / "bot.py", tmp_path / "b"
    assert play(Connect4(), [a, b / "bot.py"]).moves[:2] == (1, 5)
    results = tournament(Connect4(), [a, b], games=1, seconds=AMPLE, opening_plies=0)
    assert results.records[0].moves[:2] == (1, 5)


def test_threads_that_load_bots_at_once_get_their_own_helpers(tmp_path):
    source = "import time\ntime.sleep(0.02)\nimport liking\nbot = lambda state: liking.COLUMN"
    for column in range(4):
        write(tmp_path / str(column), {"bot.py": source, "liking.py": f"COLUMN = {column}"})
    with ThreadPoolExecutor(4) as threads:
        bots = threads.map(make_seat, sorted(tmp_path.glob("*/bot.py")))
    assert [seat.bot(Connect4()) for seat in bots] == [0, 1, 2, 3]
