"""The one list of our games, with what Python knows about each."""

from __future__ import annotations

import reprlib
from typing import Any

from .._errors import InputError, InputTypeError
from .._native import BaseState, has_own_rules
from .description import Description, json_field
from .drop import ConnectFour, ConnectX
from .hex import Hex

PYTHON_GAME = "Python"  # What a tournament's log calls a game whose rules are not ours.

GAMES = {game.name: game for game in (ConnectFour(), ConnectX(), Hex())}
GAME_OF_CLASS = {kind: game for game in GAMES.values() for kind in game.classes}


def game_of(state: object) -> Description:
    """Return the description of one of our states, or of the one that its class extends."""
    return GAME_OF_CLASS[_our_class(state)]


def _our_class(state: object) -> type[BaseState]:
    for kind in type(state).__mro__:
        if kind in GAME_OF_CLASS:
            return kind
    raise InputTypeError(f"{type(state).__name__} is none of linkstone's games")


def title_of(state: object) -> str:
    """Return the name of any game. One written in Python goes by its class."""
    if not isinstance(state, BaseState):
        return type(state).__name__
    title = game_of(state).title(state)
    return title if has_own_rules(state) else f"{type(state).__name__}, a variant of {title}"


def swap_move(state: object) -> int | None:
    """Return the move that swaps, if it is on offer now or will be after the first move."""
    if not (isinstance(state, BaseState) and game_of(state).has_swap_rule(state)):
        return None
    swap = state.num_moves - 1
    return swap if state.ply == 0 or swap in state.legal_moves() else None


def empty_board_like(state: BaseState) -> BaseState:
    """Return the empty board with the state's settings, under our own rules."""
    data = state_to_data(state)
    data.pop("grid", None)
    empty: BaseState = state_from_data(data)
    return empty


def state_to_data(state: BaseState) -> dict[str, Any]:
    """Return the rules, and the position unless the board is empty. A subclass goes as its base."""
    data = {"game": _our_class(state).__name__, **game_of(state).to_data(state)}
    if state.ply:
        data["grid"] = [list(row) for row in state.grid()]
    return data


def state_from_data(data: dict[str, Any]) -> Any:
    """Invert `state_to_data`."""
    name, classes = json_field(data, "game", str), {k.__name__: k for k in GAME_OF_CLASS}
    if name == PYTHON_GAME:
        raise InputError(
            "this game's rules are written in Python, and no file holds them: "
            "call tournament with the same start and out to get its games"
        )
    if name not in classes:
        raise InputError(f'"game" must be one of {", ".join(classes)}, not {reprlib.repr(name)}')
    empty, settings = GAME_OF_CLASS[classes[name]].from_data(classes[name], data)
    grid = json_field(data, "grid", list) if "grid" in data else empty.grid()
    state = empty.from_grid(grid, **settings)
    if state.shape != empty.shape:
        raise InputError(f'"grid" has the shape {state.shape}, but the board has {empty.shape}')
    return state
