"""A course's own interface, through a teacher's `load(folder)`."""

import json
import os
import re
import shutil
import zipfile

import pytest
from arena_helpers import AMPLE, logged, write
from conftest import ROOT
from linkstone import Connect4, HexState, tournament
from linkstone._cli import app
from python_games import last
from typer.testing import CliRunner

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

EXAMPLES = ROOT / "examples" / "adapters"
ADAPTER = "def load(folder):\n    from player import pick\n    return lambda state: pick(state)\n"
PLAYER = "def pick(state):\n    return state.legal_moves()[{}]\n"
CLASS = {"class/ada/player.py": PLAYER.format(0), "class/ben/player.py": PLAYER.format(-1)}


def run(adapter="course/adapter.py", **options):
    return tournament(Connect4(), "class", seconds=AMPLE, adapter=adapter, out="out", **options)


def forfeits(results):
    return {s.name: s.forfeits for s in results.standings if s.forfeits}


def test_the_example_of_a_class():
    results = tournament(
        HexState(5, swap=True),
        EXAMPLES / "agents",
        opening_plies=0,
        clock=60,
        adapter=EXAMPLES / "make_move_adapter.py",
        yardsticks=[last],
    )
    assert forfeits(results) == {}
    names = [list(map(r.start.move_name, r.moves)) for r in results.records]
    assert (names[0][:2], names[1][:2]) == (["c3", "swap"], ["e5", "d5"])


@pytest.mark.skipif(not shutil.which("cc"), reason="the example needs a C compiler")
def test_the_example_of_a_program(tmp_path):
    shutil.copytree(EXAMPLES / "programs", tmp_path / "class")
    write(tmp_path, {"class/cleo.c": "int main( {"})
    results = run(EXAMPLES / "pipe_adapter.py", opening_plies=0, yardsticks=[last])
    assert forfeits(results) == {"cleo": 4}
    games = {record.players: record for record in results.records}
    assert games["ben", "last"].moves == (3, 6, 3, 6, 3, 6, 3)
    assert "cleo.c:1" in games["cleo", "last"].info["forfeit"]["traceback"]


def test_the_students_folder_comes_first_on_the_path_and_the_adapters_next(tmp_path):
    player = "from framework.rules import SIDE\nimport settings\ndef pick(state):\n"
    player += "    return state.legal_moves()[SIDE + settings.SHIFT]\n"
    files = {"class/ada/player.py": player, "class/ben/player.py": player}
    files |= {"class/ben/settings.py": "SHIFT = 2", "course/settings.py": "SHIFT = 0"}
    write(
        tmp_path, {**files, "course/framework/rules.py": "SIDE = 1", "course/adapter.py": ADAPTER}
    )
    assert run(opening_plies=0).records[0].moves[:2] == (1, 3)


def test_a_changed_adapter_plays_the_games_again(tmp_path):
    write(tmp_path, {**CLASS, "course/adapter.py": ADAPTER})
    run()
    run()
    assert len(logged(tmp_path / "out")) == 2
    write(tmp_path, {"course/adapter.py": ADAPTER + "# corrected\n"})
    run()
    assert len(logged(tmp_path / "out")) == 4


BROKEN = {
    "syntax": ("def load(folder:", "SyntaxError"),
    "no load": ("def lode(folder): pass", "must define a function load"),
    "import": ("import no_such_package", "no_such_package"),
    "raises": ("def load(folder): raise RuntimeError('oops')", "oops"),
    "no bot": ("def load(folder): pass", "not None"),
    "no folder": ("def load(): pass", "0 positional arguments"),
    "typo in play": ("def load(folder): return lambda state: staet", "staet"),
    "late typo": ("def load(f): return lambda s: s.legal_moves()[0] if s.ply < 5 else x", "'x'"),
}


@pytest.mark.parametrize(
    ("source", "cause"),
    [*BROKEN.values(), ("def load(f): return lambda state: state.moves", "'moves'")],
    ids=[*BROKEN, "every move"],
)
def test_a_broken_adapter_is_the_teachers_error(source, cause, tmp_path):
    write(tmp_path, {**CLASS, "class/cleo/player.py": "def (", "course/adapter.py": source})
    with pytest.raises(ValueError, match=r"the adapter adapter\.py is broken") as caught:
        run(yardsticks=["random"])
    assert cause in str(caught.value)
    assert not (tmp_path / "out" / "standings.csv").exists()


@pytest.mark.parametrize("name", ["import", "raises", "no bot", "no folder", "typo in play"])
def test_a_broken_adapter_gives_no_mark(name, tmp_path):
    write(tmp_path, {**CLASS, "adapter.py": BROKEN[name][0]})
    result = CliRunner().invoke(
        app, ["grade", "class/ada", "--adapter=adapter.py", "--positions=1"]
    )
    assert (result.exit_code, result.stderr.count("is broken")) == (2, 1)
    assert not (tmp_path / "results.json").exists()


def test_a_students_fault_stays_the_students(tmp_path):
    faults = {
        "class/missing/other.py": "",
        "class/misnamed/player.py": "def choose(state): pass",
        "class/syntax/player.py": "def (",
        "class/typo/player.py": "def pick(state): return staet",
    }
    write(tmp_path, {**CLASS, **faults, "course/adapter.py": ADAPTER})
    assert forfeits(run(games=1)).keys() == {"missing", "misnamed", "syntax", "typo"}
    result = CliRunner().invoke(
        app, ["grade", "class/missing", "--adapter=course/adapter.py", "--positions=1"]
    )
    assert (result.exit_code, json.loads((tmp_path / "results.json").read_text())["score"]) == (
        0,
        0,
    )


def test_a_compiler_that_is_not_installed_gives_no_mark(tmp_path):
    adapter = "import subprocess\ndef load(folder): subprocess.run([{}])"
    command = ["grade", "class/ada", "--adapter=adapter.py", "--positions=1"]
    write(tmp_path, {**CLASS, "adapter.py": adapter.format("'no-such-compiler'")})
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, "is broken" in result.stderr) == (2, True)
    if os.name == "posix":  # Windows does not say which program is missing.
        write(tmp_path, {"adapter.py": adapter.format("folder / 'not-handed-in'")})
        assert "Score: 0 / 100" in CliRunner().invoke(app, command).output


JAVA = """
    public class Main {
        public static void main(String[] arguments) {
            java.util.Scanner words = new java.util.Scanner(System.in);
            while (words.hasNext()) if (words.next().equals("go")) System.out.println(3);
        }
    }
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="it needs a Java compiler")
def test_the_example_of_a_program_runs_java_as_it_advises(tmp_path):
    source = (EXAMPLES / "pipe_adapter.py").read_text(encoding="utf-8")
    build, start = re.findall(r"`(\[.*?\])`", source)
    source = source.replace('["cc", "-O2", "-o", "bot", *sources]', build).replace("[path]", start)
    write(tmp_path, {"class/ada/Main.java": JAVA, "java.py": source.replace("*.c", "*.java")})
    results = run("java.py", games=1, opening_plies=0, yardsticks=[last], memory_mb=400)
    assert results.records[0].moves == (3, 6, 3, 6, 3, 6, 3)


def test_a_download_plays_through_an_adapter(tmp_path):
    write(tmp_path, {"adapter.py": ADAPTER})
    with zipfile.ZipFile("work.zip", "w") as work:
        work.writestr("coursework/player.py", PLAYER.format(0))
    with zipfile.ZipFile("canvas.zip", "w") as download:
        download.write("work.zip", "ada_LATE_11_101_work.zip")
        download.writestr("ben_12_102_player-1.py", PLAYER.format(-1))
    results = tournament(Connect4(), "canvas.zip", 2, AMPLE, 0, adapter="adapter.py")
    assert (results.records[0].players, results.records[0].moves[:2]) == (("ada", "ben"), (0, 6))
