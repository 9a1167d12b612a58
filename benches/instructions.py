"""The Arm instructions in one estimate of 11×11 Hex, counted under qemu, for each family.

    platforms/arm build
    python benches/instructions.py

The first command installs qemu and the compilers. An estimate is one run of the network, with the
making of its inputs. The count is the difference between making two estimates and making one.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import INSTRUCTIONS_CAP, print_table

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("LINKSTONE_TOOLS", ROOT / "target" / "platforms"))
TARGET = "aarch64-unknown-linux-gnu"
FAMILIES = ["plain", "neon", "dotprod"]


def build() -> Path:
    settings = {
        "PATH": f"{TOOLS / 'rust' / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(TOOLS / "build"),
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
    }
    command = f"cargo build --quiet --locked --release --example estimates --target {TARGET}"
    subprocess.run(command.split(), cwd=ROOT, env=os.environ | settings, check=True)
    return TOOLS / "build" / TARGET / "release" / "examples" / "estimates"


def count(log: Iterable[str]) -> int:
    """qemu lists a block of instructions before it first runs, and traces it whenever it runs."""
    lengths, listed, total = {}, 0, 0
    for line in log:
        if line.startswith("Trace"):
            block = line.split()[2]
            if listed:
                lengths[block], listed = listed, 0
            total += lengths[block]
        elif line.startswith("0x"):
            listed += 1
    return total


def run(program: Path, family: str, estimates: int) -> tuple[int, float]:
    """The instructions that the program takes, and the value that it finds."""
    qemu = "qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu -d in_asm,exec,nochain -D"
    with tempfile.NamedTemporaryFile("r") as log:
        command = [*qemu.split(), log.name, program, str(estimates)]
        values = subprocess.check_output(command, env=os.environ | {INSTRUCTIONS_CAP: family})
        return count(log), float(values.split()[0])


def rows(program: Path) -> Iterator[list[object]]:
    counts = {}
    for family in FAMILIES:
        (once, _), (twice, value) = run(program, family, 1), run(program, family, 2)
        counts[family] = twice - once
        yield [family, f"{counts[family]:,}", f"{counts[family] / counts['plain']:.0%}", value]


if __name__ == "__main__":
    print_table(["family", "instructions", "share of plain", "value"], rows(build()))
