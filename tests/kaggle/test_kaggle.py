import copy
import json
import pickle
import random
from types import SimpleNamespace

import numpy as np
import pytest
from linkstone import (
    AlphaBetaBot,
    ColumnFullError,
    Connect4,
    GameBoard,
    GameBoardMem,
    HexState,
    load,
    match,
    notebook,
    play,
    tournament,
)
from linkstone.kaggle import from_agent, to_agent, to_state
from peers import kaggle_environments
from widget_helpers import settled

STANDARD = {"rows": 6, "columns": 7, "inarow": 4}
BOARDS = [
    (Connect4(), STANDARD),
    (GameBoard(4, 5, 3), {"rows": 4, "columns": 5, "inarow": 3}),
    (GameBoard(3, 4, 4), {"rows": 3, "columns": 4, "inarow": 4}),
    (GameBoardMem(9, 4, 4), {"rows": 9, "columns": 4, "inarow": 4}),
]
RIGHTMOST = "max(c for c in range(config.columns) if obs.board[c] == 0)"


def connectx(**configuration):
    return kaggle_environments().make("connectx", configuration)


def spy(seed, seen):
    """A random agent that notes all that it is told."""
    choose = random.Random(seed).choice

    def agent(obs, config):
        assert (vars(obs), vars(config)) == (obs, config)
        seen.append(copy.deepcopy((dict(obs), dict(config))))
        return choose([c for c in range(config.columns) if obs.board[c] == 0])

    return agent


def saved(folder, episode):
    path = folder / "episode.json"
    path.write_text(json.dumps(episode))
    return path


class TestAgainstKaggle:
    @pytest.mark.parametrize(("start", "configuration"), BOARDS)
    def test_random_games_agree_step_by_step(self, start, configuration, tmp_path):
        for seed in range(6):
            theirs, ours = [], []
            env = connectx(**configuration)
            steps = env.run([spy(seed, theirs), spy(-seed - 1, theirs)])
            record = play(start, [spy(seed, ours), spy(-seed - 1, ours)])
            assert ours == theirs
            boards = [to_state(step[0].observation, env.configuration) for step in steps]
            assert boards == record.states()
            rewards = {None: [0, 0], 1: [1, -1], 2: [-1, 1]}[record.won_by]
            assert [seat.reward for seat in steps[-1]] == rewards
            loaded = load(saved(tmp_path, env.toJSON()))
            assert (loaded.states(), loaded.reason) == (record.states(), record.reason)

    @pytest.mark.parametrize("seat", [0, 1])
    @pytest.mark.parametrize("configuration", [STANDARD, {"rows": 7, "columns": 9, "inarow": 4}])
    def test_our_bot_wins_there(self, seat, configuration):
        agents = [spy(1, [])]
        agents.insert(seat, to_agent(AlphaBetaBot(depth=4)))
        last = connectx(**configuration).run(agents)[-1]
        assert (last[seat].reward, last[seat].status) == (1, "DONE")

    def test_a_submission_file_plays_in_both(self, tmp_path):
        path = tmp_path / "submission.py"
        path.write_text(
            "def helper(): return 0\n"
            "def act(obs, config):\n"
            "    assert open(config['__raw_path__']).read(3) == 'def'\n"
            f"    return {RIGHTMOST}\n"
        )
        env = connectx()
        env.run([str(path), str(path)])
        assert play(Connect4(), [path, path]).moves == load(saved(tmp_path, env.toJSON())).moves

    def test_its_negamax_plays_here(self):
        negamax = connectx().agents["negamax"]
        results = match(GameBoard(4, 4, 3), [negamax, lambda s: s.legal_moves()[0]], 2, None, 0)
        assert results.standings[0].name == "negamax_agent"

    @pytest.mark.parametrize("seat", [0, 1])
    @pytest.mark.parametrize(
        ("fault", "status"),
        [(lambda: 9, "INVALID"), (lambda: "3", "INVALID"), (lambda: 1 / 0, "ERROR")],
    )
    def test_its_forfeits_load(self, seat, fault, status, tmp_path):
        agents = [lambda obs: 0]
        agents.insert(seat, lambda obs: 1 if obs.step < 2 else fault())
        env = connectx()
        env.run(agents)
        record = load(saved(tmp_path, env.toJSON()))
        assert (len(record.moves), record.won_by, record.reason) == (2 + seat, 2 - seat, "forfeit")
        assert record.info == {"kaggle_status": status}

    def test_an_episode_cut_short_is_unfinished(self, tmp_path):
        env = connectx(episodeSteps=4)
        env.run([lambda obs: 0, lambda obs: 1])
        record = load(saved(tmp_path, env.toJSON()))
        assert (record.moves, record.reason) == ((0, 1, 0), "unfinished")


class TestFromAgent:
    def test_arguments_are_trimmed_to_its_arity(self):
        class Agent:
            def __call__(self, obs, config):
                return config["columns"] - 1

            def act(self, obs):
                return obs["mark"]

        agents = [lambda: 3, lambda obs: obs.step, Agent(), Agent().act, lambda *a: len(a) + 3]
        assert [from_agent(agent)(Connect4().after(0)) for agent in agents] == [3, 1, 6, 2, 5]

    def test_changing_its_arguments_does_no_harm(self):
        def vandal(obs, config):
            assert (config.rows, config["rows"], sum(map(bool, obs.board))) == (6, 6, obs.step)
            obs.board[:], config.rows = [1] * 42, 0
            assert config["rows"] == copy.deepcopy(config).rows == 0
            return np.int64(obs.mark)

        assert play(Connect4(), [vandal, vandal]).moves == (1, 2, 1, 2, 1, 2, 1)

    def test_it_is_told_the_time_limit(self):
        seen = []
        play(Connect4(), [spy(0, seen), "random"], seconds=0.25)
        obs, config = seen[0]
        assert (config["actTimeout"], config["timeout"]) == (0.25, 0.25)
        assert obs["remainingOverageTime"] == 0

    @pytest.mark.parametrize(
        "source",
        [
            f"def agent(obs, config): return {RIGHTMOST}\ndef helper(a, b): return 0",
            f"def helper(a): return 0\ndef mine(obs, config): return {RIGHTMOST}",
            f"def bot(obs, config): return {RIGHTMOST}",
            "def agent(obs): return 6 * len(__file__[:1])",
        ],
    )
    @pytest.mark.filterwarnings("ignore:linkstone plays agent")
    def test_a_file(self, source, tmp_path):
        path = tmp_path / "entry.py"
        path.write_text(source)
        for bot in (path, from_agent(path), pickle.loads(pickle.dumps(from_agent(str(path))))):
            record = play(Connect4(), [bot, lambda state: 0])
            assert (record.players[0], record.moves[0]) == ("entry", 6)

    def test_any_last_function_of_a_file_is_an_agent(self, tmp_path):
        (tmp_path / "entry.py").write_text("bot = object()\ndef act(obs): return obs.mark")
        assert from_agent(tmp_path / "entry.py")(Connect4()) == 1

    @pytest.mark.parametrize("state", [HexState(3), GameBoard(tokens="XOZ"), None])
    def test_other_games_are_refused(self, state):
        with pytest.raises(
            TypeError, match="a Kaggle agent plays Connect4, or a GameBoard for two"
        ):
            from_agent(lambda obs: 0)(state)

    @pytest.mark.parametrize("agent", [3, None, dict, lambda obs, config, extra: 0])
    def test_what_is_no_agent_is_refused(self, agent):
        with pytest.raises(TypeError, match=r"a Kaggle agent.*\(obs, config\)"):
            from_agent(agent)


class TestToAgent:
    def test_it_returns_a_plain_int_in_time(self):
        told = []
        agent = to_agent(lambda state, seconds: told.append(seconds) or np.int8(2))
        move = agent(SimpleNamespace(board=[0] * 42, mark=1), {**STANDARD, "actTimeout": 2})
        assert (type(move), move, told) == (int, 2, [1.8])

    def test_it_plays_for_its_mark_on_a_set_up_board(self):
        board = [0] * 35 + [2, 2, 2, 0, 0, 0, 1]
        agent = to_agent(lambda state: state.winning_moves(state.to_move)[0])
        assert agent({"board": board, "mark": 2}, STANDARD) == 3

    def test_an_illegal_move_is_raised(self):
        board = np.asarray(Connect4().after_moves([0] * 6))[::-1].ravel()
        with pytest.raises(ColumnFullError):
            to_agent(lambda state: 0)({"board": board, "mark": 1}, STANDARD)


@pytest.mark.parametrize(
    ("obs", "config", "message"),
    [
        ({}, STANDARD, "the observation lacks 'board'"),
        ({"board": [0] * 42}, {"rows": 6}, "the configuration lacks 'columns'"),
        ({"board": [0] * 41}, STANDARD, "a flat list of 42 cells"),
        ({"board": None}, STANDARD, "a flat list of 42 cells"),
        ({"board": [1] + [0] * 41}, STANDARD, "floating"),
        ({"board": [0] * 41 + [3]}, STANDARD, "from 0 to 2, not 3"),
        ({"board": []}, {**STANDARD, "rows": 10**9}, "rows must be from 3 to 100"),
    ],
)
def test_a_bad_observation_is_refused(obs, config, message):
    with pytest.raises(ValueError, match=message):
        to_state(obs, config)


def episode(**changes):
    def step(cells, *actions):
        seats = [{"action": action, "status": "ACTIVE"} for action in actions]
        seats[0]["observation"] = {"board": [0] * 6 + cells}
        return seats

    steps = [step([0, 0, 0], 0, 0), step([0, 0, 1], 2, 0), step([0, 2, 1], 0, 1)]
    return {"configuration": {"rows": 3, "columns": 3, "inarow": 3}, "steps": steps, **changes}


class TestEpisodes:
    @pytest.mark.parametrize(
        ("name", "won_by", "reason"),
        [("win", 1, "win"), ("draw", None, "draw"), ("invalid-move", 2, "forfeit")],
    )
    def test_public_files(self, shared_data, name, won_by, reason):
        path = shared_data / "kaggle" / f"{name}.json"
        record, data = load(path), json.loads(path.read_text())
        assert (record.won_by, record.reason) == (won_by, reason)
        board = data["steps"][-1][0]["observation"]["board"]
        assert np.asarray(record.final)[::-1].ravel().tolist() == board

    def test_teams_are_the_players(self, tmp_path):
        record = load(saved(tmp_path, episode(info={"TeamNames": ["Ada", "Bo"]})))
        assert (record.players, record.moves) == (("Ada", "Bo"), (2, 1))

    @pytest.mark.parametrize(
        ("changes", "message"),
        [
            ({"name": "halite"}, "is of 'halite'"),
            ({"steps": []}, "must be a list of steps"),
            ({"steps": [[{}]]}, r"steps\[0\].*two seats"),
            ({"steps": [[{}, {}]]}, "lacks 'observation'"),
            ({"configuration": None}, "lacks 'rows'"),
            ({"steps": episode()["steps"][::2]}, r"steps\[1\].*not the one that column 0 leads to"),
        ],
    )
    def test_a_broken_episode_is_refused(self, changes, message, tmp_path):
        with pytest.raises(ValueError, match=f"episode.json: .*{message}"):
            load(saved(tmp_path, episode(**changes)))


@pytest.fixture
def entrants(tmp_path):
    path = tmp_path / "submission.py"
    path.write_text("def act(obs, config): return config.columns - 1")
    return {
        "file": path,
        "loaded": from_agent(path),
        "function": lambda obs, config: next(c for c in range(5) if not obs.board[c]),
    }


def test_agents_play_in_a_tournament(entrants):
    results = tournament(GameBoard(8, 5, 3), entrants, opening_plies=0, seconds=10, workers=1)
    moves = {record.players: record.moves for record in results.records}
    assert moves["file", "function"] == moves["loaded", "function"] == (4, 0, 4, 0, 4)


def test_agents_play_on_the_notebook_board(entrants):
    board = notebook.play(GameBoard(8, 5, 3), [entrants["function"], entrants["file"]])
    assert settled(board)["phase"] == "over"
    assert board.record.moves == (0, 4, 0, 4, 0)
