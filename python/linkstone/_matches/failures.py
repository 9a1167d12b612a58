"""A bot's exception, carried from a worker to the process that started the match."""

from __future__ import annotations

import pickle
import traceback
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from .._system.notes import users_traceback


class WorkerTraceback(Exception):
    """Shows where an error was raised, as the cause of its copy: a traceback has no pickle."""


class Failure(NamedTuple):
    """Pickles of an error, the most faithful first, with its message and its traceback as text."""

    pickles: list[bytes]
    message: str
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        """Pack an error, whatever it holds."""
        import cloudpickle

        notes = {"__notes__": error.__notes__} if hasattr(error, "__notes__") else {}
        forms: list[object] = [error, _Parts(type(error), error.args, vars(error))]
        forms += [_Parts(kind, (str(error),), notes) for kind in type(error).__mro__]
        pickles = []
        for form in forms:
            with suppress(Exception):
                pickles.append(cloudpickle.dumps(form))
        frames = users_traceback(error)
        text = "".join(traceback.format_exception(type(error), error, frames))
        return cls(pickles, str(error), text)

    def raise_here(self) -> NoReturn:
        """Raise the first copy that says the same, which is of a base class at worst."""
        error: BaseException = RuntimeError(self.message)
        for pickled in self.pickles:
            with suppress(Exception):
                if str(copy := pickle.loads(pickled)) == self.message:
                    error = copy
                    break
        raise error from WorkerTraceback(f"in a worker's process\n{self.traceback.rstrip()}")


class _Parts:
    """Unpickles as an exception whose `__init__` is not called: it may want other arguments."""

    def __init__(self, kind: type, args: tuple[Any, ...], members: dict[str, Any]) -> None:
        self._parts = kind, args, members

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, self._parts


def _assemble(kind: type[BaseException], args: tuple[Any, ...], members: dict[str, Any]) -> object:
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(members)
    return error
