"""A bot can write anything into the referee's pipe. That costs it the game, and no more."""

import json
from pathlib import Path

import pytest
from arena_helpers import AMPLE, write
from grading_helpers import CAREFUL, CHECK, MINIMAX, TWO_POSITIONS, marks, rubric, run
from linkstone import Connect4, tournament

pytestmark = [pytest.mark.linux_only, pytest.mark.usefixtures("in_an_empty_folder")]

FORGER = """
import fcntl, os, stat, time

def forge():
    for number in range(3, 20):
        try:
            if fcntl.fcntl(number, fcntl.F_GETFL) & os.O_WRONLY:
                os.write(number, {!r} + b"\\n")
        except OSError:
            pass

def search(state, depth, player, evaluate):
    forge()
    time.sleep(60)

def bot(state):
    forge()
    time.sleep(60)
"""
LONG, HALF_A_CHARACTER = "x" * 20_000, "\ud800"
REPLIES = {
    "pickle": b"cos\nmkdir\n(S'unpickled'\ntR.",
    "endless": b"7" * 200_000,
    "nested": b"[" * 50_000,
    "binary": bytes(range(128, 256)),
    **{
        name: json.dumps(reply).encode()
        for name, reply in {
            "illegal": {"move": 99},
            "typed": {"move": [3], "passed": "yes", "text": {"a": 1}},
            "long": {"fault": "time", "message": LONG, "traceback": LONG, "place": LONG},
            "broken": {"fault": "exception", "message": HALF_A_CHARACTER, "traceback": None},
            "verdict": {"text": HALF_A_CHARACTER + LONG},
            "fault": {"fault": ["time"], "error": "stop", "machine_fault": "stop"},
            "disk": {"fault": "exception", "message": "No space left on device"},
        }.items()
    },
}


def test_no_forged_reply_earns_a_mark_or_stops_the_class():
    write(Path("class"), {f"{name}.py": FORGER.format(line) for name, line in REPLIES.items()})
    write(Path("class"), {"ada.py": CAREFUL + MINIMAX})
    rubric(TWO_POSITIONS, CHECK)
    run()
    scores = {name: float(row["score"]) for name, row in marks().items()}
    assert scores == dict.fromkeys(REPLIES, 0) | {"ada": 20}
    assert max(map(len, Path("out/outcomes.jsonl").read_bytes().splitlines())) < 6000
    assert not list(Path().rglob("unpickled"))


def test_a_bot_cannot_claim_that_the_sandbox_failed():
    source = FORGER.format(b'{"failure": "stop"}') + "forge()"
    write(Path(), {"ada.py": source})
    [game] = tournament(Connect4(), ["ada.py", "random"], 1, AMPLE).records
    assert (game.won_by, game.reason) == (2, "forfeit")
