"""A CSV file in which some cells can be changed while every other byte stays as it was."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from .._errors import InputError
from .matching import folded

MAX_MEGABYTES = 10
HEADINGS_WITHIN = 20  # Rows. A title may stand above them.
SEPARATORS = ",;\t|"

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx and .ods begin, and a true .xls.


class Cell(NamedTuple):
    """A cell as it was written, with its quotes."""

    raw: str

    @property
    def text(self) -> str:
        """What the cell says, without quotes or the space around it."""
        text = self.raw.strip(" \t\xa0")
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        return text.strip()


class Row(NamedTuple):
    """A row's cells, and the line end after them."""

    cells: list[Cell]
    end: str

    def text(self, column: int) -> str:
        """Return what a cell says. A short row's last cells are empty."""
        return self.cells[column].text if column < len(self.cells) else ""

    def with_cell(self, column: int, text: str, separator: str) -> Row:
        """Return the row with one cell changed, and quoted if it must be or the old one was."""
        cells = self.cells + [Cell("")] * (column + 1 - len(self.cells))
        if cells[column].raw.startswith('"') or re.search(f'["\r\n{separator}]', text):
            text = '"' + text.replace('"', '""') + '"'
        cells[column] = Cell(text)
        return Row(cells, self.end)

    def only(self, columns: list[int]) -> Row:
        """Return the row without its other cells."""
        return Row([self.cells[n] for n in columns if n < len(self.cells)], self.end)


def read_text(path: Path) -> tuple[str, str]:
    """Return a CSV file's text, and the encoding in which to write it back."""
    from charset_normalizer import from_bytes

    try:
        with open(path, "rb") as file:
            data = file.read((MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or a zip, not a CSV file: save it as CSV UTF-8")
    if len(data) > MAX_MEGABYTES << 20:
        raise InputError(f"{path} is too large: a sheet may have {MAX_MEGABYTES} MB")
    # A list of names is not prose, and is misjudged by its letters. With a sample of one byte,
    # all that counts is the byte-order mark and whether the whole file decodes.
    found = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if found is None or "\0" in str(found):
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as CSV UTF-8"
        )
    return str(found), "utf_8_sig" if found.bom and found.encoding == "utf_8" else found.encoding


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """Yield a CSV's rows. The `csv` module would forget how each cell was quoted."""
    quoted = r' *"[^"]*(?:""[^"]*)*" *'
    cell = re.compile(rf"({quoted}|[^{separator}\r\n]*)([{separator}]|\r\n|\r|\n|\Z)")
    cells = []
    for found in cell.finditer(text):
        cells.append(Cell(found[1]))
        if found[2] != separator:
            yield Row(cells, found[2])
            cells = []


def table_with(headings: Collection[str], text: str) -> tuple[list[list[str]], int] | None:
    """Return a sheet's cells, and the index of the row that has each heading once, if one does."""
    for separator in SEPARATORS:
        rows = split_rows(text.removeprefix("\ufeff"), separator)
        cells = [[cell.text for cell in row.cells] for row in rows]
        while cells and not any(cells[-1]):
            cells.pop()
        for index, row in enumerate(cells[:HEADINGS_WITHIN]):
            if all(list(map(folded, row)).count(heading) == 1 for heading in headings):
                return cells, index
    return None


def join_rows(rows: list[Row], separator: str) -> str:
    """Return the text that `split_rows` read."""
    return "".join(separator.join(cell.raw for cell in row.cells) + row.end for row in rows)


def number_in(text: str) -> float | None:
    """Return the number that a cell holds, with either decimal sign."""
    text = unicodedata.normalize("NFKC", text).replace(",", ".")
    text = re.sub(r"\.(?=\d{3}\.)", "", text)  # As in 1,000.00.
    return float(text) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", text) else None
