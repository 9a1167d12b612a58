"""Carrying what a notebook's run defined over to the processes that play its games.

It is a pickle of the names that are needed, which only that student's own processes ever open. The
notebook and the student's modules travel by value, and their functions keep sharing their globals.
"""

from __future__ import annotations

import functools
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from inspect import unwrap
from pathlib import Path, PurePath
from traceback import walk_stack
from types import FunctionType, ModuleType
from typing import IO, Any

import cloudpickle

from .._system.by_value import Pickler
from .._system.fingerprint import CACHED_FUNCTION, names_in
from .files import MAX_MEGABYTES, PYTHON

# What these compile is not in their pickles, and compiling again would cost the bot its first move.
_COMPILERS = ("numba", "jax", "jaxlib")
# Code that uses one of these may reach names that it does not spell out.
_LOOKUPS = {"globals", "eval", "exec", "load", "loads", "modules"}
_IMPORT_STATE = ("__builtins__", "__loader__", "__spec__", "__cached__")

# The import path, the environment and the recursion limit.
Settings = tuple[list[str], dict[str, str], int]
_Effect = Callable[[], object]
_Call = tuple[tuple[Any, ...], dict[str, Any]]


def carry(
    namespace: dict[str, Any],
    names: Collection[str] | None,
    patches: Iterable[tuple[str, str]],
    before: Settings,
    root: Path,
    file: Path,
) -> None:
    """Write the `names` that the notebook has, or all that can travel, or raise the reason why not.

    `patches` name attributes that it may have set on modules, as in `np.int = int`.
    """
    path, environment, depth = before
    settings = (
        [entry for entry in sys.path if entry not in path],
        {name: value for name, value in os.environ.items() if environment.get(name) != value},
        sys.getrecursionlimit() if sys.getrecursionlimit() != depth else None,
        None if Path.cwd() == file.parent else os.getcwd(),
    )
    own = {name: module for name, module in list(sys.modules.items()) if _is_in(root, module)}
    effects = [*_patched(namespace, patches), *_process_state()]
    frames = sys._current_frames()
    del frames[threading.get_ident()]
    if any(f.f_globals is namespace for top in frames.values() for f, _ in walk_stack(top)):
        raise ValueError("one of its threads is still running")

    def dump(values: dict[str, Any], stream: IO[bytes], modules: Iterable[str] = own) -> set[str]:
        """Write some of the namespace, and return the words that its functions use."""
        carrier = _Carrier(stream, namespace, own, root, file.parent)
        carrier.dump(settings)
        carrier.dump((values, [(own[name], _members(own[name])) for name in modules], effects))
        for function in carrier.cached:  # The list may grow on the way.
            members = {k: v for k, v in vars(function).items() if k != "cache_parameters"}
            carrier.dump((function, members, list(_cache_of(function))))
        carrier.dump(None)
        return carrier.words

    def can_travel(value: object) -> bool:
        with suppress(Exception), open(os.devnull, "wb") as nowhere:
            dump({"": value}, nowhere, ())
            return True
        return False

    needed = {name: namespace[name] for name in names or () if name in namespace}
    with open(file, "wb") as stream:
        if dump(needed, stream, own if needed else ()) & _LOOKUPS or names is None:
            for name, value in list(namespace.items()):
                is_code = names is None and callable(value)  # An adapter may ask for any of it.
                if not name.startswith("__") and (is_code or can_travel(value)):
                    needed[name] = value
            stream.seek(0)
            stream.truncate()
            dump(needed, stream)
        if stream.tell() > MAX_MEGABYTES << 20:
            raise ValueError(f"it takes more than {MAX_MEGABYTES} MB")


def bring_back(namespace: dict[str, Any], file: Path) -> None:
    """Put what `carry` wrote into the namespace of the notebook's module."""
    modules: dict[str, ModuleType] = {}

    class Reader(pickle.Unpickler):
        def persistent_load(self, reference: tuple[str, str]) -> object:
            kind, name = reference
            if kind == "path":
                return os.path.normpath(file.parent / name) + os.sep * name.endswith(os.sep)
            if name == "__main__":
                return namespace
            module = modules.setdefault(name, ModuleType(name))
            sys.modules.setdefault(name, module)
            return module if kind == "module" else vars(module)

    with open(file, "rb") as stream:
        reader = Reader(stream)
        path, environment, depth, folder = reader.load()
        sys.path += [entry for entry in path if entry not in sys.path]
        os.environ.update(environment)
        sys.setrecursionlimit(depth or sys.getrecursionlimit())
        values, contents, effects = reader.load()
        namespace.update(values)
        for module, members in contents:
            vars(module).update(members)
        for effect in effects:
            effect()
        for cached in iter(reader.load, None):
            _fill_cache(*cached)
    if folder:
        os.chdir(folder)


def _patched(namespace: dict[str, Any], patches: Iterable[tuple[str, str]]) -> Iterator[_Effect]:
    """Yield what sets again each attribute that was assigned within an imported module."""
    for path, attribute in set(patches):
        name, *inner = path.split(".")
        if isinstance(module := namespace.get(name), ModuleType):
            with suppress(AttributeError, KeyError, TypeError):
                owner = functools.reduce(getattr, inner, module)
                if isinstance(owner, ModuleType | type):
                    yield functools.partial(setattr, owner, attribute, vars(owner)[attribute])


def _process_state() -> Iterator[_Effect]:
    """Yield what gives a new process the settings that no name leads to."""
    if not gc.isenabled():
        yield gc.disable
    if decimal := sys.modules.get("decimal"):
        yield functools.partial(decimal.setcontext, decimal.getcontext())
    if (numpy := sys.modules.get("numpy")) and "raise" in numpy.geterr().values():
        yield functools.partial(numpy.seterr, **numpy.geterr())
    for number in signal.valid_signals() - {signal.SIGINT}:
        if getattr(handler := signal.getsignal(number), "__module__", None) == "__main__":
            yield functools.partial(signal.signal, number, handler)


class _Carrier(Pickler):
    def __init__(
        self,
        stream: IO[bytes],
        namespace: dict[str, Any],
        own: dict[str, ModuleType],
        root: Path,
        home: Path,
    ) -> None:
        super().__init__(stream)
        self._root, self._inside, self._home = str(root), f"{root}{os.sep}", home
        self.cached: list[Any] = []
        self.words: set[str] = set()
        self._places = {id(namespace): ("globals", "__main__")}
        self.globals_ref[id(namespace)] = namespace  # Cloudpickle would make new ones.
        for name, module in own.items():
            self._places |= {id(module): ("module", name), id(vars(module)): ("globals", name)}
            self.globals_ref[id(vars(module))] = vars(module)
            cloudpickle.register_pickle_by_value(module)

    def persistent_id(self, value: Any) -> tuple[str, str] | None:
        # Each game has the files in another folder.
        if type(value) is str and (value == self._root or value.startswith(self._inside)):
            return "path", os.path.relpath(value, self._home) + os.sep * value.endswith(os.sep)
        return self._places.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind.__module__.partition(".")[0] in _COMPILERS and callable(value):
            raise TypeError(f"{getattr(value, '__name__', 'a function')} is compiled")
        if kind is FunctionType and id(value.__globals__) in self._places:
            self.words.update(names_in(value.__code__))
        elif (
            kind is CACHED_FUNCTION and id(getattr(unwrap(value), "__globals__", 0)) in self._places
        ):
            self.cached.append(value)
            return _empty_cache, (value.cache_parameters(),)
        elif isinstance(value, PurePath):
            return kind, (str(value),)
        elif kind.__name__ == "ndarray" and _is_plain_view(value):
            offset = value.ctypes.data - value.base.ctypes.data  # A pickle would part the two.
            return kind, (value.shape, value.dtype, value.base, offset, value.strides)
        return super().reducer_override(value)


def _is_plain_view(array: Any) -> bool:
    base = array.base
    is_view = type(base) is type(array) and array.size
    return bool(is_view and base.flags.c_contiguous and not base.dtype.hasobject)


def _is_in(root: Path, module: Any) -> bool:
    members = getattr(module, "__dict__", {})
    file = members.get("__file__")
    if isinstance(file, str):
        return file.endswith(PYTHON) and root in Path(file).absolute().parents
    places = members.get("__path__") if members.get("__spec__") else ()
    return any(Path(place).is_relative_to(root) for place in places or ())


def _members(module: ModuleType) -> dict[str, Any]:
    members = {name: value for name, value in vars(module).items() if name not in _IMPORT_STATE}
    return members | ({"__path__": list(members["__path__"])} if "__path__" in members else {})


def _cache_of(function: Any) -> Iterator[tuple[_Call, object]]:
    """Yield the calls that a `functools.cache` remembers, which its author may have warmed up."""
    size, is_typed = function.cache_info().currsize, function.cache_parameters()["typed"]
    # Only the garbage collector can see its table. A key has a bare object before its keywords.
    tables = (t for t in reversed(gc.get_referents(function)) if t is not vars(function))
    keys = next((t for t in tables if type(t) is dict and len(t) == size and not is_typed), ())
    for key in [key if type(key) is tuple else (key,) for key in keys]:
        mark = next((at for at, part in enumerate(key) if type(part) is object), len(key))
        call = key[:mark], dict(zip(key[mark + 1 :: 2], key[mark + 2 :: 2], strict=True))
        yield call, function(*call[0], **call[1])


def _empty_cache(parameters: dict[str, Any]) -> Any:
    # A partial, because its function can be exchanged.
    return functools.lru_cache(**parameters)(functools.partial(next, iter(())))


def _fill_cache(cached: Any, members: dict[str, Any], known: list[tuple[_Call, object]]) -> None:
    inner, results = cached.__wrapped__, (result for _, result in known)
    inner.__setstate__((lambda *_, **__: next(results), (), {}, None))
    for (arguments, keywords), _ in known:
        cached(*arguments, **keywords)
    inner.__setstate__((members["__wrapped__"], (), {}, None))
    vars(cached).update(members)
