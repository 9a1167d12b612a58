"""Recognising, in a later run, a bot that is a Python object."""

from __future__ import annotations

import copyreg
import functools
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

from .._native import PuctBot
from .seeding import generator_name

_INSTALLED = (sysconfig.get_path("stdlib"), str(Path(__file__).absolute().parents[1]) + os.sep)
CACHED_FUNCTION = type(functools.cache(len))
_PLAIN = (type(None), type(...), bool, int, float, complex, str)
# What Python adds to a class that says nothing about its behaviour.
_BOOKKEEPING = (
    "__dict__",
    "__weakref__",
    "__firstlineno__",
    "__slotnames__",
    "__static_attributes__",
    "_abc_impl",
)


class Fingerprint:
    """Hashes what decides how an object behaves.

    A pickle will not do: it holds the name of a notebook's cell, which differs in every kernel,
    and of an imported function only the name, which stays the same when the code changes.
    """

    def __init__(self) -> None:
        self.modules: set[ModuleType] = set()  # The user's own, among those that were met.
        self._known: dict[int, tuple[object, bytes]] = {}

    def of(self, value: Any) -> bytes:
        """Return the hash of the value and of all that it uses."""
        if type(value) in _PLAIN:
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).digest()
        if id(value) not in self._known:
            self._known[id(value)] = value, b"cycle"  # Held, so that its id is not used again.
            parts = [self.of(part) for part in self._parts(value)]
            if isinstance(value, set | frozenset):
                parts.sort()
            name = type(value).__name__.encode()
            self._known[id(value)] = value, hashlib.sha256(name + b"".join(parts)).digest()
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterator[object]:
        if type(value) in (list, tuple, set, frozenset):
            yield from value
        elif type(value) is dict:
            yield from value.items()
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if self._is_own(value.__name__):
                yield {name: item for name, item in vars(value).items() if name[:2] != "__"}
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, type):
            yield value.__qualname__
            if self._is_own(value.__module__):
                yield value.__bases__
                yield {name: item for name, item in vars(value).items() if name not in _BOOKKEEPING}
        elif isinstance(value, property):
            yield value.fget
        elif isinstance(value, staticmethod | classmethod | CACHED_FUNCTION):
            yield value.__wrapped__
        elif isinstance(value, PuctBot):  # Logs hold its digest from before it had unset options.
            restore, (version, (settings, draws)) = cast(Any, value).__reduce__()
            given = {name: item for name, item in settings.items() if item is not None}
            yield from (restore, (version, (given, draws)))
        elif name := generator_name(value):
            yield name
        else:
            yield from _reduced(value)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield function.__qualname__
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:  # Not assigned yet.
                yield None
        if self._is_own(function.__globals__.get("__name__")):
            yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
            for name in names_in(function.__code__):
                if name in function.__globals__ and name[:2] != "__":
                    yield function.__globals__[name]

    def _is_own(self, name: str | None) -> bool:
        """Tell the user's code, which may change between runs, from what is installed."""
        module = sys.modules.get(name or "")
        if module is None or name == "__main__":
            return name != "linkstone"
        file = getattr(module, "__file__", None) or ""
        packaged = {"site-packages", "dist-packages"} & {*Path(file).parts}
        if not file.endswith(".py") or file.startswith(_INSTALLED) or packaged:
            return False
        self.modules.add(module)
        return True


def names_in(code: CodeType) -> Iterator[str]:
    """Yield the globals and attributes that some code uses, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _reduced(value: Any) -> list[object]:
    """Return the pieces from which pickle would make an object again."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        pieces = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        return []  # If it matters, pickling will complain.
    if isinstance(pieces, str):
        return [pieces]
    return [list(piece) if isinstance(piece, Iterator) else piece for piece in pieces]
