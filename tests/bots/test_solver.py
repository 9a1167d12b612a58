"""The solver on drop games. `src/experts/drop/tests.rs` checks each of its paths and bounds."""

import _thread
import copy
import csv
import functools
import pickle
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from linkstone import Connect4, ExpertBot, GameBoard, GameBoardMem, Solver, analyze, solve
from models import DropModel, LevelBoard, winner

SETS = ["L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3"]
# Far beyond any solver.
HOPELESS = GameBoard(10, 10, 5)


def after(moves):
    return Connect4().after_moves(moves, first_column=1)


def pons_cases(shared_data, name, count):
    lines = (shared_data / "pons" / f"Test_{name}").read_text().splitlines()[:count]
    assert len(lines) == count
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


def check_scores(solver, cases):
    assert [(moves, solver.score(after(moves))) for moves, _ in cases] == cases


@pytest.mark.parametrize(
    ("name", "count"), [*zip(SETS, [1000, 1000, 300, 1000, 200, 400], strict=True)]
)
def test_pons_positions_with_the_book(shared_data, name, count):
    check_scores(Solver(), pons_cases(shared_data, name, count))


@pytest.mark.parametrize("settings", [{}, {"threads": 2}, {"memory_mb": 1}], ids=str)
def test_pons_positions_without_the_book(shared_data, settings):
    solver = Solver(book=False, **settings)
    for name, count in zip(SETS, [300, 300, 100, 300, 10, 1], strict=True):
        check_scores(solver, pons_cases(shared_data, name, count))


@pytest.mark.slow
@pytest.mark.parametrize("book", [True, False])
@pytest.mark.parametrize("name", SETS)
def test_all_pons_positions(shared_data, name, book):
    count = 100 if (name, book) == ("L1_R3", False) else 1000
    check_scores(Solver(book=book), pons_cases(shared_data, name, count))


@pytest.mark.parametrize(
    "cells",
    [range(29), pytest.param(range(29, 37), marks=pytest.mark.slow)],
    ids=["small", "large"],
)
def test_the_values_of_whole_boards(shared_data, cells):
    solver = Solver()
    with (shared_data / "board-values.csv").open() as file:
        rows = [
            [int(field) if field else None for field in row] for row in list(csv.reader(file))[1:]
        ]
    boards = [row for row in rows if row[0] * row[1] in cells]
    assert len(boards) >= 7
    for rows, columns, won_by, plies in boards:
        solution = solver.solve(GameBoard(rows, columns))
        assert (solution.won_by, solution.plies) == (won_by, plies), (rows, columns)


def random_position(start, plies, rng):
    while True:
        state = start
        while state.ply < plies and not state.is_over:
            state = state.after(rng.choice(state.legal_moves()))
        if not state.is_over:
            return state


@pytest.mark.parametrize(
    ("plies", "count"),
    [(range(10, 14), 40), pytest.param(range(4, 14), 500, marks=pytest.mark.slow)],
    ids=["few", "many"],
)
def test_the_book_agrees_with_search(plies, count):
    rng, searcher = random.Random(count), Solver(book=False)
    for _ in range(count):
        state = random_position(Connect4(), rng.choice(plies), rng)
        assert Solver().score(state) == searcher.score(state), state


@pytest.mark.parametrize(("moves", "score"), [("226744515337", 7), ("475772722323", 4)])
def test_values_that_other_books_have_wrong(moves, score):
    assert Solver().score(after(moves)) == Solver(book=False).score(after(moves)) == score


def test_only_a_solver_with_the_book_knows_openings_at_once():
    state = after("44444326")
    assert solve(state).nodes == 0
    assert Solver(book=False).solve(state).nodes > 1000


def model_scores(state):
    """Each move's score, by minimax on a model that shares no code with the engine."""
    model = DropModel(*state.shape, state.num_to_win, 2)
    model.grid = [list(row) for row in state.grid()]
    ceiling = (model.rows * model.columns + 1) // 2 + 1

    @functools.cache
    def scores(_grid):
        found, player = {}, model.to_move
        for move, (row, column) in model.free_cells().items():
            model.grid[row][column] = player
            if winner(model):
                found[move] = ceiling - sum(row.count(player) for row in model.grid)
            else:
                found[move] = -max(scores(str(model.grid)).values(), default=0)
            model.grid[row][column] = 0
        return found

    return scores(str(model.grid))


@pytest.mark.parametrize(
    "start",
    [
        GameBoard(3, 3, 3),
        GameBoard(5, 5),
        GameBoardMem(4, 5, 5, "ab"),
        GameBoard(9, 9, 7),
        GameBoard(11, 12, 8),
    ],
    ids=lambda start: f"{start.shape}",
)
def test_scores_follow_the_convention_on_any_board(start):
    rng = random.Random(0)
    for empties in (5, 6, 7):
        state = random_position(start, start.shape[0] * start.shape[1] - empties, rng)
        expected = model_scores(state)
        assert [(move, each.score) for move, each in analyze(state).items()] == [*expected.items()]
        assert solve(state).score == expected[solve(state).move] == max(expected.values())


def test_perfect_play_lasts_as_long_as_it_says():
    state = Connect4()
    for plies in range(41, 0, -1):
        solution = solve(state)
        assert (solution.won_by, solution.plies, solution.state) == (1, plies, state)
        state = state.after(solution.move)
    assert state.won_by == 1


def test_an_endgame_and_a_short_win_on_the_largest_board():
    # Pairs of columns, alternating by row, leave no run longer than two in any direction.
    grid = [[(row + column // 2) % 2 + 1 for column in range(100)] for row in range(100)]
    for row in range(94, 100):
        grid[row][40:43] = [0, 0, 0]
    endgame = solve(GameBoard.from_grid(grid, num_to_win=8))
    assert (endgame.won_by, endgame.plies) == (None, 18)
    opening = solve(GameBoard(100, 100).after_moves([50, 50, 51, 51]))
    assert (opening.won_by, opening.move, opening.plies, opening.score) == (1, 49, 3, 4997)


@pytest.mark.parametrize(
    ("state", "won_by", "score"),
    [
        (Connect4().after_moves("0 1 0 1 0 1 0"), 1, -18),
        (Connect4().after_moves("100020305461234566543216543211234566543210", 0), 2, -1),
        (GameBoard.from_grid(["XOX", "XOX", "OXO"], num_to_win=3), None, 0),
        # Both have a line, and the winner is the one to move.
        (GameBoard.from_grid(["XXX", "OOO", "   "], num_to_win=3), 1, 3),
    ],
)
def test_a_finished_game_has_a_result_and_no_move(state, won_by, score):
    solution = solve(state)
    assert (solution.won_by, solution.move, solution.plies) == (won_by, None, 0)
    assert solution.score == Solver().score(state) == score
    assert analyze(state) == {}


def test_positions_that_play_cannot_reach():
    state = Connect4()
    for column in (1, 2, 3):
        state = state.play(column, is_x=True)
    solution = solve(state)
    assert (state.to_move, solution.won_by, solution.plies) == (2, 1, 2)
    # Twelve tokens, six of each, but every column starts with the second player's.
    buried = GameBoard.from_grid(["OO  OO ", "XX  XX ", "OX  XO ", *[" " * 7] * 3])
    assert solve(buried).nodes > 0
    assert analyze(buried) == Solver(book=False).analyze(buried)


def nearly_full(empty_cells, rng):
    """A 12 by 12 game that nobody has won or can win at once."""
    while True:
        state = GameBoard(12, 12, 6)
        while state.ply < 144 - empty_cells:
            moves = rng.sample(state.legal_moves(), len(state.legal_moves()))
            later = (after for after in map(state.after, moves) if not after.is_over)
            if not (state := next((s for s in later if not s.winning_moves(s.to_move)), None)):
                break
        else:
            return state


def test_the_table_is_kept_on_a_board_too_large_for_a_bitboard():
    solver, rng = Solver(), random.Random(0)
    states = (nearly_full(22, rng) for _ in range(50))
    state = next(state for state in states if Solver().solve(state).nodes > 2000)
    first, second = solver.solve(state), solver.solve(state)
    assert (second.score, second.move) == (first.score, first.move)
    assert second.nodes < first.nodes / 20
    following = state.after(first.move)
    assert solver.solve(following).nodes < Solver().solve(following).nodes


def test_a_kept_table_changes_no_score_on_a_large_board():
    solver, rng = Solver(), random.Random(1)
    for _ in range(8):
        start = nearly_full(14, rng)
        # Positions after the first, beside each other, and before it.
        states = [start.after(move) for move in start.legal_moves()] + [start]
        for _ in range(6):
            state = start
            while not state.is_over:
                states.append(state := state.after(rng.choice(state.legal_moves())))
        assert [solver.score(s) for s in states] == [Solver().score(s) for s in states]


def test_one_solver_serves_many_games_as_fresh_ones_would():
    states = [GameBoard(4, 4, 3), GameBoard(4, 4), GameBoard(4, 5, 3), after("4444433333252")]
    states += [GameBoard(12, 12, 4).after_moves([5, 5, 6, 6]), GameBoard(5, 4, 3), GameBoard(4, 6)]
    solver = Solver(memory_mb=1)
    assert [solver.solve(state) for state in states * 2] == [
        Solver().solve(state) for state in states
    ] * 2


def test_the_table_is_kept_until_it_is_cleared():
    solver, state = Solver(), GameBoard(4, 6)
    nodes = solver.solve(state).nodes
    assert solver.solve(state).nodes < nodes / 10
    solver.clear()
    assert solver.solve(state).nodes == nodes


@pytest.mark.parametrize("method", ["solve", "score", "analyze"])
@pytest.mark.parametrize(
    "state", [Connect4(), HOPELESS, GameBoard(100, 100, 25)], ids=["7x6", "10x10", "100x100"]
)
def test_running_out_of_time_raises(method, state):
    with pytest.raises(TimeoutError):
        getattr(Solver(book=False, threads=2), method)(state, seconds=0.01)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_leaves_the_solver_right(threads):
    solver = Solver(book=False, threads=threads)
    timer = threading.Timer(0.1, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        solver.solve(Connect4())
    for moves in ("44444326", "4444415666"):
        assert solver.score(after(moves)) == solve(after(moves)).score


def test_threads_share_a_solver_and_wait_no_longer_than_their_limit():
    solver, rng = Solver(), random.Random(0)
    states = [random_position(Connect4(), 18, rng) for _ in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solver.solve, states)) == list(map(solve, states))
        busy = pool.submit(solver.solve, HOPELESS, 0.6)
        with pytest.raises(TimeoutError):  # noqa: PT012
            while not busy.done():
                solver.solve(Connect4(), seconds=0.01)
                time.sleep(0.001)
        assert not busy.done()


MEMORY_SCRIPT = """
import contextlib, linkstone
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
before = peak()
huge = linkstone.Solver(memory_mb=2000)
huge.solve(linkstone.GameBoard(4, 4))
print(peak() - before)
solver = linkstone.Solver(memory_mb=4, threads=2, book=False)
for state in linkstone.Connect4(), linkstone.GameBoard(8, 9), linkstone.GameBoard(100, 100):
    with contextlib.suppress(TimeoutError):
        solver.solve(state, seconds=0.4)
print(peak() - before)
"""


@pytest.mark.linux_only("reads /proc")
def test_memory_is_taken_as_needed_and_within_the_limit():
    output = subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT], text=True)
    small_solve, long_solves = map(float, output.split())
    assert small_solve < 8
    assert long_solves < 4 + 20


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"memory_mb": 0}, ValueError, "memory_mb must be from 1 to"),
        ({"memory_mb": 10**30}, ValueError, "memory_mb must be from 1 to"),
        ({"memory_mb": 1.5}, TypeError, "memory_mb must be an integer"),
        ({"threads": -1}, ValueError, "threads must be from 1 to 256"),
        ({"threads": 10**6}, ValueError, "threads must be from 1 to 256"),
        ({"threads": True}, TypeError, "threads must be an integer"),
        ({"book": 1}, TypeError, "book must be True or False"),
    ],
)
def test_bad_settings_are_refused(settings, error, message):
    with pytest.raises(error, match=message):
        Solver(**settings)


def test_what_cannot_be_solved_says_why():
    class Variant(GameBoard):
        def legal_moves(self):
            return super().legal_moves()[:1]

    stranger = GameBoard()
    stranger.placeToken("?", 0)
    for state, error, message in [
        (GameBoard(tokens="XOA"), ValueError, "two players.*has 3"),
        (stranger, ValueError, "tokens="),
        (Variant(), TypeError, "overrides legal_moves"),
        ("4453", TypeError, "must be a Connect4"),
    ]:
        for function in (solve, analyze, Solver().score):
            with pytest.raises(error, match=message):
                function(state)
    with pytest.raises(ValueError, match="seconds must be above 0"):
        solve(Connect4(), seconds=0)


def test_a_solution_keeps_its_own_copy_of_the_state():
    board = LevelBoard("easy").after_moves([3, 3, 4, 4])
    solution = solve(board)
    board.placeToken("X", 0)
    assert (solution.state.ply, solution.state.level) == (4, "easy")


def stored():
    return [Solver(np.int64(8), 2, False), solve(after("4455")), ExpertBot(0.5, 2, seed=3)]


def test_pickles_and_copies_keep_the_settings():
    pinned = pickle.loads((Path(__file__).parents[1] / "fixtures" / "solver-1.pickle").read_bytes())
    for copies in (pinned, pickle.loads(pickle.dumps(stored())), copy.deepcopy(stored())):
        assert list(map(repr, copies)) == [
            "Solver(memory_mb=8, threads=2, book=False)",
            "<Solution won_by=1 move=2 plies=3 score=18>",
            "ExpertBot(seconds=0.5, threads=2, seed=3)",
        ]
        assert {copies[1]} == {solve(copies[1].state)}
    for value in stored():
        restore, (version, data) = value.__reduce__()
        with pytest.raises(ValueError, match="newer"):
            restore(version + 1, data)


def test_the_second_players_score_on_an_odd_count_of_cells():
    # Player 2 wins with a third token: (15 + 1) // 2 + 1 - 3. Pons's formula gives 5.
    assert solve(GameBoard(3, 5, 3).after_moves("0 2 0 3 2")).score == 6
