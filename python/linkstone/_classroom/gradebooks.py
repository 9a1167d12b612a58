"""A roster's table: which system wrote it, and what each row says about who it is."""

from __future__ import annotations

import hashlib
import itertools
import re
from pathlib import Path
from typing import NamedTuple

from .._errors import InputError
from .matching import Person, folded, id_key
from .sheet import HEADINGS_WITHIN, SEPARATORS, Row, number_in, read_text, split_rows

# How each system heads an assignment's column. The `key` is the part that no editing changes.
ASSIGNMENT_HEADINGS = {
    "canvas": re.compile(r"(?s)(?P<title>.*) \((?P<key>\d+)\)"),
    "blackboard": re.compile(
        r"(?s)(?P<title>.*) \[[^][:]+: *(?P<most>\d[\d.,]*) *(?P<kind>[^][]*)\] *\|(?P<key>\d+)"
    ),
    "brightspace": re.compile(
        r"(?is)(?P<key>(?P<title>.*)) Points Grade"
        r"(?: <(?P<kind>\w*)(?:[^>]*?MaxPoints:(?P<most>[\d.,]+))?.*>)?"
    ),
}

# Headings, as `folded` spells them.
_ID = (
    r"(canvas|sis|student|integration|github|orgdefined)?(user|login)?id|sid|identifier|idnumber"
    r"|student(number|no)|email(address)?|(github)?(username|login)|github|rosteridentifier"
)
_NAME = r"student|(student|full)?name"
_FIRST_NAME = r"(first|given)names?"
_LAST_NAME = r"(last|family|sur)name"
_STATUS = r"status|statut|estado|stato|статус|状态|ステータス"
_SYSTEM_ID = {"canvas": "id", "blackboard": "username", "github": "githubusername"}
_PARTICIPANT = re.compile(r"([^\W\d][^\d@]{2,}?) *(\d+)")  # "Participant 12", in any language.


class Worksheet(NamedTuple):
    """Where a Moodle grading worksheet has its "Participant 12" and its grade."""

    participant: int
    grade: int | None  # `None` where only the heading can tell.


class Gradebook:
    """A roster as it was read. Rows and columns go by their numbers.

    Attributes:
        system: Who exported it, named as a download's layout is, or "plain".
        top: The row of the headings.
        points: The row "Points Possible", if there is one.
        people: Who is in each of the other rows.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        text, self.encoding = read_text(path)
        self.digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        self.separator, self.top = _find_headings(text, path)
        self.rows = list(split_rows(text, self.separator))
        self.headings = [cell.text for cell in self.rows[self.top].cells]
        below = range(self.top + 1, len(self.rows))
        self.points = next((self.rows[n] for n in below if _is_points(self.rows[n])), None)
        self.worksheet = _worksheet(self.rows[self.top :])
        self.system = self._system()
        first, last = self.columns(_FIRST_NAME), self.columns(_LAST_NAME)
        self._names = [first[0], last[0]] if first and last else self.columns(_NAME)[:1]
        self._ids = self.columns(_ID)
        self._teams = self.columns("group|team")[:1]
        self._repository = self.columns("studentrepositoryname")[:1]
        self._system_id = self.columns(_SYSTEM_ID[self.system]) if self.system in _SYSTEM_ID else []
        if self.worksheet:
            self._system_id = [self.worksheet.participant]
            self._place_translated_columns(self.worksheet)
        if self.system in ("canvas", "moodle"):  # Their numbers mean nothing anywhere else.
            self._ids = [n for n in self._ids if n not in self._system_id]
        self.identity = {*self._names, *self._ids, *self._system_id}
        everyone = {n: self._person(self.rows[n]) for n in below if self.rows[n] is not self.points}
        self.people = {n: person for n, person in everyone.items() if person.label}

    def columns(self, pattern: str) -> list[int]:
        """Return the columns whose folded headings fit a regular expression."""
        return [n for n, text in enumerate(self.headings) if re.fullmatch(pattern, folded(text))]

    def cells(self, column: int) -> list[str]:
        """Return what a column says in the people's rows."""
        return [self.rows[row].text(column) for row in self.people]

    def key(self, row: int) -> str:
        """Return what tells a row from the others, in a later export too."""
        person = self.people[row]
        return id_key(person.system_id) or " ".join([*map(id_key, person.ids), folded(person.name)])

    def lateness(self) -> dict[int, bool]:
        """Return for each row of a Moodle worksheet whether its status says that it was late."""
        status = self.columns(_STATUS)[:1] if self.worksheet else []
        return {row: _is_late(self.rows[row].text(n)) for n in status for row in self.people}

    def _system(self) -> str:
        if self.worksheet:
            return "moodle"
        could_be_canvas = self.columns("id") and self.columns("student|lastname")
        if could_be_canvas and self.points:
            return "canvas"
        for system, heading in ASSIGNMENT_HEADINGS.items():
            # Anyone might write "Mark (20)", so Canvas's heading proves nothing by itself.
            is_possible = system != "canvas" or (could_be_canvas and self.columns("section"))
            if is_possible and any(map(heading.fullmatch, self.headings)):
                return system
        if self.columns("endoflineindicator"):
            return "brightspace"
        return "github" if self.columns("githubusername") else "plain"

    def _place_translated_columns(self, worksheet: Worksheet) -> None:
        """Find by their contents the name, the address and the team, which precede the grade."""
        rows = [row for row in self.rows[self.top + 1 :] if row.text(worksheet.participant)]
        between = list(range(worksheet.participant + 1, worksheet.grade or 0))
        addresses = [n for n in between if all("@" in row.text(n) for row in rows)]
        # Where the names are hidden so are the addresses, and the status's few values come first.
        if len(between) > 1 and not self._names and between[0] not in self.columns(_STATUS):
            values = {row.text(between[0]).partition(" - ")[0] for row in rows}
            self._names = between[:1] if addresses or 2 * len(values) > len(rows) else []
        self._ids = sorted({*self._ids, *addresses})
        self._teams = self._teams or [n for n in between[1:] if n not in self._names + self._ids]

    def _person(self, row: Row) -> Person:
        name = " ".join(map(row.text, self._names)).strip()
        ids = tuple(filter(None, (row.text(n).removeprefix("#") for n in self._ids)))
        system_id = row.text(self._system_id[0]) if self._system_id else ""
        label, anonymous_name = name or system_id or next(iter(ids), ""), ""
        if self.worksheet:
            found = _PARTICIPANT.fullmatch(system_id)
            anonymous_name, system_id, label = (*found.groups(), label) if found else ("", "", "")
        teams = tuple(map(row.text, self._teams))
        repository = "".join(map(row.text, self._repository))
        return Person(name, label, system_id, ids, teams, anonymous_name, repository)


def _find_headings(text: str, path: Path) -> tuple[str, int]:
    """Return a roster's separator, and the number of the row with the headings."""
    known = re.compile("|".join([_ID, _NAME, _FIRST_NAME, _LAST_NAME]))
    candidates = []
    for separator in SEPARATORS:
        rows = list(itertools.islice(split_rows(text, separator), HEADINGS_WITHIN))
        for number, row in enumerate(rows):
            evidence = sum(bool(known.fullmatch(folded(cell.text))) for cell in row.cells)
            if evidence := evidence + (_worksheet(rows[number:]) is not None):
                candidates.append((evidence, -number, len(row.cells), separator))
    if not candidates:
        raise InputError(
            f"{path} has no column of students: it needs a heading such as "
            "ID, Identifier, Email, Username, Student or Name"
        )
    _, top, _, separator = max(candidates, key=lambda candidate: candidate[:3])
    return separator, -top


def _worksheet(rows: list[Row]) -> Worksheet | None:
    """Recognise Moodle's worksheet in any language, if the first of the rows has its headings."""
    headings, *below = rows
    first = next((row for row in below if any(cell.text for cell in row.cells)), None)
    if first is None or not headings.text(0) or _PARTICIPANT.fullmatch(headings.text(0)):
        return None
    english = [
        n for n, c in enumerate(first.cells) if re.fullmatch(r"(?i)participant *\d+", c.text)
    ]
    participant = english[0] if english else 0
    numbered = [(row, _PARTICIPANT.fullmatch(row.text(participant))) for row in below]
    words = {found[1] for _, found in numbered if found}
    if len(words) != 1 or not _PARTICIPANT.fullmatch(first.text(participant)):
        return None
    people = [row for row, found in numbered if found]
    columns = range(participant + 2, len(headings.cells) - 1)
    grade = next((n for n in reversed(columns) if _is_grade(people, n)), None)
    is_translated = grade is not None and len(headings.cells) > 6
    return Worksheet(participant, grade) if english or is_translated else None


def _is_grade(rows: list[Row], column: int) -> bool:
    """After the grade comes its maximum, or its scale with a line for each step, in every row."""
    following = rows[0].text(column + 1)
    steps = following.splitlines()
    if number_in(following) is None and len(steps) < 2:
        return False
    return all(
        row.text(column + 1) == following
        and (row.text(column) in ("", *steps) or number_in(row.text(column)) is not None)
        for row in rows
    )


def _is_points(row: Row) -> bool:
    return any(cell.text.casefold() == "points possible" for cell in row.cells)


def _is_late(status: str) -> bool:
    """Read "Submitted for grading - 2 days 3 hours late - Graded" in any language.

    Its other parts with a number, an extension and work that is overdue, have a year or a colon.
    """
    parts = [part for part in status.split(" - ") if re.search(r"\d", part)]
    parts = [part for part in parts if not part.endswith(" early")]
    return any(part.endswith(" late") or not re.search(r"[:：]|\d{4}", part) for part in parts)
