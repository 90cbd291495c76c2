"""The least logistic loss.

A Newton step costs n d² and a gradient n d. So with few columns this is Newton's method, and with
many it is conjugate gradients, preconditioned by a Hessian that is renewed only when the gradients
since the last have cost as much. `peers` sets it beside each of scikit-learn's solvers.

The private functions lower a sum: of the losses, and of half of `ridge` times each squared weight
and of `damping` times each squared margin.
"""

import math

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from suite.arrays import Array, Floats, Signs
from suite.errors import SolverError
from suite.solvers.gram import cholesky, substitute
from suite.solvers.kernels import kernel
from suite.solvers.scaling import Scaling, moments
from suite.solvers.whitening import learning_whitener, padding

# The share of the loss that a further step may gain, for each 32 columns. A Hessian then has to
# confirm that Newton's would gain at most so many times that.
_TOLERANCE, _CONFIRMED = 1e-11, 1e4
_MAX_HESSIANS = 200
# A pilot fit, and the first Hessian of a long table, read one row in so many.
_STRIDE = 16
# A Hessian costs about one gradient for so many columns.
_COLUMNS_PER_GRADIENT = 12


def logistic_regression(X: Floats, y: Signs, ridge: float) -> Floats:
    """The `logistic_minimiser` of the whitened points times their labels, in the units of X."""
    if found := without_whitening(X, y, ridge, intercept=False):
        return found[0]
    W = learning_whitener(X)
    return W @ logistic_minimiser(X @ W * y[:, None], ridge)


def without_whitening(
    X: Floats, y: Signs, ridge: float, intercept: bool
) -> tuple[Floats, float] | None:
    """The weights and intercept, or None if the columns are all but dependent.

    Whitening matters only to the penalty: for white points, ‖w‖² is the mean squared margin. For a
    short table that holds up to a factor, so there the ridge has to be slight.
    """
    X, n, d = np.ascontiguousarray(X), len(X), X.shape[1] + intercept
    mean, deviation, _ = moments(X, X[0] * intercept, intercept)
    if n <= d or not deviation.all() or ((short := padding(n, d)) and ridge > 1e-9):
        return None
    scaling, damping = Scaling(mean, deviation, intercept), ridge / (1 + short)
    # Single precision reads half as much, which counts when most steps are gradients alone.
    for dtype in (np.float32, np.float64)[d < 16 :]:
        v = _descend(scaling.apply(X, y, dtype), np.full(d, n * short * damping), damping)
        if v is not None:
            return scaling.halfspace(v)
    return None


def logistic_minimiser(A: Array, ridge: Floats | float, tolerance: float = _TOLERANCE) -> Floats:
    """The w that minimises the mean of ln(1 + exp(-A w)), plus ridge/2 ‖w‖², where ridge > 0."""
    if (w := _descend(A, np.full(A.shape[1], len(A) * ridge), 0.0, tolerance)) is None:
        raise SolverError("logistic regression did not converge")
    return w


def left_out_margins(A: Array, w: Floats, ridge: Floats | float) -> Floats:
    """Each row's margin had the minimiser w been found without it, by one Newton step from w."""
    margins = (A @ w.astype(A.dtype)).astype(float)
    _, wrong, curvature = loss_and_slopes(margins)
    factor = _factor(A, curvature, len(A) * ridge, 0.0, min(200 * len(w), 8 * len(A)))
    solve, blocks = get_blas_funcs("trsm", [A]), np.array_split(A, A.size // 2**20 + 1)
    whitened = (solve(1.0, factor, block.T, lower=True) for block in blocks)
    reach = np.concatenate([np.einsum("ji,ji->i", block, block) for block in whitened])
    return margins - wrong * reach / np.maximum(1 - curvature * reach, 1e-12)


def _descend(
    A: Array, ridge: Floats, damping: float, tolerance: float = _TOLERANCE
) -> Floats | None:
    """The minimiser, or None if the precision of A does not resolve it."""
    n, d = A.shape
    # The new direction, the last step and w itself, and the margins of each.
    steps, changes = np.zeros((3, d)), np.zeros((3, n))
    (direction, step, w), (_, change, margins) = steps, changes

    def after(length: float) -> tuple[float, Floats, Floats]:
        moved = w + length * step
        loss, pull, curvature = loss_and_slopes(margins + length * change, damping)
        return loss + float(ridge * moved @ moved) / 2, pull, curvature

    patience, sample = d // _COLUMNS_PER_GRADIENT + 1, max(30 * d, n // _STRIDE, 2000)
    state, due = (n * math.log(2), np.full(n, 0.5), np.full(n, 0.25 + damping)), patience == 1
    if n > 100 * _STRIDE * d:
        pilot = _descend(A[::_STRIDE].copy(), ridge / _STRIDE, damping, 1e-4)
        if pilot is not None:
            step[:], change[:] = pilot, A @ pilot.astype(A.dtype)
            if (lower := after(1))[0] < state[0]:
                state, w[:], margins[:], due = lower, step, change, True
    factor, anchor, age, gains = None, margins, 0, [math.nan] * 3
    for _ in range(_MAX_HESSIANS * patience):
        value, pull, curvature = state
        descent = pull.astype(A.dtype, copy=False) @ A - ridge * w
        if due:
            if (factor := _factor(A, curvature, ridge, damping, sample)) is None:
                return None
            anchor, age, sample = margins.copy(), 0, 2 * sample
        direction[:] = descent if factor is None else _solve(factor, descent)
        changes[0] = A @ direction.astype(A.dtype)
        gain = _step_in_span(steps, changes, curvature, ridge, descent)
        goal, most = tolerance * value * max(d / 32, 1), tolerance * value * _CONFIRMED
        if (newton := descent @ direction) > 100 * gain and due and sample:
            sample = 0  # It missed a row that counts.
            continue
        # A step is the last if the gains fall so fast that the next would be under the goal.
        if ending := gain <= goal or 3 * gain * gain <= goal * gains[-1]:
            # No row's curvature has changed by more than e to the change in its margin.
            trust = 0 if factor is None else math.exp(-np.abs(margins - anchor).max())
            if newton < most * trust or _gains_at_most(most, A, curvature, ridge, damping, descent):
                return w + step / max(np.abs(change).max(), 1)
        # The first Hessian comes early if gradients alone would take thrice its cost.
        slow = factor is None and not ending and gain > gains[0] * (goal / gain) ** (1 / patience)
        age, gains = age + 1, [*gains[1:], gain]
        due = ending or age >= patience or (slow and gain < value / 20)
        length = 1.0
        while (state := after(length))[0] > value - length * gain / 10 + goal / 100:
            length /= 2
        # Newton's steps fall short where the loss is nearly exponential.
        if value - state[0] > max(0.58 * gain, value / 100) and (lower := after(2))[0] < state[0]:
            state, length = lower, 2.0
        w += length * step
        margins += length * change
    return None


def _gains_at_most(
    most: float, A: Array, curvature: Floats, ridge: Floats, damping: float, descent: Floats
) -> bool:
    """Whether Newton's step is sure to. Leaving rows out can only lower the Hessian."""
    if ridge.all() and descent @ (descent / ridge) <= most:
        return True
    n, d = A.shape
    count = min(max(d + d // 6 + 30, n // 100), n)
    rows = np.arange(0, n, n // (3 * count) + 1)
    rows = rows[np.argpartition(curvature[rows], -count)[-count:]]
    factor = _factor(A[rows], curvature[rows], ridge, damping)
    return factor is not None and float(descent @ _solve(factor, descent)) <= most


def _factor(
    A: Array, curvature: Floats, ridge: Floats | float, damping: float, sample: int = 0
) -> Array | None:
    """The Hessian's Cholesky factor, from about `sample` rows that are drawn by their curvature."""
    least = curvature.sum() / sample if sample and A.size > 10_000 else 0.0
    rows = _sampled(curvature, least)
    B = A.take(rows, axis=0)
    B *= np.sqrt(np.maximum(curvature.take(rows), least)).astype(A.dtype)[:, None]
    hessian = (B.T @ B).T
    diagonal, eps = hessian.diagonal().copy(), float(np.finfo(A.dtype).eps)
    # With damping, neither round-off nor a short table's ridge may pass for the rows' curvature.
    doubt = max(1e3 * eps, 1e-7 * np.any(ridge))
    for slack in (-doubt,) if damping else (1e2 * eps, 1e4 * eps, 1e6 * eps):
        np.fill_diagonal(hessian, diagonal * (1 + slack) + ridge)
        factor, failed = get_lapack_funcs("potrf", [A])(hessian, lower=True, clean=False)
        if not failed:
            return factor
    # A sample can miss the few rows in which a column varies.
    return _factor(A, curvature, ridge, damping) if 0 < sample < len(A) else None


def _solve(factor: Array, vector: Floats) -> Array:
    solve = get_blas_funcs("trsv", [factor])
    return solve(factor, solve(factor, vector, lower=True), lower=True, trans=1)


@kernel("i8[::1](f8[::1], f8)", error_model="numpy")
def _sampled(weights: Floats, least: float) -> Array:
    """Every row of at least this weight, and one row for each such weight of the others."""
    rows, passed = np.empty(len(weights), np.int64), 0
    for i in range(len(weights)):
        rows[passed >> 30] = i
        passed += int(2**30 * (weights[i] / least if weights[i] < least else 1.0))
    return rows[: passed >> 30]


@kernel("f8(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], f8[::1])", error_model="numpy")
def _step_in_span(
    steps: Floats, changes: Floats, curvature: Floats, ridge: Floats, descent: Floats
) -> float:
    """Write Newton's step within the span of three to the middle rows, and return its gain."""
    hessian, shares = np.empty((3, 3)), np.dot(steps, descent)
    for j in range(3):
        weighted, ridged = curvature * changes[j], ridge * steps[j]
        for k in range(j + 1):
            hessian[j, k] = np.dot(weighted, changes[k]) + np.dot(ridged, steps[k])
        # Otherwise three that are nearly dependent would magnify the round-off in their margins.
        hessian[j, j] *= 1 + 1e-4 * (j > 0)
    cholesky(hessian)
    substitute(hessian, shares)
    for rows in (steps, changes):
        new, last, whole = rows[0], rows[1], rows[2]
        for i in range(len(last)):
            last[i] = shares[0] * new[i] + shares[1] * last[i] + shares[2] * whole[i]
    return np.dot(steps[1], descent)


def loss_and_slopes(margins: Floats, damping: float = 0.0) -> tuple[float, Floats, Floats]:
    """The sum of ln(1 + exp(-margin)), and each row's downward slope and curvature."""
    odds = np.copysign(margins, -1.0)
    losses = np.log1p(np.exp(odds, out=odds))
    curvature = _reflect(margins, damping, losses, odds)
    return losses.sum(), odds, curvature


@kernel("f8[::1](f8[::1], f8, f8[::1], f8[::1])", error_model="numpy")
def _reflect(margins: Floats, damping: float, losses: Floats, odds: Floats) -> Floats:
    """Turn the loss and the odds of an error at each |margin| to the loss and slope at it."""
    curvature = np.empty(len(margins))
    for i in range(len(margins)):
        margin, right = margins[i], 1 / (1 + odds[i])
        losses[i] += max(-margin, 0.0) + damping / 2 * margin * margin
        curvature[i] = odds[i] * right * right + damping
        odds[i] = max(odds[i], 1.0 * (margin <= 0)) * right - damping * margin
    return curvature
