import json

import pytest
from arena_helpers import AMPLE, write
from conftest import ROOT
from linkstone import Connect4
from linkstone._cli import app
from linkstone._grading.puzzles import PuzzleSource
from typer.testing import CliRunner

SUBMISSIONS = ROOT / "examples" / "submissions"


pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def invoke(bot, options=""):
    arguments = ["grade", str(bot), "--seconds", str(AMPLE), *options.split()]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def grade(bot, options=""):
    result = invoke(bot, f"--games 2 --positions 3 {options}")
    assert result.exit_code == 0, result.output
    with open("results.json") as file:
        results = json.load(file)
    assert f"Score: {results['score']:g} / 100" in result.output
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(100, abs=0.05)
    assert sum(test["score"] for test in results["tests"]) == pytest.approx(
        results["score"], abs=0.05
    )
    return results, {test["name"]: test for test in results["tests"]}


def test_perfect_play_gets_every_position_right():
    results, tests = grade("expert", "--ladder random --opening-plies 0")
    assert list(tests) == [
        "Games against random",
        "Positions: win at once",
        "Positions: stop a win",
        "Positions: easy",
        "Positions: medium",
        "Positions: hard",
        "Positions: very hard",
    ]
    assert results["score"] == results["leaderboard"][0]["value"] == 100
    assert set(tests["Games against random"]) == {
        *("name", "score", "max_score", "output", "output_format", "visibility")
    }


def test_a_student_sees_the_score_that_the_grader_will(tmp_path):
    renamed = write(tmp_path / "handed in", {"bot.py": (SUBMISSIONS / "ada.py").read_bytes()})
    _, at_home = grade(SUBMISSIONS / "ada.py", "--workers 1 --ladder easy")
    assert grade(renamed, "--workers 2 --ladder easy")[1] == at_home
    assert at_home["Positions: win at once"]["score"] == 7
    miss = at_home["Positions: very hard"]["output"].splitlines()[1]
    assert not eval(miss.removeprefix("In ").partition(" it played")[0]).is_over


def test_a_fault_is_explained_to_its_author(tmp_path):
    write(tmp_path, {"bot.py": "def bot(state):\n    print('\\x1b[2J')\n    return {}[state.ply]"})
    results, tests = grade("bot.py", "--game hex --size 5 --ladder random")
    assert results["score"] == 0
    text = tests["Games against random"]["output"]
    assert all(part in text for part in ("Forfeited 2", "HexState(5)", "line 3", "KeyError"))
    assert "it raised KeyError" in tests["Positions: win at once"]["output"]
    assert "\x1b" not in invoke("bot.py", "--games 1 --positions 0 --ladder random").output


def test_a_bot_that_cannot_load_still_gets_its_results():
    results, tests = grade(SUBMISSIONS / "farid.py")
    assert (results["score"], len(tests)) == (0, 8)
    assert "weights.json" in results["output"]


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [
        ("gone.py", "", "gone.py: "),
        ("easy", "--ladder eazy", "there is no bot 'eazy'"),
        ("easy", "--out nowhere/results.json", "folder that exists"),
        ("easy", "--out bot.py", ".json"),
        ("easy", "--games 0", "games"),
        ("easy", "--positions -1", "positions"),
    ],
)
def test_bad_usage_writes_nothing(bot, options, message, tmp_path):
    result = invoke(bot, f"--positions 0 {options}")
    assert (result.exit_code, message in result.output) == (2, True)
    assert list(tmp_path.iterdir()) == []


RELEASED = json.loads((ROOT / "tests" / "fixtures" / "default-marks-1.json").read_text())


@pytest.mark.parametrize("seed", RELEASED["positions"])
def test_the_endgames_and_middle_games_are_the_first_releases(seed):
    for topic, released in RELEASED["positions"][seed].items():
        drawn = PuzzleSource(Connect4(), int(seed)).draw(topic, 20)
        assert [" / ".join(" ".join(map(str, m)) for m in each) for each in drawn] == released


@pytest.mark.parametrize("run", RELEASED["runs"], ids=lambda run: run["arguments"])
def test_the_marks_and_feedback_for_games_alone_are_the_first_releases(run, tmp_path):
    write(tmp_path, RELEASED["files"])
    assert invoke(*f"{run['arguments']} --forbid none".split(maxsplit=1)).exit_code == 0
    results = json.loads((tmp_path / "results.json").read_text())
    del results["execution_time"]
    for table in (results, *results["tests"]):
        assert table.pop("output_format") == "text"
    assert results == run["results"]
