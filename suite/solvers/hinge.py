"""The least hinge loss over the unit ball, on samples too large to hand to the solver whole."""

import math

import numpy as np

from suite.arrays import Floats, unit
from suite.solvers.hinge_cone import hinge_in_cone

_PILOT_STRIDE = 8
_GROWTH = 3


def hinge_in_ball(A: Floats, tau: float, solver: str = "fast") -> Floats:
    """The v with ‖v‖ <= 1 of least mean max(0, 1 - A v / tau), for roughly isotropic rows.

    The loss is linear on each side of its kink, so the rows that a pilot solution puts far from the
    kink are merged into one row for each side. That can only lower the loss, so if no merged row
    has changed sides at the smaller program's solution, it solves the whole program. Rows that have
    are set free, and it repeats.
    """
    n, d = A.shape
    free_rows = math.ceil(0.7 * (n * d) ** (2 / 3))
    if solver == "reference" or n < max(2000, 3 * free_rows):
        return _solve(A, None, tau, solver)
    pilot = hinge_in_ball(A[::_PILOT_STRIDE], tau)
    slack = tau - A @ pilot
    # A pilot's error moves a row's slack in proportion to the row's length.
    nearest = np.argsort(np.abs(slack) / (np.sqrt(np.einsum("ij,ij->i", A, A)) + tau))
    side = np.sign(slack)
    # With too few free rows the smaller program runs off to the ball's edge, and is badly scaled
    # there.
    radius = min(1.0, _GROWTH * (math.sqrt(pilot @ pilot) + tau))
    while True:
        side[nearest[:free_rows]] = 0
        u = _solve(*_merged(A, side), tau / radius, solver)
        crossed = side * (tau - radius * (A @ u)) < 0
        if crossed.sum() > free_rows / 4:
            free_rows *= 2
        elif crossed.any():
            side[crossed] = 0
        elif radius < 1 and u @ u > 0.9:
            radius = min(1.0, _GROWTH * radius)
        else:
            return radius * u


def _merged(A: Floats, side: Floats) -> tuple[Floats, Floats]:
    """The rows of side 0, then each other side's mean row, and how many rows each stands for."""
    free = A[side == 0]
    members = np.stack([side > 0, side < 0]).astype(float)
    counts = members.sum(axis=1)
    return np.vstack([free, members @ A / np.maximum(counts, 1)[:, None]]), np.append(
        np.ones(len(free)), counts
    )


def _solve(A: Floats, weights: Floats | None, tau: float, solver: str) -> Floats:
    # A v that beats 0 has a positive product with the mean row, so the half-ball around it holds
    # the solution.
    total = A.sum(axis=0) if weights is None else weights @ A
    return (
        hinge_in_cone(A, unit(total), math.pi / 2, tau, weights, solver) if total.any() else total
    )
