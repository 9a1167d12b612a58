"""Runs the code in the README, the docs and the docstrings."""

import csv
import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

import linkstone
import pytest
from conftest import ROOT
from test_public_api import MODULES, RETURNED

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC = {name: getattr(linkstone, name) for name in linkstone.__all__}


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [(text.count("\n", 0, m.start(2)), m[1], m[2]) for m in BLOCK.finditer(text)]


def run_session(text, names, source, line=0):
    test = doctest.DocTestParser().get_doctest(text, names, source, source, line)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    failed = runner.run(test, out=report.append, clear_globs=False).failed
    assert not failed, "".join(report)
    names.update(test.globs)


def run_page(page):
    names = {"__name__": "__main__"}
    for line, language, code in blocks(page):
        if language == "pycon":
            # A page shows an empty line of output as it is, where doctest wants a marker.
            marked = re.sub(r"^\n(?!>>>)", "<BLANKLINE>\n", code, flags=re.MULTILINE)
            run_session(marked, names, str(page), line)
        elif file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
        else:
            exec(compile("\n" * line + code, page, "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)


def paste_into_python(code, folder):
    """Return what the interactive prompt prints. It ends a block at a blank line."""
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-i"],
        input=code,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Error" not in done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


@pytest.mark.needs_processes
def test_the_first_bot_runs_as_pasted(tmp_path):
    _, _, first_bot = blocks(ROOT / "README.md")[0]
    printed = paste_into_python(first_bot, tmp_path)
    assert "easy" in printed
    assert "expert" in printed


def test_the_description_for_an_index_has_the_first_bot_and_no_link_or_picture():
    description = metadata.metadata("linkstone").json["description"].replace("\r\n", "\n")
    assert [match[2] for match in BLOCK.finditer(description)] == [blocks(ROOT / "README.md")[0][2]]
    assert re.findall(r"\][(\[:]|<\w|://", BLOCK.sub("", description)) == []


def test_nothing_advises_installing_our_name_from_an_index():
    """The name on PyPI is not ours. A wheel's file, or `linkstone @ URL`, is fine."""
    advice = re.compile(r"""pip3?[ .]install[ (]+(?:-\S+ +)*\\?["']?linkstone(?![-\w]|\S* @ )""")
    folders = [ROOT / name for name in ("docs", "examples", "python", "src", "web")]
    files = [*ROOT.glob("*.md"), *(file for folder in folders for file in folder.rglob("*"))]
    sources = {".md", ".py", ".pyi", ".ipynb", ".rs", ".html", ".js"}
    texts = {file: file.read_text(encoding="utf-8") for file in files if file.suffix in sources}
    assert [file for file, text in texts.items() if advice.search(text)] == []


@pytest.mark.needs_sandbox
def test_the_teachers_tutorial_ends_in_a_gradebook_and_a_report(tmp_path):
    page = (ROOT / "docs" / "first-assignment.md").read_text(encoding="utf-8")
    rubric = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "rubric.toml").write_text(rubric.replace("positions = 80", "positions = 10"))
    shutil.copy(ROOT / "examples" / "submissions" / "ada.py", tmp_path / "solution.py")
    with ZipFile(tmp_path / "submissions.zip", "w") as download:
        download.write(tmp_path / "solution.py", "archerada_101_9001_bot.py")
        download.writestr("fathifarid_105_9002_bot.py", "open('weights.json')")
    (tmp_path / "gradebook.csv").write_text(
        "Student,ID,Section,Quiz (76),Connect Four (77)\nPoints Possible,,,10,20\n"
        '"Archer, Ada",101,A,,\n"Fathi, Farid",105,A,,\n"Gray, Gus",106,A,,\n'
    )
    for command in re.findall(r"^linkstone (?:grade|tournament).*", page.replace("\\\n", ""), re.M):
        subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=tmp_path, check=True)
    rows = csv.reader((tmp_path / "marks" / "upload.csv").read_text().splitlines())
    *_, ada, farid, gus = (row[-1] for row in rows)
    assert 0 <= float(ada) < 12  # It only wins or blocks.
    assert (farid, gus) == ("0", "")
    assert "archerada" not in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def documented_members():
    """Each public name, and each method or property that one of our classes gives it."""
    exported = {f"{m.__name__}.{name}": getattr(m, name) for m in MODULES for name in m.__all__}
    for name, value in (exported | RETURNED).items():
        yield name, value
        for owner in getattr(value, "__mro__", ()):
            if owner.__module__.startswith("linkstone"):
                for member, attribute in vars(owner).items():
                    is_code = inspect.isroutine(attribute) or inspect.isdatadescriptor(attribute)
                    is_field = inspect.ismemberdescriptor(attribute) and not attribute.__doc__
                    if is_code and not is_field and not member.startswith("_"):
                        yield f"{name}.{member}", getattr(owner, member)


def test_every_public_member_has_a_docstring():
    assert [name for name, member in documented_members() if not member.__doc__] == []


def test_the_examples_in_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstrings = {member.__doc__: name for name, member in documented_members()}
    docstrings[linkstone.__doc__] = "linkstone"
    sessions = {text: name for text, name in docstrings.items() if text and ">>>" in text}
    assert sessions
    for text, name in sessions.items():
        module = sys.modules.get(name.rpartition(".")[0], linkstone)
        run_session(text, {**vars(module), **PUBLIC}, name)
