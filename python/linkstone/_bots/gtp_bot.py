"""An outside Hex engine as a bot."""

from __future__ import annotations

import itertools
import os
import shlex
import shutil
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import GameOverError, InputError, InputTypeError, InvalidMoveError
from .._games.standard_hex import (
    BLACK,
    COLOUR_NAMES,
    SWAPS,
    WHITE,
    can_swap,
    cell_name,
    parse_cell,
    stones,
)
from .._native import HexState, checked_seconds, checked_time, require_own_rules
from .._system.extras import require_processes
from .._system.pickles import Versioned, public
from .bot import Resign
from .gtp_engine import Engine
from .stopwatch import off_the_clock, waiting_for

_TIMEOUT_WITHOUT_LIMIT = 60.0
_SPARE_SECONDS = 5.0
_SECONDS_TO_START = 15.0
_LONGEST_WAIT = 1e6  # Locks refuse much longer ones.


@public
class GtpBot(Versioned):
    """A Hex engine that speaks GTP, such as MoHex, as a bot.

    `command` is a command line or a list of arguments; no shell reads it. The engine starts with
    its first game, before it is timed, and is sent the GTP commands in `setup`. It ends, with its
    children, at `close()`, the end of a `with` block, any error, Ctrl-C or the end of the bot. The
    next move then starts a new one. A pickle carries only the settings.

    It is told `seconds`, or the referee's limit if that is lower, by the first that it accepts of
    `param_mohex max_time`, `param_wolve max_time` and `time_settings`. It forfeits like any bot if
    it overruns the referee's limit. Otherwise an engine that is silent for `timeout` raises
    `TimeoutError`. By default that is twice the limit plus 5 s, or 60 s without one, and at least
    15 s to start. One that dies or refuses a command raises `RuntimeError`.

    Only new stones are sent, so an engine can keep its tree, and `param_game allow_swap` tells it
    when it may swap. It may resign, but a pass or an illegal move raises `InvalidMoveError`. The
    logger `linkstone.gtp` shows every line in both directions, at the level DEBUG.
    """

    def __init__(
        self,
        command: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
        seconds: float | None = None,
        *,
        setup: Iterable[str] = (),
        timeout: float | None = None,
    ) -> None:
        self._command = _split(command)
        self._seconds = checked_seconds(seconds)
        self._setup = _checked_setup(setup)
        self._timeout = None if timeout is None else checked_time("timeout", timeout)
        if not shutil.which(self._command[0]):
            require_processes("to run a GTP engine")
            raise FileNotFoundError(f"there is no program {self._command[0]!r} to run as an engine")
        self._lock = threading.Lock()
        self._session: _Session | None = None

    @property
    def name(self) -> str:
        """The program's name, which records and standings show."""
        return Path(self._command[0]).stem

    def __call__(self, state: HexState, seconds: float | None = None) -> int:
        """Return the engine's move in `state`."""
        _require_hex(state)
        limits = (self._seconds, checked_seconds(seconds))
        limit = min((s for s in limits if s is not None and s < _LONGEST_WAIT), default=None)
        if state.is_over:
            raise GameOverError("the game is over, so there is no move to choose")
        timeout = self._timeout_for(limit)
        with self._ready(state.size, timeout) as session, waiting_for(session.engine.pid):
            move = session.choose(state, limit, timeout)
        if move is None:
            raise Resign(f"the GTP engine {self.name} resigned")
        return move

    def close(self) -> None:
        """End the engine, if it is running."""
        with self._lock:
            self._end(politely=True)

    def _get_ready(self, start: HexState) -> None:
        """Start the engine. A referee calls this before the game."""
        _require_hex(start)
        with self._ready(start.size, self._timeout_for(self._seconds)):
            pass

    def _timeout_for(self, limit: float | None) -> float:
        default = _TIMEOUT_WITHOUT_LIMIT if limit is None else 2 * limit + _SPARE_SECONDS
        return min(self._timeout or default, _LONGEST_WAIT)

    @contextmanager
    def _ready(self, size: int, timeout: float) -> Iterator[_Session]:
        """Lend the running engine, with a board of this size. Any error ends it."""
        with self._lock:
            try:
                with off_the_clock():  # No referee can start one that hides in a function.
                    session = self._running(timeout)
                    session.tell_size(size, timeout)
                yield session
            except BaseException:  # Ctrl-C too: the engine would go on thinking.
                self._end(politely=False)
                raise

    def _running(self, timeout: float) -> _Session:
        if self._session is None or self._session.engine.owner != os.getpid():
            engine = Engine(self._command)
            self._session = _Session(engine)
            self._finalizer = weakref.finalize(self, engine.close)
            loading = timeout if self._timeout else max(timeout, _SECONDS_TO_START)
            engine.offer("name", loading)
            for command in self._setup:
                engine.request(command, loading)
        return self._session

    def _end(self, politely: bool) -> None:
        session, self._session = self._session, None
        if session:
            self._finalizer.detach()
            session.engine.close(politely)

    def __enter__(self) -> GtpBot:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        settings = {"seconds": self._seconds, "setup": self._setup, "timeout": self._timeout}
        given = "".join(f", {name}={value!r}" for name, value in settings.items() if value)
        return f"GtpBot({self._command!r}{given})"

    def _parts(self) -> tuple[Any, ...]:
        return self._command, self._seconds, self._setup, self._timeout

    def _restore(self, parts: tuple[Any, ...]) -> None:
        command, seconds, setup, timeout = parts
        GtpBot.__init__(self, command, seconds, setup=setup, timeout=timeout)


class _Session:
    """What an engine has been told, so that it hears only what is new and can keep its tree."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._size: int | None = None
        self._stones: dict[int, int] | None = None
        self._seconds: float | None = None
        self._may_swap: bool | None = None

    def choose(self, state: HexState, seconds: float | None, timeout: float) -> int | None:
        """Return the engine's move, or `None` if it resigns."""
        known = self._tell_position(state, timeout)
        if self._may_swap != can_swap(state):
            self._may_swap = can_swap(state)
            self.engine.offer(f"param_game allow_swap {self._may_swap:d}", timeout)
        if seconds is not None and seconds != self._seconds:
            self._seconds = seconds
            self._tell_time(seconds, timeout)
        answer = self.engine.request(f"genmove {COLOUR_NAMES[state.to_move]}", timeout).lower()
        self._stones = None  # Engines differ in what a swap or a resignation does to the board.
        if answer == "resign":
            return None
        if answer == "pass":
            raise InvalidMoveError(
                "the GTP engine passed, but Hex has no pass. KataHex may pass when it is far "
                "ahead or behind. Set the engine to play on or resign, or call it from a bot of "
                "your own that catches this InvalidMoveError and chooses a move"
            )
        try:
            if answer in SWAPS:
                return state._as_move(state.size**2)
            move = state._as_move(parse_cell(answer, state.size))
        except ValueError:
            raise InvalidMoveError(
                f"the GTP engine played {answer[:40]!r} (rows from the top), which is not legal"
            ) from None
        self._stones = known | {move: state.to_move}
        return move

    def tell_size(self, size: int, timeout: float) -> None:
        """Have the engine set up its board, which may take it long."""
        if size != self._size:
            if not self.engine.offer(f"boardsize {size} {size}", timeout):
                self.engine.request(f"boardsize {size}", timeout)
            self._size, self._stones = size, None

    def _tell_position(self, state: HexState, timeout: float) -> dict[int, int]:
        size, wanted, known = state.size, stones(state), self._stones
        if known is None or not known.items() <= wanted.items():
            self.engine.request("clear_board", timeout)
            known = {}
        new = [[m for m in wanted if wanted[m] == c and m not in known] for c in (BLACK, WHITE)]
        for move in itertools.chain(*itertools.zip_longest(*new)):  # In turns, as far as they go.
            if move is not None:
                colour = COLOUR_NAMES[wanted[move]]
                self.engine.request(f"play {colour} {cell_name(move, size)}", timeout)
        return wanted

    def _tell_time(self, seconds: float, timeout: float) -> None:
        # Benzene's players have settings of their own, and GTP's takes only whole seconds.
        for command in (
            f"param_mohex max_time {seconds:g}",
            f"param_wolve max_time {seconds:g}",
            f"time_settings 0 {seconds:g} 1",
            f"time_settings 0 {max(1, int(seconds))} 1",
        ):
            if self.engine.offer(command, timeout):
                return


def _require_hex(state: HexState) -> None:
    require_own_rules(state, "GtpBot")
    if not isinstance(state, HexState):
        raise InputTypeError(f"GtpBot plays only Hex, not {type(state).__name__}")


def _split(command: object) -> list[str]:
    if isinstance(command, os.PathLike) or (isinstance(command, str) and os.path.isfile(command)):
        command = [os.path.abspath(command)]
    elif isinstance(command, str):
        posix = os.name != "nt"  # There a backslash is part of a path.
        try:
            words = shlex.split(command, posix=posix)
        except ValueError as error:
            raise InputError(f"command {command!r} is no command line: {error}") from None
        command = [word if posix else word.strip('"') for word in words]
    if not isinstance(command, list | tuple) or not all(
        isinstance(word, str | os.PathLike) for word in command
    ):
        raise InputTypeError(
            f"command must be a command line or a list of arguments, not {command!r}"
        )
    if not command:
        raise InputError("command is empty: it must name the engine's program")
    return [os.fspath(word) for word in command]


def _checked_setup(setup: Iterable[str]) -> list[str]:
    if isinstance(setup, str) or not isinstance(setup, Iterable):
        raise InputTypeError(f"setup must be a list of GTP commands, not {setup!r}")
    commands = list(setup)
    for command in commands:
        if not isinstance(command, str):
            raise InputTypeError(f"setup must be a list of GTP commands, not of {command!r}")
        # A blank line gets no reply, and two lines get two.
        if not command.partition("#")[0].strip() or not command.isprintable():
            raise InputError(f"each of setup must be one GTP command on one line, not {command!r}")
    return commands
