"""Teachers' own rules in tournaments and grading."""

import json

import pytest
from arena_helpers import AMPLE, logged, write
from linkstone import GameBoard, match, tournament
from linkstone._cli import app
from python_games import Nim, NoCentre, first, last
from typer.testing import CliRunner

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


class Misere(GameBoard):
    @property
    def won_by(self):
        return (winner := super().won_by) and 3 - winner


class Squares:
    """Its moves are tuples of words, in an order that differs from one process to the next."""

    def __init__(self, taken=()):
        self.taken, self.to_move = taken, len(taken) % 2 + 1
        self.is_over = len(taken) == 5
        self.won_by = 1 + (("a", "x") in taken[1::2]) if self.is_over else None

    def legal_moves(self):
        return list({(a, b) for a in "abc" for b in "xy"} - set(self.taken))

    def after(self, move):
        return Squares((*self.taken, move))


def lowest(state):
    return min(state.legal_moves())


def highest(state):
    return max(state.legal_moves())


def games(results):
    return [(r.players, r.moves, r.won_by, r.reason) for r in results.records]


@pytest.mark.parametrize(
    "start", [Misere(4, 4, 3), NoCentre(4, 5), Nim(9), Squares()], ids=lambda s: type(s).__name__
)
def test_a_variant_plays_as_in_a_match_and_resumes(start, tmp_path):
    results = tournament(start, [lowest, highest], 4, AMPLE, out=tmp_path)
    assert games(results) == games(match(start, [lowest, highest], 4))
    again = tournament(start, [lowest, highest], 4, AMPLE, out=tmp_path)
    assert (games(again), len(logged(tmp_path))) == (games(results), 4)
    assert f"<h1>{type(start).__name__}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_other_rules_do_not_resume(tmp_path):
    tournament(Nim(9), [first, last], 1, AMPLE, out=tmp_path)
    for other in Nim(8), GameBoard():
        with pytest.raises(ValueError, match="other rules, with start=Nim"):
            tournament(other, [first, last], 1, AMPLE, out=tmp_path)


def test_the_variant_decides_what_is_legal_and_the_expert_is_left_out(capsys):
    results = tournament(NoCentre(), [lambda state: 3, "random", "expert"], 1, AMPLE)
    assert [record.info["forfeit"]["kind"] for record in results.records] == ["move"]
    assert "Skipping expert: it needs the solver" in capsys.readouterr().err


def test_a_fault_in_the_rules_is_the_teachers(tmp_path):
    class Faulty(Nim):
        def after(self, move):
            return super().after(move) if len(self.pile) > 3 else 1 / 0

    with pytest.raises(ValueError, match=r"(?s)the game's own code failed.*ZeroDivisionError"):
        tournament(Faulty(200), [first, last], 2, AMPLE, out=tmp_path)
    assert logged(tmp_path) == []


RULES = """
    from linkstone import GameBoard

    class NoEdges(GameBoard):
        def legal_moves(self):
            return tuple(move for move in super().legal_moves() if 0 < move < 6)

        @property
        def is_over(self):
            return not self.legal_moves()

    start = NoEdges()
"""
GREEDY = """
    def bot(state):
        def wins(state):
            return [move for move in state.legal_moves() if state.after(move).won_by]
        safe = [move for move in state.legal_moves() if not wins(state.after(move))]
        return (wins(state) or safe or state.legal_moves())[0]
"""


def test_the_commands_take_a_file_of_rules(tmp_path):
    write(tmp_path, {"rules.py": RULES, "greedy.py": GREEDY})
    common = ["--start", "rules.py", "--games", "1", "--seconds", "20"]
    ladder = ["--ladder", "random", "--ladder", "expert", "--positions", "3"]
    result = CliRunner().invoke(app, ["grade", "greedy.py", *common, *ladder])
    assert "leaves out the endgame and middle-game positions and the games against" in result.output
    parts = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert [part["max_score"] for part in parts] == [60, 20, 20]
    assert [part["score"] for part in parts[1:]] == [20, 20]
    for _ in range(2):
        CliRunner().invoke(app, ["tournament", "greedy.py", "random", *common, "--out", "out"])
    assert len(logged(tmp_path / "out")) == 1
