"""The halfspace through the origin with the fewest errors, by whichever exact method applies."""

import math

import highspy
import numpy as np
from scipy.optimize import nnls

from suite.arrays import Array, Floats, Signs, unit
from suite.errors import SolverError, TooLargeError
from suite.solvers.highs import new_model, own_scheduler
from suite.solvers.separation import least_violation, separate
from suite.solvers.whitening import is_short, learning_whitener, whitener

MAX_SWEEP = 5 * 10**8
MAX_PROGRAM_ROWS = 500
MAX_PROGRAM = 10**5
_SHORT_SWEEP = 10**6


def fewest_errors(X: Floats, y: Signs, solver: str = "fast", short: bool = False) -> Floats:
    """A w of least errors, among those that leave no point but the origin on the boundary.

    "sweep" and "reference" (the integer program) name a method. "fast" takes the first that
    applies: the majority at each point, if a halfspace can give that, with the largest margin; the
    sweep; the integer program. With `short`, long searches are refused too.

    >>> X, y = np.array([[1.0], [2.0], [3.0]]), np.array([-1, 1, -1], dtype=np.int8)
    >>> np.sign(X @ fewest_errors(X, y))
    array([-1., -1., -1.])
    """
    points, votes = _tally(X, y)
    if not votes.any():
        return _off_boundary(np.zeros(X.shape[1]), points, votes)
    A, costs = (points.T * np.sign(votes)).compress(votes != 0, axis=1).T, np.abs(votes[votes != 0])
    if solver == "fast" and A.shape[1] > 2 and is_short(A):
        W = learning_whitener(A)
        v = separate(A @ W)
        if v is not None and (A @ (W @ v)).min() > 0:
            return _off_boundary(W @ v, points, votes)
    W = whitener(A)
    A = A @ W
    if solver == "fast" and len(A) == A.shape[1]:
        return _off_boundary(W @ A.sum(axis=0), points, votes)
    A /= np.sqrt(np.einsum("ij,ij->i", A, A))[:, None]
    v = _search(A, costs, solver, short)
    w = _off_boundary(W @ v, points, votes)
    if not np.array_equal((points @ w * votes)[votes != 0] > 0, A @ v > 0):
        raise SolverError(
            "the best halfspace passes too near a point for float64 at the data's scale"
        )
    return w


def _search(A: Floats, costs: Array, solver: str, short: bool) -> Floats:
    n, d = A.shape
    if solver == "fast" and d > 2 and (v := separate(A)) is not None:
        return v
    size, limit = sweep_size(n, d), max(_SHORT_SWEEP, n) if short else MAX_SWEEP
    if solver != "reference" and size <= limit:
        v = sweep(A, costs)
        # Above the plane the sweep ends next to a wall. The same rows can be kept with more room.
        roomier = separate(A[A @ v > 0]) if d > 2 else None
        return v if roomier is None else roomier
    reasons = []
    if solver != "reference":
        reasons.append(f"a sweep takes {_rounded(size)} steps (limit {_rounded(limit)})")
    if solver != "sweep" and not short:
        if n > MAX_PROGRAM_ROWS:
            reasons.append(f"the integer program takes at most {MAX_PROGRAM_ROWS} points")
        elif (size := _program_size(A)) > MAX_PROGRAM:
            reasons.append(
                f"the integer program faces {_rounded(size)} vertices (limit {MAX_PROGRAM:,})"
            )
        else:
            return integer_program(A, costs)
    raise TooLargeError(
        f"an exact search over {n:,} distinct points in {d:,} dimensions is too large: "
        f"{', and '.join(reasons)}"
    )


def _program_size(A: Floats) -> int:
    """Roughly how many vertices err no more than a quick guess, and so must be ruled out."""
    errors, kept = len(A), A
    # The guess minimises the hinge loss, and drops the worst quarter of its mistakes until it has
    # none.
    while len(kept):
        v = least_violation(kept)
        errors = min(errors, int(np.count_nonzero(A @ v <= 0)))
        if not (wrong := np.count_nonzero(kept @ v <= 0)):
            break
        kept = kept[np.argsort(kept @ v)[math.ceil(wrong / 4) :]]
    return math.comb(errors + A.shape[1], errors)


def _rounded(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"about 10^{round(count.bit_length() * 0.30103)}"


def _tally(X: Floats, y: Signs) -> tuple[Floats, Array]:
    """The distinct points other than the origin, and the sum of the labels at each."""
    # Sorting by one projection brings equal rows together many times faster than a whole sort.
    order = np.argsort(np.einsum("ij,j->i", X, _generic(X.shape[1])))
    X = X.take(order, axis=0)
    changes = (X[1:] != X[:-1]) @ np.ones(X.shape[1], dtype=bool)
    starts = np.flatnonzero(np.concatenate([[True], changes]))
    points, votes = X.take(starts, axis=0), np.add.reduceat(y[order].astype(np.int64), starts)
    away = np.abs(points) @ np.ones(X.shape[1]) > 0
    # numpy reduces a narrow table many times faster when it is stored by columns.
    return np.asfortranarray(points.compress(away, axis=0)), votes[away]


def _off_boundary(w: Floats, points: Floats, votes: Array) -> Floats:
    """Tilt w too little to move a point that has a majority, so that ties get a side."""
    scale = np.abs(points).max(axis=0, initial=0)
    tilt = _generic(len(w)) / np.where(scale > 0, scale, 1)
    decided = points.compress(votes != 0, axis=0)
    room = np.abs(decided @ w) / (np.abs(decided) @ np.abs(tilt))
    return w + tilt * (room.min() / 1000 if len(room) else 1)


def _generic(d: int) -> Floats:
    """A fixed vector with no simple relation among its entries."""
    return np.sqrt(np.arange(d) + np.pi)


# Directions that differ by less than this angle count as one.
_SAME = 1e-11
_BATCH_NUMBERS = 2**16
# What one call of numpy's costs, in rows sorted.
_OVERHEAD = 3000


def sweep_size(n: int, d: int) -> int:
    """The work of a sweep, in rows sorted."""
    return n if d < 3 else math.comb(n, d - 2) * n + math.comb(n, d - 3) * _OVERHEAD


def sweep(U: Floats, votes: Array) -> Floats:
    """A w of the largest gain that is orthogonal to no row, in time about n^(d-1) log n.

    Rows are unit vectors with whole-number votes, and the gain of w is the sum of vote · sign(w·x).
    In the plane, sorting the rows by angle gives every gain. Above it, the best cell of the
    arrangement has a wall w·x = 0: each row is tried as that wall, the problem is solved inside it,
    and w is then moved off it. Nothing assumes general position.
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
        gains = np.concatenate([_gains_on_walls(U, votes, batch) for batch in batches])
        walls = walls[[gains.argmax()]]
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
    room = np.abs(inside[moving] @ v) / np.maximum(np.abs(along[moving]), _SAME)
    step = room.min(initial=1.0) / 2
    return gain + abs(parallel), unit(v @ basis + math.copysign(step, parallel) * U[wall])


def _gains_on_walls(U: Floats, votes: Array, walls: Array) -> Floats:
    """The gains that `_best_on_wall` would find in three dimensions, for many walls at once."""
    first, second = _complements(U[walls]).transpose(1, 0, 2) @ U.T
    apart = first**2 + second**2 > _SAME**2
    parallel = (np.sign(U[walls] @ U.T) * ~apart) @ votes
    return _in_planes(first, second, votes * apart)[0] + np.abs(parallel)


def _in_planes(first: Floats, second: Floats, votes: Array) -> tuple[Floats, Floats]:
    """The gain and w of several plane problems. Of equal cells, w is the middle of the widest."""
    angles = np.arctan2(second, first)
    # A row in the lower half-plane is the opposite row with the opposite vote.
    lower = angles < 0
    angles += math.pi * lower
    order = np.argsort(angles, axis=1)
    angles = np.take_along_axis(angles, order, axis=1)
    passed = np.cumsum(np.take_along_axis(np.where(lower, -votes, votes), order, axis=1), axis=1)
    gains = passed[:, -1:] - 2 * passed
    widths = np.diff(angles, axis=1, append=angles[:, :1] + math.pi)
    merit = (np.abs(gains) + widths / 4) * (widths > _SAME)
    best = np.arange(len(angles)), merit.argmax(axis=1)
    middle = angles[best] + widths[best] / 2 + math.pi * (gains[best] < 0)
    return np.abs(gains[best]), np.column_stack([-np.sin(middle), np.cos(middle)])


def _complements(U: Floats) -> Floats:
    """For each unit row, an orthonormal basis of its complement, from a Householder matrix."""
    mirror = U.copy()
    mirror[:, 0] += np.where(U[:, 0] < 0, -1, 1)
    outer = mirror[:, 1:, None] * mirror[:, None, :]
    return np.eye(U.shape[1])[1:] - outer / np.abs(mirror[:, :1, None])


MAX_NODES = 20_000
# What a fresh start of the solver costs, in nodes.
_NODES_FOR_A_START = 100


def integer_program(A: Floats, costs: Array) -> Floats:
    """A w with the least total cost of the unit rows that lack A w > 0. It suits few errors.

    The usual program asks for a margin, and then reports a wrong optimum whenever the margin is too
    large for the data or too small for the solver. This one asks for none. It counts a row on the
    boundary as right, so its optimum is a lower bound, and it keeps w from 0 by putting it on a
    face of the cube. The rows that it keeps are then separated exactly. If they cannot be, a
    constraint that drops one of those at fault is added.
    """
    n, d = A.shape
    # With the mean row as an axis, good vectors share one face of the cube and the others are soon
    # ruled out.
    axes = np.linalg.qr(np.column_stack([costs @ A, np.eye(d)]))[0]
    highs = new_model(mip_rel_gap=0.0)
    w, dropped = highs.addVariables(d, lb=-1, ub=1), highs.addBinaries(n)
    top, bottom = highs.addBinaries(d), highs.addBinaries(d)
    highs.addConstrs(w >= 2 * top - 1)
    highs.addConstrs(w <= 1 - 2 * bottom)
    highs.addConstr(top.sum() + bottom.sum() == 1)
    # HiGHS refuses entries below 1e-9. The rows are loosened by more than rounding them can cost.
    for row, drop in zip((A @ axes).round(8), dropped, strict=True):
        highs.addConstr((row * w).sum() + float(np.abs(row).sum()) * drop >= -1e-8 * d)

    nodes = 0
    while nodes < MAX_NODES:
        highs.setOptionValue("mip_max_nodes", MAX_NODES - nodes)
        with own_scheduler():
            highs.minimize((costs.astype(float) * dropped).sum())
        nodes += highs.getInfo().mip_node_count + _NODES_FOR_A_START
        if (status := highs.getModelStatus()) == highspy.HighsModelStatus.kSolutionLimit:
            break
        if status != highspy.HighsModelStatus.kOptimal:
            raise SolverError(
                f"HiGHS did not solve the integer program: {highs.modelStatusToString(status)}"
            )
        kept = np.flatnonzero(highs.vals(dropped) < 0.5)
        if (v := separate(A[kept])) is not None:
            return v
        for conflict in _conflicts(A, kept):
            highs.addConstr(highs.qsum(dropped[int(row)] for row in conflict) >= 1)
    raise TooLargeError(
        f"the integer program for {n:,} distinct points in {d:,} dimensions passed its limit of "
        f"{MAX_NODES:,} nodes"
    )


def _conflicts(A: Floats, rows: Array) -> list[Array]:
    """Small sets of these rows, which cannot be separated, that cannot be separated either."""
    found = []
    goal = np.eye(A.shape[1] + 1)[-1]
    while len(rows):
        weights = nnls(np.vstack([A[rows].T, np.ones(len(rows))]), goal, maxiter=50 * len(rows))[0]
        conflict = rows[weights > 1e-12]
        if separate(A[conflict]) is not None:
            break
        found.append(conflict)
        rows = np.delete(rows, np.argmax(weights))
    return found or [rows]
