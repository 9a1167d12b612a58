"""The sandbox on macOS: a Seatbelt profile, which `sandbox-exec` applies.

Its operations and filters are among those of the profiles that Chromium, Nix and Codex publish.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

_PROFILE = """\
(version 1)
(deny default)
(deny process-info*)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm*)
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name "kern.argmax") (sysctl-name "kern.hostname")
  (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/") (subpath "/dev/fd"))
(allow file-read* file-write-data (literal "/dev/null"))
"""
_READING = '(allow file-read* file-map-executable (subpath (param "{}")))\n'
# The two kinds of network are for sockets that lie in the folder, as `multiprocessing`'s do.
_WRITING = '(allow file* network-inbound network-outbound (subpath (param "{}")))\n'


def command_prefix(readable: Sequence[str], writable: Sequence[str]) -> list[str]:
    """Return what goes before a command. Paths are parameters, so that they stay text."""
    profile, parameters = _PROFILE, []
    rules = [*((_READING, path) for path in readable), *((_WRITING, path) for path in writable)]
    for number, (rule, path) in enumerate(rules):
        profile += rule.format(f"PATH_{number}")
        parameters.append(f"-DPATH_{number}={os.path.realpath(path)}")
    return ["/usr/bin/sandbox-exec", "-p", profile, *parameters, "--"]
