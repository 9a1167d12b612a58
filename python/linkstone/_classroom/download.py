"""A class as it was downloaded, zip or folder, read into one entry for each student."""

from __future__ import annotations

import dataclasses
import itertools
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from .._bots.files import MAX_MEGABYTES
from .._submissions.archives import (
    MAX_PATH_PARTS,
    WINDOWS_DEVICE,
    Member,
    leads_outside,
    members_at,
    without_clutter,
    zip_members,
)
from .._submissions.files import (
    ZIP,
    SubmissionError,
    entries,
    is_readable_folder,
    legible,
    suffix,
    walk,
)
from .._submissions.unpacking import MAX_ZIP_ENTRIES, needed, unpack, write
from .layouts import READERS, Entries, HandIn, Layout, detect
from .matching import Author
from .plain import read_plain

MAX_CLASS_ENTRIES = 200_000
MAX_CLASS_MEGABYTES = 4096
MAX_SUBMISSIONS = 10_000

_MAX_ID_BYTES = 100
_MAX_STRAYS_LISTED = 20
_SYSTEMS = {
    "canvas": "Canvas",
    "moodle": "Moodle",
    "gradescope": "Gradescope",
    "github": "GitHub Classroom",
}


@dataclass(frozen=True)
class Student:
    """One student's or team's entry. No two share a `name` or an `id`."""

    name: str
    id: str  # Safe as a file's name on every system.
    path: Path  # What to give `read_submission`.
    late: bool | None = None  # `None` where the download does not tell.
    problem: str | None = None  # Why nothing at `path` can run.
    authors: tuple[Author, ...] = ()


@dataclass(frozen=True)
class Class:
    """The students, and for everything else in the download why it is nobody's entry."""

    layout: Layout
    students: list[Student]
    skipped: dict[str, str]
    advice: str | None = None  # For a folder that was read as plain, and seems not to be.


@contextmanager
def open_class(
    path: str | os.PathLike[str],
    layout: str | None = None,
    *,
    whole: bool = False,
    taken: Collection[str] = (),
    out: Path | None = None,
) -> Iterator[Class]:
    """Read a class's zip or folder, which is left as it is. The students' paths last for the block.

    Without a `layout` it is told from the names. With `whole`, a submission need hold no Python.
    No student gets a name in `taken`, and the results in `out` are nobody's files.
    """
    if layout is not None and layout not in get_args(Layout):
        raise ValueError(f"layout must be one of {', '.join(get_args(Layout))}, not {layout!r}")
    path = Path(path)
    if not is_class(path):
        raise ValueError(f"{path} is neither a folder nor a zip file")
    with tempfile.TemporaryDirectory(prefix="linkstone-", ignore_cleanup_errors=True) as scratch:
        read = _read_folder if path.is_dir() else _read_zip
        found = read(path, layout, _Reader(Path(scratch), whole, taken, out))
        yield dataclasses.replace(found, students=_with_safe_ids(found.students))


def is_class(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path is a folder or a zip file."""
    return os.path.isdir(path) or (suffix(os.fspath(path)) == ZIP and os.path.isfile(path))


def _read_folder(folder: Path, layout: str | None, reader: _Reader) -> Class:
    def guess(paths: list[Path]) -> Layout:
        names = [legible(path.name) for path in paths]
        return detect(names, [legible(path.name) for path in paths if path.is_dir()])

    inner, paths = folder, entries(folder, reader.out)
    while guess(paths) == "plain" and len(paths) == 1 and _is_real_folder(paths[0]):
        inner, paths = paths[0], entries(paths[0], reader.out)
    guessed = guess(paths)
    if (layout or guessed) == "plain":
        found = reader.plain(folder)
        if guessed == "plain":
            return found
        advice = f"{folder} looks like a download from {_SYSTEMS[guessed]}: add --layout {guessed}"
        return dataclasses.replace(found, advice=f"{advice} to read it as one.")
    if guessed == "plain":
        inner, paths = folder, entries(folder, reader.out)
    listed: dict[str, list[Member]] = {}
    for path in paths:
        members = listed.setdefault(legible(path.name), [])
        # One student's vast folder is cut short here, and refused when it is unpacked.
        members += itertools.islice(members_at(path, reader.out), MAX_ZIP_ENTRIES)
    return reader.download(cast(Layout, layout or guessed), listed, inner.resolve().name, folder)


def _is_real_folder(path: Path) -> bool:
    return is_readable_folder(path) and not path.is_symlink()


def _read_zip(path: Path, layout: str | None, reader: _Reader) -> Class:
    with ExitStack() as stack:
        try:
            members = without_clutter(stack.enter_context(zip_members(path, MAX_CLASS_ENTRIES)))
        except SubmissionError as error:
            raise ValueError(f"{path} cannot be opened: {error}") from None
        stray = [member for member in members if leads_outside(member.parts[:1])]
        listed = _by_top_name([m for m in members if not leads_outside(m.parts[:1])])
        title = path.stem
        for _ in range(MAX_PATH_PARTS):  # The class may lie in a folder within the zip.
            folders = [name for name, files in listed.items() if files[0].parts[1:]]
            guessed = detect(listed, folders)
            if guessed != "plain" or len(listed) != 1 or not folders:
                break
            title = folders[0]
            listed = _by_top_name([m.moved(*m.parts[1:]) for m in listed[title] if m.parts[1:]])
        if (layout or guessed) == "plain":
            found = reader.plain_zip(listed)
        else:
            found = reader.download(cast(Layout, layout or guessed), listed, title, path)
        for member in stray[:_MAX_STRAYS_LISTED]:
            found.skipped["/".join(member.parts)] = "its path leads out of the class's folder"
        return found


def _by_top_name(members: list[Member]) -> dict[str, list[Member]]:
    listed = defaultdict(list)
    for member in members:
        listed[member.parts[0]].append(member)
    return dict(sorted(listed.items()))


@dataclass(frozen=True)
class _Reader:
    """Makes students of a download's entries, writing what it must under `scratch`."""

    scratch: Path
    whole: bool
    taken: Collection[str]
    out: Path | None

    def plain(self, folder: Path) -> Class:
        submissions, skipped = read_plain(folder, self.taken, self.out, self.whole)
        students = [
            Student(name, name, path, authors=(Author(name, (name,)),))
            for name, path in submissions.items()
        ]
        return Class("plain", students, skipped)

    def plain_zip(self, listed: Entries) -> Class:
        """Read a zip as the folder that it was made from."""
        _check_class([*listed.values()])
        refused = {}
        for number, (name, members) in enumerate(listed.items()):
            folder = self.scratch / str(number)
            try:
                write(members, folder)
            except SubmissionError as error:
                refused[name] = str(error)
                continue
            if not folder.exists():
                refused[name] = "it holds nothing but documents"
                continue
            for entry in folder.iterdir():
                target = self.scratch / "class" / entry.name
                if target.exists():  # As on a disk that ignores case.
                    refused[name] = "another entry has the same name"
                else:
                    os.renames(entry, target)
        (self.scratch / "class").mkdir(exist_ok=True)
        found = self.plain(self.scratch / "class")
        found.skipped.update(refused)
        return found

    def download(self, layout: Layout, listed: Entries, title: str, path: Path) -> Class:
        hand_ins = READERS[layout](listed, title)
        if not hand_ins:
            example = f": the first entry is {next(iter(listed))}" if listed else ""
            raise ValueError(f"nothing in {path} is named as {_SYSTEMS[layout]} does it{example}")
        _check_class([hand_in.members for hand_in in hand_ins])
        students, written = [], 0
        for number, (name, hand_in) in enumerate(sorted(self._named(hand_ins).items())):
            folder, problem = self.scratch / str(number), None
            try:
                unpack(hand_in.members, folder, whole=self.whole)
            except SubmissionError as error:
                problem = str(error)
            written += sum(file.stat().st_size for file in walk(folder, documents=True))
            _check_class_size(written)  # Only now is it known what the students' zips hold.
            students.append(
                Student(name, hand_in.id, folder, hand_in.late, problem, hand_in.authors)
            )
        known = {entry for hand_in in hand_ins for entry in hand_in.entries}
        why = f"it is not named as {_SYSTEMS[layout]} names a student's work"
        return Class(layout, students, {name: why for name in listed if name not in known})

    def _named(self, hand_ins: list[HandIn]) -> dict[str, HandIn]:
        names = [" & ".join(a.name for a in each.authors if a.name) or each.id for each in hand_ins]
        claims = Counter([*names, *self.taken])
        named: dict[str, HandIn] = {}
        for name, hand_in in zip(names, hand_ins, strict=True):
            if claims[name] > 1:
                name = f"{name} ({hand_in.id})"
            while name in named or name in self.taken:
                name += "'"
            named[name] = hand_in
        return named


def _check_class(submissions: list[list[Member]]) -> None:
    """Refuse a class that is too large. A submission that is so by itself is its author's loss."""
    if len(submissions) > MAX_SUBMISSIONS:
        raise ValueError(f"a class may have {MAX_SUBMISSIONS:,} entries, not {len(submissions):,}")
    sizes = [sum(member.size for member in needed(members)) for members in submissions]
    _check_class_size(sum(size for size in sizes if size <= MAX_MEGABYTES << 20))


def _check_class_size(size: int) -> None:
    if size > MAX_CLASS_MEGABYTES << 20:
        raise ValueError(f"the class is too large: its files may have {MAX_CLASS_MEGABYTES:,} MB")


def _with_safe_ids(students: list[Student]) -> list[Student]:
    """Make each id a file's name that differs from the others even on a disk that ignores case."""
    seen, renamed = set(), []
    for student in students:
        stem = (
            re.sub(r"[^\w.@+-]", "_", student.id).encode()[:_MAX_ID_BYTES].decode(errors="ignore")
        )
        stem = stem.strip(".").lstrip("@+-")  # A spreadsheet would take these for a formula.
        if not stem or WINDOWS_DEVICE.fullmatch(stem):
            stem = f"_{stem}"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        safe = next(name for name in names if name.casefold() not in seen)
        seen.add(safe.casefold())
        renamed.append(dataclasses.replace(student, id=safe))
    return renamed
