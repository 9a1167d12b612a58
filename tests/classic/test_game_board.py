"""The documented API of GameBoard, GameBoardMem, their interface, and BoardPosition."""

import pickle
import random
import sys

import numpy as np
import pytest
from linkstone import (
    AbsGameBoard,
    BoardPosition,
    ColumnFullError,
    GameBoard,
    GameBoardMem,
    IGameBoard,
    InvalidMoveError,
    MctsBot,
)
from models import DropModel


class StudentBoard(AbsGameBoard):
    """The interface as a student implements it."""

    def __init__(self, rows=6, columns=7, num_to_win=4):
        self.rows, self.stacks, self.needed = rows, [[] for _ in range(columns)], num_to_win

    def getNumRows(self):
        return self.rows

    def getNumColumns(self):
        return len(self.stacks)

    def get_num_to_win(self):
        return self.needed

    def placeToken(self, p, c):
        self.stacks[c].append(p)

    def whatsAtPos(self, pos):
        stack = self.stacks[pos.getColumn()]
        return stack[pos.getRow()] if pos.getRow() < len(stack) else " "


class Subclassed(GameBoardMem):
    pass


ours = pytest.mark.parametrize("kind", [GameBoard, GameBoardMem])
every = pytest.mark.parametrize("kind", [GameBoard, GameBoardMem, Subclassed, StudentBoard])


@every
def test_the_checks_agree_with_the_model(kind):
    rng = random.Random(0)
    for rows, columns, needed in [(3, 3, 3), (5, 6, 3), (3, 7, 4), (6, 5, 4)]:
        board, model = kind(rows, columns, needed), DropModel(rows, columns, needed, 2)
        while free := model.free_cells():
            assert not board.checkTie()
            assert [c for c in range(columns) if board.checkIfFree(c)] == list(free)
            token, (row, column) = rng.choice("XXXXxO"), rng.choice(list(free.values()))
            board.placeToken(token, column)
            model.grid[row][column] = token
            assert board.checkForWin(column) == bool(directions(model, (row, column), token))
        assert board.checkTie()
        for cell in np.ndindex(rows, columns):
            assert board.whatsAtPos(BoardPosition(*cell)) == model.grid[cell[0]][cell[1]]
            for token in "Xx":
                found = directions(model, cell, token)
                assert board.isPlayerAtPos(cell, token) == (model.grid[cell[0]][cell[1]] == token)
                assert board.checkHorizWin(cell, token) == ((0, 1) in found)
                assert board.checkVertWin(cell, token) == ((1, 0) in found)
                assert board.checkDiagWin(cell, token) == bool(found & {(1, 1), (1, -1)})


def directions(model, cell, token):
    return {
        (window[1][0] - window[0][0], window[1][1] - window[0][1])
        for window in model.windows
        if cell in window and all(model.grid[r][c] == token for r, c in window)
    }


@every
def test_empty_cells_never_win(kind):
    board = kind()
    assert board.whatsAtPos(BoardPosition(0, 0)) == " "
    assert not board.checkForWin(0)
    assert not board.checkHorizWin((0, 0), " ")


@every
def test_it_prints_as_documented(kind):
    board = kind(3, 3, 3)
    board.placeToken("X", 0)
    board.place_token("O", 1)
    expected = "| 0| 1| 2|\n|  |  |  |\n|  |  |  |\n|X |O |  |\n"
    assert str(board) == board.toString() == board.to_string() == expected
    assert str(kind(3, 12, 3)).splitlines()[0].endswith("| 9|10|11|")


@every
def test_it_is_an_instance_of_the_interface_with_its_limits(kind):
    assert isinstance(kind(), IGameBoard)
    assert isinstance(kind(), AbsGameBoard)
    assert (kind.MIN_ROWS, kind.MIN_COLUMNS, kind.MIN_NUM_TO_WIN) == (3, 3, 3)
    assert (kind.MAX_ROWS, kind.MAX_COLUMNS, kind.MAX_NUM_TO_WIN) == (100, 100, 25)


@every
@pytest.mark.parametrize("column", [-1, 7, 10**30])
def test_a_look_up_off_the_board_is_an_index_error(kind, column):
    board, position = kind(), BoardPosition(0, column)
    for look_up in (
        lambda: board.checkIfFree(column),
        lambda: board.checkForWin(column),
        lambda: board.isPlayerAtPos(position, "X"),
        lambda: board.checkDiagWin(position, "X"),
    ):
        with pytest.raises(IndexError, match=f"column {column} is off the board.* 0 to 6"):
            look_up()


def test_the_interface_needs_its_five_methods():
    class Partial(IGameBoard):
        def getNumRows(self):
            return 3

    for kind in (IGameBoard, AbsGameBoard, Partial):
        with pytest.raises(TypeError, match=r"abstract.*placeToken"):
            kind()


def test_a_student_board_that_answers_nonsense_is_told_so():
    class Forgetful(StudentBoard):
        def whatsAtPos(self, pos):
            pass

    with pytest.raises(TypeError, match=r"whats_at_pos\(\) must be a str, not None"):
        Forgetful().checkIfFree(0)


@ours
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rows": 2}, "rows must be from 3 to 100, not 2"),
        ({"columns": 101}, "columns must be from 3 to 100, not 101"),
        ({"rows": 30, "num_to_win": 26}, "num_to_win must be from 3 to 25, not 26"),
        ({"num_to_win": 8}, "at most 7 on a board of 6 rows and 7 columns, not 8"),
        ({"tokens": "X"}, "2 to 10 different"),
        ({"tokens": "XOX"}, "2 to 10 different"),
        ({"tokens": "0123456789a"}, "2 to 10 different"),
        ({"tokens": "X O"}, "visible"),
    ],
)
def test_bad_settings_are_named(kind, settings, message):
    with pytest.raises(ValueError, match=message):
        kind(**settings)


@ours
@pytest.mark.parametrize("token", ["", "XO", " ", "\n", "\0", "\xa0", "\u200b", "\u0301", "\ud800"])
def test_a_token_must_be_one_visible_character(kind, token):
    board = kind()
    with pytest.raises(ValueError, match=r"character|Unicode"):
        board.placeToken(token, 0)
    assert board == kind()


@ours
def test_a_refused_token_leaves_no_trace(kind):
    board = kind(3, 3, 3).after_moves("0 0 0")
    with pytest.raises(ColumnFullError, match="column 0 is full"):
        board.placeToken("Z", 0)
    with pytest.raises(InvalidMoveError, match="no column -1"):
        board.placeToken("Z", -1)
    assert board.legal_moves() == (1, 2)


@ours
def test_a_token_of_no_player_stops_only_the_bot_protocol(kind):
    board = kind()
    board.placeToken("x", 0)
    for use in (lambda: board.to_move, board.legal_moves, board.grid, lambda: MctsBot()(board)):
        with pytest.raises(ValueError, match=r"holds 'x'.*tokens="):
            use()
    assert board == board.copy() == pickle.loads(pickle.dumps(board)) == eval(repr(board))


@ours
def test_every_cell_can_hold_a_token_of_its_own(kind):
    board = kind(20, 20)
    for index in range(400):
        board.placeToken(chr(0x4E00 + index), index % 20)
    assert board.whatsAtPos((19, 19)) == chr(0x4E00 + 399)


@ours
def test_the_lowest_of_several_winners_counts(kind):
    board = kind(tokens="abc")
    for token, column in [("c", 0)] * 4 + [("b", 1)] * 4:
        board.placeToken(token, column)
    assert (board.won_by, board.winning_cells()[0]) == (2, (0, 1))


@ours
@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["   ", "X  ", "   "], "row 1 of column 0 is floating"),
        (["   ", "  ", "   "], "row 1 has 2"),
        ([[3, 0, 0]] * 3, "from 0 to 2, not 3"),
        ([[0] * 101] * 3, "at most 100"),
        ([], "rows must be from 3"),
    ],
)
def test_a_bad_grid_is_refused(kind, grid, message):
    with pytest.raises(ValueError, match=message):
        kind.from_grid(grid, num_to_win=3)


def test_memory_grows_with_the_area_or_with_the_tokens():
    dense, sparse = GameBoard(100, 100, 25), GameBoardMem(100, 100, 25)
    assert sys.getsizeof(sparse) * 10 < sys.getsizeof(dense)
    assert sys.getsizeof(sparse) == sys.getsizeof(GameBoardMem(3, 3, 3))
    assert sys.getsizeof(dense.playout(seed=1)) == sys.getsizeof(dense) > 100 * 100
    full = sparse.playout(seed=1)
    assert sys.getsizeof(full) > sys.getsizeof(sparse) + full.ply


def test_a_position_is_an_immutable_value():
    position = BoardPosition(np.int8(3), 5)
    assert (position.getRow(), position.getColumn(), str(position)) == (3, 5, "3,5")
    assert position == eval(repr(position)) == pickle.loads(pickle.dumps(position))
    assert len({position, BoardPosition(3, 5), BoardPosition(5, 3)}) == 2
    with pytest.raises(AttributeError):
        position.row = 1
