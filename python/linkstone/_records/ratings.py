"""Bradley-Terry ratings on the Elo scale, with 95% intervals.

A player of strength s wins a game with probability exp(s) over the sum of exp(s) at the table,
which for two players is the Bradley-Terry model and for more is Luce's. A draw shares the win.

Each player also gets one imaginary draw, spread over all the others. This keeps a clean sweep
finite and links players who never met. Unlike a wide normal prior, it leaves the intervals of a
10-0 result apart.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from .likelihood import Likelihood, ListLikelihood, Tables

MEAN_RATING = 1500.0

_ELO_PER_UNIT = 400 / math.log(10)
_STANDARD_ERRORS_IN_95_PERCENT = 1.959964
_MAX_STEPS = 100
_TOLERANCE = 1e-9
_MOST_PLAYERS_FOR_LISTS = 20  # Up to here, importing numpy would take longer than the fit.


class Outcome(NamedTuple):
    """One distinct game: its players' indexes, the winner's or `None`, and how often it came."""

    players: tuple[int, ...]
    winner: int | None
    times: int = 1
    loser: int | None = None  # One who forfeited, and has no share in the others' draw.


def rate(count: int, outcomes: Iterable[Outcome]) -> tuple[list[float], list[float]]:
    """Return the ratings of `count` players, and half the width of each one's interval.

    Repeats of a game show how often it happens, so they move the ratings. But bots without
    chance repeat for ever, so the widths come from the distinct games alone.
    """
    if count < 2:
        return [MEAN_RATING] * count, [0.0] * count
    distinct, weighted = _tally(outcomes)
    strengths, variances = _fit(count, distinct)
    if weighted != distinct:
        strengths, _ = _fit(count, weighted)
    ratings = [MEAN_RATING + _ELO_PER_UNIT * strength for strength in strengths]
    scale = _ELO_PER_UNIT * _STANDARD_ERRORS_IN_95_PERCENT
    return ratings, [scale * math.sqrt(variance) for variance in variances]


def _tally(outcomes: Iterable[Outcome]) -> tuple[Tables, Tables]:
    """Sum the points of the distinct games, and of all games scaled down to as many.

    All tables of a size have one scale, so that in a round robin the ratings follow the points.
    """
    once: Tables = {}
    every_time: Tables = {}
    distinct_games, all_games = Counter[int](), Counter[int]()
    for (players, winner, times, loser), count in Counter(outcomes).items():
        table, size = tuple(sorted(players)), len(players)
        sharers = [p != loser if winner is None else p == winner for p in table]
        share = count / sum(sharers)
        for tables, points in (once, share), (every_time, share * times):
            before = tables.get(table, [0.0] * size)
            tables[table] = [had + points * gets for had, gets in zip(before, sharers, strict=True)]
        distinct_games[size] += count
        all_games[size] += count * times
    for table, totals in every_time.items():
        scale = distinct_games[len(table)] / all_games[len(table)]
        every_time[table] = [total * scale for total in totals]
    return once, every_time


def _fit(count: int, tables: Tables) -> tuple[list[float], list[float]]:
    """Find the likeliest strengths of mean 0 by Newton's method, and their variances."""
    likelihood = _likelihood(count, tables)
    strengths = [0.0] * count
    for _ in range(_MAX_STEPS):
        step = likelihood.newton_step(strengths)
        longest = max(map(abs, step))
        damping = max(1.0, longest)  # A long step can overshoot where odds are long.
        strengths = [old + change / damping for old, change in zip(strengths, step, strict=True)]
        if longest < _TOLERANCE:
            break
    return strengths, likelihood.variances(strengths)


def _likelihood(count: int, tables: Tables) -> Likelihood:
    if count > _MOST_PLAYERS_FOR_LISTS:
        with suppress(ImportError):  # A browser may be unable to fetch numpy.
            from .likelihood_arrays import ArrayLikelihood

            return ArrayLikelihood(count, tables)
    return ListLikelihood(count, tables)
