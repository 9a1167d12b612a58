"""Finding the file of a submission that holds the function to check."""

from __future__ import annotations

import ast
import dataclasses
from contextlib import suppress
from pathlib import PurePosixPath

from .._arena.jobs import Program
from .._submissions.sources import PARSE_ERRORS, parse_quietly

# How surely a file is a function's home. One that only imports it may fail for other reasons.
_DEFINES, _ASSIGNS, _IMPORTS, _UNREADABLE, _LACKS = range(5)


def program_to_check(program: Program, function: str, file: str | None) -> Program | str:
    """Return the program with that function's file as its main one, or else the reason."""
    names = [name for name in program.files if name.lower().endswith(".py")]
    if file:
        names = [name for name in names if f"/{name}".lower().endswith(f"/{file}".lower())]
        if not names:
            return f"there is no file {file}"
    ranked = sorted(
        (_claim(program.files[name], function), name != program.source, name.count("/"), name)
        for name in names
    )
    if not ranked or (ranked[0][0] == _LACKS and not file):
        return "no file defines a function of that name"
    main = ranked[0][-1]
    root = program.import_root
    if root is None and "/" in main:
        root = "src" if main.startswith("src/") else str(PurePosixPath(program.source).parent)
    return dataclasses.replace(program, source=main, import_root=root)


def _claim(source: bytes, function: str) -> int:
    if function.encode() not in source:
        return _LACKS
    with suppress(*PARSE_ERRORS):
        claims, waiting = [_LACKS], list(ast.iter_child_nodes(parse_quietly(source)))
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                claims += [_DEFINES] * (node.name == function)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                claims += [_ASSIGNS] * (node.id == function)
            elif isinstance(node, ast.alias):
                claims += [_IMPORTS] * ((node.asname or node.name) == function)
            else:
                waiting += ast.iter_child_nodes(node)
        return min(claims)
    return _UNREADABLE  # Loading it tells the student why.
