"""The copy of linkstone that goes to Kaggle or Gradescope: the installed one, or a wheel's."""

from __future__ import annotations

import base64
import hashlib
import platform
import re
import sys
import zipfile
import zlib
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .. import _native
from .._errors import InputError
from .notes import PACKAGE_FOLDER

GLIBC = (2, 35)  # Ubuntu 22.04's, on which both services build their images.
MAX_WHEEL_MEGABYTES = 200
COMPILED = "linkstone/_native.abi3.so"

_ABOUT = f"linkstone-{_native.__version__}.dist-info"
_LICENCE = "licenses/LICENSE"
_X86_64_ELF = re.compile(rb"\x7fELF\x02.{13}\x3e\x00", re.DOTALL)
_NEEDED_WHEEL = f"linkstone-{_native.__version__}-cp310-abi3-manylinux*_x86_64.whl"


class Service(NamedTuple):
    """Where a copy is to run."""

    name: str
    entry: str  # The file that it starts, which an earlier build may lack.


KAGGLE = Service("Kaggle", "linkstone/kaggle/_bundle/entry.py")
GRADESCOPE = Service("Gradescope", "linkstone/_cli/gradescope.py")


class _UnfitError(InputError):
    """A copy of linkstone cannot run there."""


class Engine(NamedTuple):
    """The files of a linkstone for Linux on x86-64, by their paths in a wheel."""

    files: dict[str, bytes]
    glibc: tuple[int, ...]  # The oldest that serves.
    metadata: bytes  # A wheel's, which names its dependencies.

    @property
    def runs_here(self) -> bool:
        """Whether this Python can load the compiled part."""
        library, version = platform.libc_ver()
        is_alike = (sys.platform, platform.machine(), library) == ("linux", "x86_64", "glibc")
        return is_alike and _numbers(version) >= self.glibc

    def as_wheel(self) -> tuple[str, dict[str, bytes]]:
        """Return the name and the files of a wheel that pip installs."""
        tag = f"cp310-abi3-manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64"
        files = {f"{_ABOUT}/{_LICENCE}" if n == "LICENSE" else n: c for n, c in self.files.items()}
        files[f"{_ABOUT}/METADATA"] = self.metadata
        about = f"Wheel-Version: 1.0\nGenerator: linkstone\nRoot-Is-Purelib: false\nTag: {tag}\n"
        files[f"{_ABOUT}/WHEEL"] = about.encode()
        lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
        files[f"{_ABOUT}/RECORD"] = "".join([*lines, f"{_ABOUT}/RECORD,,\n"]).encode()
        return f"linkstone-{_native.__version__}-{tag}.whl", files


def engine_for(service: Service, wheel: Path | None = None) -> Engine:
    """Return the linkstone in a wheel, or else the running one, or say which wheel is needed."""
    try:
        return _engine_in(wheel, service.entry) if wheel else _installed_engine()
    except _UnfitError as problem:
        raise InputError(
            f"{problem}. {service.name} runs Linux on x86-64 with glibc {_dotted(GLIBC)}: "
            f"give --wheel the file {_NEEDED_WHEEL}"
        ) from None


def _installed_engine() -> Engine:
    package = Path(PACKAGE_FOLDER)
    files = {
        f"linkstone/{file.relative_to(package).as_posix()}": file.read_bytes()
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    about = ""
    with suppress(metadata.PackageNotFoundError):
        installed = metadata.distribution("linkstone")
        files["LICENSE"] = (installed.read_text(_LICENCE) or "").encode()
        about = installed.read_text("METADATA") or ""
    return _checked(files, about.encode(), "the linkstone on this machine")


def _engine_in(wheel: Path, entry: str) -> Engine:
    if not wheel.stat().st_size or not wheel.is_file():
        raise _UnfitError(f"{wheel} is not a wheel")
    try:
        with zipfile.ZipFile(wheel) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WHEEL_MEGABYTES << 20:
                raise _UnfitError(f"{wheel} holds more than {MAX_WHEEL_MEGABYTES} MB")
            names = archive.namelist()
            files = {name: archive.read(name) for name in names if _is_in_package(name)}
            if f"{_ABOUT}/{_LICENCE}" in names:
                files["LICENSE"] = archive.read(f"{_ABOUT}/{_LICENCE}")
            about = archive.read(f"{_ABOUT}/METADATA") if f"{_ABOUT}/METADATA" in names else None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise _UnfitError(f"{wheel} is not a wheel ({error})") from None
    if about is None or entry not in files:
        raise _UnfitError(f"{wheel} is not a wheel of this release of linkstone")
    return _checked(files, about, str(wheel))


def _is_in_package(name: str) -> bool:
    is_plain = ".." not in PurePosixPath(name).parts and "\\" not in name
    return is_plain and name.startswith("linkstone/") and not name.endswith("/")


def _checked(files: dict[str, bytes], about: bytes, source: str) -> Engine:
    compiled = files.get(COMPILED, b"")
    # A library names each version of glibc whose functions it calls. One for musl names none.
    versions = [_numbers(found.decode()) for found in re.findall(rb"GLIBC_([\d.]+\d)\0", compiled)]
    if not _X86_64_ELF.match(compiled) or not versions:
        raise _UnfitError(f"{source} is built for another system")
    if max(versions) > GLIBC:
        raise _UnfitError(f"{source} needs glibc {_dotted(max(versions))}")
    return Engine(files, max(versions), about)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
