"""A gradebook's rows matched to the students, and the file that uploads their marks."""

from __future__ import annotations

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import InputError
from .columns import choose_column
from .gradebooks import ASSIGNMENT_HEADINGS, Gradebook
from .matching import Author, Match, id_key, match_rows
from .sheet import join_rows, number_in

# What an importer expects beside the ids, the names and the marks, as `folded` spells it.
_REQUIRED = r"section|rootaccount|lastaccess|availability|endoflineindicator"
# Blackboard puts these words in a cell, and around the mark of an earlier attempt.
_WAITING = re.compile(r"(?i)(?:needs grading|in progress) *(?:\((.*)\))?")
_EXCUSED = "EX"  # Only Canvas imports such a word.
_DECIMAL = re.compile(r"-?\d+([.,])\d+")

_Marks = dict[str, str]  # The cells that one upload filled, by `Gradebook.key`.


class Upload(NamedTuple):
    """The file to import, and what there is to say about it."""

    content: bytes
    # For each column and each export, the marks of every upload that was made from it.
    memory: dict[str, Any]
    notes: dict[str, str]  # By id, why a mark was not entered or what it replaced.
    remarks: list[str]  # Sentences for the teacher.


class Roster:
    """A system's gradebook, or any CSV file with ids or names.

    Making one raises `ValueError` for all that could go wrong, so make it before marking.
    `authors` is by the id of the student or the team, and `layout` is their download's.

    Attributes:
        names: The roster's own name for each id that has a row.
        late: Whether each id was late, where the roster tells.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        authors: Mapping[str, Sequence[Author]],
        layout: str,
        column: str | None = None,
    ) -> None:
        self._book = book = Gradebook(Path(path))
        self._authors, self._layout = authors, layout
        self._column = choose_column(book, column)
        self._matches = match_rows(book.people, book.system, authors, layout)
        self._check_matches()
        lateness = book.lateness()
        self.names: dict[str, str] = {}
        self.late: dict[str, bool] = {}
        for key, matches in self._matches.items():
            if rows := _own_rows(matches):
                self.names[key] = " & ".join(filter(None, map(self._name, matches)))
                if lateness:
                    self.late[key] = any(lateness[row] for row in rows)

    def admit_absent(self, id: str) -> bool:
        """Let a mark go to the one row that has this id and no submission, if there is one."""
        if (key := id_key(id)) not in self._matches:
            claimed = {row for team in self._matches.values() for m in team for row in m.rows}
            rows = {
                row
                for row, person in self._book.people.items()
                if row not in claimed and key in map(id_key, (person.system_id, *person.ids))
            }
            if len(rows) != 1:
                return False
            self.names[key] = self._book.people[min(rows)].label
            self._matches[key] = [Match(Author(self.names[key], (id,)), rows)]
        return True

    def upload(
        self,
        scores: Mapping[str, float | None],
        out_of: float,
        memory: Mapping[str, Any],
        *,
        overwrite: bool = False,
    ) -> Upload:
        """Enter the scores, which are by id, scaled from `out_of` to the column's most points.

        `None` excuses a student. A row whose id has no score is left as it is.

        `memory` is that of the last upload, or empty. It tells our own earlier marks from those
        that someone else wrote, which are replaced only with `overwrite`.
        """
        book, column = self._book, self._column
        exports = self._without_outdated(memory.get(column.key, {}))
        scale = column.most / out_of if column.most and out_of else 1.0
        point = self._decimal_sign()
        marks = {
            key: _EXCUSED if score is None else _written(score * scale, point)
            for key, score in scores.items()
            if score is not None or book.system == "canvas"
        }
        filled, notes = self._fill(marks, exports, overwrite)
        notes |= dict.fromkeys(
            scores.keys() - marks.keys(), "excuse them in your gradebook, since no upload can"
        )
        entered = {book.key(row): mark for row, mark in filled.items()}
        others = [earlier for earlier in exports.get(book.digest, []) if earlier != entered]
        remarks = [
            *self._remarks_on_rows(),
            *self._advice(filled, others),
            self._remark_on_column(out_of),
        ]
        exports.pop(book.digest, None)  # The newest upload comes last.
        memory = {**memory, column.key: {**exports, book.digest: [*others, entered]}}
        return Upload(self._content(filled, is_stale=bool(others)), memory, notes, remarks)

    def memory_of(self, earlier_upload: Path, ids: Collection[str]) -> dict[str, Any]:
        """Return the memory that an upload implies: a whole export, filled in for `ids`."""
        try:
            earlier = Gradebook(earlier_upload)
            column = choose_column(earlier, self._column.heading).number
        except ValueError:
            return {}
        authors = {key: self._authors.get(key, [Author(key, (key,))]) for key in ids}
        matches = match_rows(earlier.people, earlier.system, authors, self._layout)
        ours, present = {}, set(map(self._book.key, self._book.people))
        for row in _own_rows([match for team in matches.values() for match in team]):
            text = earlier.rows[row].text(column)
            # An "EX" or an "18.00" came with the export, because we never write those.
            if (mark := number_in(text)) is not None and _written(mark) == text.replace(",", "."):
                ours[earlier.key(row)] = text
        if not present & ours.keys():
            return {}
        is_same = _all_but(earlier, column) == _all_but(self._book, self._column.number)
        return {self._column.key: {(self._book if is_same else earlier).digest: [ours]}}

    def _check_matches(self) -> None:
        book = self._book
        matches = [match for team in self._matches.values() for match in team]
        if not book.people:
            raise InputError(f"{book.path} has headings, but no student's row")
        is_anonymous = all(match.author.ids == (match.author.name,) for match in matches)
        if matches and is_anonymous and book.system == self._layout == "canvas":
            raise InputError(
                f"the download is anonymous, and {book.path} does not have its ids: turn off the "
                "assignment's anonymous grading in Canvas and download both again, "
                "or mark without --roster"
            )
        if matches and not _own_rows(matches):
            example = next(iter(book.people.values())).label
            raise InputError(
                f"no row of {book.path} (such as {example!r}) is any student's. "
                f"For {matches[0].author.name!r}, that is because {matches[0].doubt}"
            )

    def _name(self, match: Match) -> str:
        return match.author.name if match.doubt else self._book.people[min(match.rows)].label

    def _without_outdated(self, exports: Mapping[str, list[_Marks]]) -> dict[str, list[_Marks]]:
        """Forget our marks that a row has moved on from. If one returns, a person has typed it."""
        book = self._book
        cells = {book.key(row): cell for row in book.people if (cell := self._mark_in(row))}
        kept = {digest: [dict(marks) for marks in each] for digest, each in exports.items()}
        uploads = [marks for digest in kept if digest != book.digest for marks in kept[digest]]
        for row_key, cell in cells.items():
            own = [marks for marks in uploads if row_key in marks]
            shown = [n for n, marks in enumerate(own) if _is_same(marks[row_key], cell)]
            for marks in own[: max(shown, default=len(own))]:
                del marks[row_key]
        return kept

    def _fill(
        self, marks: Mapping[str, str], exports: Mapping[str, list[_Marks]], overwrite: bool
    ) -> tuple[dict[int, str], dict[str, str]]:
        """Return the marks that may be entered, by row, and the notes, by id."""
        ours = defaultdict(list)
        for earlier in itertools.chain(*exports.values()):
            for row_key, text in earlier.items():
                ours[row_key].append(text)
        filled, notes = {}, {}
        for key, mark in marks.items():
            said = []
            for match in self._matches[key]:
                whose = f"for {self._name(match)}, " if len(self._matches[key]) > 1 else ""
                if match.doubt:
                    said.append(f"{whose}the mark {mark} was not entered, because {match.doubt}")
                for row in _own_rows([match]):
                    cell, written = self._mark_in(row), ours[self._book.key(row)]
                    if not cell or any(_is_same(cell, own) for own in [mark, *written[-1:]]):
                        filled[row] = mark
                    elif overwrite or any(_is_same(cell, own) for own in written):
                        filled[row] = mark
                        said.append(f"{whose}the mark {mark} replaced the roster's {cell!r}")
                    else:
                        said.append(
                            f"{whose}the roster's {cell!r} was kept, because linkstone did not "
                            f"write it (--overwrite replaces it with {mark})"
                        )
            if said:
                notes[key] = "; ".join(said)
        return filled, notes

    def _mark_in(self, row: int) -> str:
        """Return what a row's cell holds, unless that is a system's way of saying "no mark"."""
        text = self._book.rows[row].text(self._column.number)
        if waiting := _WAITING.fullmatch(text):
            return waiting[1] or ""
        is_default = self._column.heading == "points_awarded" and number_in(text) == 0
        return "" if text == "-" or is_default else text

    def _decimal_sign(self) -> str:
        """Return the sign that the file's own numbers use, or else that its separator implies."""
        book = self._book
        rows = book.rows[book.top + 1 :]
        cells = itertools.chain(
            (row.text(self._column.number) for row in rows),
            (c.text for row in rows for n, c in enumerate(row.cells) if n not in book.identity),
        )
        number = next(filter(None, map(_DECIMAL.fullmatch, cells)), None)
        return number[1] if number else "," if book.separator == ";" else "."

    def _content(self, filled: Mapping[int, str], is_stale: bool) -> bytes:
        book, column = self._book, self._column
        cells = dict(filled)
        if column.number == len(book.headings):
            cells = {book.top: column.heading, **dict.fromkeys(book.people, ""), **filled}
        rows = dict(enumerate(book.rows))
        for number, text in cells.items():
            rows[number] = rows[number].with_cell(column.number, text, book.separator)
        # These systems import every cell that differs from theirs, so an old cell undoes a change.
        if book.system in ASSIGNMENT_HEADINGS:
            kept = sorted({*book.identity, *book.columns(_REQUIRED), column.number})
            left_out = book.people.keys() - filled.keys() if is_stale else ()
            rows = {
                number: row.only(kept) if number >= book.top else row
                for number, row in rows.items()
                if number not in left_out
            }
        return join_rows(list(rows.values()), book.separator).encode(book.encoding)

    def _remarks_on_rows(self) -> list[str]:
        matches = [match for team in self._matches.values() for match in team]
        claimed = {row for match in matches for row in match.rows}
        absent = [person.label for row, person in self._book.people.items() if row not in claimed]
        sure = [match for match in matches if not match.doubt]
        guessed = [self._name(match) for match in sure if match.by_name_alone]
        remarks = []
        if absent:
            listed = "; ".join(absent)
            remarks.append(f"These rows have no submission, and are left as they were: {listed}")
        if guessed and len(guessed) == len(sure):
            remarks.append("The roster and the download share no ids, so names alone were matched.")
        elif guessed:
            remarks.append(f"These rows were matched by name alone: {'; '.join(guessed)}")
        return remarks

    def _advice(self, filled: Mapping[int, str], others: list[_Marks]) -> list[str]:
        """Say what may go wrong if one of the `others` from this export has been imported."""
        book = self._book
        if others and book.system in ASSIGNMENT_HEADINGS:
            return [
                f"{book.path.name} was used for an earlier upload, so upload.csv has only the rows "
                f"that were filled. If you have changed any of those in {book.system.title()} "
                "since, export the gradebook again and mark again, so that your changes are kept."
            ]
        changed = [
            book.people[row].label
            for row, mark in filled.items()
            if any(earlier.get(book.key(row), mark) != mark for earlier in others)
        ]
        if changed and book.system == "moodle":
            return [
                "Moodle skips a grade that was changed after the worksheet was exported. If you "
                "imported an earlier upload.csv, export the worksheet again and mark again, or "
                f"these will keep their old marks: {'; '.join(changed)}"
            ]
        return []

    def _remark_on_column(self, out_of: float) -> str:
        where = f"upload.csv has the marks under {self._column.heading!r}"
        if self._column.most:
            return f"{where}, out of {self._column.most:g}."
        return f"{where}. The roster states no maximum, so they are raw scores, out of {out_of:g}."


def _own_rows(matches: list[Match]) -> list[int]:
    return [row for match in matches if not match.doubt for row in sorted(match.rows)]


def _is_same(mark: str, other: str) -> bool:
    return mark.upper() == other.upper() or (
        number_in(mark) is not None and number_in(mark) == number_in(other)
    )


def _written(mark: float, point: str = ".") -> str:
    return f"{mark:.2f}".rstrip("0").rstrip(".").replace(".", point)


def _all_but(book: Gradebook, column: int) -> list[list[str]]:
    others = [n for n in range(len(book.headings)) if n != column]
    return [book.cells(n) for n in others]
