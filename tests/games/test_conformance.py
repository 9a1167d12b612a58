"""The bot protocol, on every state."""

import copy
import multiprocessing
import pickle
import random

import linkstone
import models
import numpy as np
import pytest
from linkstone import (
    ColumnFullError,
    Connect4,
    GameBoard,
    GameBoardMem,
    GameOverError,
    HexState,
    InvalidMoveError,
    State,
)

ConnectX = GameBoard | GameBoardMem


@pytest.fixture(params=models.STARTS)
def start(request):
    return models.STARTS[request.param]()


def random_game(start, seed):
    """The states of a random game, and the moves between them."""
    rng = random.Random(seed)
    states, moves = [start], []
    while not states[-1].is_over:
        moves.append(rng.choice(states[-1].legal_moves()))
        states.append(states[-1].after(moves[-1]))
    return states, moves


def some_states(start):
    states, _ = random_game(start, seed=0)
    return [states[0], states[1], states[len(states) // 2], states[-1]]


def test_it_is_a_state(start):
    assert isinstance(start, State)
    assert (start.ply, start.to_move, start.winning_cells()) == (0, 1, ())


def test_random_games_agree_with_the_model(start):
    is_small = start.num_moves < 20
    for seed in range(6 if is_small else 1):
        states, moves = random_game(start, seed)
        model = models.model_of(start)
        for state, move in zip(states, [*moves, None], strict=True):
            won_by = models.winner(model)
            legal = () if won_by else tuple(model.moves())
            assert state.grid() == model.grid
            assert state.ply == np.count_nonzero(model.grid)
            assert (state.to_move, state.won_by) == (model.to_move, won_by)
            assert (state.legal_moves(), state.is_over) == (legal, not legal)
            if start.num_moves < 50 or state is states[-2]:
                check_helpers(state, model, won_by)
            if move is not None:
                model.play(move)
        cells = states[-1].winning_cells()
        assert {states[-1][cell] for cell in cells} == {won_by} - {None}
        assert not won_by or model.is_winning_line(cells)


def check_helpers(state, model, won_by):
    for player in {1, state.num_players, state.to_move}:
        wins = [] if won_by else models.winning_moves(model, player)
        assert list(state.winning_moves(player)) == wins
        if isinstance(state, HexState):
            assert state.distance(player) == model.distance(player)
        elif isinstance(state, Connect4 | ConnectX):
            assert list(state.line_counts(player)) == model.line_counts(player)


def test_after_takes_exactly_the_legal_moves(start):
    for state in random_game(start, seed=1)[0][::3] + some_states(start):
        before = state.copy()
        for move in [*range(-2, state.num_moves + 2), 10**9, 2**64, -(10**99)]:
            if move in state.legal_moves():
                assert state.after(move) == state.after(np.int64(move)) != state
            else:
                with pytest.raises(GameOverError if state.is_over else InvalidMoveError):
                    state.after(move)
        assert state == before


@pytest.mark.parametrize("move", [3.7, 0.0, True, np.True_, None, b"0", np.float32(0)])
def test_a_move_that_is_no_integer_is_a_type_error(start, move):
    with pytest.raises(TypeError, match="must be an integer"):
        start.after(move)


def test_after_moves_takes_sequences_and_text(start):
    states, moves = random_game(start, seed=2)
    names = [start.move_name(move) for move in moves]
    for given in (
        moves,
        iter(moves),
        np.array(moves),
        " ".join(names),
        ",\r\n".join(names).upper(),
    ):
        assert start.after_moves(given) == states[-1]
    assert start.after_moves("") == start
    assert start.after_moves([]) is not start
    with pytest.raises(GameOverError, match=f"move {len(moves) + 1} of"):
        start.after_moves([*moves, moves[0]])


def test_cells_grids_and_arrays_agree(start):
    for state in some_states(start):
        rows, columns = state.shape
        assert [[state[r, c] for c in range(columns)] for r in range(rows)] == state.grid()
        array = np.asarray(state)
        assert (array.dtype, array.tolist()) == (np.int8, state.grid())
        assert np.asarray(state, dtype=float).dtype == float
        array[:] = 99
        assert state[0, 0] != 99
        for cell in [(-1, 0), (0, -1), (rows, 0), (0, columns), (10**30, 0)]:
            with pytest.raises(IndexError, match="off the board"):
                state[cell]


def test_from_grid_is_the_inverse_of_grid(start):
    for state in some_states(start):
        if isinstance(state, HexState):
            rules = {"to_move": state.to_move, "swap": state.swap}
        elif isinstance(state, ConnectX):
            rules = {"num_to_win": state.num_to_win, "tokens": state.tokens}
        else:
            rules = {}
        for grid in (state.grid(), np.asarray(state)):
            rebuilt = type(state).from_grid(grid, **rules)
            assert (type(rebuilt), rebuilt, rebuilt.key) == (type(state), state, state.key)
            assert (rebuilt.won_by, rebuilt.legal_moves()) == (state.won_by, state.legal_moves())


def test_keys_are_equal_exactly_when_positions_are(start):
    states = [state for seed in range(30) for state in random_game(start, seed)[0][:6]]
    seen = {(state.key, str(state.grid()), state.to_move) for state in states}
    assert len({entry[0] for entry in seen}) == len({entry[1:] for entry in seen}) == len(seen)


def test_a_playout_is_a_finished_game_that_a_seed_repeats(start):
    final = start.playout(seed=5)
    assert (final.is_over, type(final), start.ply) == (True, type(start), 0)
    assert final == start.playout(seed=5) == final.playout()
    if start.num_moves > 2:
        assert len({start.playout(seed).key for seed in range(20)}) > 1
        assert len({start.playout().key for _ in range(60)}) > 1


@pytest.mark.parametrize(
    "clone",
    [
        lambda state: state.copy(),
        copy.copy,
        copy.deepcopy,
        lambda state: pickle.loads(pickle.dumps(state)),
        lambda state: pickle.loads(pickle.dumps(state, protocol=0)),
    ],
    ids=["copy()", "copy.copy", "deepcopy", "pickle", "pickle-0"],
)
def test_copies_are_equal_and_independent(start, clone):
    for state in some_states(start):
        twin, grid = clone(state), state.grid()
        assert (type(twin), twin, twin.won_by) == (type(state), state, state.won_by)
        assert getattr(twin, "level", None) == getattr(start, "level", None)
        if isinstance(state, ConnectX | HexState) and not state.is_over:
            move = state.legal_moves()[0]
            if isinstance(state, HexState):
                twin.play_at(state.move_name(move))
            else:
                twin.place_token(state.tokens[state.to_move - 1], move)
            assert (twin, state.grid()) == (state.after(move), grid)


def test_repr_rebuilds_the_state(start):
    names = {**vars(linkstone), **vars(models)}
    for state in some_states(start):
        rebuilt = eval(repr(state), names)
        assert (type(rebuilt), rebuilt) == (type(state), state)


def test_a_state_that_is_kept_never_changes(start):
    # Objects that were let go of are used again, and the moves of Hex are edited from the last.
    kept = [(state, state.grid(), state.legal_moves()) for state in random_game(start, 3)[0][::2]]
    for seed in range(3):
        random_game(start, seed)
    for state, grid, moves in reversed(kept):
        assert (state.grid(), state.legal_moves()) == (grid, moves)


def test_only_the_immutable_state_is_hashable(start):
    if isinstance(start, Connect4):
        assert len({start, start.copy(), start.after(0)}) == 2
    else:
        with pytest.raises(TypeError, match="unhashable"):
            hash(start)


def test_equality_is_by_rules_and_position():
    starts = {name: make() for name, make in models.STARTS.items()}
    equal = {(a, b) for a in starts for b in starts if a < b and starts[a] == starts[b]}
    assert equal == {("board", "mem")}
    assert GameBoard(tokens="OX") != GameBoard() != GameBoard(num_to_win=5)
    assert HexState(3) != HexState(3, swap=True)
    assert HexState(3) != HexState.from_grid(HexState(3).grid(), to_move=2)


def test_every_state_travels_through_a_spawned_process():
    states = [some_states(make())[2] for make in models.STARTS.values()]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(copy.copy, states) == states


@pytest.mark.parametrize("start", [Connect4(), GameBoard()], ids=repr)
class TestColumns:
    def test_a_win_on_the_last_cell_is_a_win(self, start):
        final = start.after_moves("100020305461234566543216543211234566543210", first_column=0)
        assert (final.ply, final.won_by) == (42, 2)

    def test_play_stops_at_a_win(self, start):
        with pytest.raises(GameOverError, match=r"move 8 .* player 1 has won"):
            start.after_moves("0 1 0 1 0 1 0 1")

    def test_columns_may_be_counted_from_one(self, start):
        expected = start.after_moves([3, 3, 4, 6])
        for moves in ("4457", "44 57", "4, 4, 5, 7", [4, 4, 5, 7]):
            assert start.after_moves(moves, first_column=1) == expected
        with pytest.raises(InvalidMoveError, match="no column 0: the columns are 1 to 7"):
            start.after_moves("40", first_column=1)
        with pytest.raises(ColumnFullError, match=r"move 7 .* column 4 is full"):
            start.after_moves("4444444", first_column=1)

    @pytest.mark.parametrize("text", ["4453", "03", "33"])
    def test_digits_that_run_together_are_ambiguous(self, start, text):
        with pytest.raises(ValueError, match=r"ambiguous.*first_column="):
            start.after_moves(text)

    def test_a_word_that_is_no_column_is_named(self, start):
        with pytest.raises(InvalidMoveError, match=r'move 2 .* "é" is not a move'):
            start.after_moves("3 é")


def test_digits_never_run_together_on_a_wide_board():
    wide = GameBoard(6, 12)
    assert wide.after_moves("11") == wide.after(11)
    with pytest.raises(ValueError, match="more than nine columns"):
        wide.after_moves("4453", first_column=1)


def test_a_long_winning_line_is_marked_whole():
    final = GameBoard(8, 9, 5).after_moves("0 0 1 1 2 2 4 4 5 5 3")
    assert final.winning_cells() == tuple((0, column) for column in range(6))
