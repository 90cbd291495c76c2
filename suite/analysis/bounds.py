"""Whether trials exceed a bound that has an explicit constant."""

import math

import numpy as np
from scipy import special

from suite.arrays import Array, Floats
from suite.results.terms import Sense

SIGNIFICANCE = 0.01


def exceeds(values: Floats, bounds: Floats) -> Array:
    """Which trials are above their bound by more than round-off. One without a value is."""
    return ~(values <= bounds + 1e-9 * np.abs(bounds) + 1e-15)


def is_violated(values: Floats, bounds: Floats, sense: Sense, delta: float) -> bool:
    over = exceeds(values, bounds)
    count, trials = int(over.sum()), len(values)
    if not count or sense == Sense.SURE:
        return count > 0
    if sense == Sense.PROBABILITY:
        return bool(special.bdtrc(count - 1, trials, delta) < SIGNIFICANCE)
    excess = values - bounds
    if not np.isfinite(excess).all() or trials == 1:
        return True
    half_width = special.stdtrit(trials - 1, 1 - SIGNIFICANCE / 2) * excess.std(ddof=1) / math.sqrt(trials)
    return bool(excess.mean() - half_width > 0)
