"""The statistics of pairs of games: a test that stops by itself, and an interval for any stop.

The two games from one opening are not independent, so the unit is the pair, which scores 0, ¼, ½,
¾ or 1 for the new bot. Nothing is assumed about how often each score occurs.
"""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Callable
from typing import Literal

from .._errors import InputError, InputTypeError
from .._system.arguments import checked_list

Verdict = Literal["better", "not better", "undecided"]

MAX_ELO = 1000

_ERROR = 0.05
_THRESHOLD = math.log((1 - _ERROR) / _ERROR)  # Wald's, for the logarithm of the likelihood ratio.
_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_LEVEL = 2  # The half points of a pair that neither bot wins.
_LONGEST_LEVEL_RUN = 500
# Shares of its money that a gambler stakes: large ones pay in a short run, small ones in a long.
_STAKES = tuple(0.9 * 0.6**step for step in range(10))
_HALVINGS = 30


def checked_bounds(bounds: object) -> tuple[float, float]:
    """Return a user's `bounds`, or raise an error that says what they must be."""
    values = checked_list("bounds", bounds, "gains in Elo", 2)
    if any(isinstance(value, bool) or not isinstance(value, numbers.Real) for value in values):
        raise InputTypeError(
            f"bounds must be two numbers, such as (0, 20), not {reprlib.repr(bounds)}"
        )
    if len(values) != 2 or not -MAX_ELO <= values[0] < values[1] <= MAX_ELO:
        raise InputError(
            f"bounds must be two gains in Elo from {-MAX_ELO} to {MAX_ELO}, the lower first, "
            f"such as (0, 20), not {reprlib.repr(bounds)}"
        )
    return float(values[0]), float(values[1])


class PairTest:
    """A generalised sequential probability ratio test between two gains in Elo."""

    def __init__(self, bounds: tuple[float, float]) -> None:
        self.bounds = bounds
        self.counts = [0] * len(_SCORES)

    @property
    def pairs(self) -> int:
        """How many pairs have been added."""
        return sum(self.counts)

    @property
    def is_all_level(self) -> bool:
        """Whether there are pairs, and neither bot has won any."""
        return 0 < self.pairs == self.counts[_LEVEL]

    def add(self, half_points: int) -> None:
        """Count a pair in which the new bot got 0 to 4 half points."""
        self.counts[half_points] += 1

    def evidence(self) -> float:
        """Return the log likelihood ratio, scaled: 1 decides for the upper bound, -1 against."""
        lower, upper = (self._misfit(score_of(bound)) for bound in self.bounds)
        return (lower - upper) / _THRESHOLD

    def verdict(self) -> Verdict | None:
        """Return the answer, or `None` while more pairs are needed."""
        evidence = self.evidence()
        if self.is_all_level:  # The bots may well be the same, and then no verdict is earned.
            return "undecided" if abs(evidence) >= 1 or self.pairs >= _LONGEST_LEVEL_RUN else None
        return "better" if evidence >= 1 else "not better" if evidence <= -1 else None

    def elo(self) -> float:
        """Return the estimated gain. As in ratings, one imaginary draw keeps it finite."""
        return elo_of((2 * self._total() + 0.5) / (2 * self.pairs + 1))

    def interval(self) -> tuple[float, float]:
        """Return the gains that are not ruled out: a 95% confidence sequence.

        A gain is ruled out when betting against it would have multiplied a gambler's money by 20.
        Bets against the true gain are fair, and fair bets do that, ever, at most 1 time in 20
        (Ville's inequality).
        """
        mean = self._total() / self.pairs if self.pairs else 0.5
        low, high = (_edge(self._is_plausible, mean, end) for end in (0.0, 1.0))
        return elo_of(low), elo_of(high)

    def _total(self) -> float:
        return sum(count * score for count, score in zip(self.counts, _SCORES, strict=True))

    def _gaps(self, mean: float) -> list[tuple[int, float]]:
        return [(n, score - mean) for n, score in zip(self.counts, _SCORES, strict=True) if n]

    def _misfit(self, mean: float) -> float:
        """Return how much log likelihood is lost by the best distribution that has this mean.

        By Lagrange duality that is the most that any one bet against the mean would have won.
        """
        gaps = self._gaps(mean)
        low, high = -1 / (1 - mean), 1 / mean
        for _ in range(_HALVINGS):
            bet = (low + high) / 2
            if sum([count * gap / (1 + bet * gap) for count, gap in gaps]) > 0:
                low = bet
            else:
                high = bet
        return _log_winnings(gaps, bet)

    def _is_plausible(self, mean: float) -> bool:
        gaps = self._gaps(mean)
        bets = [stake / room for stake in _STAKES for room in (mean, mean - 1)]
        enough = len(bets) / _ERROR
        logs = (min(_log_winnings(gaps, bet), math.log(2 * enough)) for bet in bets)
        return sum(map(math.exp, logs)) < enough


def _log_winnings(gaps: list[tuple[int, float]], bet: float) -> float:
    return sum(count * math.log1p(bet * gap) for count, gap in gaps)


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Return the nearest point beyond which `holds` is false, or `outside` if there is none."""
    if inside != outside:
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return outside


def score_of(elo: float) -> float:
    """Return the share of the points that a bot gets with this lead."""
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    """Invert `score_of`."""
    if score in (0, 1):
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))
