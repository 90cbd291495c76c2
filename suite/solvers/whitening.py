"""Whitening for learners: full on long tables, and fading to plain scaling on square ones.

With r dimensions and n rows, chance alone shrinks the least variance by (1 - √(r/n))². Full
whitening would blow those directions up, until at r = n the rows are orthogonal and say nothing
about a new point.
"""

import numpy as np

from suite.arrays import Floats, whitener

# With this many rows for each dimension, whitening is full.
AMPLE_ROWS = 10
# Added to every variance, in units of their mean, when there are no more rows than dimensions.
_LARGEST_RIDGE = 10.0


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
    _, spread, axes = np.linalg.svd(X / scale, full_matrices=False)
    variance = spread[:rank] ** 2 / n
    shortage = (AMPLE_ROWS * rank / n - 1) / (AMPLE_ROWS - 1)
    padded = variance + _LARGEST_RIDGE * shortage**2 * variance.mean()
    return axes[:rank].T / np.sqrt(padded * np.mean(variance / padded)) / scale[:, None]


def is_short(X: Floats) -> bool:
    """Whether the rows are too few for their dimension to be made isotropic."""
    return len(X) < AMPLE_ROWS * X.shape[1] and len(X) < AMPLE_ROWS * whitener(X).shape[1]
