"""The sandbox as a teacher meets it: what is refused, told and remembered."""

import json
import os
import textwrap
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from arena_helpers import AMPLE, RANDOM_BOT, write
from grading_helpers import (
    CAREFUL,
    CHECK,
    MINIMAX,
    TWO_POSITIONS,
    command,
    marks,
    page,
    rubric,
    run,
)
from linkstone import Connect4, InputError, InputTypeError, grade, tournament
from linkstone._arena.jobs import Allowance, Job
from linkstone._arena.launching import SpawnedSeat
from linkstone._arena.proof import NoMeansError, Prover
from linkstone._arena.sandbox import means, seatbelt
from linkstone._arena.sandbox.policy import Policy
from sandbox_helpers import Machine

pytestmark = [pytest.mark.linux_only, pytest.mark.usefixtures("in_an_empty_folder")]

REFUSED = "the sandbox refused it"


def reading(path, then=CAREFUL):
    # In two halves, since a file that a bot names is taken along as its data.
    text = os.path.abspath(path)
    return f"open({text[:-2]!r} + {text[-2:]!r}).close()\n{then}"


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": cells})


def test_every_kind_of_job_is_confined_and_the_student_is_told():
    write(Path(), {"roster.csv": "ID,Grade\nother,\n", "class/other.py": CAREFUL + MINIMAX})
    peek = reading("rubric.toml", "").strip()
    students = {
        "loading.py": reading("roster.csv", CAREFUL + MINIMAX),
        "moving.py": CAREFUL.replace("    urgent =", f"    {peek}\n    urgent =") + MINIMAX,
        "checked.py": CAREFUL + MINIMAX.replace("    best =", f"    {peek}\n    best ="),
        "cells.ipynb": notebook(MINIMAX, f"if not {peek}:{textwrap.indent(CAREFUL, ' ')}"),
    }
    write(Path("class"), students)
    rubric(TWO_POSITIONS, CHECK)
    run("--roster roster.csv")
    scores = {name: float(row["score"]) for name, row in marks().items()}
    assert scores == {"other": 20, "loading": 0, "moving": 10, "checked": 10, "cells": 10}
    for name in ("loading", "moving", "checked", "cells"):
        assert "PermissionError" in page(name)
        assert REFUSED in page(name)
    run("--roster roster.csv --no-sandbox --out free")
    assert "the lowest has 20" in Path("free/summary.txt").read_text()


def test_an_adapter_is_confined_with_its_submission():
    adapter = "def load(folder):\n    from player import bot\n    return bot\n"
    write(Path(), {"notes.txt": "", "adapter.py": adapter, "ada/player.py": reading("notes.txt")})
    path = rubric(TWO_POSITIONS, adapter="adapter.py")
    assert REFUSED in grade(Connect4(), "ada", rubric=path).feedback
    assert grade(Connect4(), "ada", rubric=path, sandbox=False).score == 10


@pytest.mark.parametrize(
    "wanted", ["from downloads.ada.player import bot", "from solution import bot"]
)
def test_an_adapter_brings_along_neither_the_download_nor_an_opponent(wanted):
    adapter = "def load(folder):\n    from player import bot\n    return bot\n"
    write(Path(), {"adapter.py": adapter, "solution.py": CAREFUL, "framework.py": CAREFUL})
    students = {"ada": CAREFUL, "bob": wanted, "cleo": "from framework import bot"}
    write(Path("downloads"), {f"{name}/player.py": code for name, code in students.items()})
    rubric({"kind": "games", "opponents": ["solution.py"], "games": 1}, adapter="adapter.py")
    run(where="downloads")
    assert [name for name, row in marks().items() if "No module" in row["problem"]] == ["bob"]


def test_a_bot_does_not_take_the_rubric_or_the_roster_along_by_naming_it():
    peeking = "open('rubric.toml').close()\n" + CAREFUL
    write(Path("class"), {"ada.py": peeking, "bob.py": peeking.replace("rubric.toml", "list.csv")})
    write(Path("class"), {"list.csv": "ID,Grade\nada,\nbob,\n"})
    path = rubric(TWO_POSITIONS, path="class/rubric.toml")
    assert "FileNotFoundError" in grade(Connect4(), "class/ada.py", rubric=path).feedback
    command(f"grade-class class --rubric {path} --roster class/list.csv --out out")
    assert all("FileNotFoundError" in row["problem"] for row in marks().values())


def test_a_notebook_cannot_have_the_referee_write_through_a_link():
    write(Path(), {"mine/bot.py": "precious"})
    swap = "import os\nos.chdir('..')\nos.rename('work', 'moved')\n"
    swap += f"os.symlink({os.path.abspath('mine')!r}, 'work')"
    write(Path("ada"), {"work/bot.ipynb": notebook(CAREFUL, swap), "data/table.txt": ""})
    assert grade(Connect4(), "ada", rubric=rubric(TWO_POSITIONS)).score == 0
    assert Path("mine/bot.py").read_text() == "precious"


def test_an_executors_workers_confine_too():
    write(Path(), {"notes.txt": "", "class/ada.py": reading("notes.txt"), "class/bob.py": CAREFUL})
    with ProcessPoolExecutor(1) as executor:
        for sandbox, forfeits in ((True, 2), (False, 0)):
            results = tournament(Connect4(), "class", 2, AMPLE, executor=executor, sandbox=sandbox)
            assert sum(standing.forfeits for standing in results.standings) == forfeits


def test_a_function_is_the_callers_own_and_keeps_their_rights(monkeypatch):
    monkeypatch.setenv("MY_COLUMN", "3")
    file = write(Path.cwd(), {"one.txt": "1", "ada.py": RANDOM_BOT}) / "one.txt"

    def mine(state):
        return int(os.environ["MY_COLUMN"]) + int(file.read_text())

    [game] = tournament(Connect4(), [mine, "ada.py"], 1, AMPLE, 0).records
    assert game.moves[0] == 4


def test_sharing_mends_a_refusal_is_remembered_and_follows_the_files():
    column = f"int(open({os.path.abspath('data/column')!r}).read())"
    write(Path(), {"data/column": "0", "class/ada.py": f"def bot(state):\n    return {column}"})
    rubric({"kind": "positions", "positions": [{"moves": "3 3", "right": 0}]})
    scores = []
    for options, content in [("", "0"), ("--share data", "0"), ("", "0"), ("", "1 ")]:
        write(Path(), {"data/column": content})
        run(options)
        scores.append(float(marks()["ada"]["score"]))
    assert scores == [0, 10, 10, 0]


def test_a_rubrics_share_starts_from_its_own_folder():
    write(Path(), {"course/book.txt": "", "ada.py": reading("course/book.txt")})
    path = rubric(TWO_POSITIONS, path="course/rubric.toml", share="book.txt")
    assert grade(Connect4(), "ada.py", rubric=path).score == 10


def test_no_sandbox_holds_for_one_run_and_so_do_its_results():
    write(Path("class"), {"ada.py": reading("rubric.toml"), "bob.py": CAREFUL})
    rubric(TWO_POSITIONS)
    for sandbox in (False, True, False):
        assert ("No sandbox" in run("" if sandbox else "--no-sandbox")) != sandbox
        assert float(marks()["ada"]["score"]) == (0 if sandbox else 10)
        results = tournament(Connect4(), "class", 1, AMPLE, out="games", sandbox=sandbox)
        assert (results.records[0].reason == "forfeit") == sandbox


def test_an_opponent_that_the_sandbox_refuses_gives_no_marks_away():
    opponent = f"def bot(state):\n    {reading('book.txt', '')}    return state.legal_moves()[0]"
    write(Path(), {"book.txt": "", "opponent.py": opponent, "class/ada.py": CAREFUL})
    rubric({"kind": "games", "opponents": ["opponent.py"], "games": 1})
    for _ in range(2):
        assert "name it with --share" in run(status=2)
    assert "Your opponent" not in run("--share book.txt")


@pytest.mark.parametrize("inside", ["class", "rubric.toml", "roster.csv", "out"])
@pytest.mark.parametrize("by", ["--share", "PYTHONPATH", "a link"])
def test_a_run_is_refused_whose_private_files_are_in_a_readable_folder(inside, by, monkeypatch):
    place = {name: name for name in ("class", "rubric.toml", "roster.csv", "out")}
    place[inside] = f"open/{inside}"
    write(Path(), {f"{place['class']}/ada.py": CAREFUL, place["roster.csv"]: "ID,Grade\nada,\n"})
    Path("open").mkdir(exist_ok=True)
    Path("link").symlink_to("open")
    rubric(TWO_POSITIONS, path=place["rubric.toml"])
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("open") * (by == "PYTHONPATH"))
    line = "grade-class {} --rubric {} --roster {} --out {} ".format(*place.values())
    said = command(line + {"--share": "--share open", "a link": "--share link"}.get(by, ""), 2)
    assert f"submissions could read {os.path.abspath(place[inside])}" in said
    assert not Path(place["out"], "marks.csv").exists()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"share": "missing"}, InputError, "no file or folder 'missing' to share"),
        ({"share": ""}, InputError, "no file or folder '' to share"),
        ({"share": "/"}, InputError, "could read the temporary folder"),
        ({"share": 3}, InputTypeError, "not 3"),
        ({"share": [None]}, InputTypeError, "not None"),
        ({"sandbox": "no"}, InputTypeError, "True or False, not 'no'"),
    ],
)
def test_bad_options_are_named(options, error, message):
    write(Path(), {"ada.py": RANDOM_BOT})
    with pytest.raises(error, match=message):
        tournament(Connect4(), ["ada.py", "random"], **options)


def test_where_there_is_no_sandbox_a_class_stops_and_one_bot_goes_on(open_python, open_folder):
    machine = Machine(is_root=False, has_landlock=False)
    write(open_folder, {"class/ada.py": CAREFUL, "class/bob.py": CAREFUL})
    rubric(TWO_POSITIONS, path=open_folder / "rubric.toml")
    machine.take_over(open_folder)
    for line in ("grade-class class --out out --rubric rubric.toml", "tournament class --games 1"):
        stopped = machine.run(open_python, line.split(), open_folder)
        assert stopped.returncode == 2
        assert all(
            word in stopped.stderr for word in ("Landlock", "--no-sandbox", "WSL", "container")
        )
        assert (
            machine.run(open_python, [*line.split(), "--no-sandbox"], open_folder).returncode == 0
        )
    alone = machine.run(
        open_python, ["grade", "class/ada.py", "--rubric", "rubric.toml"], open_folder
    )
    [line] = (line for line in alone.stderr.splitlines() if "No sandbox" in line)
    assert line.startswith("No sandbox, since this Linux has no Landlock")
    assert "Score: 10 / 10" in alone.stdout


def test_on_gradescope_without_landlock_the_rubric_and_results_are_roots_alone(
    open_python, open_folder
):
    (machine := Machine(is_root=True, has_landlock=False)).require()
    rubric(TWO_POSITIONS, path=open_folder / "rubric.toml")
    line = ["grade", "submission", "--rubric", "rubric.toml", "--out", "results.json"]
    for secret in ("rubric.toml", "results.json"):
        write(open_folder, {"submission/bot.py": reading(open_folder / secret)})
        assert REFUSED in machine.run(open_python, line, open_folder).stdout
        assert (
            "Score: 10 / 10"
            in machine.run(open_python, [*line, "--no-sandbox"], open_folder).stdout
        )


def test_the_probe_notices_a_means_that_confines_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr("linkstone._arena.proof.candidates", lambda: [means.Means])
    job = Job("a probe", None, b"", {}, Allowance(1, 30, None, 100))
    prover = Prover(lambda setup: SpawnedSeat(setup, lambda: None))
    deeds = "read a file, wrote a file, changed a file's mode, connected to a server, signalled a"
    with pytest.raises(NoMeansError, match=f"a probe got out, and {deeds} process and read a"):
        prover.means_for(Policy(), job, tmp_path)


def test_a_path_is_no_part_of_the_seatbelt_profile():
    odd = '/tmp/")) (allow default) ;'
    _, _, profile, *parameters, _ = seatbelt.command_prefix(["/usr"], [odd])
    assert parameters == ["-DPATH_0=/usr", f"-DPATH_1={odd}"]
    assert "allow default" not in profile
    assert profile.count("(") == profile.count(")")
