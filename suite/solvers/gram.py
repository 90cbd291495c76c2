"""Newton's equations: the weighted Gram matrix, which takes most of the time, and a solve.

numba's `np.dot` does not see that the product is symmetric, and does twice the work. So this calls
BLAS's `dsyrk` itself, by a name, since a kernel that holds an address cannot be cached.
"""

import math
from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address

from suite.arrays import Floats
from suite.solvers.kernels import kernel

# A block of this many rows stays in the processor's cache, and the table is never copied whole.
_BLOCK_ROWS = 512
_LOWER, _TRANSPOSED = ord("L"), ord("T")

binding.add_symbol(
    "pacbench_dsyrk", get_cython_function_address("scipy.linalg.cython_blas", "dsyrk")
)
_dsyrk: Any = types.ExternalFunction("pacbench_dsyrk", types.void(*[types.voidptr] * 10))


@kernel("f8[:, ::1](f8[:, ::1], f8[::1])", error_model="numpy")
def weighted_gram(columns: Floats, weights: Floats) -> Floats:
    """Aᵀ diag(weights) A, where `columns` is Aᵀ and no weight is negative."""
    d, n = columns.shape
    gram, block, roots = np.zeros((d, d)), np.empty((d, _BLOCK_ROWS + 8)), np.empty(_BLOCK_ROWS)
    # Fortran takes every argument by its address.
    options, sizes, one = np.empty(2, np.uint8), np.empty(3, np.intc), np.ones(1)
    options[0], options[1] = _LOWER, _TRANSPOSED
    sizes[0], sizes[2] = d, block.shape[1]
    for first in range(0, n if d else 0, _BLOCK_ROWS):
        sizes[1] = rows = min(_BLOCK_ROWS, n - first)
        shares = weights[first:]
        for i in range(rows):
            roots[i] = math.sqrt(shares[i])
        for j in range(d):
            column = columns[j, first:]
            for i in range(rows):
                block[j, i] = roots[i] * column[i]
        _dsyrk(
            options.ctypes,
            options[1:].ctypes,
            sizes.ctypes,
            sizes[1:].ctypes,
            one.ctypes,
            block.ctypes,
            sizes[2:].ctypes,
            one.ctypes,
            gram.ctypes,
            sizes.ctypes,
        )
    for j in range(d):
        for k in range(j):
            gram[j, k] = gram[k, j]
    return gram


@kernel("void(f8[:, ::1])", error_model="numpy")
def cholesky(H: Floats) -> None:
    """The lower triangle, in place. numba's compiles slowly, and raises on round-off.

    A pivot lost to round-off is set very large, which freezes that direction.
    """
    d = len(H)
    least, column = np.empty(d), np.empty(d)
    for j in range(d):
        least[j] = 1e-15 * H[j, j]
    for j in range(d):
        H[j, j] = math.sqrt(H[j, j]) if H[j, j] > least[j] else 1e64
        for i in range(j + 1, d):
            H[i, j] = column[i] = share = H[i, j] / H[j, j]
            # An index without a sign needs no check, and lets the loop be vectorised.
            for k in range(np.uint64(j + 1), np.uint64(i + 1)):
                H[i, k] -= share * column[k]


@kernel("void(f8[:, ::1], f8[::1])", error_model="numpy")
def substitute(factor: Floats, x: Floats) -> None:
    """Solve L Lᵀ x = the given x in place, where L is the lower triangle of `factor`."""
    for j in range(len(x)):
        x[j] = (x[j] - np.dot(factor[j, :j], x[:j])) / factor[j, j]
    for j in range(len(x) - 1, -1, -1):
        x[j] /= factor[j, j]
        solved = x[j]
        for i in range(j):
            x[i] -= factor[j, i] * solved
