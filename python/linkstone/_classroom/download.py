"""A class as it was downloaded, zip or folder: every entry is a student's, or is said not to be."""

from __future__ import annotations

import itertools
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .._errors import InputError
from .._submissions.archives import (
    MAX_PATH_PARTS,
    WINDOWS_DEVICE,
    Item,
    archive_members,
    items_in,
    items_of,
    leads_outside,
)
from .._submissions.files import ARCHIVES, FileStore, SubmissionError, is_code, listed, stem, suffix
from .._submissions.outline import MAIN_FILES
from .._submissions.submission import Submission, submission_of
from .layouts import INDEXES, LAYOUTS, READERS, HandIn, detect
from .matching import Author
from .plain import read_plain

MAX_CLASS_ENTRIES = 200_000
MAX_CLASS_MEGABYTES = 4096
MAX_SUBMISSIONS = 10_000

_MAX_ID_BYTES = 100


@dataclass(frozen=True)
class Student:
    """One student or team, with their work. No two share a `name` or an `id`."""

    name: str
    id: str  # Safe as a file's name on every system.
    own_name: str  # The name as it would be without any namesake.
    authors: tuple[Author, ...]
    late: bool | None  # `None` where the download does not tell.
    entries: tuple[str, ...]  # The download's top-level names that this accounts for.
    submission: Submission


@dataclass(frozen=True)
class Class:
    """The students, and for everything else in the download why it is nobody's work."""

    source: Path
    layout: str
    students: list[Student]
    skipped: dict[str, str]

    def account(self) -> Iterator[str]:
        """Yield a line for the layout, and for each entry that is nobody's work."""
        yield f"Read {self.source} as {LAYOUTS[self.layout]} (--layout {self.layout})."
        if self.layout == "github" and self.students:
            login, repository = self.students[0].authors[0].ids
            yield f"A repository such as {repository} is taken to be that of the login {login}."
        yield from (f"Skipping {name}: {why}." for name, why in self.skipped.items())


def is_class(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path is a folder or a zip file."""
    return os.path.isdir(path) or (suffix(os.fspath(path)) == ".zip" and os.path.isfile(path))


def read_class(
    path: str | os.PathLike[str],
    store: FileStore,
    layout: str | None = None,
    *,
    whole: bool = False,
    taken: Collection[str] = (),
    private: Collection[Path] = (),
) -> Class:
    """Read a class's zip or folder, which is left as it is, and put the students' files in `store`.

    Without a `layout` it is told from the names. With `whole`, a submission need hold no Python.
    No student gets a name in `taken`, and what is `private` is nobody's file.
    """
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
    if not is_class(path := Path(path)):
        raise InputError(f"{path} is neither a folder nor a zip file")
    with ExitStack() as stack:
        skipped: dict[str, str] = {}
        items, source = _listed(path, private, layout, skipped, stack)
        layout = layout or detect(items)
        if layout == "plain":
            hand_ins, others = read_plain(items, taken, whole)
        else:
            hand_ins, others = _read_download(items, layout, source)
        if len(hand_ins) > MAX_SUBMISSIONS:
            raise InputError(f"a class may have {MAX_SUBMISSIONS:,} entries, not {len(hand_ins):,}")
        students, ids = [], _Ids()
        for name, hand_in in sorted(_named(hand_ins, taken).items()):
            submission = _submission(hand_in, store, whole)
            if store.size > MAX_CLASS_MEGABYTES << 20:
                limit = f"its files may have {MAX_CLASS_MEGABYTES:,} MB"
                raise InputError(f"the class is too large: {limit}")
            entries = (*(item.name for item, _ in hand_in.items), *hand_in.passed_over)
            facts = _own_name(hand_in), hand_in.authors, hand_in.late, entries, submission
            students.append(Student(name, ids.new(hand_in.id), *facts))
    return Class(source, layout, students, dict(sorted((skipped | others).items())))


def _listed(
    path: Path,
    private: Collection[Path],
    layout: str | None,
    skipped: dict[str, str],
    stack: ExitStack,
) -> tuple[list[Item], Path]:
    """Return the class's entries and where they lie, which may be in a folder within `path`."""
    if path.is_dir():
        items = items_in(path, private)
    else:
        try:
            listing = archive_members(path, path.name, MAX_CLASS_ENTRIES, folders=True)
            members = stack.enter_context(listing)
        except SubmissionError as error:
            raise InputError(f"{path} cannot be opened: {error}") from None
        if stray := [m.name[:100] for m in members if leads_outside(m.parts[:1]) and m.parts[-1]]:
            skipped[listed(stray)] = "its path leads out of the class's folder"
        members = [member for member in members if not leads_outside(member.parts[:1])]
        items = items_of(members)
    found = items, path
    folder, is_zip = path, not path.is_dir()
    for _ in range(MAX_PATH_PARTS):
        if len(items) != 1 or not items[0].is_folder or detect(items) != "plain":
            break
        is_unzipped, folder = items[0].name == stem(folder.name), folder / items[0].name
        if is_zip:
            members = [m.moved(*m.parts[1:]) for m in members if any(m.parts[1:2])]
        items = items_of(members) if is_zip else items_in(folder, private)
        if layout != "plain" and detect(items) != "plain":
            return items, folder
        # Otherwise it may as well be the folder of a class's only student.
        names = [i.name.lower() for i in items if i.is_folder or _is_work(i.name) or layout]
        if not {*names} & {*MAIN_FILES} and (is_unzipped or (is_zip and len(names) > 1)):
            found = items, folder
    return found


def _is_work(name: str) -> bool:
    return is_code(name) or suffix(name) in ARCHIVES


def _read_download(
    items: list[Item], layout: str, source: Path
) -> tuple[list[HandIn], dict[str, str]]:
    title = source.resolve().name.removesuffix(".zip")
    if not (hand_ins := READERS[layout](items, title)):
        example = f": the first entry is {items[0].name}" if items else ""
        raise InputError(f"nothing in {source} is named as in {LAYOUTS[layout]}{example}")
    known = {
        name for each in hand_ins for name in (*(i.name for i, _ in each.items), *each.passed_over)
    }
    why = f"it is not named as a student's work is in {LAYOUTS[layout]}"
    others = (item.name for item in items if item.name not in known)
    return hand_ins, {name: why for name in others if name != INDEXES.get(layout)}


def _submission(hand_in: HandIn, store: FileStore, whole: bool) -> Submission:
    members, owner = hand_in.members(), "".join(hand_in.authors[0].ids[:1])
    submission = submission_of(members, store, owner=owner, main=hand_in.main, whole=whole)
    reasons: dict[str, list[str]] = {}
    for name, why in hand_in.passed_over.items():
        reasons.setdefault(why, []).append(name)
    passed_over = [
        f"{listed(names)} {'are' if names[1:] else 'is'} left out: {why}."
        for why, names in reasons.items()
        if why
    ]
    submission.notes[:0] = [*hand_in.notes, *passed_over]
    return submission


def _own_name(hand_in: HandIn) -> str:
    return " & ".join(author.name for author in hand_in.authors if author.name) or hand_in.id


def _named(hand_ins: list[HandIn], taken: Collection[str]) -> dict[str, HandIn]:
    claims = Counter([*map(_own_name, hand_ins), *taken])
    named: dict[str, HandIn] = {}
    for hand_in in hand_ins:
        name = _own_name(hand_in)
        if claims[name] > 1 and hand_in.id != name:
            name = f"{name} ({hand_in.id})"
        while name in named or name in taken:  # One accent can be spelt in two ways.
            name += "'"
        named[name] = hand_in
    return named


class _Ids:
    """Makes each id a file's name that differs from the others even on a disk that ignores case."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, id: str) -> str:
        safe = re.sub(r"[^\w.@+-]", "_", id).encode()[:_MAX_ID_BYTES].decode(errors="ignore")
        safe = safe.strip(".").lstrip("@+-")  # A spreadsheet would take these for a formula.
        if not safe or WINDOWS_DEVICE.fullmatch(safe):
            safe = f"_{safe}"
        numbered = (f"{safe}-{n}" for n in itertools.count(self._uses[safe.casefold()] + 1))
        free = next(n for n in itertools.chain([safe], numbered) if not self._uses[n.casefold()])
        self._uses.update({safe.casefold(), free.casefold()})
        return free
