"""The two scripts that Gradescope runs: one as it builds the image, and one for each submission."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

# A trial sets these two, to stay in a folder of its own.
HOME_VARIABLE = "LINKSTONE_AUTOGRADER"
PYTHON_VARIABLE = "LINKSTONE_AUTOGRADER_PYTHON"

NOT_MARKED = {
    "score": 0,
    "output": "The autograder stopped before it could mark this submission. Tell your teacher.",
}

_ENVIRONMENT = "/opt/linkstone"  # Gradescope's own harness needs the system's Python unchanged.


def setup_script(
    wheel: str, pip: Sequence[str], apt: Sequence[str], shared: Mapping[str, str]
) -> str:
    """Return `setup.sh`. linkstone comes from its file, and never from an index."""
    lines = [
        "#!/usr/bin/env bash",
        "set -euo pipefail",
        "umask 022",
        "cd /autograder/source",
        "chmod 700 .",
        "export DEBIAN_FRONTEND=noninteractive",
        "apt-get update",
        shlex.join(["apt-get", "install", "-y", "python3-venv", *apt]),
        f"python3 -m venv {_ENVIRONMENT}",
        shlex.join([f"{_ENVIRONMENT}/bin/python", "-m", "pip", "install", f"./{wheel}", *pip]),
        f"{_ENVIRONMENT}/bin/python -m linkstone --version",
    ]
    for name, place in shared.items():
        folders = [str(folder) for folder in PurePosixPath(place).parents]
        commands = [
            ["mkdir", "-p", folders[0]],
            ["chmod", "a+x", *folders],
            ["cp", "-RT", name, place],
            ["chmod", "-R", "a+rX", place],
        ]
        lines += map(shlex.join, commands)
    return "\n".join(lines) + "\n"


def run_script(seconds: int) -> str:
    """Return `run_autograder`. Students may read its command lines, so those hold no secret."""
    return f"""\
#!/usr/bin/env bash
home="${{{HOME_VARIABLE}:-/autograder}}"
python="${{{PYTHON_VARIABLE}:-{_ENVIRONMENT}/bin/python}}"
mkdir -p "$home/results"
chmod 700 "$home/source" "$home/results" "$home/submission"
[ ! -e "$home/submission_metadata.json" ] || chmod 600 "$home/submission_metadata.json"
cd "$home/source" || exit

# Gradescope scores a run that times out as 0. So this one is ended in time, and results.json
# holds the marks so far at every moment.
echo {shlex.quote(json.dumps(NOT_MARKED))} > "$home/results/results.json"
timeout --foreground --signal=KILL {seconds} "$python" -m linkstone._cli.gradescope "$home" "$@"
status=$?
[ "$status" = 0 ] || echo "linkstone was stopped, or failed, with the status $status."
"""
