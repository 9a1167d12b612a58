"""`ExpertBot` in drop games. Its strength at a given time is measured in `benches/expert.py`."""

import _thread
import inspect
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from linkstone import Connect4, ExpertBot, GameBoard, GameOverError, analyze, match, play, solve
from linkstone._submissions.loader import make_seat
from models import STARTS
from patience import AMPLE

DROP_STARTS = [name for name, make in STARTS.items() if hasattr(make(), "num_to_win")]
NODES = 100_000
UNSOLVED = [GameBoard(8, 9), GameBoard(12, 15), GameBoard(100, 100)]


def best_moves(state):
    solutions = analyze(state)
    top = max(solution.score for solution in solutions.values())
    return {move for move, solution in solutions.items() if solution.score == top}


@pytest.mark.parametrize("start", [Connect4(), GameBoard(4, 5)], ids=["7x6", "small"])
def test_every_move_is_perfect_where_the_solver_finishes(start):
    rng, bot = random.Random(0), ExpertBot(AMPLE, seed=0)
    for _ in range(6):
        state = start
        while not state.is_over:
            move = bot(state)
            assert move in best_moves(state), state
            state = state.after(move if rng.random() < 0.7 else rng.choice(state.legal_moves()))


def test_the_seed_chooses_among_equal_moves():
    state = Connect4().after_moves("3 3 4 4")
    choices = [ExpertBot(AMPLE, seed=seed)(state) for seed in range(20)]
    assert set(choices) == best_moves(state) == {2, 5}
    assert choices == [ExpertBot(AMPLE, seed=seed).search(state).move for seed in range(20)]


def test_a_search_reports_the_proved_result_of_each_move():
    search = ExpertBot(AMPLE).search(Connect4())
    assert (search.move, search.value, search.line) == (3, 1, (3,))
    assert search.moves == {0: -1, 1: -1, 2: 0, 3: 1, 4: 0, 5: -1, 6: -1}


def test_a_search_estimates_each_move_where_it_cannot_prove():
    state = GameBoard(8, 9).after_moves([4, 4, 5])
    search = ExpertBot(nodes=NODES).search(state)
    assert list(search.moves) == list(range(9))
    assert -1 < search.value == search.moves[search.move] < 1
    assert search.moves[0] == search.moves[8] == -1
    assert search.line[0] == search.move
    assert state.after_moves(search.line).ply == state.ply + len(search.line)


@pytest.mark.parametrize("start", UNSOLVED, ids=lambda start: f"{start.shape}")
def test_it_wins_blocks_and_sees_an_open_three_coming(start):
    bot = ExpertBot(nodes=NODES, seed=0)
    assert bot(start.after_moves([0, 1, 0, 1, 0, 1])) == 0
    assert bot(start.after_moves([0, 1, 0, 1, 0])) == 0
    assert bot(start.after_moves([4, 4, 5, 5])) in (3, 6)
    assert bot(start.after_moves([4, 4, 5])) in (2, 3, 6, 7)
    # Lost, but it still blocks one end.
    assert bot(start.after_moves([4, 4, 5, 5, 6])) in (3, 7)


def test_with_three_players_it_blocks_the_next_and_wins_when_it_can():
    start, bot = GameBoard(8, 9, tokens="XOA"), ExpertBot(nodes=NODES, seed=0)
    assert bot(start.after_moves([0, 4, 8, 1, 4, 7, 0, 4, 8])) == 4
    assert bot(start.after_moves([0, 4, 8, 0, 4, 8, 0, 4, 8])) == 0


@pytest.mark.parametrize("name", DROP_STARTS)
@pytest.mark.parametrize("seconds", [1e-6, 0.002])
def test_it_plays_whole_games_in_any_time(name, seconds):
    start = STARTS[name]()
    record = play(start, [ExpertBot(seconds, seed=0)] * start.num_players)
    assert record.reason in ("win", "draw")
    with pytest.raises(GameOverError):
        ExpertBot()(record.final)


@pytest.mark.parametrize(
    "start",
    [GameBoard(10, 10, 5), GameBoard(100, 100, 6), GameBoard(9, 12, tokens="XOA")],
    ids=["10x10", "100x100", "three players"],
)
def test_it_beats_random_play(start):
    bots = {"expert": ExpertBot(nodes=1_000, seed=0), "a": "random", "b": "random"}
    results = match(start, dict(list(bots.items())[: start.num_players]), games=6)
    assert results.standings[0].name == "expert"
    assert results.standings[0].wins >= 5


@pytest.mark.parametrize("state", [*UNSOLVED, GameBoard(100, 100, 25, "0123456789")], ids=range(4))
@pytest.mark.needs_threads("it reads a thread's processor time")
def test_the_lower_time_limit_holds(state):
    # Processor time, which a busy machine does not stretch.
    for bot, seconds in (ExpertBot(AMPLE), 0.05), (ExpertBot(0.05), AMPLE):
        started = time.thread_time()
        bot(state, seconds)
        assert time.thread_time() - started < 0.5


def test_without_seconds_of_its_own_it_takes_all_that_it_is_given():
    began = time.perf_counter()
    ExpertBot()(GameBoard(10, 10, 5), seconds=1.4)
    assert time.perf_counter() - began > 1.1  # No machine is too busy for a lower bound.


@pytest.mark.parametrize("size", [(8, 9), (12, 12)])
@pytest.mark.parametrize("settings", [{"seconds": AMPLE}, {"nodes": 200_000}], ids=str)
def test_a_win_that_its_search_proves_is_the_quickest(size, settings):
    rows = ["OOOXOXX  ", "  XX O   "] + [""] * (size[0] - 2)
    state = GameBoard.from_grid([row.ljust(size[1]) for row in rows])
    bot = ExpertBot(**settings)
    assert bot(state) == bot.search(state).move == solve(state).move == 1


def test_what_it_found_under_other_rules_is_forgotten():
    bot, moves = ExpertBot(0.2), "0 8 0 8 0 8"
    assert bot.search(GameBoard(8, 9, 4).after_moves(moves)).value == 1
    assert bot.search(GameBoard(8, 9, 6).after_moves(moves)).value < 1


def test_ctrl_c_ends_its_search():
    timer = threading.Timer(0.05, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        ExpertBot(AMPLE)(GameBoard(10, 10, 5))


def test_threads_share_one_bot():
    bot = ExpertBot(AMPLE, threads=2, seed=1)
    states = play(Connect4(), [bot, bot]).states()[:-1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bot, states)) == list(map(bot, states))


def test_its_settings():
    assert repr(ExpertBot()) == repr(ExpertBot(None, 1, None)) == "ExpertBot()"
    assert repr(ExpertBot(1)) == "ExpertBot(seconds=1.0)"
    assert (
        str(inspect.signature(ExpertBot)) == "(seconds=None, threads=1, seed=None, *, nodes=None)"
    )
    assert repr(make_seat("expert", seed=3).bot) == "ExpertBot(seed=3)"
    for settings in {"seconds": 0}, {"seconds": float("nan")}, {"threads": 0}, {"seed": -1}:
        with pytest.raises(ValueError, match=next(iter(settings))):
            ExpertBot(**settings)


def test_it_needs_our_own_rules():
    class Variant(GameBoard):
        def after(self, move):
            return super().after(move)

    with pytest.raises(TypeError, match="ExpertBot needs linkstone's own rules"):
        ExpertBot()(Variant())


@pytest.mark.parametrize("start", [Connect4(), GameBoard(5, 7), GameBoard(12, 12)], ids=repr)
def test_among_equal_losses_it_blocks(start):
    state = start.after_moves("0 3 0 2 0 0 6 4")
    assert {ExpertBot(seed=seed)(state) for seed in range(12)} <= {1, 5}
