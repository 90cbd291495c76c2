"""The one layout of array that a compiled kernel takes."""

import numpy as np

from suite.arrays import Array, Floats


def for_kernel(array: Array) -> Floats:
    """As float64, row by row and writable, which a memory map is not. It copies only if it must."""
    return np.require(array, float, ["C", "W"])
