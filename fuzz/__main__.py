"""Run one target under Atheris, which steers its choices by the coverage of our Python code."""

from __future__ import annotations

import argparse
import hashlib
import importlib
import math
import os
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from . import TARGETS
from .choices import MAX_BYTES, Choices

FINDINGS = Path("target/fuzz")
SLOW_CPU_SECONDS = 2.0
HUNG_SECONDS = 300


class Campaign:
    """Counts the runs, and keeps one input for each place that fails, without stopping there."""

    def __init__(self, target: str, check: Callable[[Choices], bool]) -> None:
        self.target, self.check = target, check
        self.runs = self.accepted = 0
        self.faults: set[tuple[object, ...]] = set()

    def run(self, data: bytes) -> None:
        """Try one input."""
        self.runs += 1
        began = time.process_time()
        try:
            self.accepted += self.check(Choices(data))
            assert time.process_time() - began < SLOW_CPU_SECONDS, "the input took too long"
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A Rust panic is no `Exception`.
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (fault := (type(error), place.filename, place.lineno)) not in self.faults:
                self.faults.add(fault)
                path = FINDINGS / f"{self.target}-{hashlib.sha256(data).hexdigest()[:12]}"
                path.write_bytes(data)
                print(f"FAULT {path}", flush=True)
                traceback.print_exc()


def fuzz(target: str, cpu_seconds: float, seconds: float) -> None:
    """Fuzz until either limit is reached, and exit with 1 if anything failed."""
    import atheris  # type: ignore[import-untyped, import-not-found, unused-ignore]

    with atheris.instrument_imports(include=["linkstone", "sgfmill", "fuzz"]):
        campaign = Campaign(target, importlib.import_module(f"fuzz.{target}").check)
    corpus = FINDINGS / target
    corpus.mkdir(parents=True, exist_ok=True)
    began, cpu_began = time.monotonic(), time.process_time()

    def run(data: bytes) -> None:
        campaign.run(data)
        wall, cpu = time.monotonic() - began, time.process_time() - cpu_began
        if cpu >= cpu_seconds or wall >= seconds:
            print(
                f"{target}: {campaign.runs} runs, {campaign.accepted} accepted, {wall:.0f} s, "
                f"{cpu:.0f} s of CPU, {len(campaign.faults)} faults",
                flush=True,
            )
            os._exit(bool(campaign.faults))  # libFuzzer takes any other way out for a crash.

    options = {"max_len": MAX_BYTES, "len_control": 0, "timeout": HUNG_SECONDS, "verbosity": 0}
    flags = [f"-{name}={value}" for name, value in options.items()]
    atheris.Setup([sys.argv[0], *flags, f"-artifact_prefix={corpus}-", str(corpus)], run)
    atheris.Fuzz()


def main() -> None:
    """Fuzz a target, or replay an input that failed."""
    parser = argparse.ArgumentParser(
        "python -m fuzz", description=f"Fuzz a parser. Inputs that fail are kept in {FINDINGS}."
    )
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--cpu-seconds", type=float, default=600, help="default: 600")
    parser.add_argument("--seconds", type=float, default=math.inf, help="a limit by the clock")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="needs no Atheris")
    options = parser.parse_args()
    if options.replay:
        check = importlib.import_module(f"fuzz.{options.target}").check
        print("accepted" if check(Choices(options.replay.read_bytes())) else "refused")
    else:
        fuzz(options.target, options.cpu_seconds, options.seconds)


if __name__ == "__main__":
    main()
