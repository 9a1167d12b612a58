"""`linkstone course`, and the notebooks that it writes."""

import json
import re
import shlex
from types import SimpleNamespace

import pytest
from linkstone._cli import app
from linkstone._course import notebooks
from linkstone._course.exercises import EXERCISES
from typer.testing import CliRunner

STUDENTS, SOLUTIONS = notebooks(solutions=False), notebooks(solutions=True)
WHEEL = "https://example.edu/a%20i/linkstone-0.1.0-cp310-abi3-any.whl?dl=1&key=a#sha256=0"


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


def first_cell(installed, wheel=None):
    """Run the cell that installs, where only these packages are there. Return what pip is told."""
    transformer = pytest.importorskip("IPython.core.inputtransformer2").TransformerManager()
    (code,) = {sources(text)[1] for text in notebooks(True, wheel=wheel).values()}
    told = []
    shell = SimpleNamespace(run_line_magic=lambda magic, line: told.append(shlex.split(line)))
    names = {"get_ipython": lambda: shell, "find_spec": installed.__contains__}
    exec(transformer.transform_cell(code.replace("from importlib", "# ")), names)
    return told


@pytest.mark.parametrize("wheel", [None, WHEEL])
def test_with_linkstone_there_the_first_cell_installs_only_the_board(wheel):
    assert first_cell({"linkstone", "anywidget"}, wheel) == []
    assert first_cell({"linkstone"}, wheel) == [["install", "-q", "anywidget"]]


def test_without_linkstone_a_notebook_installs_the_wheel_or_stops(tmp_path):
    assert first_cell({"anywidget"}, WHEEL) == [["install", "-q", WHEEL]]
    with pytest.raises(ModuleNotFoundError, match="Ask your teacher for its wheel"):
        first_cell(set())
    assert course(tmp_path, "--wheel", WHEEL).exit_code == 0
    assert contents(tmp_path) == notebooks(False, wheel=WHEEL)


def test_a_wheels_url_stays_text():
    (told,) = first_cell({"anywidget"}, 'https://example.edu/a b"\n$x{y}`z`\\/é.whl')
    assert told[2:] == ["https://example.edu/a%20b%22%0A%24x%7By%7D%60z%60%5C/%C3%A9.whl"]


@pytest.mark.parametrize("wheel", ["", "linkstone", "dist/a.whl", "https://example.edu/", "-U"])
def test_what_is_no_url_of_a_wheel_is_refused(tmp_path, wheel):
    result = course(tmp_path / "new", f"--wheel={wheel}")
    assert (result.exit_code, contents(tmp_path)) == (2, {})
    assert "--wheel must be the URL of a .whl file" in result.output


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
