import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from linkstone import Connect4, GameOverError, GtpBot, HexState, InvalidMoveError, match, play
from linkstone._bots.limit import checked_limit
from linkstone._cli import app
from linkstone._formats.gtp_server import GtpServer
from linkstone._submissions.loader import make_seat
from python_games import Nim, first, last
from typer.testing import CliRunner

MOCK = Path(__file__).parents[1] / "mock_gtp_engine.py"
posix = pytest.mark.posix_only("signals")


class Mock:
    def __init__(self, folder):
        self.log = folder / "the engine.log"

    def command(self, *answers):
        return [sys.executable, "-S", str(MOCK), str(self.log), *answers]

    def heard(self, *prefixes):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line for line in lines if line.startswith(prefixes)]

    def assert_all_ended(self, processes=1):
        pids = [int(line.split()[1]) for line in self.heard("pid")]
        assert len(pids) == processes
        deadline = time.monotonic() + 10
        while sys.platform != "win32" and any(map(is_running, pids)):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def is_running(pid):
    try:
        os.kill(pid, 0)
        stat = Path(f"/proc/{pid}/stat")  # An orphan stays a zombie where nobody reaps it.
        return not (stat.exists() and ") Z" in stat.read_text())
    except OSError:
        return False


@pytest.fixture
def mock(tmp_path):
    return Mock(tmp_path)


def test_the_engine_hears_standard_coordinates_and_only_what_is_new(mock):
    with GtpBot(mock.command("= B1", "= c3", "= a1"), setup=["level 9"]) as bot:
        state = HexState(3).after("a1")
        assert state.move_name(bot(state)) == "b3"
        assert state.move_name(bot(state.after_moves("b3 b2"))) == "c1"
        assert state.move_name(bot(HexState(3))) == "a3"
    assert mock.heard("level", "boardsize", "clear", "play", "genmove", "quit") == [
        *("level 9", "boardsize 3 3", "clear_board", "play black a3", "genmove white"),
        *("play black b2", "genmove white", "clear_board", "genmove black", "quit"),
    ]
    mock.assert_all_ended()


@pytest.mark.parametrize("form", ["object", "function", "file"])
def test_an_engine_starts_before_it_is_timed(form, mock, tmp_path):
    slow = f"import runpy, time; time.sleep(1.5); runpy.run_path({str(MOCK)!r}, None, '__main__')"
    command = [sys.executable, "-Sc", slow, str(mock.log), "= a1"]
    (tmp_path / "engine.py").write_text(f"from linkstone import GtpBot\nbot = GtpBot({command})")
    with GtpBot(command) as engine:
        bots = {"object": engine, "function": lambda s: engine(s), "file": tmp_path / "engine.py"}
        record = play(HexState(1), [bots[form], first], seconds=1)
    assert record.reason == "win"
    assert form == "function" or record.info["seconds"][0] < 1.5


def test_an_engine_that_hangs_past_the_limit_forfeits(mock):
    with GtpBot(mock.command("hang"), timeout=2) as engine:
        record = play(HexState(2), [engine, first], seconds=1)
    assert (record.won_by, record.info["forfeit"]["kind"]) == (2, "time")


def test_every_line_is_logged(mock, caplog):
    with caplog.at_level(logging.DEBUG, "linkstone.gtp"), GtpBot(mock.command("= a1")) as engine:
        engine(HexState(2))
        CliRunner().invoke(app, ["gtp", "random"], "name\n")
    lines = [line.replace(Path(sys.executable).name, "mock") for line in caplog.messages]
    assert {
        *("to mock: genmove black", "from mock: = a1", "from mock: Welcome to the mock"),
        *("from the controller: name", "to the controller: = linkstone"),
    } <= set(lines)


def test_the_lower_time_limit_is_sent_in_a_form_that_the_engine_takes(mock):
    with GtpBot(mock.command(*["= a1"] * 3), seconds=3) as bot:
        for seconds in (9, None, 2.5):
            bot(HexState(2), seconds)
    assert mock.heard("time") == [f"time_settings 0 {time} 1" for time in (3, 2.5, 2)]
    assert mock.heard("param_mohex")[-1] == "param_mohex max_time 2.5"


def test_a_swap_and_a_resignation(mock):
    with GtpBot(mock.command("= swap-pieces", "= resign")) as bot:
        record = play(HexState(3, swap=True), [first, bot])
    assert (record.moves, record.won_by, record.reason) == ((0, 9, 0), 1, "resignation")
    assert mock.heard("play")[1:] == ["play black a3", "play white c1"]
    assert mock.heard("param_game") == ["param_game allow_swap 1", "param_game allow_swap 0"]


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ("die", RuntimeError, r"(?s)exited with status 1 before .*genmove white.*out of memory"),
        ("flood", RuntimeError, "endless output"),
        ("? not today", RuntimeError, "refused 'genmove white': not today"),
        pytest.param("? \x1b" + "x" * 9000, RuntimeError, r": \\x1bx{199}$", id="a long refusal"),
        ("= a3", InvalidMoveError, "'a3'"),
        ("= z9", InvalidMoveError, "'z9'"),
        ("= pass", InvalidMoveError, "engine passed.* play on or resign"),
        ("= swap-pieces", InvalidMoveError, "'swap-pieces'"),
    ],
)
def test_a_failing_engine_is_a_clear_error_and_ends(mock, answer, error, message):
    bot = GtpBot(mock.command(answer))
    with pytest.raises(error, match=message):
        bot(HexState(3).after("a1"))
    mock.assert_all_ended()


def test_a_hanging_engine_ends_with_its_children(mock):
    bot = GtpBot(mock.command("hang"), timeout=2)
    with pytest.raises(TimeoutError, match="did not answer 'genmove black' within 2 seconds"):
        bot(HexState(3))
    mock.assert_all_ended(processes=2)


@posix
def test_ctrl_c_ends_the_engine(mock):
    def interrupt_once_it_hangs():
        while len(mock.heard("pid")) < 2:
            time.sleep(0.01)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_it_hangs, daemon=True).start()
    bot = GtpBot(mock.command("hang"))
    try:
        with pytest.raises(KeyboardInterrupt):
            bot(HexState(3))
    finally:
        signal.signal(signal.SIGINT, previous)
    mock.assert_all_ended(processes=2)


def test_the_move_after_a_failure_starts_a_new_engine(mock):
    with GtpBot(mock.command("= a1", "die")) as bot:
        assert bot(HexState(1)) == 0
        with pytest.raises(RuntimeError):
            bot(HexState(1))
        assert bot(HexState(1)) == 0
    mock.assert_all_ended(processes=2)


def test_a_refused_setting_is_an_error(mock):
    with pytest.raises(RuntimeError, match="refused 'levle 9'"):
        GtpBot(mock.command(), setup=["levle 9"])(HexState(3))
    mock.assert_all_ended()


def test_the_engine_ends_with_the_bot_and_with_the_interpreter(mock):
    GtpBot(mock.command("= a1"))(HexState(1))
    gc.collect()
    script = f"from linkstone import *; bot = GtpBot({mock.command('= a1')}); bot(HexState(1))"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert mock.heard("quit") == ["quit"] * 2
    mock.assert_all_ended(processes=2)


def test_pickles_and_threads(mock):
    with GtpBot(mock.command(*["= a1"] * 9), 2, setup=["level 1"]) as bot:
        with ThreadPoolExecutor(4) as pool:
            moves = list(pool.map(bot, [HexState(size) for size in range(1, 9)]))
        with pickle.loads(pickle.dumps(bot)) as twin:
            assert (repr(twin), twin(HexState(1))) == (repr(bot), 0)
    assert moves == [size * (size - 1) for size in range(1, 9)]
    assert bot.__getstate__() == (1, mock.command(*["= a1"] * 9), 2, ["level 1"], None)
    mock.assert_all_ended(processes=2)


def test_bad_arguments_start_nothing(mock):
    bot = GtpBot(mock.command())
    for call, error in [
        (lambda: bot(Connect4()), TypeError),
        (lambda: bot(Nim()), TypeError),
        (lambda: bot(HexState(1).after(0)), GameOverError),
        (lambda: bot(HexState(3), seconds=-1), ValueError),
        (lambda: GtpBot("no-such-engine --fast"), FileNotFoundError),
        (lambda: GtpBot(" "), ValueError),
        (lambda: GtpBot(None), TypeError),
        (lambda: GtpBot([sys.executable, 3]), TypeError),
        (lambda: GtpBot(sys.executable, seconds="1"), TypeError),
        (lambda: GtpBot(sys.executable, timeout=0), ValueError),
        (lambda: GtpBot(sys.executable, setup="level 9"), TypeError),
        (lambda: GtpBot(sys.executable, setup=["level 9\nquit"]), ValueError),
        (lambda: GtpBot(sys.executable, setup=["# nothing"]), ValueError),
    ]:
        with pytest.raises(error):
            call()
    mock.assert_all_ended(processes=0)


def test_a_served_bot_plays_as_it_does_directly(tmp_path):
    path = tmp_path / "my bot.py"
    path.write_text(
        "print('hi')\ndef bot(state):\n print('= a1\\n')\n return state.legal_moves()[-1]"
    )
    with GtpBot(f'"{sys.executable}" -m linkstone gtp "{path}"', seconds=30) as served:
        for start in (HexState(4, swap=True), HexState(5)):
            through_gtp, directly = (
                match(start, {"a": bot, "b": "random"}, 6, opening_plies=1)
                for bot in (served, last)
            )
            assert through_gtp.records == directly.records


def talk(script, bot=first, seconds=None, clock=None):
    server = GtpServer(make_seat(bot), HexState(11), checked_limit(seconds, clock))
    replies = list(server.replies(script.split(";")))
    assert all(reply.index("\n\n") == len(reply) - 2 for reply in replies)
    return [reply.strip() for reply in replies]


def test_a_session_as_hexgui_holds_it():
    script = "name;# interrupt;;hexgui-analyze_commands;boardsize 3 3;play black a1;play B b1\r"
    replies = talk(f"{script};7 genmove black;genmove w;undo;showboard;quit;name")
    assert replies == [
        *("= linkstone", "= string/Show Board/showboard", "=", "=", "=", "=7 a3", "= b3", "="),
        *("= \n   a b c\n 1 B B .\n  2 . . .\n   3 B . .", "="),
    ]


SWAPPED = "boardsize 2;play b b1;play w swap-pieces;"


@pytest.mark.parametrize("swap", ["genmove w", "play w swap-pieces", "play w swap-sides"])
def test_after_a_swap_the_stone_stays_and_nobody_swaps_again(swap):
    script = f"boardsize 2;param_game allow_swap 1;play b a2;{swap};genmove w;showboard"
    *_, swapped, move, board = talk(script, lambda state: state.legal_moves()[-1])
    assert swapped == ("= swap-pieces" if swap == "genmove w" else "=")
    assert (move, board) == ("= b1", "= \n   a b\n 1 . W\n  2 B .")


@pytest.mark.parametrize(
    ("script", "reply"),
    [
        ("boardsize 1;genmove w;genmove b", "= resign"),
        ("boardsize 1;genmove w;final_score", "= W+"),
        ("boardsize 2;play b b1;play w swap-pieces;showboard", "= \n   a b\n 1 . B\n  2 . ."),
        (SWAPPED + "play w a2;showboard", "= \n   a b\n 1 . B\n  2 W ."),
        (SWAPPED + "play b b1;showboard", "= \n   a b\n 1 . B\n  2 W ."),
        (SWAPPED + "play b a1;showboard", "= \n   a b\n 1 B .\n  2 W ."),
        (SWAPPED + "play b a1;undo;play w a1;showboard", "= \n   a b\n 1 W B\n  2 . ."),
        ("play b a1;clear_board;play w a1", "="),
        ("play b a1;play w swap-sides;undo;play w a1", "? illegal move: a1 is already taken"),
        ("known_command genmove", "= true"),
        ("known_command dance", "= false"),
        ("dance", "? unknown command"),
        ("\u0663 name", "? unknown command"),
        ("undo", "? cannot undo"),
        ("boardsize 3 4", "? unacceptable size: the board is not square"),
        ("boardsize 99", "? unacceptable size"),
        ("play b", "? syntax error: write play COLOUR MOVE"),
        ("play red a1", "? syntax error: the colour"),
        ("play b m1", "? illegal move: m1 is off the 11x11 board"),
        ("play w swap-pieces", "? illegal move"),
        ("time_settings 0 -1 1", "? syntax error"),
    ],
)
def test_server_replies(script, reply):
    assert talk(script)[-1].startswith(reply)


def test_the_server_keeps_the_lower_time_limit():
    told = []

    def bot(state, seconds):
        told.append(seconds)
        return first(state)

    talk("genmove b;time_settings 0 5 10;genmove w;time_settings 0 9 1;genmove b", bot, seconds=2)
    assert told == [2, 0.5, 2]


def test_the_server_outlives_its_bots_failure(capsys):
    replies = talk("genmove b;undo", lambda state: int("a\n\nb"))
    assert replies[0].startswith("? the bot failed: ValueError")
    assert replies[1] == "? cannot undo"
    assert "Traceback" in capsys.readouterr().err


WORDS = "play genmove undo boardsize showboard time_settings param_game b w a1 2 0 nan swap-pieces"


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=4)))
def test_any_input_gets_well_formed_replies(lines):
    replies = talk(";".join([*map(" ".join, lines), "name"]))
    assert all(reply[0] in "=?" for reply in replies)
    assert replies[-1] == "= linkstone"


def test_a_line_of_any_length_is_one_command():
    script = b"\xef\xbb\xbfname # " + b"x" * 50_000 + b"\r\nprotocol_version"
    assert CliRunner().invoke(app, ["gtp"], script).stdout == "= linkstone\n\n= 2\n\n"


def test_the_command():
    def run(*arguments):
        return CliRunner().invoke(app, ["gtp", *arguments], "genmove b\n", catch_exceptions=False)

    assert (run("--size", "1").exit_code, run("--size", "1").stdout) == (0, "= a1\n\n")
    for arguments in (["nobody"], ["--size", "27"], ["--game", "connect4"], ["--seconds", "0"]):
        assert (run(*arguments).exit_code, run(*arguments).stdout) == (2, "")
