"""`match` with given openings and with workers, and `tournament` with given openings."""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings

import pytest
from arena_helpers import alive, logged, wait_for
from linkstone import (
    Bot,
    Connect4,
    GameBoard,
    HexState,
    InvalidMoveError,
    Resign,
    match,
    tournament,
)
from python_games import Nim, first, last

needs_processes = pytest.mark.needs_processes("for workers")


def test_given_openings_are_played_in_turn_from_both_seats():
    results = match(HexState(4), ["random", "easy"], 8, openings=["a1 b2", [(2, 2)], ()])
    lengths = [record.info.get("opening_plies", 0) for record in results.records]
    dealt = [record.moves[:length] for record, length in zip(results.records, lengths, strict=True)]
    assert dealt == [(0, 5), (0, 5), (10,), (10,), (), (), (0, 5), (0, 5)]
    assert [record.players[0] for record in results.records] == ["random", "easy"] * 4


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"openings": []}, ValueError, "openings is empty"),
        ({"openings": "3 3"}, TypeError, "list of openings"),
        ({"openings": [3, 3]}, TypeError, r"openings\[0\].*list of moves"),
        ({"openings": [[3], [9]]}, InvalidMoveError, r"openings\[1\].*9"),
        ({"openings": [[0, 1] * 3 + [0]]}, ValueError, "ends the game"),
        ({"workers": 0}, ValueError, "workers"),
        ({"workers": True}, TypeError, "workers"),
    ],
)
def test_bad_openings_and_workers_are_refused(options, error, words):
    with pytest.raises(error, match=words):
        match(Connect4(), [first, last], **options)


def test_one_warning_says_when_most_games_are_repeats():
    with pytest.warns(UserWarning, match="only 2 of the 20 games differ") as caught:
        match(Connect4(), [first, last], 20, opening_plies=0)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        match(Connect4(), [first, last], 20)
        match(HexState(3, swap=True), [first, last], 2, openings=["b2"])


@needs_processes
def test_a_tournaments_openings_are_a_rule_in_its_log(tmp_path):
    bots, out = ["random", "easy"], tmp_path / "given"
    results = tournament(Connect4(), bots, 2, 30, out=out, openings=[[6, 6, 6]])
    assert [record.moves[:3] for record in results.records] == [(6, 6, 6)] * 2
    tournament(Connect4(), bots, 2, 30, out=out, openings=["6 6 6"])
    assert len(logged(out)) == 2
    for other in None, [[6, 6, 5]]:
        with pytest.raises(ValueError, match="other rules, with openings="):
            tournament(Connect4(), bots, 2, 30, out=out, openings=other)
    swiss = tournament(Connect4(), bots, 2, 30, rounds=1, openings=[[0, 0, 0]])
    assert [record.moves[:3] for record in swiss.records] == [(0, 0, 0)] * 2


@needs_processes
def test_workers_play_the_same_games_with_every_kind_of_bot(tmp_path):
    class Echo(Bot):
        def on_move(self, state, move):
            self.last = move

        def choose(self, state):
            if state.ply > 12:
                raise Resign
            return self.last if self.last in state.legal_moves() else state.legal_moves()[0]

    (tmp_path / "helper.py").write_text("PLACE = -1\n")
    (tmp_path / "filed.py").write_text(
        "import helper\ndef bot(state):\n    return state.legal_moves()[helper.PLACE]\n"
    )
    bots = ["easy", "random", Echo, lambda state: state.legal_moves()[0], tmp_path / "filed.py"]
    alone, shared = (match(Connect4(), bots, 9, seed=5, workers=count) for count in (1, 3))
    assert shared.records == alone.records
    assert shared.standings == alone.standings
    assert "resignation" in {record.reason for record in shared.records}


@needs_processes
@pytest.mark.parametrize("start", [Nim(30), GameBoard(tokens="XOY")], ids=["Nim", "three"])
def test_workers_play_any_game(start):
    bots = ["random", "easy", first]
    assert match(start, bots, 6, workers=2).records == match(start, bots, 6).records


@needs_processes
def test_workers_keep_the_clock_pass_on_prints_and_end(capsys):
    def slow(state):
        print(os.getpid())
        time.sleep(0.5)  # Longer than a busy machine is forgiven on any system.
        return state.legal_moves()[0]

    results = match(Connect4(), [slow, "random"], 2, opening_plies=0, clock=0.04, workers=2)
    assert [record.info["forfeit"]["kind"] for record in results.records] == ["time"] * 2
    pids = set(map(int, capsys.readouterr().out.split()))
    assert len(pids - {os.getpid()}) == 2
    assert not any(map(alive, pids))


@needs_processes
@pytest.mark.parametrize(
    "line",
    [
        "sys.stdout.reconfigure(encoding='utf-8', line_buffering=True)",
        "sys.stdout.reconfigure(encoding='latin-1'); sys.stderr.reconfigure(errors='replace')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "faulthandler.enable(); sys.stdout.buffer.flush()",
    ],
)
def test_a_bot_in_a_worker_has_real_streams(line, tmp_path, capsys):
    (tmp_path / "talker.py").write_text(
        "import faulthandler, io, sys\nis_set_up = False\ndef bot(state):\n"
        f"    global is_set_up\n    if not is_set_up: is_set_up = True; {line}\n"
        "    print('caf\\xe9')\n    return state.legal_moves()[0]\n"
    )
    match(Connect4(), [tmp_path / "talker.py", "random"], 2, workers=2)
    assert set(capsys.readouterr().out.split()) == {"caf\xe9"}


class PickyError(Exception):
    def __init__(self, row, column):
        super().__init__(f"stuck at {row}, {column}")
        self.lock = threading.Lock()


def picky(state):
    raise PickyError(1, 2)


@needs_processes
@pytest.mark.parametrize(
    "bot",
    [
        picky,
        lambda state: {}["k"],
        lambda state: 9,
        lambda s: next(iter(())),
        lambda s: sys.exit(3),
    ],
    ids=["own", "key", "illegal", "stop", "exit"],
)
def test_a_bots_error_is_raised_as_with_one_worker(bot):
    errors = []
    for workers in 1, 2:
        with pytest.raises((Exception, SystemExit)) as caught:
            match(Connect4(), [bot, "random"], 4, workers=workers)
        errors.append((caught.type, str(caught.value), getattr(caught.value, "__notes__", None)))
    assert errors[0] == errors[1]
    assert errors[0][0] is not RuntimeError
    assert "in a worker's process" in str(caught.value.__cause__)


@needs_processes
def test_a_crash_and_a_bot_that_cannot_travel_are_explained():
    with pytest.raises(ChildProcessError, match=r"status 7 in a game of .*random"):
        match(Connect4(), [lambda state: os._exit(7), "random"], 4, workers=2)
    lock = threading.Lock()
    with pytest.raises(TypeError, match="workers=1"):
        match(Connect4(), [lambda state: lock and 0, "random"], 4, workers=2)


UNGUARDED = """
import os, pathlib, subprocess, sys
import linkstone

def stuck(state):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    for pid in os.getpid(), child.pid:
        pathlib.Path(f"{pid}.pid").touch()
    sum(range(10**15))  # One call into C, which lets no other thread run.

linkstone.match(linkstone.Connect4(), [stuck, "random"], workers=2)
"""


@pytest.mark.posix_only("for signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_script_without_a_main_guard_leaves_no_process_behind(tmp_path, name):
    (tmp_path / "script.py").write_text(UNGUARDED)
    with subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 4)
        finally:
            script.send_signal(getattr(signal, name))
    wait_for(lambda: not any(alive(int(file.stem)) for file in tmp_path.glob("*.pid")))
