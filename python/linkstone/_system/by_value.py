"""Pickles of users' code, for a process that has not run it."""

from __future__ import annotations

import functools
import io
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import cloudpickle

from .fingerprint import CACHED_FUNCTION, Fingerprint
from .seeding import generator_name, generator_of

_registry_lock = threading.RLock()  # Cloudpickle has one registry for all threads.


def pickle_for_bot(value: object) -> bytes:
    """Return a pickle that a bot's process can read without the user's own modules."""
    fingerprint = Fingerprint()
    fingerprint.of(value)
    return dumps_by_value(value, fingerprint.modules)


def dumps_by_value(value: object, own_modules: set[ModuleType]) -> bytes:
    """Pickle the user's own code by value, since a worker elsewhere could not import it."""
    try:
        with _registry_lock, ExitStack() as restore:
            registered = cloudpickle.list_registry_pickle_by_value()
            for module in own_modules:
                if module.__name__ not in registered and sys.modules.get(module.__name__) is module:
                    cloudpickle.register_pickle_by_value(module)
                    restore.callback(cloudpickle.unregister_pickle_by_value, module)
            return Pickler.dumps(value)
    except Exception:
        # Something in such a module has no pickle. On this machine, importing it will do.
        return Pickler.dumps(value)


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Cloudpickle, which would send a cached function by name and a shared generator by value."""

    @classmethod
    def dumps(cls, value: object) -> bytes:
        """Return a value's pickle."""
        with io.BytesIO() as file:
            cls(file).dump(value)
            return file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        """Say how to make a value again."""
        if isinstance(value, CACHED_FUNCTION):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if name := generator_name(value):
            return generator_of, (name,)
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
