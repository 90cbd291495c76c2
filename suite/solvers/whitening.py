"""Whitening for learners: full on long tables, and fading to plain scaling on square ones.

With r dimensions and n rows, chance alone shrinks the least variance by (1 - √(r/n))². Full
whitening would blow those directions up, until at r = n the rows are orthogonal and say nothing
about a new point.

Variation that is only round-off is taken out first. Whitening would stretch it to the size of a
feature, and give it weights near 1e15. A new row that is rounded another way, as by float32, would
then be classified by its rounding.
"""

import math

import numpy as np
from scipy import linalg
from scipy.linalg import lapack, svd

from suite.arrays import Array, Floats, lifted

# With this many rows for each dimension, whitening is full.
AMPLE_ROWS = 10
# Added to every variance, in units of their mean, when there are no more rows than dimensions.
_LARGEST_RIDGE = 10.0


def principal_axes(X: Floats) -> tuple[Floats, Floats]:
    """The singular values of X and, as rows, its right singular vectors."""
    n, d = X.shape
    if n >= 2 * d:
        # LAPACK starts from this triangle too, but then spends most of its time on left vectors.
        X = np.triu(lapack.dgeqrf(X, lwork=64 * d)[0][:d])
    try:
        return np.linalg.svd(X, full_matrices=False)[1:]
    except np.linalg.LinAlgError:
        # Divide and conquer can fail where many singular values are near 0. QR iteration copes.
        return svd(X, full_matrices=False, lapack_driver="gesvd")[1:]


def whitener(X: Floats) -> Floats:
    """A matrix W such that X @ W has the identity as second moment, within the span of the rows."""
    # numpy reduces a narrow table many times faster when it is stored by columns.
    X = np.array(X, dtype=float, order="F")
    # Scaling the columns first keeps one huge column from hiding the rank of the others.
    scale = np.maximum(X.max(axis=0), -X.min(axis=0))
    scale[scale == 0] = 1
    X /= scale
    spread, axes = principal_axes(X)
    kept = spread > spread[0] * max(X.shape) * np.finfo(float).eps
    if not kept.any():
        return np.zeros((X.shape[1], 1))
    return axes[kept].T / spread[kept] * math.sqrt(len(X)) / scale[:, None]


def learning_whitener(X: Floats) -> Floats:
    """A matrix W that gives X @ W mean square 1, and makes it as isotropic as its rows warrant.

    >>> X = np.random.default_rng(0).standard_normal((100, 2)) @ [[1, 1], [0, 1e-3]]
    >>> Z = X @ learning_whitener(X)
    >>> np.allclose(Z.T @ Z / 100, np.eye(2))
    True
    """
    W = whitener(X)
    n, rank = len(X), W.shape[1]
    if n >= AMPLE_ROWS * rank or rank == 1:
        return W
    largest = np.abs(X).max(axis=0)
    largest[largest == 0] = 1
    scale = largest * np.sqrt(np.maximum(np.mean((X / largest) ** 2, axis=0), 1 / n))
    spread, axes = principal_axes(X / scale)
    variance = spread[:rank] ** 2 / n
    padded = variance + padding(n, rank) * variance.mean()
    return axes[:rank].T / np.sqrt(padded * np.mean(variance / padded)) / scale[:, None]


def padding(n: int, rank: int) -> float:
    """What `learning_whitener` adds to every variance, in units of their mean."""
    return _LARGEST_RIDGE * (max(AMPLE_ROWS * rank / n - 1, 0) / (AMPLE_ROWS - 1)) ** 2


def is_short(X: Floats) -> bool:
    """Whether the rows are too few for their dimension to be made isotropic."""
    return len(X) < AMPLE_ROWS * X.shape[1] and len(X) < AMPLE_ROWS * whitener(X).shape[1]


def to_unit_rows(A: Floats) -> Floats:
    """In place. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", A, A))
    A /= np.where(lengths > 0, lengths, 1)[:, None]
    return A


# Values that agree to this share of their size are one value, after some arithmetic.
_SAME_VALUE = 1e-12
_LARGEST_EXACT_INTEGER = 2.0**53
_PROBE_ROWS = 16
# A relation between columns is exact if it holds to this share of their size.
_EXACT_RELATION = 16 * np.finfo(float).eps
# Whitening sees round-off for what it is, unless a column lies this many spreads from the origin.
_FAR_FROM_ORIGIN = 4.0


def with_exact_constants(X: Floats) -> Floats:
    """The table with one value in each column that varies only by round-off.

    >>> with_exact_constants(np.array([[0.3, 1e15], [0.1 + 0.2, 1e15 + 1]])).tolist()
    [[0.3, 1000000000000000.0], [0.3, 1000000000000001.0]]
    """
    first, slack = X[0], _SAME_VALUE * np.abs(X[0])
    # A few rows clear most columns, so that a fit does not pay for another pass over the table.
    suspects = np.abs(X[:: len(X) // _PROBE_ROWS + 1] - first).max(axis=0) < slack
    if not suspects.any():
        return X
    values = X[:, suspects]
    spread = np.abs(values - first[suspects]).max(axis=0)
    whole = ((values == values.round()) & (np.abs(values) <= _LARGEST_EXACT_INTEGER)).all(axis=0)
    rounded = np.flatnonzero(suspects)[(spread > 0) & (spread < slack[suspects]) & ~whole]
    if len(rounded):
        X = X.copy()
        X[:, rounded] = first[rounded]
    return X


def centred(X: Floats, centre: Floats) -> Floats:
    """X - centre, in which a column that repeats others, say in other units, does so exactly.

    Round-off is relative to a value's size. Centring takes the size away and leaves the round-off.
    """
    Z = X - centre
    spread = np.abs(Z[:: len(Z) // _PROBE_ROWS + 1]).max(axis=0)
    if (np.abs(centre) <= _FAR_FROM_ORIGIN * spread).all():
        return Z
    varies = Z.any(axis=0)
    if varies.sum() < 2:
        return Z
    size = np.abs(X).max(axis=0)[varies]
    relative = Z[:, varies] / size
    spreads, axes = principal_axes(relative)
    relations = axes[spreads < _EXACT_RELATION * math.sqrt(len(Z))]
    Z[:, varies] -= (relative @ relations.T) @ relations * size
    return Z


def independent_columns(X: Floats, centre: Floats | None) -> Array:
    """Which columns of `lifted(X, centre)` to keep, so that none follows from the others.

    A table with no more rows than columns keeps them all.

    >>> degrees = np.array([47.6, 47.61, 47.63, 47.64, 47.7])
    >>> X = np.column_stack([degrees, np.radians(degrees)])
    >>> len(independent_columns(X, X[0]))
    2
    """
    Z = lifted(X, centre)
    if len(Z) <= Z.shape[1] or not Z.any():
        return np.arange(Z.shape[1])
    size, largest = np.ones(Z.shape[1]), np.abs(X).max(axis=0)
    size[: X.shape[1]] = np.where(largest > 0, largest, 1)
    _, triangle, order = linalg.qr(Z / size, mode="raw", pivoting=True)
    return np.sort(order[np.abs(triangle.diagonal()) > _EXACT_RELATION * math.sqrt(len(Z))])
