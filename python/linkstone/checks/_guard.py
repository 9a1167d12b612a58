"""Calling a student's function: seeded, silent, and stopped if it does not end."""

from __future__ import annotations

import contextlib
import dis
import functools
import inspect
import io
import linecache
import os
import reprlib
import sys
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .._display.markup import legible, shorten
from .._errors import InputTypeError
from .._system.seeding import seeded_generators
from ._trees import TreeState

# Work is counted in lines, so that a verdict is the same on a slow machine as on a fast one.
# The seconds are for a loop that sleeps.
MAX_LINES = 1_000_000
MAX_NESTED_CALLS = 300
MAX_SECONDS = 60

_LIBRARIES = (
    "<frozen",
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


class Outcome(NamedTuple):
    """What a call returned, or else a sentence on why it did not."""

    answer: Any = None
    error: str | None = None
    is_endless: bool = False
    raised: BaseException | None = None

    @property
    def lacks(self) -> str:
        """The member that the call wanted of a check's state, which has none of that name."""
        return _member_wanted(self.raised)


class _Stopped(BaseException):
    """Not an `Exception`, so that the search's own `except Exception` lets it through."""


class _Retrace:
    """Turns tracing on again, so that a bare `except:` gains nothing by catching `_Stopped`.

    When a trace function raises, Python turns tracing off and then drops the frame's `f_trace`.
    This object is put there, and so it is finalised at just that moment.
    """

    def __init__(self, frame: FrameType, on_line: Any) -> None:
        self.frame, self.on_line, self.on_call = frame, on_line, sys.gettrace()

    def __del__(self) -> None:
        self.frame.f_trace = self.on_line
        sys.settrace(self.on_call)


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def require_function(name: str, value: object) -> None:
    """Raise a `TypeError` unless `value` can be called."""
    if not callable(value):
        raise InputTypeError(f"{name} must be a function, not {reprlib.repr(value)}")


def signature_fault(
    search: Callable[..., Any], *parameters: str, subject: str = "Your search"
) -> str | None:
    """Return a sentence if the search cannot be called with these arguments."""
    try:
        signature = inspect.signature(search, follow_wrapped=False)
    except (TypeError, ValueError):
        return None
    try:
        signature.bind(*parameters)
    except TypeError:
        return (
            f"{subject} must take ({', '.join(parameters)}), with a default for any other "
            f"parameter, but it takes ({', '.join(signature.parameters)})."
        )
    return None


@contextlib.contextmanager
def seeded_and_silent() -> Iterator[None]:
    """Seed the global generators and drop what is printed; then put everything back."""
    with seeded_generators(0), contextlib.redirect_stdout(_Discard()):
        yield


def call(
    search: Callable[..., Any],
    *arguments: object,
    lines: int = MAX_LINES,
    subject: str = "Your search",
) -> Outcome:
    """Call the search, and let it run at most so many lines of its own.

    A trace function does the counting: unlike a signal or a thread, it works on every platform.
    """
    home = getattr(getattr(search, "__code__", None), "co_filename", None)
    deadline, nested, now = time.monotonic() + MAX_SECONDS, 0, time.monotonic

    stopped: str | None = None  # The sentence on why, and where.
    places: set[tuple[CodeType, int]] = set()  # Those that it has reached since.

    def is_theirs(file: str) -> bool:
        return file == home or not file.startswith(_LIBRARIES)

    def stop(frame: FrameType, deed: str, at: FrameType | None) -> None:
        nonlocal stopped, lines
        place = frame.f_code, frame.f_lasti
        is_cleaning_up = stopped and place not in places  # A `finally` may run, but no loop.
        places.add(place)
        if is_cleaning_up:
            return
        where = _their_line(reversed(list(traceback.walk_stack(at))), is_theirs)
        stopped, lines = stopped or f"{subject} {deed}, and was stopped{where}.", 0
        frame.f_trace = _Retrace(frame, on_line)  # type: ignore[assignment]
        raise _Stopped

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal nested
        if not is_theirs(frame.f_code.co_filename):
            return None
        nested += 1
        if nested > MAX_NESTED_CALLS:
            # This call has not begun, and the line that made it says more.
            stop(frame, "calls itself without end", frame.f_back)
        if _jumps_to_itself(frame.f_code):
            frame.f_trace_opcodes = True
        return on_line

    def on_line(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines, nested
        if event == "return":
            nested -= 1
        lines -= 1
        if (lines < 0 or now() > deadline) and event in ("line", "opcode"):
            stop(frame, "does not finish", frame)
        return on_line

    previous = sys.gettrace()
    try:
        sys.settrace(on_call)
        try:
            outcome = Outcome(search(*arguments))
        finally:
            sys.settrace(previous)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        where = _their_line(traceback.walk_tb(error.__traceback__), is_theirs)
        outcome = Outcome(error=f"{subject} {_deed(error)}{where}.", raised=error)
    return Outcome(error=stopped, is_endless=True) if stopped else outcome


@functools.lru_cache(maxsize=256)
def _jumps_to_itself(code: CodeType) -> bool:
    """Find `while True: pass`, a loop of one instruction in which Python reports no new line."""
    return any("JUMP" in op.opname and op.argval == op.offset for op in dis.get_instructions(code))


def _member_wanted(error: BaseException | None) -> str:
    if isinstance(error, AttributeError) and type(error.obj) is TreeState:
        return str(error.name)
    return ""


def _deed(error: BaseException) -> str:
    if member := _member_wanted(error):
        return f"uses state.{one_line(member, 40)}, which the check's games do not have,"
    said = traceback.format_exception_only(error)[-1].partition(": ")[2]
    return f"raised {type(error).__name__}" + (f" ({one_line(said, 160)})" if said.strip() else "")


def _their_line(stack: Iterable[tuple[FrameType, int]], is_theirs: Callable[[str], bool]) -> str:
    steps = [(frame.f_code, line) for frame, line in stack if is_theirs(frame.f_code.co_filename)]
    if not steps:
        return ""
    code, number = steps[-1]
    source = one_line(linecache.getline(code.co_filename, number or 0), 100)
    inside = f", in {code.co_name}" if code.co_name.isidentifier() else ""
    return f" at line {number}{inside}" + (f": `{source}`" if source else "")


def one_line(words: str, length: int) -> str:
    """Return a student's text as one short line."""
    return shorten(legible(" ".join(words.split())), length)


def described(answer: object) -> str:
    """Return a few words for something that a search should not have returned."""
    if answer is None:
        return "None (is a `return` missing?)"
    if isinstance(answer, TreeState):
        return "a state"
    if isinstance(answer, int | float | str):
        return one_line(reprlib.repr(answer), 40)
    kind = one_line(type(answer).__name__, 40)
    return f"{'an' if kind[:1].lower() in 'aeiou' else 'a'} {kind}"
