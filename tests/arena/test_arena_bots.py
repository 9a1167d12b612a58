"""One bot in its process: every way to misbehave, on both ways of starting it."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from arena_helpers import AMPLE, alive, hosts, wait_for, write
from class_helpers import STORE
from linkstone import Connect4
from linkstone._arena.arena import Arena
from linkstone._arena.confinement import Confinement
from linkstone._arena.jobs import Allowance
from linkstone._arena.pool import open_runner
from linkstone._referee.schedule import Fixture
from platform_skips import HAS_SANDBOX, IS_LINUX

pytestmark = pytest.mark.needs_processes
forks = pytest.mark.posix_only("the bot forks")
signals = pytest.mark.posix_only("signals")

IMPORTS = "import os, random, signal, subprocess, sys, threading, time\n"
LAST = "return state.legal_moves()[-1]"
SLEEPER = (
    "subprocess.Popen([sys.executable, '-Sc', 'import time; time.sleep(60)'], start_new_session={})"
)


class Referee:
    def __init__(self, run, folder, forks):
        self.run, self.folder, self.forks = run, folder, forks

    def play(
        self, body, top="", rival=LAST, seconds=AMPLE, startup=AMPLE, memory_mb=200, sandbox=True
    ):
        """Play a bot with this body, as player 1, against one that fills the last column."""

        def source(top, body):
            body = textwrap.indent(textwrap.dedent(body), "    ")
            return f"{IMPORTS}{top}\ndef bot(state):\n{body}\n"

        write(self.folder, {"suspect.py": source(top, body), "rival.py": source("", rival)})
        arena = Arena(
            Connect4(),
            Allowance(seconds, startup, memory_mb, 100),
            0,
            0,
            confinement=Confinement(sandbox and HAS_SANDBOX),
        )
        arena.enter({name: self.folder / f"{name}.py" for name in ("suspect", "rival")})
        fixture = Fixture(("suspect", "rival"), (), 0)
        [(_, outcome)] = self.run([(None, arena.game(fixture))])
        return arena.record(fixture, outcome)

    def forfeit(self, *arguments, **options):
        record = self.play(*arguments, **options)
        assert (record.reason, record.won_by) == ("forfeit", 2)
        assert record.info["forfeit"]["position"] == str(record.final)
        return record.info["forfeit"]


@pytest.fixture(scope="module")
def runners():
    with (
        open_runner(1, None, STORE) as default,
        open_runner(1, None, STORE) as spawning,
    ):
        yield {"default": default, "spawning": spawning}
    assert hosts() == []


@pytest.fixture(params=["default", "spawning"])
def either(request, runners, tmp_path, monkeypatch):
    """A referee for each way of starting a bot. A host keeps the way that it started with."""
    monkeypatch.setenv("LINKSTONE_NO_FORK", "1" if request.param == "spawning" else "")
    forks = sys.platform == "linux" and request.param == "default"
    return Referee(runners[request.param], tmp_path, forks)


@pytest.fixture
def referee(runners, tmp_path):
    return Referee(runners["default"], tmp_path, sys.platform == "linux")


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("return 1 / 0", "exception", "raised ZeroDivisionError: division by zero"),
        ("return bot(state)", "exception", "raised RecursionError"),
        ("raise KeyboardInterrupt", "exception", "raised KeyboardInterrupt"),
        ("raise ValueError('x' * 10**6)", "exception", "raised ValueError: xxx"),
        ("raise ValueError('\\ud800')", "exception", "raised ValueError: \\ud800"),
        ("sys.exit(3)", "exit", "called exit(3)"),
        ("return None", "move", "returned None"),
        ("return 3.0", "move", "returned 3.0"),
        ("return True", "move", "returned True"),
        ("return -1", "move", "returned -1"),
        ("return 10**30", "move", f"returned {10**30}"),
        ("return '3'", "move", "returned '3'"),
        ("return 6", "move", "full"),
    ],
)
def test_a_fault_costs_the_game(referee, body, kind, message):
    forfeit = referee.forfeit(body)
    assert forfeit["kind"] == kind
    assert message in forfeit["message"]
    assert len(forfeit["message"]) + len(forfeit["traceback"]) < 4000


def test_the_traceback_shows_the_authors_lines_alone(either):
    lines = either.forfeit("return int(input('Column? '))")["traceback"].splitlines()
    assert lines[:3] == [
        "Traceback (most recent call last):",
        '  File "suspect.py", line 4, in bot',
        "    return int(input('Column? '))",
    ]
    assert lines[-1].startswith("EOFError")


@forks
def test_a_process_that_ends_is_noticed_while_its_child_holds_the_pipes(either):
    forfeit = either.forfeit("if os.fork() == 0: time.sleep(30)\nos._exit(7)")
    assert (forfeit["kind"], forfeit["message"]) == ("exit", "ended its process with exit code 7")


def test_a_crash_says_where(referee):
    record = referee.play("import faulthandler; faulthandler._read_null()")
    cause = "0xC0000005" if sys.platform == "win32" else f"signal {signal.SIGSEGV.value}"
    assert cause in record.info["forfeit"]["message"]
    assert record.info["output"][0]


def test_a_loop_runs_out_of_time_and_says_where(either):
    forfeit = either.forfeit("while True: pass", seconds=0.1)
    assert (forfeit["kind"], forfeit["message"]) == ("time", "took more than 0.1 s for a move")
    if sys.platform != "win32":  # It has no signal to ask with.
        assert '"suspect.py", line 4' in forfeit["traceback"]


def test_a_bot_that_a_busy_machine_makes_late_is_spared(either):
    hog = "import time\nprint(flush=True)\nwhile time.process_time() < 30: pass"
    body = """
        until = time.monotonic() + (0.7 if state.ply == 0 else 0)
        while time.monotonic() < until: pass
        return 0
    """
    with ExitStack() as hogs:
        for number in range(3 * os.cpu_count()):
            command = [sys.executable, "-Sc", hog]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
            hogs.callback(hogs.enter_context(process).kill)
            if sys.platform == "linux":  # Left to the scheduler, they may leave the bot a core.
                cores = sorted(os.sched_getaffinity(0))
                os.sched_setaffinity(process.pid, {cores[number % len(cores)]})
            process.stdout.readline()
        assert either.play(body, seconds=0.5).reason == "win"


@pytest.mark.parametrize(
    "body",
    [
        "time.sleep(60)",
        "while True: print('x' * 1000)",
        pytest.param(
            "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); time.sleep(60)",
            marks=signals,
        ),
        pytest.param("os.kill(os.getpid(), signal.SIGSTOP)", marks=signals),
    ],
)
def test_no_way_of_hanging_holds_the_referee(referee, body):
    assert referee.forfeit(body, seconds=0.05)["kind"] == "time"


def test_loading_has_its_own_allowance(referee):
    record = referee.play("return 0", top="time.sleep(1.5)", seconds=1.0)
    assert (record.reason, record.won_by) == ("win", 1)
    assert max(record.info["seconds"]) < 1.5
    forfeit = referee.forfeit("return 0", top="time.sleep(60)", startup=0.1)
    assert forfeit["message"] == "took more than 0.1 s to load"


def test_memory_is_limited(either):
    forfeit = either.forfeit("hoard = b'x' * (120 << 20); time.sleep(10)", memory_mb=50)
    assert (forfeit["kind"], forfeit["message"]) == ("memory", "needed more than 50 MB of memory")


@forks
def test_the_memory_of_children_counts_too(either):
    body = """
        for _ in range(4):
            if os.fork() == 0:
                hoard = b'x' * (100 << 20)
                break
        time.sleep(15)
    """
    assert either.forfeit(body, memory_mb=120)["kind"] == "memory"


def test_memory_under_the_limit_is_free(referee):
    assert referee.play("hoard = b'x' * (30 << 20); return 0", memory_mb=50).reason == "win"


def test_printing_does_no_harm_and_its_end_is_kept(either):
    record = either.play("print('x' * 2**20); os.write(1, b'{\"move\": 5}\\xff\\n'); return 0")
    assert (record.moves, record.won_by) == ((0, 6, 0, 6, 0, 6, 0), 1)
    printed, by_rival = record.info["output"]
    assert printed.startswith(f"[{4 * (2**20 + 14) - 100:,} bytes cut]\nxxx")
    assert printed.endswith('x\n{"move": 5}\ufffd\n')
    assert by_rival == ""


@pytest.mark.parametrize(
    "body",
    [
        "import numpy; return numpy.int64(0)",
        "sys.stdout.close(); return 0",
        pytest.param("os.fork(); return 0", marks=forks),
        "os.chdir('/'); return 0",
        pytest.param(
            "import multiprocessing as m\n"
            "with m.get_context('fork').Pool(1) as p: return p.apply(int)",
            marks=forks,
        ),
    ],
)
def test_odd_but_harmless_bots_play_on(referee, body):
    assert referee.play(body).moves == (0, 6, 0, 6, 0, 6, 0)


@pytest.mark.parametrize(
    "line",
    [b'{"move": 9}', b'{"move": true}', b'{"fault": []}', b"[" * 50_000, b"\x80\x04N."],
    ids=["illegal", "bool", "fault", "nested", "pickle"],
)
def test_the_referee_trusts_nothing_in_its_pipe(referee, line):
    # The process's own end of the pipe is its fifth descriptor.
    body = f"os.write(4, {line!r} + b'\\n'); time.sleep(60)"
    assert referee.forfeit(body, sandbox=False)["kind"] == "move"


@signals
def test_a_bots_threads_stop_while_its_opponent_thinks(referee):
    ticks = referee.folder / "ticks"
    top = textwrap.dedent(f"""
        def tick(file=open({str(ticks)!r}, 'wb', 0)):
            while file.write(b'.'): time.sleep(0.001)
        threading.Thread(target=tick, daemon=True).start()
    """)
    rival = f"""
        size = os.path.getsize({str(ticks)!r}); time.sleep(0.3)
        print(os.path.getsize({str(ticks)!r}) - size); sys.exit()
    """
    assert int(referee.play("return 0", top, rival, sandbox=False).info["output"][1]) < 5


def test_nothing_carries_over_from_one_game_to_the_next(either):
    body = "assert not os.path.exists('memo'); open('memo', 'w').close(); return 9"
    assert [either.forfeit(body)["kind"] for _ in range(2)] == ["move", "move"]
    assert not (either.folder / "memo").exists()


def test_children_end_with_the_game(either):
    if either.forks and not IS_LINUX:
        pytest.skip("the forker finds them by adopting orphans, which needs Linux itself")
    starts = [SLEEPER.format(False), SLEEPER.format(True)]
    body = "".join(f"print({start}.pid)\n" for start in starts)
    if either.forks:  # Only Linux can find a daemon, whose parent has gone.
        body += f"if os.fork() == 0: print({SLEEPER.format(True)}.pid); os._exit(0)\nos.wait()\n"
    pids = either.play(body + "print(os.getpid())").info["output"][0].split()
    assert len(pids) == 3 + either.forks
    wait_for(lambda: not any(alive(int(pid)) for pid in pids), 10)


def test_a_game_whose_referee_is_killed_is_played_again(referee):
    note = referee.folder / "pids"
    body = f"""
        if not os.path.exists({str(note)!r}):
            with open({str(note)!r}, 'w') as file:
                print(os.getppid(), {SLEEPER.format(False)}.pid, file=file)
            time.sleep(60)
        return 0
    """
    with ThreadPoolExecutor(1) as thread:
        game = thread.submit(referee.play, body, sandbox=False)
        host, child = map(int, wait_for(lambda: note.exists() and note.read_text()).split())
        next(process for process in hosts() if process.pid == host).kill()
        assert game.result().reason == "win"
    wait_for(lambda: not alive(child), 10)
