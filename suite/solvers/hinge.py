"""The least hinge loss over a ball or a cone, on samples too large to hand to the solver whole.

The loss is linear on each side of its kink, so the rows that a pilot solution puts far from the
kink are merged into one row for each side. That can only lower the loss, so if no merged row has
changed sides at the smaller program's solution, it solves the whole program. Rows that have are set
free, and it repeats.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from suite.arrays import Floats, unit
from suite.solvers.hinge_cone import hinge_in_cone

_PILOT_STRIDE = 8
_GROWTH = 3


def hinge_in_ball(A: Floats, tau: float, solver: str = "fast") -> Floats:
    """The v with ‖v‖ <= 1 of least mean max(0, 1 - A v / tau), for roughly isotropic rows."""
    if solver == "reference" or len(A) < max(2000, 3 * _free_rows(A)):
        return _solve(A, None, tau, solver)
    pilot = hinge_in_ball(A[::_PILOT_STRIDE], tau)
    # With too few free rows the smaller program runs to the ball's edge, where it scales badly.
    radius = min(1.0, _GROWTH * (math.sqrt(pilot @ pilot) + tau))
    solutions = _by_merging(
        A, np.ones(len(A)), pilot, tau, lambda B, q: radius * _solve(B, q, tau / radius, solver)
    )
    while (v := next(solutions)) @ v > 0.9 * radius**2 and radius < 1:
        radius = min(1.0, _GROWTH * radius)
    return v


def hinge_in_band(
    A: Floats,
    w: Floats,
    alpha: float,
    tau: float,
    weights: Floats | None = None,
    solver: str = "fast",
) -> Floats:
    """`hinge_in_cone`, for rows that are roughly isotropic at right angles to w."""
    if solver == "reference" or len(A) < max(12_000, 4 * _free_rows(A)):
        return hinge_in_cone(A, w, alpha, tau, weights, solver)
    if weights is None:
        weights = np.ones(len(A))
    pilot = hinge_in_band(A[::_PILOT_STRIDE], w, alpha, tau, weights[::_PILOT_STRIDE])
    return next(
        _by_merging(A, weights, pilot, tau, lambda B, q: hinge_in_cone(B, w, alpha, tau, q))
    )


def _free_rows(A: Floats) -> int:
    return math.ceil(0.7 * A.size ** (2 / 3))


def _by_merging(
    A: Floats, weights: Floats, pilot: Floats, tau: float, solve: Callable[[Floats, Floats], Floats]
) -> Iterator[Floats]:
    """The whole program's solution, and again whenever asked, should `solve` have changed."""
    slack, free_rows = tau - A @ pilot, _free_rows(A)
    # A pilot's error moves a row's slack in proportion to the row's length.
    lengths = np.sqrt(np.einsum("ij,ij->i", A, A))
    side, least_sure = np.sign(slack), np.argsort(np.abs(slack) / (lengths + tau))
    while True:
        side[least_sure[:free_rows]] = 0
        v = solve(*_merged(A, side, weights))
        crossed = side * (tau - A @ v) < 0
        if crossed.sum() > free_rows / 4:
            free_rows *= 2
        elif crossed.any():
            side[crossed] = 0
        else:
            yield v


def _merged(A: Floats, side: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The rows of side 0, then each other side's mean row, and the weight that each stands for."""
    free = side == 0
    members = np.stack([side > 0, side < 0]) * weights
    totals = members.sum(axis=1)
    means = members @ A / np.where(totals > 0, totals, 1)[:, None]
    return np.vstack([A.compress(free, axis=0), means]), np.append(weights[free], totals)


def _solve(A: Floats, weights: Floats | None, tau: float, solver: str) -> Floats:
    # A v that beats 0 has a positive product with the mean row, so the half-ball around it holds
    # the solution.
    total = A.sum(axis=0) if weights is None else weights @ A
    if not total.any():
        return total
    return hinge_in_cone(A, unit(total), math.pi / 2, tau, weights, solver)
