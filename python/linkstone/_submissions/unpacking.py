"""What one person handed in, put into a store: archives opened, and notebooks cut to their code."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .archives import MAX_ENTRIES, Member, archive_members, check_packed_size, safe_name
from .cells import notebook_of, read_cells
from .files import (
    ARCHIVES,
    DOCUMENTS,
    NOTEBOOK,
    FileStore,
    SubmissionError,
    check_size,
    is_code,
    suffix,
)

MAX_NESTING = 3
MAX_ARCHIVES = 20
# Where a bundle for Kaggle carries linkstone. No import can name it, so it hides no module.
ENGINE_FOLDER = "linkstone-engine"


@dataclass
class Unpacked:
    """A submission's files by their paths, each with its place in the store."""

    files: dict[str, Path] = field(default_factory=dict)
    notebooks: dict[str, Path] = field(default_factory=dict)  # Each cut to its code.
    from_archives: set[str] = field(default_factory=set)
    documents: dict[str, int] = field(default_factory=dict)  # Their sizes.
    troubles: list[str] = field(default_factory=list)  # With what could be done without.


def unpack(
    members: Iterable[Member], store: FileStore, *, whole: bool = False, opens_archives: bool = True
) -> Unpacked:
    """Store a submission's files, or raise `SubmissionError`. Any `OSError` is the machine's.

    With `whole`, an adapter reads them, and so finds a zipped folder's files at the top.
    """
    unpacked, loose = Unpacked(), list(members)
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(FileStore()))
        archives = _Archives(stack, scratch, whole, unpacked.troubles)
        found = archives.opened(loose) if opens_archives else loose
        unpacked.documents = {m.name: m.size for m in found if suffix(m.name) in DOCUMENTS}
        named = {safe_name(m.parts): m for m in found if suffix(m.name) not in DOCUMENTS}
        in_notebooks = sum(m.size for name, m in named.items() if suffix(name) == NOTEBOOK)
        check_packed_size(in_notebooks)
        check_size(len(named), sum(member.size for member in named.values()) - in_notebooks)
        _require_no_clash(named)
        loose_paths = {member.parts for member in loose}
        for name, member in named.items():
            if member.parts not in loose_paths:
                unpacked.from_archives.add(name)
            if suffix(name) != NOTEBOOK:
                unpacked.files[name] = store.add(member.pieces())
                continue
            copy = scratch.add(member.pieces())
            try:
                unpacked.notebooks[name] = store.add([notebook_of(read_cells(copy))])
            except SubmissionError as error:
                unpacked.troubles.append(f"{name} {error}")
    return unpacked


def _require_no_clash(names: Iterable[str]) -> None:
    paths = {PurePosixPath(name.casefold()): name for name in names}
    for path in paths:
        if clash := next((paths[folder] for folder in path.parents if folder in paths), None):
            raise SubmissionError(f"{clash[:100]} is the name of both a file and a folder")


class _Archives:
    """Opens one submission's archives, which share one allowance of entries and bytes."""

    def __init__(
        self, stack: ExitStack, scratch: FileStore, whole: bool, troubles: list[str]
    ) -> None:
        self._stack, self._scratch, self._whole, self._troubles = stack, scratch, whole, troubles
        self._count = self._entries = self._size = 0

    def opened(self, members: list[Member], depth: int = 1) -> list[Member]:
        """Replace each archive by its files. One that lies beside code and holds none is data."""
        loose = [member for member in members if suffix(member.name) not in ARCHIVES]
        has_code, found = _has_code(loose), {}
        for member in (member for member in members if suffix(member.name) in ARCHIVES):
            try:
                packed = self._list(member, depth)
            except SubmissionError as error:
                trouble, packed = f"{member.parts[-1]} cannot be opened: {error}", []
                if not has_code:
                    raise SubmissionError(trouble) from None
                self._troubles.append(trouble)
            if has_code and not _has_code(packed):
                found[member.parts] = member
            elif not (has_code and any(file.parts[0] == ENGINE_FOLDER for file in packed)):
                for file in self.opened(packed, depth + 1):
                    self._put(file.moved(*member.parts[:-1], *file.parts), member.name, found)
        for member in loose:
            self._put(member, "outside any archive", found)
        return list(found.values())

    def _put(self, member: Member, origin: str, found: dict[tuple[str, ...], Member]) -> None:
        if member.parts in found and is_code(member.name):
            self._troubles.append(f"{member.name} is there twice, and the one from {origin} counts")
        found[member.parts] = member

    def _list(self, member: Member, depth: int) -> list[Member]:
        if depth > MAX_NESTING:
            raise SubmissionError(f"archives may be nested {MAX_NESTING} deep")
        self._count += 1
        self._size += member.size
        if self._count > MAX_ARCHIVES:
            raise SubmissionError(f"a submission may have {MAX_ARCHIVES} archives")
        check_packed_size(self._size)
        # A copy on disk, since seeking in an archive within a zip inflates it again from its start.
        copy = self._scratch.add(member.pieces())
        packed = self._stack.enter_context(archive_members(copy, member.name, MAX_ENTRIES))
        self._entries += len(packed)
        if self._entries > MAX_ENTRIES:
            self._count = MAX_ARCHIVES  # Open no more.
            raise SubmissionError(f"it lists too many files: the limit is {MAX_ENTRIES:,}")
        for file in packed:
            safe_name(file.parts)  # Refused here, the reason names the archive.
        return _unwrapped(packed) if self._whole else packed


def _has_code(members: list[Member]) -> bool:
    return any(is_code(member.name) for member in members)


def _unwrapped(members: list[Member]) -> list[Member]:
    """Drop the folder that a student zipped."""
    tops = {member.parts[0] if len(member.parts) > 1 else None for member in members}
    is_package = any(member.parts[1:] == ("__init__.py",) for member in members)
    if len(tops) != 1 or tops & {None, "src"} or is_package:
        return members
    return [member.moved(*member.parts[1:]) for member in members]
