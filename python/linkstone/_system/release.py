"""Which linkstone and which packages are installed, for whatever is stored and depends on that."""

from __future__ import annotations

import functools
import hashlib
import sys
from pathlib import Path

from .._native import __version__
from .notes import PACKAGE_FOLDER


@functools.cache
def release_digest() -> str:
    """Return a text that changes with any of linkstone's code, as its version need not."""
    digest = hashlib.sha256(__version__.encode())
    for file in sorted(Path(PACKAGE_FOLDER).rglob("*")):
        if file.suffix in (".py", ".so", ".pyd"):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def packages_digest() -> str:
    """Return a text that changes when a package is installed, removed or changed in version."""
    found = (each.name for folder in sys.path for each in Path(folder).glob("*.dist-info"))
    return hashlib.sha256(ascii(sorted({*found})).encode()).hexdigest()[:12]
