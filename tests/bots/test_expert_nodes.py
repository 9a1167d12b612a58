"""`ExpertBot` on a budget of work."""

import pickle
import time

import pytest
from linkstone import Connect4, ExpertBot, GameBoard, HexState, play

STARTS = {
    "7x6": (Connect4(), 2_000),
    "bitboard": (GameBoard(7, 8), 2_000),
    "array": (GameBoard(12, 12), 2_000),
    "three players": (GameBoard(6, 7, tokens="XOA"), 2_000),
    "hex": (HexState(8, swap=True), 60),
}


@pytest.mark.parametrize(("start", "nodes"), STARTS.values(), ids=STARTS)
def test_a_search_depends_on_the_position_alone(start, nodes):
    def found(bot, state):
        search = bot.search(state)
        return search.move, search.value, search.nodes, search.moves

    bot = ExpertBot(nodes=nodes, seed=4)
    record = play(start, [bot] * start.num_players)
    assert play(start, [bot] * start.num_players).moves == record.moves
    for state in record.states()[:-1][::-3]:
        assert found(bot, state) == found(ExpertBot(nodes=nodes, seed=4), state)


@pytest.mark.parametrize("state", [GameBoard(12, 12), HexState(11)], ids=["drop", "hex"])
@pytest.mark.parametrize("nodes", [1, 50, 3_000])
def test_it_searches_that_many_nodes(state, nodes):
    assert ExpertBot(nodes=nodes).search(state).nodes == nodes


@pytest.mark.parametrize("state", [GameBoard(12, 12), HexState(11)], ids=["drop", "hex"])
def test_threads_share_the_nodes(state):
    assert 2_000 <= ExpertBot(nodes=2_000, threads=2).search(state).nodes <= 2_010


@pytest.mark.parametrize("state", [GameBoard(12, 12), HexState(11)], ids=["drop", "hex"])
@pytest.mark.needs_threads("it reads a thread's processor time")
def test_seconds_that_are_given_still_hold(state):
    for bot, seconds in (ExpertBot(nodes=10**15), 0.02), (ExpertBot(0.02, nodes=10**15), None):
        started = time.thread_time()
        bot(state, seconds)
        assert time.thread_time() - started < 0.3


@pytest.mark.parametrize(
    "text", ["ExpertBot(nodes=5)", "ExpertBot(seconds=1.0, nodes=5, threads=2, seed=1)"]
)
def test_the_settings_survive_repr_and_pickle(text):
    assert repr(pickle.loads(pickle.dumps(eval(text)))) == text


def test_bad_nodes_are_refused():
    for nodes in 0, -1, 10**15 + 1:
        with pytest.raises(ValueError, match=f"nodes must be from 1 to {10**15}, not {nodes}"):
            ExpertBot(nodes=nodes)
    for nodes in True, 1.5, "9":
        with pytest.raises(TypeError, match="nodes must be an integer"):
            ExpertBot(nodes=nodes)
