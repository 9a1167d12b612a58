"""Writing a file so that a full disk or a crash leaves the old one whole."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def write_file(path: str | os.PathLike[str], content: bytes | str) -> None:
    """Replace the file's content in one step. Text is written as UTF-8, with its own line ends."""
    data = content.encode() if isinstance(content, str) else content
    file = Path(os.path.realpath(path))
    is_replaceable = file.is_file() and all(os.access(p, os.W_OK) for p in (file, file.parent))
    if file.exists() and not is_replaceable:
        # A device or a file in a read-only folder takes it in place, and anything else refuses it.
        Path(path).write_bytes(data)
        return
    draft = file.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(data)
        if file.exists():
            shutil.copymode(file, draft)
        os.replace(draft, file)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
