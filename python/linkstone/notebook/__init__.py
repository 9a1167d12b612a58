"""A board to click on in a notebook. It needs the extra: `pip install "linkstone[notebook]"`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .._bots.limit import checked_limit
from .._system.extras import needing_extra

if TYPE_CHECKING:
    from .._bots.sources import BotSource
    from .._protocol import GameState
    from ._widget import GameWidget

__all__ = ["play"]


def play(
    start: GameState,
    bots: Iterable[BotSource | None] | Mapping[str, BotSource | None],
    seconds: float | None = None,
    hint: BotSource | None = None,
    *,
    clock: float | None = None,
) -> GameWidget:
    """Return a board on which people and bots play, with `bots[0]` as player 1.

    `None` in `bots` is a person; the rest is as in `linkstone.play`. The bot `hint` answers the
    Hint button, by default `"expert"`, or `"medium"` in a game written in Python.
    With a `clock` the board shows each player's time, and people are on it too.
    The result's `record` is the game so far, and its `state` the position.
    """
    with needing_extra("notebook", "linkstone.notebook.play"):
        from ._widget import GameWidget
    return GameWidget(start, bots, checked_limit(seconds, clock), hint)


def __dir__() -> list[str]:
    return __all__
