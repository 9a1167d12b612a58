"""Which of a roster's columns takes the marks, and the most points that it allows."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._errors import InputError
from .gradebooks import ASSIGNMENT_HEADINGS, Gradebook
from .sheet import number_in

_CHOICES_SHOWN = 30
# Headings, as `folded` spells them.
_MARK = r"grade|mark|(total)?score|points(awarded)?"
_PROSE = r"notes?|comments?|remarks?|feedback"
_MAXIMUM = r"max(imum)?(grade|mark|score|points)|pointsavailable"
# Blackboard's and Brightspace's columns that would not take a number as points.
_NOT_POINTS = re.compile(r"(?i)percentage|letter|text|complete.*|passfail")


class Column(NamedTuple):
    """The column for the marks."""

    number: int  # One past the last, if it is to be added.
    heading: str
    key: str  # The same in a later export, though the assignment be renamed.
    most: float | None


def choose_column(book: Gradebook, wanted: str | None) -> Column:
    """Return the column called `wanted`, or else the only one that can be meant."""
    if book.columns("lastdownloadedfromthiscourse"):
        raise InputError(
            f"{book.path} is the export of Moodle's gradebook, which does not give the most points "
            'to scale the marks to: use the assignment\'s "Download grading worksheet" instead'
        )
    choices = _choices(book)
    if not choices and book.system in ("plain", "github"):  # Nothing but ids and names.
        return Column(len(book.headings), wanted or "score", wanted or "score", None)
    parts = {n: _parts(book, n) for n in choices}
    if wanted is not None:
        found = [n for n in choices if book.headings[n] == wanted] or [
            n
            for n in choices
            if _plain(wanted) in map(_plain, [book.headings[n], parts[n].get("title") or ""])
        ]
    elif book.system in ASSIGNMENT_HEADINGS or (len(choices) == 1 and book.worksheet):
        found = [n for n in choices if parts[n]] or choices
    else:
        empty = [] if book.worksheet else [n for n in choices if not any(book.cells(n))]
        found = book.columns(_MARK) or [n for n in empty if n not in book.columns(_PROSE)]
    if len(found) != 1:
        raise _unclear(book, wanted, found, choices)
    number = found[0]
    heading = book.headings[number]
    key = parts[number].get("key") or heading
    return Column(number, heading, key, _most_points(book, number))


def _choices(book: Gradebook) -> list[int]:
    """Return the columns that a mark could be imported from."""
    if book.worksheet and book.worksheet.grade is not None:
        return book.columns("grade")[:1] or [book.worksheet.grade]
    others = [n for n, text in enumerate(book.headings) if text and n not in book.identity]
    if book.points:
        others = [n for n in others if not book.points.text(n).startswith("(")]  # "(read only)"
    assignments = [n for n in others if _parts(book, n)]
    if book.system == "canvas" and book.points:  # It makes an assignment of a column added by hand.
        return [n for n in others if n in assignments or book.points.text(n)]
    return assignments if book.system in ASSIGNMENT_HEADINGS else others


def _parts(book: Gradebook, column: int) -> dict[str, str | None]:
    pattern = ASSIGNMENT_HEADINGS.get(book.system)
    found = pattern.fullmatch(book.headings[column]) if pattern else None
    return found.groupdict() if found else {}


def _unclear(
    book: Gradebook, wanted: str | None, found: list[int], choices: list[int]
) -> InputError:
    if not choices:
        return InputError(
            f"{book.path} has no assignment that takes points: "
            f"add one in {book.system.title()}, and export the gradebook again"
        )
    headings = [repr(book.headings[n]) for n in found or choices]
    listed = ", ".join(headings[:_CHOICES_SHOWN]) + ", ..." * (len(headings) > _CHOICES_SHOWN)
    if wanted is None:
        trouble = "does not show which column is for the marks"
    else:
        trouble = f"has {'several columns' if found else 'no column for marks'} called {wanted!r}"
    return InputError(f"{book.path} {trouble}: give --column and one of {listed}")


def _most_points(book: Gradebook, column: int) -> float | None:
    where = f"in {book.path}, {book.headings[column]!r}"
    remedy = "set the assignment's points in the gradebook, and export it again"
    kind, stated = _parts(book, column).get("kind") or "", _stated_maxima(book, column)
    if _NOT_POINTS.fullmatch(kind):
        raise InputError(f"{where} is shown as {kind!r}, not in points: {remedy}")
    if len(stated) > 1:
        raise InputError(f"{where} is out of {stated[0]!r} in one row and {stated[1]!r} in another")
    if not stated:
        if book.system in ASSIGNMENT_HEADINGS:
            raise InputError(f"{where} does not give its most points: {remedy}")
        return None
    most, steps = number_in(stated[0]), stated[0].splitlines()
    if len(steps) > 1 and book.worksheet:
        raise InputError(f"{where} is on the scale {', '.join(steps)!r}, not in points: {remedy}")
    if most is None or most < 0:
        raise InputError(f"{where} has {stated[0]!r} as its most points: write a number")
    if most == 0 and book.system != "github":  # GitHub writes 0 where it ran no tests.
        raise InputError(f"{where} is worth 0 points, so no mark can be scaled to it: {remedy}")
    return most or None


def _stated_maxima(book: Gradebook, column: int) -> list[str]:
    """Return each way in which the roster states a column's most points."""
    in_heading = re.search(r"(?i)\b(?:out of|max\w*)[ .:]*(\d+(?:[.,]\d+)?)", book.headings[column])
    if book.points:
        stated = [book.points.text(column)]
    elif book.system in ASSIGNMENT_HEADINGS:
        stated = [re.sub(r",(?=\d{3}$)", "", _parts(book, column).get("most") or "")]  # 1,000
    elif maximum := book.columns(_MAXIMUM + "|scale" * bool(book.worksheet)):
        stated = book.cells(maximum[0])
    elif book.worksheet and book.worksheet.grade == column:
        stated = book.cells(column + 1)
    else:
        stated = [in_heading[1]] if in_heading else []
    return list({number_in(text) or text: text for text in stated if text}.values())


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
