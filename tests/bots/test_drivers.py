"""One `Bot` through every driver: each must make the same calls, in the same order."""

import json
import pickle
import time

import pytest
from arena_helpers import AMPLE
from linkstone import (
    Bot,
    Connect4,
    GameBoard,
    HexState,
    Record,
    Resign,
    kaggle,
    match,
    notebook,
    play,
    rl,
    tournament,
)
from linkstone._cli import app
from linkstone._games.standard_hex import cell_name
from linkstone._native import flat_board
from linkstone.notebook import _live_game
from python_games import first
from typer.testing import CliRunner
from widget_helpers import send, settled

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

# It plays the last legal move, which is the swap if there is one, and logs each call.
SPY = """
import json
import linkstone

class Spy(linkstone.Bot):
    def note(self, *call):
        with open({log!r}, "a") as file:
            print(json.dumps(call), file=file)

    def new_game(self, start, player):
        assert not vars(self), "a class is made afresh"
        self.is_used = True
        self.note("new_game", start.grid(), player)

    def on_move(self, state, move):
        self.note("on_move", state.grid(), move)

    def choose(self, state):
        self.note("choose", state.grid())
        if state.ply == {resign_at}:
            raise linkstone.Resign
        return state.legal_moves()[-1]
"""


class Spy:
    def __init__(self, folder, resign_at=None):
        self.path, self.log = folder / "spy.py", folder / "calls"
        self.path.write_text(SPY.format(log=str(self.log), resign_at=resign_at))
        self.resign_at = resign_at

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def expected(self, start, player, opening=(), plies=None):
        """The calls that the manual promises in a game against `first`, worked out by hand."""
        calls, state, moves = [["new_game", start.grid(), player]], start, []
        while not state.is_over and len(moves) != plies:
            if len(moves) < len(opening):
                move = opening[len(moves)]
            elif state.to_move != player:
                move = first(state)
            else:
                calls.append(["choose", state.grid()])
                if state.ply == self.resign_at:
                    break
                move = state.legal_moves()[-1]
            calls.append(["on_move", state.grid(), move])
            moves.append(move)
            state = state.after(move)
        return calls, moves


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(_live_game, "PACE_SECONDS", 0)


def seated(spy, player, rival):
    return [spy.path, rival] if player == 1 else [rival, spy.path]


def options(start):
    return ["--size", "3", "--swap"] if isinstance(start, HexState) else []


def turns(start, moves, player):
    """Each move with the state before it, and whether it is the spy's."""
    states = Record(start, moves).states()
    return [(s, move, s.to_move == player) for s, move in zip(states, moves, strict=False)]


def by_play(spy, start, player, moves):
    return play(start, seated(spy, player, first)).reason


def by_match(spy, start, player, moves):
    return match(start, seated(spy, player, first), 1, opening_plies=0).records[0].reason


def by_tournament(spy, start, player, moves):
    bots = seated(spy, player, first)  # The spy reports through a file.
    return tournament(start, bots, 1, AMPLE, 0, sandbox=False).records[0].reason


def by_terminal(spy, start, player, moves):
    typed = [start.move_name(move) for _, move, own in turns(start, moves, player) if not own]
    arguments = ["play", *map(str, seated(spy, player, "human")), *options(start)]
    output = CliRunner().invoke(app, arguments, "\n".join(typed) + "\n").output
    return "resignation" if "by resignation" in output else "win"


def by_notebook(spy, start, player, moves):
    board = notebook.play(start, seated(spy, player, None))
    while settled(board)["phase"] == "person":
        send(board, "move", move=first(board.state))
    return board.record.reason


def by_gym(spy, start, player, moves):
    env = rl.gym_env(start, spy.path, 3 - player)
    env.reset()
    while not env.step(first(env.position))[2]:
        pass
    return "win" if env.position.is_over else "resignation"


def by_vector_env(spy, start, player, moves):
    env = rl.vector_env(start, spy.path, 1, 3 - player)
    env.reset()
    while not env.step([first(env.positions[0])])[2][0]:
        pass
    return "win" if env.positions[0].is_over else "resignation"


def gtp(spy, commands):
    arguments = ["gtp", str(spy.path), "--size", "3", "--swap"]
    return CliRunner().invoke(app, arguments, "\n".join([*commands, "quit\n"])).stdout


def gtp_commands(start, moves, player, opening=0):
    return [
        f"genmove {'bw'[state.to_move - 1]}"
        if own and ply >= opening
        else f"play {'bw'[state.to_move - 1]} {cell_name(move, 3)}"
        for ply, (state, move, own) in enumerate(turns(start, moves, player))
    ]


def by_gtp(spy, start, player, moves):
    last_question = [f"genmove {'bw'[player - 1]}"] * (spy.resign_at is not None)
    replies = gtp(spy, gtp_commands(start, moves, player) + last_question)
    return "resignation" if "= resign" in replies else "win"


def by_kaggle(spy, start, player, moves):
    agent = kaggle.to_agent(spy.path)
    for state in Record(start, moves).states():
        if state.to_move == player and not state.is_over:
            observation = {"board": flat_board(state), "mark": player}
            try:
                agent(observation, {"rows": 6, "columns": 7, "inarow": 4})
            except Resign:
                return "resignation"
    return "win"


EVERYWHERE = [by_play, by_match, by_tournament, by_terminal, by_notebook, by_gym, by_vector_env]
HEX = HexState(3, swap=True)
CASES = [
    *((driver, Connect4()) for driver in (*EVERYWHERE, by_kaggle)),
    *((driver, HEX) for driver in (*EVERYWHERE, by_gtp)),
]


@pytest.mark.parametrize(("player", "resigns"), [(1, False), (2, False), (2, True)])
@pytest.mark.parametrize(
    ("driver", "start"), CASES, ids=lambda v: getattr(v, "__name__", type(v).__name__)
)
def test_a_whole_game(driver, start, player, resigns, tmp_path):
    spy = Spy(tmp_path, resign_at=(2 if start == HEX else 3) if resigns else None)
    expected, moves = spy.expected(start, player)
    assert (9 in moves) == (start == HEX and player == 2), "the spy swaps when it can"
    assert driver(spy, start, player, moves) == ("resignation" if resigns else "win")
    if driver is by_kaggle and player == 2 and not resigns:
        expected = expected[:-2]  # Kaggle does not call an agent that has lost.
    assert spy.calls() == expected


@pytest.mark.parametrize("referee", [match, tournament])
def test_an_opening_is_told(referee, tmp_path):
    spy = Spy(tmp_path)
    options = {"sandbox": False} if referee is tournament else {}
    bots = [spy.path, first]
    [record] = referee(Connect4(), bots, 1, AMPLE, opening_plies=3, **options).records
    assert spy.calls() == spy.expected(Connect4(), 1, record.moves[:3])[0]


def test_a_controllers_opening_is_told(tmp_path):
    spy = Spy(tmp_path)
    expected, moves = spy.expected(HEX, 1, opening=[4, 9, 0])
    gtp(spy, gtp_commands(HEX, moves, 1, opening=3))
    assert spy.calls() == expected


@pytest.mark.parametrize("driver", ["notebook", "gtp"])
def test_an_undo_starts_a_new_game_and_tells_the_moves_that_stand(driver, tmp_path):
    spy = Spy(tmp_path)
    before, _ = spy.expected(HEX, 2, plies=4)
    after, moves = spy.expected(HEX, 2, opening=[0, 9])
    if driver == "gtp":
        commands = gtp_commands(HEX, moves, 2)
        gtp(spy, [*commands[:4], "undo", "undo", *commands[2:]])
    else:
        board = notebook.play(HEX, [None, spy.path])
        for ply in range(2):
            send(board, "move", move=moves[2 * ply])
            settled(board)
        send(board, "undo")
        while settled(board)["phase"] == "person":
            send(board, "move", move=first(board.state))
    assert spy.calls() == before + after


def test_a_position_that_is_set_up_starts_a_new_game(tmp_path):
    spy = Spy(tmp_path)
    gtp(spy, ["play b a1", "play b b1", "genmove w"])
    grid = [[0, 0, 0], [0, 0, 0], [1, 1, 0]]
    assert spy.calls() == [["new_game", grid, 2], ["choose", grid], ["on_move", grid, 8]]


def test_a_graded_position_is_told_move_by_move(tmp_path):
    spy = Spy(tmp_path)
    arguments = ["--ladder", "random", "--games", "1", "--positions", "1", "--workers", "1"]
    CliRunner().invoke(app, ["grade", str(spy.path), "--seconds=20", "--no-sandbox", *arguments])
    calls = spy.calls()
    assert sum(call[0] == "new_game" for call in calls) == 7
    for name, grid, *more in calls:
        if name == "new_game":
            state = Connect4()
        assert grid == state.grid()
        if name == "on_move":
            state = state.after(more[0])


class Follower(Bot):
    """Keeps its own board, and fails if that ever differs from the referee's."""

    def new_game(self, start, player):
        self.board, self.player = start, player

    def on_move(self, state, move):
        self.board = self.board.after(move)

    def choose(self, state):
        assert (self.board, self.player) == (state, state.to_move)
        return state.legal_moves()[-1]


@pytest.mark.parametrize("start", [GameBoard(4, 4, 3), GameBoard(4, 5, 3, "XOZ"), HEX], ids=repr)
def test_each_game_of_a_vector_has_its_own_bot_even_after_a_pickle(start):
    env = rl.vector_env(start, Follower, 5, None)
    env.reset(seed=0)
    env.action_space.seed(0)
    ended = 0
    for step in range(40):
        if step == 20:
            env = pickle.loads(pickle.dumps(env))
        ended += env.step(env.action_space.sample())[2].sum()
    assert ended > 10


def test_one_kaggle_agent_plays_episode_after_episode_from_either_seat():
    environments = pytest.importorskip("kaggle_environments")
    agent = kaggle.to_agent(Follower())
    for agents in ([agent, "random"], ["random", agent], [agent, agent], [agent, "random"]):
        assert {seat.status for seat in environments.make("connectx").run(agents)[-1]} == {"DONE"}


# Longer than a busy machine is forgiven where the system keeps no count of waits.
SLOW = "import time\ndef bot(state):\n    time.sleep(0.5)\n    return state.legal_moves()[-1]\n"


def test_an_empty_clock_loses_in_the_terminal_in_gtp_and_in_an_environment(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    output = CliRunner().invoke(app, ["play", "slow.py", "random", "--clock", "0.1"]).output
    assert "X slow has run out of time.\nO random wins by forfeit!" in output
    replies = CliRunner().invoke(app, ["gtp", "slow.py", "--clock", "0.1"], "genmove b\n").stdout
    assert replies == "= resign\n\n"
    env = rl.gym_env(Connect4(), "slow.py", clock=0.1)
    env.reset()
    assert env.step(0)[1:3] == (1, True)


def test_other_referees_clocks_are_passed_on(tmp_path):
    (tmp_path / "echo.py").write_text(
        "def bot(state, seconds, clock):\n    print('told', seconds, clock)\n"
        "    return state.legal_moves()[0]\n"
    )
    script = "time_settings 300 10 5\ngenmove b\ntime_left w 42 0\ngenmove w\n"
    told = CliRunner().invoke(app, ["gtp", "echo.py"], script).stderr.splitlines()
    assert told == ["told 2.0 300.0", "told 2.0 42.0"]
    agent = kaggle.to_agent(lambda state, seconds, clock: int(seconds + clock))
    configuration = {"rows": 6, "columns": 7, "inarow": 4, "actTimeout": 2}
    assert agent({"board": [0] * 42, "remainingOverageTime": 3.5}, configuration) == 5


def test_the_notebook_board_keeps_the_clocks():
    def slow(state):
        time.sleep(0.2)
        return first(state)

    board = notebook.play(Connect4(), [slow, None], clock=100)
    bots, persons = settled(board)["clocks"]
    assert (bots <= 99.8, persons) == (True, 100)
    board = notebook.play(Connect4(), [slow, None], clock=0.1)
    settled(board)
    assert (board.record.won_by, board.record.reason) == (2, "forfeit")


def test_resigning_on_hearing_of_a_loss_does_not_give_up_the_next_game(tmp_path):
    spy = Spy(tmp_path)
    sore = "        if state.after(move).is_over:\n            raise linkstone.Resign\n"
    spy.path.write_text(spy.path.read_text().replace("move)\n", f"move)\n{sore}"))
    lost = ["boardsize 2", "param_game allow_swap 0", "play b a1", "genmove w", "play b a2"]
    replies = gtp(spy, [*lost, "final_score", "clear_board", "genmove b"]).split()
    assert [word for word in replies if word != "="] == ["b1", "B+", "b1"]


def test_a_bot_inside_a_kaggle_agent_gets_its_share_of_a_clock():
    told = []

    def timed(state, seconds=None):
        told.append(seconds)
        return first(state)

    for bot in timed, kaggle.to_agent(timed):
        play(Connect4().after_moves("0 1 0 1 0 1"), [bot, first], clock=10)
    assert 0 < told[0] == told[1] < 10
