"""Whatever serves as a bot, and the `Seat` from which it plays."""

from .._system.pickles import moved_from

__getattr__ = moved_from(__name__)
