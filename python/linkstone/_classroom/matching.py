"""Which of a roster's rows are whose. In doubt there is no match, so no mark goes astray."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .download import Student


_MAX_WORDS = 10

_Index = dict[str, list[int]]


class Author(NamedTuple):
    """Someone who handed work in, with all that a roster might know them by."""

    name: str
    ids: tuple[str, ...]


class Person(NamedTuple):
    """What a row says about who it is."""

    name: str
    ids: list[str]  # One for each column of ids.
    team: str


def match_rows(people: Mapping[int, Person], students: Sequence[Student]) -> _Index:
    """Return the rows of each student who has any, by id. A row that two claim is neither's."""
    finder = _Finder(people, [author for student in students for author in student.authors])
    found = {
        student.id: sorted({row for author in student.authors for row in finder.rows_of(author)})
        for student in students
    }
    claims = Counter(row for rows in found.values() for row in rows)
    found = {student: [row for row in rows if claims[row] == 1] for student, rows in found.items()}
    return {student: rows for student, rows in found.items() if rows}


class _Finder:
    """Looks an author up by team, then by id, then by name."""

    def __init__(self, people: Mapping[int, Person], authors: list[Author]) -> None:
        self._people = people
        self._by_name: _Index = defaultdict(list)
        self._by_team: _Index = defaultdict(list)
        columns: dict[int, _Index] = defaultdict(lambda: defaultdict(list))
        for row, person in people.items():
            for spelling in _spellings(person.name):
                self._by_name[spelling].append(row)
            if team := folded(person.team):
                self._by_team[team].append(row)
            for column, text in enumerate(person.ids):
                # An address also stands for its user.
                for key in {_id_key(text), _id_key(text.partition("@")[0])} - {""}:
                    columns[column][key].append(row)
        self._by_id = list(columns.values())
        # One student's number may be another's in another column, so just one column serves.
        numbers = {_id_key(known) for author in authors for known in author.ids if known.isdigit()}
        best = max(self._by_id, key=lambda index: len(numbers & index.keys()), default={})
        self._by_number = best if numbers & best.keys() else {}
        self._numbered = {row for rows in self._by_number.values() for row in rows}

    def rows_of(self, author: Author) -> list[int]:
        name = folded(author.name)
        if name in self._by_team:  # A Moodle team's number is no participant's.
            return self._by_team[name]
        namesakes = self._by_name.get(name, [])
        for key in map(_id_key, author.ids):
            for index in [self._by_number] if key.isdigit() else self._by_id:
                if rows := index.get(key):
                    is_one_person = len({self._people[row].name for row in rows}) == 1
                    return rows if is_one_person and (not namesakes or rows[0] in namesakes) else []
        if len(namesakes) != 1:
            return []
        has_another_number = namesakes[0] in self._numbered and any(map(str.isdigit, author.ids))
        return [] if has_another_number else namesakes


def folded(text: str) -> str:
    """Return a name's letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _id_key(text: str) -> str:
    """Return an id without the case and the zeros that a spreadsheet may have changed."""
    text = unicodedata.normalize("NFKC", text).casefold()
    number = re.fullmatch(r"([0-9]+)(?:[.,]0+)?", text)
    return (number[1].lstrip("0") or "0") if number else text


def _spellings(name: str) -> set[str]:
    """Return a name folded, with the family name first or last, wherever that may begin."""
    words = [word for word in map(folded, re.split(r"[\s,]+", name)[:_MAX_WORDS]) if word]
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}
