"""Seeds and scores agree on every platform, and what one has stored opens on the others.

`tests/fixtures/written-on/` has a folder from each. Running this file as a script, such as with
`platforms/windows python tests/test_platforms.py`, writes the folder for a new one.
"""

import pickle
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import linkstone
import pytest
from arena_helpers import alive, hosts, wait_for, write
from linkstone import (
    AlphaBetaBot,
    Connect4,
    GameBoard,
    HexState,
    MctsBot,
    RandomBot,
    Solver,
    load,
    play,
)

WRITTEN_ON = Path(__file__).parent / "fixtures" / "written-on"
SAMPLES = sorted(WRITTEN_ON.glob("*"))
NAME = "Łukasz"
BOT = f"def bot(state):\n    print('{NAME}')\n    return state.legal_moves()[0]\n"

from_each_platform = pytest.mark.parametrize("sample", SAMPLES, ids=lambda folder: folder.name)


def seeded_games():
    starts = Connect4(), GameBoard(9, 12, 5), HexState(7, swap=True)
    rivals = RandomBot(2**63 + 1), AlphaBetaBot(3)
    return [
        play(start, {NAME: MctsBot(300, seed=1), "rival": rival})
        for start in starts
        for rival in rivals
    ]


def solved():
    starts = Connect4(), Connect4().after_moves("3 3 3 3 3 1 1 1 1 5 5 5 2 2"), GameBoard(4, 5)
    return [Solver().analyze(start) for start in (*starts, HexState(4))]


def small_tournament(folder):
    bot = folder / f"{NAME}.py"
    bot.write_bytes(BOT.encode())
    return linkstone.tournament(Connect4(), [bot, "easy"], seconds=20, out=folder / "out")


def essentials(record):
    return record.start, record.players, record.moves, record.won_by


@pytest.fixture(scope="module")
def games_here():
    return [essentials(record) for record in seeded_games()]


@from_each_platform
def test_pickles_open_and_hold_the_same_games_and_scores(sample, games_here):
    def scores(analyses):
        return [{move: found.score for move, found in moves.items()} for moves in analyses]

    games, analyses = pickle.loads((sample / "values.pickle").read_bytes())
    assert [essentials(record) for record in games] == games_here
    assert scores(analyses) == scores(solved())


@from_each_platform
@pytest.mark.parametrize("name", ["game.json", "game.sgf"])
def test_records_open(sample, name, games_here):
    assert essentials(load(sample / name)) == games_here[-1]


@pytest.mark.needs_processes
@pytest.mark.parametrize(
    "log", sorted(WRITTEN_ON.glob("*/games.jsonl")), ids=lambda log: log.parent.name
)
def test_a_log_resumes_with_no_game_replayed(log, tmp_path):
    (tmp_path / "out").mkdir()
    copy = Path(shutil.copy(log, tmp_path / "out"))
    assert len(small_tournament(tmp_path).records) == 2
    assert copy.read_bytes() == log.read_bytes()


@pytest.mark.needs_processes
def test_a_log_has_the_same_line_ends_everywhere(tmp_path):
    printed = "".join(small_tournament(tmp_path).records[0].info["output"])
    assert printed.startswith(f"{NAME}\n{NAME}\n")
    assert b"\r" not in (tmp_path / "out" / "games.jsonl").read_bytes()


@pytest.mark.needs_processes
def test_piped_output_is_utf8(tmp_path):
    seeded_games()[0].save(tmp_path / "game.json")
    command = [sys.executable, "-m", "linkstone", "review", "game.json", "--seconds", "0.01"]
    assert NAME in subprocess.check_output(command, cwd=tmp_path).decode()


# Each starts a child, and notes both processes, before it commits its fault.
BROKEN_BOT = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(300)"])
for pid in os.getpid(), child.pid:
    open(os.path.join({notes!r}, str(pid)), "w").close()

def bot(state):
    {fault}
"""
FAULTS = {
    "exception": "return 1 / 0",
    "exit": "os._exit(3)",
    "memory": "hoard = b'x' * (150 << 20); time.sleep(60)",
    "time": "while True: pass",
}


@pytest.mark.needs_processes
def test_broken_bots_forfeit_and_leave_no_process(tmp_path):
    notes = tmp_path / "pids"
    notes.mkdir()
    for kind, fault in FAULTS.items():
        write(tmp_path, {f"class/{kind}_bot.py": BROKEN_BOT.format(notes=str(notes), fault=fault)})
    results = linkstone.tournament(
        Connect4(),
        tmp_path / "class",
        games=1,
        seconds=3,
        yardsticks=["easy"],
        memory_mb=100,
        sandbox=False,  # They tell the test of themselves through files.
    )
    forfeits = [(record.players, record.info["forfeit"]) for record in results.records]
    assert {(players[forfeit["player"] - 1], forfeit["kind"]) for players, forfeit in forfeits} == {
        (f"{kind}_bot", kind) for kind in FAULTS
    }
    pids = [int(note.name) for note in notes.iterdir()]
    assert len(pids) >= 2 * len(FAULTS)
    wait_for(lambda: not hosts() and not any(map(alive, pids)), 10)


def test_without_processes_a_tournament_points_to_match(monkeypatch):
    monkeypatch.setattr("linkstone._system.extras.HAS_PROCESSES", False)
    with pytest.raises(OSError, match=r"Pyodide has no processes.*linkstone\.match"):
        linkstone.tournament(Connect4(), ["easy", "random"])


def write_sample(folder):
    folder.mkdir(parents=True)  # Never over an old one.
    games = seeded_games()
    (folder / "values.pickle").write_bytes(pickle.dumps((games, solved())))
    games[-1].save(folder / "game.json")
    games[-1].save(folder / "game.sgf")
    if sys.platform != "emscripten":
        with tempfile.TemporaryDirectory() as scratch:
            small_tournament(Path(scratch))
            shutil.copy(Path(scratch, "out", "games.jsonl"), folder)


if __name__ == "__main__":
    write_sample(WRITTEN_ON / f"{sys.platform}-{platform.machine().lower()}")
