"""A game of your own. Five members are all that the bots, `play` and `match` need."""

from __future__ import annotations

from dataclasses import dataclass

from linkstone import AlphaBetaBot, MctsBot, match, play

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@dataclass(frozen=True)
class TicTacToe:
    """A position. Each cell holds a player's number, or 0."""

    cells: tuple[int, ...] = (0,) * 9
    to_move: int = 1

    @property
    def won_by(self) -> int | None:
        """The number of the player with three in a line, if there is one."""
        for a, b, c in LINES:
            if self.cells[a] == self.cells[b] == self.cells[c] != 0:
                return self.cells[a]
        return None

    @property
    def is_over(self) -> bool:
        """Whether someone has won, or the board is full."""
        return self.won_by is not None or all(self.cells)

    def legal_moves(self) -> tuple[int, ...]:
        """Return the empty cells. A move may be any hashable value."""
        return () if self.is_over else tuple(i for i, cell in enumerate(self.cells) if not cell)

    def after(self, move: int) -> TicTacToe:
        """Return the next position, and leave this one as it is."""
        cells = (*self.cells[:move], self.to_move, *self.cells[move + 1 :])
        return TicTacToe(cells, 3 - self.to_move)

    def __str__(self) -> str:
        marks = [".XO"[cell] for cell in self.cells]
        return "\n".join(" ".join(marks[row : row + 3]) for row in (0, 3, 6))


if __name__ == "__main__":
    perfect = AlphaBetaBot(depth=9)
    record = play(TicTacToe(), {"X": perfect, "O": perfect})
    print(record.final, record, sep="\n", end="\n\n")
    print(match(TicTacToe(), [perfect, MctsBot(simulations=100, seed=1), "random"], games=18))
