"""A file that cannot be written whole is left as it was."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from linkstone import Connect4, Record, load

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs RLIMIT_FSIZE and links")

FULL_DISK = """
import pathlib, resource, signal, sys
from linkstone import *
from linkstone._formats.gradebook import write_standings
record, path = Record(Connect4(), [3, 3]), pathlib.Path(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
"""


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("game.json", "record.save(path)"),
        ("review.html", "review(record).save(path)"),
        ("board.svg", "show(record).save(path)"),
        ("standings.csv", "write_standings(Results([record]), path)"),
    ],
)
def test_a_full_disk_leaves_the_old_file_whole(name, code, tmp_path):
    (path := tmp_path / name).write_text("an earlier game, longer than the limit")
    command = [sys.executable, "-B", "-c", FULL_DISK + code, path]
    assert (
        f"File too large: '{path}'" in subprocess.run(command, capture_output=True).stderr.decode()
    )
    assert {file.read_text() for file in tmp_path.iterdir()} == {
        "an earlier game, longer than the limit"
    }


@pytest.mark.posix_only("links and file modes")
def test_a_link_and_permissions_survive(tmp_path):
    (real := tmp_path / "real.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    Record(Connect4(), [3]).save(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, load(real).moves) == (True, 0o600, (3,))


def test_a_file_in_a_read_only_folder_is_written():
    code = "import os; from linkstone._system.saving import write_file\n"
    code += "if not os.getuid(): os.setuid(65534)\nwrite_file('kept', 'new')"
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot reach tmp_path.
        (file := Path(folder, "kept")).touch()
        file.chmod(0o666)
        file.parent.chmod(0o555)
        subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
        assert file.read_text() == "new"
