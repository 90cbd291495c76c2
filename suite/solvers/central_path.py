"""An interior-point method for dense linear programs."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from suite.arrays import Floats
from suite.solvers.gram import substitute, weighted_gram
from suite.solvers.kernels import kernel


def central_path(
    columns: Floats, gain: Floats, level: float, state: tuple[Floats, Floats, Floats], reach: float
) -> Iterator[float]:
    """Mehrotra's steps to the largest gain·u with u >= 0 and columns @ (u - level) = 0.

    `state` is (b, parts, u), and moves in place. The multipliers b have b @ columns - gain = parts
    in the end. For upper bounds, u goes on with the room below each, and parts with its multiplier.
    A step goes at most `reach` of the way to a bound. Before each it yields the duality gap.
    """
    (b, parts, u), n = state, len(gain)
    excess = b @ columns - gain - parts[:n] + (parts[n:] if len(u) > n else 0)
    while True:
        yield float(parts @ u)
        weights = 1 / (parts / u).reshape(-1, n).sum(axis=0)
        gram = weighted_gram(columns, weights)
        # A ridge at the level of round-off keeps the factor alive when the optimum is not unique.
        gram.ravel()[:: len(gram) + 1] *= 1 + 1e-14
        factor, failed = lapack.dpotrf(gram.T, overwrite_a=True)
        if failed:
            return
        excess *= 1 - _advance(columns, factor.T, weights, excess, state, level, reach)


@kernel(error_model="numpy")
def _step_length(values: Floats, changes: Floats, reach: float) -> float:
    pressure = reach
    for i in range(len(values)):
        if -changes[i] > pressure * values[i]:
            pressure = -changes[i] / values[i]
    return reach / pressure


@kernel(
    "f8(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], UniTuple(f8[::1], 3), f8, f8)",
    error_model="numpy",
)
def _advance(
    columns: Floats,
    factor: Floats,
    weights: Floats,
    excess: Floats,
    state: tuple[Floats, Floats, Floats],
    level: float,
    reach: float,
) -> float:
    """A predictor and its corrector. Returns the length of the multipliers' step."""
    (b, parts, u), n = state, len(weights)
    d_parts, d_u, gap, centre = np.zeros(len(u)), np.zeros(len(u)), np.dot(parts, u), 0.0
    for _ in range(2):
        # First, the change in parts that would bring parts · u to the centre by itself.
        for i in range(len(u)):
            d_parts[i] = (centre - d_parts[i] * d_u[i]) / u[i] - parts[i]
        pull = weights * ((d_parts[:n] - d_parts[n:] if len(u) > n else d_parts) - excess)
        d_b = np.dot(columns, u[:n] - level + pull)
        substitute(factor, d_b)
        change = np.dot(d_b, columns)
        for side, row in enumerate(d_u.reshape(-1, n)):
            for i in range(n):
                row[i] = (1 - 2 * side) * (pull[i] - weights[i] * change[i])
        for i in range(len(u)):
            d_parts[i] -= parts[i] / u[i] * d_u[i]
        dual, primal = _step_length(parts, d_parts, reach), _step_length(u, d_u, reach)
        reached = gap + dual * np.dot(d_parts, u) + primal * np.dot(parts, d_u)
        centre = min((reached + dual * primal * np.dot(d_parts, d_u)) / gap, 1) ** 3 * gap / len(u)
    for values, changes, length in ((b, d_b, dual), (parts, d_parts, dual), (u, d_u, primal)):
        for i in range(len(values)):
            values[i] += length * changes[i]
    return dual
