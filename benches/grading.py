"""What marking a class costs: `python benches/grading.py [rubric|layouts|memory]`.

`rubric` marks classes by the default rubric. `layouts` sets a short rubric to 150 and to 1,500
students in each layout. `memory` watches the teacher's process over submissions made to strain it.
A quick bot wins or blocks where it can. For `rubric`, one in ten is a notebook and one in ten a
zip, and the time covers the whole command.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import print_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from class_helpers import notebook, plays, tarred, zipped
from generated_classes import LAYOUTS, Pupil, download, roster

# It wins or blocks where it can. Its taste for columns makes each student's games their own.
QUICK = """\
import random

TASTE = random.Random({number}).sample(range(1, 8), 7)

def bot(state):
    urgent = state.winning_moves(state.to_move) + state.winning_moves(3 - state.to_move)
    moves = state.legal_moves()
    return urgent[0] if urgent else random.choices(moves, [TASTE[move] for move in moves])[0]
"""


SHORT_RUBRIC = ["--ladder", "random", "--games", "2", "--positions", "0"]
MEGABYTE = 1 << 20


def quick_class(size: int) -> list[Pupil]:
    """One in ten hands in a notebook, and one in ten a zip."""
    pupils = []
    for number in range(size):
        code = QUICK.format(number=number)
        forms = [{"work.ipynb": notebook(code)}, {"work.zip": zipped({"bot.py": code})}]
        last = "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")
        files = forms[number % 10] if number % 10 < len(forms) else {"bot.py": code}
        pupils.append(Pupil(1000 + number, "Kim", last.title(), files))
    return pupils


def mark(source: Path, out: Path, *options: object) -> tuple[float, float, float]:
    """Return the seconds, the processor seconds, and the teacher's process's most megabytes."""
    command = [sys.executable, "-m", "linkstone", "grade-class", source, "--out", out, *options]
    began, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(OSError, IndexError):  # The kernel's own high-water mark misses no moment.
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0])
        time.sleep(0.02)
    assert process.returncode == 0, process.stderr.read()
    return time.perf_counter() - began, sum(os.times()[2:4]) - used, peak / 1024


def marked(layout: str, size: int, *options: str) -> tuple[float, float, float, float]:
    """Return what `mark` does for a class of quick bots, and the seconds of a second run."""
    with tempfile.TemporaryDirectory() as name:
        source, gradebook, out = (Path(name, file) for file in ("a.zip", "roster.csv", "marks"))
        pupils = quick_class(size)
        source.write_bytes(zipped(download(layout, pupils)))
        gradebook.write_text(roster(layout, pupils))
        figures = mark(source, out, "--roster", gradebook, *options)
        with open(out / "marks.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        assert len(rows) == len(list(out.glob("feedback/*.html"))) == size
        assert all((row["problem"], row["forfeits"]) == ("", "0") for row in rows)
        assert "not entered" not in (out / "summary.txt").read_text()
        return *figures, mark(source, out, "--roster", gradebook, *options)[0]


def by_rubric(size: int) -> list[str]:
    seconds, processor, megabytes, again = marked("canvas", size)
    return [str(size), *(f"{t:.1f} s" for t in (seconds, processor, again)), f"{megabytes:.0f} MB"]


def by_layout(layout: str) -> list[str]:
    small, large = (marked(layout, size, *SHORT_RUBRIC) for size in (150, 1500))
    ratio = f"{large[0] / small[0]:.1f}"
    return [layout, f"{small[0]:.1f} s", f"{large[0]:.1f} s", ratio, f"{large[2]:.0f} MB"]


def heavy_notebook() -> str:
    content = json.loads(notebook(plays(0)))
    content["cells"][1]["outputs"] = "OUTPUT"
    return json.dumps(content).replace('"OUTPUT"', f"[{'[],' * 30 * MEGABYTE}0]")


BOT = plays(0)
STRAINS = {
    "a table of 4 MB in book.py": lambda: {
        "a/bot.py": BOT,
        "a/book.py": f"T=[{'1,' * 2 * MEGABYTE}]",
    },
    "tables of 140 KB, which are parsed": lambda: {
        f"a{n}.py": f"T=[{f'{n},' * 70_000}]\n{BOT}" for n in range(5)
    },
    "99 MB of weights, for each of five": lambda: {
        f"a{n}/{name}": content
        for n in range(5)
        for name, content in {"bot.py": BOT, "w.bin": bytes([n]) * 99 * MEGABYTE}.items()
    },
    "a notebook with 90 MB of output": lambda: {"a.ipynb": heavy_notebook()},
    "a notebook that builds 90 MB": lambda: {
        "a.ipynb": notebook("T = bytes(90 << 20)", "bot = lambda s: T and s.legal_moves()[0]")
    },
    "1,900 modules of 50 KB": lambda: (
        {"a/bot.py": BOT}
        | {
            f"a/m{n}.py": "".join(f"import m{n}x{k}\nv{k}=1\n" for k in range(2000))
            for n in range(1900)
        }
    ),
    "a zip of 49,000 files": lambda: {"a.zip": zipped({f"x/{n}.txt": "" for n in range(49_000)})},
    "a .tar.gz that inflates to 400 MB": lambda: {
        "a.tar.gz": tarred({"a.py": "#" * 400 * MEGABYTE})
    },
    "600 loose files that name each other": lambda: {
        f"a{n}.py": f"NAMES = {[f'a{k}.py' for k in range(600)]}\n{BOT}" for n in range(600)
    },
}


def by_strain(strain: str) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "class.zip")
        source.write_bytes(zipped(STRAINS[strain]() | {"z.py": BOT}))
        seconds, _, megabytes = mark(source, Path(name, "marks"), *SHORT_RUBRIC)
    return [strain, f"{seconds:.1f} s", f"{megabytes:.0f} MB"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["rubric", "layouts", "memory"])
    table = parser.parse_args().table
    if table == "rubric":
        header = ["Students", "Time", "Processor time", "A second run", "The teacher's process"]
        print_table(header, map(by_rubric, [15, 150]))
    elif table == "layouts":
        header = ["Layout", "150", "1,500", "Ratio", "The teacher's process"]
        print_table(header, map(by_layout, LAYOUTS))
    else:
        print_table(["The class holds", "Time", "The teacher's process"], map(by_strain, STRAINS))
