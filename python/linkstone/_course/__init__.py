"""The course's notebooks, and the two versions that are made of them.

`notebooks/` is the one source, and holds the answers. An answer stands between the lines
`### BEGIN SOLUTION` and `### END SOLUTION`, and a teacher's notebook has no number.
"""

from __future__ import annotations

import json
import re
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from .._errors import InputError

_ANSWER = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.M | re.S)
# The name `linkstone` on PyPI is not ours, so neither cell ever asks pip for it.
_INSTALL = """\
# Colab and JupyterLite start without linkstone. Where it is installed, this cell does nothing.
from importlib.util import find_spec

if not find_spec("linkstone"):
    {remedy}
if not find_spec("anywidget"):
    %pip install -q anywidget\
"""
_STOP = """\
raise ModuleNotFoundError(
        "linkstone is not installed. Ask your teacher for its wheel, a file that ends in .whl, "
        "and run `%pip install` with that file's address or path. Do not install it by name: "
        "it is not on PyPI."
    )\
"""
# What a URL may keep. None of it means anything to IPython, or to a shell between double quotes.
_PLAIN_IN_A_URL = "%/:?#&=@+,;[]"


def notebooks(solutions: bool, *, wheel: str | None = None) -> dict[str, str]:
    """Return each file's name and text, for students or with the answers.

    Where linkstone is missing, a notebook installs it from the URL `wheel`, or else stops.
    """
    remedy = _STOP if wheel is None else f'%pip install -q "{_checked_url(wheel)}"'
    first_cell = _INSTALL.format(remedy=remedy)
    sources = sorted(files(__name__).joinpath("notebooks").iterdir(), key=lambda file: file.name)
    return {
        file.name: _version(json.loads(file.read_bytes()), solutions, first_cell)
        for file in sources
        if file.name.endswith(".ipynb") and (solutions or file.name[0].isdigit())
    }


def _checked_url(wheel: str) -> str:
    if not re.fullmatch(r"(https?://[^/?#]+|file://)/[^?#]+\.whl([?#].*)?", wheel):
        raise InputError(
            "--wheel must be the URL of a .whl file, such as "
            f"https://example.edu/ai/linkstone-VERSION-PLATFORM.whl, not {wheel!r}"
        )
    return quote(wheel, safe=_PLAIN_IN_A_URL, errors="surrogateescape")


def _version(notebook: dict[str, Any], solutions: bool, first_cell: str) -> str:
    def answer(found: re.Match[str]) -> str:
        return found[2].rstrip() if solutions else f"{found[1]}raise NotImplementedError"

    install = {"cell_type": "code", "execution_count": None, "id": "install"}
    notebook["cells"].insert(1, {**install, "metadata": {}, "outputs": [], "source": first_cell})
    for cell in notebook["cells"]:
        cell["source"] = _ANSWER.sub(answer, "".join(cell["source"])).splitlines(keepends=True)
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"
