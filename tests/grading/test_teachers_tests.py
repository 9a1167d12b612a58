"""A part of kind tests, and `full_at`."""

import json
import os
import sys
from pathlib import Path

import pytest
from arena_helpers import write
from grading_helpers import LEFTMOST, TWO_POSITIONS, marks, page, rubric, run, scores
from linkstone import Connect4, InputError, grade

pytestmark = [pytest.mark.needs_processes, pytest.mark.usefixtures("in_an_empty_folder")]

TESTS = """
import json, pathlib, pytest
from submission import double

CASES = json.loads(pathlib.Path(__file__).with_name("cases.json").read_text())

@pytest.mark.parametrize("number", CASES)
def test_double(number):
    assert double(number) == 2 * number

def test_in_a_temporary_folder(tmp_path):
    (tmp_path / "a").write_text(str(double(0)))
"""
PART = {"kind": "tests", "file": "test_it.py", "seconds": 2}
RIGHT = "def double(n):\n    return 2 * n\n"


def failing(deed):
    return f"import os, pytest\ndef double(n):\n    if n == 2:\n        {deed}\n    return 2 * n\n"


@pytest.fixture(autouse=True)
def teachers_files(in_an_empty_folder):
    write(Path(), {"test_it.py": TESTS, "cases.json": "[1, 2, 3]"})


def test_the_tests_share_the_points_and_each_fails_alone():
    cells = [{"cell_type": "code", "source": RIGHT + LEFTMOST}]
    lenient = "def pytest_collection_modifyitems(items):\n    del items[1:]"
    students = {
        "right.py": RIGHT + LEFTMOST,
        "cells.ipynb": json.dumps({"nbformat": 4, "cells": cells}),
        "wrong.py": failing("return 5") + LEFTMOST,
        "endless.py": failing("while True: pass") + LEFTMOST,
        "crash.py": failing("os._exit(1)") + LEFTMOST,
        "skip.py": failing("pytest.skip()") + LEFTMOST,
        "quit.py": failing("pytest.exit('no')") + LEFTMOST,
        "lenient/bot.py": failing("return 5") + LEFTMOST,
        "lenient/conftest.py": lenient,
        "lenient/pytest.ini": "[pytest]\naddopts = -k temporary",
        "misnamed.py": LEFTMOST,
        "broken.py": "import absent\n" + RIGHT + LEFTMOST,
        "cheat.py": failing("import linkstone; linkstone.solve(linkstone.Connect4())") + LEFTMOST,
    }
    write(Path("class"), students)
    rubric(PART)
    said = run()
    assert {id: float(row["score"]) for id, row in marks().items()} == {
        **dict.fromkeys(["right", "cells"], 10),
        **dict.fromkeys(["wrong", "endless", "crash", "skip", "quit", "lenient"], 7.5),
        **dict.fromkeys(["misnamed", "broken", "cheat"], 0),
    }
    assert "test_double[2] failed: assert 5 == (2 * 2)" in page("wrong")
    assert "test_double[2] took more than 2 s" in page("endless")
    assert "cannot import name" in page("misnamed")
    assert "There is no module absent" in said
    assert "misnamed scored 0 in A, because the code raised ImportError" in said
    assert "linkstone-" not in page("wrong") + page("broken") + page("misnamed")


def test_a_test_imports_a_students_module_and_never_the_teachers():
    write(Path(), {"test_it.py": "from maths import double\ndef test(): assert double(1) == 2"})
    write(Path(), {"maths.py": RIGHT, "ada/maths.py": RIGHT, "ben/other.py": RIGHT})
    assert [grade(Connect4(), n, rubric=rubric(PART)).score for n in ("ada", "ben")] == [10, 0]


@pytest.mark.linux_only("the sandbox")
def test_the_tests_run_in_the_sandbox():
    peek = failing(f"open({os.path.abspath('test_it.p')!r} + 'y')")
    write(Path(), {"ada/bot.py": peek})
    found = grade(Connect4(), "ada", rubric=rubric(PART))
    assert (found.score, "the sandbox refused it" in found.parts[0].feedback) == (7.5, True)


def test_changed_tests_run_again():
    write(Path("class"), {"ada.py": failing("return 5") + LEFTMOST})
    rubric(PART)
    run()
    write(Path(), {"cases.json": "[1, 3]"})
    assert "ada had 7.5, and now has 10" in run()


def test_a_file_without_tests_leaves_the_score_to_the_teacher():
    write(Path(), {"test_it.py": "def check(): pass", "class/ada.py": LEFTMOST})
    rubric(PART)
    assert "because test_it.py has no test" in run()


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (PART | {"file": "missing.py"}, "missing.py is none"),
        (PART | {"file": "broken.py"}, "SyntaxError"),
        ({"kind": "tests"}, "needs the key file"),
        ({"kind": "manual", "full_at": 0.5}, "no key 'full_at'"),
        (TWO_POSITIONS | {"full_at": 80}, "full_at must be a share .* not 80"),
        (TWO_POSITIONS | {"full_at": 0}, "full_at must be a share .* not 0"),
    ],
)
def test_a_teachers_slip_is_an_error(part, message):
    write(Path(), {"broken.py": "def test(:"})
    with pytest.raises(InputError, match=message):
        grade(Connect4(), "random", rubric=rubric(part))


def test_without_pytest_the_teacher_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytest", None)
    with pytest.raises(ModuleNotFoundError, match="pip install pytest"):
        grade(Connect4(), "random", rubric=rubric(PART))


def test_full_at_scales_a_part_up_to_its_points():
    write(Path(), {"ada.py": LEFTMOST})
    parts = [TWO_POSITIONS | {"full_at": share} for share in (1, 0.8, 0.5, 0.25)]
    assert scores(grade(Connect4(), "ada.py", rubric=rubric(*parts))) == [5, 6.25, 10, 10]
