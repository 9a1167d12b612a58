"""Our JSON records, and Kaggle's episodes."""

from __future__ import annotations

import json
from typing import Any

from linkstone import Connect4, GameBoard, Record

from .choices import Choices, as_bytes
from .games import (
    DROP_GAMES,
    HEX_GAMES,
    check_record,
    load_bytes,
    random_moves,
    random_record,
    saved,
)

_WORDS = (*'{}[]:,"\\', "null", "NaN", "1e999", "\\ud800", "[" * 2000, '"steps":', '"grid":[],')
_VALUES = ("Connect4", "GameBoard", "HexState", "INVALID", "TIMEOUT", "DONE", [0, 1], [[1]])


def check(choices: Choices) -> bool:
    """An intact file gives its game, and a damaged one a valid record or a `ValueError`."""
    if choices.one_in(2):
        record, data = _episode(choices)
    else:
        record = random_record(choices, (*DROP_GAMES, *HEX_GAMES))
        data = json.loads(saved(record, ".json"))
    text = json.dumps(choices.damage_data(data, _VALUES))
    if choices.one_in(4):
        text = choices.damage_text(text, _WORDS)
    loaded = load_bytes(as_bytes(text), ".json")
    assert loaded == record or text != json.dumps(data), text
    if loaded is not None:
        check_record(loaded, ".json")
    return loaded is not None


def _episode(choices: Choices) -> tuple[Record[Any], dict[str, Any]]:
    start: Any = choices.pick((Connect4(), GameBoard(3, 4, 3)))
    record = Record(start, random_moves(choices, start), ["Ada", "Bo"])
    steps = []
    for state, move in zip(record.states(), (0, *record.moves), strict=True):
        board = [cell for row in reversed(state.grid()) for cell in row]
        seats: list[Any] = [{"action": 0, "status": "ACTIVE"} for _ in range(2)]
        seats[0]["observation"] = {"board": board}
        seats[2 - state.to_move]["action"] = move
        steps.append(seats)
    rows, columns = start.shape
    return record, {
        "name": "connectx",
        "configuration": {"rows": rows, "columns": columns, "inarow": start.num_to_win},
        "steps": steps,
        "info": {"TeamNames": list(record.players)},
    }
