"""One object used from several threads, or again from a function that it calls."""

import gc
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from linkstone import AlphaBetaBot, Connect4, GameBoard, HexState, MctsBot, Solver
from linkstone.rl import Batch, SelfPlay, gym_env


class Countdown:
    """Player 1 makes every move. There are `widths[0]` at first, then `widths[1]`, and so on."""

    to_move, won_by = 1, None

    def __init__(self, *widths):
        self.widths, self.is_over = widths, not widths

    def legal_moves(self):
        return range(self.widths[0])

    def after(self, move):
        return Countdown(*self.widths[1:])


def ignorant(observations):
    return np.ones((len(observations), 7)), np.zeros(len(observations))


@pytest.mark.parametrize("call", ["copy", "after", "playout"])
@pytest.mark.parametrize("kind", [GameBoard, HexState])
def test_a_board_can_be_changed_while_it_is_being_copied(kind, call):
    # Python may switch threads wherever its own code runs, as it does for a subclass's attributes.
    class Meddled(kind):
        def __getattribute__(self, name):
            if name == "__dict__" and self is board:
                self.place_token("X", 0) if kind is GameBoard else self.play_at(0, 0)
            return super().__getattribute__(name)

    board = Meddled(5)
    made = board.after(3) if call == "after" else getattr(board, call)()
    assert board.ply == 1
    assert made.is_over if call == "playout" else made.ply == (call == "after")


def test_a_solution_shows_the_position_that_was_solved():
    board = GameBoard(5, 6)
    solver, before, started = Solver(), board.copy(), threading.Event()

    def meddle():
        started.wait()
        board.place_token("X", 0)

    # With so long an interval, the other thread runs only once the solver lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(meddle)
            started.set()
            solution = solver.solve(board)
    finally:
        sys.setswitchinterval(interval)
    assert solution.state == before != board


def test_threads_that_share_a_batch_get_a_result_or_the_reason():
    batch = Batch(GameBoard(9, 9, 9), 20_000)
    moves = np.zeros(len(batch), int)

    def step(_):
        try:
            batch.step(moves)
        except RuntimeError as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        errors = list(pool.map(step, range(8)))
    assert all("this Batch is busy" in error for error in errors if error)
    assert set(batch.observe()[0].sum(axis=(1, 2, 3))) == {errors.count(None)}


def test_a_network_may_read_the_progress_but_not_play():
    seen = []

    def watching(observations):
        seen.append(games.simulations_run)
        return ignorant(observations)

    games = SelfPlay(Connect4(), lambda observations: games.play(), size=2, simulations=5)
    with pytest.raises(RuntimeError, match="this SelfPlay is busy"):
        games.play()
    games.network = watching
    games.play(1)
    assert seen[:4] == [0, 0, 2, 4]


def test_an_opponent_cannot_step_its_own_environment():
    env = gym_env(Connect4(), lambda state: env.step(0))
    env.reset()
    with pytest.raises(RuntimeError, match="this environment is busy"):
        env.step(3)
    assert env.position == Connect4()


@pytest.mark.posix_only("a timer's signal")
def test_a_signal_handler_does_not_wait_for_the_solver_that_it_interrupted():
    solver = Solver(book=False)
    previous = signal.signal(signal.SIGVTALRM, lambda *_: solver.clear())
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(RuntimeError, match="this Solver is busy"):
            solver.solve(GameBoard(8, 8))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert solver.score(GameBoard(4, 4)) == 0


DAEMONS = """
import threading
import numpy as np
from linkstone import *
from linkstone.rl import PuctBot, SelfPlay

def start(work, answer):
    began = threading.Event()
    def callback(*_):
        began.set()
        sum(n for n in range(1000))
        return answer
    threading.Thread(target=work, args=[callback], daemon=True).start()
    began.wait()

evaluation = np.ones((1, 7)), np.zeros(1)
start(lambda evaluate: AlphaBetaBot(40, evaluate=evaluate, prune=False)(Connect4()), 0)
start(lambda network: PuctBot(network, 10**7)(Connect4()), evaluation)
start(lambda network: SelfPlay(Connect4(), network, 1).play(10**6), evaluation)
"""


def test_python_exits_quietly_while_daemon_threads_search():
    command = [sys.executable, "-c", DAEMONS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_heuristic_may_search_but_not_without_end():
    inner = AlphaBetaBot(2)
    outer = AlphaBetaBot(2, evaluate=lambda state, player: inner.search(state).value)
    assert outer.search(Connect4()).value == AlphaBetaBot(4).search(Connect4()).value

    class Endless(Countdown):
        def after(self, move):
            return Endless(1)

    bot = AlphaBetaBot(1000, evaluate=lambda state, player: bot(state))
    with pytest.raises(RecursionError, match="nested too deeply"):
        bot(Endless(1))
    assert inner(Connect4()) in range(7)


def test_a_game_that_raises_after_its_only_move_passes_that_on():
    with pytest.raises(TypeError, match="cannot be interpreted as an integer"):
        AlphaBetaBot()(Countdown(1, "many"))


@pytest.mark.parametrize("bot", [AlphaBetaBot(prune=False), MctsBot(12_000)], ids=repr)
def test_a_kept_tree_stays_small_where_a_game_widens(bot):
    def count(node):
        return 1 + sum(map(count, node.children))

    assert count(bot.search(Countdown(2, 50, 100), tree=True).tree) == 1 + 2 + 100


def test_a_game_that_keeps_its_search_is_freed():
    game = Countdown(2)
    game.search = MctsBot(2).search(game)
    reference = weakref.ref(game)
    del game
    gc.collect()
    assert reference() is None
