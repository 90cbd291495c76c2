"""Statistics of trials, with their bootstrap replicates."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from suite.arrays import Array, Floats
from suite.results.terms import Status

REPLICATES = 1000


@dataclass(frozen=True)
class Estimate:
    """`samples[0]` is the measured value, and the rest are its replicates.

    Unless the status is `reached`, the value is only a lower bound.
    """

    samples: Floats
    status: Status = Status.REACHED

    @property
    def value(self) -> float:
        return float(self.samples[0])

    @property
    def low(self) -> float:
        return min(self.value, float(np.quantile(self.samples[1:], 0.025)))

    @property
    def high(self) -> float:
        return max(self.value, float(np.quantile(self.samples[1:], 0.975)))


@lru_cache(maxsize=16)
def resamples(trials: int) -> Array:
    """The trials in order, then resampled. Every n and every cell share them, as they share seeds."""
    drawn = np.random.default_rng(trials).integers(trials, size=(REPLICATES, trials))
    return np.vstack([np.arange(trials), drawn])


def summarise(values: Floats, statistic: str, delta: float = 0.1) -> Floats:
    """A statistic of the trials, then its replicates. A trial without a value is left out of a mean."""
    resampled = values[resamples(len(values))]
    if statistic == "mean":
        known = np.isfinite(resampled)
        return np.where(known, resampled, 0).sum(axis=1) / np.where(known.any(axis=1), known.sum(axis=1), np.nan)
    resampled.sort(axis=1)
    level = {"quantile": 1 - delta, "median": 0.5, "max": 1.0}[statistic]
    # The median-unbiased quantile. At 30 trials numpy's default is 4% low, and its interval covers 85%.
    rank = min(max((len(values) + 1 / 3) * level - 2 / 3, 0), len(values) - 1)
    below, above = resampled[:, int(np.floor(rank))], resampled[:, int(np.ceil(rank))]
    return below + (above - below) * (rank % 1)
