"""A CSV file in which some cells can be changed while every other byte stays as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

SEPARATORS = ",;\t|"


class Cell(NamedTuple):
    """A cell as it was written, with its quotes."""

    raw: str

    @property
    def text(self) -> str:
        """What the cell says, without quotes or the space around it."""
        text = self.raw.strip("\ufeff \t\xa0")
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


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """Yield a CSV's rows. The `csv` module would forget how each cell was quoted."""
    quoted = r'\ufeff? *"[^"]*(?:""[^"]*)*" *'
    cell = re.compile(rf"({quoted}|[^{separator}\r\n]*)([{separator}]|\r\n|\r|\n|\Z)")
    cells = []
    for found in cell.finditer(text):
        cells.append(Cell(found[1]))
        if found[2] != separator:
            yield Row(cells, found[2])
            cells = []


def join_rows(rows: list[Row], separator: str) -> str:
    """Return the text that `split_rows` read."""
    return "".join(separator.join(cell.raw for cell in row.cells) + row.end for row in rows)
