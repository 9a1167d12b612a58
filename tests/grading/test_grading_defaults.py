"""Marking is right for a teacher who gives no option."""

import json
import shutil
from pathlib import Path

import pytest
from arena_helpers import write
from conftest import ROOT
from grading_helpers import CHECK, LEFTMOST, MINIMAX, TWO_POSITIONS, command, marks, rubric, run
from linkstone import AlphaBetaBot, Connect4, grade

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

LAZY = {
    "expert": "from linkstone import ExpertBot\nbot = ExpertBot()",
    "search": "from linkstone import AlphaBetaBot\nbot = AlphaBetaBot(4)",
}
GAMES = {"kind": "games", "opponents": "random", "games": 2}


def seed_of(folder="out"):
    return json.loads(Path(folder, "settings.json").read_text())["options"]["seed"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [("", ("0.0", "0.0")), ("--forbid experts", ("0.0", "10.0")), ("--forbid none", ("10.0",) * 2)],
)
def test_the_engine_is_forbidden_until_the_teacher_allows_it(options, expected):
    write(Path("class"), {f"{name}.py": code for name, code in LAZY.items()})
    rubric(TWO_POSITIONS)
    run(options)
    assert tuple(marks()[name]["score"] for name in LAZY) == expected


def test_an_object_is_no_submission_and_a_file_is():
    write(Path(), {"search.py": LAZY["search"]})
    file = rubric(TWO_POSITIONS)
    assert grade(Connect4(), AlphaBetaBot(4), rubric=file).score == 10
    assert grade(Connect4(), AlphaBetaBot(4), rubric=file, forbid="searches").score == 0
    assert grade(Connect4(), "search.py", rubric=file).score == 0
    assert grade(Connect4(), "search.py", rubric=rubric(TWO_POSITIONS, forbid=[])).score == 10
    assert "or 'none' alone" in command("grade search.py --forbid none --forbid experts", 2)


def test_a_trial_match_at_the_top_of_a_file_is_explained():
    trial = "from linkstone import *\nplay(Connect4(), [bot, 'easy'])"
    write(Path(), {"mine.py": LEFTMOST + trial})
    assert "under if __name__" in str(grade(Connect4(), "mine.py", rubric=rubric(TWO_POSITIONS)))


def test_each_class_draws_its_own_seed_and_keeps_it():
    write(Path("class"), {"ada.py": LEFTMOST})
    rubric(GAMES)
    assert f"Drew --seed {(run(), seed_of())[1]}" in Path("out/summary.txt").read_text()
    command("grade-class class --rubric rubric.toml --out other")
    assert len({0, seed_of(), seed_of("other")}) == 3
    again = command("grade-class class --out out")
    assert f"--seed {seed_of()}" in again
    assert "2 games and questions are done, and 0 are left" in again


def test_a_folder_remembers_its_options_wherever_it_is_moved(monkeypatch):
    write(Path("course"), {"class/ada.py": LEFTMOST, "rival.py": LEFTMOST})
    monkeypatch.chdir("course")
    rubric(games=2)
    run("--seed 7 --size 3 --swap --ladder rival.py --positions 0 --seconds 30 --forbid none")
    before = marks()
    monkeypatch.chdir("..")
    Path("course").rename("moved")
    assert "and 0 are left" in command("grade-class moved/class --out moved/out")
    monkeypatch.chdir("moved")
    assert marks() == before
    rubric(games=2, seconds=40)  # An edit of the rubric counts, and so does another game.
    run("--game connect4")
    assert json.loads(Path("out/results/ada.json").read_text())["output"] == (
        "Connect Four, 40 s a move."
    )
    assert seed_of() == 7
    Path("rubric.toml").unlink()
    assert "which is gone: give --rubric" in command("grade-class class --out out", 2)


@pytest.mark.parametrize("text", ["{", '{"version": 2}', '{"version": 1, "options": {"seed": []}}'])
def test_damaged_settings_are_refused(text):
    write(Path(), {"class/ada.py": LEFTMOST, "out/settings.json": text})
    assert "settings.json cannot be read" in command("grade-class class --out out", 2)


def test_an_old_folder_is_marked_afresh_only_when_its_options_fit():
    write(Path(), {"class/ada.py": LEFTMOST + MINIMAX, "out/results/ada.json": '{"score": 1}'})
    stored = ROOT / "tests" / "fixtures" / "outcomes-v1.jsonl"
    shutil.copy(stored, "out/outcomes.jsonl")
    rubric(TWO_POSITIONS, GAMES, CHECK)
    for _ in range(2):
        assert "give the --seed, rubric and other options" in run("--seed 9", status=2)
    assert not Path("out/marks.csv").exists()
    assert "ada had 1, and now has" in run()
    assert seed_of() == 0
    assert Path("out/outcomes.jsonl").read_bytes().startswith(stored.read_bytes())


def test_somebody_else_s_results_are_left_alone():
    write(Path(), {"bot.py": LEFTMOST, "results.json": '{"score": 0.93, "epochs": 40}'})
    for _ in range(2):
        assert "written to results-2.json" in command(f"grade bot.py --rubric {rubric(GAMES)}")
    assert "epochs" in Path("results.json").read_text()
    Path("results-2.json").replace("results.json")
    assert "written to results.json" in command("grade bot.py --rubric rubric.toml")


def test_an_option_that_every_part_overrules_is_pointed_out():
    printed = command(f"grade random --rubric {rubric(GAMES)} --games 4 --ladder easy")
    assert "--games has no effect" in printed
    assert "--ladder has no effect" in printed
    open_games = rubric({"kind": "games", "opponents": "random"})
    assert "no effect" not in command(f"grade random --rubric {open_games} --games 1")


def test_a_kept_option_is_named_before_the_error_that_it_causes():
    write(Path("class"), {"ada.py": LEFTMOST})
    rubric(GAMES)
    run("--layout plain")
    assert "--layout plain" in run("--roster missing.csv", status=2)


@pytest.mark.parametrize("line", ["grade marks.xlsx --positions 0", "tournament marks.xlsx easy"])
def test_a_spreadsheet_is_no_bot(line):
    write(Path(), {"marks.xlsx": "PK"})
    assert "marks.xlsx is a spreadsheet" in command(line, 2)
