"""The columns' scales by medians. Unlike `scaling`, this does not load numba."""

import math

import numpy as np

from suite.arrays import Floats

# Medians come from at most this many rows.
_MEDIAN_ROWS = 1024
_MEDIAN_DEVIATIONS_IN_A_SIGMA = 1.4826
# A column whose typical deviation is within this factor of 1 is on the standard scale already.
_NEARLY_STANDARD = 1.5


def median_scales(X: Floats, intercept: bool) -> tuple[Floats, Floats]:
    """Each column's median, or 0 without an intercept, and its scale, or infinity for a constant.

    The scale is the median of the deviations other than 0, which suits one-hot columns too.
    """
    sample = X[:: len(X) // _MEDIAN_ROWS + 1].T.copy()
    (d, size), centre = sample.shape, np.zeros(len(sample))
    if intercept:
        sample.sort()
        centre = (sample[:, (size - 1) // 2] + sample[:, size // 2]) / 2
        sample -= centre[:, None]
    np.abs(sample, out=sample).sort()
    round_off = 8 * np.finfo(float).eps * np.abs(centre)
    middle = np.minimum(((sample <= round_off[:, None]).sum(axis=1) + size) // 2, size - 1)
    typical = sample[np.arange(d), middle]
    if (flat := typical <= round_off).any():
        typical[flat] = np.abs(X[:, flat] - centre[flat]).max(axis=0)
    return centre, np.where(typical > round_off, _MEDIAN_DEVIATIONS_IN_A_SIGMA * typical, np.inf)


def scale_if_uneven(X: Floats) -> Floats | None:
    """The columns' standard deviations, or None if all columns are on the standard scale already.

    Medians decide that, so that a few outliers do not have standard points rescaled.
    """
    centre, typical = median_scales(X, intercept=True)
    varies = np.isfinite(typical)
    if (np.abs(np.log(typical[varies])) <= math.log(_NEARLY_STANDARD)).all():
        return None
    largest = np.where(varies, np.abs(X - centre).max(axis=0), 1)
    return np.where(varies, largest * ((X - centre) / largest).std(axis=0), np.inf)
