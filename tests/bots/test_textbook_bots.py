"""RandomBot, AlphaBetaBot and MctsBot."""

import _thread
import collections
import gc
import inspect
import math
import pickle
import random
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import models
import pytest
from linkstone import (
    AlphaBetaBot,
    Connect4,
    ExpertBot,
    GameBoard,
    GameOverError,
    HexState,
    MctsBot,
    RandomBot,
)

BOTS = [RandomBot(seed=1), AlphaBetaBot(2), MctsBot(60, seed=1)]
each_bot = pytest.mark.parametrize("bot", BOTS, ids=repr)


@each_bot
@pytest.mark.parametrize("name", models.STARTS)
def test_a_bot_plays_every_game_to_its_end(bot, name):
    state = models.STARTS[name]()
    for _ in range(50):
        before, search = state.copy(), bot.search(state)
        assert state == before == search.state
        assert search.move == search.line[0] in search.moves
        state.after_moves(search.line)  # Raises unless the whole line is legal.
        state = state.after(search.move)
        if state.is_over:
            break
    with pytest.raises(GameOverError):
        bot(state.playout())


@each_bot
def test_a_bot_describes_itself(bot):
    assert list(inspect.signature(bot).parameters) == ["state", "seconds"]
    assert repr(eval(repr(bot))) == repr(bot)


@each_bot
def test_a_pickled_bot_goes_on_where_it_was(bot):
    bot(Connect4())
    twin = pickle.loads(pickle.dumps(bot))
    states = [HexState(5).after(move) for move in range(10)]
    assert list(map(twin, states)) == list(map(bot, states))


def test_random_moves_are_uniform_and_a_seed_repeats_them():
    def moves(bot):
        return [bot(Connect4().after_moves([0] * 6)) for _ in range(3000)]

    counts = collections.Counter(moves(RandomBot(seed=0)))
    assert set(counts) == {1, 2, 3, 4, 5, 6}
    assert all(420 < count < 580 for count in counts.values())
    assert moves(RandomBot(seed=4)) == moves(RandomBot(seed=4)) != moves(RandomBot(seed=5))
    assert moves(RandomBot()) != moves(RandomBot())


def textbook(state, depth, root, evaluate, prune, alpha=(-2, 0), beta=(2, 0), ply=0):
    """Alpha-beta as a student writes it: (score, move, nodes). Scores compare as tuples."""
    if state.is_over:
        return {root: (1, -ply), None: (0, 0)}.get(state.won_by, (-1, ply)), None, 1
    if depth == 0:
        return (0, evaluate(state, root)), None, 1
    best, choice, nodes = None, None, 1
    for move in state.legal_moves():
        score, _, below = textbook(
            state.after(move), depth - 1, root, evaluate, prune, alpha, beta, ply + 1
        )
        nodes += below
        if best is None or (score > best if state.to_move == root else score < best):
            best, choice = score, move
        if state.to_move == root:
            alpha = max(alpha, best)
        else:
            beta = min(beta, best)
        if prune and alpha >= beta:
            break
    return best, choice, nodes


def noise(state, player):
    return hash((player, *map(tuple, state.grid()))) % 19 - 9


@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("name", ["connect4", "board-3-players", "mem", "hex-3-swap"])
def test_alpha_beta_is_the_textbook_s_node_for_node(name, prune):
    state, rng = models.STARTS[name](), random.Random(3)
    while not state.is_over:
        (rank, value), move, nodes = textbook(state, 3, state.to_move, noise, prune)
        search = AlphaBetaBot(3, evaluate=noise, prune=prune).search(state)
        assert (search.move, search.nodes) == (move, nodes)
        assert search.value == (rank * math.inf if rank else value)
        state = state.after(rng.choice(state.legal_moves()))


@pytest.mark.parametrize("name", ["connect4", "board-128-bits", "board-3-players", "hex-6"])
def test_the_built_in_heuristic_is_the_documented_one(name):
    def documented(state, player):
        if isinstance(state, HexState):
            return state.distance(3 - player) - state.distance(player)
        worth = {
            p: sum(4 ** (k - 1) * count for k, count in enumerate(state.line_counts(p)) if k)
            for p in range(1, state.num_players + 1)
        }
        return 2 * worth[player] - sum(worth.values())

    state = models.STARTS[name]().after_moves([2, 3, 4])
    assert AlphaBetaBot(3).search(state).moves == (
        AlphaBetaBot(3, evaluate=documented).search(state).moves
    )


@pytest.mark.parametrize("value", [1e18, -1e18, math.inf, -math.inf, 10**400])
def test_no_heuristic_value_outranks_a_win(value):
    bot = AlphaBetaBot(2, evaluate=lambda state, player: value)
    assert bot(Connect4().after_moves("5 1 5 1 5 2")) == 5
    assert bot(Connect4().after_moves("5 1 5 1 5")) == 5


def test_a_bad_heuristic_is_a_clear_error():
    with pytest.raises(ValueError, match="NaN for Connect4"):
        AlphaBetaBot(evaluate=lambda state, player: math.nan)(Connect4())
    with pytest.raises(TypeError, match="result of evaluate must be a number, not None"):
        AlphaBetaBot(evaluate=lambda state, player: None)(Connect4())
    with pytest.raises(ZeroDivisionError):
        AlphaBetaBot(evaluate=lambda state, player: 1 / 0)(Connect4())


def test_the_heuristic_gets_the_subclass_and_cannot_spoil_the_search():
    def vandal(state, player):
        state.place_token("Z", 8)
        return state.level

    assert AlphaBetaBot(2, evaluate=vandal).search(models.LevelBoard(5)).value == 5


def test_a_bot_in_a_cycle_with_its_heuristic_is_collected():
    class Owner:
        def evaluate(self, state, player):
            return 0

    owner = Owner()
    owner.bot = AlphaBetaBot(evaluate=owner.evaluate)
    watcher = weakref.ref(owner)
    del owner
    gc.collect()
    assert watcher() is None


def test_a_lost_bot_takes_the_slowest_loss():
    lost = HexState(3).after_moves("b2 b3 c3")
    search = AlphaBetaBot(9).search(lost)
    assert (search.value, len(search.line)) == (-math.inf, 2)
    lost = HexState(3).after_moves("b2 a3 b1 a1 c1")
    assert len(AlphaBetaBot(9).search(lost).line) == textbook(lost, 9, 2, None, True)[0][1]
    must_block = HexState(4).after_moves("b2 d1 b3 b4 c4 a1 a4")
    assert AlphaBetaBot(6)(must_block) == textbook(must_block, 6, 2, noise, True)[1]


def test_deepening_stops_once_the_game_is_solved():
    search = AlphaBetaBot(seconds=200).search(GameBoard(3, 3, 3))
    assert search.value == 0
    assert search.nodes < 100_000


def test_the_defaults_hold_under_a_referee_s_limit():
    assert len(AlphaBetaBot().search(Connect4(), seconds=100).line) == 4
    assert MctsBot().search(Connect4(), seconds=100).nodes == 1000


@pytest.mark.parametrize("state", [Connect4(), GameBoard(100, 100, 25), HexState(26)], ids=repr)
@pytest.mark.timeout(20)
def test_the_lower_time_limit_holds(state):
    for bot, seconds in [
        (AlphaBetaBot(seconds=0.01), 1000),
        (AlphaBetaBot(depth=40), 1e-9),
        (MctsBot(seconds=1000), 0.01),
        (MctsBot(10**9, seconds=1e-9), None),
    ]:
        # Were the other limit used, the test would time out.
        assert bot(state, seconds) in state.legal_moves()


def test_the_alpha_beta_tree_shows_what_was_cut_off():
    search = AlphaBetaBot(3).search(Connect4(), tree=True)

    def searched(node):
        return 1 + sum(searched(child) for child in node.children if child.value is not None)

    root = search.tree
    assert (root.move, root.value, root.window) == (None, search.value, (-math.inf, math.inf))
    assert searched(root) == root.nodes == search.nodes < 400
    assert {child.move: child.value for child in root.children} == search.moves
    assert any(reply.value is None for child in root.children for reply in child.children)
    assert AlphaBetaBot(3).search(Connect4()).tree is None


def test_mcts_accounts_for_every_simulation():
    search = MctsBot(500, seed=2).search(Connect4(), tree=True)
    assert sum(search.moves.values()) == search.nodes == search.tree.nodes == 500
    assert search.moves[search.move] == max(search.moves.values())
    assert {child.move: child.nodes for child in search.tree.children} == search.moves
    assert search.tree.children[search.move].value == search.value
    for child in search.tree.children:
        assert sum(reply.nodes for reply in child.children) == child.nodes - 1


def test_exploration_spreads_the_visits():
    def spread(exploration):
        visits = MctsBot(2100, exploration=exploration, seed=0).search(Connect4()).moves.values()
        return max(visits) - min(visits)

    assert spread(1e6) <= 1 < spread(1.4) < spread(0.1)


def test_mcts_plays_for_whoever_is_to_move():
    state = GameBoard(6, 7, 3, tokens="abc").after_moves("0 2 6 1 4 6 5 1")
    assert state.winning_moves(3) == (6,)
    search = MctsBot(500, seed=0).search(state)
    assert (search.move, search.value) == (6, 1)


def test_a_seed_repeats_a_search_on_any_thread_and_class():
    bot = MctsBot(300, seed=9)
    with ThreadPoolExecutor(4) as pool:
        searches = list(pool.map(bot.search, [Connect4(), GameBoard()] * 4))
    assert all(search.moves == searches[0].moves for search in searches)
    assert MctsBot(300, seed=10).search(Connect4()).moves != searches[0].moves


@dataclass(frozen=True)
class Nim:
    """Whoever takes the last stick wins. The moves are words."""

    sticks: int
    to_move: int = 1

    @property
    def is_over(self):
        return self.sticks == 0

    @property
    def won_by(self):
        return 3 - self.to_move if self.is_over else None

    def legal_moves(self):
        return ["i" * count for count in (3, 2, 1) if count <= self.sticks]

    def after(self, move):
        return type(self)(self.sticks - len(move), 3 - self.to_move)


@pytest.mark.parametrize("bot", [AlphaBetaBot(10), MctsBot(2000, seed=0)], ids=repr)
def test_a_game_written_in_python_is_searched(bot):
    search = bot.search(Nim(6), tree=True)
    assert search.move == "ii"
    assert (
        list(search.moves) == [child.move for child in search.tree.children] == ["iii", "ii", "i"]
    )
    assert len("".join(search.line)) == 6
    assert RandomBot()(Nim(1)) == "i"


@pytest.mark.parametrize("bot", [AlphaBetaBot(seconds=100), MctsBot(seconds=100)], ids=repr)
@pytest.mark.parametrize(
    ("members", "error", "message"),
    [
        ({"after": lambda self, move: 1 / 0}, ZeroDivisionError, "division"),
        ({"after": lambda self, move: self}, TypeError, "new state"),
        ({"after": lambda self, move: None}, TypeError, r"result of after\(\).*not None"),
        ({"legal_moves": lambda self: ["i"][: self.sticks - 3]}, ValueError, "has none"),
        ({"legal_moves": lambda self: iter(int, 1)}, ValueError, "has more"),
        ({"is_over": lambda self: False}, TypeError, "@property"),
        ({"won_by": "X"}, TypeError, "won_by must be an integer"),
        ({"won_by": 0}, ValueError, "won_by must be from 1"),
    ],
)
def test_a_faulty_game_is_a_clear_error(bot, members, error, message):
    with pytest.raises(error, match=message):
        bot(type("Faulty", (Nim,), members)(6))


def test_an_endless_game_is_a_clear_error():
    with pytest.raises(ValueError, match="must end within"):
        MctsBot()(Nim(10**9))


@pytest.mark.parametrize(
    ("bot", "state"),
    [
        (AlphaBetaBot(40), Connect4()),
        (AlphaBetaBot(1000), GameBoard(100, 100, 25)),
        (AlphaBetaBot(1000, evaluate=lambda state, player: 0), HexState(26)),
        (AlphaBetaBot(1000), Nim(5000)),
        (MctsBot(10**9), HexState(11)),
        (ExpertBot(nodes=10**15), GameBoard(10, 10, 5)),
        (ExpertBot(nodes=10**15), HexState(11)),
    ],
)
@pytest.mark.timeout(20)
def test_ctrl_c_from_another_thread_ends_a_search(bot, state):
    def press():
        pressed.append(time.process_time())
        _thread.interrupt_main()

    # The timer can fire only if the search lets other threads run.
    pressed, timer = [], threading.Timer(0.05, press)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        bot(state)
    # The promise is 100 ms. This is processor time, which a busy machine does not stretch.
    assert time.process_time() - pressed[0] < 0.1
