"""Subclasses of the documented states, and the two spellings of their members."""

import copy
import pickle
import re

import pytest
from linkstone import (
    AbsGameBoard,
    AlphaBetaBot,
    BoardPosition,
    Connect4,
    GameBoard,
    GameBoardMem,
    HexState,
    MctsBot,
)
from models import LevelBoard, LevelHex


@pytest.mark.parametrize("kind", [AbsGameBoard, BoardPosition, Connect4, GameBoard, HexState])
def test_both_spellings_are_one_member(kind):
    camel_case = [name for name in dir(kind) if re.fullmatch("[a-z]+([A-Z][a-z]*)+", name)]
    assert camel_case
    for name in camel_case:
        assert getattr(kind, name) == getattr(kind, re.sub("([A-Z])", r"_\1", name).lower())


@pytest.mark.parametrize(("state", "shape"), [(LevelBoard([7]), (8, 9)), (LevelHex([7]), (4, 4))])
def test_a_subclass_keeps_its_own_arguments_and_attributes(state, shape):
    shallow = [state.after(0), state.after_moves([0]), state.playout(), state.copy()]
    deep = [copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
    for other in shallow + deep:
        assert (type(other), other.shape, other.level) == (type(state), shape, [7])
        assert vars(other) is not vars(state)
    assert all(other.level is not state.level for other in deep)


class Slotted(GameBoardMem):
    __slots__ = ("__secret", "unset")

    def __new__(cls, secret):
        return super().__new__(cls)

    def __init__(self, secret):
        super().__init__(4, 4)
        self.__secret = secret

    def reveal(self):
        return self.__secret


def test_slots_are_kept_too():
    state = Slotted(42)
    for other in (state.after(0), copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        assert (other.reveal(), hasattr(other, "unset")) == (42, False)


def test_a_deep_copy_keeps_a_cycle():
    state = LevelHex(None)
    state.level = [state]
    twin = copy.deepcopy(state)
    assert twin.level[0] is twin


def test_overriding_one_spelling_overrides_both():
    class Upper(GameBoard):
        def placeToken(self, p, c):
            super().placeToken(p.upper(), c)

    class Shifted(Upper):
        def place_token(self, p, c):
            super().place_token(p, c + 1)

    board = Shifted()
    board.placeToken("x", 0)
    board.place_token("o", 0)
    assert board == GameBoard().after_moves("1 1")


def test_an_override_may_come_from_a_mixin():
    class Titled:
        def toString(self):
            return "Hex\n" + super().toString()

    class TitledHex(Titled, HexState):
        pass

    state = TitledHex(1)
    assert str(state) == state.to_string() == f"Hex\n{HexState(1)}"


def test_class_keywords_reach_other_bases():
    class Tagged:
        def __init_subclass__(cls, tag):
            cls.tag = tag

    class TaggedBoard(GameBoard, Tagged, tag="t"):
        pass

    assert TaggedBoard.tag == "t"


def test_the_default_methods_call_overrides():
    class NoVerticals(GameBoard):
        def checkVertWin(self, pos, p):
            return False

        def check_for_win(self, c):
            return super().checkForWin(c)

    class Blocked(GameBoard):
        def whatsAtPos(self, pos):
            return "#"

    assert not NoVerticals().after_moves("0 1 0 1 0 1 0").checkForWin(0)
    assert NoVerticals().after_moves("0 0 1 1 2 2 3").checkForWin(3)
    assert Blocked().checkTie()
    assert "|# |" in str(Blocked())


class Misere(GameBoard):
    """Whoever makes a line loses, and column 0 is out of bounds."""

    @property
    def won_by(self):
        return super().won_by and 3 - super().won_by

    def legal_moves(self):
        return tuple(move for move in super().legal_moves() if move)

    @property
    def is_over(self):
        return not self.legal_moves()

    def after(self, move):
        if move == 0:
            raise ValueError("out of bounds")
        return super().after(move)


def test_a_variant_is_played_by_its_own_rules():
    state = Misere().after_moves("1 2 1 2 1 3")
    assert AlphaBetaBot(2).search(state).moves[1] == float("-inf")
    assert MctsBot(200, seed=0)(state) not in (0, 1)
    assert all(state.playout(seed)[0, 0] == 0 for seed in range(10))
    with pytest.raises(ValueError, match="out of bounds"):
        state.after_moves([0])
