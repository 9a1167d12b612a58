"""The questions are fair, the hidden ones are hidden, and a margin is as wide as it says."""

import functools
import random
import statistics

import pytest
from grading_helpers import command, rubric
from linkstone import Connect4, GameBoard, HexState, grade
from linkstone._grading.default_parts import BY_GAMES, BY_POSITIONS, scheme_for
from linkstone._grading.exam import Exam
from linkstone._grading.margins import capped_variance, variance_of_mean
from linkstone._grading.puzzles import PuzzleSource
from linkstone._grading.rubric import read_rubric
from python_games import Nim, NoCentre, first

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def after(start, moves):
    return functools.reduce(lambda state, move: state.after(move), moves, start)


def value(state, depth, alpha=-1, beta=1):
    """1, 0 or -1 for the player to move, by plain search. What lies deeper counts as a draw."""
    if state.is_over or depth == 0:
        return -1 if state.won_by else 0
    for move in state.legal_moves():
        alpha = max(alpha, -value(state.after(move), depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def best_moves(state, depth):
    values = {move: -value(state.after(move), depth - 1) for move in state.legal_moves()}
    return tuple(move for move in values if values[move] == max(values.values()))


@pytest.mark.parametrize("topic", ["Win at once", "Stop a win", "Endgame"])
@pytest.mark.parametrize("start", [GameBoard(3, 4, 3), HexState(3, swap=True), NoCentre(3, 4, 3)])
def test_a_move_is_wrong_just_where_it_changes_the_result(start, topic):
    puzzles = PuzzleSource(start, 1).draw(topic, 4)
    assert puzzles or (isinstance(start, NoCentre), topic) == (True, "Endgame")
    for moves, right in puzzles:
        state = after(start, moves)
        assert right == best_moves(state, 99)
        assert 2 * len(right) <= len(state.legal_moves())


@pytest.mark.parametrize("topic", ["Win at once", "Stop a win"])
@pytest.mark.parametrize("start", [Connect4(), NoCentre(), GameBoard(30, 9)])
def test_a_search_that_is_in_no_hurry_to_win_gets_every_threat_right(start, topic):
    puzzles = PuzzleSource(start, 0).draw(topic, 8)
    assert len(puzzles) == 8
    for moves, right in puzzles:
        assert set(best_moves(after(start, moves), 4)) <= set(right)


def test_a_game_in_python_is_asked_only_what_matters():
    assert PuzzleSource(Nim(9), 0).draw("Win at once", 1)[0].right == ("two",)
    assert PuzzleSource(Nim(9), 0).draw("Easy", 1) == []


@pytest.mark.parametrize(("topic", "depth"), [("Medium", 3), ("Hard", 5)])
def test_a_grade_needs_the_depth_that_the_manual_says(topic, depth):
    puzzles = PuzzleSource(Connect4(), 2).draw(topic, 6)
    assert len(puzzles) == 6
    for moves, right in puzzles:
        state = after(Connect4(), moves)
        assert set(best_moves(state, depth)) <= set(right)
        assert not set(best_moves(state, depth - 2)) <= set(right)


def test_a_topic_depends_on_the_seed_alone():
    source = PuzzleSource(HexState(7), 5)
    source.draw("Medium", 3)
    easy = source.draw("Easy", 3)
    assert easy == PuzzleSource(HexState(7), 5).draw("Easy", 3)
    assert easy != PuzzleSource(HexState(7), 6).draw("Easy", 3)


def test_positions_carry_the_default_mark_where_they_can_be_graded():
    assert scheme_for(Connect4()) is scheme_for(HexState(7)) is BY_POSITIONS
    assert scheme_for(HexState(4)) is scheme_for(HexState(19)) is scheme_for(Nim()) is BY_GAMES


def starts_of(start, *parts, **options):
    rules = read_rubric(rubric(*parts, **options))
    return [section.starts() for section in Exam(start, rules, rules.under({})).sections]


@pytest.mark.parametrize(
    ("start", "part"),
    [
        (Connect4(), {"kind": "games", "opponents": "random"}),
        (Connect4(), {"kind": "games", "opponents": "random", "games": 100, "seed": 1}),
        (HexState(3, swap=True), {"kind": "games", "opponents": "random", "games": 20}),
        (Connect4(), {"kind": "positions", "topic": "easy", "positions": 5, "seed": 1}),
        (Connect4(), {"kind": "positions", "ply": 4, "seed": 1}),
        (GameBoard(4, 4), {"kind": "speed", "seconds": 1, "positions": 50}),
    ],
)
def test_a_hidden_part_shares_no_position_with_a_visible_one(start, part):
    hidden, visible = starts_of(start, part | {"hidden": True}, part)
    assert len(hidden) == len(visible)
    assert [visible] == starts_of(start, part)
    boards = [after(start, moves).grid() for moves in visible]
    for grid in (after(start, moves).grid() for moves in hidden):
        turned = grid[::-1] if isinstance(start, HexState) else grid
        assert grid not in boards
        assert [row[::-1] for row in turned] not in boards


def test_a_hidden_part_sets_no_opening_where_the_teacher_wants_none():
    part = {"kind": "games", "opponents": "random", "games": 2}
    assert starts_of(Connect4(), part, part | {"hidden": True}, opening_plies=0) == [[(), ()]] * 2


@pytest.mark.parametrize("parts", [[(0.3, 20)], [(0.9, 10), (0.5, 10)], [(1, 66), (0.1, 66)]])
def test_a_margin_covers_the_true_mark_about_19_times_in_20(parts):
    rng, truth, covered = random.Random(0), sum(chance for chance, _ in parts), []
    for _ in range(2000):
        drawn = [[rng.random() < chance for _ in range(count)] for chance, count in parts]
        error = abs(sum(map(statistics.fmean, drawn)) - truth)
        covered.append(error <= 1.96 * sum(map(variance_of_mean, drawn)) ** 0.5)
    assert 0.92 < statistics.fmean(covered) < 0.985


def test_only_what_the_seed_draws_has_a_margin():
    part = {"kind": "positions", "topic": "stop a win", "positions": 2}
    assert grade(Connect4(), first, rubric=rubric(part)).margin > 0
    assert grade(Connect4(), first, rubric=rubric(part | {"seed": 1})).margin == 0
    assert capped_variance(0.95, 0.01**2, full_at=0.8) == 0
    assert capped_variance(0.4, 0.01, full_at=0.5) == pytest.approx(0.04)


def table_of(printed):
    rows = (line.rsplit(maxsplit=4) for line in printed.splitlines())
    return {row[0]: row[1:] for row in rows if len(row) == 5}


def test_calibrate_shows_what_a_rubric_pays(tmp_path):
    (tmp_path / "mine.py").write_text("def bot(state):\n    return state.legal_moves()[0]")
    (tmp_path / "cheat.py").write_text("from linkstone import *\nbot = lambda s: solve(s).move")
    block = {"kind": "positions", "topic": "stop a win", "positions": 4}
    path = rubric(block, block | {"topic": "medium"}, {"kind": "manual"})
    rows = table_of(command(f"calibrate mine.py cheat.py --rubric {path} --seeds 2 --seed 7"))
    marks = [grade(Connect4(), "mine.py", rubric=path, seed=seed).score for seed in (7, 8)]
    figures = statistics.mean(marks), min(marks), max(marks), 1.96 * statistics.stdev(marks)
    assert rows["first move"] == rows["yours: mine"] == [f"{x:.1f}" for x in figures]
    assert rows["yours: cheat"][0] == "0.0"
    assert rows["alpha-beta, depth 3"] == rows["expert"] == ["20.0", "20.0", "20.0", "0.0"]
    assert rows["A"][:3] == ["10.0", "10.0", "10.0"]
    assert float(rows["B"][1]) < 5
    assert rows["C"] == ["10.0", "-", "-", "-"]


def test_calibrate_plays_games_by_a_teachers_rules(tmp_path):
    rules = "from linkstone import GameBoard\nclass Game(GameBoard):\n    def legal_moves(self):\n"
    rules += "        return super().legal_moves()[::-1]\nstart = Game(3, 4, 3)"
    (tmp_path / "rules.py").write_text(rules)
    path = rubric({"kind": "games", "opponents": "random", "games": 2}, start="rules.py")
    rows = table_of(command(f"calibrate --rubric {path} --seeds 2"))
    assert float(rows["MCTS, 300 simulations"][0]) > 5


@pytest.mark.parametrize(
    ("words", "message"),
    [("--seeds 1", "seeds"), ("gone.py", "gone.py"), ("bad.py", "'yours: bad' cannot load")],
)
def test_calibrate_refuses_bad_usage(words, message, tmp_path):
    (tmp_path / "bad.py").write_text("1 / 0")
    path = rubric({"kind": "speed", "seconds": 1, "positions": 1})
    assert message in command(f"calibrate --rubric {path} {words}", status=2)
