"""The copy of linkstone that a bundle carries: the installed one, or a wheel's."""

from __future__ import annotations

import platform
import re
import sys
import zipfile
import zlib
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ... import _native
from ..._errors import InputError
from ..._system.notes import PACKAGE_FOLDER

KAGGLES_GLIBC = (2, 35)  # Its image is built on Colab's, which is Ubuntu 22.04.
MAX_WHEEL_MEGABYTES = 200

_COMPILED = "linkstone/_native.abi3.so"
_ENTRY = "linkstone/kaggle/_bundle/entry.py"
_LICENCE = "licenses/LICENSE"
_X86_64_ELF = re.compile(rb"\x7fELF\x02.{13}\x3e\x00", re.DOTALL)
_NEEDED_WHEEL = f"linkstone-{_native.__version__}-cp310-abi3-manylinux*_x86_64.whl"


class Engine(NamedTuple):
    """The files of a linkstone that Kaggle can run, by their paths in a wheel."""

    files: dict[str, bytes]
    glibc: tuple[int, ...]  # The oldest that serves.

    @property
    def runs_here(self) -> bool:
        """Whether this Python can load the compiled part."""
        library, version = platform.libc_ver()
        is_alike = (sys.platform, platform.machine(), library) == ("linux", "x86_64", "glibc")
        return is_alike and _numbers(version) >= self.glibc


def installed_engine() -> Engine:
    """Return the running linkstone, or say which wheel is needed in its place."""
    package = Path(PACKAGE_FOLDER)
    files = {
        f"linkstone/{file.relative_to(package).as_posix()}": file.read_bytes()
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    with suppress(metadata.PackageNotFoundError):
        files["LICENSE"] = (metadata.distribution("linkstone").read_text(_LICENCE) or "").encode()
    return _for_kaggle(files, "the linkstone on this machine")


def engine_in(wheel: Path) -> Engine:
    """Return the linkstone in a wheel, which must be this release's, for Kaggle's machines."""
    if not wheel.stat().st_size or not wheel.is_file():
        raise _unfit(f"{wheel} is not a wheel")
    try:
        with zipfile.ZipFile(wheel) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WHEEL_MEGABYTES << 20:
                raise _unfit(f"{wheel} holds more than {MAX_WHEEL_MEGABYTES} MB")
            names = archive.namelist()
            files = {name: archive.read(name) for name in names if _is_in_package(name)}
            about = f"linkstone-{_native.__version__}.dist-info"
            if f"{about}/{_LICENCE}" in names:
                files["LICENSE"] = archive.read(f"{about}/{_LICENCE}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise _unfit(f"{wheel} is not a wheel ({error})") from None
    if f"{about}/METADATA" not in names or _ENTRY not in files:
        raise _unfit(f"{wheel} is not a wheel of this release of linkstone")
    return _for_kaggle(files, str(wheel))


def _is_in_package(name: str) -> bool:
    is_plain = ".." not in PurePosixPath(name).parts and "\\" not in name
    return is_plain and name.startswith("linkstone/") and not name.endswith("/")


def _for_kaggle(files: dict[str, bytes], source: str) -> Engine:
    compiled = files.get(_COMPILED, b"")
    # A library names each version of glibc whose functions it calls. One for musl names none.
    versions = [_numbers(found.decode()) for found in re.findall(rb"GLIBC_([\d.]+\d)\0", compiled)]
    if not _X86_64_ELF.match(compiled) or not versions:
        raise _unfit(f"{source} is built for another system")
    if max(versions) > KAGGLES_GLIBC:
        raise _unfit(f"{source} needs glibc {_dotted(max(versions))}")
    return Engine(files, max(versions))


def _unfit(problem: str) -> InputError:
    return InputError(
        f"{problem}. Kaggle runs Linux on x86-64 with glibc {_dotted(KAGGLES_GLIBC)}: "
        f"give --wheel the file {_NEEDED_WHEEL}"
    )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
