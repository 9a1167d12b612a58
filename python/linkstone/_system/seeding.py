"""Seeds a bot's random numbers, without importing numpy for the many bots that never use it."""

from __future__ import annotations

import importlib
import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

NUMPY_RANDOM = "numpy.random"
# A bot loads under this seed, so that a script and a notebook, which runs once, build one bot.
LOADING_SEED = 0


def seed_generators(seed: int) -> None:
    """Seed `random` now, and `numpy.random` now or whenever it is imported."""
    random.seed(seed)
    if NUMPY_RANDOM in sys.modules:
        sys.modules[NUMPY_RANDOM].seed(seed % 2**32)
    else:
        sys.meta_path.insert(0, _SeedOnImport(seed % 2**32))


def generator_name(value: object) -> str | None:
    """Recognise the generator behind `from random import choice`, which each game must seed."""
    names = (name for name in ("random", NUMPY_RANDOM) if name in sys.modules)
    return next((name for name in names if value is generator_of(name)), None)


def generator_of(module: str) -> object:
    """Return the generator that the functions of `random` or `numpy.random` share."""
    return importlib.import_module(module).random.__self__


class _SeedOnImport:
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == NUMPY_RANDOM else None
        if spec and spec.origin:
            seed = self._seed

            class Loader(SourceFileLoader):
                def exec_module(self, module: ModuleType) -> None:
                    super().exec_module(module)
                    module.seed(seed)

            spec.loader = Loader(name, spec.origin)
        return spec
