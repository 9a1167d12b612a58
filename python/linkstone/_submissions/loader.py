"""The one loader. It seats a function, a built-in name, a file, folder, archive or notebook."""

from __future__ import annotations

import os

from .._bots.seats import Seat, seat_for
from .._bots.sources import BUILT_IN_BOTS, BotSource, as_bot, bot_name, is_built_in


def make_seat(source: BotSource, name: str | None = None, seed: int | None = None) -> Seat:
    """Make a bot ready to play. `seed` goes to a built-in bot that is given by name."""
    name, source = bot_name(source) if name is None else name, made_ready(source)
    if isinstance(source, str):
        return BUILT_IN_BOTS[source](name, seed)
    if not isinstance(source, os.PathLike):
        return seat_for(name, as_bot(source))
    from .paths import Ready, seat_of_files

    assert isinstance(source, Ready)
    return seat_of_files(source, name)[0]


def made_ready(source: BotSource) -> BotSource:
    """Do for a path what must be done only once, however often its bot is seated."""
    if is_built_in(source) or not isinstance(source, str | os.PathLike):
        return source
    from .paths import ready_at  # Slow to import, and most games do without.

    return ready_at(source)
