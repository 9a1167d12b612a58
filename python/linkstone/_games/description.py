"""The questions that Python asks about a game. Its rules stay in Rust."""

from __future__ import annotations

import abc
import reprlib
from typing import Any

from .._errors import InputError
from .._native import BaseState

_JSON_NAMES = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    bool: "true or false",
}


class Description(abc.ABC):
    """What all the boards of one game have in common. Each method takes one of its states."""

    name: str
    """What `--game` and a rubric call it."""
    settings: tuple[str, ...] = ()
    """The keywords of `empty_board`, each of which is an option of the command line."""
    classes: tuple[type[BaseState], ...]
    """Its states. A record names the first of these that its start belongs to."""
    is_hexagonal: bool
    """Whether the board is a rhombus of hexagons, and not a grid of squares."""
    moves_are_cells: bool
    """Whether a move's number is that of a cell, and not of a column."""
    terminal_colours: tuple[str, ...]
    """Each player's colour, by Rich's names."""
    middle_game_cells: int
    """How many cells may be empty for the solver to answer at once."""
    small_board_cells: int
    """How many may be empty for it to get through hundreds of positions in seconds."""
    has_draws: bool
    """Whether a game can end without a winner."""
    quick_search_nodes: int
    """The budget with which `ExpertBot` sees in a few milliseconds who is ahead."""
    review_nodes: int
    """Its budget for each position when it looks for the move that lost a game."""

    @abc.abstractmethod
    def empty_board(self, players: int, **settings: Any) -> BaseState:
        """Return the start. `players` counts where the settings leave their number open."""

    @abc.abstractmethod
    def title(self, state: Any) -> str:
        """Return the game's name with its size."""

    @abc.abstractmethod
    def tokens(self, state: Any) -> str:
        """Return the players' characters in turn order."""

    @abc.abstractmethod
    def goal(self, state: Any, player: int) -> str:
        """Return what a player must do to win, as the end of a sentence about them."""

    @abc.abstractmethod
    def choices(self, state: Any) -> str:
        """Return what a person may type as a move."""

    @abc.abstractmethod
    def plies_left(self, state: Any) -> float:
        """Return how long the game may be expected to go on, for sharing out a clock."""

    def is_always_solved(self, state: Any) -> bool:
        """Tell whether the solver finishes every position of this board in reasonable time."""
        return False

    def has_swap_rule(self, state: Any) -> bool:
        """Tell whether the second move of a game on this board may be a swap."""
        return False

    @abc.abstractmethod
    def to_data(self, state: Any) -> dict[str, Any]:
        """Return, as JSON data, all that the state's class and its grid do not tell."""

    @abc.abstractmethod
    def from_data(self, kind: Any, data: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Return an empty board of the class `kind`, and the keywords for its `from_grid`."""


def json_field(data: dict[str, Any], name: str, kind: type) -> Any:
    """Return a member of a record's JSON, which must be of this type."""
    if name not in data:
        raise InputError(f'the record lacks "{name}"')
    if type(data[name]) is not kind:
        raise InputError(f'"{name}" must be {_JSON_NAMES[kind]}, not {reprlib.repr(data[name])}')
    return data[name]
