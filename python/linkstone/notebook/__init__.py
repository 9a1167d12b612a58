"""A board to click on in a notebook. It needs anywidget: `pip install anywidget`."""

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
    The result's `record` is the game so far, its `state` is the position, and `close()` ends it.

    Bots are told `seconds`, but here nobody forfeits on it. With a `clock` the board shows each
    player's time, and whoever runs out forfeits. People's clocks wait until a person has moved.

    Click or tap to move, or Tab to the board, choose with the arrows and press Enter or Space. On
    up to ten columns a digit plays its column. Undo takes back a person's last move with the
    replies and their time, or between bots one move, and then pauses until Resume. After Restart
    it brings back the old game. Resume also asks a bot that failed for its move again.

    Bots think in a thread. One that loops is stopped a second after Undo, Restart or `close()`,
    when its clock runs out, and when its board has been silent for five seconds, as after its
    cell is run again. JupyterLite has no threads: there the notebook waits for each move, and
    only restarting the kernel stops a loop.

    A saved notebook keeps a picture of the game with its moves. The board is tested in JupyterLab
    and Notebook 7, and against an imitation of Colab. It works in marimo too.
    """
    with needing_extra("notebook", "linkstone.notebook.play"):
        from ._widget import GameWidget
    return GameWidget(start, bots, checked_limit(seconds, clock), hint)


def __dir__() -> list[str]:
    return __all__
