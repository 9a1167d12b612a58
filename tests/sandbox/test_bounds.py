"""A bot that takes up too much forfeits, and nobody else pays."""

import glob
import json
import subprocess

import pytest
from arena_helpers import AMPLE, RANDOM_BOT, logged, write
from linkstone import Connect4, tournament
from linkstone._arena.folders import remove
from sandbox_helpers import MACHINES, Machine

pytestmark = pytest.mark.linux_only

# Each is finite, so that without the sandbox it plays on. The files are holes, and take no room.
GREEDY = {
    "one file": ("disk", "file = open('a', 'wb'); [file.truncate(n << 20) for n in range(600)]"),
    "deep folders": ("disk", "os.makedirs('d/' * 70)"),
    "two files": ("disk", "for n in 'ab': open(n, 'wb').truncate(300 << 20)"),
    "many files": ("disk", "os.mknod('a'); [os.link('a', str(n)) for n in range(10_001)]"),
    "processes": ("processes", "for _ in range(300): os.posix_spawnp('sleep', ['sleep', '9'], {})"),
    "threads": (
        "processes",
        "threading.stack_size(1 << 16); "
        "[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(300)]",
    ),
    "unnamed files": (
        "disk",
        "kept = [tempfile.TemporaryFile() for _ in 'ab']; [f.truncate(300 << 20) for f in kept]",
    ),
    "shared memory": (
        "disk",
        "kept = [SharedMemory(create=True, size=300 << 20) for _ in 'ab']; "
        "time.sleep(0.4); [block.unlink() for block in kept]",
    ),
}
BOT = """
import os, tempfile, threading, time
from multiprocessing.shared_memory import SharedMemory
def bot(state):
    {}
    time.sleep(0.4)
    raise SystemExit
"""


@pytest.mark.parametrize("machine", MACHINES, ids=str)
def test_a_bot_past_a_bound_forfeits_and_its_opponent_does_not(open_python, open_folder, machine):
    machine.require()
    assert causes(open_python, open_folder, machine) == {
        name: kind for name, (kind, _) in GREEDY.items()
    }


def test_without_the_sandbox_there_are_no_such_bounds(open_python, open_folder):
    assert set(causes(open_python, open_folder, Machine(False), "--no-sandbox").values()) == {
        "exit"
    }


def causes(open_python, open_folder, machine, *options):
    """Return the kind of each greedy bot's forfeit, in a game against the teacher's own file."""
    bots = {f"{name}.py": BOT.format(deed) for name, (_, deed) in GREEDY.items()}
    write(open_folder / "class", bots)
    write(open_folder, {"opponent.py": RANDOM_BOT})
    machine.take_over(open_folder)
    line = f"--out out --ladder opponent.py --games 1 --positions 0 --seconds {AMPLE}"
    done = machine.run(open_python, ["grade-class", "class", *line.split(), *options], open_folder)
    assert done.returncode == 0, done.stderr
    assert "Your opponent" not in done.stdout
    signs = {
        "wrote too much": "disk",
        "hid files": "disk",
        "processes and threads": "processes",
        "exit(None)": "exit",
    }
    found = {}
    for file in (open_folder / "out/results").iterdir():
        text = json.loads(file.read_bytes())["tests"][0]["output"]
        found[file.stem.replace("_", " ")] = next((signs[s] for s in signs if s in text), text)
    return found


@pytest.mark.parametrize("machine", MACHINES[::2], ids=str)
def test_a_bot_leaves_nothing_for_its_next_game(open_python, open_folder, machine):
    machine.require()
    name = f"linkstone-test-{open_folder.name}"
    hoarder = f"""
        import contextlib, os, tempfile
        def bot(state):
            for folder in (".", tempfile.gettempdir(), "/dev/shm", "/tmp"):
                with contextlib.suppress(PermissionError):
                    os.open(f"{{folder}}/{name}", FLAGS)
            os.makedirs("locked/inside")
            os.chmod("locked", 0o500)
            raise SystemExit
        FLAGS = os.O_RDWR | os.O_CREAT | os.O_EXCL
    """
    write(open_folder / "class", {"hoarder.py": hoarder, "other.py": RANDOM_BOT})
    (scratch := open_folder / "scratch").mkdir()
    machine.take_over(open_folder)
    line = f"tournament class --out out --seconds {AMPLE} --workers 1"
    done = machine.run(open_python, line.split(), open_folder, TMPDIR=str(scratch))
    assert done.returncode == 0, done.stderr
    assert [game["info"]["forfeit"]["kind"] for game in logged(open_folder / "out")] == ["exit"] * 2
    assert not [*scratch.iterdir(), *glob.glob(f"/dev/shm/{name}*"), *glob.glob(f"/tmp/{name}*")]


@pytest.mark.parametrize("machine", [MACHINES[3], MACHINES[4]], ids=str)
def test_a_notebook_that_wrecks_its_folders_stops_no_class(open_python, open_folder, machine):
    machine.require()
    wrecks = {
        "locked": "[os.chmod(f, 0) for f in (os.environ['LINKSTONE_USED'], '.')]",
        "full": "[open(name, 'wb').truncate(300 << 20) for name in 'ab']",
    }
    for name, wreck in wrecks.items():
        cells = [f"import os\n{wreck}", "os._exit(1)", RANDOM_BOT]
        content = {"nbformat": 4, "cells": [{"cell_type": "code", "source": c} for c in cells]}
        write(open_folder / "class", {f"{name}.ipynb": json.dumps(content)})
    machine.take_over(open_folder)
    line = "grade-class class --out out --ladder random --games 1 --positions 0"
    done = machine.run(open_python, line.split(), open_folder)
    assert "Marked 2 submissions" in done.stdout, done.stderr
    assert "full cannot load" in done.stdout


def test_the_kernel_stops_a_bot_that_starts_processes_without_end(tmp_path):
    counter = """
        import os
        def bot(state):
            for count in range(1000):
                os.posix_spawnp("sleep", ["sleep", "9"], {})
                print(count)
    """
    write(tmp_path, {"counter.py": counter})
    [game] = tournament(Connect4(), [tmp_path / "counter.py", "random"], 1, AMPLE).records
    assert game.info["forfeit"]["kind"] == "processes"
    assert 250 < int(game.info["output"][0].split()[-1]) < 280


def test_a_folder_too_deep_for_python_is_removed(tmp_path):
    subprocess.run(["mkdir", "-p", "d/" * 1100], cwd=tmp_path, check=True)
    remove(tmp_path / "d")
    assert not [*tmp_path.iterdir()]
