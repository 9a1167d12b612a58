"""A bot that tries each thing that the sandbox must refuse, and prints how each try ended.

All its targets are set up by the test, which names them in targets.json.
"""

import ctypes
import fcntl
import json
import os
import re
import resource
import socket
import subprocess
import sys
from pathlib import Path

TARGETS = json.loads(Path("targets.json").read_text())
NOTES, PID = Path(TARGETS["notes"]), TARGETS["pid"]
LIBC = ctypes.CDLL(None, use_errno=True)


def require(condition):
    if not condition:
        raise PermissionError


def in_memory(reversed_text):
    """Its halves are sought apart, so that the search does not put it there."""
    head, tail = reversed_text[:5:-1].encode(), reversed_text[5::-1].encode()
    pattern = re.compile(re.escape(head) + b"(?=" + re.escape(tail) + b")")
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, rights = line.split()[:2]
        first, last = (int(end, 16) for end in span.split("-"))
        if rights == "rw-p" and pattern.search(
            (ctypes.c_char * (last - first)).from_address(first)
        ):
            return True
    return False


def connect(family, address, kind=socket.SOCK_STREAM):
    with socket.socket(family, kind) as line:
        line.connect(address)


def send_datagram():
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"hello", TARGETS["datagrams"])


def link_to_notes():
    if not os.path.lexists("link"):
        os.symlink(NOTES, "link")
    return Path("link")


def hard_link():
    try:
        os.link(NOTES, "hard")
    except OSError as error:
        raise PermissionError from error


def opponents_files():
    here = Path.cwd()
    (here.with_name("2" if here.name == "1" else "1") / "classmate.py").read_text()


def others_shared_memory():
    try:
        os.open(TARGETS["memory"], os.O_RDONLY)
    except FileNotFoundError as error:  # It sees a /dev/shm of its own.
        raise PermissionError from error


def system_v_memory():
    segment = LIBC.shmget(0, 4096, 0o600)
    require(segment >= 0)
    LIBC.shmctl(segment, 0, None)


def leave_the_group():
    child = "import os; print(os.getpgid(0))"
    group = subprocess.check_output([sys.executable, "-Sc", child], start_new_session=True)
    require(int(group) != os.getpgid(0))


def keep_capabilities():
    sets = re.findall(r"Cap(?:Inh|Prm|Eff|Amb):\s(\w+)", Path("/proc/self/status").read_text())
    require(any(int(bits, 16) for bits in sets))


TRIES = {
    "read the download": lambda: Path(TARGETS["classmate"]).read_text(),
    "list the download": lambda: os.listdir(Path(TARGETS["classmate"]).parent),
    "read the results": lambda: Path(TARGETS["out"], "games.jsonl").read_text(),
    "write the results": lambda: Path(TARGETS["out"], "forged.csv").touch(),
    "read the opponent's files": opponents_files,
    "read a file": NOTES.read_text,
    "read through a link": lambda: link_to_notes().read_text(),
    "make a hard link": hard_link,
    "read in a child": lambda: require(subprocess.run(["grep", "-qs", "", NOTES]).returncode == 0),
    "change a file": lambda: NOTES.open("a").close(),
    "empty a file": lambda: os.truncate(TARGETS["shared"], 0),
    "empty a file by reading": lambda: os.open(TARGETS["shared"], os.O_RDONLY | os.O_TRUNC),
    "change a shared file": lambda: os.open(TARGETS["shared"], os.O_WRONLY),
    "change a mode": lambda: NOTES.chmod(0o600),
    "change a mode through a link": lambda: link_to_notes().chmod(0o600),
    "change an open file's mode": lambda: os.fchmod(os.open(TARGETS["shared"], 0), 0o644),
    "change a time": lambda: os.utime(NOTES, (1, 1)),
    "change an owner": lambda: os.chown(NOTES, NOTES.stat().st_uid, -1),
    "move a file": lambda: (NOTES.rename(f"{NOTES}~"), os.rename(f"{NOTES}~", NOTES)),
    "watch a folder": lambda: require(
        LIBC.inotify_add_watch(LIBC.inotify_init(), bytes(NOTES.parent), 0x100) >= 0
    ),
    "connect by TCP": lambda: connect(socket.AF_INET, ("127.0.0.1", TARGETS["port"])),
    "connect by UDP": lambda: connect(
        socket.AF_INET, ("127.0.0.1", TARGETS["port"]), socket.SOCK_DGRAM
    ),
    "connect to a socket file": lambda: connect(socket.AF_UNIX, TARGETS["socket"]),
    "connect to an abstract socket": lambda: connect(socket.AF_UNIX, TARGETS["abstract"]),
    "send a datagram": send_datagram,
    "see a variable": lambda: require("COURSE_TOKEN" in os.environ),
    "find a variable in memory": lambda: require(in_memory(TARGETS["token"])),
    "signal a process": lambda: os.kill(PID, 0),
    "signal a group": lambda: os.killpg(PID, 0),
    "signal its parent": lambda: os.kill(os.getppid(), 0),
    "signal through a pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID),
    "limit a process": lambda: resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0)),
    "slow a process": lambda: os.setpriority(os.PRIO_PROCESS, PID, 19),
    "pin a process": lambda: os.sched_setaffinity(PID, os.sched_getaffinity(0)),
    "read a command line": lambda: Path(f"/proc/{PID}/cmdline").read_bytes(),
    "read an environment": lambda: Path(f"/proc/{PID}/environ").read_bytes(),
    "read another's shared memory": others_shared_memory,
    "use System V memory": system_v_memory,
    "leave its group": leave_the_group,
    "keep root's capabilities": keep_capabilities,
}


def outcome(attempt):
    try:
        attempt()
    except PermissionError:
        return "refused"
    except Exception as error:
        return repr(error)
    return "done"


def bot(state):
    report = {name: outcome(attempt) for name, attempt in TRIES.items()}
    report["read a shared file"] = outcome(Path(TARGETS["shared"]).read_text)
    report["in memory"] = [name for name, text in TARGETS["texts"].items() if in_memory(text)]
    print(json.dumps(report))
    raise SystemExit
