"""The files of an archive or a folder, listed before any of them is written anywhere."""

from __future__ import annotations

import functools
import gzip
import io
import itertools
import os
import re
import stat
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from .files import ENVIRONMENT_MARKERS, SubmissionError, is_clutter, legible, suffix

MAX_PATH_PARTS = 32
UNREADABLE = "?.py"  # Stands for what a closed folder holds, which may well be a bot.
MAX_ENTRIES = 50_000  # In one submission, before its clutter is dropped.
MAX_PACKED_MEGABYTES = 500
READ_ERRORS = (
    *(OSError, EOFError, ValueError, NotImplementedError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error),
)

_INDEX_BYTES_PER_ENTRY = 200
_MAX_HEADER_MEGABYTES = 32
_UPPER_FOLDERS = 3
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 230, 800  # With room for the folders and names that we add.
_PIECE_BYTES = 1 << 20
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Bits of a member's flags.
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.I)


class Member(NamedTuple):
    """A file in an archive or a folder. Its `parts` are as they came, and may lead anywhere."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    def moved(self, *parts: str) -> Member:
        """Return the same file under another path."""
        return self._replace(parts=parts)

    def pieces(self) -> Iterator[bytes]:
        """Yield its content. An archive gives no more than the size that it declares."""
        try:
            with self.open() as file:
                yield from iter(functools.partial(file.read, _PIECE_BYTES), b"")
        except READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or str(error) or "it is cut short"
            raise SubmissionError(f"{self.name[:100]} cannot be read: {cause}") from None

    @property
    def name(self) -> str:
        """Its path, with slashes."""
        return "/".join(self.parts)


@dataclass(frozen=True, eq=False)
class Item:
    """A file or a folder that lies beside others, in a download or beside a bot's file."""

    name: str
    is_folder: bool
    members: Callable[[], list[Member]]  # Their paths start with its name.


def items_in(folder: Path, private: Collection[Path] = (), *, links: bool = False) -> list[Item]:
    """Return what a folder holds, but for clutter and what is `private`, such as the results."""
    closed = _identities(private)
    paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    return [item_at(path, private, links=links) for path in paths if not _is_among(path, closed)]


def _is_among(path: Path, identities: set[tuple[int, int] | str]) -> bool:
    return bool(identities) and not identities.isdisjoint(_identities([path]))


def _identities(paths: Iterable[Path]) -> set[tuple[int, int] | str]:
    """Return what tells each file from others, by whatever link or letter case it is named."""
    found: set[tuple[int, int] | str] = set()
    for path in paths:
        with suppress(OSError):
            facts = path.stat()
            found.add((facts.st_dev, facts.st_ino) if facts.st_ino else os.path.realpath(path))
    return found


def item_at(path: Path, private: Collection[Path] = (), *, links: bool = False) -> Item:
    """Return a file or folder. With `links`, a link to a file within the folder is that file."""

    def members() -> list[Member]:  # It may be a whole disk, which is refused when unpacked.
        return list(itertools.islice(_members_at(path, private, links), MAX_ENTRIES))

    return Item(legible(path.name), os.path.isdir(path), members)


def items_of(members: Iterable[Member]) -> list[Item]:
    """Return what lies at the top of an archive."""
    tops: dict[str, list[Member]] = {}
    folders: set[str] = set()
    for member in members:
        tops.setdefault(member.parts[0], []).extend([member] if member.parts[-1] else [])
        folders.update(member.parts[:-1][:1])
    return [Item(name, name in folders, tops[name].copy) for name in sorted(tops)]


def inside(item: Item) -> list[Member]:
    """Return a lone file, or a folder's files with paths that start inside it."""
    return [member.moved(*member.parts[1:] or member.parts) for member in item.members()]


@contextmanager
def archive_members(
    path: Path, name: str, max_entries: int, *, folders: bool = False
) -> Iterator[list[Member]]:
    """Give the files of the archive that is called `name`, without its links and its clutter.

    With `folders`, each of the upper folders is there too, as a path that ends in "".
    """
    too_many = SubmissionError(f"it lists too many files: the limit is {max_entries:,}")

    def bounded(read: Callable[[int], bytes], most: int) -> Callable[[int], bytes]:
        # Both libraries read an index or a header whole, however long it says that it is.
        def read_at_most(size: int = -1) -> bytes:
            if size > max(most, _PIECE_BYTES):
                raise too_many
            return read(size)

        return read_at_most

    with open(path, "rb") as file:
        is_zip, is_gzip = suffix(name) == ".zip", file.peek(2).startswith(b"\x1f\x8b")
        stream: Any = gzip.GzipFile(fileobj=file) if is_gzip and not is_zip else file
        stream.read = bounded(stream.read, is_zip * max_entries * _INDEX_BYTES_PER_ENTRY)
        try:
            found = (_zip_members if is_zip else _tar_members)(stream)
            members = list(itertools.islice(found, max_entries + 1))
        except SubmissionError:
            raise
        except (*READ_ERRORS, RecursionError):
            raise SubmissionError(f"it is damaged, or is no {suffix(name)[1:]} file") from None
        if len(members) > max_entries:
            raise too_many
        upper = {m.parts[:-1][:_UPPER_FOLDERS] for m in members if folders and m.parts[1:]}
        upper = {tuple(itertools.takewhile(lambda p: p and not is_clutter(p), f)) for f in upper}
        members = without_clutter(member for member in members if member.parts and member.parts[-1])
        yield members + [Member((*parts, ""), 0, io.BytesIO) for parts in sorted(upper) if parts]


def check_packed_size(size: int) -> None:
    """Refuse so many bytes of archives and notebooks, if they are past the limit."""
    if size > MAX_PACKED_MEGABYTES << 20:
        raise SubmissionError(
            f"it is too large: its archives and notebooks may have {MAX_PACKED_MEGABYTES} MB"
        )


def _zip_members(stream: IO[bytes]) -> Iterator[Member]:
    archive = zipfile.ZipFile(stream)
    for info in archive.filelist:
        name = "" if stat.S_ISLNK(info.external_attr >> 16) else info.filename
        if not info.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
                name = name.encode("cp437").decode()
        yield Member(_parts(name), info.file_size, functools.partial(_open, archive, info))


def _tar_members(stream: IO[bytes]) -> Iterator[Member]:
    archive: Any = tarfile.TarFile(fileobj=stream)
    headers = 0
    for info in archive:
        check_packed_size(info.offset_data + info.size)  # Passing over a member inflates it.
        headers += info.offset_data - info.offset
        if headers > _MAX_HEADER_MEGABYTES << 20:
            raise SubmissionError(f"its list of files may have {_MAX_HEADER_MEGABYTES} MB")
        name = legible(info.name) if info.isfile() else ""
        yield Member(_parts(name), info.size, functools.partial(archive.extractfile, info))
    while stream.read(_PIECE_BYTES):  # Only at its end does gzip check what it has given.
        check_packed_size(stream.tell())


def _parts(name: str) -> tuple[str, ...]:
    """Split a member's path. An absolute one starts with "", and a folder's ends with it."""
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFC", name), maxsplit=2 * MAX_PATH_PARTS)
    return tuple(sys.intern(part) for part in parts if part != ".")


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise zipfile.BadZipFile("it needs a password")
    # With other methods zipfile inflates a block whole, whatever size the member declares.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is compressed by another method than the usual Deflate")
    return archive.open(info)


def _members_at(path: Path, private: Collection[Path], links: bool) -> Iterator[Member]:
    waiting: list[tuple[Path, tuple[str, ...]]] = [(path, (legible(path.name),))]
    closed = _identities(private)
    while waiting:
        path, parts = waiting.pop()
        if _is_among(path, closed):
            continue
        try:
            if path.is_file():
                yield Member(parts, path.stat().st_size, functools.partial(io.FileIO, path))
            elif path.is_dir():
                found = sorted(path.iterdir(), reverse=True)
                if not any(entry.name in ENVIRONMENT_MARKERS for entry in found):
                    waiting += [
                        (entry, (*parts, legible(entry.name)))
                        for entry in found
                        if not is_clutter(entry.name)
                        and (not entry.is_symlink() or (links and entry.is_file()))
                    ]
        except OSError:  # Opening it raises again, once it is known whose file it is.
            yield Member((*parts, UNREADABLE), 0, functools.partial(_refuse, path))


def _refuse(folder: Path) -> IO[bytes]:
    raise PermissionError(f"the folder {legible(folder.name)} is closed")


def leads_outside(parts: Sequence[str]) -> bool:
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


def safe_name(parts: Sequence[str]) -> str:
    """Return a path that every system takes, and that stays in its folder."""
    path = "/".join(parts)
    shown = path[:100]
    if leads_outside(parts):
        raise SubmissionError(f"the path {shown} leads out of its folder")
    if len(parts) > MAX_PATH_PARTS:
        raise SubmissionError(f"the path {shown} is more than {MAX_PATH_PARTS} folders deep")
    if len(path.encode(errors="replace")) > _MAX_PATH_BYTES or any(
        len(part.encode(errors="replace")) > _MAX_NAME_BYTES for part in parts
    ):
        raise SubmissionError(f"the path {shown} is too long")
    names = [_NOT_ON_WINDOWS.sub("_", part) for part in parts]
    if sys.platform == "win32":  # Elsewhere aux.py is a helper like any other.
        names = [f"_{name}" if WINDOWS_DEVICE.fullmatch(name) else name for name in names]
    return "/".join(names)
