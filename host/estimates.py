"""Figures with their 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import ndtri, stdtrit

UPPER_TAIL = 0.975

Interval = tuple[float, float]


class Estimate(NamedTuple):
    mean: float
    interval: Interval | None = None
    values: Sequence[float] = ()  # one from each run, if it is a mean over runs

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None


def share_interval(hits: int, trials: int) -> Interval | None:
    """Wilson's score interval, which stays honest at 0% and at 100%."""
    if not trials:
        return None
    z = float(ndtri(UPPER_TAIL))
    centre = (hits + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4) / (trials + z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def mean_of(values: Sequence[float], bounds: Interval = (-math.inf, math.inf)) -> Estimate | None:
    """With Student's interval, cut off at the bounds that no value can pass."""
    if not values:
        return None
    mean, count = statistics.fmean(values), len(values)
    if count == 1:
        return Estimate(mean, None, values)
    half = float(stdtrit(count - 1, UPPER_TAIL)) * statistics.stdev(values) / math.sqrt(count)
    return Estimate(mean, (max(mean - half, bounds[0]), min(mean + half, bounds[1])), values)
