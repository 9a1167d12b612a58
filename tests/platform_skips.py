"""Skips for what a platform cannot have, each with its reason. `conftest.py` loads this plugin.

Most tests need no marker. One is skipped when it imports a peer that is not installed, and in
Pyodide when its own code starts a thread or a process, or linkstone says that it needs processes.
A thread or process that linkstone tries to start there without saying so is a failure.
"""

import os
import sys
import traceback

import pytest

IN_PYODIDE = sys.platform == "emscripten"
IS_POSIX = sys.platform not in ("win32", "emscripten")
_EMULATOR = os.environ.get("TESTS_UNDER")  # The scripts in `platforms/` set it.
# qemu passes on no sandbox, memory limit or adoption of orphans.
IS_LINUX = sys.platform == "linux" and _EMULATOR != "qemu"
HAS_SANDBOX = IS_LINUX or sys.platform == "darwin"
REFUSES_MEMORY = IS_LINUX  # Elsewhere it is measured.
_NO_PROCESSES = "Pyodide has no processes"  # linkstone's error begins so too.
_NO_THREAD = "can't start new thread"
# What linkstone needs for tournaments and classes alone, and does not install in Pyodide.
_FOR_PROCESSES = ("'charset_normalizer'", "'psutil'", "'yaml'")

# For each marker: whether this platform has what it asks for, and the reason if not.
MARKERS = {
    "needs_processes": (not IN_PYODIDE, _NO_PROCESSES),
    "needs_threads": (not IN_PYODIDE, "Pyodide has no threads"),
    "overflows_c": (not IN_PYODIDE, "a stack overflow in Python's own C code ends Pyodide"),
    "reads_cpu_time": (_EMULATOR != "wine", "wine gives our processor time for any process's"),
    "needs_speed": (_EMULATOR != "qemu", "qemu is ten to a hundred times slower"),
    "needs_sandbox": (HAS_SANDBOX, "needs the sandbox"),
    "posix_only": (IS_POSIX, "needs POSIX"),
    "linux_only": (IS_LINUX, "needs Linux itself"),
}

# Packages that only the tests or an extra need, and that not every platform has.
PEERS = {
    *("anywidget", "choix", "distributed", "IPython", "jax", "jsonschema", "jupyterlab"),
    *("kaggle_environments", "mkdocs", "nbformat", "open_spiel", "playwright", "pygame", "pyspiel"),
}


def pytest_configure(config):
    for name, (_, reason) in MARKERS.items():
        config.addinivalue_line("markers", f"{name}(why): skipped elsewhere, as '{reason}: why'")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for name, (is_here, reason) in MARKERS.items():
        if not is_here and (marker := item.get_closest_marker(name)):
            pytest.skip(": ".join([reason, *marker.args]))


def what_is_lacking(error):
    """The reason to skip, if the error says only that the platform lacks something."""
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "").partition(".")[0]
        if package in PEERS:
            return f"{package} is not installed"
    if IN_PYODIDE:
        text = str(error)
        # Gymnasium imports `_multiprocessing` whether or not it will use it.
        if _NO_PROCESSES in text or "_multiprocessing" in text:
            return _NO_PROCESSES
        if _is_the_tests_own(error):
            if _NO_THREAD in text:
                return MARKERS["needs_threads"][1]
            if any(sign in text for sign in ("does not support processes", *_FOR_PROCESSES)):
                return _NO_PROCESSES
    return what_is_lacking(error.__cause__) if error and error.__cause__ else None


def _is_the_tests_own(error):
    """Whether the test led to it by itself, or by what no user of Pyodide can call."""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    ours = [file for file in files if "site-packages/linkstone/" in file]
    return not ours or "/_cli/" in ours[-1] or "/_arena/" in ours[0] or "/_classroom/" in ours[0]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.excinfo and (reason := what_is_lacking(call.excinfo.value)):
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] + 1, reason)
    return report


class _Module(pytest.Module):
    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            if reason := what_is_lacking(error.__cause__):
                pytest.skip(reason)
            raise


def pytest_pycollect_makemodule(module_path, parent):
    return _Module.from_parent(parent, path=module_path)


@pytest.hookimpl(optionalhook=True)
def pytest_timeout_set_timer():
    """Pyodide has no thread or signal that could end a test, so there say that it is set."""
    return IN_PYODIDE or None


@pytest.fixture(autouse=IN_PYODIDE, scope="session")
def _skip_commands_that_need_processes_or_threads():
    """A command prints its error and exits, so there is no exception to judge."""
    from typer.testing import CliRunner

    invoke = CliRunner.invoke

    def invoke_or_skip(*arguments, **options):
        result = invoke(*arguments, **options)
        if _NO_PROCESSES in result.output:
            pytest.skip(_NO_PROCESSES)
        if _NO_THREAD in result.output:
            pytest.skip(MARKERS["needs_threads"][1])
        return result

    CliRunner.invoke = invoke_or_skip


@pytest.fixture(autouse=not (HAS_SANDBOX or IN_PYODIDE), scope="session")
def _mark_classes_without_a_sandbox():
    """What the tests of classes are about does not depend on one."""
    from linkstone._arena.confinement import Confinement

    prove = Confinement.prove
    Confinement.prove = lambda *arguments, is_required: prove(*arguments, is_required=False)
