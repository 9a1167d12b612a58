"""Which of a roster's rows are whose. Where two facts disagree there is no match."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MAX_WORDS = 10

_Index = defaultdict[str, set[int]]


class Author(NamedTuple):
    """Someone who handed work in, with all that a roster might know them by."""

    name: str
    ids: tuple[str, ...]


class Person(NamedTuple):
    """What a row says about who it is."""

    name: str
    label: str  # What to call the row, which may have no name.
    system_id: str  # What the downloads of the gradebook's own system call this person.
    ids: tuple[str, ...]  # Those that are known outside that system too.
    teams: tuple[str, ...]  # A cell from each column that may be the one of teams.
    anonymous_name: str  # Moodle's "Participant", in the worksheet's language.
    repository: str


class Match(NamedTuple):
    """An author's rows, or why no mark goes into them."""

    author: Author
    rows: set[int]
    doubt: str = ""  # Words that follow "because".
    by_name_alone: bool = False


def match_rows(
    people: Mapping[int, Person], system: str, authors: Mapping[str, Sequence[Author]], layout: str
) -> dict[str, list[Match]]:
    """Return a match for each author of each submission. A row that two claim is neither's."""
    finder = _Finder(people, system, [a for team in authors.values() for a in team], layout)
    found = {
        key: [match for author in team or [Author(key, ())] for match in finder.matches(author)]
        for key, team in authors.items()
    }
    claims: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for key, matches in found.items():
        for match in matches:
            for row in () if match.doubt else match.rows:
                claims[row][key] = match.author.name

    def undisputed(key: str, match: Match) -> Match:
        for row in () if match.doubt else match.rows:
            for rival, name in claims[row].items():
                if rival != key:
                    doubt = f"the row of {people[row].label} also fits the submission of {name}"
                    return match._replace(doubt=doubt + f" ({rival})" * (rival != name))
        return match

    return {key: [undisputed(key, match) for match in matches] for key, matches in found.items()}


class _Finder:
    """Looks up each fact about an author."""

    def __init__(
        self, people: Mapping[int, Person], system: str, authors: list[Author], layout: str
    ) -> None:
        self._people, self._layout = people, layout
        # A download and a gradebook of one system share an id, and no other column can hold it.
        self._same_system = system == layout and any(p.system_id for p in people.values())
        # A login is only what is left of a repository's name, after a prefix that we guess.
        self._by_repository: _Index = defaultdict(set)
        self._by_name: _Index = defaultdict(set)
        self._by_id: _Index = defaultdict(set)
        self._by_mailbox: _Index = defaultdict(set)
        team_columns: defaultdict[int, _Index] = defaultdict(lambda: defaultdict(set))
        for row, person in people.items():
            self._by_repository[id_key(person.repository)].add(row)
            for spelling in _spellings(person.name):
                self._by_name[spelling].add(row)
            for key in map(id_key, filter(None, self._comparable_ids(person))):
                self._by_id[key].add(row)
                if "@" in key:
                    self._by_mailbox[_mailbox(key)].add(row)
            for column, team in enumerate(person.teams if layout == "moodle" else ()):
                team_columns[column][_team_key(team)].add(row)
        # Moodle translates its headings, so the column of teams is known by the names in it.
        names = {_team_key(author.name) for author in authors}
        self._team_column = max(
            team_columns, key=lambda n: (len(names & team_columns[n].keys()), n), default=0
        )
        self._by_team = team_columns[self._team_column]

    def matches(self, author: Author) -> list[Match]:
        """Return the author's match, or one for each member if the author is a Moodle team."""
        if self._layout == "github" and (rows := self._by_repository.get(id_key(author.ids[-1]))):
            return [Match(author, rows)]
        if self._layout != "moodle":
            return [self._person(author)]
        if self._same_system:
            numbered = self._rows_with(author.ids[0]) if author.ids else set()
            # Teams are numbered too, so a number counts only together with its row's name.
            if numbered and all(_is_participant(author, self._people[row]) for row in numbered):
                return [Match(author, numbered)]
        if rows := self._by_team.get(_team_key(author.name)):
            teams = {row: self._people[row].teams[self._team_column] for row in sorted(rows)}
            members = [row for row, team in teams.items() if team == author.name] or list(teams)
            if len({teams[row] for row in members}) > 1:
                return [Match(author, rows, "several of the roster's teams have such a name")]
            return [Match(Author(self._people[row].label, ()), {row}) for row in members]
        if self._same_system and any(map(str.isdigit, author.ids)):
            doubt = f"the worksheet has no team and no participant {author.ids[0]} of this name"
            return [Match(author, set(), doubt)]
        return [self._person(Author(author.name, ()))]  # Only the worksheet has Moodle's numbers.

    def _comparable_ids(self, person: Person) -> tuple[str, ...]:
        if self._same_system:
            return (person.system_id,)
        return (person.system_id, *person.ids) if self._layout == "plain" else person.ids

    def _rows_with(self, known: str) -> set[int]:
        """Return the rows that have an id. An address and its user's name stand for each other."""
        key = id_key(known)
        related = self._by_id.get(_mailbox(key)) if "@" in key else self._by_mailbox.get(key)
        return self._by_id.get(key) or related or set()

    def _person(self, author: Author) -> Match:
        ids = author.ids[:1] if self._same_system else author.ids
        by_id = {f"the id {known}": rows for known in ids if (rows := self._rows_with(known))}
        by_name = self._by_name.get(folded(author.name))
        facts = by_id | ({"the name": by_name} if by_name else {})
        if not facts:
            return Match(author, set(), "no row of the roster has this student's id or name")
        rows = set.intersection(*facts.values())
        if not rows:
            each = (f"{fact} fits {self._people[min(fits)].label}" for fact, fits in facts.items())
            doubt = f"the facts point to different rows: {', and '.join(each)}"
            return Match(author, set().union(*facts.values()), doubt)
        person = self._people[min(rows)]
        is_listed_twice = by_id and all(self._people[row] == person for row in rows)
        if len(rows) > 1 and not is_listed_twice:
            return Match(author, rows, f"{len(rows)} rows fit {' and '.join(facts)}")
        if not by_id and (other := self._rival_id(ids, person)):
            return Match(author, set(), f"the row with this name has another id, {other}")
        # An id that was typed in, or that comes from another system, may be a stranger's by chance.
        if len(facts) == 1 and not self._same_system and _are_strangers(author, person):
            doubt = f"{next(iter(facts))} is in the row of {person.label}, whose name differs"
            return Match(author, set(), doubt)
        return Match(author, rows, by_name_alone=not by_id)

    def _rival_id(self, ids: Sequence[str], person: Person) -> str:
        """Return the row's id that would be among `ids` if the row were their owner's."""
        if self._same_system and ids:
            return person.system_id
        has_address = any("@" in known for known in ids)
        return next((known for known in person.ids if has_address and "@" in known), "")


def folded(text: str) -> str:
    """Return a name's letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def id_key(text: str) -> str:
    """Return an id without Brightspace's "#", or the case and zeros that a spreadsheet changes."""
    text = unicodedata.normalize("NFKC", text).casefold().strip().removeprefix("#")
    number = re.fullmatch(r"([0-9]+)(?:[.,]0+)?", text)
    return (number[1].lstrip("0") or "0") if number else text


def _mailbox(address: str) -> str:
    return address.partition("@")[0]


def _team_key(name: str) -> str:
    return folded(name) or name  # A team may be called by an emoji.


def _words(name: str) -> list[str]:
    return [word for word in map(folded, re.split(r"[\s,]+", name)[:_MAX_WORDS]) if word]


def _spellings(name: str) -> set[str]:
    """Return a name folded, with the family name first or last, wherever that may begin."""
    words = _words(name)
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}


def _are_strangers(author: Author, person: Person) -> bool:
    """Tell whether both have a real name, and they share nothing but perhaps an initial."""
    name = folded(author.name)
    words = [word for word in _words(person.name) if len(word) > 1 or not word.isascii()]
    has_name = bool(name) and author.name not in author.ids
    return has_name and bool(words) and not any(word in name for word in words)


def _is_participant(author: Author, person: Person) -> bool:
    """Tell whether Moodle would give this row's folder the author's name."""
    names = _spellings(person.name) | _spellings(person.anonymous_name)
    parts = author.name.split("-")  # Before Moodle 4.1 the team's name and a hyphen came first.
    return any(folded("".join(parts[cut:])) in names for cut in range(len(parts)))
