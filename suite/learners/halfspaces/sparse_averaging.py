"""Averaging for a sparse target (Plan and Vershynin, 2013)."""

import numpy as np

from suite.arrays import Floats, Signs, unit
from suite.learners.halfspaces.averaging import Averaging, average_direction


class SparseAveraging(Averaging):
    """The mean of y·x, cut down to its largest coordinates.

    Of the unit vectors with at most `sparsity` weights, this is the one that correlates best with
    the labels. It is right under random classification noise on Gaussian inputs. Columns are
    compared as they are, so give them one scale first.

    Parameters
    ----------
    sparsity : int, default=10
        At most this many weights are not 0.
    fit_intercept : bool, default=True
        If True, the boundary may miss the origin. If False, it passes through it.

    Examples
    --------
    >>> SparseAveraging(2, fit_intercept=False).fit([[3, 1, 0], [0, 0, -4]], [1, 0]).coef_
    array([[0.6, 0. , 0.8]])
    """

    name = "sparse-averaging"
    told = ("sparsity",)

    def __init__(self, sparsity: int = 10, fit_intercept: bool = True) -> None:
        self.sparsity = sparsity
        self.fit_intercept = fit_intercept

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_count("sparsity")

    def _normal(self, X: Floats, y: Signs) -> Floats:
        w = average_direction(X, y)
        w[np.argsort(np.abs(w))[: -self.sparsity]] = 0
        return unit(w)
