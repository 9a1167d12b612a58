"""A script that stands in for Kaggle's machine, and plays one seat of one episode.

It reads an observation and a configuration from each line, and answers with a line of JSON. Like
Kaggle, it has no linkstone but the one that the bundle brings, so it imports none itself.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_INNERMOST_FRAMES = 6


class _Struct(dict[str, Any]):
    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        vars(self).update(fields)


class _OnlyTheBundlesLinkstone:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != "linkstone":
            return None
        inside = [entry for entry in sys.path if entry.startswith(self._folder)]
        if spec := PathFinder.find_spec(name, inside):
            return spec
        raise ModuleNotFoundError("No module named 'linkstone'", name=name)


def _load(path: str) -> Callable[..., Any]:
    members: dict[str, Any] = {}
    with open(path, encoding="utf-8") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    sys.path.append(os.path.dirname(path))
    exec(code, members)
    sys.path.pop()
    agent: Callable[..., Any] = [value for value in members.values() if callable(value)][-1]
    return agent


def _describe(error: BaseException, main: str, engine: str) -> str:
    """Return the error with the frames of the bot's own code, by the names in the bundle."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [f for f in stack if not f.filename.startswith((__file__, main, engine))]
    lines = traceback.format_list(frames[-_INNERMOST_FRAMES:])
    text = "".join([*lines, *traceback.format_exception_only(error)])
    return text.replace(os.path.dirname(main) + os.sep, "").rstrip()


def _packages_from_outside(folder: str, at_start: set[str]) -> list[str]:
    names = {name for name in sys.modules if name.isidentifier() and name[0] != "_"}
    files = {name: getattr(sys.modules[name], "__file__", None) for name in names - at_start}
    outside = {name for name, file in files.items() if file and not file.startswith(folder)}
    return sorted(outside - sys.stdlib_module_names)


def _serve(main: str, engine: str) -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "w")  # noqa: SIM115 (until exit)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1:  # What the bot reads and prints is no part of the exchange.
        os.dup2(nowhere, stream)
    folder, at_start = os.path.dirname(main), set(sys.modules)
    sys.meta_path.insert(0, _OnlyTheBundlesLinkstone(folder))
    print("{}", file=replies, flush=True)
    agent = None
    for line in requests:
        obs, config = json.loads(line)
        try:
            agent = agent or _load(main)
            move = agent(_Struct(obs), _Struct({**config, "__raw_path__": main}))
            reply = json.dumps({"move": move, "packages": _packages_from_outside(folder, at_start)})
        except BaseException as error:
            reply = json.dumps({"error": _describe(error, main, engine)})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
