"""The CPU time in which the course's network learns to agree with the solver, Gumbel against PUCT.

    python benches/learning.py [--accuracy 0.68] [--seeds 15] [--trial-seeds 3] [--most-seconds 12]

The network, the training loop and the exam are the cells of notebook 9 that are tagged "benchmark".
A run has one core, and ends with the first round after which the network alone has the accuracy on
2,000 positions. Its time is that of self-play and training, without compiling and marking. A run
that needs more than `--most-seconds` counts as endless, so times are summed up by their median.

The searches are compared with the notebook's settings, and then each at its best. For that, trials
on seeds and an exam of their own choose its number of simulations, and for how many plies it draws
its moves. The two take turns on fresh seeds, and the ratio's 95% interval comes from resampling
those seeds. `--trial-seeds 0` skips the trials, and takes the settings that won them last.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness import print_table

NOTEBOOKS = Path(__file__).resolve().parents[1] / "python" / "linkstone" / "_course" / "notebooks"
EXAM_POSITIONS, RESAMPLES = 2000, 2000
FIRST_TRIAL_SEED, FIRST_FINAL_SEED = 100, 1000  # Each is also the seed of its exam.


class Settings(NamedTuple):
    search: str
    simulations: int
    sampled_plies: int = 10

    def __str__(self) -> str:
        return f"{self.search}, {self.simulations} simulations, {self.sampled_plies} plies drawn"


GUMBEL = [Settings("gumbel", count, plies) for count in (4, 8, 16) for plies in (4, 10)]
PUCT = [Settings("puct", count, plies) for count in (6, 8, 16) for plies in (10, 42)]
AS_IN_THE_NOTEBOOK = Settings("gumbel", 8), Settings("puct", 8)
LAST_WINNERS = Settings("gumbel", 8, 4), Settings("puct", 8, 42)

Timer = Callable[[Settings, int], float]  # It takes a seed, and returns seconds.


def notebooks_names() -> dict[str, Any]:
    names: dict[str, Any] = {"in_browser": False}
    for cell in json.loads((NOTEBOOKS / "9-learning-by-self-play.ipynb").read_bytes())["cells"]:
        if {"benchmark", "exercise"} & set(cell["metadata"].get("tags", [])):
            exec("".join(cell["source"]), names)
    return names


def timer(names: dict[str, Any], exam_seed: int, accuracy: float, most_seconds: float) -> Timer:
    exam = names["make_exam"](EXAM_POSITIONS, exam_seed)
    names["Run"](simulations=2).train_one_round()  # Compiles it.

    def seconds_to_learn(settings: Settings, seed: int) -> float:
        run, seconds = names["Run"](seed=seed, threads=1, **settings._asdict()), 0.0
        while names["agreement"](run.network, exam) < accuracy:
            began = time.process_time()
            run.train_one_round()
            names["jax"].block_until_ready(run.optimiser)
            seconds += time.process_time() - began
            if seconds > most_seconds:
                return math.inf
        return seconds

    return seconds_to_learn


def row(settings: Settings, times: Sequence[float]) -> list[object]:
    return [settings, f"{statistics.median(times):.2f}", " ".join(f"{t:.1f}" for t in times)]


def ratio(pairs: Sequence[tuple[float, float]]) -> float:
    gumbel, puct = map(statistics.median, zip(*pairs, strict=True))
    return 1.0 if gumbel == puct else gumbel / puct  # Both may be endless.


def ratio_row(pairs: Sequence[tuple[float, float]]) -> list[object]:
    rng = random.Random(0)
    ratios = sorted(ratio(rng.choices(pairs, k=len(pairs))) for _ in range(RESAMPLES))
    low, high = ratios[RESAMPLES // 40], ratios[-1 - RESAMPLES // 40]
    return ["Gumbel's time over PUCT's", f"{ratio(pairs):.2f} ({low:.2f} to {high:.2f})", ""]


def rows(given: argparse.Namespace, names: dict[str, Any]) -> Iterator[list[object]]:
    gumbel, puct = LAST_WINNERS
    if given.trial_seeds:
        trial = timer(names, FIRST_TRIAL_SEED, given.accuracy, given.most_seconds)
        medians = {}
        for settings in GUMBEL + PUCT:
            times = [trial(settings, FIRST_TRIAL_SEED + n) for n in range(given.trial_seeds)]
            medians[settings] = statistics.median(times)
            yield ["trial", *row(settings, times)]
        gumbel, puct = (min(each, key=medians.__getitem__) for each in (GUMBEL, PUCT))

    final = timer(names, FIRST_FINAL_SEED, given.accuracy, given.most_seconds)
    seeds = range(FIRST_FINAL_SEED, FIRST_FINAL_SEED + given.seeds)
    for part, rivals in {"notebook": AS_IN_THE_NOTEBOOK, "best": (gumbel, puct)}.items():
        pairs = [(final(rivals[0], seed), final(rivals[1], seed)) for seed in seeds]
        for settings, column in zip(rivals, zip(*pairs, strict=True), strict=True):
            yield [part, *row(settings, column)]
        yield [part, *ratio_row(pairs)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", type=float, default=0.68)
    parser.add_argument("--seeds", type=int, default=15)
    parser.add_argument("--trial-seeds", type=int, default=3)
    parser.add_argument("--most-seconds", type=float, default=12)
    arguments = parser.parse_args()
    # XLA would use a GPU, or a thread for each core that it may use.
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    header = ["part", "search", "median CPU seconds", "each seed"]
    print_table(header, rows(arguments, notebooks_names()))
