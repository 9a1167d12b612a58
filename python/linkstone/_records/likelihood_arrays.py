"""The algebra behind ratings in numpy, for a field too large for plain Python."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from .likelihood import Likelihood, Tables

Floats = NDArray[np.float64]


class ArrayLikelihood(Likelihood):
    """A `Likelihood` that keeps tables of equally many players together, a row for each."""

    def __init__(self, count: int, tables: Tables) -> None:
        pairs = np.column_stack(np.triu_indices(count, 1))
        self._groups = [(pairs, np.full(pairs.shape, 0.5 / (count - 1)))]
        for size in sorted(set(map(len, tables))):
            players = [table for table in tables if len(table) == size]
            self._groups.append((np.array(players), np.array([tables[t] for t in players])))

    def newton_step(self, strengths: list[float]) -> list[float]:
        """Return the change of each strength that leads towards the likeliest ones."""
        gradient, information = self._derivatives(np.array(strengths))
        return list(map(float, np.linalg.solve(information, gradient)))

    def variances(self, strengths: list[float]) -> list[float]:
        """Return each strength's variance, from the likelihood's curvature."""
        inverse = np.linalg.inv(self._derivatives(np.array(strengths))[1])
        return list(map(float, np.diag(inverse) - 1 / len(strengths)))

    def _derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Return the log-likelihood's gradient, and its pinned curvature with the sign turned."""
        count = len(strengths)
        gradient, coupling = np.zeros(count), np.zeros((count, count))
        for players, points in self._groups:
            odds = np.exp(strengths[players])
            chances = odds / odds.sum(axis=1, keepdims=True)
            expected = chances * points.sum(axis=1, keepdims=True)
            np.add.at(gradient, players.ravel(), (points - expected).ravel())
            for a, b in itertools.permutations(range(players.shape[1]), 2):
                cells = players[:, a] * count + players[:, b]
                np.add.at(coupling.ravel(), cells, expected[:, a] * chances[:, b])
        return gradient, np.diag(coupling.sum(axis=1)) - coupling + 1 / count
