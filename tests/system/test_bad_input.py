"""Every public call of the states and the textbook bots, with whatever a user might pass."""

import inspect

import models
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from linkstone import (
    AlphaBetaBot,
    BoardPosition,
    Connect4,
    GameBoard,
    GameBoardMem,
    HexState,
    MctsBot,
    RandomBot,
)

DOCUMENTED_ERRORS = (TypeError, ValueError, IndexError)
NOT_INTEGERS = [True, np.True_, 1.0, np.float64(2), float("nan"), "3", b"3", 1j, object()]
HUGE = [2**31, 2**63, 2**64, 2**127, 10**400, -(2**63) - 1, -(10**50)]

scalars = st.one_of(
    st.integers(-2, 12),
    st.sampled_from([*HUGE, *NOT_INTEGERS, None, np.int8(3), np.uint64(2**63), float("inf")]),
    st.sampled_from(["X", "O", "a1", "swap", "3 3", "", "\ud800", "XO"]),
    st.text(max_size=4),
)
values = st.one_of(
    scalars,
    st.tuples(scalars, scalars),
    st.builds(BoardPosition, st.integers(), st.integers(-1, 7)),
    st.lists(scalars, max_size=4),
    st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=3, max_size=3),
)

STATES = {
    "Connect4": lambda: Connect4().after_moves("0 0 0 0 0 0 3"),
    "GameBoard": lambda: GameBoard(3, 4, 3, "XOZ").after_moves("0 0 0"),
    "GameBoardMem": lambda: GameBoardMem().after(3),
    "LevelBoard": lambda: models.LevelBoard(1).after(3),
    "HexState": lambda: HexState(3, swap=True).after("a1"),
}


def methods_with_arguments(state):
    names = [name for name in dir(state) if name.islower() and not name.startswith("_")]
    methods = [name for name in names if callable(getattr(state, name))]
    return [name for name in methods if inspect.signature(getattr(state, name)).parameters]


def draw_arguments(data, function):
    parameters = inspect.signature(function).parameters.values()
    positional = [p for p in parameters if p.kind is not p.KEYWORD_ONLY]
    required = sum(p.default is p.empty for p in positional)
    return data.draw(st.lists(values, min_size=required, max_size=len(positional)))


@pytest.mark.parametrize(
    ("kind", "method"),
    [
        (kind, method)
        for kind, make in STATES.items()
        for method in [*methods_with_arguments(make()), "__getitem__", "_restore"]
    ],
)
@settings(max_examples=25)
@given(data=st.data())
def test_a_call_on_a_state_works_or_changes_nothing(kind, method, data):
    state = STATES[kind]()
    try:
        getattr(state, method)(*draw_arguments(data, getattr(state, method)))
    except DOCUMENTED_ERRORS as error:
        assert str(error)  # noqa: PT017
    else:
        if method in ("place_token", "play_at"):
            return
    assert state == STATES[kind]()


@pytest.mark.parametrize(
    "kind",
    [Connect4, GameBoard, GameBoardMem, HexState, BoardPosition, RandomBot, AlphaBetaBot, MctsBot],
)
@settings(max_examples=100)
@given(data=st.data())
def test_a_constructor_gives_a_sound_object_or_a_documented_error(kind, data):
    try:
        made = kind(*draw_arguments(data, kind))
    except (TypeError, ValueError):
        return
    if callable(made):
        assert made(GameBoard(3, 3, 3), seconds=0.001) in (0, 1, 2)
    else:
        assert made == made.__reduce__()[0](*made.__reduce__()[1])


@pytest.mark.parametrize("bot", [RandomBot(), AlphaBetaBot(), MctsBot()], ids=repr)
@given(state=values)
def test_a_bot_refuses_what_is_no_game(bot, state):
    with pytest.raises(TypeError, match="must be a game state with to_move"):
        bot(state)


# Each integer argument, and the error for a value out of its range.
INTEGER_ARGUMENTS = {
    "rows": (GameBoard, ValueError),
    "columns": (lambda n: GameBoardMem(columns=n), ValueError),
    "num_to_win": (lambda n: GameBoard(num_to_win=n), ValueError),
    "size": (HexState, ValueError),
    "x_bits": (Connect4, ValueError),
    "height": (lambda n: Connect4(0, 0, [n] * 7), ValueError),
    "cell": (lambda n: HexState.from_grid([[n]]), ValueError),
    "to_move": (lambda n: HexState.from_grid([[0]], to_move=n), ValueError),
    "after": (Connect4().after, ValueError),
    "after_moves": (lambda n: GameBoard().after_moves([n]), ValueError),
    "first_column": (lambda n: Connect4().after_moves("1", n), ValueError),
    "play": (Connect4().play, ValueError),
    "place_token": (lambda n: GameBoard().place_token("X", n), ValueError),
    "move_name": (HexState(3).move_name, ValueError),
    "winning_moves": (Connect4().winning_moves, ValueError),
    "line_counts": (GameBoard().line_counts, ValueError),
    "distance": (HexState(3).distance, ValueError),
    "playout": (Connect4().playout, ValueError),
    "depth": (AlphaBetaBot, ValueError),
    "simulations": (MctsBot, ValueError),
    "seed": (RandomBot, ValueError),
    "column_mask": (Connect4.column_mask, IndexError),
    "check_if_free": (GameBoard().check_if_free, IndexError),
    "whats_at_pos": (lambda n: GameBoard().whats_at_pos((n, 0)), IndexError),
    "get_position": (lambda n: HexState(3).get_position(0, n), IndexError),
}


@pytest.mark.parametrize("argument", INTEGER_ARGUMENTS)
def test_integer_arguments_follow_the_conventions(argument):
    call, out_of_range = INTEGER_ARGUMENTS[argument]
    for value in NOT_INTEGERS:
        with pytest.raises(TypeError, match="must be an integer, not") as refusal:
            call(value)
        assert not str(refusal.value).startswith("the value")
    for value in (-1, 2**64, 10**5000, -(10**50)):
        with pytest.raises(out_of_range):
            call(value)


@pytest.mark.parametrize(
    "call",
    [
        lambda flag: HexState(3, swap=flag),
        lambda flag: Connect4().play(0, flag),
        lambda flag: AlphaBetaBot(prune=flag),
        lambda flag: RandomBot().search(Connect4(), tree=flag),
    ],
)
def test_a_flag_is_no_integer(call):
    call(np.True_)
    with pytest.raises(TypeError, match=r"^(swap|is_x|prune|tree) must be True or False, not 1"):
        call(1)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), 10**400])
def test_a_time_limit_is_positive_and_finite(seconds):
    with pytest.raises(ValueError, match="seconds must be above 0"):
        MctsBot(seconds=seconds)
    with pytest.raises(ValueError, match="seconds must be above 0"):
        RandomBot()(Connect4(), seconds)


def test_endless_input_is_refused():
    with pytest.raises(ValueError, match="is full"):
        Connect4().after_moves(iter(int, 1))
    with pytest.raises(ValueError, match="at most 100"):
        HexState.from_grid([iter(int, 1)])


def test_a_failed_second_init_changes_nothing():
    board = GameBoard().after(3)
    with pytest.raises(ValueError, match="rows"):
        board.__init__(1)
    assert board == GameBoard().after(3)
