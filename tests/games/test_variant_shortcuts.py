"""`winning_moves` and `winning_cells` follow the rules of a subclass that has its own."""

import functools

import pytest
from linkstone import GameBoard, HexState, RandomBot, play

THREE_EACH = "0 1 0 1 0 1"


class Misere(GameBoard):
    @property
    def won_by(self):
        return (winner := super().won_by) and 3 - winner


class NoCorner(GameBoard):
    def legal_moves(self):
        return tuple(move for move in super().legal_moves() if move)


class TopRowWins(GameBoard):
    @property
    def won_by(self):
        return max(self.grid()[-1]) or None

    @property
    def is_over(self):
        return self.won_by is not None

    def legal_moves(self):
        return () if self.is_over else tuple(range(self.num_moves))


def test_a_move_that_loses_is_no_winning_move():
    state = Misere().after_moves(THREE_EACH)
    assert state.winning_moves(1) == state.winning_moves(2) == ()
    assert state.after(0).winning_cells() == state.after(0).winning_moves(2) == ()


def test_a_forbidden_move_is_no_winning_move():
    state = NoCorner().after_moves(THREE_EACH)
    assert (state.winning_moves(1), state.winning_moves(2)) == ((), (1,))
    assert state.after_moves("2 1").winning_cells() == ((0, 1), (1, 1), (2, 1), (3, 1))


def test_a_new_way_to_win_is_found_for_either_player():
    state = TopRowWins(4, 5).after_moves("2 2 2")
    assert state.winning_moves(1) == state.winning_moves(2) == (2,)
    with pytest.raises(ValueError, match="player must be from 1 to 2"):
        state.winning_moves(3)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(GameBoard, (6, 7)), (GameBoard, (6, 7, 3, "XOZ")), (HexState, (5, True))],
)
def test_the_same_rules_written_again_give_the_same_answers(kind, settings):
    class Same(kind):
        def after(self, move):
            return super().after(move)

    start = kind(*settings)
    for seed in range(10):
        moves = play(start, [RandomBot(seed)] * start.num_players).moves
        for ply in range(len(moves) + 1):
            ours, theirs = start.after_moves(moves[:ply]), Same(*settings).after_moves(moves[:ply])
            assert theirs.winning_cells() == ours.winning_cells()
            players = range(1, start.num_players + 1)
            endings = {move for player in players for move in ours.winning_moves(player)}
            can_wait = len(ours.legal_moves()) >= len(endings) + start.num_players
            for player in players if can_wait else [ours.to_move]:
                assert theirs.winning_moves(player) == ours.winning_moves(player)


def logged(method):
    return functools.wraps(method)(lambda self: method(self))


class NoLines(GameBoard):
    """Its rules are built on ours: nobody may complete a line."""

    @logged
    def legal_moves(self):
        return tuple(move for move in super().legal_moves() if move not in self.lines())

    def lines(self):
        return self.winning_moves(self.to_move)


class MisereByCells(GameBoard):
    won_by = property(lambda self: 3 - self[line[0]] if (line := self.winning_cells()) else None)


def test_a_variants_own_rules_still_see_our_lines():
    state = NoLines().after_moves(THREE_EACH)
    assert (state.legal_moves(), state.winning_moves(1)) == ((1, 2, 3, 4, 5, 6), ())
    lost = MisereByCells().after_moves(THREE_EACH).after(0)
    assert (lost.won_by, lost.winning_cells()) == (2, ())
