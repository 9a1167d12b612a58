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
    Solution,
)
from linkstone._native import Episodes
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


def stored_search():
    return AlphaBetaBot(2).search(HexState(2), tree=True)


def contents(search):
    def below(node):
        own = (node.move, node.player, node.value, node.nodes, node.window)
        return own, [below(child) for child in node.children]

    own = (search.state, search.move, search.value, search.nodes, search.line, search.moves)
    return own, below(search.tree)


def test_a_search_pickles_with_its_tree():
    search = stored_search()
    assert contents(pickle.loads(pickle.dumps(search))) == contents(search)
    assert contents(pickle.loads((FIXTURES / "search-1.pickle").read_bytes())) == contents(search)


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        (Episodes, (HexState(3), RandomBot(), 1, [(HexState(3), 0, 2)])),
        (Episodes, (HexState(3), RandomBot(), 1, [(HexState(4), 1, 2)])),
        (Episodes, (HexState(3), RandomBot(), 1, [(HexState(3), 1, 2**64)])),
        (Solution, (HexState(3), (5, 0, None, 1), 1)),
        (Solution, (HexState(3), (1, 512, None, 1), 1)),
        (Solution, (HexState(3), (1, 0, None, 1), -1)),
    ],
)
def test_a_damaged_pickle_is_refused(kind, parts):
    with pytest.raises(ValueError, match=r"damaged|must be from|off the board"):
        kind._restore(1, parts)


@pytest.mark.parametrize(
    "value",
    [*stored_values(), *stored_bots(), stored_search(), stored_search().tree],
    ids=lambda value: type(value).__name__,
)
def test_a_later_version_is_refused_by_name(value):
    restore, (version, data), *_ = value.__reduce__()
    with pytest.raises(ValueError, match=f"format version {version + 1}.*newer"):
        restore(version + 1, data)


def test_a_seed_gives_the_same_game_on_every_platform():
    assert Connect4().playout(seed=0).heights == (1, 1, 1, 1, 3, 3, 1)
