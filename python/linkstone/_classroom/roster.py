"""A gradebook's rows matched to the students, and the same file with their marks filled in."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from .._system.saving import write_file
from .download import Student
from .matching import Person, folded, match_rows
from .sheet import SEPARATORS, Row, join_rows, split_rows

MAX_MEGABYTES = 10

_HEADER_WITHIN = 20  # Rows. A title may stand above it.
_CHOICES_SHOWN = 30
# Headings, as `folded` spells them.
_ID = re.compile(
    r"(canvas|sis|student|integration|github)?(user|login)?id|sid|identifier|idnumber|student(number|no)"
    r"|email(address)?|(github)?(username|login)|github|rosteridentifier"
)
_NAME = re.compile(r"student|(student|full)?name")
_FIRST_NAME = re.compile(r"(first|given)names?")
_LAST_NAME = re.compile(r"(last|family|sur)name")
_MARK = re.compile(r"grade|mark|score|points")
_MAXIMUM = re.compile(r"maximumgrade")
_TEAM = re.compile(r"group")
_CANVAS_ASSIGNMENT = re.compile(r"(?s)(.*) \(\d+\)")
_PARTICIPANT = re.compile(r"[^\W\d][^\d@]{2,}(\d+)")  # Moodle's "Participant 12", in any language.
_DECIMAL = re.compile(r"-?\d+([.,])\d+")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Roster:
    """A Canvas gradebook, a Moodle grading worksheet, or any CSV with ids or names.

    Making one checks all that could go wrong, so make it before marking. It raises `ValueError`
    for a file or a `column` that will not do, and where no student is in it.

    Attributes:
        column: The heading of the column to fill.
        points: The most that the column allows, where the file says.
        names: The roster's own name for each student who is in it, by `Student.id`.
        absent: The rows that no submission matches, by name.
        unmatched: The students who match no row, or could match several.
    """

    def __init__(
        self, path: str | os.PathLike[str], students: Sequence[Student], column: str | None = None
    ) -> None:
        self._path = Path(path)
        self._separator, self._rows, self._top = _read(self._path)
        self._headings = [cell.text for cell in self._rows[self._top].cells]
        below = range(self._top + 1, len(self._rows))
        self._possible = next((self._rows[n] for n in below if _is_points(self._rows[n])), None)
        self._ids = self._columns(_ID)
        self._participants = _participant_column(self._rows[self._top :])
        self._is_moodle = self._participants is not None
        self._names = (
            self._columns(_FIRST_NAME)[:1] + self._columns(_LAST_NAME)[:1]
            if self._columns(_FIRST_NAME) and self._columns(_LAST_NAME)
            else self._columns(_NAME)[:1]
        )
        self._teams = self._columns(_TEAM) if self._is_moodle else []
        if self._participants is not None:
            self._ids = sorted({self._participants, *self._ids})
        self._people = [n for n in below if self._label(n) and not _is_points(self._rows[n])]
        self._column = self._choose(column)
        self.column = [*self._headings, column or "score"][self._column]
        self.points = self._maximum()
        self._rows_of = match_rows({n: self._person(n) for n in self._people}, students)
        self._check_matches(students)
        matched = {number for rows in self._rows_of.values() for number in rows}
        self.absent = [self._label(number) for number in self._people if number not in matched]
        self.unmatched = [student for student in students if student.id not in self._rows_of]
        self.names = {
            student: " & ".join(dict.fromkeys(map(self._label, rows)))
            for student, rows in self._rows_of.items()
        }

    def write(self, path: Path, scores: Mapping[str, float], out_of: float | None = None) -> None:
        """Write the file that `filled` returns."""
        write_file(path, self.filled(scores, out_of))

    def filled(self, scores: Mapping[str, float], out_of: float | None = None) -> bytes:
        """Return the file with the scores, which are by `Student.id`, and all else as it was.

        Scores that are `out_of` some total are scaled to `points`, where the file gives those.
        """
        scale = self.points / out_of if self.points and out_of else 1.0
        point, rows = self._decimal_sign(), self._rows.copy()
        cells = {}
        if self._column == len(self._headings):
            cells = {self._top: self.column, **dict.fromkeys(self._people, "")}
        for student in scores.keys() & self._rows_of.keys():
            mark = f"{scores[student] * scale:.2f}".rstrip("0").rstrip(".").replace(".", point)
            cells.update(dict.fromkeys(self._rows_of[student], mark))
        for number, text in cells.items():
            rows[number] = rows[number].with_cell(self._column, text, self._separator)
        return join_rows(rows, self._separator).encode(errors="surrogateescape")

    def _columns(self, pattern: re.Pattern[str]) -> list[int]:
        return [n for n, heading in enumerate(self._headings) if pattern.fullmatch(folded(heading))]

    def _name(self, number: int) -> str:
        return " ".join(self._rows[number].text(column) for column in self._names).strip()

    def _label(self, number: int) -> str:
        ids = (self._rows[number].text(column) for column in self._ids)
        return _UNDECODED.sub("\ufffd", self._name(number) or next(filter(None, ids), ""))

    def _choose(self, wanted: str | None) -> int:
        """Return the column to fill. A list of nothing but ids and names gets a new one."""
        others = [n for n, h in enumerate(self._headings) if h and n not in self._ids + self._names]
        if not others:
            return len(self._headings)
        titles = {n: _CANVAS_ASSIGNMENT.fullmatch(self._headings[n]) for n in others}
        if self._possible:
            others = [n for n in others if not self._possible.text(n).startswith("(")]  # Read only.
        assignments = {n: title[1] for n in others if self._possible and (title := titles[n])}
        if wanted is None:
            empty = [n for n in others if not any(self._rows[r].text(n) for r in self._people)]
            found = list(assignments) or self._columns(_MARK) or ([] if self._is_moodle else empty)
        else:
            exact = [n for n in others if self._headings[n] == wanted]
            spellings = {
                n: (self._headings[n], assignments.get(n, self._headings[n])) for n in others
            }
            found = exact or [n for n in others if _plain(wanted) in map(_plain, spellings[n])]
        if len(found) == 1:
            return found[0]
        choices = [repr(self._headings[n]) for n in found or assignments or others]
        listed = ", ".join(choices[:_CHOICES_SHOWN]) + ", ..." * (len(choices) > _CHOICES_SHOWN)
        if wanted is None:
            trouble = "does not show which column is for the marks"
        else:
            count = "several columns" if found else "no column for marks"
            trouble = f"has {count} called {wanted!r}"
        raise ValueError(f"{self._path} {trouble}: give --column and one of {listed or 'none'}")

    def _maximum_cell(self) -> str:
        if self._possible:
            return self._possible.text(self._column)
        rows = [self._rows[number] for number in self._people]
        if rows and (stated := self._columns(_MAXIMUM)):
            return rows[0].text(stated[0])
        # In any language Moodle's maximum follows the grade, and is the same in every row.
        following = {row.text(self._column + 1) for row in rows}
        cell = following.pop() if self._is_moodle and len(following) == 1 else ""
        return cell if _DECIMAL.fullmatch(cell) else ""

    def _maximum(self) -> float | None:
        if not (cell := self._maximum_cell()):
            return None
        with suppress(ValueError):
            if 0 <= (points := float(unicodedata.normalize("NFKC", cell).replace(",", "."))) < inf:
                return points
        raise ValueError(
            f"in {self._path} the most points for {self.column!r} are {cell!r}: write a number"
        )

    def _decimal_sign(self) -> str:
        """Return the sign that the file's own numbers use, or else that its separator implies."""
        rows = self._rows[self._top + 1 :]
        cells = itertools.chain(
            [self._maximum_cell()],
            (row.text(self._column) for row in rows),
            (c.text for row in rows for n, c in enumerate(row.cells) if n not in self._ids),
        )
        number = next(filter(None, map(_DECIMAL.fullmatch, cells)), None)
        return number[1] if number else "," if self._separator == ";" else "."

    def _person(self, number: int) -> Person:
        row = self._rows[number]
        ids = [row.text(column) for column in self._ids]
        if self._participants is not None:
            ids.append(_PARTICIPANT.sub(r"\1", row.text(self._participants)))
        return Person(self._name(number), ids, "".join(map(row.text, self._teams)))

    def _check_matches(self, students: Sequence[Student]) -> None:
        matched = {number for rows in self._rows_of.values() for number in rows}
        garbled = any(_UNDECODED.search(self._name(n)) for n in self._people if n not in matched)
        if garbled and len(self._rows_of) < len(students):
            raise ValueError(f"the names in {self._path} cannot be read: save it as CSV UTF-8")
        if students and not self._rows_of:
            first = f"such as {self._label(self._people[0])!r}" if self._people else "it has none"
            raise ValueError(
                f"no row of {self._path} ({first}) has the id or name of any student, "
                f"such as {students[0].name!r} with the id {students[0].id}"
            )


def _read(path: Path) -> tuple[str, list[Row], int]:
    """Return a roster's separator, its rows, and the number of the one with the headings."""
    with open(path, "rb") as file:
        data = file.read((MAX_MEGABYTES << 20) + 1)
    if len(data) > MAX_MEGABYTES << 20:
        raise ValueError(f"{path} is too large: a roster may have {MAX_MEGABYTES} MB")
    if b"\0" in data:  # As in a workbook, or in UTF-16.
        raise ValueError(f"{path} is not a CSV file in UTF-8: save it as CSV UTF-8")
    text = data.decode(errors="surrogateescape")  # Whatever is not UTF-8 is written back as it was.
    headers = []
    for separator in SEPARATORS:
        rows = list(itertools.islice(split_rows(text, separator), _HEADER_WITHIN))
        for number, row in enumerate(rows):
            if known := _known_headings(row) + (_participant_column(rows[number:]) is not None):
                headers.append((known, -number, len(row.cells), separator))
    if not headers:
        raise ValueError(
            f"{path} has no column of students: it needs a heading such as "
            "ID, Identifier, Email, Username, Student or Name"
        )
    _, top, _, separator = max(headers, key=lambda header: header[:3])
    return separator, list(split_rows(text, separator)), -top


def _known_headings(row: Row) -> int:
    patterns = (_ID, _NAME, _FIRST_NAME, _LAST_NAME)
    return sum(any(p.fullmatch(folded(cell.text)) for p in patterns) for cell in row.cells)


def _participant_column(rows: list[Row]) -> int | None:
    """Find Moodle's "Participant 12" under the first of the rows, in the teacher's language."""
    headings = rows[0]
    first = next((row for row in rows[1:] if any(cell.text for cell in row.cells)), headings)
    for column, cell in enumerate(first.cells):
        if first is not headings and re.fullmatch(r"participant\d+", folded(cell.text)):
            return column
    is_wide = len(headings.cells) > 6 and all(cell.text for cell in headings.cells)
    numbered = [bool(_PARTICIPANT.fullmatch(row.text(0))) for row in (headings, first)]
    return 0 if is_wide and numbered == [False, True] else None


def _is_points(row: Row) -> bool:
    return any(cell.text.casefold() == "points possible" for cell in row.cells)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
