"""The one environment in which the package's HTML templates are rendered."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import jinja2

from .markup import legible

_PACKAGE = Path(__file__).parent.parent


@cache
def asset(name: str) -> str:
    """Return the text of one of the scripts or style sheets in `assets/`."""
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_PACKAGE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals["asset"] = asset
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, /, **variables: object) -> str:
    """Fill in a template, named by its path in the package. Variables are escaped."""
    return legible(_ENVIRONMENT.get_template(template).render(variables))
