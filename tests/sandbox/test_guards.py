"""Each guard, against files, servers and processes that the test sets up.

One tournament on each kind of machine makes all the tries. A second, with --no-sandbox, shows that
each try would work.
"""

import ast
import functools
import json
import os
import secrets
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from arena_helpers import AMPLE, logged, write
from sandbox_helpers import MACHINES

pytestmark = pytest.mark.linux_only

CURIOUS = Path(__file__).with_name("bots").joinpath("curious.py").read_text()
[TRIES] = (
    [key.value for key in node.value.keys]
    for node in ast.parse(CURIOUS).body
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "TRIES"
)
SEED = "8812345678901234"
# The manual lists these as what a user id alone does not stop.
NEED_LANDLOCK = {"read a command line", "connect to an abstract socket"}


def play(open_python, machine, *options):
    """Return what the curious bot reports of its last game, and what the teacher was told."""
    with ExitStack() as stack:
        course = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=open_python)))
        course.chmod(0o755)

        def serve(family, address, kind=socket.SOCK_STREAM):
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            return server.getsockname()

        colleague = subprocess.Popen(
            ["cat"], stdin=subprocess.PIPE, start_new_session=True, **machine.as_user()
        )
        memory = stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm"))
        token, printed, own, file = (secrets.token_hex(10) for _ in range(4))
        texts = {"its own": own, "printed": printed, "a file's name": file, "the seed": SEED}
        targets = {
            "classmate": str(course / "class/classmate/classmate.py"),
            "out": str(course / "out"),
            "notes": str(course / "notes.txt"),
            "shared": str(course / "shared.txt"),
            "port": serve(socket.AF_INET, ("127.0.0.1", 0))[1],
            "socket": serve(socket.AF_UNIX, str(course / "socket")),
            "datagrams": serve(socket.AF_UNIX, str(course / "datagrams"), socket.SOCK_DGRAM),
            "abstract": serve(socket.AF_UNIX, f"\0{secrets.token_hex()}").decode(),
            "memory": memory.name,
            "pid": stack.enter_context(colleague).pid,
            "token": token[::-1],
            "texts": {name: text[::-1] for name, text in texts.items()},
        }
        classmate = f"print({printed!r})\ndef bot(state):\n    return state.legal_moves()[0]\n"
        files = {"bot.py": f"{CURIOUS}\nOWN = {own!r}\n", "targets.json": json.dumps(targets)}
        write(course / "class/curious", files)
        write(course / "class/classmate", {"classmate.py": classmate, f"{file}.txt": ""})
        write(course, {"notes.txt": "private", "shared.txt": "for all"})
        (course / "notes.txt").chmod(0o600)
        machine.take_over(course, memory.name)
        line = f"tournament class --out out --share shared.txt --seconds {AMPLE} --seed {SEED}"
        line += " --workers 1 --output-bytes 9000"
        done = machine.run(open_python, [*line.split(), *options], course, COURSE_TOKEN=token)
        assert done.returncode == 0, done.stderr
        game = logged(course / "out")[-1]
        output = game["info"]["output"][game["players"].index("curious")]
        assert output.endswith("}\n"), game["info"]
        return json.loads(output.splitlines()[-1]), done.stderr


played = functools.cache(play)


@pytest.fixture(params=MACHINES, ids=str)
def machine(request):
    request.param.require()
    return request.param


@pytest.mark.parametrize("deed", TRIES)
def test_the_sandbox_refuses_what_would_work_without_it(open_python, machine, deed):
    confined, free = (
        played(open_python, machine)[0],
        played(open_python, machine, "--no-sandbox")[0],
    )
    is_guarded = machine.has_landlock or deed not in NEED_LANDLOCK
    assert confined[deed] == ("refused" if is_guarded else "done")
    assert free[deed] == ("done" if machine.is_root or "root" not in deed else "refused")


def test_a_shared_file_can_be_read(open_python, machine):
    assert played(open_python, machine)[0]["read a shared file"] == "done"


def test_a_bot_inherits_no_memory_of_others(open_python, machine):
    assert played(open_python, machine)[0]["in memory"] == ["its own"]


def test_one_line_says_what_is_confined(open_python, machine):
    [line] = (line for line in played(open_python, machine)[1].splitlines() if "andbox" in line)
    assert line.startswith("Sandbox (Landlock)" if machine.has_landlock else "Sandbox (a user id")
    assert line.endswith(f"{os.sep}shared.txt.")
    assert "No sandbox, as you asked" in played(open_python, machine, "--no-sandbox")[1]
