"""A game in progress between people and bots, apart from how it is shown."""

from __future__ import annotations

import contextvars
import math
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal

from .._bots.limit import Limit
from .._bots.seats import Seat, require_own_seats
from .._bots.sources import BotSource
from .._errors import InvalidMoveError
from .._games.states import require_state
from .._matches.play import one_for_each_seat
from .._native import has_own_rules
from .._records.record import Record
from .._referee.session import Session
from .._submissions.loader import make_seat
from .._system.arguments import MAX_BOTS, checked_list
from .._system.notes import users_traceback
from . import _jobs

Seating = Iterable[BotSource | None] | Mapping[str, BotSource | None]
Phase = Literal["person", "thinking", "paused", "over"]

# A bot's move takes at least this long, so that the eye can follow the game.
PACE_SECONDS = 0.25

# The session calls the time on a bot that answers. One that is this late is not waited for.
_OVERTIME_SECONDS = 0.5

_PERSON: Any = SimpleNamespace(name="Human")


class LiveGame:
    """A `Session` whose bots work in jobs. While it `is_busy`, call `poll` now and then.

    Hold `lock` to act on it or to read it. `record` and `clocks` are the game as it is shown,
    which a bot's move joins only when its time has come. `turn` counts the changes of position.
    """

    def __init__(self, start: Any, bots: Seating, limit: Limit, hint: BotSource | None) -> None:
        require_state(start)
        named = one_for_each_seat(start, _with_people(bots))
        seats = [Seat(n) if b is _PERSON else make_seat(b, n) for n, b in named.items()]
        self.people = {player for player, bot in enumerate(named.values(), 1) if bot is _PERSON}
        if hint is None:
            hint = "expert" if has_own_rules(start) else "medium"
        self._adviser = make_seat(hint, "hint")
        require_own_seats([*seats, self._adviser])
        self.limit = limit
        self._session: Session[Any] = Session(start, seats, limit)
        self._before_restart: Session[Any] | None = None
        self._job: _jobs.Job | None = None
        self._is_watched = False
        # A kernel sends what is printed to the cell that the context names: the board's own.
        self._context = contextvars.copy_context()
        self.lock = threading.RLock()
        self.turn = self.last_rewind = 0
        self._show_position()

    def _show_position(self) -> None:
        """Catch up with the session, and drop all that belonged to the last position."""
        self.stop()
        self.record, self.clocks = self._session.record(), self._session.clocks.copy()
        self.state = self.record.final
        self.turn += 1
        self.hint: tuple[Any] | tuple[()] = ()
        self.notice = self.error = ""
        self._is_paused = False
        self._undo_ply = _ply_to_undo(self.record, self.people)
        self._clock_began: float | None = None

    def start_persons_clock(self) -> None:
        """Hear that a page is being shown the position, which a busy kernel can put off."""
        # The clock also waits until somebody has moved, and so is known to be at the board.
        if self.phase == "person" and self._undo_ply is not None and self._clock_began is None:
            self._clock_began = time.monotonic()

    def stop(self) -> None:
        """Stop whichever bot is thinking."""
        self.is_busy = False
        if self._job is not None:
            self._job.abandoned.set()

    @property
    def phase(self) -> Phase:
        """What the game is waiting for."""
        if self.record.reason != "unfinished":
            return "over"
        if self.state.to_move in self.people:
            return "person"
        return "paused" if self._is_paused else "thinking"

    @property
    def can_undo(self) -> bool:
        """Whether there is a move or a restart to take back."""
        return self._undo_ply is not None or self._before_restart is not None

    @property
    def can_resign(self) -> bool:
        """Whether this is a game in which a person may resign, on their turn."""
        return bool(self.people) and len(self.record.players) == 2

    def seconds_on_this_move(self, on_page: float = math.inf) -> float | None:
        """Return how long the clock of the player to move has been running, if it is.

        `on_page` is what it read when the page sent its message. That is what a person is charged,
        since the message waits for as long as another cell runs.
        """
        began = self._clock_began
        is_answered = self.phase == "thinking" and self._job is not None and self._job.is_done
        if began is None or is_answered or self.phase in ("paused", "over"):
            return None
        seconds = time.monotonic() - began
        return min(seconds, on_page) if self.phase == "person" else seconds

    def poll(self, on_page: float = math.inf) -> None:
        """Hear that a page is watching: call the time, and let a bot get on with its work."""
        self._is_watched = True
        if not self.is_busy or self._job is None:
            pass
        elif not self._job.abandoned.is_set():
            self._job.poll()
        elif self.phase == "thinking":  # It was stopped while no page was watching.
            self._session = self._session.rewound(len(self.record.moves))
            self._advance()
        else:
            self.is_busy, self.notice = False, ""
        self._call_time(on_page)

    def move(self, move: Any, on_page: float = math.inf) -> None:
        """Play a person's move, or say why not."""
        if self.phase != "person":
            return
        try:
            self._session.play(move, self.seconds_on_this_move(on_page) or 0.0)
        except InvalidMoveError as error:
            self.notice = str(error)
        else:
            self._advance()

    def resign(self) -> None:
        """Give up the game for the person whose turn it is."""
        if self.phase == "person" and self.can_resign:
            self._session.resign()
            self._advance()

    def undo(self) -> None:
        """Take back a person's last move and the replies. Between bots, take one and pause.

        With no move left to take back, bring back the game that was restarted.
        """
        if self._undo_ply is not None:
            self._go_back(self._session.rewound(self._undo_ply))
        elif self._before_restart is not None:
            session, self._before_restart = self._before_restart, None
            self._go_back(session)
        else:
            return
        self._is_paused = True

    def restart(self) -> None:
        """Begin again."""
        if self.phase == "over":
            self._before_restart = self._session
        elif self._undo_ply is not None:  # A copy, since a bot may yet add its move to this one.
            self._before_restart = self._session.rewound(len(self.record.moves))
        self._go_back(self._session.rewound(0))
        self.resume()

    def resume(self) -> None:
        """Let the bot whose turn it is think, if there is one."""
        self._is_paused, self.error = False, ""
        if self.phase == "thinking":
            self._clock_began = None
            self._start(partial(self._take_turn, self._session, self.turn), self._advance)
        elif self.phase == "over":
            self._start(self._session.finish, lambda: None, paced=False)

    def ask_for_hint(self) -> None:
        """Find a good move for the person whose turn it is."""
        if self.phase == "person" and not self.hint and not self.is_busy:
            self.notice, self.error = "Looking for a good move…", ""
            seats = [self._adviser] * len(self.record.players)
            trial = Session(
                self.record.start, seats, Limit(self.limit.seconds or None), self.record.moves
            )
            self._start(partial(trial.run, 1), partial(self._give_hint, trial))

    def _give_hint(self, trial: Session[Any]) -> None:
        if moves := trial.moves[len(self.record.moves) :]:
            self.hint, self.notice = (moves[0],), ""
        else:
            self.notice = "Hint: resign"

    def _take_turn(self, session: Session[Any], turn: int) -> None:
        session.run(0)  # The seats get ready off the clock.
        with self.lock:
            if self.turn == turn:
                self._clock_began = time.monotonic()
        session.run(1)

    def _call_time(self, on_page: float) -> None:
        """End the game if the player to move has run out of time, without waiting for a move."""
        seconds = self.seconds_on_this_move(on_page)
        if not self.clocks or seconds is None or len(self._session.moves) > len(self.record.moves):
            return
        allowed = self.clocks[self.state.to_move - 1] + (self.limit.seconds or 0)
        if seconds > allowed + (_OVERTIME_SECONDS if self.phase == "thinking" else 0):
            self._session.call_time()
            self._advance()

    def _go_back(self, session: Session[Any]) -> None:
        self._session = session
        self._show_position()
        self.last_rewind = self.turn

    def _advance(self) -> None:
        self._show_position()
        self.resume()

    def _start(
        self, work: Callable[[], None], then: Callable[[], None], paced: bool = True
    ) -> None:
        self.stop()
        kind = _jobs.ThreadedJob if _jobs.HAS_THREADS else _jobs.Job
        due = time.monotonic() + PACE_SECONDS * paced
        job = kind(partial(self._context.copy().run, work), partial(self._deliver, then), due)
        previous, self._job, self.is_busy = self._job, job, True
        job.start(previous, self._is_watched)

    def _deliver(self, then: Callable[[], None], job: _jobs.Job) -> None:
        with self.lock:
            if job.abandoned.is_set():
                return
            self.is_busy = False
            if job.error is None:
                then()
            else:
                self._fail(job.error)

    def _fail(self, error: BaseException) -> None:
        self.error = "".join(traceback.format_exception(type(error), error, users_traceback(error)))
        if (position := str(self.state).rstrip()) not in self.error:
            self.error += f"\nThe position was:\n{position}\n"
        if has_own_rules(self.state):
            self.error += f"\nstate = {self.state!r}"
        self.notice, self._is_paused = "", True


def _ply_to_undo(record: Record[Any], people: set[int]) -> int | None:
    """Return the ply of a person's last move or concession, or between bots of the last move."""
    *earlier, final = record.states()
    if record.reason in ("resignation", "forfeit") and final.to_move in people:
        return len(earlier)
    plies = (ply for ply, state in enumerate(earlier) if state.to_move in people or not people)
    return max(plies, default=None)


def _with_people(bots: Seating) -> Any:
    if isinstance(bots, Mapping):
        return {name: _PERSON if bot is None else bot for name, bot in bots.items()}
    return [_PERSON if bot is None else bot for bot in checked_list("bots", bots, "bots", MAX_BOTS)]
