"""The base class of bots that remember, and the way for any bot to give up."""

from __future__ import annotations

from typing import Any

from .._system.pickles import public
from .limit import TimedFunction, checked_limit


@public
class Resign(Exception):
    """Raise it in place of a move to give up a game for two players."""


@public
class Bot:
    """A bot that follows the game as it goes. Define `choose`, and either hook if you need it.

    Give the class itself as a player, and it is made afresh for each game. Give an instance, and
    that one plays every game. The time that the hooks take counts towards the bot's next move,
    and so do their errors. One object cannot play in two seats at once. `Bot` keeps no attributes
    of its own, and your `__init__` need not call its `__init__`.

    >>> class Copycat(Bot):
    ...     def new_game(self, start, player):
    ...         self.last = None
    ...     def on_move(self, state, move):
    ...         self.last = move
    ...     def choose(self, state):
    ...         return self.last if self.last in state.legal_moves() else state.legal_moves()[0]
    >>> play(Connect4(), [lambda state: state.legal_moves()[-1], Copycat]).moves[:4]
    (6, 6, 6, 6)
    """

    __slots__ = ()

    def new_game(self, start: Any, player: int) -> None:
        """Learn that a game begins from `start`, in which this bot is `player`.

        After an undo it is called again, and `on_move` then tells the moves that still stand.
        """

    def on_move(self, state: Any, move: Any) -> None:
        """Learn that `move` was played in `state`, by anyone: this bot too, or a random opening."""

    # Any signature passes, since a subclass may add `seconds` and `clock`.
    def choose(self, state: Any, *args: Any, **kwargs: Any) -> Any:
        """Return a move. Add a parameter `seconds` or `clock` to be told the time."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, state)")

    def __call__(
        self, state: Any, seconds: float | None = None, *, clock: float | None = None
    ) -> Any:
        """Begin a new game at `state`, and return the bot's move there."""
        limit = checked_limit(seconds, clock)
        self.new_game(state, state.to_move)
        return TimedFunction(self.choose)(state, limit)


def is_bot_class(value: object) -> bool:
    """Tell whether this is a class that extends `Bot`."""
    return isinstance(value, type) and issubclass(value, Bot)
