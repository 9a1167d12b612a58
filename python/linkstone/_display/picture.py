"""`show`, and the picture that it returns."""

from __future__ import annotations

import os
from dataclasses import dataclass

from .._system.arguments import writable_file
from .._system.saving import write_file
from . import views
from .markup import image
from .overlay import marks_for


@dataclass(frozen=True, repr=False)
class Picture:
    """What `show` returns. A notebook draws it."""

    svg: str
    """The picture as the text of an SVG file."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a `.svg` file."""
        write_file(writable_file(path, ".svg"), self.svg)

    def __repr__(self) -> str:
        return "<Picture: a notebook draws it, and .save('name.svg') writes it>"

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        return image(self.svg)


def show(state: object, values: object = None) -> Picture:
    """Return a picture of a state, with a number or a colour on each move in `values`.

    `values` is a dict by move, a list with an item for each move or for each legal move, a Hex
    grid by `[row][col]`, or a `Search`. In Hex a dict's key may also be a cell's name or
    `(row, col)`. Each item is drawn by its kind:

    - A number, or a `Solution`'s score, is written on green if it is positive and on pink if it is
      negative. The highest is outlined.
    - A colour fills the place: `"#f80"`, `"#ff8800"`, or one of black, blue, gray, green, orange,
      pink, purple, red, white and yellow.
    - Any other text is a label of up to eight characters.
    - `None` and NaN draw nothing.

    In place of a state it takes anything else that a notebook draws, so as to `save` the picture.

    >>> from linkstone import Connect4
    >>> show(Connect4(), values={2: 0.5, 3: 1, 4: "?"}).svg[:4]
    '<svg'
    """
    if values is None:
        return Picture(views.svg(state))
    views.require_drawable(state)
    return Picture(views.position_svg(state, marks=marks_for(state, values)))
