"""Putting the zip together."""

from __future__ import annotations

import io
import stat
import zipfile
from collections.abc import Collection, Mapping, Sequence

from ..._system.engine import Engine
from ..rubric import Rubric
from . import manifest, scripts
from .cargo import Cargo


def autograder_zip(
    rubric: Rubric,
    cargo: Cargo,
    settled: manifest.Manifest,
    engine: Engine,
    pip: Sequence[str],
    apt: Sequence[str],
) -> bytes:
    """Return the zip. `pip` and `apt` are further packages to install."""
    assert rubric.path
    wheel, wheel_files = engine.as_wheel()
    programs = {
        "setup.sh": scripts.setup_script(wheel, pip, apt, cargo.shared).encode(),
        "run_autograder": scripts.run_script(settled.seconds).encode(),
    }
    files = {
        manifest.FILE_NAME: settled.to_bytes(),
        manifest.RUBRIC: rubric.path.read_bytes(),
        wheel: _zipped(wheel_files),
        **{name: path.read_bytes() for name, path in cargo.files.items()},
    }
    return _zipped(programs | files, {*programs, *filter(cargo.is_executable, cargo.files)})


def _zipped(files: Mapping[str, bytes], programs: Collection[str] = ()) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or else the mode counts for nothing.
            entry.external_attr = (stat.S_IFREG | (0o755 if name in programs else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
