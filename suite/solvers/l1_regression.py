"""Least absolute deviations: the b that minimises the sum of |y - A b|.

Both routes solve the dual, max y·u subject to Aᵀu = 0 and -1 <= u <= 1, which has one equation for
each column of A instead of one for each row.
"""

from itertools import islice

import numpy as np
from scipy.linalg import lapack

from suite.arrays import Floats
from suite.errors import SolverError
from suite.solvers.central_path import central_path
from suite.solvers.highs import box_multipliers, new_model
from suite.solvers.kernels import for_kernel
from suite.solvers.whitening import whitener

# Duality gaps, as shares of the sum of |y|.
_TARGET_GAP = 1e-10
_ACCEPTED_GAP = 1e-7
# Most fits take 10 to 30. One whose optimum is nearly a constant can take over 150.
_MAX_STEPS = 500
# Newton's equations square the condition number, so columns past this one are whitened first.
_WELL_CONDITIONED = 300.0


def l1_regression(A: Floats, y: Floats, solver: str = "fast") -> Floats:
    """The coefficients. To weight a row, scale it and its y. Column-major A is the faster layout.

    Where many b are optimal, "fast" returns one in the middle of them and "reference" a vertex.

    >>> l1_regression(np.ones((3, 1)), np.array([1.0, 2.0, 50.0])).round(6)
    array([2.])
    """
    size = np.abs(y).mean()
    if not size or not A.any():
        return np.zeros(A.shape[1])
    route = _reference if solver == "reference" else _frisch_newton
    if len(A) >= A.shape[1]:
        spectrum = np.linalg.eigvalsh(A.T @ A)
        if spectrum[0] * _WELL_CONDITIONED**2 > spectrum[-1]:
            return route(A, y / size) * size
    W = whitener(A)
    return W @ route((W.T @ A.T).T, y / size) * size


def _frisch_newton(A: Floats, y: Floats) -> Floats:
    """Portnoy and Koenker's interior-point method. Its variables are 1 + u and then 1 - u."""
    n, columns = len(y), for_kernel(A.T)
    b = lapack.dpotrs(lapack.dpotrf(columns @ columns.T)[0], columns @ y)[0]
    excess = A @ b - y
    parts = np.maximum(np.append(excess, -excess), 0) + np.abs(excess).mean() / 2
    slacks = np.ones(2 * n)
    for gap in islice(central_path(columns, y, 1.0, (b, parts, slacks), 0.9995), _MAX_STEPS):
        if gap <= _TARGET_GAP * n:
            break
    gap = abs(np.abs(y - A @ b).sum() - y @ (slacks[:n] - 1)) / n
    if not gap <= _ACCEPTED_GAP:
        raise SolverError(f"L1 regression stopped at a duality gap of {gap:.1e}")
    return b


def _reference(A: Floats, y: Floats) -> Floats:
    highs = new_model(presolve="off", solver="ipm")
    return box_multipliers(highs, y, A.T, -1.0, "the L1 regression")
