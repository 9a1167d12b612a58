import contextlib
import copy
import functools
import gc
import pickle
import random
import subprocess
import sys
import weakref
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from arrays import STARTS, assert_same, mask_of, observation_of
from gymnasium.utils.env_checker import check_env, data_equivalence
from linkstone import (
    AlphaBetaBot,
    ColumnFullError,
    Connect4,
    ExpertBot,
    GameBoard,
    GameOverError,
    HexState,
    InvalidMoveError,
    MctsBot,
    RandomBot,
)
from linkstone.rl import aec_env, gym_env, vector_env
from peers import connect_four_v3
from pettingzoo.test import api_test, render_test, seed_test

FIXTURES = Path(__file__).parents[1] / "fixtures"


def leftmost(state):
    return state.legal_moves()[0]


def snapshot(env):
    observations = [env.observe(agent) for agent in env.possible_agents]
    arrays = [{key: (a.dtype, a.tolist()) for key, a in seen.items()} for seen in observations]
    public = (env.agents, env.agent_selection, env.rewards, env.terminations, env.truncations)
    return arrays, public, env.infos, env.last(observe=False) if env.agents else None


class TestAec:
    @pytest.mark.filterwarnings("ignore:Observation numpy array is all zeros")
    @pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
    @pytest.mark.parametrize("start", [*STARTS, HexState(1)], ids=repr)
    def test_pettingzoo_accepts_it(self, start):
        api_test(aec_env(start), num_cycles=200)
        seed_test(lambda: aec_env(start), num_cycles=200)

    def test_pettingzoo_accepts_its_rendering(self):
        render_test(lambda render_mode: aec_env(HexState(3), render_mode))

    def test_it_equals_connect_four_v3_step_for_step(self):
        ours, theirs, rng = aec_env(Connect4()), connect_four_v3(), random.Random(0)
        for agent in theirs.possible_agents:
            assert ours.observation_space(agent) == theirs.observation_space(agent)
            assert ours.action_space(agent) == theirs.action_space(agent)
        win_on_the_last_cell = "100020305461234566543216543211234566543210"
        draw = "010101101010232323323232454545545454666666"
        endings = set()
        for game in range(80):
            script = map(int, {0: win_on_the_last_cell, 1: draw}.get(game, ""))
            ours.reset()
            theirs.reset()
            for _ in theirs.agent_iter():
                assert snapshot(ours) == snapshot(theirs)
                observation, reward, terminated, truncated, _ = theirs.last()
                allowed = np.flatnonzero(observation["action_mask"]) if game % 2 else range(7)
                action = None if terminated else next(script, rng.choice(allowed))
                if terminated:
                    endings.add((game if game < 2 else None, reward, truncated))
                ours.step(action)
                theirs.step(action)
            assert snapshot(ours) == snapshot(theirs)
        assert endings >= {(0, 1, False), (1, 0, False), (None, -1, True), (None, 0, True)}

    @pytest.mark.parametrize("start", STARTS, ids=repr)
    def test_each_agent_has_its_own_view(self, start):
        env, bot, state = aec_env(start), RandomBot(seed=0), start
        while not state.is_over:
            assert env.agent_selection == f"player_{state.to_move - 1}"
            for player, agent in enumerate(env.agents, 1):
                seen = env.observe(agent)
                assert_same(seen["observation"], observation_of(state, player))
                assert (seen["action_mask"] == (mask_of(state) & (player == state.to_move))).all()
            tokens = state.num_players
            assert_same(env.state()[..., :tokens], observation_of(state, 1)[..., :tokens])
            assert_same(env.state()[..., tokens:], observation_of(state)[..., tokens:])
            move = bot(env.position)
            state = state.after(move)
            env.step(move)
        players = range(1, state.num_players + 1)
        rewards = [0 if state.won_by is None else 1 if p == state.won_by else -1 for p in players]
        assert list(env.rewards.values()) == rewards

    def test_a_copy_goes_its_own_way(self):
        env = aec_env(HexState(3))
        env.step(4)
        twin = copy.deepcopy(env)
        twin.step(0)
        assert (env.position.ply, twin.position.ply) == (1, 2)


@pytest.mark.parametrize("make", [aec_env, gym_env])
@pytest.mark.parametrize(
    ("action", "error"),
    [(-1, InvalidMoveError), (10**30, InvalidMoveError), (3.7, TypeError), (True, TypeError)],
)
def test_an_action_that_is_no_move_changes_nothing(make, action, error):
    env = make(Connect4())
    env.reset()
    with pytest.raises(error, match=str(action)):
        env.step(action)
    assert env.position == Connect4()


@pytest.mark.parametrize("make", [aec_env, gym_env, lambda s, **k: vector_env(s, "easy", 2, **k)])
def test_bad_settings_are_refused(make):
    with pytest.raises(GameOverError):
        make(HexState(1).after(0))
    with pytest.raises(TypeError, match="needs linkstone's own rules"):
        make("connect4")
    with pytest.raises(ValueError, match="'rgb_array' or None, not 'svg'"):
        make(Connect4(), render_mode="svg")


class TestGym:
    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize("player", [1, 2, None])
    @pytest.mark.parametrize("start", [*STARTS[:-1], HexState(1)], ids=repr)
    def test_gymnasium_accepts_it(self, start, player):
        check_env(gym_env(start, "random", player), skip_render_check=player != 1)

    @pytest.mark.parametrize(
        ("opponent", "repeats"),
        [
            (RandomBot(), True),
            (MctsBot(10), True),
            (AlphaBetaBot(2), True),
            (MctsBot(seconds=0.001), False),
            (ExpertBot(), False),
            (lambda state: random.choice(state.legal_moves()), False),
            (lambda obs, config: obs.board.index(0) % config.columns, False),
        ],
    )
    def test_gymnasium_accepts_any_opponent(self, opponent, repeats):
        env = gym_env(Connect4(), opponent, player=2)
        check_env(env)
        assert env.spec.nondeterministic is not repeats

    @pytest.mark.parametrize("start", STARTS, ids=repr)
    def test_each_seat_has_its_own_view(self, start):
        for player in range(1, start.num_players + 1):
            env, bot, state = gym_env(start, leftmost, player), RandomBot(seed=player), start
            (observation, info), reward, ended = env.reset(), 0, False
            while True:
                while not state.is_over and state.to_move != player:
                    state = state.after(leftmost(state))
                assert (env.position, ended, info["player"]) == (state, state.is_over, player)
                assert_same(observation, observation_of(state, player))
                assert_same(env.action_masks(), mask_of(state))
                assert_same(info["action_mask"], mask_of(state).astype(np.int8))
                if ended:
                    break
                assert reward == 0
                move = bot(state)
                state = state.after(move)
                observation, reward, ended, _, info = env.step(move)
            assert reward == {None: 0, player: 1}.get(state.won_by, -1)
            with pytest.raises(gymnasium.error.ResetNeeded):
                env.step(0)

    def test_a_full_column_loses(self):
        env = gym_env(Connect4().after_moves([0] * 6))
        env.reset()
        _, reward, terminated, truncated, info = env.step(0)
        assert (reward, terminated, truncated, info["illegal_move"]) == (-1, True, False, True)

    def test_a_loss_before_the_first_move_is_told_at_the_first_step(self):
        env = gym_env(HexState(1), player=2)
        env.reset()
        _, reward, terminated, _, info = env.step(0)
        assert (reward, terminated, info["illegal_move"]) == (-1, True, False)

    def test_a_seat_that_the_game_lacks_is_refused(self):
        with pytest.raises(ValueError, match="player must be from 1 to 2, not 0"):
            gym_env(Connect4(), player=0)

    @pytest.mark.parametrize("clone", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))])
    @pytest.mark.parametrize("opponent", ["random", leftmost])
    def test_a_copy_plays_on_alike(self, clone, opponent):
        env = gym_env(GameBoard(5, 5, 4), opponent, None)
        env.reset(seed=3)
        env.step(2)
        twin = clone(env)
        assert data_equivalence(env.step(3), twin.step(3), exact=True)

    def test_games_pickled_in_version_1_open(self):
        episodes = pickle.loads((FIXTURES / "episodes-1.pickle").read_bytes())
        assert episodes.states() == [HexState(2).after_moves("a1 b1 a2"), HexState(2).after("a1")]
        assert episodes.players().tolist() == [2, 2]
        assert episodes.masks().tolist() == [[True] * 4, [False, True, True, True]]


class TestVector:
    @pytest.mark.parametrize("player", [1, 2])
    @pytest.mark.parametrize("start", [Connect4(), GameBoard(4, 4, 3, "XOZ"), HexState(3, True)])
    def test_it_equals_gymnasiums_own_vector_of_single_games(self, start, player):
        bot, rng = AlphaBetaBot(depth=1), np.random.default_rng(0)
        ours = vector_env(start, bot, 5, player)
        single = lambda: gym_env(start, lambda state: bot(state), player)  # noqa: E731
        theirs = gymnasium.vector.SyncVectorEnv([single] * 5)
        assert isinstance(ours, gymnasium.vector.VectorEnv)
        assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
        assert ours.observation_space == theirs.observation_space
        assert ours.action_space == theirs.action_space
        assert data_equivalence(ours.reset(seed=0), theirs.reset(seed=0), exact=True)
        endings = 0
        for _ in range(40):
            actions = rng.integers(start.num_moves, size=5)
            *arrays, info = ours.step(actions)
            *expected_arrays, expected_info = theirs.step(actions)
            assert [a.tolist() for a in arrays] == [a.tolist() for a in expected_arrays]
            expected_info["action_mask"][arrays[2]] = 1
            assert data_equivalence(info, expected_info, exact=True)
            endings += arrays[2].sum()
        assert endings > 10

    def test_wrappers_work_and_a_stronger_opponent_wins(self):
        envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(
            vector_env(Connect4(), MctsBot(100), 20, None)
        )
        _, info = envs.reset(seed=0)
        assert set(info["player"]) == {1, 2}
        envs.action_space.seed(0)
        for _ in range(20):
            *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
            assert not info["illegal_move"].any()
        assert np.mean(envs.return_queue) < -0.8

    def test_a_seed_repeats_and_the_games_differ(self):
        envs = vector_env(HexState(9), RandomBot(seed=1), 32, 2)
        first, again, other = (envs.reset(seed=seed)[0] for seed in (5, 5, 6))
        assert_same(first, again)
        assert (first != other).any()
        assert len(np.unique(first, axis=0)) > 16

    def test_some_games_can_be_reset(self):
        envs = vector_env(Connect4(), "random", 3)
        envs.reset()
        envs.step([0, 0, 0])
        envs.reset(options={"reset_mask": np.array([False, True, False])})
        assert [state.ply for state in envs.positions] == [2, 0, 2]

    @pytest.mark.parametrize(
        ("actions", "error", "message"),
        [
            ([1, 7], InvalidMoveError, "game 1: there is no column 7"),
            ([1, 2], ColumnFullError, "column 0 is full\nBot 'moody' .player 2. returned 0"),
            ([1, 3], ZeroDivisionError, "division"),
            (np.ones(2), TypeError, "actions must be integers"),
        ],
    )
    def test_an_error_steps_no_game(self, actions, error, message):
        def moody(state):
            return 1 / 0 if state[0, 3] else 0 if state[0, 2] else 1

        start = Connect4().after_moves([0] * 6)
        envs = vector_env(start, moody, 2)
        envs.reset()
        with pytest.raises(error, match=message):
            envs.step(actions)
        assert envs.positions == [start] * 2


class TestRendering:
    @pytest.mark.parametrize("start", [*STARTS, HexState(1), GameBoard(100, 3, 3)], ids=repr)
    def test_a_move_colours_one_disc_in_its_place(self, start):
        env = aec_env(start, "rgb_array")
        before = env.render()
        env.step(0)
        changed = (env.render() != before).any(axis=2)
        assert (before.dtype, before.shape[2]) == (np.uint8, 3)
        rows, columns = np.nonzero(changed)
        box = (np.ptp(rows) + 1) * (np.ptp(columns) + 1)
        assert changed.sum() / box == pytest.approx(np.pi / 4, rel=0.2)
        # Move 0 is at the bottom left.
        assert rows.mean() >= before.shape[0] / 2 - 1
        assert columns.mean() <= before.shape[1] / 2

    def test_text(self, capsys):
        envs = vector_env(HexState(2), "random", 2, render_mode="ansi")
        envs.reset()
        assert envs.render() == (str(HexState(2)),) * 2
        env = gym_env(Connect4(), leftmost, 2, "human")
        env.reset()
        assert capsys.readouterr().out == f"{Connect4().after(0)}\n"

    def test_no_mode_warns(self):
        with pytest.warns(UserWarning, match="render_mode"):
            assert aec_env(Connect4()).render() is None


def rightmost(state):
    return state.legal_moves()[-1]


def test_an_id_makes_its_own_environment_again():
    envs = [
        gym_env(Connect4()),
        gym_env(HexState(3), "easy", player=2),
        gym_env(HexState(3).after("b2"), "easy"),
        gym_env(Connect4(), rightmost, player=2),
    ]
    for env in envs:
        expected, _ = env.reset(seed=3)
        again = gymnasium.make(env.spec.id)
        assert np.array_equal(again.reset(seed=3)[0], expected)
        assert again.unwrapped.position == env.position
        for mode in (None, "async"):
            with contextlib.closing(gymnasium.make_vec(env.spec.id, 2, mode)) as both:
                assert np.array_equal(both.reset(seed=[3, 3])[0], [expected] * 2)


@pytest.mark.needs_processes
def test_an_id_takes_its_opponent_to_a_spawned_worker():
    env = gym_env(Connect4(), lambda state: 5, player=2)
    with contextlib.closing(
        gymnasium.make_vec(env.spec.id, 1, "async", {"context": "spawn"})
    ) as one:
        assert np.array_equal(one.reset()[0], [env.reset()[0]])


def test_an_id_keeps_no_opponent_alive():
    opponent = functools.partial(rightmost)
    env = gym_env(Connect4(), opponent)
    opponent.env, name, is_alive = env, env.spec.id, weakref.ref(opponent)
    del env, opponent
    gc.collect()
    assert is_alive() is None
    with pytest.raises(gymnasium.error.NameNotFound, match="lapsed"):
        gymnasium.make(name)
    plain = gym_env(HexState(2), "easy").spec.id
    gc.collect()
    assert name not in gymnasium.registry
    assert gymnasium.make(plain).unwrapped.position == HexState(2)


def test_the_general_id_needs_no_import():
    script = """
import gymnasium
from linkstone import HexState
for settings in ({}, {"start": HexState(3), "opponent": "easy"}):
    print(gymnasium.make("linkstone.rl:linkstone/Game-v0", **settings).action_space.n)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"7", b"9"]


def test_a_seed_for_each_game():
    envs = vector_env(HexState(9), "random", 4, player=2)
    first, same, other = (envs.reset(seed=s)[0] for s in ([1, 2, 3, 4], np.arange(1, 5), range(4)))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)
    envs.reset(seed=[None] * 4)
    with pytest.raises(ValueError, match="each of the 4 games, not 2"):
        envs.reset(seed=[1, 2])
    with pytest.raises(TypeError, match="seed must be an integer"):
        envs.reset(seed=[1, 2, 3, "4"])
