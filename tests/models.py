"""Plain Python models of the rules, written to be obviously right and to share no code."""

import math
from itertools import pairwise

from linkstone import Connect4, GameBoard, GameBoardMem, HexState


class DropModel:
    def __init__(self, rows, columns, num_to_win, players):
        self.rows, self.columns, self.num_to_win, self.players = rows, columns, num_to_win, players
        self.grid = [[0] * columns for _ in range(rows)]
        self.windows = [
            [(row + i * up, column + i * right) for i in range(num_to_win)]
            for row in range(rows)
            for column in range(columns)
            for up, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            if row + (num_to_win - 1) * up < rows
            and 0 <= column + (num_to_win - 1) * right < columns
        ]

    @property
    def to_move(self):
        return sum(cell != 0 for row in self.grid for cell in row) % self.players + 1

    def has_won(self, player):
        return any(all(self.grid[r][c] == player for r, c in window) for window in self.windows)

    def free_cells(self):
        """The cell that each move with room would fill."""
        cells = {}
        for column in range(self.columns):
            empty = [row for row in range(self.rows) if not self.grid[row][column]]
            if empty:
                cells[column] = (empty[0], column)
        return cells

    def moves(self):
        return list(self.free_cells())

    def play(self, move):
        row, column = self.free_cells()[move]
        self.grid[row][column] = self.to_move

    def line_counts(self, player):
        counts = [0] * (self.num_to_win + 1)
        for window in self.windows:
            cells = [self.grid[r][c] for r, c in window]
            if set(cells) <= {0, player}:
                counts[cells.count(player)] += 1
        return counts

    def is_winning_line(self, cells):
        steps = {(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(cells)}
        return len(steps) == 1 and any(set(window) <= set(cells) for window in self.windows)


class HexModel:
    players = 2

    def __init__(self, size, swap):
        self.size, self.swap = size, swap
        self.grid = [[0] * size for _ in range(size)]
        self.cells = [(row, column) for row in range(size) for column in range(size)]
        self.played = 0

    @property
    def to_move(self):
        return self.played % 2 + 1

    def neighbors(self, cell):
        r, c = cell
        near = [(r - 1, c - 1), (r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c), (r + 1, c + 1)]
        return [(r, c) for r, c in near if 0 <= r < self.size and 0 <= c < self.size]

    def distance(self, player):
        axis = player - 1
        price = {(r, c): {player: 0, 0: 1}.get(self.grid[r][c], math.inf) for r, c in self.cells}
        best = {cell: price[cell] if cell[axis] == 0 else math.inf for cell in self.cells}
        pending = [cell for cell in self.cells if cell[axis] == 0]
        for cell in pending:
            for other in self.neighbors(cell):
                if best[cell] + price[other] < best[other]:
                    best[other] = best[cell] + price[other]
                    pending.append(other)
        shortest = min(best[cell] for cell in self.cells if cell[axis] == self.size - 1)
        return None if shortest == math.inf else shortest

    def has_won(self, player):
        return self.distance(player) == 0

    def free_cells(self):
        return {r * self.size + c: (r, c) for r, c in self.cells if not self.grid[r][c]}

    def moves(self):
        return [*self.free_cells(), *([self.size**2] if self.swap and self.played == 1 else [])]

    def play(self, move):
        if move == self.size**2:
            ((row, column),) = [(r, c) for r, c in self.cells if self.grid[r][c]]
            self.grid[row][column] = 0
            self.grid[self.size - 1 - column][self.size - 1 - row] = 2
        else:
            self.grid[move // self.size][move % self.size] = self.to_move
        self.played += 1

    def is_winning_line(self, cells):
        axis = self.grid[cells[0][0]][cells[0][1]] - 1
        joined = all(b in self.neighbors(a) for a, b in pairwise(cells))
        return joined and {cells[0][axis], cells[-1][axis]} == {0, self.size - 1}


def model_of(start):
    if isinstance(start, HexState):
        return HexModel(start.size, start.swap)
    return DropModel(*start.shape, start.num_to_win, start.num_players)


def winner(model):
    return next((p for p in range(1, model.players + 1) if model.has_won(p)), None)


def winning_moves(model, player):
    moves = []
    for move, (row, column) in model.free_cells().items():
        model.grid[row][column] = player
        if model.has_won(player):
            moves.append(move)
        model.grid[row][column] = 0
    return moves


class LevelBoard(GameBoard):
    """A subclass with arguments of its own."""

    def __init__(self, level):
        super().__init__(8, 9)
        self.level = level


class LevelHex(HexState):
    def __init__(self, level):
        super().__init__(4, swap=True)
        self.level = level


# Every class, and every representation that a search may choose for one.
STARTS = {
    "connect4": Connect4,
    "board": GameBoard,
    "board-3x3": lambda: GameBoard(3, 3, 3),
    "board-64-bits": lambda: GameBoard(7, 8, 5),
    "board-128-bits": lambda: GameBoard(8, 9, 5, tokens="●○"),
    "board-wide": lambda: GameBoard(3, 40, 4),
    "board-3-players": lambda: GameBoard(5, 6, 3, tokens="<'\\"),
    "board-10-players": lambda: GameBoard(4, 11, 3, tokens="0123456789"),
    "board-subclass": lambda: LevelBoard(3),
    "mem": GameBoardMem,
    "mem-3-players": lambda: GameBoardMem(9, 4, 5, tokens="abc"),
    "hex-1": lambda: HexState(1, swap=True),
    "hex-2": lambda: HexState(2),
    "hex-3-swap": lambda: HexState(3, swap=True),
    "hex-6": lambda: HexState(6),
    "hex-12": lambda: HexState(12, swap=True),
    "hex-subclass": lambda: LevelHex(3),
}
