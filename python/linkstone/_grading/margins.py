"""How much a part's share moves with the seed, as far as one marking shows."""

from __future__ import annotations

import math
from collections.abc import Sequence

MARGIN_DEVIATIONS = 1.96  # For 95%.


def variance_of_mean(scores: Sequence[float]) -> float:
    """Estimate it for independent draws that each score from 0 to 1.

    Ten wins in ten games do not prove that the next is won, so half a win and half a loss are
    added to the sample, as in Jeffreys's interval.
    """
    count = len(scores)
    mean = (sum(scores) + 0.5) / (count + 1)
    spread = (sum(score**2 for score in scores) + 0.5) / (count + 1) - mean**2
    return spread / max(count - 1, 1)


def capped_variance(share: float, variance: float, full_at: float) -> float:
    """Return the variance of `share / full_at`, which stops at 1."""
    if share <= full_at:
        return variance / full_at**2
    shortfall = full_at - (share - MARGIN_DEVIATIONS * math.sqrt(variance))
    return (max(shortfall, 0.0) / full_at / MARGIN_DEVIATIONS) ** 2
