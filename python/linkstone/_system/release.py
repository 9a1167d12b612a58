"""Which linkstone this is, for whatever is stored and depends on that."""

from __future__ import annotations

import functools
import hashlib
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
