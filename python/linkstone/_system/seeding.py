"""Seeds a bot's random numbers, without importing numpy for the many bots that never use it."""

from __future__ import annotations

import importlib
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

NUMPY_RANDOM = "numpy.random"
# A bot loads under this seed, so that a script and a notebook, which runs once, build one bot.
LOADING_SEED = 0


def seed_generators(seed: int) -> None:
    """Seed `random` now, and `numpy.random` now or whenever it is imported."""
    random.seed(seed)
    _forget_pending_seed()
    if NUMPY_RANDOM in sys.modules:
        sys.modules[NUMPY_RANDOM].seed(seed % 2**32)
    else:
        sys.meta_path.insert(0, _SeedOnImport(seed % 2**32))


@contextmanager
def seeded_generators(seed: int) -> Iterator[None]:
    """Seed both generators for the block, and then let them go on as if it had not run."""
    saved, finders = random.getstate(), _forget_pending_seed()
    numpy_random = sys.modules.get(NUMPY_RANDOM)
    saved_numpy = numpy_random.get_state() if numpy_random else None
    seed_generators(seed)
    try:
        yield
    finally:
        random.setstate(saved)
        _forget_pending_seed()
        if numpy_random:
            numpy_random.set_state(saved_numpy)
        elif imported := sys.modules.get(NUMPY_RANDOM):  # By the block itself.
            imported.seed(finders[0].seed if finders else None)
        else:
            sys.meta_path[:0] = finders


def _forget_pending_seed() -> list[_SeedOnImport]:
    finders = [finder for finder in sys.meta_path if isinstance(finder, _SeedOnImport)]
    for finder in finders:
        sys.meta_path.remove(finder)
    return finders


def generator_name(value: object) -> str | None:
    """Recognise the generator behind `from random import choice`, which each game must seed."""
    names = (name for name in ("random", NUMPY_RANDOM) if name in sys.modules)
    return next((name for name in names if value is generator_of(name)), None)


def generator_of(module: str) -> object:
    """Return the generator that the functions of `random` or `numpy.random` share."""
    return importlib.import_module(module).random.__self__


class _SeedOnImport:
    def __init__(self, seed: int) -> None:
        self.seed = seed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == NUMPY_RANDOM else None
        if spec and spec.origin:
            seed = self.seed

            class Loader(SourceFileLoader):
                def exec_module(self, module: ModuleType) -> None:
                    super().exec_module(module)
                    module.seed(seed)

            spec.loader = Loader(name, spec.origin)
        return spec
