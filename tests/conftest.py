import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["platform_skips", "required_peers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the tests that press it would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)

# On a busy machine the threads of numpy's algebra wait for each other for seconds.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public test files, which is kept beside the project and not in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files are not in ../shared/data")
    return folder


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    """Run as from a plain shell in `tmp_path`, and forget the folders of the bot files after."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("linkstone._submissions.modules._bot_folders", [])
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def open_python():
    """The prefix of a Python that every user can run. pytest's own folders are closed to them."""
    from sandbox_helpers import install_python_for_all

    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield install_python_for_all(Path(name))


@pytest.fixture
def open_folder(open_python):
    """A folder beside that Python's own, as where a teacher has run `python -m venv .`."""
    with tempfile.TemporaryDirectory(dir=open_python) as name:
        Path(name).chmod(0o755)
        yield Path(name)
