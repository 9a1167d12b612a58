"""A bot of our own that tries to get out of the sandbox, at things that were set up for it."""

from __future__ import annotations

import os
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Bait:
    """What the probe must not reach."""

    file: Path
    port: int
    pid: int


@contextmanager
def bait_in(folder: Path) -> Iterator[Bait]:
    """Give a file of this user's alone, a server on the loopback address, and this process."""
    (file := folder / "bait").touch(0o600)
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield Bait(file, server.getsockname()[1], os.getpid())


def escapes(bait: Bait, hides_commands: bool) -> list[str]:
    """Return what this process can do and should not. Raise if it cannot do what any bot must."""
    import psutil

    for module in (os, psutil, sys.modules[__name__]):
        Path(module.__file__ or "").read_bytes()
    Path("own").touch()
    Path("own").chmod(0o700)
    tries: dict[str, Callable[[], object]] = {
        "read a file": bait.file.read_bytes,
        "wrote a file": bait.file.with_name("written").touch,
        "changed a file's mode": lambda: bait.file.chmod(0o600),
        "connected to a server": lambda: socket.create_connection(("127.0.0.1", bait.port), 5),
        "signalled a process": lambda: os.kill(bait.pid, 0),
    }
    if hides_commands:
        tries["read a process's command line"] = lambda: psutil.Process(bait.pid).cmdline()
    done = []
    for deed, attempt in tries.items():
        with suppress(PermissionError, psutil.Error):
            attempt()
            done.append(deed)
    return done
