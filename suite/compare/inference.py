"""Intervals and tests on the errors of folds.

Folds share training rows, so both use Nadeau and Bengio's corrected t. Folds that agree by chance
would still claim too much, so neither claims more than `units` independent rows could show.
"""

import math

import numpy as np
from scipy import special

from suite.arrays import Floats

LEVEL = 0.05


def interval(errors: Floats, units: float) -> tuple[float, float]:
    """A 95% interval for the mean error. It covers Wilson's.

    >>> np.round(interval(np.zeros(5), 1000), 4)
    array([0.    , 0.0038])
    """
    mean, z = float(errors.mean()), float(special.ndtri(1 - LEVEL / 2))
    reach = float(special.stdtrit(len(errors) - 1, 1 - LEVEL / 2)) * _standard_error(errors)
    shrink = 1 + z * z / units
    centre = (mean + z * z / (2 * units)) / shrink
    wilson = z * math.sqrt(mean * (1 - mean) / units + (z / (2 * units)) ** 2) / shrink
    low, high = min(mean - reach, centre - wilson), max(mean + reach, centre + wilson)
    return max(low, 0.0), min(high, 1.0)


def paired_p(differences: Floats, units: float) -> float:
    """The two-sided p of a mean difference. It is no less than McNemar's could be."""
    gap, spread = abs(differences.mean()), _standard_error(differences)
    by_folds = special.stdtr(len(differences) - 1, -gap / spread) if spread else 0.0
    return 2 * float(max(by_folds, special.ndtr(-math.sqrt(gap * units))))


def holm(p: Floats) -> Floats:
    """The p of each of several tests, corrected for their number.

    >>> holm(np.array([0.04, 0.01, 0.03]))
    array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def _standard_error(values: Floats) -> float:
    k = len(values)
    return math.sqrt((1 / k + 1 / (k - 1)) * values.var(ddof=1))
