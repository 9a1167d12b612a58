"""A student's notebook as Python files."""

from __future__ import annotations

import ast
import json
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

from .archives import leads_outside
from .definitions import Definitions
from .files import SubmissionError
from .sources import BOT_NAMES, MAIN_FILES, PARSE_ERRORS, parse_quietly

MAX_CODE_MEGABYTES = 2
MAX_STATEMENTS = 5000

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(?P<name>\w+)(?P<arguments>.*)\n?")
_MAGICS_OF_PYTHON = ("time", "capture", "prun")
_TIMED = re.compile(r"(?m)^([ \t]*(?:\w+ *= *)?)%time +")
_RUN = re.compile(r"(?m)^([ \t]*)%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$")
_IPYTHON_LINE = re.compile(
    r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:%[A-Za-z]|!(?!=))|\?|(?:pip|conda) install |[\w.]+\?\??$)"
    r"(?:.*\\\n)*.*"
)
_DEFINED = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)")


class Notebook(NamedTuple):
    """What a notebook holds to run."""

    module: str  # Its definitions, or nothing where it writes its bot to a file.
    files: dict[tuple[str, ...], str]  # What its `%%writefile` cells write.
    names_bot: bool  # It says which is the bot, so that none had to be guessed.


def read_notebook(data: bytes, modules: Collection[str] = (), whole: bool = False) -> Notebook:
    """Take a notebook's definitions, or raise `SubmissionError` with words that follow its name.

    `modules` are the student's own. With `whole`, an adapter may want any of the definitions.
    """
    files: dict[tuple[str, ...], str] = {}
    statements: list[ast.stmt] = []
    broken: dict[str, str] = {}  # What is wrong with the cell that would have defined a name.
    for number, cell in enumerate(_code_cells(data), 1):
        if magic := _CELL_MAGIC.match(cell):
            cell = cell[magic.end() :]
            if magic["name"] in ("writefile", "file"):
                _write_file(files, magic["arguments"], cell)
            if magic["name"] not in _MAGICS_OF_PYTHON:
                continue
        try:
            statements += _parse_cell(cell).body
        except PARSE_ERRORS as error:
            cause = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else error
            for names in _DEFINED.findall(cell):
                broken["".join(names)] = f"has an error in code cell {number}, {cause}"
    if len(statements) > MAX_STATEMENTS:
        raise SubmissionError(f"is too large: it may have {MAX_STATEMENTS:,} top-level statements")
    written = {parts[-1]: text for parts, text in files.items() if parts[-1].endswith(".py")}
    if not whole and any(_holds_bot(name, text) for name, text in written.items()):
        return Notebook("", files, True)
    try:
        definitions = Definitions(statements, [*modules, *(name[:-3] for name in written)])
        bots = definitions.bots()
        guess = [] if bots or whole else definitions.last_player()
        wanted = definitions.all() if whole else bots or guess or definitions.searches()
        missing = definitions.missing(wanted) | (set() if bots else set(BOT_NAMES))
        if culprits := sorted(missing & broken.keys()):
            raise SubmissionError(broken[culprits[0]])
        if not wanted and not written:
            raise SubmissionError("defines no bot: it needs a function bot(state)")
        module = definitions.source(wanted) if wanted else ""
    except RecursionError:
        raise SubmissionError("has code that is nested too deeply") from None
    if guess:
        module += f"\nbot = {guess[0]}\n"
    return Notebook(module, files, bool(bots))


def _code_cells(data: bytes) -> list[str]:
    try:
        cells = [cell for cell in json.loads(data)["cells"] if cell["cell_type"] == "code"]
        sources = ["".join(cell.get("source") or "") for cell in cells]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise SubmissionError("is not a notebook that Jupyter reads: save it again") from None
    if sum(map(len, sources)) > MAX_CODE_MEGABYTES << 20:
        raise SubmissionError(f"is too large: its code may have {MAX_CODE_MEGABYTES} MB")
    return [source.replace("\r\n", "\n") for source in sources]


def _write_file(files: dict[tuple[str, ...], str], arguments: str, text: str) -> None:
    options, name = re.findall(r"\s*((?:-a|--append)\s+)?(.*)", arguments)[0]
    parts = tuple(part for part in re.split(r"[/\\]+", name.strip(" \"'")) if part != ".")
    if parts and parts[-1] not in ("", ".."):
        if leads_outside(parts):  # As /kaggle/working/submission.py does.
            parts = parts[-1:]
        files[parts] = (files.get(parts, "") if options else "") + text.removesuffix("\n") + "\n"


def _holds_bot(name: str, text: str) -> bool:
    if name.lower() in MAIN_FILES:
        return True
    try:
        return bool(Definitions(parse_quietly(text).body).bots())
    except PARSE_ERRORS:
        return False


def _parse_cell(cell: str) -> ast.Module:
    """Return a cell's syntax, without the lines that only IPython understands."""
    try:
        return parse_quietly(cell)
    except SyntaxError:
        cell = _RUN.sub(r"\1from \2 import *", _TIMED.sub(r"\1", textwrap.dedent(cell)))
        return parse_quietly(_IPYTHON_LINE.sub(r"\1pass", cell))
