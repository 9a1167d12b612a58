import subprocess
import sys

import numpy as np
import pytest
from arrays import STARTS, assert_same, mask_of, observation_of
from linkstone import ColumnFullError, Connect4, GameOverError, HexState, InvalidMoveError
from linkstone.rl import Batch


@pytest.mark.parametrize("start", STARTS, ids=repr)
def test_it_plays_as_the_states_do(start):
    batch, states, endings = Batch(start, 4, seed=0), [start] * 4, 0
    while endings < 6:
        moves = batch.random_moves()
        played = [state.after(move) for state, move in zip(states, moves, strict=True)]
        observations, masks, rewards, done = batch.step(moves)
        won = [after.won_by == state.to_move for state, after in zip(states, played, strict=True)]
        assert_same(rewards, np.array(won, np.float32))
        assert_same(done, np.array([state.is_over for state in played]))
        states = [start if state.is_over else state for state in played]
        assert_same(observations, np.stack([observation_of(state) for state in states]))
        assert_same(masks, np.stack([mask_of(state) for state in states]))
        assert batch.states() == states
        assert batch.to_move.tolist() == [state.to_move for state in states]
        endings += done.sum()
    assert_same(batch.observe()[0], observations)
    assert_same(batch.observe()[1], masks)
    assert_same(batch.reset()[0], np.stack([observation_of(start)] * 4))
    assert [(type(state), state) for state in batch.states()] == [(type(start), start)] * 4


def test_a_win_on_the_last_cell_is_a_win():
    batch = Batch(Connect4(), 1)
    for column in "100020305461234566543216543211234566543210":
        *_, rewards, done = batch.step([int(column)])
    assert (rewards.tolist(), done.tolist()) == ([1], [True])


def test_random_moves_are_uniform_and_seeded():
    start = Connect4().after_moves([2] * 6)
    moves = Batch(start, 60_000, seed=1).random_moves()
    assert np.bincount(moves) == pytest.approx([10_000] * 2 + [0] + [10_000] * 4, rel=0.04)
    assert_same(Batch(start, 60_000, seed=1, threads=3).random_moves(), moves)
    assert (Batch(start, 60_000, seed=2).random_moves() != moves).any()


def test_returned_arrays_are_the_callers():
    batch = Batch(Connect4(), 2)
    first = batch.step([0, 1])
    kept = [array.copy() for array in first]
    batch.step([0, 1])
    for array, copy in zip(first, kept, strict=True):
        assert_same(array, copy)
        array[...] = 0
    assert batch.observe()[1].all()


@pytest.mark.parametrize(
    "moves",
    [
        (1, 2, 3),
        range(1, 4),
        [np.int8(1), 2, np.array(3)],
        np.array([1, 9, 2, 9, 3])[::2],
        np.array([3, 2, 1])[::-1],
        np.array([[1, 9], [2, 9], [3, 9]], np.uint8)[:, 0],
        np.array([1, 2, 3], ">i4"),
        np.frombuffer(b"\0" + np.array([1, 2, 3], np.int64).tobytes(), np.int64, offset=1),
    ],
)
def test_any_integers_serve_as_moves(moves):
    batch = Batch(Connect4(), 3)
    batch.step(moves)
    assert batch.states() == [Connect4().after(column) for column in (1, 2, 3)]


@pytest.mark.parametrize(
    ("moves", "error", "message"),
    [
        ([1, 1, 0], ColumnFullError, "^game 2: column 0 is full"),
        ([1, -1, 1], InvalidMoveError, "^game 1: there is no column -1"),
        ([1, 2**16 + 1, 1], InvalidMoveError, "^game 1: there is no column 65537"),
        ([10**30, 1, 1], InvalidMoveError, f"^game 0: there is no column {10**30}"),
        (np.array([1, 1, 2**64 - 1], np.uint64), InvalidMoveError, f"no column {2**64 - 1}"),
        ([1, True, 1], TypeError, r"moves\[1\] must be an integer, not True"),
        ([1, 1, 3.0], TypeError, r"moves\[2\] must be an integer"),
        (np.ones(3), TypeError, "must be integers, not float64"),
        (np.ones(3, bool), TypeError, "must be integers, not bool"),
        (None, TypeError, "a list of 3 integers, not None"),
        ([1, 1], ValueError, r"shape \(3,\), one for each game, not \(2,\)"),
        (np.ones((3, 1), int), ValueError, r"not \(3, 1\)"),
    ],
)
def test_a_bad_move_steps_no_game(moves, error, message):
    start = Connect4().after_moves([0] * 6)
    batch = Batch(start, 3)
    with pytest.raises(error, match=message):
        batch.step(moves)
    assert batch.states() == [start] * 3
    assert_same(batch.observe()[0][0], observation_of(start))


class Variant(HexState):
    def legal_moves(self):
        return super().legal_moves()[:1]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((Connect4(), 0), ValueError, "size must be from 1 to"),
        ((HexState(26), 10**6), ValueError, "size must be from 1 to 794187"),
        ((Connect4(), 2.0), TypeError, "size must be an integer"),
        ((Connect4(), 2, 0, 0), ValueError, "threads must be from 1"),
        ((HexState(1).after(0), 2), GameOverError, "player 1 has won"),
        ((Variant(3), 2), TypeError, "Batch needs linkstone's own rules"),
        ((Connect4, 2), TypeError, "Batch needs linkstone's own rules"),
    ],
)
def test_bad_settings_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        Batch(*arguments)


def test_only_the_environments_need_the_extra():
    script = """
import sys
sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
from linkstone import Connect4, kaggle, rl
rl.Batch(Connect4(), 2).observe()
rl.gym_env(Connect4())
"""
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.endswith("gym_env needs gymnasium: pip install gymnasium pettingzoo\n")
