"""A notebook's code cells, and what they are in plain Python."""

from __future__ import annotations

import ast
import json
import re
import sys
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._system.extras import require_processes
from .files import SubmissionError

MAX_CODE_MEGABYTES = 2

# JSON can take forty times its size in memory, so a process of its own reads a larger notebook.
_READ_HERE_BYTES = 2 << 20
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(?P<name>\w+)(?P<arguments>.*)\n?")
_MAGICS_OF_PYTHON = ("time", "capture", "prun")
_TIMED = re.compile(r"(?m)^([ \t]*(?:\w+ *= *)?)%time +")
_RUN = re.compile(r"(?m)^([ \t]*)%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_IPYTHON_LINE = re.compile(
    r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:%[A-Za-z]|!(?!=))|\?|(?:pip|conda) install |[\w.]+\?\??$)"
    r"(?:.*\\\n)*.*"
)
# Lines for IPython that install, show or time something, and that no bot can depend on.
_IDLE_LINE = re.compile(
    r".*\?|\?.*|.*\b(pip3?|conda|apt(-get)?) .*|[%!]+ *(matplotlib|(re)?load_ext|autoreload|config"
    r"|timeit|ls|pwd|cat|head|echo|nvidia-smi|html|markdown|latex|javascript|linkstone|pytest)\b.*"
)
# The working folders of Kaggle and Colab, at the start of a path in quotes.
_HOSTED_FOLDER = re.compile(r"""(?<=["'])/(?:kaggle/working|content)(?=[/"'])""")


class Cell(NamedTuple):
    """A cell's Python, or else the text that it writes to a `file`."""

    text: str
    file: tuple[str, ...] = ()
    appends: bool = False


def read_cells(path: Path) -> list[str]:
    """Return a notebook's code cells, or raise a `SubmissionError` that follows its name."""
    if path.stat().st_size <= _READ_HERE_BYTES:
        found = _cells_or_reason(path)
    else:
        from .._system.child import Child
        from .._system.processes import python_command

        require_processes("to read a large notebook")
        command = python_command("_submissions.cells", str(path))
        child: Child[list[str] | str] = Child(command, lambda pipe: map(json.loads, pipe))
        try:
            found = "is too large to read" if (reply := child.receive()) is None else reply
        finally:
            child.end()
    if isinstance(found, str):
        raise SubmissionError(found)
    return found


def main() -> None:
    """Read a large notebook for `read_cells`."""
    print(json.dumps(_cells_or_reason(Path(sys.argv[1]))))


def _cells_or_reason(path: Path) -> list[str] | str:
    try:
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        sources = ["".join(cell.get("source") or "") for cell in cells]
    except (ValueError, TypeError, KeyError, RecursionError):
        return "is not a notebook that Jupyter reads: save it again"
    if sum(len(source) + 100 for source in sources) > MAX_CODE_MEGABYTES << 20:
        return f"is too large: its code may have {MAX_CODE_MEGABYTES} MB"
    return [source.replace("\r\n", "\n") for source in sources]


def understood(source: str) -> Cell:
    """Return what a cell is. One for another program, such as `%%bash`, is empty."""
    source = _HOSTED_FOLDER.sub(".", source)
    if not (magic := _CELL_MAGIC.match(source)):
        return Cell(source)
    body = source[magic.end() :]
    if magic["name"] in _MAGICS_OF_PYTHON:
        return Cell("\n" * magic[0].count("\n") + body)  # Its lines keep their numbers.
    option, name = re.findall(r"\s*((?:-a|--append)\s+)?(.*)", magic["arguments"])[0]
    parts = tuple(part for part in re.split(r"[/\\]+", name.strip(" \"'")) if part != ".")
    if magic["name"] not in ("writefile", "file") or not parts or parts[-1] in ("", ".."):
        return Cell("")
    is_outside = not parts[0] or ".." in parts or ":" in parts[0]
    return Cell(body.removesuffix("\n") + "\n", parts[-1:] if is_outside else parts, bool(option))


def without_magics(text: str) -> str:
    """Return a cell's Python without the lines that only IPython understands."""
    return _IPYTHON_LINE.sub(r"\1pass", _as_python(text))


def skipped_lines(source: str) -> list[str]:
    """Return the lines of a cell that are not run, though they may have mattered."""
    cell = understood(source)
    if (magic := _CELL_MAGIC.match(source)) and not cell.text:
        lines = [f"%%{magic['name']}"]
    else:
        text = "" if cell.file or _is_python(cell.text) else _as_python(cell.text)
        lines = [found[0].strip() for found in _IPYTHON_LINE.finditer(text)]
    return [line for line in lines if not _IDLE_LINE.fullmatch(line[:200])]


def _is_python(text: str) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return bool(ast.parse(text))
    return False


def _as_python(text: str) -> str:
    return _RUN.sub(r"\1from \2 import *", _TIMED.sub(r"\1", textwrap.dedent(text)))


def notebook_of(sources: list[str]) -> bytes:
    """Return a notebook with only these cells. It stays the same when its author runs it again."""
    return json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}).encode()


def stored_cells(path: Path) -> list[str]:
    """Return the cells of a notebook that `notebook_of` made."""
    return [cell["source"] for cell in json.loads(path.read_bytes())["cells"]]
