"""The one environment in which the package's HTML templates are rendered."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .markup import legible

if TYPE_CHECKING:
    import jinja2

_PACKAGE = Path(__file__).parent.parent


@cache
def asset(name: str) -> str:
    """Return the text of one of the scripts or style sheets in `assets/`."""
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Slow, and most pictures do without it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PACKAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["asset"] = asset
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render(template: str, /, **variables: object) -> str:
    """Fill in a template, named by its path in the package. Variables are escaped."""
    return legible(_environment().get_template(template).render(variables))
