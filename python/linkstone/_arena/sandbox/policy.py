"""What a confined bot may read, which variables it gets, and how a refusal is told."""

from __future__ import annotations

import glob
import hashlib
import itertools
import os
import re
import site
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

from ..._errors import InputError
from ..._system import processes
from ..._system.notes import PACKAGE_FOLDER

REFUSAL = " (the sandbox refused it: a bot has only its own folder and tempfile's, and no network)"
ADVICE = "To let bots read a further file or folder, name it with --share."

MAX_SHARED_FILES = 200_000

_SHARED = "it is shared"
_REFUSED = re.compile(
    "Permission denied|Operation not permitted|unable to open database file"
    "|gaierror|in name resolution|nodename nor servname"
)
_VARIABLES = re.compile(
    r"PATH|TZ|LANG(UAGE)?|LC_[A-Z]+|LD_LIBRARY_PATH|JAVA_HOME|LINKSTONE_(INSTRUCTIONS|NO_FORK)"
    r"|PYTHON(HOME|NOUSERSITE|UTF8)"
)
# The parts of an installation. Its top folder is not readable, since it may hold a course too.
_INSTALLED = "bin sbin lib lib32 lib64 libexec include share pyvenv.cfg *-conda-* Python Resources"
_ON_LINUX = """
/bin /sbin /lib /lib32 /lib64 /nix/store /dev/random /dev/urandom /dev/zero
/etc/alternatives /etc/ld.so.* /etc/ld-musl-* /etc/nsswitch.conf /etc/passwd /etc/group
/etc/localtime /etc/timezone /etc/locale.alias /etc/os-release /etc/mime.types /etc/fonts
/etc/java* /etc/python3* /etc/crypto-policies /etc/ssl/openssl.cnf
/proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /proc/filesystems /proc/sys/vm
/sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm /sys/fs/cgroup
"""
_ON_MACOS = """
/bin /sbin /System/Library /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Java
/Library/Developer /Applications/Xcode.app /opt/homebrew/Cellar /usr/local/Cellar
/private/var/db/dyld /private/var/db/timezone /private/var/select /private/etc/apache2/mime.types
/dev/random /dev/urandom /dev/zero
"""


@dataclass(frozen=True)
class Policy:
    """Absolute paths: those that bots may also read, and those that they must not."""

    share: tuple[str, ...] = ()
    private: tuple[str, ...] = ()

    def readable(self, scratch: Path) -> tuple[str, ...]:
        """Return all that bots may read on this machine, or refuse if that holds a private path."""
        for path in self.share:
            if not os.path.exists(path):
                raise InputError(f"there is no file or folder {path} to share")
        why = {
            **dict.fromkeys(_installed(), "it holds Python or the system's programs"),
            **dict.fromkeys(further_imports(), "Python imports from it, as by PYTHONPATH"),
            **dict.fromkeys(self.share, _SHARED),
        }
        why = {os.path.realpath(path): cause for path, cause in why.items() if os.path.exists(path)}
        self._require_apart(why, str(scratch))
        return tuple(p for p in why if not any(str(folder) in why for folder in Path(p).parents))

    def digest_of_shared(self) -> str:
        """Return a text that changes when a shared file does. These may be too large to read."""
        self._require_apart({os.path.realpath(path): _SHARED for path in self.share}, gettempdir())
        inside = (
            os.path.join(folder, name)
            for top in self.share
            for folder, _, names in os.walk(top)
            for name in names
        )
        files = [*self.share, *itertools.islice(inside, MAX_SHARED_FILES + 1)]
        if len(files) - len(self.share) > MAX_SHARED_FILES:
            raise InputError(f"share may name folders with {MAX_SHARED_FILES:,} files in all")
        found = ((file, os.stat(file)) for file in sorted(filter(os.path.isfile, files)))
        facts = [(file, facts.st_size, facts.st_mtime_ns) for file, facts in found]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _require_apart(self, why_readable: Mapping[str, str], temporary: str) -> None:
        for private in [*self.private, temporary]:
            for place in (real := Path(os.path.realpath(private)), *real.parents):
                if cause := why_readable.get(str(place)):
                    what = "the temporary folder" if private == temporary else private
                    raise InputError(
                        f"submissions could read {what}, since they may read {place}: {cause}. "
                        "Keep the two apart"
                    )


def _installed() -> Iterator[str]:
    """Yield the system's programs, and this Python with its packages."""
    homes = {"/usr", "/usr/local", sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    patterns = [f"{glob.escape(home)}/{part}" for home in homes for part in _INSTALLED.split()]
    for pattern in [*patterns, *(_ON_MACOS if sys.platform == "darwin" else _ON_LINUX).split()]:
        yield from glob.glob(pattern)
    yield from (sys.executable, site.getusersitepackages(), os.path.dirname(PACKAGE_FOLDER[:-1]))
    yield from _folders_in("LD_LIBRARY_PATH", "JAVA_HOME")


def further_imports() -> list[str]:
    """Return the folders on `sys.path` that are no part of Python's installation."""
    installed = {os.path.realpath(path) for path in _installed()}
    entries = (Path(os.path.realpath(entry)) for entry in sys.path if os.path.exists(entry))
    return [str(e) for e in entries if installed.isdisjoint(map(str, (e, *e.parents)))]


def _folders_in(*variables: str) -> list[str]:
    entries = (entry for name in variables for entry in os.getenv(name, "").split(os.pathsep))
    return list(filter(os.path.isabs, entries))


def plain_environment() -> dict[str, str]:
    """Return the few of this process's variables that a confined bot gets, and ours for it."""
    return {
        **{name: value for name, value in os.environ.items() if _VARIABLES.fullmatch(name)},
        "PYTHONPATH": os.pathsep.join(_folders_in("PYTHONPATH")),
        "PYTHONUSERBASE": site.getuserbase(),  # Python would look for it in HOME.
        "PYTHONHASHSEED": "0",  # A set of strings then has one order, so that seeded bots repeat.
        **processes.ONE_THREAD,  # A game has one core.
    }


def with_refusal(message: str, printed: str = "") -> str:
    """Add to a confined bot's error that it is the sandbox's doing, if it looks so."""
    if not _REFUSED.search(f"{message} {printed}"):
        return message
    return message.removesuffix(".") + REFUSAL + "." * message.endswith(".")


def no_sandbox_here(cause: str) -> str:
    """Return the error for a class that cannot be confined."""
    return (
        f"submissions cannot be confined on this machine, since {cause}. Run this on Linux, which "
        "WSL gives you on Windows. Or add --no-sandbox (sandbox=False in Python), if you trust "
        'the code or run it in a container: see "The sandbox" in the manual'
    )
