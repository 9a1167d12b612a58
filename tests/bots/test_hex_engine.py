import csv
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from linkstone import (
    Connect4,
    ExpertBot,
    HexState,
    MctsBot,
    Record,
    Solver,
    analyze,
    play,
    review,
    solve,
)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_the_public_positions(shared_data):
    solver = Solver()
    for row in rows(shared_data / "hex-positions.tsv"):
        state = HexState(int(row["size"])).after_moves(row["moves"])
        solution = solver.solve(state)
        assert solution.won_by == int(row["won_by"]), row
        assert solver.solve(state.after(solution.move)).won_by == solution.won_by, row


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, pytest.param(7, marks=pytest.mark.slow)])
def test_the_public_openings(shared_data, size):
    (row,) = (row for row in rows(shared_data / "hex-openings.tsv") if int(row["size"]) == size)
    start = HexState(size)
    winning = [move for move, solution in analyze(start).items() if solution.won_by == 1]
    assert " ".join(map(start.move_name, winning)) == row["winning_first_moves"]


def test_a_solution_has_a_score_of_one_and_no_length():
    won, lost = solve(HexState(3)), solve(HexState(3).after("b2"))
    assert (won.won_by, won.score, won.plies) == (1, 1, None)
    assert (lost.won_by, lost.score, lost.plies) == (1, -1, None)
    assert lost.move in lost.state.legal_moves()
    assert Solver().score(HexState(1)) == 1


def test_a_finished_game_has_no_move():
    state = HexState(3).after_moves("a3 b3 c3 a2 b2 c2 c1 b1 a1")
    assert (solve(state).won_by, solve(state).move, analyze(state)) == (1, None, {})


def test_the_swap_rule_gives_the_game_to_player_2():
    assert solve(HexState(1, swap=True)).won_by == 1
    assert {s.won_by for s in analyze(HexState(26, swap=True)).values()} == {2}
    start = HexState(4, swap=True)
    swapped = [m for m in range(16) if solve(start.after(m)).move == 16]
    assert [start.move_name(move) for move in swapped] == ["a1", "b2", "c3", "d4"]
    assert analyze(start.after("b1"))[16].won_by == 1


def test_one_solver_serves_several_games_and_sizes():
    solver = Solver(memory_mb=1, threads=2)
    states = [HexState(4).after("b1"), Connect4(), HexState(5).after("b1"), HexState(4).after("a1")]
    assert [solver.solve(state).won_by for state in states] == [2, 1, 2, 1]


def test_the_solver_times_out_rather_than_guess():
    with pytest.raises(TimeoutError):
        solve(HexState(11), seconds=0.02)


def test_the_expert_reports_its_search():
    state = HexState(11).after("f6")
    search = ExpertBot(nodes=2_000, seed=0).search(state, tree=True)
    assert -1 < search.value < 1
    assert search.moves[search.move] > max(search.moves.values()) // 4
    assert search.line[0] == search.move
    assert state.after_moves(search.line).ply == 1 + len(search.line)
    assert search.move in [child.move for child in search.tree.children]


def test_the_expert_is_perfect_on_a_small_board():
    expert, rng = ExpertBot(nodes=10**6), random.Random(0)

    def careless(state):
        return rng.choice(state.legal_moves())

    assert play(HexState(5), [expert, expert]).won_by == 1
    assert play(HexState(5, swap=True), [expert, expert]).won_by == 2
    assert all(play(HexState(5).after("e1"), [careless, expert]).won_by == 2 for _ in range(5))


def test_the_expert_beats_plain_mcts_from_the_second_seat():
    assert play(HexState(9), [MctsBot(300, seed=0), ExpertBot(nodes=500, seed=0)]).won_by == 2


@pytest.mark.parametrize("size", [1, 2, 12, 26])
def test_the_expert_finishes_a_game_on_any_board(size):
    record = play(HexState(size, swap=True), [ExpertBot(0.002), "random"])
    assert record.reason == "win"


def test_threads_share_a_pickled_expert():
    expert = pickle.loads(pickle.dumps(ExpertBot(0.03, threads=2)))
    states = [HexState(size).after("b2") for size in (7, 9, 11, 13)]
    with ThreadPoolExecutor(4) as pool:
        moves = list(pool.map(expert, states))
    assert all(move in state.legal_moves() for move, state in zip(moves, states, strict=True))


def test_review_proves_the_mistakes_on_a_small_board():
    record = play(HexState(4, swap=True), [MctsBot(5, seed=1), MctsBot(5, seed=2)])
    winners = [solve(state).won_by for state in record.states()]
    reviewed = review(record, seconds=10)
    assert reviewed.mistakes == [
        i for i in range(len(record.moves)) if winners[i] != winners[i + 1]
    ]
    assert reviewed.mistakes
    assert all(move.proved for move in reviewed.moves)


def test_review_estimates_on_a_large_board():
    reviewed = review(Record(HexState(11), [60, 10]), seconds=0.02)
    assert [move.proved for move in reviewed.moves] == [False, False]
    assert all(-1 < move.value < 1 for move in reviewed.moves)
