"""JSON and file names can carry half of a surrogate pair, which is no text that Rust can read."""

import pytest
from linkstone import Connect4, GameBoard, HexState, InputError, InvalidMoveError

HALF = "\ud800"


@pytest.mark.parametrize(
    "play", [HexState(3).after, HexState(3).playAt, HexState(3).after_moves, Connect4().after_moves]
)
def test_it_is_no_move(play):
    with pytest.raises(InvalidMoveError):
        play(HALF)


def test_it_is_no_setting():
    with pytest.raises(InputError, match="tokens must be valid Unicode"):
        GameBoard(tokens="X" + HALF)
