"""Exact 0-1 minimisation by an angular sweep, in time about n^(d-1) log n.

Rows are unit vectors with whole-number votes, and the gain of w is the sum of vote · sign(w·x). In
the plane, sorting the rows by angle gives every gain. Above it, the best cell of the arrangement
has a wall w·x = 0: each row is tried as that wall, the problem is solved inside it, and w is then
moved off it. Nothing assumes general position.
"""

import math

import numpy as np

from suite.arrays import Array, Floats, unit
from suite.errors import SolverError

# Directions that differ by less than this angle count as one.
_SAME = 1e-11
_BATCH_NUMBERS = 2**16
# What one call of numpy's costs, in rows sorted.
_OVERHEAD = 3000


def sweep_size(n: int, d: int) -> int:
    """The work of a sweep, in rows sorted."""
    return n if d < 3 else math.comb(n, d - 2) * n + math.comb(n, d - 3) * _OVERHEAD


def sweep(U: Floats, votes: Array) -> Floats:
    """A w of the largest gain among those that are orthogonal to no row.

    The rows must span the space.
    """
    gain, w = _best(U, votes, 0)
    if votes @ np.sign(U @ w) != gain:
        raise SolverError("the best range of directions is too thin for float64")
    return w


def _best(U: Floats, votes: Array, first_wall: int) -> tuple[float, Floats]:
    """The gain, and w.

    Rows of 0 have no vote. A cell is found from its earliest wall, so walls go in order.
    """
    d = U.shape[1]
    if d == 1:
        gain = votes @ U[:, 0]
        return float(abs(gain)), np.array([math.copysign(1, gain)])
    if d == 2:
        gains, normals = _in_planes(U[None, :, 0], U[None, :, 1], votes[None, :])
        return gains[0], normals[0]
    walls = first_wall + np.flatnonzero(votes[first_wall:])
    if d == 3 and len(walls):
        batches = np.array_split(walls, min(len(walls), len(walls) * len(U) // _BATCH_NUMBERS + 1))
        walls = walls[
            [np.argmax(np.concatenate([_gains_on_walls(U, votes, batch) for batch in batches]))]
        ]
    found = (_best_on_wall(U, votes, int(wall)) for wall in walls)
    return max(found, key=lambda one: one[0], default=(-math.inf, np.ones(d)))


def _best_on_wall(U: Floats, votes: Array, wall: int) -> tuple[float, Floats]:
    basis = _complements(U[[wall]])[0]
    inside, along = U @ basis.T, U @ U[wall]
    lengths = np.linalg.norm(inside, axis=1)
    apart = lengths > _SAME
    gain, v = _best(inside / np.where(apart, lengths, np.inf)[:, None], votes * apart, wall + 1)
    # The rows parallel to the wall's own go whichever way w leaves it. The step is too short to
    # move any other.
    parallel = votes[~apart] @ np.sign(along[~apart])
    moving = apart & (votes != 0)
    step = (
        np.min(np.abs(inside[moving] @ v) / np.maximum(np.abs(along[moving]), _SAME), initial=1.0)
        / 2
    )
    return gain + abs(parallel), unit(v @ basis + math.copysign(step, parallel) * U[wall])


def _gains_on_walls(U: Floats, votes: Array, walls: Array) -> Floats:
    """The gains that `_best_on_wall` would find in three dimensions, for many walls at once."""
    first, second = _complements(U[walls]).transpose(1, 0, 2) @ U.T
    apart = first**2 + second**2 > _SAME**2
    parallel = (np.sign(U[walls] @ U.T) * ~apart) @ votes
    return _in_planes(first, second, votes * apart)[0] + np.abs(parallel)


def _in_planes(first: Floats, second: Floats, votes: Array) -> tuple[Floats, Floats]:
    """The gain and w for each of several plane problems.

    Of equal cells the widest wins, and w is its middle.
    """
    angles = np.arctan2(second, first)
    # A row in the lower half-plane is the opposite row with the opposite vote.
    lower = angles < 0
    angles += math.pi * lower
    order = np.argsort(angles, axis=1)
    angles = np.take_along_axis(angles, order, axis=1)
    passed = np.cumsum(np.take_along_axis(np.where(lower, -votes, votes), order, axis=1), axis=1)
    gains = passed[:, -1:] - 2 * passed
    widths = np.diff(angles, axis=1, append=angles[:, :1] + math.pi)
    best = (
        np.arange(len(angles)),
        np.argmax((np.abs(gains) + widths / 4) * (widths > _SAME), axis=1),
    )
    middle = angles[best] + widths[best] / 2 + math.pi * (gains[best] < 0)
    return np.abs(gains[best]), np.column_stack([-np.sin(middle), np.cos(middle)])


def _complements(U: Floats) -> Floats:
    """For each unit row, an orthonormal basis of its complement, from a Householder matrix."""
    mirror = U.copy()
    mirror[:, 0] += np.where(U[:, 0] < 0, -1, 1)
    return np.eye(U.shape[1])[1:] - mirror[:, 1:, None] * mirror[:, None, :] / np.abs(
        mirror[:, :1, None]
    )
