"""Games written in Python, with only the five members that the protocol needs."""

from linkstone import GameBoard


class Nim:
    """Take one or two; who takes the last wins. Mutable, unhashable, and its moves are words."""

    def __init__(self, left=7, players=2, to_move=1):
        self.pile, self.seats, self.to_move = [None] * left, players, to_move

    @property
    def is_over(self):
        return not self.pile

    @property
    def won_by(self):
        return (self.to_move - 2) % self.seats + 1 if self.is_over else None

    def legal_moves(self):
        return ["one", "two"][: len(self.pile)]

    def after(self, move):
        left = len(self.pile) - {"one": 1, "two": 2}[move]
        return type(self)(left, self.seats, self.to_move % self.seats + 1)

    def __eq__(self, other):
        return vars(self) == vars(other)


class NoCentre(GameBoard):
    """A variant: column 3 is out of play."""

    def legal_moves(self):
        return tuple(move for move in super().legal_moves() if move != 3)

    @property
    def is_over(self):
        return not self.legal_moves()


class Labelled(GameBoard):
    """A subclass that keeps the rules."""

    def __init__(self, level):
        super().__init__(8, 9)
        self.notes = [level]


def first(state):
    return state.legal_moves()[0]


def last(state):
    return state.legal_moves()[-1]


def scripted(moves):
    """Return one bot that plays these moves, for whichever seat asks."""
    waiting = iter(moves)

    def script(state):
        return next(waiting)

    return script
