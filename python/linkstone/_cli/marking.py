"""What `grade` and `grade-class` share: the rubric, and the game that it or the options choose."""

from collections.abc import Mapping
from dataclasses import fields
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
        metavar="FILE",
        help="A TOML file of parts and options. Options given here override the keys "
        "above its first part.",
    ),
]


def keys_of(game: GameOptions) -> dict[str, Any]:
    """Return the game's options that were given, as a rubric would have them."""
    return ({"game": game.game.value} if game.game else {}) | game.settings()


def game_of(keys: Mapping[str, Any], source: Path | None) -> GameOptions:
    """Return the game's options among a rubric's keys. An error names their `source`."""
    own = {field.name: keys[field.name] for field in fields(GameOptions) if field.name in keys}
    if "game" in own:
        names = [name.value for name in GameName]
        if own["game"].lower() not in names:
            allowed = ", ".join(names)
            raise InputError(f"{source}: game is one of {allowed}, not {own['game'][:40]!r}")
        own["game"] = GameName(own["game"].lower())
    return GameOptions(**own)


def first_state(game: GameOptions, file: Path | None, rubric: "Rubric") -> Any:
    """Return the first state. Naming another game sets aside all that the rubric says of one."""
    typed, in_rubric = keys_of(game), game_of(rubric.options, rubric.path)
    if file or (game.game and game.game.value != in_rubric.name()):
        return game.start_or_variant(file)
    variant = None if typed else rubric.options.get("start")
    return game_of(rubric.options | typed, rubric.path).start_or_variant(variant)
