"""The documented API of Connect4."""

import pytest
from linkstone import ColumnFullError, Connect4, InvalidMoveError

TWO_IN_THE_MIDDLE = ".......\n.......\n.......\n.......\n...0...\n...X...\n"


def test_the_constants():
    assert (Connect4.rows, Connect4.cols, Connect4.stride) == (6, 7, 7)
    assert Connect4.start == Connect4() == Connect4(0, 0, [0] * 7)
    assert Connect4.columnMask(1) == 0b111111 << 7
    assert Connect4.boardMask == sum(map(Connect4.columnMask, range(7)))
    with pytest.raises(IndexError, match="column 7"):
        Connect4.columnMask(7)


def test_it_renders_and_matches():
    state = Connect4().play(3).play(3)
    assert state.render() == str(state) == state.toString() == TWO_IN_THE_MIDDLE
    match state:
        case Connect4(x_bits, o_bits, heights):
            assert (x_bits, o_bits, heights) == (1 << 21, 1 << 22, (0, 0, 0, 2, 0, 0, 0))
    assert Connect4(x_bits, o_bits, heights) == Connect4(x_bits, o_bits) == state


def test_it_is_immutable():
    with pytest.raises(AttributeError):
        Connect4().x_bits = 1


def test_play_takes_either_side_and_goes_on_after_a_win():
    state = Connect4()
    for _ in range(4):
        state = state.play(0, False)
    assert (state.winner, state.won_by, state.player, state.legal_moves()) == (False, 2, False, ())
    for _ in range(4):
        state = state.play(1, is_x=True)
    assert (state.winner, state.won_by, state.open) == (True, 1, list(range(7)))


def test_play_refuses_a_full_or_missing_column():
    state = Connect4().after_moves([0] * 6)
    with pytest.raises(ColumnFullError, match="column 0 is full"):
        state.play(0)
    with pytest.raises(InvalidMoveError, match="no column 7: the columns are 0 to 6"):
        state.play(7)
    with pytest.raises(TypeError, match="True or False, not 1"):
        state.play(1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, 1), "overlap"),
        ((2, 0), "row 1 of column 0 is floating"),
        ((0b1010101, 0b0101010), "sentinel bit 6"),
        ((1 << 49, 0), "x_bits must be from 0"),
        ((0, -1), "o_bits must be from 0"),
        ((1, 0, [0] * 7), r"heights must be \[1, 0, 0, 0, 0, 0, 0\]"),
        ((0, 0, [0] * 6), "heights must be"),
    ],
)
def test_impossible_bits_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Connect4(*arguments)


@pytest.mark.parametrize(
    "text",
    [
        TWO_IN_THE_MIDDLE,
        TWO_IN_THE_MIDDLE.lower().replace("0", "o").rstrip(),
        TWO_IN_THE_MIDDLE.replace("0", "O").replace("\n", "\r\n"),
        TWO_IN_THE_MIDDLE.replace("\n", "\r"),
        "\ufeff\n" + " ".join(TWO_IN_THE_MIDDLE) + "\n\n",
    ],
)
def test_parse_reads_boards_as_people_type_them(text):
    assert Connect4.parse(text) == Connect4().after_moves("3 3")


def test_parse_is_the_inverse_of_render():
    for seed in range(50):
        final = Connect4().playout(seed)
        assert Connect4.parse(final.render()) == final


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "6 lines"),
        ("My board\n" + TWO_IN_THE_MIDDLE, "6 lines"),
        (TWO_IN_THE_MIDDLE.replace("X", "Y"), "has 'Y'"),
        (TWO_IN_THE_MIDDLE.replace("X", "XX"), "has 8 cells"),
        (TWO_IN_THE_MIDDLE.replace("X", "."), "floating"),
    ],
)
def test_parse_names_the_fault(text, message):
    with pytest.raises(ValueError, match=message):
        Connect4.parse(text)


def test_the_documented_names_of_arguments_work_beside_ours():
    state = Connect4().play(col=3, isX=False)
    assert state == Connect4().play(3, is_x=False) != Connect4().play(3, isX=True)
    assert Connect4(xBits=state.xBits, oBits=state.oBits, heights=state.heights) == state
    assert Connect4(1, oBits=2) == Connect4(x_bits=1, o_bits=2)
    with pytest.raises(TypeError, match="x_bits and xBits are one argument"):
        Connect4(1, xBits=1)
    with pytest.raises(TypeError, match="is_x and isX are one argument"):
        state.play(0, True, isX=True)
