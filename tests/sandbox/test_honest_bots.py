"""What honest bots do, and must go on doing in the sandbox."""

import shutil
import struct
from importlib.util import find_spec

import pytest
from arena_helpers import write
from linkstone import Connect4, grade
from sandbox_helpers import MACHINES

pytestmark = pytest.mark.linux_only

# Each plays column 3 if all goes well.
POOL = """
import multiprocessing
def bot(state):
    with multiprocessing.get_context({!r}).Pool(2) as pool:
        return sum(pool.map(abs, [-1, -2]))
"""
WITH_PYTHON_ALONE = {
    "numpy": """
        import numpy as np
        def bot(state):
            return int(np.linalg.norm(np.ones(9)))
    """,
    **{method: POOL.format(method) for method in ("fork", "spawn", "forkserver")},
    "manager": """
        from multiprocessing import get_context, shared_memory
        def bot(state):
            block = shared_memory.SharedMemory(create=True, size=8)
            block.buf[0] = 3
            with get_context("fork").Manager() as manager:
                again = shared_memory.SharedMemory(block.name)
                column = manager.list([again.buf[0]])[0]
            block.unlink()
            return column
    """,
    "files": """
        import os, pathlib, shutil, sqlite3, subprocess, tempfile
        def bot(state):
            with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
                script = pathlib.Path(folder, "three")
                script.write_text("#!/bin/sh\\necho 3 > /dev/stdout")
                script.chmod(0o755)
                os.utime(script, (5, 5))
                assert os.stat(shutil.copy2(script, "copy")).st_mtime == 5
                sqlite3.connect(pathlib.Path.home() / "book").execute("create table t (a)")
                return int(subprocess.check_output("./copy"))
    """,
    "children": """
        import os, signal, subprocess, threading
        def bot(state):
            for _ in range(300):  # More than it may have at once.
                threading.Thread(target=int).start()
            sleeper = subprocess.Popen(["sleep", "100"], start_new_session=True)
            sleeper.terminate()
            assert sleeper.wait() == -signal.SIGTERM
            pipelines = "for n in $(seq 30); do : | : | : || exit; done; echo 3 | cat"
            return int(subprocess.check_output(pipelines, shell=True))
    """,
    "c": """
        import pathlib, subprocess
        def bot(state):
            pathlib.Path("bot.c").write_text("int main(void) { return 3; }")
            subprocess.run(["cc", "bot.c", "-o", "program"], check=True)
            return subprocess.run("./program").returncode
    """,
}
ONE_QUESTION = """
version = 1
seconds = 60
[[part]]
name = "Three"
kind = "positions"
points = 1
positions = [{ moves = "0 6", right = "3" }]
"""


@pytest.mark.parametrize("machine", MACHINES, ids=str)
def test_bots_that_need_only_python_and_the_system_play(open_python, open_folder, machine):
    machine.require()
    write(
        open_folder / "class", {f"uses_{name}.py": code for name, code in WITH_PYTHON_ALONE.items()}
    )
    write(open_folder, {"rubric.toml": ONE_QUESTION})
    machine.take_over(open_folder)
    done = machine.run(
        open_python,
        ["grade-class", "class", "--rubric", "rubric.toml", "--out", "out"],
        open_folder,
    )
    assert "Sandbox (" in done.stdout, done.stderr
    assert f"Marked {len(WITH_PYTHON_ALONE)} submissions" in done.stdout
    assert "the lowest has 1," in done.stdout, done.stdout


def field(number, content):
    """A field of a protocol buffer, short enough for its length to be one byte."""
    if isinstance(content, int):
        return bytes([number << 3, content])
    return bytes([number << 3 | 2, len(content)]) + content


def onnx_model_that_adds_one():
    def tensor(name):
        return field(1, name) + field(2, field(1, field(1, 1)))

    node = field(1, b"x") + field(1, b"one") + field(2, b"y") + field(4, b"Add")
    one = field(2, 1) + field(8, b"one") + field(9, struct.pack("<f", 1))
    graph = field(1, node) + field(2, b"g") + field(5, one)
    graph += field(11, tensor(b"x")) + field(12, tensor(b"y"))
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


WITH_LARGE_TOOLS = {
    "numba": {
        "bot.py": """
            import glob, numba
            @numba.njit(cache=True)
            def three():
                return 3
            def bot(state):
                column = three()
                assert glob.glob("__pycache__/*.nbi")
                return column
        """
    },
    "onnxruntime": {
        "model.onnx": onnx_model_that_adds_one(),
        "bot.py": """
            import numpy, onnxruntime
            def bot(state):
                session = onnxruntime.InferenceSession("model.onnx")
                return int(session.run(None, {"x": numpy.array([2], "float32")})[0][0])
        """,
    },
    "joblib": {
        "bot.py": """
            import joblib, os, psutil
            def memory(_):
                return psutil.Process(os.getpid()).memory_info().rss > 0
            def bot(state):
                assert joblib.cpu_count()
                return sum(joblib.Parallel(n_jobs=2)(map(joblib.delayed(memory), range(3))))
        """
    },
    "java": {
        "Bot.java": "class Bot { public static void main(String[] a) { System.out.print(3); } }",
        "bot.py": """
            import subprocess
            def bot(state):
                subprocess.run(["javac", "Bot.java"], check=True)
                return int(subprocess.check_output(["java", "Bot"], stderr=subprocess.STDOUT))
        """,
    },
}


@pytest.mark.parametrize("no_fork", ["", "1"], ids=["forked", "spawned"])
@pytest.mark.parametrize("tool", WITH_LARGE_TOOLS)
def test_bots_that_need_a_large_tool_play(tool, no_fork, tmp_path, monkeypatch, capsys):
    if not (shutil.which("javac") if tool == "java" else find_spec(tool)):
        pytest.skip(f"{tool} is not installed")
    monkeypatch.setenv("LINKSTONE_NO_FORK", no_fork)
    write(tmp_path, {"rubric.toml": ONE_QUESTION})
    bot = write(tmp_path / "bot", WITH_LARGE_TOOLS[tool])
    marks = grade(Connect4(), bot, rubric=tmp_path / "rubric.toml")
    assert marks.score == 1, str(marks)
    assert "Sandbox (" in capsys.readouterr().err
