"""Whose mistake a command's failure is."""

import importlib
import pkgutil

import linkstone
import pytest
from grading_helpers import command

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


@pytest.mark.parametrize("kind", [ValueError, TypeError, ModuleNotFoundError, KeyError])
def test_a_bug_of_ours_is_never_bad_usage(kind, monkeypatch):
    def broken(path):
        raise kind("a slip")

    monkeypatch.setattr("linkstone._grading.rubric.read_rubric", broken)
    printed = command("grade random", status=70)
    assert ("Traceback" in printed, "a bug in linkstone" in printed) == (True, True)


def test_a_mistake_in_a_user_s_rules_is_theirs(tmp_path):
    rules = "import linkstone\nclass Game(linkstone.GameBoard):\n    def legal_moves(self):\n"
    (tmp_path / "rules.py").write_text(rules + "        return 1 / 0\nstart = Game(4, 4, 3)")
    assert "rules.py, line 4: ZeroDivisionError" in command("grade random --start rules.py", 2)


@pytest.mark.linux_only("some modules are for it alone")
def test_every_error_of_ours_is_in_the_tree():
    for module in pkgutil.walk_packages(linkstone.__path__, "linkstone."):
        if not module.name.endswith(("__main__", "stand_in", "entry")):
            for value in vars(importlib.import_module(module.name)).values():
                is_error = isinstance(value, type) and issubclass(value, Exception)
                if is_error and value.__module__.startswith("linkstone") and "Error" in repr(value):
                    assert issubclass(value, linkstone.LinkstoneError), value


@pytest.mark.parametrize(
    ("line", "status", "remedy"),
    [
        ("solve c2 b4", 2, "For Hex, give --game hex"),
        ("solve c2 swap --size 4 --notation standard", 2, "--swap"),
        ("play timed.py random", 1, "seconds is None, since the game has no such limit"),
    ],
)
def test_a_common_slip_is_told_its_remedy(line, status, remedy, tmp_path):
    (tmp_path / "timed.py").write_text("def bot(state, seconds):\n    return 0.5 * seconds")
    assert remedy in command(line, status)
