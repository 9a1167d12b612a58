"""How each system names the files of a download."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._errors import InputError
from .._submissions.archives import READ_ERRORS, Item, Member, inside
from .._submissions.files import ARCHIVES, DOCUMENTS, is_code, suffix
from .._submissions.neighbours import outlines_in
from .matching import Author

MAX_METADATA_MEGABYTES = 50
GRADESCOPE_METADATA = "submission_metadata.yml"

# Each layout, with what a summary calls it.
LAYOUTS = {
    "canvas": "a download from Canvas",
    "moodle": "a download from Moodle",
    "blackboard": "a download from Blackboard",
    "brightspace": "a download from Brightspace",
    "gradescope": "a download from Gradescope",
    "github": "cloned repositories",
    "plain": "a plain class, with an entry for each student",
}

_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?P<late>LATE|late)_)?(?:anon_(?P<anonymous>[A-Za-z0-9]{5})|"
    r"(?<=_)(?P<id>[0-9]{1,20}))_(?:(?P<upload>[0-9]{1,20})_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
# A group's name may end in a small number, as lab_2 does. An upload's number is never the shorter.
_CANVAS_GROUP = re.compile(
    r"(?P<name>\D.*?_[0-9]{1,2})_(?P<late>)(?P<anonymous>)(?P<id>[0-9]{2,20})_"
    r"(?:(?P<upload>[0-9]{3,20})_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
# A browser marks a name that is used again, and so does Canvas, ahead of all its extensions.
_REPEAT = re.compile(
    r"(?= ?\(|-)(?: ?\([0-9]{1,3}\))?(?:-[0-9]{1,3}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?"
    r"(?=\.|$)"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]{1,20})-[0-9]{1,20} - (?P<name>.+?) ?- (?P<time>[^-]*[0-9]{4}[^-]*?)"
    r"(?: - (?P<file>.+))?"
)
_GRADESCOPE = re.compile(r"submission_(?P<number>[0-9]{1,20})")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


@dataclass
class HandIn:
    """One student's or team's part of a download."""

    id: str
    authors: tuple[Author, ...]
    late: bool | None = None
    # Each item that counts, with the name that its owner gave it, or "" for a folder of theirs.
    items: list[tuple[Item, str]] = field(default_factory=list)
    # Their other items, each with why it does not count. A receipt needs no reason.
    passed_over: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    main: str = ""  # Where the layout says which file holds the bot.

    def members(self) -> list[Member]:
        """Return its files, under their own names."""
        return [
            member.moved(name, *member.parts[1:]) if name else member
            for item, name in self.items
            for member in (item.members() if name else inside(item))
        ]


def detect(items: Sequence[Item]) -> str:
    """Tell a download's layout by its top-level names."""
    names = [item.name for item in items if item.name != "index.html"]

    def most(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(name)) for name in names) > len(names)

    if GRADESCOPE_METADATA in names or most(_GRADESCOPE):
        return "gradescope"
    by_names = {"moodle": _MOODLE, "blackboard": _BLACKBOARD, "brightspace": _BRIGHTSPACE}
    if layout := next((layout for layout, pattern in by_names.items() if most(pattern)), None):
        return layout
    if most(_CANVAS):
        # In archer_2026_001_bot.py and baker_2026_002_bot.py, 2026 is nobody's id.
        owners = {_canvas_owner(found) for name in names if (found := _canvas_name(name))}
        return "canvas" if 2 * len({user for user, _ in owners}) > len(owners) else "plain"
    folders = [item.name for item in items if item.is_folder]
    prefix = _assignment_prefix(folders)
    logins = [name.removeprefix(prefix) for name in folders if name.startswith(prefix)]
    has_loose_code = any(is_code(name) or suffix(name) in ARCHIVES for name in names)
    # student-1/ and student-2/ are a plain class.
    is_plain = has_loose_code or all(map(str.isdigit, logins))
    return "github" if prefix and 2 * len(logins) > len(folders) and not is_plain else "plain"


def _canvas_name(name: str) -> re.Match[str] | None:
    found, group = _CANVAS.fullmatch(name), _CANVAS_GROUP.fullmatch(name)
    if found and group and group["name"] == f"{found['name']}_{found['id']}" and not found["late"]:
        return group if len(group["upload"] or group["id"]) >= len(group["id"]) else found
    return found


def _canvas_owner(found: re.Match[str]) -> tuple[str, str]:
    user = found["id"] or found["anonymous"]
    return user, found["name"] or user


def _canvas(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `lastfirst_[LATE_]USER_UPLOAD_name[-N].ext`."""
    uploads = defaultdict(list)
    for item in items:
        if found := _canvas_name(item.name):
            uploads[_canvas_owner(found)].append((int(found["upload"] or 0), found, item))
    hand_ins = []
    for (user, name), files in uploads.items():
        files.sort(key=lambda file: (file[0], len(file[2].name), file[2].name))
        hand_in = HandIn(user, (Author(name, (user,)),), bool(files[-1][1]["late"]))
        _restore_names(
            hand_in, [(item, found["file"] or found["page"]) for _, found, item in files]
        )
        hand_ins.append(hand_in)
    return hand_ins


class CanvasUpload(NamedTuple):
    """The numbers by which Canvas knows a file."""

    user: str
    number: int
    is_anonymous: bool


def canvas_upload(entries: Sequence[str]) -> CanvasUpload | None:
    """Return the latest upload among one student's entries. A text or a link is none."""
    return max(
        (
            CanvasUpload(_canvas_owner(found)[0], int(found["upload"]), bool(found["anonymous"]))
            for found in map(_canvas_name, entries)
            if found and found["upload"]
        ),
        default=None,
    )


def _restore_names(hand_in: HandIn, uploads: list[tuple[Item, str]]) -> None:
    """Give Canvas's uploads, oldest first, the names by which their code knows them."""
    named: dict[str, Item] = {}
    data = defaultdict(list)
    for item, name in uploads:
        restored = _REPEAT.sub("", name, count=1) or name
        if is_code(name) or suffix(name) in ARCHIVES:
            # A student may have both part-1.py and part-2.py.
            is_other = restored in named and not _are_versions(named[restored], item)
            name = name if is_other else restored
        elif suffix(name) not in DOCUMENTS:
            data[restored].append(item)
        if name in named:
            hand_in.passed_over[named[name].name] = f"a later upload is called {name} too"
        named[name] = item
    # The 1 of layer-1.txt may be Canvas's or the student's, so that file has both names. Where
    # layer-2.txt is there as well, the student has numbered them.
    named = {name: items[0] for name, items in data.items() if len(items) == 1} | named
    hand_in.items = [(item, name) for name, item in named.items()]


def _are_versions(one: Item, other: Item) -> bool:
    """Tell whether two uploads may be the same file at different times."""
    names = [{n for outline in outlines_in(item) for n in outline.defined} for item in (one, other)]
    return bool(names[0] & names[1]) or not any(names)


def _moodle(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `Full Name_PARTICIPANT_assignsubmission_file[_]`, as a folder or as a prefix."""
    hand_ins: dict[tuple[str, str], HandIn] = {}
    for item in items:
        if found := _MOODLE.fullmatch(item.name):
            name, participant = found["name"], found["id"] or found["name"]
            new = HandIn(participant, (Author(name, (participant,)),))
            hand_ins.setdefault((name, participant), new).items.append((item, found["file"] or ""))
    return list(hand_ins.values())


def _blackboard(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `TITLE_USERNAME_attempt_TIME_name`, and the receipt beside each attempt."""
    attempts = defaultdict(list)
    for item in items:
        if found := _BLACKBOARD.fullmatch(item.name):
            attempts[found["owner"]].append((found["time"], item, found["file"]))
    hand_ins = []
    for owner, files in attempts.items():
        # A title and a username may both have underscores. Only the receipt says where they meet.
        name = user = owner.rpartition("_")[2]
        for receipt in (item for _, item, file in files if not file):
            found = re.match(r"[^:\n]*: *(.+?) \(([^()\n]+)\)", _beginning(receipt))
            if found and owner.endswith(f"_{found[2]}"):
                name, user = found.groups()
        hand_ins.append(_latest(HandIn(user, (Author(name, (user,)),)), files))
    return hand_ins


def _beginning(item: Item) -> str:
    try:
        with item.members()[0].open() as file:
            return file.read(1000).decode("utf-8-sig", "replace")
    except (IndexError, *READ_ERRORS):
        return ""


def _brightspace(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `USER-ASSIGNMENT - Full Name - TIME`, as a folder or as a prefix."""
    attempts = defaultdict(list)
    for item in items:
        if found := _BRIGHTSPACE.fullmatch(item.name):
            attempts[found["id"], found["name"]].append((found["time"], item, found["file"] or ""))
    hand_ins = []
    for (user, name), files in attempts.items():
        hand_in = HandIn(user, (Author(name, ()),))  # That number is in no gradebook.
        times = {text: _sortable_time(text) for text, _, _ in files}
        if len(times) > 1 and not all(times.values()):
            hand_in.notes.append(
                f"The dates cannot be read, and the attempt of {max(times)} counts."
            )
            times = {text: text for text in times}
        hand_ins.append(_latest(hand_in, [(times[text], *file) for text, *file in files]))
    return hand_ins


def _sortable_time(text: str) -> str:
    """Read "Oct 1, 2026 926 PM" or "1 October 2026 21_26". Return "" for any other."""
    found = re.fullmatch(
        r"(?:(\d\d?) ([a-z]+)|([a-z]+)\.? (\d\d?))[.,]* (\d{4}),? "
        r"(\d\d?)\D?(\d\d)\s*(?:([ap])\.?m\.?)?",
        text.lower().strip(),
    )
    if not found or (month := (found[2] or found[3])[:3]) not in _MONTHS:
        return ""
    hour = int(found[6]) % 12 + 12 * (found[8] == "p") if found[8] else int(found[6])
    return (
        f"{found[5]}-{_MONTHS.index(month):02}-{int(found[1] or found[4]):02} {hour:02}{found[7]}"
    )


def _latest(hand_in: HandIn, files: Sequence[tuple[Any, ...]]) -> HandIn:
    """Take the last attempt with a program. An item has its time, and a name unless a receipt."""
    times = [time for time, _, _ in files]
    last = max(times)
    if min(times) != last:
        programs = [time for time, item, name in files if name is not None and _is_program(item)]
        last = max(programs or times)
    for time, item, name in files:
        if time > last:
            hand_in.passed_over[item.name] = "that later attempt holds no program"
        elif time != last:
            hand_in.passed_over[item.name] = "a later attempt counts"
        elif name is None:
            hand_in.passed_over[item.name] = ""
        else:
            hand_in.items.append((item, name))
    return hand_in


def _is_program(item: Item) -> bool:
    return any(suffix(member.name) not in DOCUMENTS for member in item.members())


def _gradescope(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `submission_N/`, and who wrote each from the metadata."""
    by_name = {item.name: item for item in items}
    metadata = _metadata(by_name[GRADESCOPE_METADATA]) if GRADESCOPE_METADATA in by_name else {}
    names = {name for name in [*by_name, *metadata] if _GRADESCOPE.fullmatch(name)}
    attempts = defaultdict(list)
    for name in names:
        authors = _submitters(metadata.get(name)) or (Author(name, ()),)
        # All must agree, or a mistyped id would make one student's work another's attempt.
        people = frozenset((author.name, author.ids[:1]) for author in authors)
        attempts[people].append((int(name.removeprefix("submission_")), authors, name))
    hand_ins = []
    for own in attempts.values():
        number, authors, _ = max(own)
        key = "+".join(sorted(author.ids[0] for author in authors if author.ids)) or str(number)
        files = [(n, by_name.get(name) or Item(name, True, list), "") for n, _, name in own]
        hand_ins.append(_latest(HandIn(key, authors), files))
    return hand_ins


def _metadata(item: Item) -> dict[str, Any]:
    import yaml

    member = item.members()[0]
    if member.size > MAX_METADATA_MEGABYTES << 20:
        raise InputError(f"{GRADESCOPE_METADATA} is larger than {MAX_METADATA_MEGABYTES} MB")
    try:
        with member.open() as file:
            text = file.read(member.size).decode(errors="replace")
        # Gradescope may put the marks that end a document between two submissions.
        text = re.sub(r"(?m)^(---|\.\.\.)[ \r]*$", "", text)
        # This loader builds nothing but text, so Ruby's tags pass and an id keeps its zeros.
        data = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError, *READ_ERRORS) as error:
        raise InputError(f"{GRADESCOPE_METADATA} cannot be read: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{GRADESCOPE_METADATA} is not Gradescope's list of submissions")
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


def _github(items: Sequence[Item], title: str) -> list[HandIn]:
    """Read `assignment-login/`. GitHub's command clones them into `assignment-submissions/`."""
    folders = [item for item in items if item.is_folder]
    prefix = title.removesuffix("submissions")
    if not (prefix.endswith("-") and any(item.name.startswith(prefix) for item in folders)):
        prefix = _assignment_prefix([item.name for item in folders])
    hand_ins = []
    for item in folders:
        login = item.name.removeprefix(prefix) or item.name
        hand_ins.append(HandIn(login, (Author(login, (login, item.name)),), None, [(item, "")]))
    return hand_ins


def _assignment_prefix(folders: Sequence[str]) -> str:
    """Return the words, each with its hyphen, that all the repositories' names start with."""
    repositories = [name.split("-")[:-1] for name in folders if "-" in name]
    words = zip(*repositories, strict=False) if len(repositories) > 1 else ()
    shared = itertools.takewhile(lambda column: len(set(column)) == 1, words)
    return "".join(f"{column[0]}-" for column in shared)


# Each takes a download's items and the name of the folder that holds them.
READERS: dict[str, Callable[[Sequence[Item], str], list[HandIn]]] = {
    "canvas": _canvas,
    "moodle": _moodle,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "gradescope": _gradescope,
    "github": _github,
}
# What a system adds to a download of its own accord.
INDEXES = {"gradescope": GRADESCOPE_METADATA, "brightspace": "index.html"}
