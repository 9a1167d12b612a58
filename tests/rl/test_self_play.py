import _thread
import contextlib
import itertools
import math
import pickle
import threading
import time

import numpy as np
import pytest
from arrays import STARTS, assert_same, mask_of, observation_of
from conftest import ROOT
from linkstone import Connect4, GameBoard, HexState, match
from linkstone.rl import PuctBot, SelfPlay
from python_games import Nim


def constant(priors, value=0.0):
    return lambda seen: (np.tile(priors, (len(seen), 1)), np.full(len(seen), value))


def uniform(start):
    return constant(np.ones(start.num_moves))


def ignorant(observations):
    return np.ones((len(observations), 7)), np.zeros(len(observations))


def arbitrary(start):
    """A network with an opinion of every cell and plane, and no symmetry."""
    inputs = observation_of(start).size
    weights = np.random.default_rng(0).normal(size=(inputs + 1, start.num_moves + 1)) * 0.3

    def network(observations):
        outputs = observations.reshape(len(observations), -1) @ weights[1:] + weights[0]
        return np.exp(outputs[:, 1:]), np.tanh(outputs[:, 0])

    return network


class TextbookNode:
    """PUCT by recursion over real states, sharing nothing with the engine."""

    def __init__(self, state, prior=1.0, first_estimate=0.0):
        self.state, self.prior, self.first_estimate = state, prior, first_estimate
        self.results, self.children = [], {}

    def simulate(self, network, mover=None):
        state, players = self.state, range(1, self.state.num_players + 1)
        if state.is_over:
            worth = {p: 0 if not state.won_by else 1 if p == state.won_by else -1 for p in players}
        elif self.children:
            worth = max(self.children.values(), key=self.score).simulate(network, state.to_move)
        else:
            (priors,), (value,) = network(observation_of(state)[None])
            total = priors[mask_of(state)].sum()
            for move in state.legal_moves():
                self.children[move] = TextbookNode(state.after(move), priors[move] / total, value)
            chance_of_another = (1 - value) / 2 / (len(players) - 1)
            worth = {p: value if p == state.to_move else 2 * chance_of_another - 1 for p in players}
        self.results.append(worth.get(mover, 0))
        return worth

    def score(self, child):
        visits = len(child.results)
        mean = sum(child.results) / visits if visits else child.first_estimate
        return mean + 1.5 * child.prior * math.sqrt(len(self.results)) / (1 + visits)


def games_in(start, examples):
    """Replays the examples: yields each game's `(state, policy, value)` rows and its ending."""
    rows, state = [], start
    following = [*examples.observations[1:], observation_of(start)]
    for observation, policy, value, next_seen in zip(*examples, following, strict=True):
        assert_same(observation, observation_of(state))
        rows.append((state, policy, value))
        tried = [state.after(move) for move in np.flatnonzero(policy)]
        going_on = [s for s in tried if not s.is_over and (observation_of(s) == next_seen).all()]
        if not going_on:
            yield rows, [s for s in tried if s.is_over]
            rows = []
        state = going_on[0] if going_on else start
    assert rows == []


class TestPuctBot:
    @pytest.mark.parametrize("start", STARTS, ids=repr)
    def test_it_visits_what_the_textbook_visits(self, start):
        network = arbitrary(start)
        root = TextbookNode(start)
        for _ in range(1 + 60):
            root.simulate(network)
        search = PuctBot(network, 60).search(start, tree=True)
        assert search.moves == {move: len(child.results) for move, child in root.children.items()}
        assert (search.nodes, search.moves[search.move]) == (60, max(search.moves.values()))
        assert search.value == pytest.approx(np.mean(root.children[search.move].results), abs=1e-5)
        assert sum(child.nodes for child in search.tree.children) == 60
        assert start.after_moves(search.line).ply > start.ply

    def test_search_alone_beats_random(self):
        results = match(Connect4(), {"puct": PuctBot(ignorant, 200), "random": "random"}, 10)
        assert (results.standings[0].name, results.standings[0].losses) == ("puct", 0)

    @pytest.mark.parametrize("priors", [[0] * 7, [1] + [0] * 6, [3e38] * 7, [1e-44] * 7])
    def test_priors_without_a_preference_are_uniform_over_legal_moves(self, priors):
        search = PuctBot(constant(priors), 12).search(Connect4().after_moves([0] * 6))
        assert search.moves == dict.fromkeys(range(1, 7), 2)

    def test_oriented_hex_is_the_same_game_for_both_players(self):
        state = HexState(4).after_moves("a1 c2 b4")
        exchanged = (-np.asarray(state) % 3)[::-1, ::-1].T
        twin = HexState.from_grid(exchanged, to_move=1)
        bot = PuctBot(arbitrary(state), 40, orient=True)
        visits, twin_visits = (
            np.array([bot.search(s).moves.get(move, 0) for move in range(16)]).reshape(4, 4)
            for s in (state, twin)
        )
        assert_same(visits, twin_visits[::-1, ::-1].T)

    def test_a_time_limit_ends_it(self):
        def slow(observations):
            time.sleep(0.02)
            return constant([0, 0, 0, 0, 0, 1, 0])(observations)

        assert PuctBot(slow, seconds=0.1).search(Connect4()).nodes < 5
        assert PuctBot(slow)(Connect4(), seconds=1e-6) == 5

    def test_it_pickles(self):
        bot = pickle.loads(pickle.dumps(PuctBot(ignorant, 9, exploration=2, orient=True)))
        assert (
            repr(bot) == f"PuctBot(network={ignorant}, simulations=9, exploration=2.0, orient=True)"
        )

    def test_a_python_game_is_refused(self):
        with pytest.raises(TypeError, match="PuctBot needs linkstone's own rules"):
            PuctBot(ignorant)(Nim(5))


class TestSelfPlay:
    @pytest.mark.parametrize("start", STARTS[:-1], ids=repr)
    def test_the_examples_are_whole_games_of_puct_bots_searches(self, start):
        network = arbitrary(start)
        games = SelfPlay(start, network, 3, 12, noise=0, sampled_plies=2, symmetries=False, seed=0)
        examples, bot = games.play(4), PuctBot(network, 12)
        assert [array.dtype for array in examples] == [np.int8, np.float32, np.float32]
        found = list(games_in(start, examples))
        assert len(found) == games.games_played >= 4
        assert games.simulations_run >= 12 * len(examples.values)
        for rows, endings in found:
            for state, policy, _ in rows:
                visits = bot.search(state).moves
                assert policy * 12 == pytest.approx([visits.get(m, 0) for m in range(len(policy))])
            values = [value for *_, value in rows]
            assert values in [
                [{None: 0, state.to_move: 1}.get(ending.won_by, -1) for state, *_ in rows]
                for ending in endings
            ]

    def test_the_network_gets_one_leaf_of_each_game_at_every_call(self):
        shapes = set()

        def network(observations):
            shapes.add((observations.shape, observations.dtype))
            return uniform(HexState(2))(observations)

        for _ in zip(range(3), SelfPlay(HexState(2), network, 5, 50), strict=False):
            assert shapes == {((5, 2, 2, 2), np.dtype(np.int8))}

    @pytest.mark.parametrize("orient", [False, True])
    @pytest.mark.parametrize("start", [GameBoard(3, 5, 3), HexState(3, swap=True)])
    def test_boards_and_policies_are_mirrored_together(self, start, orient):
        lopsided = constant(np.arange(1.0, start.num_moves + 1) ** 2)
        plain, both = (
            next(SelfPlay(start, lopsided, 8, 30, symmetries=symmetries, orient=orient, seed=1))
            for symmetries in (False, True)
        )
        count = len(plain.values)
        for original, doubled in zip(plain, both, strict=True):
            assert_same(doubled[:count], original)
        assert_same(both.values[count:], plain.values)
        taken = both.observations.any(axis=3)
        if isinstance(start, HexState):
            assert_same(both.observations[count:], np.rot90(plain.observations, 2, (1, 2)))
            assert_same(both.policies[count:], plain.policies[:, [8, 7, 6, 5, 4, 3, 2, 1, 0, 9]])
            assert not both.policies[:, :9][taken[:, ::-1].reshape(-1, 9)].any()
        else:
            assert_same(both.observations[count:], np.flip(plain.observations, 2))
            assert_same(both.policies[count:], np.flip(plain.policies, 1))
            assert not both.policies[taken[:, 0]].any()

    def test_noise_and_sampling_vary_the_games_and_a_seed_repeats_them(self):
        def positions(**settings):
            games = SelfPlay(Connect4(), ignorant, 16, 10, symmetries=False, **settings)
            return np.unique(games.play().observations, axis=0)

        assert len(positions(noise=0, sampled_plies=0)) <= 42
        assert len(positions(noise=0, seed=0)) > 100
        assert len(positions(sampled_plies=0, seed=0)) > 100
        assert_same(positions(seed=1), positions(seed=1))

    def test_nothing_is_lost_when_the_network_fails(self):
        network = arbitrary(Connect4())
        calls = iter(range(10**6))

        def flaky(observations):
            priors, values = network(observations)
            return priors, values * (math.nan if next(calls) == 30 else 1)

        games = SelfPlay(Connect4(), flaky, 4, 5, seed=2)
        with pytest.raises(ValueError, match="NaN"):
            games.play()
        undisturbed = SelfPlay(Connect4(), network, 4, 5, seed=2).play()
        for actual, expected in zip(games.play(), undisturbed, strict=True):
            assert_same(actual, expected)

    def test_any_layout_and_precision_serves(self):
        network = arbitrary(Connect4())

        def awkward(observations):
            priors, values = network(observations)
            return [np.asfortranarray(priors, np.float32), np.stack([values] * 2, 1)[:, :1]]

        plain, other = (SelfPlay(Connect4(), n, 4, 5, seed=2).play() for n in (network, awkward))
        assert_same(other.policies, plain.policies)

    @pytest.mark.parametrize(
        ("settings", "error", "message"),
        [
            ({"network": None}, TypeError, "network must be a function"),
            ({"size": 0}, ValueError, "size must be from 1"),
            ({"simulations": 0}, ValueError, "simulations must be from 1"),
            ({"simulations": 10**6}, ValueError, "fit in 4 GB, not 256 . 1000000"),
            ({"noise": math.nan}, ValueError, "noise must be from 0 to 1, not nan"),
            ({"exploration": -1}, ValueError, "exploration must be from 0"),
            ({"sampled_plies": 1.5}, TypeError, "sampled_plies must be an integer"),
            ({"search": "Gumbel"}, ValueError, 'search must be "puct" or "gumbel", not "Gumbel"'),
            ({"threads": 0}, ValueError, "threads must be from 1"),
            ({"symmetries": 1}, TypeError, "symmetries must be True or False"),
        ],
    )
    def test_bad_settings_are_refused(self, settings, error, message):
        with pytest.raises(error, match=message):
            SelfPlay(Connect4(), **{"network": ignorant, **settings})


SEARCHES = [
    lambda network: PuctBot(network, 10**7)(Connect4()),
    lambda network: SelfPlay(Connect4(), network, 1, 10**7).play(),
]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (None, TypeError, r"a pair \(priors, values\), not None"),
        (([1] * 7, [0]), ValueError, r"priors must have the shape \(1, 7\).*not \(7,\)"),
        (([[1] * 7], 0), ValueError, r"values must have the shape \(1,\), not \(\)"),
        (([["a"] * 7], [0]), TypeError, "priors must be real numbers, not <U1"),
        (([[1] * 7], [1j]), TypeError, "values must be real numbers, not complex128"),
        (([[1] * 6 + [math.nan]], [0]), ValueError, r"priors\[0, 6\] is NaN"),
        (([[math.inf] * 7], [0]), ValueError, r"priors\[0, 0\] is inf"),
        (([[-0.5] * 7], [0]), ValueError, "is -0.5: take the softmax"),
        (([[1] * 7], [math.nan]), ValueError, r"values\[0\] is NaN"),
        (([[1] * 7], [3]), ValueError, r"from -1 to 1, but values\[0\] is 3"),
    ],
)
def test_a_bad_answer_is_refused(search, answer, error, message):
    with pytest.raises(error, match=message):
        search(lambda observations: answer)


def test_a_network_that_runs_out_of_data_does_not_end_the_loop_quietly():
    games = SelfPlay(Connect4(), lambda observations: next(iter([])), size=1)
    with pytest.raises(RuntimeError, match="the network raised StopIteration"):
        list(games)


@pytest.mark.parametrize("search", SEARCHES)
def test_another_thread_can_interrupt(search):
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        search(ignorant)


class Arbitrary:
    """`arbitrary`, in a form that pickles."""

    def __init__(self, start):
        self.start = start

    def __call__(self, observations):
        return arbitrary(self.start)(observations)


def assert_same_examples(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        assert_same(one, other)


class TestGumbel:
    @pytest.mark.parametrize("start", STARTS[:-1], ids=repr)
    def test_the_examples_are_whole_games_with_policies_over_legal_moves(self, start):
        games = SelfPlay(start, arbitrary(start), 3, 7, search="gumbel", symmetries=False, seed=0)
        found = list(games_in(start, games.play(4)))
        assert len(found) == games.games_played >= 4
        for state, policy, _ in (row for rows, _ in found for row in rows):
            assert policy.sum() == pytest.approx(1) == policy[mask_of(state)].sum()

    def test_the_policy_is_the_priors_shifted_by_the_values(self):
        start = GameBoard(4, 3, 4).after_moves("0 2")
        priors = np.array([0.5, 0.3, 0.2])

        def network(observations):  # It likes player 1 to have the second cell of column 0.
            mover = observations.sum(axis=(1, 2, 3)) % 2
            second_row = observations[np.arange(len(mover)), 2, 0, mover]
            return np.tile(priors, (len(mover), 1)), 0.2 * second_row * (1 - 2 * mover)

        examples = SelfPlay(start, network, 9, 5, search="gumbel", symmetries=False, seed=0).play()
        first = examples.policies[examples.observations.sum(axis=(1, 2, 3)) == 2]
        assert first[:, 1] / first[:, 2] == pytest.approx(priors[1] / priors[2])
        assert (first[:, 0] > priors[0] + 0.1).all()

    def test_it_finds_a_win_that_the_priors_dislike(self):
        start = Connect4().after_moves("0 6 0 6 0 5")
        network = constant([0.01, 1, 1, 1, 1, 1, 1])
        examples = SelfPlay(
            start, network, 20, 32, search="gumbel", sampled_plies=0, symmetries=False, seed=0
        ).play()
        assert len(examples.values) == 20
        assert examples.policies[:, 0].min() > 0.9

    def test_the_first_moves_vary_but_a_win_that_is_found_is_played(self):
        def play(start):
            sure = constant([1e-6, 1e-6, 1e-6, 1, 1e-6, 1e-6, 1e-6])
            return SelfPlay(start, sure, 200, 32, search="gumbel", symmetries=False, seed=0).play()

        seen = play(Connect4()).observations
        assert len(np.unique(seen[seen.sum(axis=(1, 2, 3)) == 1], axis=0)) == 7
        seen, _, values = play(Connect4().after_moves("2 1 2 1 2 1"))
        assert len(values) < 1.1 * (seen.sum(axis=(1, 2, 3)) == 6).sum()


@pytest.mark.parametrize("search", ["puct", "gumbel"])
class TestLongRuns:
    def test_threads_change_nothing_and_the_network_always_gets_size(self, search):
        start, calls = GameBoard(4, 4), set()

        def network(observations):
            calls.add((len(observations), threading.get_ident()))
            return arbitrary(start)(observations)

        alone, shared = (
            SelfPlay(start, network, 600, 6, search=search, threads=threads, seed=3)
            for threads in (1, 3)
        )
        for wanted in (None, 1, 900):
            assert_same_examples(shared.play(wanted), alone.play(wanted))
            assert shared.simulations_run == alone.simulations_run
        assert calls == {(600, threading.get_ident())}

    def test_a_failure_changes_nothing_on_several_threads(self, search):
        start, calls = GameBoard(4, 4), itertools.count()

        def flaky(observations):
            if next(calls) % 7 == 6:
                raise KeyboardInterrupt
            return arbitrary(start)(observations)

        broken, whole = (
            SelfPlay(start, network, 512, 4, search=search, threads=2, seed=0)
            for network in (flaky, arbitrary(start))
        )
        examples = None
        while examples is None:
            with contextlib.suppress(KeyboardInterrupt):
                examples = broken.play()
        assert_same_examples(examples, whole.play())

    @pytest.mark.parametrize(
        ("start", "size", "orient"),
        [
            (Connect4().after(3), 5, None),
            (GameBoard(4, 4, 3, "XOZ"), 512, None),
            (HexState(4, swap=True), 9, True),
        ],
    )
    def test_a_pickle_goes_on_as_an_unbroken_run(self, search, start, size, orient):
        network = Arbitrary(start) if orient is None else Oriented()
        stored, whole = (
            SelfPlay(start, network, size, 11, search=search, orient=orient, seed=5) for _ in "ab"
        )
        for _ in range(3):
            stored = pickle.loads(pickle.dumps(stored))
            assert_same_examples(stored.play(), whole.play())
        assert stored.games_played == whole.games_played
        assert stored.simulations_run == whole.simulations_run


def test_a_loaded_run_shows_its_settings():
    games = pickle.loads(pickle.dumps(SelfPlay(Connect4(), ignorant, 3, 5, search="gumbel")))
    assert all(part in repr(games) for part in ("size=3", "simulations=5", "search='gumbel'"))


def test_results_in_the_wrong_order_are_named():
    with pytest.raises(ValueError, match=r"not \(values, priors\)"):
        SelfPlay(Connect4(), lambda observations: ignorant(observations)[::-1], 3).play()


class Oriented:
    def __call__(self, observations):
        return arbitrary(HexState(4))(observations)[0][:, [*range(16), 0]], np.zeros(9)


def test_the_first_version_of_a_pickle_opens_and_plays_on():
    games = pickle.loads((ROOT / "tests/fixtures/self-play-1.pickle").read_bytes())
    games.network = ignorant
    assert games.games_played == 3
    assert list(games_in(Connect4(), games.play(6)))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda seed, played, priors, values: (seed, ([9], played[1]), priors, values),
        lambda seed, played, priors, values: (seed, (played[0], b""), priors, values),
        lambda seed, played, priors, values: (seed, played, priors + b"....", values),
        lambda seed, played, priors, values: (seed, played, bytes(28 * 99), bytes(4 * 99)),
        lambda seed, played, priors, values: (seed, played, bytes(28), b"\xff" * 4),
    ],
)
def test_a_damaged_pickle_is_refused(spoil):
    games = SelfPlay(Connect4(), ignorant, 3, 5, seed=0)
    games.play(1)
    state = games.__getstate__()
    going_on = state[4][0]
    longest = max(range(3), key=lambda game: len(going_on[game][1][0]))
    going_on[longest] = spoil(*going_on[longest])
    with pytest.raises(ValueError, match="this pickle is damaged"):
        SelfPlay.__new__(SelfPlay).__setstate__(state)


class TestBatchesOfLeaves:
    @pytest.mark.parametrize("start", STARTS, ids=repr)
    def test_every_simulation_counts_once_in_far_fewer_calls(self, start):
        sizes = []

        def network(observations):
            sizes.append(len(observations))
            return arbitrary(start)(observations)

        search = PuctBot(network, 200, batch=8).search(start, tree=True)
        assert search.nodes == sum(search.moves.values()) == 200
        assert max(sizes) <= 8
        assert len(sizes) < 50
        assert all(-1.001 <= child.value <= 1.001 for child in search.tree.children)

    def test_no_virtual_loss_is_left_in_the_values(self):
        def first_is_ahead(observations):
            has_moved = observations.sum(axis=(1, 2, 3)) % 2
            return np.ones((len(observations), 81)), 0.5 - has_moved

        search = PuctBot(first_is_ahead, 500, batch=32).search(HexState(9), tree=True)
        assert [child.value for child in search.tree.children] == pytest.approx([0.5] * 81, 1e-3)

    def test_it_still_sees_a_trap_and_pickles(self):
        bot = pickle.loads(pickle.dumps(PuctBot(ignorant, 3000, batch=16)))
        assert bot(Connect4().after_moves("3 3 4")) in (2, 5)
        assert "batch=16" in repr(bot)
        with pytest.raises(ValueError, match="batch must be from 1"):
            PuctBot(ignorant, batch=0)
