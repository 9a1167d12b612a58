"""Reads a file that was never handed in, and so cannot load."""

import json
from pathlib import Path

from linkstone import State

WEIGHTS = json.loads(Path("weights.json").read_text())


def bot(state: State) -> int:
    return max(state.legal_moves(), key=WEIGHTS.__getitem__)
