"""Figure 5's program: the least hinge loss over the v with ‖v‖ <= 1 within an angle alpha of w.

Both routes substitute v = t w + sin(alpha) U z, where U spans the complement of w. The constraints
become cos(alpha) ‖z‖ <= t and t² + sin²(alpha) ‖z‖² <= 1, and every number stays near 1 however
small alpha is. Written with cos(alpha) ‖v‖ <= w·v instead, solvers return wrong answers below alpha
= 1e-4.
"""

import math

import numpy as np

from suite.arrays import Floats
from suite.errors import SolverError
from suite.solvers.hinge_cone_kernel import interior_point, support

_TARGET_GAP = 1e-8
_ACCEPTED_GAP = 1e-5


def hinge_in_cone(
    A: Floats,
    w: Floats,
    alpha: float,
    tau: float,
    weights: Floats | None = None,
    solver: str = "fast",
) -> Floats:
    """The v that minimises the weighted mean of max(0, 1 - A v / tau). It can be 0.

    Each row of A is a point times its label, w is a unit vector, and 0 < alpha <= pi/2.
    """
    if not 0 < alpha <= math.pi / 2:
        raise ValueError(f"the cone is convex only for 0 < alpha <= pi/2, got {alpha}")
    if weights is None:
        weights = np.ones(len(A))
    else:
        A, weights = A[weights > 0], weights[weights > 0]
    if not len(A):
        return np.zeros_like(w)
    sine, cosine = math.sin(alpha), math.cos(alpha)

    # A Householder reflection swaps w with a multiple of the first axis, and its other columns are
    # U.
    flip = -1.0 if w[0] > 0 else 1.0
    mirror = w.copy()
    mirror[0] -= flip
    mirror *= math.sqrt(2 / (mirror @ mirror))
    scale = np.full(len(w), sine)
    scale[0] = flip
    columns = np.outer(-mirror, A @ mirror)
    columns += A.T
    columns *= (scale / tau)[:, None]
    weights = weights / weights.mean()

    if support(columns @ weights, sine, cosine) <= 0:
        return np.zeros_like(w)
    if solver == "reference":
        u = _reference(columns.T, weights, sine, cosine)
    else:
        u, gap = interior_point(columns, weights, sine, cosine, _TARGET_GAP)
        if not gap <= _ACCEPTED_GAP:
            raise SolverError(f"hinge minimisation stopped at a duality gap of {gap:.1e}")
    v = u * scale
    return v - mirror * (mirror @ v)


def _reference(B: Floats, weights: Floats, sine: float, cosine: float) -> Floats:
    import cvxpy as cp

    u = cp.Variable(B.shape[1])
    t, z = u[0], u[1:]
    loss = weights @ cp.pos(1 - B @ u) / len(B)
    cone = (
        [cosine * cp.norm(z) <= t, cp.norm(cp.hstack([t, sine * z])) <= 1]
        if z.size
        else [t >= 0, t <= 1]
    )
    cp.Problem(cp.Minimize(loss), cone).solve(solver=cp.CLARABEL)
    if u.value is None:
        raise SolverError("Clarabel did not solve the hinge program")
    return np.asarray(u.value)
