"""The widget: it tells `assets/widget.js` what to draw, and passes its clicks to the game.

Python speaks only in answer to the page, which polls while a bot is at work. Colab delivers
nothing that a thread sends, and under Pyodide a poll is what makes the bot think.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import anywidget
import traitlets
from IPython.display import publish_display_data

from .._bots.faults import CAUSES
from .._bots.limit import Limit
from .._bots.sources import BotSource
from .._display import views
from .._display.games import board_data, game_data, landing_cell, name_of, result
from .._display.markup import image, legible
from .._display.pages import asset
from .._games import game_of
from .._games.states import copy_of
from .._native import BaseState, has_own_rules, landing_cells
from .._records.record import Record
from . import _jobs
from ._live_game import LiveGame, Seating
from ._saved import saved_output, variable_of

_publish: Callable[..., None] = publish_display_data  # IPython leaves it untyped.


class GameWidget(anywidget.AnyWidget):
    """The board that `linkstone.notebook.play` returns."""

    _esm = asset("replay.js") + asset("widget.js")
    _css = asset("replay.css") + asset("widget.css")

    _board = traitlets.Dict().tag(sync=True)
    _scene = traitlets.Dict().tag(sync=True)

    def __init__(self, start: Any, bots: Seating, limit: Limit, hint: BotSource | None) -> None:
        self._game = game = LiveGame(start, bots, limit, hint)
        self._saved_id = f"ls-{uuid4().hex}"
        self._is_displayed = False
        self._drawn: object = None
        super().__init__(_board=board_data(game.state) | {"saved_id": self._saved_id})
        self.on_msg(self._receive)
        with game.lock:
            game.resume()
            self._redraw()

    @property
    def record(self) -> Record[Any]:
        """The game so far."""
        with self._game.lock:
            return self._game.record

    @property
    def state(self) -> Any:
        """A copy of the position on the board."""
        return copy_of(self._game.state)

    def close(self) -> None:
        """Stop the bots and remove the board."""
        if hasattr(self, "_game"):  # It is also called on a widget whose arguments were refused.
            with self._game.lock:
                self._game.stop()
        super().close()

    def __repr__(self) -> str:
        return f"<GameWidget: {self.record}>"

    def _repr_html_(self) -> str:
        """The picture for a viewer that cannot run widgets."""
        return image(views.svg(self.state))

    def _ipython_display_(self) -> None:
        """Show the board, and after it the picture that a saved notebook keeps."""
        with self._game.lock:
            self._redraw()
            if self.comm is not None:
                data, metadata = self._repr_mimebundle_() or ({}, {})
                # Where the widget cannot run, the picture stands alone.
                blank = {"text/plain": "", "text/html": "<span></span>"}
                _publish(data | blank, metadata)
            self._publish_saved_output(update=False)
            self._is_displayed = True

    def _publish_saved_output(self, update: bool) -> None:
        output = saved_output(self._game.record, self._saved_id, self._game.turn)
        _publish(output, transient={"display_id": self._saved_id}, update=update)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        game = self._game
        with game.lock:
            on_page = _seconds_on_page(message, game.turn)
            match message:
                case {"action": "poll"}:
                    game.poll(on_page)
                # A bot's move that the page has not yet seen is no reason to ignore these two.
                case {"action": "restart", "turn": turn} if turn >= game.last_rewind:
                    game.restart()
                case {"action": "undo", "turn": turn} if turn >= game.last_rewind:
                    game.undo()
                case {"turn": turn} if turn != game.turn:
                    pass  # A second click, sent before the page had drawn the first.
                case {"action": "hint"}:
                    game.ask_for_hint()
                case {"action": "resign"}:
                    game.resign()
                case {"action": "resume"} if game.phase == "paused":
                    game.resume()
                case {"action": "move", "move": int(move)} if isinstance(game.state, BaseState):
                    game.move(move, on_page)
                case {"action": "move", "move": int(index)}:
                    game.move(list(game.state.legal_moves())[index], on_page)
            self._redraw()
            game.start_persons_clock()
            running_for = game.seconds_on_this_move() if game.clocks else None
            self.send({"running_for": running_for, "variable": variable_of(self)})

    def _redraw(self) -> None:
        game, record = self._game, self._game.record
        state, phase = game.state, game.phase
        now = (game.turn, phase, game.is_busy, game.hint, game.notice, game.error)
        if now == self._drawn:
            return
        self._drawn = now
        if self._is_displayed and game.turn != self._scene["turn"]:
            self._publish_saved_output(update=True)
        legal = list(state.legal_moves()) if phase == "person" else []
        cells = _cells(state, legal)
        # Moves of other games need not be JSON, so the page knows them by their place in the list.
        numbers = legal if isinstance(state, BaseState) else list(range(len(legal)))
        self._scene = {
            "turn": game.turn,
            "phase": phase,
            "busy": game.is_busy,
            "polls_block": not _jobs.HAS_THREADS,
            "game": game_data(record),
            "cells": {str(move): cell for move, cell in cells.items()},
            "buttons": [
                [number, name_of(state, move)]
                for number, move in zip(numbers, legal, strict=True)
                if number not in cells
            ],
            "hint": numbers[legal.index(game.hint[0])] if game.hint and legal else None,
            "status": legible(game.notice or _status(game)),
            "error": legible(game.error),
            "clocks": game.clocks,
            "free_seconds": game.limit.seconds,
            "can_undo": game.can_undo,
            "can_resign": game.can_resign,
        }


def _seconds_on_page(message: dict[str, Any], turn: int) -> float:
    """Return what the page's clock read for this turn, or infinity if it was not running."""
    match message:
        # In Pyodide, the page's `null` does not arrive as `None`.
        case {"seconds": int(seconds) | float(seconds)} if message.get("turn") == turn:
            return seconds
    return math.inf


def _status(game: LiveGame) -> str:
    record = game.record
    if forfeit := record.info.get("forfeit"):
        cause = CAUSES["time"] if forfeit["kind"] == "time" else forfeit["message"]
        fault = f"{record.players[forfeit['player'] - 1]} {cause}"
        return f"{result(record)}: {fault}" if record.won_by else fault
    if game.phase == "over":
        return result(record)
    name = record.players[game.state.to_move - 1]
    if game.hint:
        return f"Hint: {name_of(game.state, game.hint[0])}"
    if game.phase == "paused":
        return f"{name} failed to move" if game.error else "Paused"
    turn = f"{name} to move" if game.phase == "person" else f"{name} is thinking…"
    if record.moves and _is_swap(record.start, record.moves[-1]):
        return f"{record.players[1]} swapped, and took over the first stone. {turn}"
    return turn


def _is_swap(state: Any, move: Any) -> bool:
    return isinstance(state, BaseState) and name_of(state, move) == "swap"


def _cells(state: Any, moves: list[Any]) -> dict[int, int]:
    """Return where the stone would go, for each of the moves that are made on the board."""
    if not isinstance(state, BaseState):
        return {}
    if has_own_rules(state):
        cells = {move: landing_cells(state, [move])[0] for move in moves}
    else:
        cells = {move: landing_cell(state, move) for move in moves if _is_on_board(state, move)}
    return {move: cell for move, cell in cells.items() if cell is not None}


def _is_on_board(state: BaseState, move: Any) -> bool:
    """Tell a variant's move that has a place to click from one that needs a button."""
    rows, columns = state.shape
    places = rows * columns if game_of(state).moves_are_cells else columns
    return type(move) is int and 0 <= move < places
