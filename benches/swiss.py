"""How well a Swiss tournament ranks a class, by simulation: `python benches/swiss.py`.

A class has 150 bots, whose strengths have a standard deviation of 300 Elo and draw each game's
winner. A round is two games. The figure is Spearman's correlation of the final ratings with the
true strengths, as the mean of 100 classes.
"""

from __future__ import annotations

import argparse
import itertools
import random
import statistics

import numpy as np
from harness import print_table
from linkstone._records.ratings import Outcome, rate
from linkstone._tournament.swiss import Swiss


def spearman(bots: int, rounds: int, seed: int) -> float:
    """Return the rank correlation between the bots' true strengths and their ratings."""
    rng = random.Random(f"strengths {seed}")
    strengths = [rng.gauss(0, 300) for _ in range(bots)]
    names = list(map(str, range(bots)))
    swiss = Swiss(names, rounds, 2, itertools.repeat(()), seed)
    outcomes: list[Outcome] = []
    ratings = [0.0] * bots
    for _ in range(rounds):
        for fixture in swiss.next_round(dict(zip(names, ratings, strict=True))):
            a, b = map(int, fixture.players)
            chance = 1 / (1 + 10 ** ((strengths[b] - strengths[a]) / 400))
            outcomes.append(Outcome((a, b), a if rng.random() < chance else b))
        ratings, _ = rate(bots, outcomes)
    ranks = [np.argsort(np.argsort(values)) for values in (strengths, ratings)]
    return float(np.corrcoef(ranks)[0, 1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=150)
    parser.add_argument("--rounds", type=int, nargs="+", default=[5, 10, 15])
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    rows = []
    for rounds in arguments.rounds:
        values = [spearman(arguments.bots, rounds, seed) for seed in range(arguments.runs)]
        mean, error = statistics.mean(values), statistics.stdev(values) / len(values) ** 0.5
        share = rounds / (arguments.bots - 1)
        rows.append((str(rounds), f"{share:.1%}", f"{mean:.3f} ± {2 * error:.3f}"))
    print_table(("rounds of two games", "of a round robin", "mean Spearman correlation"), rows)
