"""The algebra behind ratings, in plain Python. `likelihood_arrays` is quicker for a large field."""

from __future__ import annotations

import itertools
import math
from typing import Protocol

# For each group of players that has met, the points that each took off the others.
Tables = dict[tuple[int, ...], list[float]]


class Likelihood(Protocol):
    """How likely the results and the imaginary draws are, given the players' strengths.

    Only differences of strength show in results. So `1 / count` is added to each cell of the
    information matrix: that pins the mean, and leaves the inverse again.
    """

    def newton_step(self, strengths: list[float]) -> list[float]:
        """Return the change of each strength that leads towards the likeliest ones."""

    def variances(self, strengths: list[float]) -> list[float]:
        """Return each strength's variance, from the likelihood's curvature."""


class ListLikelihood(Likelihood):
    """A `Likelihood` that needs no numpy."""

    def __init__(self, count: int, tables: Tables) -> None:
        draw = [0.5 / (count - 1)] * 2
        pairs = itertools.combinations(range(count), 2)
        self._count, self._tables = count, [*tables.items(), *((pair, draw) for pair in pairs)]

    def newton_step(self, strengths: list[float]) -> list[float]:
        """Return the change of each strength that leads towards the likeliest ones."""
        gradient, information = self._derivatives(strengths)
        return [row[0] for row in _solve(information, [[slope] for slope in gradient])]

    def variances(self, strengths: list[float]) -> list[float]:
        """Return each strength's variance, from the likelihood's curvature."""
        players = range(self._count)
        identity = [[float(row == column) for column in players] for row in players]
        inverse = _solve(self._derivatives(strengths)[1], identity)
        return [inverse[player][player] - 1 / self._count for player in players]

    def _derivatives(self, strengths: list[float]) -> tuple[list[float], list[list[float]]]:
        """Return the log-likelihood's gradient, and its pinned curvature with the sign turned."""
        count, odds = self._count, [math.exp(strength) for strength in strengths]
        gradient, information = [0.0] * count, [[1 / count] * count for _ in range(count)]
        for players, points in self._tables:
            games, all_odds = sum(points), sum([odds[player] for player in players])
            for player, scored in zip(players, points, strict=True):
                expected = games * odds[player] / all_odds
                gradient[player] += scored - expected
                information[player][player] += expected
                for other in players:
                    information[player][other] -= expected * odds[other] / all_odds
        return gradient, information


def _solve(matrix: list[list[float]], right: list[list[float]]) -> list[list[float]]:
    """Solve by Gauss-Jordan elimination. The matrix is positive definite, so no rows swap."""
    rows = [left + more for left, more in zip(matrix, right, strict=True)]
    for place in range(len(rows)):
        pivot = rows[place] = [cell / rows[place][place] for cell in rows[place]]
        for number, row in enumerate(rows):
            if number != place:
                rows[number] = [cell - row[place] * by for cell, by in zip(row, pivot, strict=True)]
    return [row[len(rows) :] for row in rows]
