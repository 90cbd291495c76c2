"""The least logistic loss, by Newton's method.

scikit-learn's fastest solver at equal loss is L-BFGS. The races in `peers` find it 5 times slower
than this on 1,000 × 5, where one call to it takes longer than a whole fit of `robust`, and 1.8
times slower on separable 100,000 × 10. It is 2 times faster on noisy 10,000 × 100. Its Newton
solver gives up on nearly separable data.
"""

import numpy as np
from scipy import special

from suite.arrays import Floats
from suite.errors import SolverError

_MAX_STEPS = 200
_TOLERANCE = 1e-11
_PILOT_STRIDE = 16


def logistic_minimiser(A: Floats, ridge: float) -> Floats:
    """The w that minimises the mean of ln(1 + exp(-A w)), plus ridge/2 ‖w‖²."""
    n, d = A.shape

    def objective(w: Floats) -> float:
        return float(ridge / 2 * (w @ w) - special.log_expit(A @ w).mean())

    starts = [np.zeros(d)]
    if n > 100 * _PILOT_STRIDE * d:
        starts.append(logistic_minimiser(A[::_PILOT_STRIDE], ridge))
    value, w = min(((objective(start), start) for start in starts), key=lambda pair: pair[0])
    for _ in range(_MAX_STEPS):
        wrong = special.expit(-(A @ w))
        descent = wrong @ A / n - ridge * w
        step = np.linalg.solve(_hessian(A, wrong, ridge), descent)
        if step @ descent <= _TOLERANCE * value:
            return w + step
        while (lower := objective(w + step)) > value - step @ descent / 10:
            step /= 2
        value, w = lower, w + step
    raise SolverError(f"logistic regression did not converge in {_MAX_STEPS} Newton steps")


def left_out_margins(A: Floats, w: Floats, ridge: float) -> Floats:
    """Each row's margin had the minimiser w been found without it, by one Newton step from w."""
    margins = A @ w
    wrong = special.expit(-margins)
    reach = np.einsum("ij,ij->i", A @ np.linalg.inv(_hessian(A, wrong, ridge)), A) / len(A)
    return margins - wrong * reach / np.maximum(1 - wrong * (1 - wrong) * reach, 1e-12)


def _hessian(A: Floats, wrong: Floats, ridge: float) -> Floats:
    scaled = A * np.sqrt(wrong * (1 - wrong) / len(A))[:, None]
    return scaled.T @ scaled + ridge * np.eye(A.shape[1])
