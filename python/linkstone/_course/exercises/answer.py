"""A student's answer: calling it, reading what it returns, and saying what is wrong with it."""

from __future__ import annotations

import math
import numbers
import operator
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NoReturn

from ..._display.picture import show
from ...checks._check import Check, Drawing, failure
from ...checks._guard import MAX_LINES, call, described, one_line, signature_fault

_MOST_ITEMS = 100


class WrongAnswerError(BaseException):
    """Ends a check at the first fault, even from inside an answer's `except Exception`."""

    def __init__(self, check: Check) -> None:
        self.check = check


def require(check: Check) -> None:
    """Fail the exercise if one of the checks of searches failed."""
    if not check:
        raise WrongAnswerError(check)


def listed(moves: Iterable[object], conjunction: str = "and") -> str:
    """Return "1, 4 and 5"."""
    *others, last = map(str, moves)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


class Answer:
    """Calls a student's function. A failure shows the position of the latest call."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.function = function
        self.subject = f"Your {name}" if name[0].isupper() else f"Your {name}()"
        self.shown: Any = None

    def ask(self, **arguments: Any) -> Any:
        """Return what the function returns. The arguments go by position, not by name."""
        self.shown = arguments.get("state", self.shown)
        return self.run(self.function, arguments)

    def run(
        self, function: Callable[..., Any], arguments: Mapping[str, Any], lines: int = MAX_LINES
    ) -> Any:
        """Call any part of the answer, and fail the exercise if it raises or does not end."""
        if fault := signature_fault(function, *arguments, subject=self.subject):
            raise WrongAnswerError(failure(fault))
        outcome = call(function, *arguments.values(), lines=lines, subject=self.subject)
        if isinstance(outcome.raised, WrongAnswerError):
            raise outcome.raised
        if isinstance(outcome.raised, NotImplementedError):
            *_, (frame, _) = traceback.walk_tb(outcome.raised.__traceback__)
            unwritten = one_line(frame.f_code.co_name, 40)
            raise WrongAnswerError(failure(f"Your {unwritten}() is not written yet."))
        if outcome.error:
            raise WrongAnswerError(failure(outcome.error, board=self._drawing(None)))
        if isinstance(outcome.answer, Iterator):  # A generator's code runs only when it is read.
            return self.run(lambda: _first_items(outcome.answer), {}, lines)
        return outcome.answer

    def fail(self, words: str, marks: Mapping[Any, object] | None = None) -> NoReturn:
        """Fail the exercise, with words that follow "Your function", and marks on the moves."""
        raise WrongAnswerError(failure(f"{self.subject} {words}.", board=self._drawing(marks)))

    def _drawing(self, marks: Mapping[Any, object] | None) -> Drawing | None:
        if self.shown is None:
            return None
        return Drawing(show(self.shown, marks or None).svg, str(self.shown))

    def integer(self, found: Any, wanted: str) -> int:
        """Return a whole number of any type, such as numpy's."""
        if isinstance(found, bool) or not isinstance(found, numbers.Integral):
            self.fail(f"must return {wanted}, but returned {described(found)}")
        return operator.index(found)

    def number(self, found: Any) -> float:
        """Return a number of any type."""
        if isinstance(found, bool) or not isinstance(found, numbers.Real):
            self.fail(f"must return a number, but returned {described(found)}")
        if found != found:
            self.fail("must return a number, but returned NaN")
        try:
            return float(found)
        except OverflowError:
            return -math.inf if found < 0 else math.inf

    def move(self, found: Any, when: str = "") -> int:
        """Return a move that is legal in the position of the latest call."""
        move = self.integer(found, f"a move {when}".strip())
        if move not in self.shown.legal_moves():
            self.fail(
                f"returned {described(move)}, which is not a legal move here, {when}".strip(", ")
            )
        return move

    def integers(self, found: Any, wanted: str) -> list[int]:
        """Return the items of a list, a tuple, a set, a range or an array."""
        is_collection = isinstance(found, Collection) and getattr(found, "ndim", 1) == 1
        if not is_collection or isinstance(found, str | Mapping):
            self.fail(f"must return a list of {wanted}, but returned {described(found)}")
        items = _first_items(found)
        for item in items:
            if isinstance(item, bool) or not isinstance(item, numbers.Integral):
                self.fail(f"must return a list of {wanted}, but its list holds {described(item)}")
        return list(map(operator.index, items))


def _first_items(items: Iterable[Any]) -> list[Any]:
    return [item for _, item in zip(range(_MOST_ITEMS), items, strict=False)]
