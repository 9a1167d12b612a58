"""What the benchmarks share: fair timing, and a table that names the machine."""

from __future__ import annotations

import os
import platform
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def rates(*jobs: Callable[[], float], seconds: float = 0.2, rounds: int = 5) -> list[float]:
    """The median work a second of each job. A job returns how much work it did.

    The jobs take turns, so that a slow spell of the machine hits them all alike.
    """

    def rate(job: Callable[[], float]) -> float:
        work, start = 0.0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            work += job()
        return work / elapsed

    turns = [[rate(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def machine() -> str:
    """The processor and Python that the figures come from."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    processor = next(models, platform.processor())
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints the machine and a Markdown table, each row as soon as it is measured."""
    print(machine(), end="\n\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        print("|", " | ".join(map(str, cells)), "|", flush=True)
