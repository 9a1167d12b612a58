"""Another solver of drop games, run as a program. `solver.py` says what it must read and print."""

from __future__ import annotations

import subprocess
from pathlib import Path


class Program:
    def __init__(self, path: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([path], stdin=pipe, stdout=pipe, text=True, bufsize=1)

    def ask(self, line: str) -> list[str]:
        print(line, file=self.process.stdin)
        return self.process.stdout.readline().split()

    def clear(self) -> None:
        self.ask("clear")

    def score(self, moves: str) -> tuple[int, float]:
        score, seconds, *_ = self.ask(moves)
        return int(score), float(seconds)
