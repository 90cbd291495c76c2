"""A dense primal-dual interior point method for `hinge_cone`, compiled.

It minimises q·xi over u = (t, z) subject to slack = B u + xi - 1 >= 0 (multipliers lam), xi >= 0
(multipliers mu = q - lam) and two second-order cones, (t, cos z) and (1, t, sin z). Steps are
Mehrotra's predictor and corrector with Nesterov-Todd scaling, and eliminating the slacks leaves one
d-by-d system. The loops are spelt out because numba compiles them several times faster than array
expressions.
"""

import math

import numpy as np
from numba import njit

from suite.arrays import Floats

_MAX_STEPS = 80
_jit = njit(cache=True, error_model="numpy")


@njit("f8(f8[::1], f8, f8)", cache=True)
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


@_jit
def _factor(H: Floats) -> None:
    """Cholesky in place.

    A pivot lost to round-off is set very large, which freezes that direction.
    """
    for i in range(len(H)):
        for j in range(i + 1):
            value = H[i, j]
            for k in range(j):
                value -= H[i, k] * H[j, k]
            if j < i:
                H[i, j] = value / H[j, j]
            else:
                H[i, i] = math.sqrt(value) if value > 1e-15 * H[i, i] else 1e64


@_jit
def _substitute(L: Floats, x: Floats) -> None:
    for i in range(len(x)):
        for k in range(i):
            x[i] -= L[i, k] * x[k]
        x[i] /= L[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] /= L[i, i]
        for k in range(i):
            x[k] -= L[i, k] * x[i]


@njit("Tuple((f8[::1], f8))(f8[:, ::1], f8[::1], f8, f8, f8)", cache=True, error_model="numpy")
def interior_point(
    B: Floats, q: Floats, sine: float, cosine: float, tolerance: float
) -> tuple[Floats, float]:
    """The best u found, and a certified bound on how far its mean loss is above the least."""
    n, d = B.shape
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
    scaled = np.zeros((n + 2 * d + 2, d))
    u, best = np.zeros(d), np.zeros(d)

    u[0] = 0.5
    # A small tau makes the margins large. Slacks of 1 would then start far from the central path,
    # and jam.
    start = room = 0.0
    for i in range(n):
        room += q[i] * abs(B[i, 0]) / (2 * n)
    for i in range(n):
        xi[i] = max(0.0, 1 - 0.5 * B[i, 0]) + max(1.0, room)
        slack[i] = 0.5 * B[i, 0] + xi[i] - 1
        lam[i] = q[i] * xi[i] / (xi[i] + slack[i])
        mu[i] = q[i] * slack[i] / (xi[i] + slack[i])
        start += lam[i] * slack[i] / n
    y[0, 0] = y[1, 0] = start * math.sqrt(n)
    s[1, 0] = 1.0
    upper, lower = np.inf, -np.inf

    for _ in range(_MAX_STEPS):
        margin = np.dot(B, u)
        loss = mass = gap = 0.0
        for i in range(n):
            loss += q[i] * max(0.0, 1 - margin[i])
            mass += lam[i]
            gap += lam[i] * slack[i] + mu[i] * xi[i]
        if not loss + gap < np.inf:
            break
        if loss < upper:
            upper, best = loss, u.copy()
        lower = max(lower, mass - support(np.dot(lam, B), sine, cosine), 0.0)
        if upper - lower <= tolerance * n:
            break

        for i in range(n):
            D[i] = lam[i] * mu[i] / (slack[i] * mu[i] + xi[i] * lam[i])
            root = math.sqrt(D[i])
            for j in range(d):
                scaled[i, j] = root * B[i, j]
            d_slack[i] = d_xi[i] = d_lam[i] = 0.0
        for k in range(2):
            for j in range(d):
                s[k, place[k, j]] = gain[k, j] * u[j]
            gap += np.dot(s[k], y[k])
            _inverse_scaling(s[k], y[k], V[k])
            for i in range(d + 1):
                point[k, i] = np.dot(V[k, i], s[k])
                ds[k, i] = dy[k, i] = 0.0
                for j in range(d):
                    M[k, i, j] = scaled[n + k * (d + 1) + i, j] = V[k, i, place[k, j]] * gain[k, j]
        H = np.dot(scaled.T, scaled)
        _factor(H)

        goal = length = 0.0
        du = u
        for _stage in range(2):  # The predictor aims at 0. The corrector reuses its steps.
            for i in range(n):
                xi_goal[i] = (goal + d_lam[i] * d_xi[i]) / mu[i] - xi[i]
                drive[i] = (goal - d_lam[i] * d_slack[i]) / lam[i] - slack[i] - xi_goal[i]
                work[i] = lam[i] + D[i] * drive[i]
            du = np.dot(work, B)
            for k in range(2):
                _centring(point[k], ds[k], dy[k], goal, pull[k])
                push = np.dot(pull[k], M[k])
                for j in range(d):
                    du[j] += gain[k, j] * y[k, place[k, j]] + push[j]
            _substitute(H, du)

            change = np.dot(B, du)
            pressure = 0.0
            for i in range(n):
                d_lam[i] = D[i] * (drive[i] - change[i])
                d_xi[i] = xi_goal[i] + xi[i] * d_lam[i] / mu[i]
                d_slack[i] = change[i] + d_xi[i]
                work[i] = max(
                    -d_lam[i] / lam[i], d_lam[i] / mu[i], -d_xi[i] / xi[i], -d_slack[i] / slack[i]
                )
            for i in range(n):
                pressure = max(pressure, work[i])
            for k in range(2):
                for i in range(d + 1):
                    ds[k, i] = np.dot(M[k, i], du)
                    dy[k, i] = pull[k, i] - ds[k, i]
                pressure = max(
                    pressure, _cone_pressure(point[k], ds[k]), _cone_pressure(point[k], dy[k])
                )
            length = 1 / max(pressure / 0.99, 1.0)
            goal = (1 - length) ** 2 * gap / (2 * n + 2)

        for i in range(n):
            slack[i] += length * d_slack[i]
            xi[i] += length * d_xi[i]
            lam[i] += length * d_lam[i]
            mu[i] -= length * d_lam[i]
        for j in range(d):
            u[j] += length * du[j]
        for k in range(2):
            for i in range(d + 1):
                y[k, i] += length * np.dot(V[k, i], dy[k])
    return best, (upper - lower) / n
