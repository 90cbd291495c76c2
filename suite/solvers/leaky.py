"""The leaky loss, and projected gradient descent on it over the unit ball.

At a margin m = y (w·x) the loss is -leak · m if m > 0, and -(1 - leak) m otherwise. Its mean at x
is (P(w errs at x) - leak) |w·x|, so a negative loss shows a region on which w errs less often than
`leak`.
"""

import math
from collections.abc import Iterator

import numpy as np

from suite.arrays import Array, Floats
from suite.solvers.kernels import kernel

# A step looks at no more rows than this, so that its cost does not grow with the sample.
BATCH_ROWS = 2000


def worst_slab_gradient(A: Floats, w: Floats, leak: float, slabs: int) -> Floats:
    """The gradient of the mean loss on the slab |w·x| <= t where that mean is highest.

    Each row of A is a point times its label. The slabs hold 1/slabs, 2/slabs, ... of the rows.
    """
    margins = A @ w
    # The loss at each margin is -slope · margin.
    slopes = np.array([1 - leak, leak], dtype=float).take(margins > 0)
    size = len(A)
    if slabs > 1:
        size = keep_worst_slab(slopes, margins, np.abs(margins).argsort(), slabs)
    return slopes @ A / -size


def leaky_descent(
    A: Floats, w: Floats, leak: float, slabs: int, step_sizes: Floats, rng: np.random.RandomState
) -> Iterator[Floats]:
    """Each iterate in turn. With one slab this minimises the plain leaky loss, which is convex."""
    batches = np.array_split(A.take(rng.permutation(len(A)), axis=0), -(-len(A) // BATCH_ROWS))
    for step, step_size in enumerate(step_sizes):
        w = w - step_size * worst_slab_gradient(batches[step % len(batches)], w, leak, slabs)
        w /= max(1.0, (w @ w) ** 0.5)
        yield w


@kernel("i8(f8[::1], f8[::1], i8[::1], i8)", error_model="numpy")
def keep_worst_slab(slopes: Floats, margins: Floats, order: Array, slabs: int) -> int:
    """Zero the slopes outside the slab of highest mean loss, and return its number of rows.

    `order` lists the rows from the boundary outwards.
    """
    n = len(order)
    total, size, least, worst = 0.0, 0, math.inf, n
    for slab in range(1, slabs + 1):
        while size * slabs < slab * n:
            total += slopes[order[size]] * margins[order[size]]
            size += 1
        if total / size < least:
            least, worst = total / size, size
    for row in order[worst:]:
        slopes[row] = 0.0
    return worst
