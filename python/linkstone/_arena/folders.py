"""The folders that a bot has for one game."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class SeatFolders:
    """They lie side by side, in a folder that goes with the game.

    Attributes:
        own: Its files, and its working directory.
        adapter: The files of its adapter, if it has one.
        tests: The teacher's tests, in a job that runs them.
        used: Where the engine leaves a file for each of its parts that the bot calls.
        temporary: A confined bot's home and temporary folder.
        shared_memory: What it sees as /dev/shm.
    """

    def __init__(self, own: Path) -> None:
        self.own = own
        self.adapter, self.used = Path(f"{own}-adapter"), Path(f"{own}-used")
        self.tests = Path(f"{own}-tests")
        self.temporary, self.shared_memory = f"{own}-temp", f"{own}-shm"
        self.writable = (*map(str, (own, self.adapter, self.tests, self.used)), self.temporary)


@contextmanager
def game_folder(scratch: Path) -> Iterator[Path]:
    """Give a new folder, for the folders of a game's bots."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        yield folder
    finally:
        remove(folder)


def remove(path: str | Path) -> None:
    """Remove a file or folder, however a bot has locked or nested it."""
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if sys.platform != "win32" and os.path.lexists(path):
        # Among a folder's contents, `chmod -R` follows no link.
        unlock = [] if os.path.islink(path) else [["chmod", "-R", "u+rwx", path]]
        for command in [*unlock, ["rm", "-rf", path]]:
            with suppress(OSError):
                subprocess.run(command, stderr=subprocess.DEVNULL)
