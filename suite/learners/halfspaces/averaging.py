"""Averaging (Servedio, 2001), and its form for a sparse target."""

import math

import numpy as np

from suite.arrays import Floats, Signs, unit
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import Count, parameters
from suite.solvers.threshold import best_threshold


def average_direction(X: Floats, y: Signs) -> Floats:
    """The unit vector along the mean of y·x, or the diagonal if that mean is 0."""
    mean = y.astype(float) @ X
    largest = np.abs(mean).max()
    return unit(mean / largest if largest else np.ones_like(mean))


@parameters
class Averaging(HalfspaceLearner):
    """The direction of the mean of y·x.

    Right under random classification noise on symmetric inputs.

    With an intercept, which the source does not have, the points are centred, columns on other
    scales than 1 are standardised, and the threshold is the one with the fewest training errors.

    >>> from suite.learners import Averaging
    >>> Averaging(fit_intercept=False).fit([[3, 0], [0, -4]], ["yes", "no"]).coef_
    array([[0.6, 0.8]])
    """

    name = "averaging"

    fit_intercept: bool = True
    standardise: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return average_direction(X, y)

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        w = self._normal(X, y)
        return w, -best_threshold(X @ w, y)


@parameters
class SparseAveraging(Averaging):
    """The mean of y·x, with its small coordinates shrunk to 0.

    It is from Plan and Vershynin (2013). Of the w with ‖w‖₂ ≤ 1 and ‖w‖₁ ≤ √sparsity, which include
    every unit vector with that many weights, this is the one that correlates best with the labels.
    It is right under random classification noise on Gaussian inputs. With an intercept, which the
    source does not have, the columns are standardised first, so their units do not matter.

    Args:
        sparsity: It assumes that the target has at most this many weights that are not 0.
        convex: If True, it solves the source's convex program, and may keep more than `sparsity`
            weights. If False, it keeps the `sparsity` largest coordinates as they are.

    >>> from suite.learners import SparseAveraging
    >>> X, y = [[3, 1, 0], [0, 0, -4]], [1, 0]
    >>> SparseAveraging(2, fit_intercept=False).fit(X, y).coef_.round(2)
    array([[0.56, 0.03, 0.83]])
    >>> SparseAveraging(2, fit_intercept=False, convex=False).fit(X, y).coef_
    array([[0.6, 0. , 0.8]])
    """

    name = "sparse-averaging"
    told = ("sparsity",)

    sparsity: Count = 10
    fit_intercept: bool = True
    convex: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        w = average_direction(X, y)
        if self.convex:
            return _shrunk(w, self.sparsity)
        w[np.argsort(np.abs(w))[: -self.sparsity]] = 0
        return unit(w)

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        scale = X.std(axis=0)
        scale[scale == 0] = 1
        w, intercept = super()._with_intercept(X / scale, y)
        return w / scale, intercept


def _shrunk(w: Floats, sparsity: int) -> Floats:
    """The unit vector w, soft-thresholded just enough that ‖w‖₁ ≤ √sparsity ‖w‖₂."""
    sizes = np.abs(w)
    if sparsity >= len(w) or sizes.sum() ** 2 <= sparsity:
        return w
    order = np.argsort(-sizes)
    # Measured down from the largest, near-ties lose no precision.
    gaps = sizes[order[0]] - sizes[order]
    counts, following = np.arange(1, len(w) + 1), np.append(gaps[1:], sizes[order[0]])
    means = gaps.cumsum() / counts
    variances = (gaps**2).cumsum() / counts - means**2
    # With k survivors whose mean is m above the threshold, ‖w‖₁²/‖w‖₂² = k m²/(m² + variance).
    enough = (counts - sparsity) * (following - means) ** 2 >= sparsity * variances
    enough[:sparsity], enough[-1] = False, True
    k = int(enough.argmax()) + 1
    kept = means[k - 1] + math.sqrt(sparsity * variances[k - 1] / (k - sparsity)) - gaps[:k]
    shrunk = np.zeros_like(w)
    # If more than `sparsity` tie for the largest, any `sparsity` of them are optimal.
    shrunk[order[:k]] = kept.clip(min=0) if variances[k - 1] else counts[:k] <= sparsity
    return unit(np.sign(w) * shrunk)
