"""The files of a zip or a folder, listed before any of them is written anywhere."""

from __future__ import annotations

import functools
import io
import os
import re
import stat
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from .files import ENVIRONMENT_MARKERS, SubmissionError, is_clutter, legible

MAX_PATH_PARTS = 32
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

_INDEX_BYTES_PER_ENTRY = 200
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Bits of a member's flags.
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.I)


class Member(NamedTuple):
    """A file in a zip or a folder. Its `parts` are as they came, and may lead anywhere."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    def moved(self, *parts: str) -> Member:
        """Return the same file under another path."""
        return self._replace(parts=parts)


@contextmanager
def zip_members(path: Path, max_entries: int) -> Iterator[list[Member]]:
    """Give a zip's files, without its links. One with too many entries is refused unread."""
    too_many = SubmissionError(f"it lists too many files: the limit is {max_entries:,}")

    class BoundedReader(io.BufferedReader):
        # zipfile takes the whole index in one read, and would need minutes to parse a vast one.
        def read(self, size: int | None = -1, /) -> bytes:
            if size and size > max(max_entries * _INDEX_BYTES_PER_ENTRY, 1 << 20):
                raise too_many
            return super().read(size)

    with BoundedReader(io.FileIO(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
        except ZIP_ERRORS:
            raise SubmissionError("it is damaged, or is no zip file") from None
        if len(archive.filelist) > max_entries:
            raise too_many
        yield [
            Member(parts, info.file_size, functools.partial(_open, archive, info))
            for info in archive.filelist
            if (parts := _parts(info)) and parts[-1] and not stat.S_ISLNK(info.external_attr >> 16)
        ]


def _parts(info: zipfile.ZipInfo) -> tuple[str, ...]:
    """Split a member's path. An absolute one starts with "", and a folder's ends with it."""
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part != ".")


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise zipfile.BadZipFile("it needs a password")
    # With other methods zipfile inflates a block whole, whatever size the member declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is compressed by another method than the usual Deflate")
    return archive.open(info)


def members_at(path: Path, out: Path | None = None) -> Iterator[Member]:
    """Yield a file, or a folder's files without its links, with paths that start at its name."""
    waiting: list[tuple[Path, tuple[str, ...]]] = [(path, (legible(path.name),))]
    results = out and os.path.realpath(out)
    while waiting:
        path, parts = waiting.pop()
        try:
            if path.is_file():
                yield Member(parts, path.stat().st_size, functools.partial(io.FileIO, path))
            elif path.is_dir() and os.path.realpath(path) != results:
                inside = sorted(path.iterdir(), reverse=True)
                if not any(entry.name in ENVIRONMENT_MARKERS for entry in inside):
                    kept = (e for e in inside if not (is_clutter(e.name) or e.is_symlink()))
                    waiting += [(entry, (*parts, legible(entry.name))) for entry in kept]
        except OSError:  # Opening it raises again, once it is known whose file it is.
            yield Member((*parts, "?"), 0, functools.partial(io.FileIO, path))


def leads_outside(parts: tuple[str, ...]) -> bool:
    """Tell whether a path is absolute or climbs."""
    return not parts[0] or ".." in parts or bool(re.fullmatch("[A-Za-z]:", parts[0]))


def without_clutter(members: Iterable[Member]) -> list[Member]:
    """Drop hidden files and virtual environments. Paths that lead outside stay, to be refused."""
    members = list(members)
    environments = {
        member.parts[:depth]
        for member in members
        for depth, part in enumerate(member.parts[:MAX_PATH_PARTS])
        if depth and part in ENVIRONMENT_MARKERS
    }
    depths = {len(environment) for environment in environments}

    def is_wanted(parts: tuple[str, ...]) -> bool:
        in_environment = any(parts[:depth] in environments for depth in depths)
        return leads_outside(parts) or not (in_environment or any(map(is_clutter, parts)))

    return [member for member in members if is_wanted(member.parts)]


def path_under(folder: Path, parts: tuple[str, ...]) -> Path:
    """Return where a member belongs, which on every system is inside `folder`."""
    shown = "/".join(parts)[:100]
    if leads_outside(parts):
        raise SubmissionError(f"the path {shown} leads out of its folder")
    if len(parts) > MAX_PATH_PARTS:
        raise SubmissionError(f"the path {shown} is more than {MAX_PATH_PARTS} folders deep")
    names = [_NOT_ON_WINDOWS.sub("_", part) for part in parts]
    if sys.platform == "win32":  # Elsewhere aux.py is a helper like any other.
        names = [f"_{name}" if WINDOWS_DEVICE.fullmatch(name) else name for name in names]
    return folder.joinpath(*names)
