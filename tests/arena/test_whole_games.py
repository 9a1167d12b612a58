"""An agent that keeps its own board plays whole games, and the teacher hears why no others."""

from pathlib import Path

import pytest
from arena_helpers import AMPLE, write
from linkstone import HexState, grade, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

EXAMPLES = Path(__file__).parents[2] / "examples" / "adapters"
OPTIONS = {"adapter": EXAMPLES / "make_move_adapter.py", "seconds": AMPLE}
KEEPER = """
class Agent:
    def __init__(self, colour):
        self.stones = set()

    def make_move(self, turn, board, opp_move):
        self.stones |= {opp_move} - {None}
        assert len(self.stones) == turn - 1
        cells = [(row, column) for row in range(len(board)) for column in range(len(board))]
        self.stones.add(move := next(cell for cell in cells if cell not in self.stones))
        return move
"""
BROKEN = KEEPER.replace("len(self.stones) == turn - 1", "turn < 3")


def test_a_tournament_names_the_keeper_and_not_a_broken_bot(capsys):
    write(Path("class"), {"keeper/agent.py": KEEPER, "broken/agent.py": BROKEN})
    tournament(HexState(3), "class", yardsticks=["random"], **OPTIONS)
    advice = capsys.readouterr().err.splitlines()[-1]
    assert advice.startswith("keeper forfeited where play began")
    assert "--opening-plies 0" in advice


def test_grading_tells_what_to_set_and_the_example_rubric_has_that(capsys):
    write(Path("keeper"), {"agent.py": KEEPER})
    marks = grade(HexState(3), "keeper", ladder=["random"], games=2, positions=0, **OPTIONS)
    assert "forfeits where play begins later" in marks.feedback
    assert "set opening_plies = 0" in capsys.readouterr().err
    rubric = EXAMPLES / "make_move_rubric.toml"
    marks = grade(HexState(3), "keeper", rubric=rubric, games=2, seconds=AMPLE)
    assert "forfeit" not in str(marks).lower()
