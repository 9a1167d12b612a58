"""Finding submissions that are the same but for names, comments, docstrings and layout."""

from __future__ import annotations

import ast
import hashlib
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from .._submissions.cells import stored_cells, understood, without_magics
from .._submissions.files import NOTEBOOK, is_code, suffix
from .._submissions.submission import Submission

# A syntax tree takes hundreds of times its text's size, so beyond this a file counts as plain text.
_PARSED_BYTES = 150_000
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_NAME_FIELDS = ("id", "arg", "name", "asname", "rest", "names")
_PROSE = (".md", ".txt", ".rst", ".html")

# The variables of the functions around a node, outermost first, each with its number once seen.
_Scopes = tuple[dict[str, int | None], ...]


def find_copies(shapes: Mapping[str, bytes | None]) -> list[list[str]]:
    """Return the groups of two or more that are the same, given the `shape_of` each."""
    groups = defaultdict(list)
    for name, shape in shapes.items():
        if shape:
            groups[shape].append(name)
    return [group for group in groups.values() if len(group) > 1]


def shape_of(submission: Submission) -> bytes | None:
    """Hash the code's syntax. Where there is none, hash the other files without white space."""
    files = submission.files.copy()
    if not files or submission.main in submission.notebooks:
        files |= submission.notebooks
    sources = {name: path for name, path in files.items() if is_code(name)}
    others = [] if sources else [path for name, path in files.items() if suffix(name) not in _PROSE]
    trees, left = [], _PARSED_BYTES
    for name, path in sorted(sources.items(), key=lambda item: item[1].stat().st_size):
        left -= path.stat().st_size
        if left >= 0 and (tree := _syntax(path, name)):
            trees.append(tree)
        else:
            others.append(path)
    trees = [tree for tree in trees if not all(map(_is_idle, tree.body))]
    texts = sorted(filter(None, map(_without_space, others)))
    if not trees and not texts:
        return None  # Two who handed in nothing have copied nothing.
    modules = {part for name in sources for part in PurePosixPath(name).with_suffix("").parts}
    names = _Names(trees, modules)
    # The files' own names are no guide to their order.
    trees.sort(key=lambda tree: [type(node).__name__ for node in _nodes(tree)])
    tokens = [token for tree in trees for token in names.tokens(tree)]
    return hashlib.sha256(ascii([tokens, texts]).encode()).digest()


def _syntax(path: Path, name: str) -> ast.Module | None:
    source: str | bytes = path.read_bytes()
    if suffix(name) == NOTEBOOK:
        source = "\n".join(without_magics(understood(cell).text) for cell in stored_cells(path))
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)
    return None


def _without_space(path: Path) -> str:
    digest, size = hashlib.sha256(), 0
    with open(path, "rb") as file:
        while piece := file.read(1 << 20):
            digest.update(piece := piece.translate(None, b" \t\r\n\v\f"))
            size += len(piece)
    return digest.hexdigest() if size else ""


def _dotted(node: ast.AST) -> str:
    """Return the name that an expression starts with, and its attributes: `a.b` for `a.b[0]`."""
    attributes = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(attributes)]) if isinstance(node, ast.Name) else ""


def _is_idle(node: object) -> bool:
    """Tell whether a node is a docstring, `pass` or `...`."""
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant or isinstance(node, ast.Pass)


def _nodes(tree: ast.AST, skip: type | tuple[type, ...] = ()) -> Iterator[ast.AST]:
    """Yield the nodes below the top one, without idle ones or the insides of those in `skip`."""
    waiting = list(ast.iter_child_nodes(tree))
    while waiting:
        if not _is_idle(node := waiting.pop()):
            yield node
            if not isinstance(node, skip):
                waiting += ast.iter_child_nodes(node)


def _bound_in(scope: ast.AST) -> set[str]:
    bound, outer = set(), set()
    for node in _nodes(scope, (*_FUNCTIONS.__args__, *_COMPREHENSIONS.__args__)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer.update(node.names)
        elif isinstance(node, ast.alias):
            bound.update(filter(None, [node.asname]))
        elif isinstance(name := getattr(node, "name", None), str):
            bound.add(name)
    return bound - outer


class _Names:
    """Numbers the names that a student chose, in order of first use. The others stay as words."""

    def __init__(self, trees: list[ast.Module], modules: set[str]) -> None:
        self._own = {*modules, *(name for tree in trees for name in _bound_in(tree))}
        self._attributes = set(self._own)
        self._aliases: dict[str, str] = {}
        for node in (node for tree in trees for node in ast.walk(tree)):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self._attributes.add(node.attr)
            elif isinstance(node, ast.alias) and node.asname:
                self._aliases[node.asname] = node.name
        self._numbers: dict[str, int] = {}
        self._locals_seen = 0

    def tokens(self, tree: ast.Module) -> Iterator[object]:
        """Yield a description of the syntax. It uses no recursion, since the syntax may be deep."""
        waiting: list[tuple[object, _Scopes]] = [(tree, ())]
        while waiting:
            node, scopes = waiting.pop()
            if isinstance(node, list):
                kept = [item for item in node if not _is_idle(item)]
                yield len(kept)
                waiting += [(item, scopes) for item in reversed(kept)]
            elif isinstance(node, ast.AST):
                yield type(node).__name__
                words, children = self._parts(node, scopes)
                yield words
                if isinstance(node, _FUNCTIONS | _COMPREHENSIONS):
                    scopes = (*scopes, dict.fromkeys(_bound_in(node)))
                waiting += [(child, scopes) for child in reversed(children)]
            else:
                yield node

    def _parts(self, node: ast.AST, scopes: _Scopes) -> tuple[list[object], list[object]]:
        """Return what a node itself says, and what lies below it."""
        if isinstance(node, ast.Constant):
            # A vast integer has no decimal text.
            return [hex(node.value) if type(node.value) is int else node.value], []
        if isinstance(node, ast.Attribute):
            is_own = node.attr in self._attributes and self._is_own(_dotted(node.value), scopes)
            return [self._number(node.attr) if is_own else node.attr], [node.value]
        if isinstance(node, ast.Call):
            callee = _dotted(node.func)
            is_own = self._is_own(callee, scopes) and callee.split(".")[-1] in self._attributes
            words = [keyword.arg and (is_own or keyword.arg) for keyword in node.keywords]
            return [*words], [node.func, node.args, [keyword.value for keyword in node.keywords]]
        if isinstance(node, ast.alias | ast.ImportFrom):
            path = node.name if isinstance(node, ast.alias) else node.module or ""
            own = [self._number(word) if word in self._own else word for word in path.split(".")]
            return [*own], [getattr(node, "names", [])]
        names: list[object] = []
        children = []
        for field, value in ast.iter_fields(node):
            values = value if isinstance(value, list) else [value]
            if field in _NAME_FIELDS and all(isinstance(name, str) for name in values):
                names += [self._name(name, scopes) for name in values]
            else:
                children.append(value)
        return names, children

    def _is_own(self, path: str, scopes: _Scopes) -> bool:
        """Tell whether an expression may be the student's own object, as `math` is not."""
        name = path.partition(".")[0]
        name = self._aliases.get(name, name)
        return not name or name in self._own or any(name in scope for scope in scopes)

    def _name(self, name: str, scopes: _Scopes) -> object:
        if name in self._aliases:
            name, scopes = self._aliases[name], ()
        for scope in reversed(scopes):
            if name in scope:
                if scope[name] is None:
                    self._locals_seen += 1
                    scope[name] = -self._locals_seen
                return scope[name]
        return self._number(name) if name in self._own else name

    def _number(self, name: str) -> int:
        return self._numbers.setdefault(name, len(self._numbers))
