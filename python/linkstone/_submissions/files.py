"""Which files count as part of a submission, and how many there may be."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePath

from .._bots.files import MAX_MEGABYTES

MAX_FILES = 2000
NOTEBOOK, ZIP = ".ipynb", ".zip"
# A corrected write-up is no change to the bot.
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx")
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")

_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")


class SubmissionError(Exception):
    """A submission cannot be run. The message is for its author."""


def check_size(files: int, size: int) -> None:
    """Refuse a submission of so many files and bytes, if it is past the limits."""
    if files > MAX_FILES or size > MAX_MEGABYTES << 20:
        raise SubmissionError(
            f"it is too large: a bot may have {MAX_FILES:,} files and {MAX_MEGABYTES} MB"
        )


def legible(name: str) -> str:
    """Return a file's name as the same valid text on every system: macOS decomposes accents."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def suffix(name: str | PurePath) -> str:
    """Return a file's extension in lower case."""
    return os.path.splitext(name)[1].lower()


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder is hidden, or was made by a tool."""
    return name.startswith(".") or name in _CLUTTER


def is_python(path: Path) -> bool:
    """Tell whether this is a Python file."""
    return suffix(path) == ".py" and path.is_file()


def is_readable_folder(path: Path) -> bool:
    """Tell whether this is a folder that can be listed and entered."""
    return os.access(path, os.R_OK | os.X_OK) and path.is_dir()


def entries(folder: Path, out: Path | None = None) -> list[Path]:
    """Return what a folder holds, but for clutter and the results in `out`."""
    paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    results = out and os.path.realpath(out)
    return [path for path in paths if not results or os.path.realpath(path) != results]


def walk(path: Path, out: Path | None = None, *, documents: bool = False) -> Iterator[Path]:
    """Yield the files at or under `path` that a bot could need, and on request its documents."""
    if os.path.isfile(path):
        if documents or suffix(path) not in (*DOCUMENTS, NOTEBOOK):
            yield path
    elif is_readable_folder(path) and not any((path / x).exists() for x in ENVIRONMENT_MARKERS):
        for entry in entries(path, out):
            if not (entry.is_symlink() and entry.is_dir()):
                yield from walk(entry, out, documents=documents)
