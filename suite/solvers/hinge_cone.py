"""Figure 5's program: the least hinge loss over the v with ‖v‖ <= 1 within an angle alpha of w.

Both routes substitute v = t w + sin(alpha) U z, where U spans the complement of w. The constraints
become cos(alpha) ‖z‖ <= t and t² + sin²(alpha) ‖z‖² <= 1, and every number stays near 1 however
small alpha is. Written with cos(alpha) ‖v‖ <= w·v instead, solvers return wrong answers below alpha
= 1e-4.

The fast route is a dense primal-dual interior point method. It minimises q·xi over u = (t, z)
subject to slack = B u + xi - 1 >= 0 (multipliers lam), xi >= 0 (multipliers mu = q - lam) and two
second-order cones, (t, cos z) and (1, t, sin z). Steps are Mehrotra's predictor and corrector with
Nesterov-Todd scaling, and eliminating the slacks leaves one d-by-d system. The loops are spelt out
because numba compiles them several times faster than array expressions.
"""

import math

import numpy as np

from suite.arrays import Floats
from suite.errors import SolverError
from suite.solvers.gram import cholesky, substitute, weighted_gram
from suite.solvers.kernels import kernel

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

    # A Householder reflection swaps w with ± the first axis. Its other columns are U.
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
    cone = [t >= 0, t <= 1]
    if z.size:
        cone = [cosine * cp.norm(z) <= t, cp.norm(cp.hstack([t, sine * z])) <= 1]
    cp.Problem(cp.Minimize(loss), cone).solve(solver=cp.CLARABEL)
    if u.value is None:
        raise SolverError("Clarabel did not solve the hinge program")
    return np.asarray(u.value)


_MAX_STEPS = 80
_jit = kernel(error_model="numpy")


@kernel("f8(f8[::1], f8, f8)")
def support(g: Floats, sine: float, cosine: float) -> float:
    """The largest g·u over the feasible set."""
    across = 0.0
    for j in range(1, len(g)):
        across += g[j] * g[j]
    across = math.sqrt(across)
    if across * cosine <= g[0] * sine * sine:
        return math.hypot(g[0], across / sine)
    return max(0.0, g[0] * cosine + across)


@_jit
def _lorentz(a: Floats, b: Floats) -> float:
    total = a[0] * b[0]
    for j in range(1, len(a)):
        total -= a[j] * b[j]
    return total


@_jit
def _inverse_scaling(s: Floats, y: Floats, out: Floats) -> None:
    """The symmetric matrix V with V s = V⁻¹ y."""
    s_norm, y_norm = math.sqrt(_lorentz(s, s)), math.sqrt(_lorentz(y, y))
    twice = math.sqrt(2 * (1 + np.dot(s, y) / (s_norm * y_norm)))
    size = math.sqrt(y_norm / s_norm)
    head = (s[0] / s_norm + y[0] / y_norm) / twice
    out[0, 0] = size * head
    for i in range(1, len(s)):
        out[0, i] = out[i, 0] = size * (y[i] / y_norm - s[i] / s_norm) / twice
    for i in range(1, len(s)):
        for j in range(1, len(s)):
            out[i, j] = out[0, i] * out[0, j] / (size * (1 + head))
        out[i, i] += size


@_jit
def _centring(point: Floats, ds: Floats, dy: Floats, goal: float, out: Floats) -> None:
    """Solve point ∘ out = goal e - point ∘ point - ds ∘ dy, in the cone's Jordan algebra."""
    out[0] = goal - np.dot(ds, dy)
    for j in range(1, len(point)):
        out[j] = -ds[0] * dy[j] - dy[0] * ds[j]
    out[0] = _lorentz(point, out) / _lorentz(point, point)
    for j in range(1, len(point)):
        out[j] = (out[j] - out[0] * point[j]) / point[0] - point[j]
    out[0] -= point[0]


@_jit
def _cone_pressure(point: Floats, step: Floats) -> float:
    """One over the longest multiple of the step that stays in the cone."""
    a, b, c = _lorentz(point, point), _lorentz(point, step), _lorentz(step, step)
    return (math.sqrt(max(b * b - a * c, 0.0)) - b) / a


@kernel("Tuple((f8[::1], f8))(f8[:, ::1], f8[::1], f8, f8, f8)", error_model="numpy")
def interior_point(
    columns: Floats, q: Floats, sine: float, cosine: float, tolerance: float
) -> tuple[Floats, float]:
    """The best u found, and a certified bound on how far its mean loss is above the least.

    `columns` is Bᵀ, the layout in which a narrow table is quickest to multiply.
    """
    d, n = columns.shape
    # Cone k holds (k, 0, ..., 0) + G u, where G puts gain[k, j] u[j] at place[k, j].
    gain, place = np.ones((2, d)), np.zeros((2, d), dtype=np.int64)
    place[1, 0] = 1
    for j in range(1, d):
        gain[0, j], gain[1, j] = cosine, sine
        place[0, j] = place[1, j] = j + 1
    s, y, point = np.zeros((2, d + 1)), np.zeros((2, d + 1)), np.zeros((2, d + 1))
    ds, dy, pull = np.zeros((2, d + 1)), np.zeros((2, d + 1)), np.zeros((2, d + 1))
    V, M = np.zeros((2, d + 1, d + 1)), np.zeros((2, d + 1, d))
    slack, xi, lam, mu = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    d_slack, d_xi, d_lam = np.zeros(n), np.zeros(n), np.zeros(n)
    D, drive, xi_goal, work = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    per_slack, per_xi, per_lam, per_mu = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    margin, change, cone_rows = np.zeros(n), np.zeros(n), M.reshape(2 * d + 2, d)
    u, best = np.zeros(d), np.zeros(d)

    u[0] = 0.5
    # A small tau makes the margins large. Slacks of 1 would then start far from the central path,
    # and jam.
    start = room = 0.0
    for i in range(n):
        room += q[i] * abs(columns[0, i]) / (2 * n)
    for i in range(n):
        xi[i] = max(0.0, 1 - 0.5 * columns[0, i]) + max(1.0, room)
        slack[i] = 0.5 * columns[0, i] + xi[i] - 1
        lam[i] = q[i] * xi[i] / (xi[i] + slack[i])
        mu[i] = q[i] * slack[i] / (xi[i] + slack[i])
        start += lam[i] * slack[i] / n
    y[0, 0] = y[1, 0] = start * math.sqrt(n)
    s[1, 0] = 1.0
    upper, lower = np.inf, -np.inf

    for _ in range(_MAX_STEPS):
        np.dot(u, columns, margin)
        loss = mass = gap = 0.0
        for i in range(n):
            loss += q[i] * max(0.0, 1 - margin[i])
            mass += lam[i]
            gap += lam[i] * slack[i] + mu[i] * xi[i]
        if not loss + gap < np.inf:
            break
        if loss < upper:
            upper, best = loss, u.copy()
        lower = max(lower, mass - support(np.dot(columns, lam), sine, cosine), 0.0)
        if upper - lower <= tolerance * n:
            break

        # A loop that writes to few arrays is one that the compiler can vectorise.
        for i in range(n):
            D[i] = lam[i] * mu[i] / (slack[i] * mu[i] + xi[i] * lam[i])
        for i in range(n):
            per_slack[i], per_xi[i] = 1 / slack[i], 1 / xi[i]
        for i in range(n):
            per_lam[i], per_mu[i] = 1 / lam[i], 1 / mu[i]
        d_slack[:] = d_xi[:] = d_lam[:] = 0.0
        for k in range(2):
            for j in range(d):
                s[k, place[k, j]] = gain[k, j] * u[j]
            gap += np.dot(s[k], y[k])
            _inverse_scaling(s[k], y[k], V[k])
            np.dot(V[k], s[k], point[k])
            for i in range(d + 1):
                ds[k, i] = dy[k, i] = 0.0
                for j in range(d):
                    M[k, i, j] = V[k, i, place[k, j]] * gain[k, j]
        H = weighted_gram(columns, D) + np.dot(cone_rows.T, cone_rows)
        cholesky(H)

        goal = length = 0.0
        du = u
        for _stage in range(2):  # The predictor aims at 0. The corrector reuses its steps.
            for i in range(n):
                xi_goal[i] = (goal + d_lam[i] * d_xi[i]) * per_mu[i] - xi[i]
            for i in range(n):
                drive[i] = (goal - d_lam[i] * d_slack[i]) * per_lam[i] - slack[i] - xi_goal[i]
            for i in range(n):
                work[i] = lam[i] + D[i] * drive[i]
            du = np.dot(columns, work)
            for k in range(2):
                _centring(point[k], ds[k], dy[k], goal, pull[k])
                push = np.dot(pull[k], M[k])
                for j in range(d):
                    du[j] += gain[k, j] * y[k, place[k, j]] + push[j]
            substitute(H, du)

            np.dot(du, columns, change)
            for i in range(n):
                d_lam[i] = D[i] * (drive[i] - change[i])
            for i in range(n):
                d_xi[i] = xi_goal[i] + xi[i] * d_lam[i] * per_mu[i]
                d_slack[i] = change[i] + d_xi[i]
            for i in range(n):
                work[i] = max(
                    max(-d_lam[i] * per_lam[i], d_lam[i] * per_mu[i]),
                    max(-d_xi[i] * per_xi[i], -d_slack[i] * per_slack[i]),
                )
            pressure = work.max()
            for k in range(2):
                np.dot(M[k], du, ds[k])
                for i in range(d + 1):
                    dy[k, i] = pull[k, i] - ds[k, i]
                pressure = max(
                    pressure, _cone_pressure(point[k], ds[k]), _cone_pressure(point[k], dy[k])
                )
            length = 1 / max(pressure / 0.99, 1.0)
            goal = (1 - length) ** 2 * gap / (2 * n + 2)

        for i in range(n):
            slack[i] += length * d_slack[i]
            xi[i] += length * d_xi[i]
        for i in range(n):
            lam[i] += length * d_lam[i]
            mu[i] -= length * d_lam[i]
        u += length * du
        for k in range(2):
            y[k] += length * np.dot(V[k], dy[k])
    return best, (upper - lower) / n
