"""Running a bot's file, so that it gets the modules beside it and no other bot's."""

from __future__ import annotations

import builtins
import functools
import gc
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from .._errors import InputError
from .._loaded import BOT_MODULE_PREFIX, module_name, new_package
from .files import MAX_MEGABYTES, PYTHON
from .outline import outline_of

# A notebook's module has this name for the bot that its run chose.
CHOSEN_BY_NOTEBOOK = "__notebook_bot__"

_bot_folders: list[str] = []
importing = threading.RLock()  # All threads share `sys.path` and `sys.modules`.
_unloaded: list[str] = []  # The packages that may still wait for the garbage collector.


class BotFile:
    """A Python file that has been run afresh as `module`, and is unloaded with this object.

    It also imports from `import_root`. With `at_home`, its folder is the working one while it runs.
    """

    def __init__(self, path: Path, import_root: Path | None = None, at_home: bool = False) -> None:
        source, file = read_source(path), str(path.absolute())
        self.path, self._folder, self._at_home = path, path.absolute().parent, at_home
        self._folders = [self._folder, *filter(None, [import_root])]
        self._helpers: dict[str, ModuleType] = {}
        code = compile(source, file, "exec", dont_inherit=True)
        _free_unloaded_files()
        _let_pickles_find_bots_classes()
        # Its folder is a package with a new name: a file called random.py shadows nothing, and
        # relative imports find the modules beside it.
        self._own = OwnModules(self._folder, path.name)
        self.module = _new_module(ModuleSpec(f"{self._own.package}.{module_name(path)}", None))
        self.module.__file__ = file
        try:
            with self._own_helpers():
                exec(code, vars(self.module))
        except SystemExit as error:
            raise InputError(f"{path} called exit({error.code!r}) while it was loading") from error
        late = outline_of(path, PYTHON).late_imports if self._own.names or import_root else ()
        self._needs_helpers_in_play = (
            at_home
            or bool(self._own.namesakes)
            or CHOSEN_BY_NOTEBOOK in vars(self.module)
            or any(name in self._own.names or import_root for name in late)
        )

    def with_helpers(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return a function of this file that also gets its helpers if it imports them in play."""
        if not self._needs_helpers_in_play:
            return function

        @functools.wraps(function, updated=())
        def isolated(*args: Any, **kwargs: Any) -> Any:
            with self._own_helpers():
                return function(*args, **kwargs)

        return isolated

    @contextmanager
    def _own_helpers(self) -> Iterator[None]:
        """Let the bot import the modules beside it, and hide them from other bots afterwards."""
        with importing, self._own.first(), ExitStack() as stack:
            if self._at_home:
                stack.enter_context(working_in(self._folder))
            own = [f for f in map(str, self._folders) if f in _bot_folders or f not in sys.path]
            if own:
                _bot_folders.extend(entry for entry in own if entry not in _bot_folders)
                # After everything installed, so that no library gets a module of the bot's by
                # mistake, but before other bots' folders.
                others = [other for other in _bot_folders if other not in own]
                sys.path[:] = [*path_without_bots(), *own, *others]
                stack.enter_context(hidden_afterwards(self._helpers, *map(Path, own)))
            yield


class OwnModules:
    """The modules in a bot's folder, as a package that is unloaded with this object.

    Attributes:
        namesakes: Those that are called as something installed is, such as statistics.py.
    """

    def __init__(self, folder: Path, main: str = "") -> None:
        self._folder, self.package = folder, _new_module(new_package(folder)).__name__
        weakref.finalize(self, _unload, self.package).atexit = False
        names = (name.removesuffix(PYTHON) for name in os.listdir(folder) if name != main)
        self.names = {name for name in names if name.isidentifier()}
        self.namesakes = set(filter(self._is_namesake, self.names))

    def _is_namesake(self, name: str) -> bool:
        if name in ("linkstone", "numpy", "__main__", *sys.builtin_module_names):
            return False
        file = self._folder / f"{name}{PYTHON}"
        if not os.path.isfile(file) and not os.path.isfile(
            file := self._folder / name / "__init__.py"
        ):
            return False
        with suppress(ValueError, OSError):
            spec = find_spec(name)
            home = str(spec and spec.origin).removesuffix(str(file.relative_to(self._folder)))
            is_elsewhere = spec and home.rstrip(os.sep) not in (str(self._folder), *_bot_folders)
            # Somebody's bot called random.py is no helper.
            return bool(is_elsewhere) and not outline_of(file, PYTHON).names_bot("")
        return False

    @contextmanager
    def first(self) -> Iterator[None]:
        """Give the bot's own code its own namesakes, as running it by hand would."""
        outer = builtins.__import__

        def own_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            top = name.partition(".")[0]
            if not level and top in self.namesakes and self._is_own(globals or {}, top):
                return outer(name, {"__package__": self.package}, None, fromlist, 1)
            return outer(name, globals, locals, fromlist, level)

        builtins.__import__ = own_import if self.namesakes else outer
        try:
            yield
        finally:
            builtins.__import__ = outer

    def _is_own(self, importer: dict[str, Any], imported: str) -> bool:
        name = str(importer.get("__name__"))
        if name.startswith(f"{self.package}."):
            return name != f"{self.package}.{imported}"
        if name in ("__main__", "None"):  # A notebook's cells, or what an adapter gave to `exec`.
            return True
        return is_from(self._folder, name, importer.get("__file__"))


def is_from(folder: Path, module: str, file: str | None) -> bool:
    """Tell whether a module of this name and file was imported from the folder itself."""
    top, path = folder / module.partition(".")[0], Path(file or "")
    return path == top.with_name(top.name + PYTHON) or top in path.parents


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Make a bot's folder the working one, so that it finds its data."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def path_without_bots() -> list[str]:
    """Return `sys.path` without the folders that were added for bots."""
    return [entry for entry in sys.path if entry not in _bot_folders]


@contextmanager
def hidden_afterwards(helpers: dict[str, ModuleType], *folders: Path) -> Iterator[None]:
    """Lend `sys.modules` the helpers, and take back all that has been imported from `folders`."""
    before = set(sys.modules)
    sys.modules.update(helpers)
    try:
        yield
    finally:
        for name in sorted(set(sys.modules) - before, reverse=True):
            members = getattr(sys.modules[name], "__dict__", {})
            # A package with no __init__.py has no file, only folders.
            files = [members.get("__file__"), *(f"{p}/x" for p in members.get("__path__") or ())]
            if any(is_from(folder, name, file) for folder in folders for file in files):
                helpers[name] = sys.modules.pop(name)


def read_source(path: Path) -> bytes:
    """Return the content of a bot's file, or say why it cannot be one."""
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if size > MAX_MEGABYTES << 20:
        raise InputError(f"{path} is too large: a bot may have {MAX_MEGABYTES} MB")
    source = path.read_bytes()
    if b"\0" in source:  # As in the UTF-16 that PowerShell writes.
        raise InputError(f"{path} is not text that Python reads: save it as UTF-8")
    return source


def _new_module(spec: ModuleSpec) -> ModuleType:
    # Dataclasses and pickle look it up by its name.
    module = sys.modules[spec.name] = module_from_spec(spec)
    return module


def _unload(package: str) -> None:
    for name in list(sys.modules):
        if name == package or name.startswith(f"{package}."):
            sys.modules.pop(name, None)
    _unloaded.append(package)


def _free_unloaded_files() -> None:
    """Collect now: a module is a cycle, and Python does not see how much memory waits in it."""
    if _unloaded:
        _unloaded.clear()
        gc.collect()


def _let_pickles_find_bots_classes() -> None:
    """Lend `__main__` a bot's names while it unpickles what its file saved when run as a script."""
    vars(sys.modules["__main__"]).setdefault("__getattr__", _member_of_calling_bot)


def _member_of_calling_bot(name: str) -> object:
    for frame, _ in traceback.walk_stack(sys._getframe()):
        members = frame.f_globals
        is_bot = str(members.get("__name__")).startswith(BOT_MODULE_PREFIX)
        if is_bot and name in members and not name.startswith("__"):
            return members[name]
    raise AttributeError(f"module '__main__' has no attribute {name!r}")
