"""Nothing is lost: stopping, killing, resuming, and other machines."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context

import psutil
import pytest
from arena_helpers import AMPLE, RANDOM_BOT, alive, hosts, logged, wait_for, write
from conftest import ROOT
from linkstone import Connect4, HexState, tournament
from linkstone._cli import app
from typer.testing import CliRunner

PINNED = ROOT / "tests" / "fixtures" / "games-v1.jsonl"
CLASS = {"a.py": RANDOM_BOT, "b.py": RANDOM_BOT, "c.py": "def bot(state):\n    print('hi')\n"}


def run(folder, out, start=None, **arguments):
    return tournament(start or Connect4(), folder, out=out, **{"seconds": AMPLE, **arguments})


def games_in(out):
    return sorted((game["players"], game["tournament"]["round"]) for game in logged(out))


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "class", CLASS)


@pytest.fixture
def out(tmp_path):
    """The results of a finished tournament of `folder`, written by version 1 of the format."""
    (tmp_path / "out").mkdir()
    shutil.copy(PINNED, tmp_path / "out" / "games.jsonl")
    return tmp_path / "out"


def test_the_pinned_log_resumes_with_nothing_to_play(folder, out):
    results = run(folder, out)
    assert (out / "games.jsonl").read_bytes() == PINNED.read_bytes()
    assert (len(results.records), results.standings[-1].forfeits) == (6, 4)
    assert (out / "report.html").exists()


@pytest.mark.needs_sandbox
def test_the_log_is_still_written_as_it_is_pinned(folder, out, tmp_path):
    def timeless(out):
        games = sorted(logged(out), key=lambda game: game["players"])
        return [{**game, "info": {**game["info"], "seconds": None}} for game in games]

    run(folder, tmp_path / "new", forbid=[])
    assert timeless(tmp_path / "new") == timeless(out)


@pytest.mark.parametrize(
    ("edit", "replayed"),
    [
        (lambda log: log[:-40], True),
        (lambda log: log + b"\0" * 100, False),
        (lambda log: log[:-1], False),
        (lambda log: b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n\r\n"), False),
        (lambda log: log.replace(b"\n", b"\r")[:-1], False),
    ],
    ids=["torn", "zeros", "no line end", "saved on Windows", "carriage returns"],
)
def test_a_damaged_end_loses_and_doubles_nothing(folder, out, edit, replayed, capsys):
    before = run(folder, out).records
    (out / "games.jsonl").write_bytes(edit(PINNED.read_bytes()))
    assert run(folder, out).records == before
    left = "and 1 is left" if replayed else "and 0 are left"
    assert left in capsys.readouterr().err.splitlines()[-1]
    log = (out / "games.jsonl").read_bytes()
    assert len([json.loads(line) for line in log.splitlines() if line]) == 6
    assert log.endswith(b"\n")


def test_a_late_or_changed_submission_plays_only_its_own_games(folder, out):
    write(folder, {"aa.py": RANDOM_BOT})
    assert len(run(folder, out).records) == 12
    assert ["aa" in game["players"] for game in logged(out)[6:]] == [True] * 6
    write(folder, {"c.py": RANDOM_BOT})
    results = run(folder, out)
    assert ["c" in game["players"] for game in logged(out)[12:]] == [True] * 6
    assert [(s.games, s.forfeits) for s in results.standings] == [(6, 0)] * 4
    assert results.records == run(folder, None).records
    (folder / "b.py").unlink()
    assert (len(run(folder, out).records), len(logged(out))) == (6, 18)


def test_a_bot_that_could_not_load_is_tried_again(folder, out, tmp_path):
    needed = tmp_path / "installed later"
    write(folder, {"c.py": f"open({str(needed)!r}).close()\n{RANDOM_BOT}"})
    assert [run(folder, out, sandbox=False).standings[-1].forfeits for _ in range(2)] == [4, 4]
    assert len(logged(out)) == 10
    needed.touch()
    assert [standing.forfeits for standing in run(folder, out, sandbox=False).standings] == [
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seconds": 5}, "seconds=20.0 and not 5.0"),
        ({"memory_mb": None}, "memory_mb=1024 and not None"),
        ({"seed": 1}, "seed=0 and not 1"),
        ({"opening_plies": 0}, "opening_plies=2 and not 0"),
        ({"start": HexState(5)}, r"start=Connect4\(\) and not HexState\(5\)"),
    ],
)
def test_changed_rules_are_refused(folder, out, change, message):
    with pytest.raises(ValueError, match=f"other rules, with {message}"):
        run(folder, out, **change)
    assert (out / "games.jsonl").read_bytes() == PINNED.read_bytes()


def test_a_rule_from_the_log_is_quoted(folder, out):
    (out / "games.jsonl").write_bytes(PINNED.read_bytes().replace(b'"seed":0', b'"seed":"\\ud800"'))
    with pytest.raises(ValueError, match=r"seed='\\ud800' and not 0"):
        run(folder, out, seed=0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"players"', b"players", "line 1 is damaged"),
        (b'"tournament":{"version":1', b'"tournament":{"version":2', "line 1 has version 2"),
        (b'"tournament"', b'"other"', "line 1 is not a game of a tournament"),
        (b'"moves":[', b'"moves":[9,', r"line 1: moves\[0\]"),
        (b'"forfeit":{', b'"forfeit":{"player":1},"was":{', "is not a game of a tournament"),
    ],
)
def test_a_log_that_cannot_be_trusted_is_refused_and_left_alone(folder, out, old, new, message):
    edited = PINNED.read_bytes().replace(old, new, 1)
    (out / "games.jsonl").write_bytes(edited)
    with pytest.raises(ValueError, match=message):
        run(folder, out)
    assert (out / "games.jsonl").read_bytes() == edited


def test_a_whole_last_line_is_never_taken_for_a_torn_one(folder, out):
    (out / "games.jsonl").write_bytes(PINNED.read_bytes()[:-2] + b",}\n")
    with pytest.raises(ValueError, match="line 6 is damaged"):
        run(folder, out)


@pytest.mark.linux_only("elsewhere a bot's parent may be a launcher")
def test_a_game_that_cannot_be_refereed_is_raised_after_all_the_others(folder, tmp_path):
    write(folder, {"0.py": "import os\ndef bot(state): os.kill(os.getppid(), 9)"})
    with pytest.raises(ChildProcessError, match=r"ended 2 times in the game (0 vs a|a vs 0)"):
        run(folder, tmp_path / "out", games=1, workers=1, sandbox=False)
    met = sorted("".join(sorted(players)) for players, _ in games_in(tmp_path / "out"))
    assert [pair for pair in met if "0" not in pair] == ["ab", "ac", "bc"]
    assert hosts() == []


class Gate:
    """A class in which one bot, with a child, hangs in every game until the gate is opened."""

    def __init__(self, root):
        self.closed, self.pids, self.out = root / "closed", root / "pids", root / "out"
        self.closed.touch()
        self.pids.touch()
        source = f"""
            import os, random, subprocess, time
            def bot(state):
                if os.path.exists({str(self.closed)!r}):
                    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
                    with open({str(self.pids)!r}, "a") as file:
                        print(os.getppid(), os.getpid(), child.pid, file=file)
                    while os.path.exists({str(self.closed)!r}):
                        time.sleep(0.02)
                return random.choice(state.legal_moves())
        """
        bots = {"a.py": RANDOM_BOT, "b.py": RANDOM_BOT, "z.py": source}
        self.folder = write(root / "class", bots)
        self.command = ["tournament", str(self.folder), "--out", str(self.out), "--seconds", "90"]
        self.command.append("--no-sandbox")  # The bot tells the test of itself through a file.

    def stuck(self, games=1):
        """Wait until that many games hang, and return the processes in them."""
        wait_for(lambda: self.pids.read_text().count("\n") >= games)
        wait_for(lambda: (self.out / "games.jsonl").read_text().count("\n") == 2)
        return [int(pid) for pid in self.pids.read_text().split()]

    def assert_finished(self):
        assert games_in(self.out) == [([a, b], 0) for a in "abz" for b in "abz" if a != b]
        assert {game["reason"] for game in logged(self.out)} <= {"win", "draw"}


@contextmanager
def started(gate, *options, **environment):
    command = [sys.executable, "-m", "linkstone", *gate.command, *options]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        env={**os.environ, **environment},
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.posix_only("it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize(
    "no_fork", [pytest.param("", marks=pytest.mark.linux_only("a forker adopts orphans")), "1"]
)
def test_a_stopped_run_leaves_nothing_behind_and_resumes(tmp_path, name, no_fork):
    gate, scratch = Gate(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    with started(gate, "--workers", "1", LINKSTONE_NO_FORK=no_fork, TMPDIR=str(scratch)) as process:
        gate.stuck()
        everyone = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        assert len(everyone) == (4 if no_fork else 6)  # The host, two bots, the child, two forkers.
        second = CliRunner().invoke(app, gate.command)
        assert (second.exit_code, "another tournament is running" in second.output) == (2, True)
        os.killpg(process.pid, getattr(signal, name))  # As a terminal sends it.
        message = process.stderr.read()
        if name == "SIGINT":
            assert (process.wait(), message.splitlines()[-1]) == (
                130,
                "Stopped. The same command goes on from here.",
            )
        wait_for(lambda: not any(map(alive, everyone)), 20)
    assert list(scratch.iterdir()) == []
    gate.closed.unlink()
    assert CliRunner().invoke(app, gate.command).exit_code == 0
    gate.assert_finished()


@pytest.mark.parametrize(
    "make",
    [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_any_executor_plays_the_same_games(folder, out, make):
    with make(2) as executor:
        assert run(folder, None, executor=executor).records == run(folder, out).records
        wait_for(lambda: not hosts())


def local_cluster(workers, tmp_path):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
        silence_logs=100,
    )


@pytest.mark.posix_only("the gate's bot runs sleep")
def test_a_dask_cluster_needs_no_files_and_survives_a_killed_worker(tmp_path):
    gate = Gate(tmp_path)
    with (
        local_cluster(2, tmp_path) as cluster,
        # Two at a time, so that the first two games cannot queue behind those that hang.
        started(gate, "--scheduler", cluster.scheduler_address, "--workers", "2") as process,
    ):
        host, bot, child = gate.stuck()[:3]
        shutil.rmtree(gate.folder)
        workers = [nanny.pid for nanny in cluster.workers.values()]
        [worker] = (each for each in psutil.Process(host).parents() if each.pid in workers)
        worker.kill()
        wait_for(lambda: not any(map(alive, (host, bot, child))), 20)
        gate.closed.unlink()
        assert process.wait(120) == 0, process.stderr.read()
        gate.assert_finished()
        wait_for(lambda: not hosts())


@pytest.mark.posix_only("the gate's bot runs sleep")
def test_a_cluster_that_loses_its_only_worker_says_so_and_goes_on_with_the_next(tmp_path):
    gate = Gate(tmp_path)
    with local_cluster(0, tmp_path) as cluster, ExitStack() as workers:

        def join():
            command = [sys.executable, "-m", "distributed.cli.dask_worker"]
            command += [cluster.scheduler_address, "--host", "127.0.0.1", "--nthreads", "1"]
            command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command += ["--local-directory", str(tmp_path)]
            worker = workers.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            workers.callback(worker.kill)
            return worker

        with started(gate, "--scheduler", cluster.scheduler_address, "--workers", "1") as process:
            assert "no workers yet" in process.stderr.readline()
            worker = join()
            assert any("A worker has joined" in line for line in process.stderr)
            gate.stuck()
            worker.kill()
            assert any("no workers left: waiting for one" in line for line in process.stderr)
            gate.closed.unlink()
            join()
            assert process.wait(120) == 0, process.stderr.read()
    gate.assert_finished()


@pytest.mark.linux_only("the sandbox")
def test_a_dask_worker_confines_its_bots(folder, tmp_path):
    secret = str(write(tmp_path, {"secret": ""}) / "secret")
    write(folder, {"c.py": f"open({secret!r}).close()\n{RANDOM_BOT}"})
    with local_cluster(1, tmp_path) as cluster, cluster.get_client() as client:
        results = run(folder, None, games=1, executor=client.get_executor(pure=False))
    assert "the sandbox refused it" in results.records[-1].info["forfeit"]["message"]


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = CliRunner().invoke(app, ["tournament", "easy", "hard", "--scheduler", "unused"])
    assert (result.exit_code, "pip install distributed" in result.output) == (2, True)


def test_a_malformed_address_is_bad_usage():
    pytest.importorskip("distributed")
    result = CliRunner().invoke(app, ["tournament", "easy", "hard", "--scheduler", "bad://x"])
    assert (result.exit_code, "unknown address scheme" in result.output) == (2, True)
