"""What a network sees, and how `PuctBot` draws its moves."""

import itertools
import pickle
from collections import Counter

import numpy as np
import pytest
from linkstone import Connect4, GameBoard, HexState, RandomBot, play
from linkstone.rl import PuctBot, SelfPlay, observe

STARTS = [Connect4(), GameBoard(4, 5, 3, "XO#"), HexState(3, swap=True), HexState(12, swap=True)]
VIEWS = [{"orient": o, "swap_plane": s} for o, s in itertools.product([False, True], repeat=2)]


def expected(state, orient, swap_plane):
    board, players, is_hex = (
        np.array(state.grid())[::-1],
        state.num_players,
        isinstance(state, HexState),
    )
    if orient and is_hex and state.to_move == 2:
        board = board.T
    planes = [board == (state.to_move + later - 1) % players + 1 for later in range(players)]
    if swap_plane:
        planes.append(np.full(board.shape, is_hex and board.size in state.legal_moves()))
    return np.stack(planes, axis=-1).astype(np.int8)


class Uniform:
    def __init__(self, start):
        self.moves, self.seen = start.num_moves, []

    def __call__(self, observations):
        self.seen.append(observations)
        return np.ones((len(observations), self.moves)), np.zeros(len(observations))


@pytest.mark.parametrize("view", VIEWS, ids=str)
@pytest.mark.parametrize("start", STARTS, ids=repr)
def test_observe_shows_what_the_search_shows(start, view):
    states = play(start, [RandomBot(seed) for seed in range(start.num_players)]).states()
    observations = observe(iter(states), **view)
    assert observations.dtype == np.int8
    assert np.array_equal(observations, [expected(state, **view) for state in states])
    for state, observation in zip(states[:3], observations, strict=False):
        network = Uniform(start)
        PuctBot(network, 1, **view)(state)
        children = [expected(state.after(move), **view) for move in state.legal_moves()]
        assert np.array_equal(network.seen[0][0], observation)
        assert all(any(np.array_equal(leaf[0], c) for c in children) for leaf in network.seen[1:])


def test_the_swap_plane_tells_opposite_values_apart():
    offered = HexState(5, swap=True).after("c3")
    pair = [offered, offered.after("swap")]
    assert np.array_equal(*observe(pair, orient=True))
    assert observe(pair, orient=True, swap_plane=True)[..., 2].sum(axis=(1, 2)).tolist() == [25, 0]


def test_self_play_marks_exactly_the_offers_of_a_swap():
    start = HexState(3, swap=True)
    plain, marked = (
        SelfPlay(start, Uniform(start), 4, 30, orient=True, swap_plane=plane, seed=0).play()
        for plane in (False, True)
    )
    assert np.array_equal(marked.observations[..., :2], plain.observations)
    assert np.array_equal(marked.policies, plain.policies)
    follows_empty_board = np.roll(plain.observations.sum(axis=(1, 2, 3)) == 0, 1)
    assert np.array_equal(marked.observations[..., 2].sum(axis=(1, 2)), 9 * follows_empty_board)


@pytest.mark.parametrize(
    ("states", "error", "message"),
    [
        (Connect4(), TypeError, "must be a list of states"),
        ([], ValueError, "states is empty"),
        ([Connect4(), 3], TypeError, "not 3"),
        ([Connect4(), HexState(7)], ValueError, r"states\[1\] \[7, 7, 2\]"),
    ],
)
def test_observe_refuses(states, error, message):
    with pytest.raises(error, match=message):
        observe(states)


def centre(observations):
    return np.tile([1, 2, 3, 6, 3, 2, 1], (len(observations), 1)), np.zeros(len(observations))


@pytest.mark.parametrize("temperature", [1e-300, 0.5, 1, 1e6])
def test_moves_are_drawn_by_their_visits(temperature):
    bot = PuctBot(centre, 12, temperature=temperature, seed=0)
    visits = np.array([*PuctBot(centre, 12).search(Connect4()).moves.values()])
    weights = (visits / visits.max()) ** (1 / temperature)
    counts = Counter(bot(Connect4()) for _ in range(1000))
    shares = [counts[move] / 1000 for move in range(7)]
    assert shares == pytest.approx(weights / weights.sum(), abs=0.05)
    search = bot.search(Connect4())
    assert search.line[0] == search.move


def test_a_seed_repeats_the_draws_and_survives_a_pickle():
    def draws(bot):
        return [bot(Connect4()) for _ in range(30)]

    bot = PuctBot(centre, 12, temperature=1, seed=5)
    assert draws(bot) == draws(PuctBot(centre, 12, temperature=1, seed=5))
    assert draws(pickle.loads(pickle.dumps(bot))) == draws(bot)
    assert draws(PuctBot(centre, 12, temperature=1)) != draws(PuctBot(centre, 12, temperature=1))
    assert repr(bot).endswith("simulations=12, temperature=1.0, seed=5)")


def test_without_a_temperature_the_bot_is_as_it_was():
    bot = PuctBot(centre, 12)
    before = pickle.dumps(bot)
    assert {bot(Connect4()) for _ in range(20)} == {3}
    assert (pickle.dumps(bot), repr(bot)) == (
        before,
        f"PuctBot(network={centre!r}, simulations=12)",
    )


def test_a_temperature_with_no_time_for_a_simulation():
    assert PuctBot(centre, seconds=1e-9, temperature=1)(Connect4()) == 3


@pytest.mark.parametrize("temperature", [-1, float("nan"), float("inf")])
def test_a_bad_temperature(temperature):
    with pytest.raises(ValueError, match="temperature must be from 0"):
        PuctBot(centre, temperature=temperature)


@pytest.mark.parametrize("name", ["simulations", "size", "noise", "exploration", "orient"])
def test_a_setting_of_self_play_is_not_silently_lost(name):
    games = SelfPlay(Connect4(), centre, 2)
    with pytest.raises(AttributeError, match=f"make a new SelfPlay with {name}="):
        setattr(games, name, 1)
    games.note = "anything else may be kept here"
