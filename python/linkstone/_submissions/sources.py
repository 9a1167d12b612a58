"""What a student's Python files are for, told by reading them: the bot, a helper, a test."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .._bots.files import MAX_MEGABYTES, imported_by
from .files import SubmissionError, is_python, legible, walk

BOT_NAMES = ("bot", "agent")
MAIN_FILES = ("bot.py", "agent.py", "main.py", "submission.py")
ALWAYS_INSTALLED = frozenset({*sys.stdlib_module_names, "linkstone", "numpy"})
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

_MAX_FILES_FOLLOWED = 50  # In search of what a class extends.
_TOOLING = re.compile(r"(setup|conftest|noxfile|tests?|test_.*|.*_test)\.py", re.IGNORECASE)
# As a second parameter these mark an evaluation. A Kaggle agent's is a configuration.
_HELPER_PARAMETERS = ("player", "piece", "mark", "me", "side", "color", "colour")


def parse_quietly(source: str | bytes) -> ast.Module:
    """Return the syntax of a student's code, without its warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def parse(file: Path) -> ast.Module:
    """Return a file's syntax. What is wrong with a broken one comes out when it is run."""
    try:
        if file.stat().st_size <= MAX_MEGABYTES << 20:
            return parse_quietly(file.read_bytes())
    except (OSError, *PARSE_ERRORS):
        pass
    return ast.Module([], [])


def defines_bot(file: Path) -> bool:
    """Tell whether a file has a `bot`, an `agent` or a subclass of `linkstone.Bot`."""
    syntax = parse(file)
    names: set[str] = set()
    for node in syntax.body:
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names.update(target.id for target in targets if isinstance(target, ast.Name))
        elif isinstance(node, ast.ImportFrom) and file.name.lower() in MAIN_FILES:
            names.update(alias.asname or alias.name for alias in node.names)
    return (
        not names.isdisjoint(BOT_NAMES)
        or bool(_bot_classes_in(file, {}))
        # A broken bot.py is still the bot, not the older version that lies beside it.
        or file.name.lower() == MAIN_FILES[0]
    )


def _bot_classes_in(file: Path, known: dict[Path, list[str]]) -> list[str]:
    """Return a file's `bot_classes`, with those that extend one from another of its files."""
    if file not in known and len(known) < _MAX_FILES_FOLLOWED:
        known[file] = []  # Files may import each other.
        body = parse(file).body
        inherited = []
        for base in {name for node in body for name in _bases(node)}:
            for *module, name in _origins(base, body):
                # It may be beside this file in a package, or in a package beside this file.
                places = [file.parent.joinpath(*parts) for parts in (module[-1:], module) if parts]
                if any(name in _bot_classes_in(p.with_suffix(".py"), known) for p in places):
                    inherited.append(base)
        known[file] = bot_classes(body, inherited)
    return known.get(file, [])


def _origins(name: str, statements: Sequence[ast.stmt]) -> Iterator[list[str]]:
    """Yield the words of each full name that the imports could give to a dotted name."""
    first, *rest = name.split(".")
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            package = module.split(".") if module else []
            for alias in node.names:
                if alias.asname == first:
                    yield [*package, *alias.name.split("."), *rest]
                elif first and alias.name.partition(".")[0] in (first, "*"):
                    yield [*package, first, *rest]


def bot_classes(statements: Sequence[ast.stmt], inherited: Collection[str] = ()) -> list[str]:
    """Return the names of the classes that extend `linkstone.Bot` or one of `inherited`."""
    parents, found = set(inherited), []
    for node in statements:
        if isinstance(node, ast.Import):
            parents.update(f"{a.asname or a.name}.Bot" for a in node.names if a.name == "linkstone")
        elif isinstance(node, ast.ImportFrom) and node.module == "linkstone":
            parents.update(a.asname or "Bot" for a in node.names if a.name in ("Bot", "*"))
        elif isinstance(node, ast.ClassDef) and parents.intersection(_bases(node)):
            parents.add(node.name)
            found.append(node.name)
    return found


def _bases(node: ast.stmt) -> list[str]:
    return [dotted(base) for base in node.bases] if isinstance(node, ast.ClassDef) else []


def dotted(node: ast.AST) -> str:
    """Return the name that an expression starts with, and its attributes: `a.b` for `a.b[0]`."""
    attributes = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(attributes)]) if isinstance(node, ast.Name) else ""


def could_play(function: ast.FunctionDef) -> bool:
    """Tell whether a function's parameters are those of a bot or a Kaggle agent."""
    parameters = [*function.args.posonlyargs, *function.args.args]
    required = [p.arg for p in parameters[: len(parameters) - len(function.args.defaults)]]
    required = [name for name in required if name not in ("seconds", "clock")]
    if len(required) == 2:
        return required[0].startswith("obs") or required[1] not in _HELPER_PARAMETERS
    return bool(parameters) and len(required) < 2


def is_search(node: ast.stmt) -> bool:
    """Tell whether this is a search, which a rubric can check with no bot around it."""
    parameters = node.args.args if isinstance(node, ast.FunctionDef) else []
    return any(parameter.arg in ("depth", "simulations") for parameter in parameters)


def is_helper(file: Path) -> bool:
    """Tell whether all of a file's functions are like `evaluate(state, player)`, and no bot."""
    body = parse(file).body
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    return (
        bool(functions)
        and all(len(function.args.args) > 1 and not could_play(function) for function in functions)
        # A decorator, or a statement after it, may still make a bot of the last one.
        and body[-1] is functions[-1]
        and not functions[-1].decorator_list
        and not defines_bot(file)
    )


def main_file(folder: Path, files: list[Path]) -> Path:
    """Return the one of a folder's files that holds its bot."""
    sources = list(filter(is_python, files))
    if not sources:
        raise SubmissionError("it holds no Python file")
    sources = [file for file in sources if not _TOOLING.fullmatch(file.name)] or sources
    candidates = list(filter(defines_bot, sources)) or sources
    depth = min(len(file.parts) for file in candidates)
    candidates = [file for file in candidates if len(file.parts) == depth]
    for name in (*MAIN_FILES, f"{folder.name.lower()}.py"):
        if named := [file for file in candidates if file.name.lower() == name]:
            candidates = named
            break
    if len(candidates) > 1:
        imported = {name for file in candidates for name in modules_named(parse(file))}
        imported.add("__init__")
        leading = [file for file in candidates if not (file.stem in imported or is_helper(file))]
        candidates = leading or candidates
    if len(candidates) > 1:
        names = ", ".join(legible(file.relative_to(folder).as_posix()) for file in candidates[:5])
        raise SubmissionError(f"any of {names} could be the bot: call the one that is bot.py")
    return candidates[0]


def modules_named(syntax: ast.AST) -> set[str]:
    """Return every word of the code's imports that could be a module's name."""
    paths = []
    for node in ast.walk(syntax):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths += [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
    return {word for path in paths for word in path.split(".")}


def import_root(folder: Path, main: Path, files: list[Path]) -> Path | None:
    """Return the folder, other than the main file's, from which the code imports its packages."""
    near = [file for file in files if is_python(file) and main.parent in file.parents]
    imported = {name for file in near for name in imported_by(parse(file))} - ALWAYS_INSTALLED

    def holds(place: Path, name: str) -> bool:
        return (place / name).is_dir() or (place / f"{name}.py").is_file()

    missing = [name for name in imported if name == main.stem or not holds(main.parent, name)]
    for parent in main.parents[: len(main.relative_to(folder).parts)]:
        for place in (parent, parent / "src"):
            if place != main.parent and any(holds(place, name) for name in missing):
                return place
    return None


def used_by(file: Path, beside: dict[str, Path]) -> set[Path]:
    """Return the entries of `beside` that a file imports, or names in a string."""
    syntax, names = parse(file), []
    for node in ast.walk(syntax):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            top, *below = re.split(r"[/\\]", node.value.removeprefix("./"), maxsplit=1)
            # A word that happens to be a classmate's folder is no path.
            if below or not (top in beside and _is_python_folder(beside[top])):
                names.append(top)
    for top in imported_by(syntax):
        if top not in ALWAYS_INSTALLED:
            names += [top, f"{top}.py"]
    return {beside[name] for name in names if name in beside} - {file}


def _is_python_folder(path: Path) -> bool:
    return path.is_dir() and any(map(is_python, walk(path)))
