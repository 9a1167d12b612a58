"""Ids by which `gymnasium.make` finds an environment's game and opponent again."""

from __future__ import annotations

import functools
import hashlib
import uuid
import weakref
from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

Maker = Callable[..., Any]

GENERAL_ID = "linkstone/Game-v0"

# The registry never forgets, and an opponent may hold a network or a process.
_makers: weakref.WeakValueDictionary[str, Maker] = weakref.WeakValueDictionary()
_lapsed: list[str] = []


def register(maker: Maker, nondeterministic: bool, settings: str | None) -> str:
    """Return an id for `maker`. It lasts as long as that does, or with `settings` for good.

    `settings` must describe the environment fully: equal texts share an id.
    """
    while _lapsed:  # Not as they lapse, when Gymnasium may be going through its registry.
        gymnasium.registry.pop(_lapsed.pop(), None)
    digits = uuid.uuid4().hex if settings is None else hashlib.sha256(settings.encode()).hexdigest()
    name = f"linkstone/Game-{digits[:12]}-v0"
    if settings is None:
        _makers[name] = maker
        weakref.finalize(maker, _lapsed.append, name)
        maker = _WeakMaker(_make, name)
    gymnasium.registry[name] = EnvSpec(name, maker, nondeterministic=nondeterministic)
    return name


class _WeakMaker(functools.partial[Any]):
    """Takes its maker along to a worker that is spawned, whose registry knows nothing of it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (_maker_of(*self.args),)

    def __deepcopy__(self, memo: object) -> _WeakMaker:
        return self  # Gymnasium copies every spec that it is given.


def _maker_of(name: str) -> Maker:
    if (maker := _makers.get(name)) is None:
        raise gymnasium.error.NameNotFound(
            f"the id {name} lapsed with its environment: keep env.spec, and give that to make"
        )
    return maker


def _make(name: str, /, **settings: Any) -> Any:
    maker = _maker_of(name)
    env = maker(**settings)
    env._maker = maker  # Its `spec` will have this id too.
    return env
