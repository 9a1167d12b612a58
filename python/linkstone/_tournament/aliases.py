"""`aliases.csv`: each student's lasting name in an anonymous report."""

from __future__ import annotations

import itertools
import random
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from .._classroom.matching import folded, id_key
from .._classroom.sheet import read_text, table_with
from .._errors import InputError
from .._formats.gradebook import write_sheet
from .._system.terminal import printable, tell

FILE_NAME = "aliases.csv"
HEADINGS = ("id", "name", "alias")

# Words, since a spreadsheet would take a code such as 3e12 or MAR1 for a number or a date.
_COLOURS = (
    "Amber Azure Bronze Cobalt Copper Coral Crimson Emerald Golden Indigo Ivory Jade Lilac Maroon "
    "Ochre Olive Pearl Ruby Russet Saffron Scarlet Silver Teal Violet"
)
_ANIMALS = (
    "Badger Beaver Bison Condor Crane Dolphin Eagle Falcon Finch Fox Gazelle Gecko Heron Ibex "
    "Jaguar Kestrel Koala Lark Lemur Lynx Marten Moose Narwhal Newt Ocelot Orca Osprey Otter Owl "
    "Panda Pelican Puffin Raven Salmon Seal Stork Swan Tiger Toucan Wren"
)


class Aliases:
    """A folder's file, which the teacher may have sorted, added to or changed in a spreadsheet."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        text = read_text(self._path)[0].removeprefix("\ufeff") if self._path.exists() else ""
        self._rows, self._first = self._table(text if text.strip() else ",".join(HEADINGS))
        headings = list(map(folded, self._rows[self._first - 1]))
        self._id, self._name, self._alias = map(headings.index, HEADINGS)
        for row in self._rows[self._first :]:
            row += [""] * (len(headings) - len(row))

    def given(self) -> set[str]:
        """Return the aliases so far."""
        return {_plain(row[self._alias]) for row in self._rows[self._first :]} - {""}

    def of(self, ids: Mapping[str, str], public: Collection[str]) -> dict[str, str]:
        """Return the alias of each name in `ids`. One that is new is drawn, and is kept."""
        self._require_distinct(public)
        rows = self._rows_of(ids)
        unused = _drawn({*map(folded, [*self.given(), *public])})
        lacking = [name for name in ids if name not in rows or not rows[name][self._alias]]
        for name in lacking:
            if name not in rows:
                rows[name] = row = [""] * len(self._rows[self._first - 1])
                row[self._id], row[self._name] = ids[name], name
                self._rows.append(row)
            rows[name][self._alias] = next(unused)
        if lacking:
            write_sheet(self._path, self._rows)
            whom = lacking[0] if len(lacking) == 1 else f"{len(lacking):,} bots"
            tell(f"Drew an alias for {whom}: see {self._path}.")
        return {name: _plain(row[self._alias]) for name, row in rows.items()}

    def _rows_of(self, ids: Mapping[str, str]) -> dict[str, list[str]]:
        """Match by id, and then by what is left where a spreadsheet has rewritten a number."""
        free = dict(enumerate(self._rows[self._first :], self._first + 1))
        found: dict[str, list[str]] = {}
        for column, key in (self._id, _plain), (self._id, _loose), (self._name, _plain):
            numbers: dict[str, list[int]] = {}
            for number, row in free.items():
                numbers.setdefault(key(row[column]), []).append(number)
            for name in [name for name in ids if name not in found]:
                fitting = numbers.pop(key(ids[name] if column == self._id else name), [])
                if len(fitting) > 1:
                    rows = f"rows {fitting[0]} and {fitting[1]}"
                    raise InputError(f"{self._path}: {rows} are both for {name}: delete one")
                if fitting:
                    found[name] = free.pop(fitting[0])
        return found

    def _require_distinct(self, public: Collection[str]) -> None:
        owners = dict.fromkeys(map(folded, public), "a bot that plays under its own name")
        for number, row in enumerate(self._rows[self._first :], self._first + 1):
            alias, own = _plain(row[self._alias]), f"row {number}"
            if alias and (owner := owners.setdefault(folded(alias), own)) != own:
                raise InputError(
                    f"{self._path}, {own}: the alias {alias!r} is taken by {owner}. "
                    "Change it, or empty its cell to have one drawn"
                )

    def _table(self, text: str) -> tuple[list[list[str]], int]:
        """Return the cells, and the index of the row below the headings."""
        if table := table_with(HEADINGS, text):
            return table[0], table[1] + 1
        raise InputError(f"{self._path} needs a row with the headings id, name and alias")


def _plain(text: str) -> str:
    """Return a text as it is after a trip through the file, where a quote keeps it from running."""
    return " ".join(printable(text).split()).lstrip("'")


def _loose(text: str) -> str:
    return id_key(_plain(text))


def _drawn(taken: Collection[str]) -> Iterator[str]:
    """Yield free aliases, in an order that follows from no seed."""
    pairs = list(map(" ".join, itertools.product(_COLOURS.split(), _ANIMALS.split())))
    for lap in itertools.count(1):
        random.SystemRandom().shuffle(pairs)
        aliases = (pair if lap == 1 else f"{pair} {lap}" for pair in pairs)
        yield from (alias for alias in aliases if folded(alias) not in taken)
