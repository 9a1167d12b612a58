"""Inside a submission's process: pytest, which runs one of the teacher's tests at each command."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from .._bots.faults import BotError
from .._submissions.modules import BotFile, OwnModules
from .jobs import Program
from .seat_setup import Setup
from .testing import MAIN_MODULE, MAX_DETAILS_LENGTH


def serve_tests(
    setup: Setup,
    tests: Program,
    loading: AbstractContextManager[object],
    commands: Iterable[bytes],
    reply: Callable[[dict[str, Any]], None],
) -> None:
    """Collect the tests while `loading`, and then answer `testing.run_tests`."""
    own, home = setup.folders.own, setup.folders.tests
    # No plugin, setting or conftest.py of the machine's or the student's may change a result.
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    options = ["--noconftest", f"--config-file={os.devnull}", "--tb=short"]
    options += [f"--rootdir={home}", f"--confcutdir={home}"]
    options += ["--import-mode=importlib", "--capture=no", "-qq"]
    options += [f"-pno:{plugin}" for plugin in ("cacheprovider", "faulthandler")]
    program = setup.entry.program
    root = own / (program.import_root or "")
    sys.path += map(str, dict.fromkeys([Path.cwd(), root, own, setup.folders.adapter]))
    if program.source:
        sys.meta_path.insert(0, _MainFile(own / program.source, root))
    with OwnModules(Path.cwd()).first(), ExitStack() as until_collected:
        until_collected.enter_context(loading)
        plugin = _Plugin(until_collected.close, commands, reply)
        pytest.main([*options, str(home / tests.source)], [plugin])
    if plugin.error is None:
        raise BotError("load", "kept pytest from running")
    frames = plugin.error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(str(own)):  # Both folders.
        frames = frames.tb_next
    raise plugin.error.with_traceback(frames) from None


class _MainFile:
    """Finds the student's main file under the name that tests know it by."""

    def __init__(self, path: Path, root: Path) -> None:
        self._path, self._root = path, root

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == MAIN_MODULE else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        self._file = BotFile(self._path, self._root)
        return self._file.module

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Plugin:
    def __init__(
        self,
        on_collected: Callable[[], object],
        commands: Iterable[bytes],
        reply: Callable[[dict[str, Any]], None],
    ) -> None:
        self._on_collected, self._commands, self._reply = on_collected, commands, reply
        self._reports: list[pytest.TestReport] = []
        self.error: BaseException | None = None

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> None:
        if report.when == "collect" and call.excinfo:
            error = call.excinfo.value
            self.error = (
                error.__cause__ if isinstance(error, pytest.Collector.CollectError) else error
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            return True
        self._on_collected()
        self._reply({})
        for command in map(json.loads, self._commands):
            if "run" in command:
                self._reply(self._run(session.items, command["run"]))
            elif "name" in command:
                self._reply({"name": session.items[command["name"]].nodeid.partition("::")[2]})
            else:
                self._reply({"count": len(session.items)})
        os._exit(0)

    def _run(self, items: list[pytest.Item], number: int) -> dict[str, Any]:
        self._reports.clear()
        item, following = items[number], next(iter(items[number + 1 :]), None)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        for report in self._reports:
            if report.skipped:
                return {"message": "was skipped"}
            if report.failed:
                crash = getattr(report.longrepr, "reprcrash", None)
                cause = crash.message.partition("\n")[0] if crash else ""
                details = report.longreprtext[-MAX_DETAILS_LENGTH:]
                return {"message": f"failed: {cause}".removesuffix(": "), "details": details}
        return {"passed": True}
