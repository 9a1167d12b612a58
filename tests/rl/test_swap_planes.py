"""Under the swap rule, different positions have different observations."""

import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from arrays import assert_same, observation_of
from linkstone import HexState
from linkstone.rl import Batch, PuctBot, SelfPlay, aec_env, gym_env, observe, vector_env

START = HexState(5, swap=True)
POSITIONS = [START.after_moves(moves) for moves in ("c3", "c3 swap", "c3 swap a1", "c3 a1")]


class Seen(Exception):
    pass


def peek(observations):
    raise Seen(observations[0])


def shown_to_network(call, *arguments):
    with pytest.raises(Seen) as caught:
        call(*arguments)
    return caught.value.args[0]


def first_of_aec(env):
    env.reset()
    observation = env.last()[0]
    assert env.observation_space(env.agent_selection).contains(observation)
    assert env.state_space.contains(env.state())
    return observation["observation"]


def first_of_gym(env):
    observation, _ = env.reset()
    assert env.observation_space.contains(observation)
    return observation


VIEWERS = {
    "observe": lambda s, **view: observe([s], **view)[0],
    "aec_env": lambda s, **view: first_of_aec(aec_env(s, **view)),
    "gym_env": lambda s, **view: first_of_gym(gym_env(s, "random", s.to_move, **view)),
    "vector_env": lambda s, **view: first_of_gym(vector_env(s, "random", 2, s.to_move, **view))[1],
    "Batch": lambda s, **view: Batch(s, 2, **view).observe()[0][1],
    "SelfPlay": lambda s, **view: shown_to_network(SelfPlay(s, peek, 2, **view).play),
    "PuctBot": lambda s, **view: shown_to_network(PuctBot(peek, **view), s),
}


@pytest.mark.parametrize("name", VIEWERS)
def test_the_default_tells_the_right_to_swap_and_the_movers_edges(name):
    observations = [VIEWERS[name](state) for state in POSITIONS]
    assert [seen[0, 0, 2:].tolist() for seen in observations] == [[1, 1], [0, 0], [0, 1], [0, 0]]
    for seen, state in zip(observations, POSITIONS, strict=True):
        assert_same(seen, observation_of(state))
    assert VIEWERS[name](HexState(5)).shape == (5, 5, 2)


@pytest.mark.parametrize("swap_plane", [False, True])
@pytest.mark.parametrize("name", VIEWERS)
def test_an_option_chooses_the_whole_layout(name, swap_plane):
    for state in POSITIONS:
        seen = VIEWERS[name](state, swap_plane=swap_plane)
        assert_same(seen, observation_of(state)[..., : 2 + swap_plane])


def test_the_state_of_an_aec_env_tells_whose_turn_it_is():
    same_stones = [START.after_moves("c3 swap a1"), START.after_moves("a1 c3")]
    assert not np.array_equal(*(aec_env(state).state() for state in same_stones))


def stored(**view):
    return [
        aec_env(START, **view),
        gym_env(START, "random", 2, **view),
        vector_env(START, "random", 2, 2, **view),
        PuctBot(peek, **view),
    ]


def planes_of(aec, gym, vector, bot):
    again = gymnasium.make(gym.spec)
    seen = [first_of_aec(aec), *map(first_of_gym, (gym, again, vector))]
    return {planes.shape[-1] for planes in [*seen, shown_to_network(bot, START)]}


@pytest.mark.parametrize(("swap_plane", "planes"), [(None, 4), (False, 2), (True, 3)])
def test_a_copy_keeps_its_layout(swap_plane, planes):
    made = stored(swap_plane=swap_plane)
    for copies in copy.deepcopy(made), pickle.loads(pickle.dumps(made)):
        assert planes_of(*copies) == {planes}
        assert repr(copies[-1]) == repr(made[-1])


def test_pickles_of_two_planes_keep_them():
    """The fixture has `stored()`, and then a bot with `orient` and one with `swap_plane`."""
    fixture = Path(__file__).parents[1] / "fixtures" / "swap-views-1.pickle"
    *plain, oriented, marked = pickle.loads(fixture.read_bytes())
    assert planes_of(*plain) == {2}
    state = POSITIONS[2]
    assert_same(shown_to_network(oriented, state), observe([state], orient=True)[0])
    assert_same(shown_to_network(marked, state), observation_of(state)[..., :3])
