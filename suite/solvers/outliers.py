"""The spectral filter: lowers the weight of points that give some direction too much variance."""

import math

import numpy as np
from scipy import linalg

from suite.arrays import Floats


def variance_limit(n: int, d: int) -> float:
    """Twice the largest variance to expect of n isotropic points, by Marchenko and Pastur."""
    return 2 * (1 + math.sqrt(d / n)) ** 2


def spectral_weights(X: Floats, limit: float | None = None, soft: bool = True) -> Floats:
    """Weights q in [0, 1] that keep the mean of q (v·x)² within `limit` for every unit v.

    While some v breaks the limit, each point scores (v·x)², relative to the highest score that
    still has weight. The soft filter multiplies q by 1 - score, and the hard one removes the points
    that score 1/2 or more. The default limit is for points that are isotropic when clean. The mean
    of q is the share kept.

    >>> X = np.vstack([np.random.default_rng(0).standard_normal((95, 2)), [[0, 20]] * 5])
    >>> weights = spectral_weights(X)
    >>> float(weights[95:].max()), bool(weights[:95].min() > 0.98)
    (0.0, True)
    """
    n, d = X.shape
    weights = np.ones(n)
    while weights.any():
        scaled = X * np.sqrt(weights / n)[:, None]
        variance, axis = linalg.eigh(scaled.T @ scaled, subset_by_index=[d - 1, d - 1])
        if variance[0] <= (variance_limit(n, d) if limit is None else limit):
            break
        scores = np.where(weights > 0, (X @ axis[:, 0]) ** 2, 0)
        scores /= scores.max()
        # Copies of one point can score differently in the last digits, and have to go together.
        weights *= np.where(scores < 1 - 1e-12, 1 - scores, 0) if soft else scores < 0.5
    return weights
