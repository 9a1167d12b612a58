import runpy
from pathlib import Path

import pytest
from linkstone import Connect4, GameBoard, HexState, match

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_demo_plays_all_three_games(capsys):
    runpy.run_path(str(EXAMPLES / "demo.py"), run_name="__main__")
    sections = capsys.readouterr().out.split("== ")[1:]
    assert [section.split()[0] for section in sections] == ["Connect", "ConnectX,", "Hex,"]
    for section in sections:
        assert "monte_carlo vs easy: " in section
        assert section.partition("high\n")[2].startswith("monte_carlo")


def test_perfect_tic_tac_toe_is_a_draw(capsys):
    runpy.run_path(str(EXAMPLES / "tic_tac_toe.py"), run_name="__main__")
    out = capsys.readouterr().out
    assert "X vs O: a draw after 9 moves" in out
    assert out.splitlines()[-1].startswith("random")


@pytest.mark.parametrize("start", [Connect4(), GameBoard(7, 8, 5), HexState(3)])
def test_the_bot_file_beats_random(start):
    results = match(start, [EXAMPLES / "careful_bot.py", "random"], games=200)
    assert results.standings[0].name == "careful_bot"
