"""`balanced_openings` and `solved_positions`, against plain minimax and the boards themselves."""

import functools
import runpy
from collections import Counter
from pathlib import Path

import pytest
from linkstone import (
    Connect4,
    ExpertBot,
    GameBoard,
    HexState,
    balanced_openings,
    solve,
    solved_positions,
)
from python_games import Nim, NoCentre

TicTacToe = runpy.run_path(str(Path(__file__).parents[2] / "examples/tic_tac_toe.py"))["TicTacToe"]


def after(state, moves):
    return functools.reduce(lambda state, move: state.after(move), moves, state)


def minimax(state, memo):
    """Return the winner with perfect play."""
    if state.is_over:
        return state.won_by
    key = getattr(state, "key", state)
    if key not in memo:
        winners = {minimax(state.after(move), memo) for move in state.legal_moves()}
        memo[key] = next(w for w in (state.to_move, None, 3 - state.to_move) if w in winners)
    return memo[key]


def shape_of(state):
    """Return the board and its mirror image, as one value."""
    grid = state.grid()
    mirrored = [row[::-1] for row in (grid[::-1] if isinstance(state, HexState) else grid)]
    return frozenset(map(str, (grid, mirrored)))


def test_connect_four_openings_are_distinct_proved_draws():
    states = [after(Connect4(), moves) for moves in balanced_openings(Connect4(), 1000)]
    assert len(set(map(shape_of, states))) == 1000
    assert {solve(state).won_by for state in states} == {None}


def test_openings_are_as_long_as_the_count_needs():
    lengths = [max(map(len, balanced_openings(Connect4(), count))) for count in (10, 100, 1000)]
    assert lengths[0] <= 4
    assert lengths[0] < lengths[1] < lengths[2] <= 8


@pytest.mark.parametrize(
    "start",
    [GameBoard(8, 9), HexState(5).after("a1"), Connect4().after(0), GameBoard(4, 5)],
    ids=repr,
)
def test_openings_follow_from_the_seed_and_differ_up_to_symmetry(start):
    openings = balanced_openings(start, 12, seed=1)
    assert openings == balanced_openings(start, 12, seed=1) != balanced_openings(start, 12, seed=2)
    states = [after(start, moves) for moves in openings]
    assert len(set(map(shape_of, states))) == 12
    assert not any(state.is_over or state.winning_moves(state.to_move) for state in states)


@pytest.mark.needs_speed
def test_a_deeper_search_finds_hex_openings_even():
    expert = ExpertBot(nodes=200, seed=1)
    openings = balanced_openings(HexState(9), 20)
    assert max(abs(expert.search(after(HexState(9), moves)).value) for moves in openings) < 0.4


@pytest.mark.parametrize("start", [HexState(4), HexState(5), GameBoard(4, 4, 3)], ids=repr)
def test_without_draws_each_player_wins_half_of_the_openings(start):
    winners = Counter(solve(after(start, moves)).won_by for moves in balanced_openings(start, 30))
    assert abs(winners[1] - winners[2]) <= 2


def test_the_swap_is_left_to_the_bots_while_first_moves_last():
    start = HexState(5, swap=True)
    openings = balanced_openings(start, 20)
    assert all(25 in after(start, moves).legal_moves() for moves in openings[:13])
    assert all(len(moves) > 1 for moves in openings[13:])
    assert len({shape_of(after(start, moves)) for moves in openings}) == 20
    assert balanced_openings(start.after("b2"), 1) == [()]


def test_openings_of_a_small_python_game_are_draws():
    memo, states = {}, [after(TicTacToe(), m) for m in balanced_openings(TicTacToe(), 60)]
    assert len(set(states)) == 60
    assert {minimax(state, memo) for state in states} == {None}


def test_a_variant_keeps_its_own_rules():
    assert not any(3 in moves for moves in balanced_openings(NoCentre(3, 5, 3), 10))
    assert not any(3 in right for _, right in solved_positions(NoCentre(), 3, 28))


@pytest.mark.parametrize(
    ("start", "ply"), [(GameBoard(4, 4), 7), (HexState(3), 2), (TicTacToe(), 3), (TicTacToe(), 4)]
)
def test_right_moves_are_those_that_minimax_allows(start, ply):
    memo, positions = {}, solved_positions(start, 10, ply, seed=3)
    assert positions == solved_positions(start, 10, ply, seed=3)
    assert len({getattr(state, "key", state) for state, _ in positions}) == 10
    for state, right in positions:
        legal, winner = state.legal_moves(), minimax(state, memo)
        assert right == tuple(m for m in legal if minimax(state.after(m), memo) == winner)
        assert 0 < len(right) < len(legal)
        assert getattr(state, "ply", ply) == ply


def test_nim_is_won_by_leaving_a_multiple_of_three():
    positions = solved_positions(Nim(60), 3, 4)
    assert len({len(state.pile) for state, _ in positions}) == 3
    assert all([len(s.after(m).pile) % 3 for m in right] == [0] for s, right in positions)


def test_guessing_does_not_pay_where_positions_are_plenty():
    for state, right in solved_positions(HexState(5), 20, 6):
        assert 2 * len(right) <= len(state.legal_moves())


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: balanced_openings(HexState(2), 50), ValueError, "only . balanced openings"),
        (lambda: balanced_openings(GameBoard(tokens="XOY"), 1), ValueError, "2 players, not 3"),
        (lambda: balanced_openings(HexState(1).after(0), 1), ValueError, "already over"),
        (lambda: balanced_openings(Connect4, 1), TypeError, "not a class"),
        (lambda: balanced_openings(Connect4(), True), TypeError, "count"),
        (lambda: balanced_openings(Connect4(), 10**9), ValueError, "count"),
        (lambda: solved_positions(Connect4(), 2, 0), ValueError, "only 1 positions"),
        (lambda: solved_positions(HexState(3), 1, 20), ValueError, "only 0 positions"),
        (lambda: solved_positions(Connect4(), 1, -1), ValueError, "ply"),
        (lambda: solved_positions(Nim(500), 1, 2), ValueError, "too hard to solve"),
    ],
)
def test_what_cannot_be_given_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call()
