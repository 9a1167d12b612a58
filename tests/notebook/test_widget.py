"""The clickable board without a browser: messages in, scenes out."""

import sys
import threading
import time
from types import SimpleNamespace

import pytest
from linkstone import Bot, Connect4, GameBoard, HexState, Resign, notebook
from linkstone.notebook import _jobs, _live_game
from python_games import Nim, first, last, scripted
from widget_helpers import PATIENCE, send, settled


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(_live_game, "PACE_SECONDS", 0)
    monkeypatch.setattr(_jobs, "_TICK_SECONDS", 0.05)
    monkeypatch.setattr(_jobs, "_SILENT_TICKS", 10**6)


@pytest.fixture(params=[True, False], ids=["threads", "no threads"])
def either_route(request, monkeypatch):
    """Run a test with threads, and again as under Pyodide, where polls make the bots think."""
    if request.param and not _jobs.HAS_THREADS:
        pytest.skip("Pyodide has no threads")
    if not request.param:
        monkeypatch.setattr(_jobs, "HAS_THREADS", False)
        monkeypatch.setattr(_jobs, "ThreadedJob", None)


def move(board, *moves):
    for one in moves:
        send(board, "move", move=one)
        settled(board)
    return board._scene


@pytest.mark.usefixtures("either_route")
def test_bots_alone_play_to_the_end_and_undo_pauses_them():
    board = notebook.play(Connect4(), [first, last])
    assert settled(board)["status"] == "first wins"
    send(board, "undo")
    assert (board._scene["phase"], len(board.record.moves)) == ("paused", 6)
    send(board, "resume")
    assert settled(board)["phase"] == "over"


@pytest.mark.usefixtures("either_route")
def test_undo_goes_back_to_the_last_move_of_a_person():
    board = notebook.play(GameBoard(tokens="ABC"), {"a": first, "Ada": None, "c": last})
    assert not settled(board)["can_undo"]
    move(board, 3, 4)
    assert board.record.moves == (0, 3, 6, 0, 4, 6, 0)
    send(board, "undo")
    assert (board.record.moves, board._scene["status"]) == ((0, 3, 6, 0), "Ada to move")
    send(board, "restart")
    settled(board)
    assert board.record.moves == (0,)


def test_a_click_on_an_old_position_is_dropped():
    board = notebook.play(Connect4(), [None, None])
    turn = board._scene["turn"]
    send(board, "move", move=3, turn=turn)
    send(board, "move", move=3, turn=turn)
    assert board.record.moves == (3,)
    assert board.record.players == ("Human", "Human (2)")


def test_the_swap_is_a_button_for_one_turn():
    board = notebook.play(HexState(3, swap=True), [None, None])
    assert move(board, 1)["buttons"] == [[9, "swap"]]
    assert move(board, 9)["buttons"] == []
    assert board.state == HexState(3, swap=True).after_moves("b1 swap")


@pytest.mark.usefixtures("either_route")
def test_the_hint_is_a_winning_move_and_is_not_played():
    board = notebook.play(Connect4().after_moves("5 1 5 1 5 2"), [None, None])
    send(board, "hint")
    assert (settled(board)["hint"], board.record.moves) == (5, ())
    assert move(board, 0)["hint"] is None


@pytest.mark.usefixtures("either_route")
def test_a_game_written_in_python_is_played_with_buttons():
    board = notebook.play(Nim(5), [None, first])
    assert board._scene["buttons"] == [[0, "one"], [1, "two"]]
    send(board, "hint")
    assert settled(board)["status"] == "Hint: two"
    assert move(board, 1, 1)["status"] == "Human wins"


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        (lambda state: 1 / 0, "ZeroDivisionError"),
        (lambda state: sys.exit(3), "SystemExit: 3"),
        (lambda state: None, "None"),
        (lambda state: 7, "InvalidMoveError"),
    ],
)
@pytest.mark.usefixtures("either_route")
def test_a_fault_is_reported_with_the_position_and_can_be_undone(bot, expected):
    board = notebook.play(Connect4(), [None, bot])
    error = move(board, 3)["error"]
    assert expected in error
    assert str(Connect4().after(3)) in error
    assert repr(Connect4().after(3)) in error
    assert "_live_game.py" not in error
    send(board, "undo")
    assert (board._scene["error"], board._scene["phase"]) == ("", "person")


@pytest.mark.usefixtures("either_route")
def test_a_bot_may_resign_and_cannot_change_the_board():
    def vandal(state):
        state.placeToken("X", 0)
        raise Resign

    board = notebook.play(GameBoard(), [None, vandal])
    assert move(board, 3)["status"] == "Human wins by resignation"
    assert board.record.final == GameBoard().after(3)


@pytest.mark.needs_threads
def test_undo_stops_a_bot_that_never_returns():
    began, answers = threading.Event(), scripted([6])

    def bot(state):
        while state[0, 0]:
            began.set()
        return answers(state)

    board = notebook.play(Connect4(), [None, bot])
    send(board, "move", move=0)
    assert began.wait(PATIENCE)
    send(board, "move", move=1)
    assert (board._scene["phase"], board.record.moves) == ("thinking", (0,))
    send(board, "undo")
    assert move(board, 2)["error"] == ""
    assert board.record.moves == (2, 6)


class Looping:
    """A bot that loops on its first call, and then plays column 6."""

    def __init__(self):
        self.began, self.stopped = threading.Event(), threading.Event()

    def __call__(self, state):
        if not self.began.is_set():
            try:
                self.began.set()
                while True:
                    time.sleep(0.001)
            finally:
                self.stopped.set()
        return 6


@pytest.mark.needs_threads
def test_a_bot_is_stopped_when_its_page_falls_silent_and_asked_again_when_it_returns(monkeypatch):
    bot = Looping()
    board = notebook.play(Connect4(), [bot, None])
    assert bot.began.wait(PATIENCE)
    with monkeypatch.context() as patch:
        patch.setattr(_jobs, "_SILENT_TICKS", 1)
        assert not bot.stopped.wait(0.3)  # No page has shown it yet.
        send(board, "poll")
        assert bot.stopped.wait(PATIENCE)
    assert (settled(board)["error"], board.record.moves) == ("", (6,))


@pytest.mark.needs_threads
def test_bots_play_on_with_no_page():
    board = notebook.play(Connect4(), [first, last])
    deadline = time.monotonic() + PATIENCE
    while board.record.won_by is None:
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.needs_threads
def test_a_looping_bot_loses_on_time():
    bot = Looping()
    board = notebook.play(Connect4(), {"Ada": bot, "Bo": None}, clock=0.01)
    assert settled(board)["status"] == "Bo wins by forfeit: Ada ran out of time"
    assert bot.stopped.is_set()


@pytest.mark.usefixtures("either_route")
def test_a_persons_clock_runs_once_somebody_has_moved(monkeypatch):
    now = [time.monotonic()]
    for module in (_live_game, _jobs):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now[0]))
    board = notebook.play(Connect4(), {"Ada": None, "Bo": None}, 2, clock=60)
    for seconds in (500, 12, 1):
        now[0] += seconds
        move(board, 0)
    assert board._scene["clocks"] == pytest.approx([60, 50])
    now[0] += 51
    assert settled(board)["status"] == "Bo to move"
    now[0] += 2
    assert settled(board)["status"] == "Ada wins by forfeit: Bo ran out of time"
    assert (board.record.moves, board.record.info["forfeit"]["kind"]) == ((0, 0, 0), "time")
    send(board, "undo")
    assert board._scene["clocks"] == pytest.approx([60, 50])
    assert (board._scene["status"], board.record.moves) == ("Bo to move", (0, 0, 0))


@pytest.mark.needs_threads
def test_a_person_does_not_pay_for_the_time_that_another_cell_runs(monkeypatch):
    now = [time.monotonic()]
    for module in (_live_game, _jobs):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now[0]))
    gate = threading.Event()
    board = notebook.play(Connect4(), [None, lambda state: gate.wait() and 6], clock=60)
    send(board, "move", move=0)
    gate.set()
    while len(board.record.moves) < 2:
        time.sleep(0.001)
    now[0] += 500  # The bot has moved, but the page cannot be told yet.
    assert settled(board)["phase"] == "person"
    now[0] += 500  # Two messages wait their turn.
    send(board, "poll", seconds=1)
    send(board, "move", move=0, seconds=5)
    assert settled(board)["clocks"][0] == pytest.approx(55)


def test_a_page_with_no_clock_may_send_a_null_that_is_not_none():
    board = notebook.play(Connect4(), [None, None])
    for _ in range(2):
        send(board, "move", move=0, seconds=object())  # As Pyodide's `jsnull`.
    assert board.record.moves == (0, 0)


def test_a_forfeit_among_three_names_no_winner():
    board = notebook.play(GameBoard(tokens="ABC"), dict.fromkeys(["Ada", "Bo", "Cy"]), clock=1e-3)
    send(board, "move", move=0)
    while settled(board)["phase"] != "over":
        pass
    assert board._scene["status"] == "Bo ran out of time"


@pytest.mark.usefixtures("either_route")
def test_a_person_resigns_and_thinks_better_of_it():
    board = notebook.play(Connect4(), [None, last])
    move(board, 3)
    send(board, "resign")
    assert settled(board)["status"] == "last wins by resignation"
    assert (board.record.won_by, board.record.reason) == (2, "resignation")
    send(board, "restart")
    send(board, "undo")
    assert board.record.reason == "resignation"
    send(board, "undo")
    assert (board._scene["phase"], board.record.moves) == ("person", (3, 6))


def test_nobody_resigns_among_three():
    board = notebook.play(GameBoard(tokens="ABC"), [None] * 3)
    send(board, "resign")
    assert (settled(board)["can_resign"], board._scene["phase"]) == (False, "person")


def test_undo_clicked_twice_on_one_scene_takes_back_one_turn():
    board = notebook.play(Connect4(), [None, last])
    turn = move(board, 1, 2)["turn"]
    for _ in range(2):
        send(board, "undo", turn=turn)
    assert board.record.moves == (1, 6)


@pytest.mark.usefixtures("either_route")
def test_undo_brings_back_a_game_after_any_number_of_restarts():
    board = notebook.play(Connect4(), [last, None])
    settled(board)
    move(board, 1, 2)
    for _ in range(2):
        send(board, "restart")
        assert settled(board)["can_undo"]
    assert board.record.moves == (6,)
    send(board, "undo")
    assert board.record.moves == (6, 1, 6, 2, 6)
    assert move(board, 3)["status"] == "last wins"


@pytest.mark.usefixtures("either_route")
def test_a_bots_swap_is_announced():
    board = notebook.play(HexState(3, swap=True), {"Ada": None, "Bo": scripted([9, 0])})
    assert move(board, 4)["status"] == "Bo swapped, and took over the first stone. Ada to move"
    assert move(board, 1)["status"] == "Ada to move"


@pytest.mark.usefixtures("either_route")
def test_a_bot_that_remembers_hears_every_move_and_starts_over_after_undo():
    calls = []

    class Diarist(Bot):
        def new_game(self, start, player):
            calls.append("new")

        def on_move(self, state, move):
            calls.append(move)

        def choose(self, state):
            calls.append("choose")
            return 6

    board = notebook.play(Connect4(), [None, Diarist])
    move(board, 0, 1)
    send(board, "undo")
    move(board, 0, 0, 0)
    before = ["new", 0, "choose", 6, 1, "choose", 6]
    assert calls == [*before, "new", 0, 6, 0, "choose", 6, 0, "choose", 6, 0]


@pytest.mark.parametrize(
    ("start", "bots", "error", "message"),
    [
        (Connect4(), [None], ValueError, "2 players, not 1"),
        (Connect4(), [None, "eazy"], ValueError, "no bot 'eazy'"),
        (Connect4(), "easy", TypeError, "list of bots"),
        (Connect4, [None, None], TypeError, "not a class"),
    ],
)
def test_bad_arguments_are_refused(start, bots, error, message):
    with pytest.raises(error, match=message):
        notebook.play(start, bots)
