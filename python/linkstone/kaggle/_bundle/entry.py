"""What a bundle's main.py calls on Kaggle."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..._bots.sources import is_built_in
from .. import to_agent
from .._rules import Episode


def bundled_agent(
    folder: str, bot: str, is_kaggle_agent: bool, import_root: str | None
) -> Callable[[Any, Any], int]:
    """Return the agent of an unpacked bundle. `bot` is a built-in name or a path in `folder`."""
    if is_built_in(bot):
        return to_agent(bot)
    file = Path(folder, bot)
    play: Callable[[Any, Any], int] | None = None

    def agent(obs: Any, config: Any) -> int:
        nonlocal play
        config["__raw_path__"] = str(file)
        with beside(file, None if import_root is None else Path(folder, import_root)):
            # Not before the first move: Kaggle undoes the last change to `sys.path` after loading.
            play = play or (Episode(file) if is_kaggle_agent else to_agent(file))
            return play(obs, config)

    return agent


@contextmanager
def beside(file: Path, import_root: Path | None) -> Iterator[None]:
    """Work in a bot's folder, as in a tournament, so that it finds its data and its packages."""
    before = os.getcwd()
    if import_root and str(import_root) not in sys.path:
        sys.path.append(str(import_root))
    os.chdir(file.parent)
    try:
        yield
    finally:
        os.chdir(before)
