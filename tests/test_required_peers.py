"""A missing peer or browser is a skip for a developer, and a failure in `.ci/run`."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT
from required_peers import NO_SHARED_DATA

pytestmark = pytest.mark.needs_processes

HEAD = "import sys, pytest\nsys.modules['choix'] = None\n"
MISSING = {
    "test_import_in_the_module.py": "import choix",
    "test_import_in_the_test.py": "def test(): import choix",
    "test_importorskip.py": "def test(): pytest.importorskip('choix')",
    "test_no_browser.py": "@pytest.mark.skipif(True, reason='no browser')\ndef test(): pass",
}
EXCUSED = {
    "test_no_data.py": f"def test(): pytest.skip({NO_SHARED_DATA!r})",
    "test_platform.py": "def test(): pytest.skip('needs POSIX: it forks')",
    "test_known_fault.py": "@pytest.mark.xfail\ndef test(): assert False",
}


def run_tests(folder, required):
    for name, code in (MISSING | EXCUSED).items():
        (folder / name).write_text(HEAD + code)
    plugins = ["-p", "platform_skips", "-p", "required_peers"]
    command = [sys.executable, "-m", "pytest", *plugins, "--continue-on-collection-errors"]
    settings = {"PYTHONPATH": str(ROOT / "tests"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment = os.environ | settings | {"REQUIRE_PEERS": required}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_developer_may_lack_a_peer(tmp_path):
    done = run_tests(tmp_path, required="")
    assert (done.returncode, "6 skipped, 1 xfailed" in done.stdout) == (0, True), done.stdout


def test_ci_may_not(tmp_path):
    done = run_tests(tmp_path, required="1")
    faults = [line for line in done.stdout.splitlines() if line.startswith(("FAILED", "ERROR"))]
    assert {line.split()[1].partition("::")[0] for line in faults} == set(MISSING)
    assert done.returncode == 1


def test_ci_requires_the_peers():
    assert "\nexport REQUIRE_PEERS=1\n" in (ROOT / ".ci" / "run").read_text()
