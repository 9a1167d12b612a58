"""Pickles that users have stored must open in every later release.

Never rewrite a fixture: a new format version gets a new file.
"""

import pickle
from pathlib import Path

import pytest
from linkstone import (
    AlphaBetaBot,
    BoardPosition,
    Connect4,
    GameBoard,
    GameBoardMem,
    HexState,
    MctsBot,
    RandomBot,
)
from models import LevelBoard

FIXTURES = Path(__file__).parent / "fixtures"


def stored_values():
    return [
        Connect4().after_moves("3 3 4"),
        GameBoard(4, 5, 3, "ab●").after_moves("0 1 1 4"),
        GameBoardMem.from_grid(["Xz ", "O  ", "   "], num_to_win=3),
        LevelBoard("hard").after(8),
        HexState(4, swap=True).after_moves("a2 swap b2"),
        BoardPosition(3, 5),
    ]


def stored_bots():
    return [
        RandomBot(seed=7),
        AlphaBetaBot(3, seconds=2.5, evaluate=max, prune=False),
        MctsBot(50, exploration=0.5, seed=2**64 - 1),
    ]


def test_version_1_opens():
    values, bots = pickle.loads((FIXTURES / "states-and-bots-1.pickle").read_bytes())
    assert values == stored_values()
    assert list(map(type, values)) == list(map(type, stored_values()))
    assert values[3].level == "hard"
    assert list(map(repr, bots)) == list(map(repr, stored_bots()))


@pytest.mark.parametrize("value", stored_values() + stored_bots(), ids=lambda v: type(v).__name__)
def test_a_later_version_is_refused_by_name(value):
    restore, (version, data), *_ = value.__reduce__()
    with pytest.raises(ValueError, match=f"format version {version + 1}.*upgrade"):
        restore(version + 1, data)


def test_a_seed_gives_the_same_game_on_every_platform():
    assert Connect4().playout(seed=0).heights == (1, 1, 1, 1, 3, 3, 1)
