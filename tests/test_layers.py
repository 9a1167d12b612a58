"""The package's imports run in one direction, and the slow ones wait until they are needed."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import linkstone

PACKAGE = Path(linkstone.__file__).parent

# A module may import from its own line and from those above it.
LAYERS = [
    "_errors _loaded _native _protocol",
    "_system",
    "_games",
    "_classic _positions",
    "_records",
    "_bots",
    "_referee",
    "_display",
    "_formats",
    "_submissions",
    "_classroom",
    "checks kaggle rl",
    "_arena",
    "_grading _matches _tournament",
    "_course notebook",
    "_cli",
    "__init__ __main__",
]
DEPTH = {name: depth for depth, line in enumerate(LAYERS) for name in line.split()}

# `checks.check_exercise` is the public door to the course's exercises, which are built on checks.
LAZY_ARROWS = {("checks", "_course")}


def arrows():
    """Yield the importer, the imported, and whether the import is inside a function."""
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        tree = ast.parse(file.read_bytes())
        functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        lazy = {node for function in functions for node in ast.walk(function)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                targets = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = ".".join(["linkstone", *parts[:-1]])
                module = resolve_name("." * node.level + (node.module or ""), package)
                targets = [f"{module}.{alias.name}" for alias in node.names]
            else:
                continue
            for top, *below in (target.split(".") for target in targets):
                if top == "linkstone":
                    is_module = below and below[0] in DEPTH
                    yield parts[0], below[0] if is_module else "__init__", node in lazy


def test_every_module_has_its_layer():
    modules = [*PACKAGE.glob("*.py*"), *(file.parent for file in PACKAGE.glob("*/__init__.py"))]
    assert {path.stem for path in modules if path.suffix != ".pyd"} == set(DEPTH)


def test_no_import_runs_against_the_layers():
    against = {arrow for arrow in arrows() if DEPTH[arrow[1]] > DEPTH[arrow[0]]}
    assert against == {(source, target, True) for source, target in LAZY_ARROWS}


def test_a_first_game_loads_no_dependency():
    script = """
import sys
before = set(sys.modules)
import linkstone
linkstone.play(linkstone.Connect4(), ["random", "easy"])
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"linkstone"]
