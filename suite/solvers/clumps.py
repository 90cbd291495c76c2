"""A search on the count of errors, for the local minima in which a smoothed count sticks.

They arise where the points come in clumps and some clumps lie very near the best boundary: every
loss of some width then prefers to give up one clump for a wide margin on the others.
"""

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from suite.arrays import Array, Floats, unit
from suite.errors import SolverError
from suite.solvers.kernels import kernel
from suite.solvers.separation import least_violation, separate

# In more dimensions a random line finds nothing, and the test of separability outweighs the rest of
# a fit.
_MOST_COLUMNS = 200
# Clumps are looked for among so many rows, at the angle within which this share of evenly spread
# pairs lie.
_PAIRED_ROWS = 128
_CLOSE_PAIRS = 0.005
_SEARCHED_ROWS = 2000
_LINES = 8
# A round of lines for so many rows of the sample keeps the search a fixed share of a fit's time.
_ROWS_PER_ROUND = 400
_MOST_ROUNDS = 40


def fewer_errors(A: Floats, w: Floats) -> Floats:
    """A normal with `clearly_fewer` rows a·w <= 0 than w has, or else w. Rows have length 1 or 0.

    It is slow, so ask `worth_searching` first.

    >>> A = np.repeat([[0.28, 0.96], [0.28, -0.96], [1.0, 0.0]], 20, axis=0)
    >>> bool((A @ fewer_errors(A, np.array([0.6, 0.8])) > 0).all())
    True
    """
    n, d = A.shape
    wrong = A @ w <= 0
    if np.count_nonzero(wrong) <= 2 * (d + 1):
        return w
    A, rng = np.ascontiguousarray(A), np.random.default_rng(0)
    B, votes = _net_rows(A, rng)
    if not len(B):
        return w
    v = None
    with contextlib.suppress(SolverError):
        v = separate(B)
    if v is None:
        if len(B) > _SEARCHED_ROWS:
            rows = rng.choice(len(B), _SEARCHED_ROWS, replace=False, p=votes / votes.sum())
            B, votes = B[rows], votes[rows]
        v = min([w, *majority_normals(A, rng)], key=lambda one: np.count_nonzero(A @ one <= 0))
        for _ in range(min(n // _ROWS_PER_ROUND + 1, _MOST_ROUNDS)):
            v = best_on_lines(B, votes, v, _directions(B, v, rng))
    return v if clearly_fewer(A @ v <= 0, wrong, d) else w


def clearly_fewer(wrong: Array, than: Array, d: int) -> bool:
    """A sign test on the rows where the two differ, which allows for a choice among halfspaces.

    So it does not chase noise, as the least count of errors would.
    """
    return int(than.sum() - wrong.sum()) > math.sqrt(2 * (d + 1) * np.count_nonzero(wrong != than))


def probe_rows(n: int) -> Array:
    """Which of n rows `worth_searching` is asked about."""
    return np.arange(count := min(n, _PAIRED_ROWS)) * n // count


def worth_searching(rows: Floats) -> bool:
    """Whether twice as many pairs of rows are nearly parallel as of evenly spread ones."""
    n, d = rows.shape
    if not 1 < d <= _MOST_COLUMNS:
        return d == 1
    # The squared sine between two random directions has a beta distribution.
    cosine = math.sqrt(1 - special.betaincinv((d - 1) / 2, 0.5, _CLOSE_PAIRS))
    close = np.abs(rows @ rows.T) > cosine
    return bool(np.count_nonzero(close) - close.trace() > 2 * _CLOSE_PAIRS * n**2)


def _net_rows(A: Floats, rng: np.random.Generator) -> tuple[Floats, Array]:
    """Each distinct row once, with its count less that of its negative: itself, mislabelled."""
    # BLAS could round two equal rows differently.
    keys = np.einsum("ij,j->i", A, rng.standard_normal(A.shape[1]))
    _, first, group = np.unique(np.abs(keys), return_index=True, return_inverse=True)
    votes = np.bincount(group, np.sign(keys))
    first, votes = first[votes != 0], votes[votes != 0]
    return A[first] * np.sign(votes * keys[first])[:, None], np.abs(votes)


def best_on_lines(
    A: Floats, votes: Floats, w: Floats, directions: Floats, reach: float = math.pi / 2
) -> Floats:
    """Of all w + t u, for each row u of `directions`, the unit vector of fewest voted errors.

    |t| is at most the tangent of `reach`.
    """
    margins, changes = A @ w, directions @ A.T
    # Row i changes sides at tan(angle) = t, and is right from there on if its margin is rising.
    level = changes == 0
    rising = (changes > 0) | (level & (margins > 0))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossings = -margins / changes
    crossings[level] = -np.inf
    line, angle = best_arc(crossings, crossings.argsort(axis=1), rising, votes.astype(float), reach)
    v = math.cos(angle) * w + math.sin(angle) * directions[line]
    return unit(v) if v.any() else w


def _directions(A: Floats, w: Floats, rng: np.random.Generator) -> Floats:
    """Directions that mend one error, or are random, and barely move the nearest right rows."""
    margins = A @ w
    distances = np.abs(margins)
    held = A / (distances + distances[rng.integers(len(A))] / 10 + 1e-9)[:, None]
    held[margins <= 0] *= rng.choice([0.1, 1.0])
    metric = held.T @ held
    metric += np.eye(len(w)) * (1e-12 * np.trace(metric))
    pushes = rng.standard_normal((_LINES, len(A))) @ held
    if len(mistakes := np.flatnonzero(margins <= 0)):
        pushes[::2] = A[rng.choice(mistakes, len(pushes[::2]))]
    directions = np.linalg.solve(metric, pushes.T).T
    return directions / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-300)


_NARROWEST_ARC = 1e-12


@kernel(
    "Tuple((i8, f8))(f8[:, ::1], i8[:, ::1], b1[:, ::1], f8[::1], f8)",
    error_model="numpy",
)
def best_arc(
    crossings: Floats, order: Array, rising: Array, votes: Floats, reach: float
) -> tuple[int, float]:
    """The line with the arc of fewest voted errors, and the angle at the middle of that arc."""
    lines, n = crossings.shape
    least, best_line, best_angle = np.inf, 0, 0.0
    for line in range(lines):
        errors, start = 0.0, -np.inf
        for i in range(n):
            errors += votes[i] * rising[line, i]
        for place in range(n + 1):
            end = crossings[line, order[line, place]] if place < n else np.inf
            if errors < least:
                low = min(max(math.atan(start), -reach), reach)
                high = min(max(math.atan(end), -reach), reach)
                if high - low > _NARROWEST_ARC:
                    least, best_line, best_angle = errors, line, (low + high) / 2
            if place < n:
                row = order[line, place]
                errors += votes[row] * (1 - 2 * rising[line, row])
            start = end
    return best_line, best_angle


# Few cells mix the two labels, and many leave each too few votes. So several numbers are tried.
_CELLS = (8, 16, 32, 64, 128)
_VOTING_ROWS = 20_000
# A cell counts if its majority is so many standard errors from a tie.
_CLEAR = 2.0


def majority_normals(A: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """A unit normal for each way of dividing the rows, which have length 1 or 0, into cells.

    A row is a point times its label, so a row and its negative vote against each other. Under
    bounded noise a clump's majority is its true label, so the vote removes the noise that a convex
    loss cannot bear, and what is left is a linear program.
    """
    if len(A) > _VOTING_ROWS:
        A = A[rng.choice(len(A), _VOTING_ROWS, replace=False)]
    A = np.asfortranarray(A[A.any(axis=1)])
    for cell, sides in _divisions(A, rng):
        votes = np.bincount(cell, sides)
        clear = np.abs(votes) > _CLEAR * np.sqrt(np.bincount(cell))
        sums: Floats = np.column_stack([np.bincount(cell, sides * column) for column in A.T])
        if clear.any() and (normal := _agreeing(sums[clear] * np.sign(votes[clear, None]))).any():
            yield unit(normal)


def _divisions(A: Floats, rng: np.random.Generator) -> Iterator[tuple[Array, Floats]]:
    """Each row's nearest centre, and whether it points with it. Centres come as in k-means++."""
    cell, cosine = np.zeros(len(A), dtype=int), np.zeros(len(A))
    nearness, distance = np.zeros(len(A)), np.ones(len(A))
    for count in range(1, _CELLS[-1] + 1):
        ends = distance.cumsum()
        if ends[-1] < 1e-9:
            yield cell, np.sign(cosine)
            return
        # This is `rng.choice` with probabilities, without the checks that take most of its time.
        to_centre = A @ A[ends.searchsorted(rng.random() * ends[-1], side="right")]
        nearer = np.flatnonzero(np.abs(to_centre) > nearness)
        cell[nearer], cosine[nearer] = count - 1, to_centre[nearer]
        nearness[nearer] = np.abs(cosine[nearer])
        distance[nearer] = np.maximum(1 - cosine[nearer] ** 2, 0)
        if count in _CELLS:
            yield cell, np.sign(cosine)


def _agreeing(means: Floats) -> Floats:
    """A normal that has these rows on its positive side, or else comes nearest to that."""
    means = means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-300)
    with contextlib.suppress(SolverError):
        normal = separate(means)
        return least_violation(means) if normal is None else normal
    return np.zeros(means.shape[1])
