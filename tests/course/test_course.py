"""`linkstone course`, and the notebooks that it writes."""

import json
import re

import pytest
from linkstone._cli import app
from linkstone._course import notebooks
from linkstone._course.exercises import EXERCISES
from typer.testing import CliRunner

STUDENTS, SOLUTIONS = notebooks(solutions=False), notebooks(solutions=True)


def course(*arguments):
    return CliRunner().invoke(app, ["course", *map(str, arguments)])


def contents(folder):
    return {file.name: file.read_bytes().decode() for file in folder.iterdir()}


def sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]


@pytest.mark.parametrize(("options", "expected"), [([], STUDENTS), (["--solutions"], SOLUTIONS)])
def test_it_makes_the_folder_and_names_each_file(tmp_path, options, expected):
    folder = tmp_path / "term 1" / "Spiele für alle"
    result = course(folder, *options)
    assert result.exit_code == 0
    assert contents(folder) == expected
    assert result.output.splitlines()[:-1] == [f"Wrote {folder / name}" for name in expected]


@pytest.mark.parametrize("options", [[], ["--solutions"]])
def test_it_keeps_a_students_work_and_restores_what_is_missing(tmp_path, options):
    worked, deleted, *_ = STUDENTS
    course(tmp_path)
    (tmp_path / worked).write_text("my work")
    (tmp_path / deleted).unlink()
    before = contents(tmp_path)
    lines = course(tmp_path, *options).output.splitlines()
    assert before.items() < contents(tmp_path).items()
    assert lines[:2] == [f"Kept  {tmp_path / worked}", f"Wrote {tmp_path / deleted}"]
    assert "For fresh copies, give another folder." in lines[-2]


def test_a_file_is_no_folder(tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    result = course(file)
    assert (result.exit_code, file.read_text()) == (2, "mine")
    assert "notes is not a folder" in result.output


@pytest.mark.parametrize("text", [*STUDENTS.values(), *SOLUTIONS.values()], ids=lambda _: "")
def test_a_notebook_is_valid_and_clean_and_installs_first(text):
    pytest.importorskip("nbformat").validate(notebook := json.loads(text))
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert "%pip install" in code[0]["source"][-1]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in code)
    assert "SOLUTION" not in text


def test_each_notebook_links_to_the_next():
    for text, following in zip(STUDENTS.values(), list(STUDENTS)[1:], strict=False):
        assert f"]({following})" in sources(text)[-1]


def test_the_versions_differ_in_each_answer_and_nowhere_else():
    checked = []
    for name, text in STUDENTS.items():
        blanks, solved = sources(text), sources(SOLUTIONS[name])
        for index, (blank, answer) in enumerate(zip(blanks, solved, strict=True)):
            if blank != answer:
                assert "raise NotImplementedError" in blank
                checked.append(re.search(r'check_exercise\("(\w+)"', "".join(blanks[index:]))[1])
    assert checked == list(EXERCISES)
