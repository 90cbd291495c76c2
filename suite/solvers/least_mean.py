"""The least mean of A v subject to A v >= 1, by a dense interior-point method.

The simplex method takes several pivots for each column, and its sparse algebra gains nothing on
dense rows. This takes a few dozen steps whatever the size, each a product of matrices. The path
only has to show which rows are tight: the vertex is then computed from those, and checked.
"""

import numpy as np
from scipy.linalg import lapack

from suite.arrays import Floats
from suite.solvers.gram_kernel import weighted_gram
from suite.solvers.layout import for_kernel

_MAX_STEPS = 60
_TO_BOUNDARY = 0.995
# Duality gaps, as shares of the objective: where the vertex is first tried, and where to give up.
_NEAR_GAP, _LEAST_GAP = 1e-5, 1e-13
_ROUND_OFF = 1e-9
# The multipliers add up to the least mean, and grow without end if there is no solution.
_DIVERGED = 1e10


def certified_vertex(A: Floats) -> Floats | None:
    """The optimal vertex, or None if none was proven so, as when the rows are not separable.

    >>> certified_vertex(np.array([[1.0, 0.0], [0.0, 0.5], [1.0, 1.0]])).round(9)
    array([1., 2.])
    """
    n, d = A.shape
    if n < d:
        return None
    columns = for_kernel(A.T)
    mean = columns.mean(axis=1)
    v, slacks, multipliers = np.zeros(d), np.full(n, n / d), np.full(n, 1 / d)
    for _ in range(_MAX_STEPS):
        gap, bound = slacks @ multipliers, multipliers.sum()
        if not (gap > _LEAST_GAP * bound and bound < _DIVERGED):
            break
        weights = multipliers / slacks
        if gap < _NEAR_GAP * bound and (vertex := _vertex(A, mean, weights)) is not None:
            return vertex
        factor, failed = lapack.dpotrf(weighted_gram(columns, weights).T, overwrite_a=True)
        if failed:
            break
        excess, aim = v @ columns - 1 - slacks, np.zeros(n)
        for is_corrector in (False, True):  # Mehrotra's.
            d_v = lapack.dpotrs(factor, columns @ (aim - weights * excess) - mean)[0]
            d_slacks = d_v @ columns + excess
            d_multipliers = aim - multipliers - weights * d_slacks
            primal, dual = _step(slacks, d_slacks), _step(multipliers, d_multipliers)
            if not is_corrector:
                reached = (slacks + primal * d_slacks) @ (multipliers + dual * d_multipliers)
                aim = (min(reached / gap, 1) ** 3 * gap / n - d_slacks * d_multipliers) / slacks
        v += primal * d_v
        slacks += primal * d_slacks
        multipliers += dual * d_multipliers
    return None


def _step(values: Floats, changes: Floats) -> float:
    return _TO_BOUNDARY / max(-(changes / values).min(), _TO_BOUNDARY)


def _vertex(A: Floats, mean: Floats, tightness: Floats) -> Floats | None:
    """Where the d tightest rows meet, if that is feasible and their multipliers are positive."""
    d = A.shape[1]
    factors, pivots, singular = lapack.dgetrf(A[np.argpartition(-tightness, d - 1)[:d]])
    if singular:
        return None
    v = lapack.dgetrs(factors, pivots, np.ones(d))[0]
    multipliers = lapack.dgetrs(factors, pivots, mean, trans=1)[0]
    feasible = (A @ v).min() >= 1 - _ROUND_OFF and multipliers.min() >= 0
    return v if feasible and abs(mean @ v / multipliers.sum() - 1) <= _ROUND_OFF else None
