"""Inside a notebook's process: running its statements, and bringing the result back in a game."""

from __future__ import annotations
import __future__

import ast
import functools
import importlib
import inspect
import itertools
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from .._system import processes
from .._system.seeding import LOADING_SEED, seed_generators
from .cells import Cell, skipped_lines, stored_cells, understood, without_magics
from .choice import choose_bot
from .files import PYTHON
from .modules import OwnModules
from .notebooks import CARRIED, MAX_STATEMENTS
from .outline import MAIN_FILES, outline_of

_SKIPPED_TOLD = 5
_LONG_AGO = 10**9  # The year 2001, as a time stamp.
_INTERRUPT_SECONDS = 0.05  # A cell may catch the first, so it gets one after another.


class _Statement(NamedTuple):
    cell: int  # Among the code cells, from 1.
    line: int
    run: Callable[[dict[str, Any]], object]
    patches: tuple[tuple[str, str], ...] = ()  # Each `name.attribute` that it may assign.


class Kernel:
    """Answers the commands of `notebooks.supervise`. The working folder is the submission's."""

    def __init__(self, import_root: str | None) -> None:
        self._root, self._import_root = Path.cwd(), import_root
        self._namespace: dict[str, Any] = {}
        self._lifelong = ExitStack()
        self._is_running = self._is_late = self._has_lacked = False

    def answer(self, command: dict[str, Any]) -> dict[str, Any]:
        """Obey one command."""
        if "run" in command:
            return self._run(self._statements[command["run"]], command["seconds"])
        if "choose" in command:
            return self._choose(command["choose"])
        if "open" in command:
            return self._open(command["open"])
        from .carrying import carry

        try:
            if "restore" in command:
                self._enter(command["restore"])
                _restore(self._namespace, self._notebook)
            else:
                patches = [pair for statement in self._statements for pair in statement.patches]
                file = Path(f"{self._notebook}{CARRIED}")
                carry(self._namespace, command["carry"], patches, self._before, self._root, file)
        except (Exception, SystemExit) as error:
            Path(f"{self._notebook}{CARRIED}").unlink(missing_ok=True)
            return {"error": _summary(error)}
        return {}

    def _enter(self, notebook: str) -> None:
        self._notebook = self._root / notebook
        home = self._notebook.parent
        os.chdir(home)
        os.environ["MPLBACKEND"] = "Agg"  # Or `plt.show()` would wait for a window to close.
        sys.dont_write_bytecode = True
        sys.path += [str(home), str(self._root / (self._import_root or "."))]
        self._own = OwnModules(home)
        self._lifelong.enter_context(self._own.first())
        sys.modules["__main__"] = ModuleType("__main__")
        self._namespace = vars(sys.modules["__main__"])

    def _open(self, notebook: str) -> dict[str, Any]:
        self._enter(notebook)
        self._before = list(sys.path), dict(os.environ), sys.getrecursionlimit()
        for name in self._sources():  # A file that the cells write is then told by its time.
            os.utime(self._root / name, (_LONG_AGO, _LONG_AGO))
        self._statements = _statements_of(self._notebook, self._namespace)
        signal.signal(signal.SIGINT, self._interrupt)
        seed_generators(LOADING_SEED)
        skipped = (line for cell in stored_cells(self._notebook) for line in skipped_lines(cell))
        return {
            "cells": [statement.cell for statement in self._statements[: MAX_STATEMENTS + 1]],
            "skipped": [line[:60] for line in itertools.islice(skipped, _SKIPPED_TOLD)],
        }

    def _run(self, statement: _Statement, seconds: float) -> dict[str, Any]:
        done = threading.Event()
        timer = threading.Thread(target=self._watch, args=(done, seconds), daemon=True)
        self._is_late = False
        timer.start()
        try:
            try:
                self._is_running = True
                statement.run(self._namespace)
            finally:
                self._is_running = False
        except BaseException as error:
            self._is_running = False
            if not self._is_late:
                return self._failure(statement, error)
        finally:
            done.set()
            timer.join()
        self._has_lacked |= self._is_late
        return {"is_slow": self._is_late}

    def _failure(self, statement: _Statement, error: BaseException) -> dict[str, Any]:
        # Its author had the package, a keyboard and no sandbox, so the rest of the cell ran.
        lacks = isinstance(error, ImportError | EOFError | PermissionError) or (
            isinstance(error, NameError) and error.name == "get_ipython"
        )
        follows = self._has_lacked and isinstance(error, NameError)
        self._has_lacked |= lacks
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return {
            "error": f"line {statement.line} raised {_summary(error)}",
            "goes_on": follows or lacks,
            "follows": follows,
            "missing": [missing.partition(".")[0]] if missing else [],
        }

    def _watch(self, done: threading.Event, seconds: float) -> None:
        began, computed = time.monotonic(), time.process_time()
        done.wait(seconds)
        while not done.wait(_INTERRUPT_SECONDS):
            if time.process_time() - computed >= seconds or time.monotonic() - began >= 2 * seconds:
                self._is_late = True
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:  # Only a real signal to that thread ends its sleep.
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _interrupt(self, *_: object) -> None:
        if self._is_running:
            raise KeyboardInterrupt

    def _sources(self) -> dict[str, int]:
        """Return when each Python file of the submission was last written."""
        files = (file for file in self._root.rglob(f"*{PYTHON}") if file.is_file())
        return {file.relative_to(self._root).as_posix(): file.stat().st_mtime_ns for file in files}

    def _choose(self, module: str) -> dict[str, Any]:
        """Choose the file that the notebook wrote out, else one of the names that it defined."""
        times = self._sources()
        changed = [name for name in times if times[name] > _LONG_AGO * 10**9]
        written = sorted(changed, key=lambda name: (times[name], name))
        outlines = {name: outline_of(self._root / name, name) for name in written}
        bots = [
            name
            for name, outline in outlines.items()
            if outline.names_bot(name)
            or outline.seems_to_play
            or (outline.may_play and Path(name).name.lower() in MAIN_FILES)
        ]
        if not bots:
            try:
                choice = choose_bot(self._namespace, self._notebook.name)
                return {"main": module, "name": choice.name, "passed_over": choice.passed_over}
            except ValueError as error:
                if not (bots := [name for name in written if outlines[name].may_play]):
                    return {"main": module, "problem": str(error)}
        usual = [name for name in bots if Path(name).name.lower() in MAIN_FILES]
        # Files such as random_agent.py are what its `bot` was tried against.
        if not usual and all("bot" not in outlines[n].defined and self._differs(n) for n in bots):
            return {"main": module, "name": "bot", "other_files": bots}
        main = (usual or bots)[-1]
        others = [n for n in bots if n != main and Path(n).stem not in outlines[main].import_words]
        others += [f"the bot in the cells of {self._notebook.name}"] * self._differs(main)
        return {"main": main, "other_files": others}

    def _differs(self, written: str) -> bool:
        """Tell whether the cells define a `bot` whose source is not in a written file."""
        bot = self._namespace.get("bot")
        with suppress(OSError, TypeError, ValueError):
            text = (self._root / written).read_text(encoding="utf-8")
            return bot is not None and inspect.getsource(bot).strip() not in text
        return False


def main() -> None:
    """Serve over the standard pipes, for a notebook that is trusted."""
    commands, replies = processes.take_standard_pipes()
    kernel = Kernel(sys.argv.pop())
    for line in commands:
        replies.write(json.dumps(kernel.answer(json.loads(line))).encode() + b"\n")
        replies.flush()


def restore(namespace: dict[str, Any], notebook: str) -> None:
    """Give a notebook's module what its run left."""
    name = namespace.get("__name__")
    _restore(namespace, _beside_caller(notebook))
    _adopt(namespace, name)


def replay(namespace: dict[str, Any], notebook: str, succeeded: list[int]) -> None:
    """Give a notebook's module its names by running again the statements that succeeded."""
    with _as_main(namespace):
        statements = _statements_of(_beside_caller(notebook), namespace)
        for number in succeeded:
            with suppress(FileExistsError):  # It finds the folders that it made the first time.
                statements[number].run(namespace)
    _adopt(namespace, namespace["__name__"])


def _adopt(namespace: dict[str, Any], module: str | None) -> None:
    """Make what the cells defined in `__main__` the module's own, so that pickle finds it there."""
    namespace["__name__"] = module
    for value in namespace.values():
        if isinstance(value, FunctionType | type) and value.__module__ == "__main__" and module:
            value.__module__ = module


def _restore(namespace: dict[str, Any], notebook: Path) -> None:
    from .carrying import bring_back

    bring_back(namespace, Path(f"{notebook}{CARRIED}"))


def _beside_caller(notebook: str) -> Path:
    # An adapter may have run the module's text under no name, but then in its own folder.
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    caller = next(frame for frame in frames if frame.f_code.co_filename != __file__)
    return Path(caller.f_code.co_filename).absolute().with_name(notebook)


@contextmanager
def _as_main(namespace: dict[str, Any]) -> Iterator[None]:
    stand_in, name, main = (
        ModuleType("__main__"),
        namespace.get("__name__"),
        sys.modules["__main__"],
    )
    vars(stand_in)["__getattr__"] = lambda key: getattr(SimpleNamespace(**namespace), key)
    sys.modules["__main__"], namespace["__name__"] = stand_in, "__main__"
    try:
        yield
    finally:
        sys.modules["__main__"], namespace["__name__"] = main, name


def _statements_of(notebook: Path, namespace: dict[str, Any]) -> list[_Statement]:
    namespace["display"] = _display  # Jupyter has it without an import.
    statements, flags = [], ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for number, cell in enumerate(map(understood, stored_cells(notebook)), 1):
        if cell.file:
            statements.append(_Statement(number, 1, functools.partial(_write, cell)))
            continue
        text, file = cell.text, f"{notebook}, cell {number}"
        try:
            try:
                body = ast.parse(text, file).body
            except SyntaxError:
                body = ast.parse(text := without_magics(text), file).body
            compiled = []
            for node in (part for whole in body for part in _one_import_each(whole)):
                code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                run = functools.partial(_execute, code)
                compiled.append(_Statement(number, node.lineno, run, _assigned_attributes(node)))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = getattr(error, "lineno", None) or 1
            compiled = [_Statement(number, line, functools.partial(_raise, error))]
        statements += compiled
        if "def " in text or "lambda" in text:  # Tracebacks, `inspect` and numba look for a file.
            Path(file).write_text(text, encoding="utf-8", errors="backslashreplace")
    return statements


def _execute(code: CodeType, namespace: dict[str, Any]) -> None:
    if (awaited := eval(code, namespace)) is not None:
        import asyncio

        asyncio.run(awaited)


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if not isinstance(node, ast.Import):
        return [node]
    return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]


def _assigned_attributes(node: ast.stmt) -> tuple[tuple[str, str], ...]:
    stores = (
        n for n in ast.walk(node) if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store
    )
    pairs = ((ast.unparse(n.value), n.attr) for n in stores)
    return tuple(pair for pair in pairs if all(map(str.isidentifier, pair[0].split("."))))


def _write(cell: Cell, _: object) -> None:
    path = Path(*cell.file)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a" if cell.appends else "w", encoding="utf-8", errors="replace") as file:
        file.write(cell.text)
    importlib.invalidate_caches()


def _display(*_: object, **__: object) -> None:
    pass


def _raise(error: BaseException, _: object) -> None:
    raise error


def _summary(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else error
    with suppress(Exception):
        return f"{type(error).__name__}: {text}".removesuffix(": ").splitlines()[0][:200]
    return type(error).__name__
