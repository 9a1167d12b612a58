"""`decisions.csv`, in which the teacher has the last word. linkstone writes only its headings."""

from __future__ import annotations

import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .._classroom.matching import folded, id_key
from .._classroom.sheet import number_in, read_text, table_with
from .._errors import InputError
from .._formats.gradebook import write_sheet
from .._submissions.files import listed

FILE_NAME = "decisions.csv"
HEADINGS = ("id", "part", "score", "change", "status", "reason")
EXCUSED, LATE, ON_TIME = STATUSES = ("excused", "late", "on time")

_MAX_REASON_LENGTH = 5000
_NAMES_OF_THE_TOTAL = ("", "total", "score")


@dataclass(frozen=True)
class Decision:
    """One row. It has a score or a change, or else only a status or a reason."""

    row: int  # As a spreadsheet numbers it.
    id: str
    part: str  # Empty for the total.
    score: float | None
    change: float
    status: str
    reason: str

    @property
    def is_on_marks(self) -> bool:
        """Whether it has a score or a change."""
        return self.score is not None or bool(self.change)

    @property
    def key(self) -> str:
        """What tells it from other decisions, wherever its row has moved."""
        return ascii([self.id, self.part, self.score, self.change, self.status])


def read_decisions(
    folder: Path, ids: Collection[str], is_absent: Callable[[str], bool], parts: Mapping[str, float]
) -> dict[str, list[Decision]]:
    """Return a folder's decisions by id, or raise an error that names the row of a bad one.

    `ids` have handed work in, and another id must be of a student who `is_absent`. `parts` has the
    points of each part.
    """
    if not (path := folder / FILE_NAME).exists():
        return {}
    reader = _Reader(ids, is_absent, parts)
    decisions: dict[str, list[Decision]] = defaultdict(list)
    for number, cells in _rows(path):
        try:
            if decision := reader.decision(number, cells):
                _require_no_clash(decision, decisions[decision.id])
                decisions[decision.id].append(decision)
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return dict(decisions)


def begin_decisions(folder: Path) -> None:
    """Write the headings, unless the file is there."""
    if not (folder / FILE_NAME).exists():
        write_sheet(folder / FILE_NAME, [HEADINGS])


def misplaced_decisions(folder: Path) -> list[str]:
    """Return a line for each file that a spreadsheet may have saved in place of ours."""
    return [
        f"{other.name} is not read: save it as {FILE_NAME}."
        for other in sorted(folder.glob("[dD]ecisions*"))
        if other.name.lower() != FILE_NAME or not (folder / FILE_NAME).samefile(other)
    ]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the number of each row below the headings, and its cells by those."""
    text, _ = read_text(path)
    if not (table := table_with(HEADINGS, text if text.strip() else ",".join(HEADINGS))):
        raise InputError(f"{path} needs a row with each of the headings {listed(HEADINGS, 6)} once")
    rows, top = table
    headings = list(map(folded, rows[top]))
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if any(row[len(headings) :]):
            raise InputError(
                f"{path}, row {number}: it has more cells than there are headings. Put quotes "
                "around a reason or a number that has a comma"
            )
        yield number, dict.fromkeys(HEADINGS, "") | dict(zip(headings, row, strict=False))


class _Reader:
    def __init__(
        self, ids: Collection[str], is_absent: Callable[[str], bool], parts: Mapping[str, float]
    ) -> None:
        self._ids, self._is_absent, self._parts = ids, is_absent, parts
        self._ids_by_key = defaultdict(list)
        for id in ids:
            self._ids_by_key[id_key(id)].append(id)

    def decision(self, number: int, cells: dict[str, str]) -> Decision | None:
        """Return a row's decision. One with an id and a part alone is still to be filled in."""
        if not any(cells[heading] for heading in HEADINGS):
            return None
        id, part = self._id(cells["id"].removeprefix("'")), self._part(cells["part"])
        if not any(cells[heading] for heading in HEADINGS[2:]):
            return None
        score, change = _number(cells, "score"), _number(cells, "change")
        status = " ".join(re.split(r"[\s_-]+", cells["status"].casefold()))
        if status and status not in STATUSES:
            allowed = listed(map(repr, STATUSES), last="or")
            raise InputError(f"status is {allowed}, not {reprlib.repr(cells['status'])}")
        if status and part:
            raise InputError(f"the status {status!r} is for the whole mark: leave part empty")
        if score is not None and change is not None:
            raise InputError("it has both a score and a change: give each a row of its own")
        most = self._parts[part] if part else round(sum(self._parts.values()), 2)
        if score is not None and not 0 <= score <= most:
            raise InputError(f"score is from 0 to {most:g}, not {score:g}. A bonus is a change")
        if change is not None and abs(change) > (total := sum(self._parts.values())):
            raise InputError(f"change is from {-total:g} to {total:g}, not {change:g}")
        if len(cells["reason"]) > _MAX_REASON_LENGTH:
            raise InputError(f"a reason may have {_MAX_REASON_LENGTH:,} characters")
        if cells["reason"].startswith('"') and cells["reason"].count('"') == 1:
            raise InputError("its reason opens a quote that nothing closes")
        return Decision(number, id, part, score, change or 0.0, status, cells["reason"])

    def _id(self, text: str) -> str:
        if text.count(",") > 1:
            raise InputError("all its cells are in the first column: give each a column of its own")
        found = [text] if text in self._ids else self._ids_by_key.get(id_key(text), [])
        if len(found) > 1:
            raise InputError(f"the id {text!r} could be {listed(map(repr, found), last='or')}")
        if not found and not (text and self._is_absent(text)):
            raise InputError(
                f"no student has the id {reprlib.repr(text)}: copy it from marks.csv, or give "
                "--roster for one who handed nothing in"
            )
        return found[0] if found else id_key(text)

    def _part(self, text: str) -> str:
        if text in self._parts:
            return text
        wanted = _plain(text)
        found = [name for name in self._parts if wanted in (_plain(name), f"{_plain(name)} (part)")]
        if len(found) == 1:
            return found[0]
        if not found and wanted in _NAMES_OF_THE_TOTAL:
            return ""
        names = listed(map(repr, self._parts), len(self._parts), "or")
        raise InputError(f"part is {names}, or empty for the total, and not {reprlib.repr(text)}")


def _plain(name: str) -> str:
    return " ".join(name.removeprefix("'").casefold().split())


def _number(cells: dict[str, str], heading: str) -> float | None:
    if not (text := cells[heading].removeprefix("'")):
        return None
    number = number_in(re.sub(r"^[−–]\s*", "-", text).removeprefix("+"))
    if number is None or re.search(r",\d{3}$", text):  # That comma may part thousands.
        raise InputError(f"{heading} is a number of points, such as 7.5, not {reprlib.repr(text)}")
    return number


def _require_no_clash(new: Decision, earlier: Iterable[Decision]) -> None:
    for old in earlier:
        if new.part == old.part and None not in (new.score, old.score) and new.score != old.score:
            raise InputError(f"row {old.row} gives {new.id} another score: delete one of the two")
        if {new.status, old.status} == {LATE, ON_TIME}:
            raise InputError(f"row {old.row} says that {new.id} was {old.status}")
        if new.change and (new.key, new.reason) == (old.key, old.reason):
            raise InputError(
                f"it repeats row {old.row}: delete one, or give it a reason of its own"
            )
