import tempfile
from pathlib import Path

import pytest
from sandbox_helpers import install_python_for_all


@pytest.fixture(scope="session")
def python():
    """The prefix of a Python that every user can run. pytest's own folders are closed to them."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield install_python_for_all(Path(name))


@pytest.fixture
def course(python):
    """A folder beside that Python's own, as where a teacher has run `python -m venv .`."""
    with tempfile.TemporaryDirectory(dir=python) as name:
        Path(name).chmod(0o755)
        yield Path(name)
