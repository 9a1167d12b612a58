"""How Canvas, Moodle, Gradescope and GitHub Classroom name the files of a download."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from .._submissions.archives import ZIP_ERRORS, Member
from .._submissions.files import MAX_FILES, NOTEBOOK, suffix
from .matching import Author

Layout = Literal["canvas", "moodle", "gradescope", "github", "plain"]
# A download's files by its top-level names, with which their paths start.
Entries = Mapping[str, list[Member]]

MAX_METADATA_MEGABYTES = 50
GRADESCOPE_METADATA = "submission_metadata.yml"

_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?P<late>LATE|late)_)?(?:anon_(?P<anonymous>[A-Za-z0-9]{5})|"
    r"(?<=_)(?P<id>[0-9]{1,20}))_(?:(?P<upload>[0-9]{1,20})_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
# Canvas numbers a name that the student has used before, and so does a browser.
_REPEAT = re.compile(r"(?:-[0-9]{1,3}| ?\([0-9]{1,3}\)){1,4}(?=(?:\.[^.]*)?$)")
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_GRADESCOPE = re.compile(r"submission_(?P<number>[0-9]{1,20})")
_MAX_CODE_BYTES = 1 << 20


@dataclass
class HandIn:
    """One student's or team's part of a download, with the files under their own names."""

    id: str
    authors: tuple[Author, ...]
    late: bool | None = None
    members: list[Member] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)  # The top-level names that it accounts for.


def detect(names: Collection[str], folders: Collection[str]) -> Layout:
    """Tell a download's layout by its top-level names, of which some are `folders`."""

    def most(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(name)) for name in names) > len(names)

    if GRADESCOPE_METADATA in names or most(_GRADESCOPE):
        return "gradescope"
    if most(_MOODLE):
        return "moodle"
    if most(_CANVAS):
        return "canvas"
    prefix = _assignment_prefix(folders)
    logins = [name.removeprefix(prefix) for name in folders if name.startswith(prefix)]
    loose_code = any(suffix(name) in (".py", NOTEBOOK, ".zip") for name in names)
    # student-1/ and student-2/ are a plain class.
    if (
        prefix
        and 2 * len(logins) > len(folders)
        and not (loose_code or all(map(str.isdigit, logins)))
    ):
        return "github"
    return "plain"


def _canvas(entries: Entries, title: str) -> list[HandIn]:
    """Read `lastfirst_[LATE_]USER_UPLOAD_name[-N].ext`."""
    uploads = defaultdict(list)
    for entry in entries:
        if found := _CANVAS.fullmatch(entry):
            uploads[found["id"] or found["anonymous"]].append(found)
    hand_ins = []
    for user, files in uploads.items():
        files.sort(key=lambda found: (int(found["upload"] or 0), len(found[0]), found[0]))
        newest = files[-1]
        names = [found[0] for found in files]
        code = _code([member for name in names for member in entries[name]])
        latest = {}
        for found in files:
            name = found["file"] or found["page"]
            # The code may load weights-1.npy and weights-2.npy by those very names.
            if suffix(name) in (".py", NOTEBOOK, ".zip") or name.encode() not in code:
                name = _REPEAT.sub("", name, count=1) or name
            latest[name] = [member.moved(name, *member.parts[1:]) for member in entries[found[0]]]
        members = [member for upload in latest.values() for member in upload]
        author = Author(newest["name"] or user, (user,))
        hand_ins.append(HandIn(user, (author,), bool(newest["late"]), members, names))
    return hand_ins


def _code(members: list[Member]) -> bytes:
    code = []
    for member in members[:MAX_FILES]:
        if suffix(member.parts[-1]) in (".py", NOTEBOOK):
            # A damaged file is reported when it is unpacked.
            with suppress(OSError, *ZIP_ERRORS), member.open() as file:
                code.append(file.read(_MAX_CODE_BYTES))
    return b"".join(code)


def _moodle(entries: Entries, title: str) -> list[HandIn]:
    """Read `Full Name_PARTICIPANT_assignsubmission_file[_]`, as a folder or as a prefix."""
    hand_ins: dict[tuple[str, str], HandIn] = {}
    for entry, members in entries.items():
        if found := _MOODLE.fullmatch(entry):
            name, participant = found["name"], found["id"] or found["name"]
            new = HandIn(participant, (Author(name, (participant,)),))
            hand_in = hand_ins.setdefault((name, participant), new)
            hand_in.entries.append(entry)
            top = [found["file"]] if found["file"] else []
            moved = [member.moved(*top, *member.parts[1:]) for member in members]
            hand_in.members += [member for member in moved if member.parts]
    return list(hand_ins.values())


def _gradescope(entries: Entries, title: str) -> list[HandIn]:
    """Read `submission_N/`, and who wrote each from the metadata."""
    metadata = _metadata(entries[GRADESCOPE_METADATA][0]) if GRADESCOPE_METADATA in entries else {}
    names = {name for name in [*entries, *metadata] if _GRADESCOPE.fullmatch(name)}
    hand_ins: dict[str, HandIn] = {}
    for name in sorted(names, key=lambda name: (len(name), name)):  # The latest comes last.
        authors = _submitters(metadata.get(name)) or (Author(name, ()),)
        key = "+".join(sorted(author.ids[0] for author in authors if author.ids))
        key = key or name.removeprefix("submission_")
        earlier = hand_ins[key].entries if key in hand_ins else [GRADESCOPE_METADATA]
        hand_ins[key] = HandIn(key, authors, None, _inside(entries.get(name, [])), [*earlier, name])
    return list(hand_ins.values())


def _metadata(member: Member) -> dict[str, Any]:
    import yaml

    if member.size > MAX_METADATA_MEGABYTES << 20:
        raise ValueError(f"{GRADESCOPE_METADATA} is larger than {MAX_METADATA_MEGABYTES} MB")
    try:
        with member.open() as file:
            text = file.read(member.size).decode(errors="replace")
        # Gradescope may put the marks that end a document between two submissions.
        text = re.sub(r"(?m)^(---|\.\.\.)[ \r]*$", "", text)
        # This loader builds nothing but text, so Ruby's tags pass and an id keeps its zeros.
        data = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, *ZIP_ERRORS) as error:
        raise ValueError(f"{GRADESCOPE_METADATA} cannot be read: {error}") from None
    if not isinstance(data, dict):
        raise ValueError(f"{GRADESCOPE_METADATA} is not Gradescope's list of submissions")
    return data


def _submitters(submission: object) -> tuple[Author, ...]:
    people = submission.get(":submitters") if isinstance(submission, dict) else None
    authors = []
    for person in people if isinstance(people, list) else []:
        if isinstance(person, dict):
            name, *ids = (person.get(key) for key in (":name", ":sid", ":email"))
            known = tuple(x for x in ids if isinstance(x, str) and x not in ("", "~", "null"))
            authors.append(Author(name if isinstance(name, str) else "", known))
    return tuple(authors)


def _github(entries: Entries, title: str) -> list[HandIn]:
    """Read `assignment-login/`. GitHub's command clones them into `assignment-submissions/`."""
    folders = [name for name, members in entries.items() if not members or members[0].parts[1:]]
    prefix = title.removesuffix("submissions")
    if not (prefix.endswith("-") and any(name.startswith(prefix) for name in folders)):
        prefix = _assignment_prefix(folders)
    hand_ins = []
    for name in folders:
        login = name.removeprefix(prefix) or name
        author = Author(login, (login, name))
        hand_ins.append(HandIn(login, (author,), None, _inside(entries[name]), [name]))
    return hand_ins


def _assignment_prefix(folders: Collection[str]) -> str:
    """Return the words, each with its hyphen, that all the repositories' names start with."""
    repositories = [name.split("-")[:-1] for name in folders if "-" in name]
    words = zip(*repositories, strict=False) if len(repositories) > 1 else ()
    shared = itertools.takewhile(lambda column: len(set(column)) == 1, words)
    return "".join(f"{column[0]}-" for column in shared)


def _inside(members: list[Member]) -> list[Member]:
    return [member.moved(*member.parts[1:]) for member in members if member.parts[1:]]


# Each takes a download's entries and the name of the folder that holds them.
READERS: dict[str, Callable[[Entries, str], list[HandIn]]] = {
    "canvas": _canvas,
    "moodle": _moodle,
    "gradescope": _gradescope,
    "github": _github,
}
