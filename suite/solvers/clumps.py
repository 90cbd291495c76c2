"""Halfspaces that agree with the majority of each clump of rows.

Under bounded noise a clump's majority is its true label, so the vote removes the noise that a
convex loss cannot bear, and what is left is a linear program.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from suite.arrays import Array, Floats, unit
from suite.errors import SolverError
from suite.solvers import separation

# Few cells mix the two labels, and many leave each too few votes. So several numbers are tried.
_CELLS = (8, 16, 32, 64, 128)
_VOTING_ROWS = 20_000
# A cell counts if its majority is so many standard errors from a tie.
_CLEAR = 2.0


def majority_normals(A: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """A unit normal for each way of dividing the rows, which have length 1 or 0, into cells.

    A row is a point times its label, so a row and its negative vote against each other.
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
        normal = separation.separate(means, separation.max_margin)
        return separation.least_violation(means) if normal is None else normal
    return np.zeros(means.shape[1])
