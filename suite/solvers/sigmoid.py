"""Local minimisers of a sigmoid loss over unit vectors, as its width is halved again and again."""

import numpy as np

from suite.arrays import Array, Floats
from suite.solvers.sigmoid_kernel import descend

# The last width is then 2e-10 of the first.
_MOST_STAGES = 33
_CHUNK_ROWS = 2**11


def sigmoid_path(A: Floats, start: Floats, width: float, weights: Floats) -> Floats:
    """One unit vector for each stage, each found from the one before.

    No row of A may be longer than 1. Column-major A is the faster layout.

    Stage 0 lowers the weighted sum over the rows a of S(-a·w/width), where S rises smoothly from 0
    at -1 to 1 at +1. Each later stage halves the width and takes the square root of the weights, so
    the sum tends to the count of errors. The path ends when the band |a·w| < width is all but
    empty.

    >>> A = np.array([[0.6, 0.8], [0.6, -0.8]])
    >>> abs(sigmoid_path(A, np.array([0.8, 0.6]), 2.0, np.ones(2))[-1].round(1))
    array([1., 0.])
    """
    path = np.empty((_MOST_STAGES, len(start)))
    stages = descend(np.ascontiguousarray(A.T), weights, start, width, path)
    return path[:stages] if stages else start[None, :]


def count_errors(A: Floats, path: Floats) -> Array:
    """For each stage w, the number of rows with a·w <= 0.

    All margins at once could outweigh A many times.
    """
    counts = np.zeros(len(path), dtype=int)
    for first in range(0, len(A), _CHUNK_ROWS):
        wrong = path @ A[first : first + _CHUNK_ROWS].T <= 0
        counts += np.bitwise_count(np.packbits(wrong, axis=1)).sum(axis=1, dtype=int)
    return counts
