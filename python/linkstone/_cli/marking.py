"""What `grade` and `grade-class` share: the rubric, and the game that it or the options choose."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .._errors import InputError
from .options import GameName, GameOptions

if TYPE_CHECKING:
    from .._grading.rubric import Rubric

RubricFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A TOML file of parts and options. Options given here override it."
    ),
]


def first_state(game: GameOptions, file: Path | None, rubric: "Rubric") -> Any:
    """Return the first state. Naming another game sets aside all that the rubric says of one."""
    typed = {name: v for name, v in vars(game).items() if v is not None and v is not False}
    keys = {name: rubric.options[name] for name in vars(game) if name in rubric.options}
    if "game" in keys:
        names = [name.value for name in GameName]
        if keys["game"].lower() not in names:
            allowed = ", ".join(names)
            raise InputError(f"{rubric.path}: game is one of {allowed}, not {keys['game'][:40]!r}")
        keys["game"] = GameName(keys["game"].lower())
    if file or (game.game and game.game.value != GameOptions(**keys).name()):
        return game.start_or_variant(file)
    variant = None if typed else rubric.options.get("start")
    return GameOptions(**keys | typed).start_or_variant(variant)
