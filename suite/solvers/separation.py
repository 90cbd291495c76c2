"""Program (1): find v with A v >= 1, where each row of A is a point times its label."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import highspy
import numpy as np
from scipy.linalg import lapack
from scipy.optimize import nnls

from suite.arrays import Array, Floats
from suite.errors import SolverError
from suite.solvers.central_path import central_path
from suite.solvers.highs import add_rows, box_multipliers, new_model, solve
from suite.solvers.kernels import for_kernel
from suite.solvers.logistic import logistic_minimiser
from suite.solvers.whitening import whitener

# A route returns its best vector, or None. Nothing it says is believed without a check on the data.
Route = Callable[[Floats], Floats | None]

# Whitened unit rows whose convex hull comes this near 0 have no margin that float64 resolves.
_NO_MARGIN = 1e-13
# From this many columns, and up to 4d² rows, an interior-point method beats the simplex method.
_MANY_COLUMNS = 24
# Non-negative least squares takes in one row at a time. From this many columns it needs help.
_SLOW_NNLS, _MAX_PIVOTS = 150, 20


def max_margin(A: Floats) -> Floats | None:
    """The shortest v with A v >= 1, by non-negative least squares on a growing set of rows."""
    n, d = A.shape
    if d >= _SLOW_NNLS and n <= 1.5 * d and (v := _by_block_pivots(A)) is not None:
        return v
    v, distance = _least_distance(A)
    return v if distance > 0 else None


def _by_block_pivots(A: Floats) -> Floats | None:
    """`max_margin` where the support is well short of d rows, or None if it was not found."""
    gram, room = A @ A.T, 9 * A.shape[1] // 10
    rows = _smallest(gram.sum(axis=1), 2 * room // 3)
    for _ in range(_MAX_PIVOTS):
        _, weights, failed = lapack.dposv(gram[rows][:, rows], np.ones(len(rows)), lower=True)
        margins = A @ (v := np.bincount(rows, weights, len(A)) @ A)
        if failed or np.abs(margins[rows] - 1).max() > _ROUND_OFF:
            break
        violated, kept = np.flatnonzero(margins < 1 - _ROUND_OFF), rows[weights > 0]
        if not len(violated) and len(kept) == len(rows):
            return v
        rows = np.append(kept, violated[_smallest(margins[violated], room - len(kept))])
    return None


def separate(A: Floats, route: Route = max_margin) -> Floats | None:
    """A v with min(A v) = 1 from this route, or None when a certificate rules one out."""
    scale = max(A.max(), -A.min())
    if scale == 0:
        return None
    v = route(A / scale)
    if v is not None and (least := (A @ v).min()) > 0:
        return v / least

    # A linear map and scaling a row keep the answer, and both can repair the conditioning.
    W = whitener(A)
    B = A @ W
    lengths = np.linalg.norm(B, axis=1, keepdims=True)
    if not lengths.all():
        return None
    B /= lengths
    v, distance = _least_distance(B)
    if distance <= _NO_MARGIN:
        return None
    if (least := (A @ (W @ v)).min()) > 0:
        return W @ v / least
    raise SolverError("found neither a separating halfspace nor a proof that none exists")


def least_mean_vertex(A: Floats) -> Floats | None:
    """The solution of least mean A v.

    The chapter's objective is a constant, which leaves the answer, and the sample complexity with
    it, to the solver's pivoting and the order of the rows. This objective picks one vertex whatever
    the route: `certified_vertex` where the columns are many, and otherwise, or if that proves
    nothing, dual simplex on the most violated rows, 4d at a time.
    """
    d = A.shape[1]
    if d >= _MANY_COLUMNS and len(A) <= 4 * d * d and (v := certified_vertex(A)) is not None:
        return v
    mean = np.ones(len(A)) @ A / len(A)
    added = np.zeros(len(A), dtype=bool)
    rows = _smallest(A @ mean, 4 * d)
    # The mean row is implied by the rest, and keeps the objective bounded until they arrive.
    highs = _program(mean, mean[None, :])
    while True:
        added[rows] = True
        add_rows(highs, A[rows])
        v = solve(highs)
        if v is None:
            return None
        margins = A @ v
        margins[added] = np.inf
        rows = _smallest(margins, 4 * d)
        rows = rows[margins[rows] < 1 - 1e-7]
        if not len(rows):
            return v


def least_mean_reference(A: Floats) -> Floats | None:
    """The same program with all its rows at once."""
    return solve(_program(A.mean(axis=0), A))


def any_vertex(A: Floats) -> Floats | None:
    """Program (1) to the letter, with a constant objective: where the dual simplex first stops."""
    return solve(_program(np.zeros(A.shape[1]), A))


def max_margin_reference(A: Floats) -> Floats | None:
    """Program (1) with the norm of v as objective, in cvxpy."""
    import cvxpy as cp

    v = cp.Variable(A.shape[1])
    try:
        cp.Problem(cp.Minimize(cp.sum_squares(v)), [A @ v >= 1]).solve(solver=cp.CLARABEL)
    except cp.SolverError:
        return None
    return None if v.value is None else np.asarray(v.value)


def least_violation(A: Floats) -> Floats:
    """The v of least summed max(0, 1 - A v): the nearest thing to a solution if there is none."""
    W = whitener(A)
    return W @ box_multipliers(new_model(), np.ones(len(A)), (A @ W).T, 0.0, "the least violation")


def _least_distance(A: Floats) -> tuple[Floats, float]:
    """The shortest v with A v >= 1, and the distance from 0 to the convex hull of the rows.

    This is Lawson and Hanson's reduction to non-negative least squares. The distance is the margin.
    """
    n, d = A.shape
    goal = np.zeros(d + 1)
    goal[-1] = 1
    rows = _smallest(A @ (np.ones(n) @ A), n if n <= 10 * d else 4 * d)
    if d >= _SLOW_NNLS and n > 1.5 * d:
        # With so slight a ridge, logistic regression comes near the largest margin.
        with suppress(SolverError):
            rows = _smallest(A @ logistic_minimiser(A, 1e-9 * np.vdot(A, A) / A.size), 3 * d // 2)
    previous = np.inf
    # A pass over a long table costs more than a solve, so it waits until the nearest rows hold.
    nearest, nearest_rows = rows, A[rows]
    while True:
        system = np.ones((d + 1, len(rows)))
        system[:d] = A[rows].T
        weights, _ = nnls(system, goal, maxiter=50 * len(rows))
        support = rows[weights > 0]
        distance = float(np.linalg.norm(system[:d] @ weights) / weights.sum())
        # The textbook formula for v, from the residual, breaks down below a margin of 1e-7.
        v = np.linalg.lstsq(A[support], np.ones(len(support)))[0]
        absent = np.ones(n, dtype=bool)
        absent[rows] = False
        violated = _most_violated(nearest, nearest_rows @ v, absent, 4 * d)
        if not len(violated) and len(rows) < n:
            margins = A @ v
            nearest = _smallest(margins, 100 * d)
            nearest_rows = A[nearest]
            violated = _most_violated(np.arange(n), margins, absent, 4 * d)
        if not len(violated) or distance <= _NO_MARGIN / 100:
            return v, distance
        # Dropping rows is safe only while the distance falls. Otherwise round-off could cycle.
        kept = support if distance < previous else rows
        previous = min(previous, distance)
        rows = np.concatenate([kept, violated])


def _most_violated(candidates: Array, margins: Floats, absent: Array, count: int) -> Array:
    worst = np.flatnonzero(margins < 1 - 1e-9)
    worst = worst[absent[candidates[worst]]]
    return candidates[worst[_smallest(margins[worst], count)]]


def _smallest(values: Floats, count: int) -> Array:
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, count)[:count]


def _program(cost: Floats, rows: Floats) -> highspy.Highs:
    d = len(cost)
    highs = new_model(presolve="off")
    highs.addVars(d, np.full(d, -highspy.kHighsInf), np.full(d, highspy.kHighsInf))
    highs.changeColsCost(d, np.arange(d, dtype=np.int32), cost)
    add_rows(highs, rows)
    return highs


_MAX_STEPS = 60
# Duality gaps, as shares of the objective: where the vertex is first tried, and where to give up.
_NEAR_GAP, _LEAST_GAP = 1e-5, 1e-13
_ROUND_OFF = 1e-9
# The multipliers add up to the least mean, and grow without end if there is no solution.
_DIVERGED = 1e10


def certified_vertex(A: Floats) -> Floats | None:
    """The vertex of least mean A v, by a dense interior-point method, or None if none was proven.

    The simplex method takes several pivots for each column, and its sparse algebra gains nothing on
    dense rows. This takes a few dozen steps whatever the size, each a product of matrices. The path
    only has to show which rows are tight: the vertex is then computed from those, and checked.

    >>> certified_vertex(np.array([[1.0, 0.0], [0.0, 0.5], [1.0, 1.0]])).round(9)
    array([1., 2.])
    """
    n, d = A.shape
    if n < d:
        return None
    mean, slacks, multipliers = A.mean(axis=0), np.full(n, n / d), np.full(n, 1 / d)
    state = np.zeros(d), slacks, multipliers
    for gap in islice(central_path(for_kernel(A.T), np.ones(n), 1 / n, state, 0.995), _MAX_STEPS):
        if not (gap > _LEAST_GAP * (bound := multipliers.sum()) and bound < _DIVERGED):
            break
        if gap < _NEAR_GAP * bound and (v := _vertex(A, mean, multipliers / slacks)) is not None:
            return v
    return None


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
