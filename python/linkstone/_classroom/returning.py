"""The names under which Canvas and Moodle take a file of feedback back to its student."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .download import Class
from .gradebooks import Gradebook
from .layouts import canvas_upload
from .matching import folded, match_rows

_NAME_LETTERS = 40


class Address(NamedTuple):
    """Where one submission's feedback goes."""

    files: tuple[str, ...]  # One for each student who is to get it.
    doubt: str = ""  # Why some or all of its authors get none, in words that follow "because".


def return_addresses(download: Class, roster: Path | None) -> dict[str, Address] | None:
    """Return the address of each id, or `None` unless these files tell where feedback goes."""
    if download.layout == "canvas":
        return _for_canvas(download)
    # Moodle reads a team's number as some participant's, and only the worksheet can tell.
    if download.layout == "moodle" and roster and (book := Gradebook(roster)).worksheet:
        return _for_moodle(download, book)
    return None


def _for_canvas(download: Class) -> dict[str, Address]:
    """Canvas takes the first two numbers between underscores for a user and their upload."""
    uploads = {student.id: canvas_upload(student.entries) for student in download.students}
    claims = Counter(upload.user for upload in uploads.values() if upload)
    addresses = {}
    for student in download.students:
        if (upload := uploads[student.id]) is None:
            address = Address((), "Canvas takes feedback only on an uploaded file")
        elif claims[upload.user] > 1:
            address = Address((), f"several submissions have the id {upload.user}")
        else:
            # Canvas strips a group's name from the front, and no group's has a hyphen there.
            label = "anon" if upload.is_anonymous else _label(student.own_name)
            address = Address((f"{label}_{upload.user}_{upload.number}_feedback.html",))
        addresses[student.id] = address
    return addresses


def _for_moodle(download: Class, book: Gradebook) -> dict[str, Address]:
    """Moodle takes what follows the first underscore for a participant, and checks nothing else."""
    authors = {student.id: student.authors for student in download.students}
    addresses = {}
    for id, matches in match_rows(book.people, book.system, authors, download.layout).items():
        files, doubts = set(), []
        for match in matches:
            if match.doubt or match.by_name_alone:
                doubts.append(match.doubt or "only the name fits a row of the worksheet")
                continue
            for person in (book.people[row] for row in match.rows):
                prefix = f"{_label(person.name)}_{person.system_id}"
                files.add(f"{prefix}_assignsubmission_file_feedback.html")
        addresses[id] = Address(tuple(sorted(files)), ", and ".join(dict.fromkeys(doubts)))
    return addresses


def _label(name: str) -> str:
    """Return a beginning for a file's name, in which neither system finds a number or a folder."""
    return "for-" + "".join(filter(str.isascii, folded(name)))[:_NAME_LETTERS]
