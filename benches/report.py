"""How long the report of 200 bots takes to write and to open: `python benches/report.py`.

Its 39,800 games are made up. Opening ends when headless Chromium has drawn the first replay, and
its time is the median of three.
"""

from __future__ import annotations

import itertools
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import print_table
from linkstone import Connect4, HexState, RandomBot, Record, Results, State, play
from linkstone._games import title_of
from playwright.sync_api import Browser, sync_playwright

NAMES = [f"student {number}" for number in range(200)]


def made_up_results(start: State) -> Results:
    """Deal random games out to the pairings, mostly with the lower number as the winner."""
    rng = random.Random(0)
    games = [play(start, [RandomBot(seed), RandomBot(seed + 500)]) for seed in range(500)]
    by_winner = {seat: [game for game in games if game.won_by == seat] for seat in (1, 2)}
    records = []
    for (a, first), (b, second) in itertools.permutations(enumerate(NAMES), 2):
        game = rng.choice(by_winner[1 if rng.gauss(b - a, 50) > 0 else 2])
        record = Record.__new__(Record)  # Checking 39,800 games again would take most of the run.
        players = first, second
        records.append(record._fill(start, game.moves, players, game.final, game.won_by, "win", {}))
    return Results(records, NAMES)


def seconds_to_open(browser: Browser, path: Path) -> float:
    page = browser.new_page()
    began = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector(".ls-stone")
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    seconds = time.perf_counter() - began
    page.close()
    return seconds


def rows(browser: Browser, path: Path) -> Iterator[tuple[str, ...]]:
    for start in (Connect4(), HexState(11)):
        results = made_up_results(start)
        began = time.perf_counter()
        results.save(path)
        written = time.perf_counter() - began
        opened = statistics.median(seconds_to_open(browser, path) for _ in range(3))
        size = path.stat().st_size / 1e6
        yield title_of(start), f"{size:.1f} MB", f"{written:.1f} s", f"{opened:.1f} s"


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        header = "200 bots, 39,800 games", "size", "to write", "to open"
        print_table(header, rows(browser, Path(folder) / "report.html"))
