"""The Forster transform: a linear map after which the directions of the points are spread evenly.

If r is the dimension, the points scaled to length 1 then have second moment I/r. So whatever the
unit vector w, about 3/(4r) of them or more have |w·x| >= 1/(2√r): a margin, for data that had none.
No such map exists when a subspace of dimension k holds more than k/r of the points. Then the points
of that subspace alone are mapped.
"""

from typing import NamedTuple

import numpy as np

from suite.arrays import Array, Floats, unit
from suite.solvers.gram import weighted_gram
from suite.solvers.whitening import learning_whitener, principal_axes, to_unit_rows

# A point lies in a subspace if the angle between them is below this.
_IN_SUBSPACE = 1e-10
_STEPS_BETWEEN_SEARCHES = 10
_MAX_STEPS = 300


class Forster(NamedTuple):
    """The columns of `span` are an orthonormal basis of the subspace, once x is divided by `scale`.

    A `span` of None stands for the whole space.
    """

    scale: Floats
    span: Floats | None
    matrix: Floats

    def contains(self, X: Floats) -> Array:
        """Which rows are in the subspace. The origin has no direction, and is not."""
        if self.span is None:
            return np.asarray(X.any(axis=1))
        U = to_unit_rows(X / self.scale)
        return X.any(axis=1) & _vanish(U - (U @ self.span) @ self.span.T)

    def apply(self, X: Floats) -> Floats:
        """The mapped rows, at length 1. A row outside the subspace is projected on it first."""
        return to_unit_rows(X @ self.matrix)


def whitening_transform(X: Floats) -> Forster:
    """A stand-in that takes every point, for rows so few that a transform would fit their noise."""
    return Forster(np.ones(X.shape[1]), None, learning_whitener(X))


def forster_transform(X: Floats, tolerance: float = 0.05) -> Forster:
    """A transform of some or all of the rows, of which one at least must not be 0.

    The eigenvalues of r times the second moment end within `tolerance` of 1. Points that float64
    cannot tell from a crowded subspace can prevent that, and then the map of the last step is
    returned.

    >>> X = np.array([[1, 0], [1, 1e-6], [1, -1e-6]])
    >>> Z = forster_transform(X, 1e-6).apply(X)
    >>> np.allclose(Z.T @ Z / 3, np.eye(2) / 2, atol=1e-6)
    True
    """
    # numpy works through a narrow table many times faster when it is stored by columns.
    X = np.asfortranarray(X)
    scale = np.abs(X).max(axis=0)
    scale[scale == 0] = 1
    U = to_unit_rows(X.T.compress(X.any(axis=1), axis=1).T / scale)
    while True:
        spread, axes = principal_axes(U)
        kept = spread > _IN_SUBSPACE * spread[0] / np.sqrt(len(U))
        span = axes[kept].T
        matrix, crowded = _spread_out((span.T @ U.T).T, np.diag(1 / spread[kept]), tolerance)
        if crowded is None:
            whole = kept.sum() == len(scale)
            return Forster(scale, None if whole else span, span @ matrix / scale[:, None])
        U = U[crowded]


def _spread_out(U: Floats, matrix: Floats, tolerance: float) -> tuple[Floats, Array | None]:
    """Whiten and rescale in turn. Returns the map, and the rows of a crowded subspace if any."""
    n, r = U.shape
    for step in range(1, _MAX_STEPS + 1):
        columns = matrix.T @ U.T
        squares = np.einsum("ji,ji->i", columns, columns)
        values, vectors = np.linalg.eigh(weighted_gram(columns, r / n / squares))
        if np.abs(values - 1).max() <= tolerance:
            break
        # The steps shrink a crowded subspace without end, so its points become the shortest.
        searches = step % _STEPS_BETWEEN_SEARCHES == 0
        if searches and (crowded := _crowded_rows(U, squares)) is not None:
            return matrix, crowded
        matrix = matrix @ (vectors / np.sqrt(np.maximum(values, 1e-12)))
        matrix /= np.abs(matrix).max()
    return matrix, None


def _crowded_rows(U: Floats, lengths: Floats) -> Array | None:
    """The rows in the first subspace, spanned by the shortest rows, that holds over its share."""
    n, r = U.shape
    rest, inside = U.copy(), np.zeros(n, dtype=bool)
    for k in range(1, r):
        axis = unit(rest[np.argmin(np.where(inside, np.inf, lengths))])
        rest -= np.outer(rest @ axis, axis)
        inside = _vanish(rest)
        if k * n < r * inside.sum() < r * n:
            return inside
    return None


def _vanish(rest: Floats) -> Array:
    """Which unit rows lie in a subspace, given what is left of them outside it."""
    return np.einsum("ij,ij->i", rest, rest) <= _IN_SUBSPACE**2
