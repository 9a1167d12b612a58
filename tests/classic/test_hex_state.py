"""The documented API of HexState."""

import pytest
from linkstone import HexState, InvalidMoveError
from models import HexModel


def test_it_prints_as_documented():
    state = HexState(2)
    state.playAt("a1")
    assert str(state) == state.toString() == " 2 - -\n  1 * -\n     a b\nO to play.\n"
    assert str(state.after_moves("b1 b2")) == " 2 - *\n  1 * O\n     a b\n* wins.\n"
    lines = str(HexState(10)).splitlines()
    assert lines[:2] == ["10" + " -" * 10, "  9" + " -" * 10]
    assert lines[-2] == " " * 12 + " a b c d e f g h i j"


@pytest.mark.parametrize("cell", [(3, 2), ("c4",), ("C4",), ((3, 2),)])
def test_a_cell_has_several_forms(cell):
    state = HexState(5)
    assert (state.getSize(), state.getPlayer(), state.getPosition(*cell)) == (5, 1, HexState.NONE)
    assert state.playAt(*cell) is True
    assert (state.getPosition(*cell), state.getPlayer()) == (HexState.PLAYER1, HexState.PLAYER2)
    assert state == HexState(5).after(17) == HexState(5).after("c4") == HexState(5).after((3, 2))
    assert state.playAt(*cell) is False
    assert state.getPosition(pos="c4") == state.getPosition(row=3, col=2) == 1


@pytest.mark.parametrize(
    "cell", [("z99",), ("a0",), ("f1",), ("a" + "9" * 60,), (-1, 0), (0, 5), (10**30, 0)]
)
def test_off_the_board(cell):
    state = HexState(5)
    assert state.playAt(*cell) is False
    assert state == HexState(5)
    with pytest.raises(IndexError, match="off the board"):
        state.getPosition(*cell)


@pytest.mark.parametrize("text", ["", "a", "1a", "a-1", "a+1", "aa1", "é1", "a١", "swap"])
def test_text_that_is_no_cell_name(text):
    for method in (HexState(5).playAt, HexState(5).getPosition):
        with pytest.raises(ValueError, match="expected a cell name"):
            method(text)


def test_play_at_goes_on_after_a_win():
    state = HexState(2).after_moves("a1 b1 a2")
    assert state.playAt("b2")
    assert (state.getWinner(), state.ply) == (HexState.PLAYER1, 4)


def test_the_copy_constructor_shares_nothing():
    original = HexState(3, swap=True).after("a1")
    twin = HexState(original)
    assert twin == original
    twin.playAt("b2")
    assert (original.ply, original.getPlayer()) == (1, 2)


@pytest.mark.parametrize(
    ("size", "moves", "winner"),
    [
        (1, "a1", 1),
        (2, "a2 b2 b1", 0),
        (2, "b2 a2 a1", 1),
        (3, "a3 b3 c3 a2 b2 c2 c1 b1 a1", 1),
        (26, " ".join(f"z{row} a{row}" for row in range(1, 26)) + " z26", 1),
    ],
)
def test_connections(size, moves, winner):
    assert HexState(size).after_moves(moves).getWinner() == winner


def test_the_swap_mirrors_the_stone_once():
    opened = HexState(5, swap=True).after((0, 1))
    assert (opened.num_moves, opened.legal_moves()[-1], opened.move_name(25)) == (26, 25, "swap")
    swapped = opened.after("swap")
    assert (swapped[3, 4], swapped.ply, swapped.to_move) == (2, 1, 1)
    assert opened.playAt("SWAP")
    assert opened == swapped
    for state in (HexState(5, swap=True), swapped, swapped.after("c3")):
        assert state.playAt("swap") is False
        with pytest.raises(InvalidMoveError, match="only the second move"):
            state.after("swap")
    with pytest.raises(InvalidMoveError, match="swap=True"):
        HexState(5).after_moves("a1 swap")


@pytest.mark.parametrize("size", [1, 2, 8, 11, 12, 26])
def test_neighbors_agree_with_the_model(size):
    state, model = HexState(size), HexModel(size, swap=False)
    for move, cell in enumerate(model.cells):
        expected = tuple(r * size + c for r, c in model.neighbors(cell))
        assert state.neighbors(move) == state.neighbors(cell) == expected
    with pytest.raises(IndexError):
        state.neighbors(size * size)


@pytest.mark.parametrize("size", [0, -1, 27, 10**30])
def test_a_bad_size_is_named(size):
    with pytest.raises(ValueError, match=f"size must be from 1 to 26, not {size}"):
        HexState(size)


def test_from_grid_infers_the_turn_and_needs_a_square():
    assert HexState.from_grid([[1, 0], [0, 0]]).to_move == 2
    assert HexState.from_grid([[1, 0], [0, 2]]).to_move == 1
    with pytest.raises(ValueError, match="square, not 1 rows by 2 columns"):
        HexState.from_grid([[0, 0]])


def test_the_documented_names_of_arguments_work():
    state = HexState(size=3).after("b2")
    assert HexState(state=state) == state
    for arguments in {}, {"state": 3}, {"size": 3, "state": state}:
        with pytest.raises(TypeError, match="state"):
            HexState(**arguments)
