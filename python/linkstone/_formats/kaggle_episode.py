"""Kaggle's ConnectX episodes, as `env.toJSON()` and the site's replays have them."""

from __future__ import annotations

import reprlib
from typing import Any

from .._bots.kaggle import board_to_state, field
from .._errors import InputError, InputTypeError
from .._native import flat_board
from .._records.record import Record

_FORFEITS = ("INVALID", "ERROR", "TIMEOUT")


def is_episode(data: Any) -> bool:
    """Tell whether a JSON value is meant as an episode."""
    return isinstance(data, dict) and "steps" in data and "format" not in data


def from_data(episode: dict[str, Any]) -> Record[Any]:
    """Replay an episode, checking each move against its board. Every fault is an `InputError`."""
    if (name := episode.get("name", "connectx")) != "connectx":
        raise InputError(f"the Kaggle episode is of {reprlib.repr(name)}, not of 'connectx'")
    steps = episode["steps"]
    if not isinstance(steps, list) or not steps:
        raise InputError(
            f'the episode\'s "steps" must be a list of steps, not {reprlib.repr(steps)}'
        )
    configuration = field(episode, "episode", "configuration")
    number, moves = 0, []
    result: dict[str, Any] = {}
    try:
        state = start = board_to_state(_board(steps[0]), configuration)
        for number in range(1, len(steps)):
            board, seats = _board(steps[number]), steps[number]
            seat = seats[state.to_move - 1]  # The idle seat's action is filler.
            if (status := field(seat, "step", "status")) in _FORFEITS:
                result = {"won_by": 3 - state.to_move, "reason": "forfeit"}
                result["info"] = {"kaggle_status": status}
                break
            moves.append(field(seat, "step", "action"))
            state = state.after(moves[-1])
            if flat_board(state) != board:
                raise InputError(f"the board is not the one that column {moves[-1]} leads to")
    except (InputError, InputTypeError, UnicodeError) as error:
        raise InputError(f"steps[{number}] of the episode: {error}") from None
    return Record(start, moves, _team_names(episode.get("info")), **result)


def _board(step: Any) -> Any:
    """Return the board of a step. Only the first seat's observation holds it."""
    if not isinstance(step, list) or len(step) != 2:
        raise InputError(f"a step must be a list of two seats, not {reprlib.repr(step)}")
    board = field(field(step[0], "step", "observation"), "observation", "board")
    if not isinstance(board, list):
        raise InputError(f"the board must be a list, not {reprlib.repr(board)}")
    return board


def _team_names(info: Any) -> list[str] | None:
    names = info.get("TeamNames") if isinstance(info, dict) else None
    return names if isinstance(names, list) and list(map(type, names)) == [str, str] else None
