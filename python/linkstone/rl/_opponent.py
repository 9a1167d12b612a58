"""An environment's opponent that needs Python: your own bot, or any bot on a clock."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._bots.limit import Limit, checked_limit
from .._bots.seats import Seat
from .._bots.sources import BotSource
from .._native import BaseState
from .._referee.guest import Guest
from .._submissions.loader import make_seat
from .._system.pickles import Versioned


class PythonOpponent(Versioned):
    """Answers `Episodes`, with a `Guest` for each game in progress."""

    _PICKLE_VERSION = 2

    def __init__(self, start: Any, bot: BotSource, seat: Seat, limit: Limit, games: int) -> None:
        self._start, self._bot, self._seat, self._limit, self._games = (
            start,
            bot,
            seat,
            limit,
            games,
        )
        self._guests: dict[int, Guest] = {}
        self.follows_games = seat.remembers or limit.clock is not None
        if self.follows_games:
            self._seats()  # One `Bot` object is refused now, and not in mid-game.

    def __call__(self, game: int, state: BaseState) -> int | None:
        """Return the bot's legal move, or `None` if it resigns or runs out of time."""
        if not self.follows_games:
            return Guest(state, [self._seat] * state.num_players).choose(state)
        if game not in self._guests:
            self._guests[game] = Guest(self._start, self._seats(), self._limit)
        return self._guests[game].choose(state)

    def leave(self, games: Iterable[int], states: Sequence[BaseState]) -> None:
        """End these games, in which `states` are the last positions."""
        for game in games:
            if guest := self._guests.pop(game, None):
                guest.see(states[game])
                guest.leave()

    def _seats(self) -> list[Seat]:
        players = self._start.num_players
        if players > 2:
            return [self._seat.another() for _ in range(players)]
        return [self._seat.another() if self._games > 1 else self._seat] * 2

    def _parts(self) -> tuple[Any, ...]:
        sessions = {game: guest.session for game, guest in self._guests.items()}
        games = {game: (s.start, s.moves, s.seconds) for game, s in sessions.items()}
        settings = self._start, self._bot, self._seat.name, self._limit.clock, self._games
        return *settings, games

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):  # Version 1 had only the bot and its name.
            state = self._PICKLE_VERSION, None, state["_choose"], state["_name"], None, 1, {}
        super().__setstate__(state)

    def _restore(self, parts: tuple[Any, ...]) -> None:
        start, bot, name, clock, count, games = parts
        limit = checked_limit(None, clock)
        PythonOpponent.__init__(self, start, bot, make_seat(bot, name), limit, count)
        for game, (first, moves, seconds) in games.items():
            guest = self._guests[game] = Guest(first, self._seats(), limit)
            guest.session.replay(moves, seconds)
