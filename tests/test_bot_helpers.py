"""Each bot on disk gets its own helper modules, and no classmate is taken for one."""

from arena_helpers import write
from linkstone import Connect4, play
from linkstone._arena.submissions import pack_submission, read_class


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
    assert list(read_class(tmp_path).submissions) == ["ada", "bob"]
    assert list(pack_submission(tmp_path / "ada.py").files) == ["ada.py"]


def test_a_main_file_may_import_its_bot(tmp_path):
    files = {
        "main.py": "from engine import choose as bot\n",
        "engine.py": "def choose(state):\n    return 1\n",
        "baseline.py": "def bot(state):\n    return 0\n",
    }
    write(tmp_path, files)
    assert pack_submission(tmp_path).source == "main.py"
