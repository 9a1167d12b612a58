"""Running linkstone as root or as an ordinary user, with and without Landlock."""

import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import linkstone
import pytest
from packaging.requirements import Requirement

NOBODY = 65534

# Makes a system call look absent, as an old kernel or a container does, and then runs linkstone.
WITHOUT_A_CALL = """
import ctypes, struct, sys
load_number, skip_unless = (0x20, 0, 0, 0), (0x15, 0, 1, int(sys.argv.pop(1)))
steps = [load_number, skip_unless, (6, 0, 0, 0x50026), (6, 0, 0, 0x7FFF0000)]  # ENOSYS, or allow.
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc, word = ctypes.CDLL(None), ctypes.c_ulong
assert libc.prctl(38, word(1), word(0), word(0), word(0)) == 0
assert libc.prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
from linkstone._cli import main
main()
"""
LANDLOCK_CREATE_RULESET = 444


@dataclass(frozen=True)
class Machine:
    """How linkstone is run."""

    is_root: bool
    forks: bool = True
    has_landlock: bool = True

    def __str__(self):
        words = ["root" if self.is_root else "user", "forked" if self.forks else "spawned"]
        return "-".join(words + ["no-landlock"] * (not self.has_landlock))

    def require(self):
        if self.is_root and os.geteuid() != 0:
            pytest.skip("only Linux's root can try the sandbox as root")

    @property
    def user(self):
        return NOBODY if os.geteuid() == 0 and not self.is_root else None

    def take_over(self, *paths):
        """Give files to the user that runs linkstone."""
        if self.user:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", *paths], check=True)

    def as_user(self):
        return {"user": self.user, "group": self.user, "extra_groups": []} if self.user else {}

    def run(self, python, line, cwd, **variables):
        start = ["-c", WITHOUT_A_CALL, str(LANDLOCK_CREATE_RULESET)]
        variables |= {"PATH": os.defpath, "LINKSTONE_NO_FORK": "" if self.forks else "1"}
        variables |= {"PYTHONHOME": str(python), "LD_LIBRARY_PATH": str(python / "lib")}
        return subprocess.run(
            [python / "bin/python", *(["-m", "linkstone"] if self.has_landlock else start), *line],
            cwd=cwd,
            env=variables,
            capture_output=True,
            text=True,
            **self.as_user(),
        )


MACHINES = [
    *(Machine(is_root, forks) for is_root in (True, False) for forks in (True, False)),
    *(Machine(True, forks, has_landlock=False) for forks in (True, False)),
]


def install_python_for_all(prefix):
    """Copy this Python with linkstone, since it may lie where only root can reach it."""
    library = Path(sysconfig.get_path("stdlib"))
    own_library = prefix / library.relative_to(sys.base_prefix)
    unneeded = shutil.ignore_patterns("test", "site-packages", "config-*", "*.opt-?.pyc")
    shutil.copytree(library, own_library, ignore=unneeded, copy_function=_link)
    _link(os.path.realpath(sys.executable), prefix / "bin/python")
    for shared in Path(sys.base_prefix, "lib").glob("libpython*.so*"):
        _link(shared.resolve(), prefix / "lib" / shared.name)
    packages = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    shutil.copytree(Path(linkstone.__file__).parent, packages / "linkstone", copy_function=_link)
    for name in _needed_by("linkstone"):
        for file in metadata.files(name):
            if ".." not in file.parts and file.locate().exists():
                _link(file.locate(), packages / file)
    return prefix


def _needed_by(package):
    wanted = map(Requirement, metadata.requires(package) or ())
    names = {r.name for r in wanted if not r.marker or r.marker.evaluate({"extra": ""})}
    return names.union(*map(_needed_by, names))


def _link(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    if not os.path.exists(target):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)
