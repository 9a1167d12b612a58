"""Which of a notebook's statements make its bot, and which only try it out."""

from __future__ import annotations

import ast
import builtins
import itertools
import symtable
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from types import UnionType

from .._bots.files import imported_by
from .._games import GAME_OF_CLASS
from .sources import ALWAYS_INSTALLED, BOT_NAMES, bot_classes, could_play, dotted, is_search

_PLAYING = {"play", "match", "tournament", "compare", "review", "grade", "show", "input"}
_BOARDS = {kind.__name__ for kind in GAME_OF_CLASS}
_POSITIONS = ("state", "board", "pos", "game", "obs")
_QUICK_MODULES = {"collections", "itertools", "math", "numpy", "random", "typing"}
_SHOWING = {"print", "display", "pprint", "show"}
_LEARNING = ("fit", "learn", "train", "load")
_SETTINGS = ("sys.setrecursionlimit", "sys.path.append", "sys.path.insert")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LOOPS = ast.For | ast.While | ast.With


@dataclass(eq=False)
class _Statement:
    """A top-level statement, and the global names that it and its functions touch."""

    node: ast.stmt
    place: int
    has_functions: bool
    binds: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # As `x[0] = 1` and `x.append(1)` change x.
    fills: set[str] = field(default_factory=set)  # As `x[key] = value` does, with no constant.
    changes_arguments: bool = False
    calls: set[str] = field(default_factory=set)

    @property
    def defines(self) -> bool:
        return isinstance(self.node, _Definition)


_Sources = dict[str, list[_Statement]]


class Definitions:
    """A notebook's statements, from which those that some names need can be taken."""

    def __init__(self, nodes: list[ast.stmt], modules: Collection[str] = ()) -> None:
        self._nodes = [part for node in nodes if not _is_main_guard(node) for part in _split(node)]
        self._statements = list(filter(None, map(_analysed, self._nodes, itertools.count())))
        self._modules = {*modules, *ALWAYS_INSTALLED}
        self._binders: _Sources = defaultdict(list)
        self._imported: set[str] = set()
        self._quick = vars(builtins).keys() - {"open", "input"}
        for statement in self._statements:
            for name in statement.binds:
                self._binders[name].append(statement)
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                self._imported |= statement.binds
                if _QUICK_MODULES.issuperset(imported_by(statement.node)):
                    self._quick |= statement.binds
        self._defined = {name for s in self._statements if s.defines for name in s.binds}
        playing = [s for s in self._statements if self._calls(s, _PLAYING)]
        self._playing = self._with_callers(playing)

    def all(self) -> list[str]:
        """Return the names of the functions and classes, but for those that play matches."""
        defining = (s for s in self._statements if s.defines and s not in self._playing)
        return [*(name for statement in defining for name in statement.binds), *self.bots()]

    def bots(self) -> list[str]:
        """Return the names that a loader would take for the bot."""
        simple = _Definition | ast.Assign | ast.AnnAssign | ast.ImportFrom
        for name in BOT_NAMES:
            if any(isinstance(statement.node, simple) for statement in self._binders.get(name, [])):
                return [name]
        return bot_classes(self._nodes)

    def last_player(self) -> list[str]:
        """Return the last function that could be a bot, at best one that no other uses."""
        defining = [s for s in self._statements if s.defines and s not in self._playing]
        used = {name for statement in defining for name in statement.uses - statement.binds}
        functions = [s.node for s in defining if isinstance(s.node, ast.FunctionDef)]
        names = [f.name for f in functions if could_play(f) and _takes_position(f)]
        return ([name for name in names if name not in used] or names)[-1:]

    def searches(self) -> list[str]:
        """Return the names of the functions that a rubric could check."""
        return [n.name for n in self._nodes if isinstance(n, ast.FunctionDef) and is_search(n)]

    def missing(self, wanted: list[str]) -> set[str]:
        """Return the names that those `wanted` need, and that nothing defines."""
        return self._unbound(self._needed(wanted, self._sources(wanted)))

    def source(self, wanted: list[str]) -> str:
        """Return a module with what the `wanted` names need, and the definitions that cost nothing.

        The others stay because a rubric may check a function that the bot does not call.
        """
        sources = self._sources(wanted)
        kept = self._needed(wanted, sources)
        costly = [s for s in self._statements if s not in kept and not self._is_light(s)]
        costly_too = self._with_callers(costly, through=lambda statement: True)
        others = [
            name for s in self._statements if s.defines and s not in costly_too for name in s.binds
        ]
        kept |= self._needed(others, sources) - set(costly)
        for statement in self._statements:
            if self._is_setting(statement):
                kept |= {statement, *self._needed(statement.uses, sources)}
        if self._unbound(kept):
            kept |= {s for s in self._statements if _imports_everything(s.node)}
        nodes = [statement.node for statement in self._statements if statement in kept]
        futures = [node for node in self._nodes if _is_future(node)]
        quiet = [_Silencer().visit(node) for node in nodes if not _is_future(node)]
        return "\n\n".join(ast.unparse(node) for node in [*futures, *quiet]) + "\n"

    def _sources(self, wanted: list[str]) -> _Sources:
        """Return for each name the statements that give it its value, without the experiments."""
        in_play = self._needed(wanted, self._binders_of(_Definition | ast.Assign))
        # A search is the bot itself, or a function of it that calls itself.
        searches = [s for s in in_play if s.defines and s.binds & {*s.calls, *wanted}]
        searching = self._with_callers(searches)
        boards = [s for s in self._statements if not s.defines and self._calls(s, _BOARDS)]
        on_boards = self._with_callers(boards, through=lambda statement: not statement.defines)
        functions = self._binders_of(_Definition)
        sources: _Sources = defaultdict(list)
        for statement in self._statements:
            if statement.defines:
                names = statement.binds
            elif statement in self._playing:
                continue
            elif statement in searching:
                # Of the code that runs the bot, only that which trains it is wanted.
                callers = {statement, *self._needed(statement.calls, functions)} - in_play
                names = {name for caller in callers for name in caller.fills}
                names |= set() if isinstance(statement.node, _LOOPS) else statement.binds
            elif statement in on_boards and statement.uses.intersection(wanted):
                names = statement.binds
            else:
                names = statement.binds | self._changed_by(statement, functions)
            for name in names - (self._imported - statement.binds):
                sources[name].append(statement)
        for name, binders in self._binders.items():
            if not any(name in statement.binds for statement in sources[name]):
                sources[name] += binders  # Nothing but an experiment gives it, so that is needed.
        return sources

    def _binders_of(self, kinds: UnionType) -> _Sources:
        return {
            name: [statement for statement in binders if isinstance(statement.node, kinds)]
            for name, binders in self._binders.items()
        }

    def _changed_by(self, statement: _Statement, functions: _Sources) -> set[str]:
        """Return the names that a statement changes, itself or by a call such as `fill(TABLE)`."""
        called = self._needed(statement.calls, functions)
        changed = statement.changes.union(*(function.changes for function in called))
        if any(function.changes_arguments for function in called):
            changed |= statement.uses - self._defined
        return changed

    def _needed(self, names: Iterable[str], sources: _Sources) -> set[_Statement]:
        """Return the statements that give the names their last values, and all that those need."""
        end = len(self._nodes)
        found: set[_Statement] = set()
        needed_at: dict[str, int] = {}
        waiting = [(name, end) for name in names]
        while waiting:
            name, place = waiting.pop()
            if place > needed_at.get(name, -1):
                needed_at[name] = place
                new = [s for s in sources.get(name, []) if s.place < place and s not in found]
                found.update(new)
                # A function looks its names up when it is called, and other code where it stands.
                waiting += [(n, end if s.has_functions else s.place) for s in new for n in s.uses]
        return found

    def _with_callers(
        self,
        statements: list[_Statement],
        through: Callable[[_Statement], bool] = lambda statement: statement.defines,
    ) -> set[_Statement]:
        """Return the statements, and those that use what they define, directly or not."""
        users = defaultdict(list)
        for statement in self._statements:
            for name in statement.uses:
                users[name].append(statement)
        found, waiting = set(statements), list(statements)
        while waiting:
            statement = waiting.pop()
            for name in statement.binds if through(statement) else ():
                new = [user for user in users.pop(name, []) if user not in found]
                found.update(new)
                waiting += new
        return found

    def _unbound(self, statements: set[_Statement]) -> set[str]:
        used = {name for statement in statements for name in statement.uses}
        return {name for name in used - vars(builtins).keys() if not self._binders.get(name)}

    def _calls(self, statement: _Statement, functions: set[str]) -> bool:
        """Tell whether it calls one of linkstone's `functions`, bare or from a module."""
        for call in statement.calls:
            first, *_ = parts = call.split(".")
            is_theirs = first not in self._defined and (first in self._imported or first == call)
            if parts[-1] in functions and is_theirs and first != "re":
                return True
        return False

    def _is_light(self, statement: _Statement) -> bool:
        """Tell whether a statement runs at once, and wherever linkstone does."""
        node = statement.node
        if statement.defines:
            return statement not in self._playing
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._modules.issuperset(imported_by(node))
        callees = {call.partition(".")[0] for call in statement.calls}
        is_quick = callees <= self._quick and not isinstance(node, ast.While)
        return is_quick and not self._unbound({statement})

    def _is_setting(self, statement: _Statement) -> bool:
        return isinstance(statement.node, ast.Expr) and not statement.calls.isdisjoint(_SETTINGS)


def _split(node: ast.stmt) -> Iterator[ast.stmt]:
    """Yield a statement, or an import once for each name, since the bot may need only some."""
    if isinstance(node, ast.Import):
        yield from (ast.Import([alias]) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
    else:
        yield node


def _analysed(node: ast.stmt, place: int) -> _Statement | None:
    if isinstance(node, ast.Delete | ast.Assert):
        return None
    has_functions = any(isinstance(part, _Definition | ast.Lambda) for part in ast.walk(node))
    statement = _Statement(node, place, has_functions)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            top = symtable.symtable(ast.unparse(node), "notebook", "exec")
    except SyntaxError:  # As an `await` outside a function may be.
        return None
    for symbol in top.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            statement.binds.add(symbol.get_name())
    statement.binds -= _comprehension_variables(node)  # Since Python 3.12 they count as outer.
    for table in _scopes(top):
        for symbol in table.get_symbols():
            sets_global = table is not top and symbol.is_global() and symbol.is_assigned()
            if sets_global:
                statement.changes.add(symbol.get_name())
            if sets_global or (symbol.is_referenced() and (table is top or symbol.is_global())):
                statement.uses.add(symbol.get_name())
    parameters = {p.arg for p in ast.walk(node) if isinstance(p, ast.arg)} - {"self"}
    for inner in ast.walk(node):
        if isinstance(inner, ast.Call) and (callee := dotted(inner.func)):
            statement.calls.add(callee)
        elif isinstance(inner, ast.AugAssign) and not statement.defines:
            statement.uses.add(_root(inner.target))
        changed = set(map(_root, _changed_objects(inner)))
        statement.changes |= changed & statement.uses
        statement.changes_arguments |= not changed.isdisjoint(parameters)
        if isinstance(inner, ast.Assign | ast.AugAssign) and not isinstance(
            inner.value, ast.Constant
        ):
            statement.fills |= changed & statement.uses
    return statement


def _comprehension_variables(node: ast.stmt) -> set[str]:
    """Return the names that a statement binds in comprehensions and nowhere else."""
    loops = [part for part in ast.walk(node) if isinstance(part, ast.comprehension)]
    inside = {part for loop in loops for part in ast.walk(loop.target)}
    stored = [n for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    elsewhere = {getattr(node, "name", ""), *(name.id for name in stored if name not in inside)}
    return {name.id for name in stored if name in inside} - elsewhere


def _changed_objects(node: ast.AST) -> list[ast.expr]:
    """Return the items and attributes that a node assigns, or a method called for effect."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in getattr(target, "elts", [target])]
        return [part for part in parts if isinstance(part, ast.Attribute | ast.Subscript)]
    call = node.value if isinstance(node, ast.Expr) else node
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        is_for_effect = call is not node or call.func.attr.startswith(_LEARNING)
        return [call.func] if is_for_effect else []
    return []


def _root(node: ast.expr) -> str:
    return dotted(node).partition(".")[0]


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _takes_position(function: ast.FunctionDef) -> bool:
    first, *others = (p.arg for p in [*function.args.posonlyargs, *function.args.args])
    if len(others) > len(function.args.defaults) and others[0] not in ("seconds", "clock"):
        return first.startswith("obs") or others[0].startswith("conf")
    return first == "s" or any(word in first for word in _POSITIONS)


def _is_main_guard(node: ast.stmt) -> bool:
    test = node.test if isinstance(node, ast.If) else None
    return isinstance(test, ast.Compare) and dotted(test.left) == "__name__"


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _imports_everything(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


class _Silencer(ast.NodeTransformer):
    """Takes the prints out of a top-level loop or branch. Functions keep theirs."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return ast.Pass() if dotted(node.value.func) in _SHOWING else node
        return node if isinstance(node, _Definition | ast.expr) else self.generic_visit(node)
