"""The machine instructions in one estimate of 11×11 Hex, counted under qemu, for each family.

    platforms/arm build
    python benches/instructions.py

The first command installs qemu and the compilers. An estimate is one run of the network, with the
making of its inputs. The count is the difference between making two estimates and making one.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import INSTRUCTIONS_CAP, print_table

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("LINKSTONE_TOOLS", ROOT / "target" / "platforms"))
FAMILIES = {"aarch64": ["plain", "neon", "dotprod"], "x86_64": ["plain", "sse2", "avx2"]}


def build(processor: str) -> Path:
    target = f"{processor}-unknown-linux-gnu"
    settings = {
        "PATH": f"{TOOLS / 'rust' / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(TOOLS / "build"),
        f"CARGO_TARGET_{target.upper().replace('-', '_')}_LINKER": f"{processor}-linux-gnu-gcc",
    }
    command = "cargo build --quiet --locked --release --example estimates --target"
    subprocess.run([*command.split(), target], cwd=ROOT, env=os.environ | settings, check=True)
    return TOOLS / "build" / target / "release" / "examples" / "estimates"


def run(processor: str, program: Path, family: str, estimates: int) -> tuple[int, float]:
    """The instructions that the program takes, and the value that it finds."""
    # In these modes qemu logs a line for every instruction that it runs.
    qemu = f"qemu-{processor} -cpu max -L /usr/{processor}-linux-gnu -singlestep -d exec,nochain"
    with subprocess.Popen(
        [*qemu.split(), program, str(estimates)],
        env=os.environ | {INSTRUCTIONS_CAP: family},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        lines = int(subprocess.check_output(["wc", "-l"], stdin=process.stderr))
        return lines, float(process.stdout.readline())


def rows() -> Iterator[list[object]]:
    for processor, families in FAMILIES.items():
        program, counts = build(processor), {}
        for family in families:
            (once, _), (twice, value) = (run(processor, program, family, n) for n in (1, 2))
            counts[family] = twice - once
            share = counts[family] / counts["plain"]
            yield [processor, family, f"{counts[family]:,}", f"{share:.0%}", value]


if __name__ == "__main__":
    print_table(["processor", "family", "instructions", "share of plain", "value"], rows())
