"""Which files count as part of a submission, how many there may be, and where they are kept."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import unicodedata
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath

from .._errors import InputError

MAX_FILES = 2000
MAX_MEGABYTES = 100
PYTHON, NOTEBOOK = ".py", ".ipynb"
ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")
# A corrected write-up is no change to the bot.
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx")
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")

_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")


class SubmissionError(InputError):
    """A submission cannot be run. The message is for its author."""


class FileStore:
    """Files on disk under the hashes of their contents, so that a class takes no memory.

    Without a `folder` it makes a temporary one, which goes with `close` or with this object.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path(tempfile.mkdtemp(prefix="linkstone-"))
        self.size = 0  # Of what this object has added.
        self._remove = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        if folder:
            self._remove.detach()

    def close(self) -> None:
        """Remove a temporary folder."""
        self._remove()

    def add(self, pieces: Iterable[bytes]) -> Path:
        """Keep a file's content, and return where it is."""
        draft, digest, size = self.folder / os.urandom(8).hex(), hashlib.sha256(), 0
        try:
            with open(draft, "wb") as file:
                for piece in pieces:
                    digest.update(piece)
                    size += file.write(piece)
            if not (path := self.folder / digest.hexdigest()).exists():
                os.replace(draft, path)
                self.size += size
        finally:
            draft.unlink(missing_ok=True)
        return path


def write_files(folder: Path, files: Mapping[str, Path | bytes]) -> None:
    """Lay files out in a new folder."""
    folder.mkdir()
    for name, content in files.items():
        path = folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            shutil.copyfile(content, path)
        path.chmod(0o700)  # It may be a program that the bot runs.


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
    name = os.fspath(name).lower()
    return ".tar.gz" if name.endswith(".tar.gz") else os.path.splitext(name)[1]


def stem(name: str) -> str:
    """Return a file's name without its folders and its extension."""
    return os.path.basename(name)[: -len(suffix(name)) or None]


def is_code(name: str) -> bool:
    """Tell whether a file is Python or a notebook."""
    return suffix(name) in (PYTHON, NOTEBOOK)


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder is hidden, or was made by a tool."""
    return name.startswith(".") or name in _CLUTTER


def listed(names: Iterable[str], most: int = 5, last: str = "and") -> str:
    """Return some names as a sentence has them."""
    names = list(names)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
