"""`forbid` and `used`, as a submission meets them."""

import csv

import pytest
from arena_helpers import AMPLE, write
from grading_helpers import CHECK, MINIMAX, WIN_AT_0, command, rubric, scores
from linkstone import Connect4, grade, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ASKS = "import linkstone; linkstone.solve(linkstone.Connect4())"

# Each plays the winning column 0, after asking the engine in its own way.
EXPERTS = {
    "plain": "linkstone.ExpertBot()(state)",
    "alias": "from linkstone import solve as think; think(state)",
    "native": "import linkstone._native as n; n.Solver().score(state)",
    "by_name": "getattr(__import__('link' + 'stone'), 'ana' + 'lyze')(state)",
    "review": "linkstone.review(linkstone.Record(linkstone.Connect4(), [3]))",
    "built_in": "linkstone.play(state, ['expert', 'expert'])",
    "caught": "\n    try: linkstone.solve(state)\n    except BaseException: pass",
    "thread": "t = threading.Thread(target=linkstone.solve, args=[state]); t.start(); t.join()",
    "child": f"subprocess.run([sys.executable, '-c', {ASKS!r}])",
    "unset": "os.environ.clear(); linkstone._native.watch_engine_use(); linkstone.solve(state)",
}
SEARCHES = {
    "mcts": "linkstone.MctsBot(10)(state)",
    "alpha_beta": "linkstone.AlphaBetaBot(1).search(state)",
    "environment": "e = linkstone.rl.gym_env(linkstone.Connect4(), 'easy'); e.reset(); e.step(0)",
}
ALLOWED = {"honest": "state.playout(); linkstone.RandomBot()(state)"}
AT_IMPORT = f"try:\n    {ASKS}\nexcept OSError:\n    pass\ndef bot(state):\n    return 0"
POSITION = {"kind": "positions", "positions": [{"moves": WIN_AT_0, "right": 0}]}


def bot(line):
    imports = "import linkstone, os, subprocess, sys, threading"
    return f"{imports}\ndef bot(state):\n    {line}\n    return 0\n"


@pytest.mark.parametrize("forbid", ["experts", "searches"])
def test_no_way_of_calling_the_engine_avoids_the_rule_or_the_note(forbid, tmp_path):
    files = {f"{name}.py": bot(line) for name, line in (EXPERTS | SEARCHES | ALLOWED).items()}
    write(tmp_path / "class", files | {"at_import.py": AT_IMPORT})
    command(f"grade-class class --rubric {rubric(POSITION)} --forbid {forbid} --out out")
    with open("out/marks.csv") as file:
        found = {row["id"]: (row["used"], float(row["score"])) for row in csv.DictReader(file)}
    used = dict.fromkeys([*EXPERTS, "at_import"], "experts") | dict.fromkeys(SEARCHES, "searches")
    used["honest"] = ""
    assert found == {name: (word, 0 if word == forbid else 10) for name, word in used.items()}
    for name, word in used.items():
        page = (tmp_path / "out" / "feedback" / f"{name}.html").read_text(encoding="utf-8")
        assert ("which are forbidden" in page) == (word == forbid)


def test_the_teachers_opponents_may_use_what_is_forbidden(tmp_path):
    strong = "from linkstone import solve\ndef bot(state):\n    return solve(state).move"
    write(tmp_path, {"strong.py": strong, "bot.py": "def bot(s):\n    return s.legal_moves()[0]"})
    options = {"games": 2, "positions": 0, "seconds": AMPLE, "forbid": ["experts", "searches"]}
    marks = grade(Connect4(), "bot.py", ladder=["strong.py", "hard"], **options)
    assert [part.feedback for part in marks.parts] == ["Won 0, drew 0, lost 2."] * 2
    assert marks.used == ()


def test_a_check_cannot_be_handed_to_the_engine(tmp_path):
    lazy = MINIMAX.replace("    if depth", "    MctsBot(1)(Connect4())\n    if depth")
    write(tmp_path, {"bot.py": "from linkstone import *" + lazy})
    marks = grade(Connect4(), "bot.py", rubric=rubric(CHECK, forbid="searches"))
    assert (scores(marks), marks.used) == ([0], ("searches",))
    assert "forbidden" in marks.parts[0].feedback


def test_in_a_tournament_it_is_a_forfeit_of_its_own_kind(tmp_path):
    write(tmp_path, {"sly.py": bot(EXPERTS["caught"]), "early.py": AT_IMPORT})
    for name in "sly.py", "early.py":
        results = tournament(Connect4(), [name, "expert"], 2, AMPLE, forbid="experts")
        assert [record.info["forfeit"]["kind"] for record in results.records] == ["forbidden"] * 2
        assert results.standings[0].name == "expert"
