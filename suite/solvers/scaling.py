"""Two ways to bring a table's columns to one scale.

Each fails on some tables, so `robust` tries both.

Medians ignore a few wild cells, but then those cells, a code such as -999 for one, outweigh the
rest of their rows. Standard deviations keep every cell in bounds, but a few wild ones then hide the
rest of their column.
"""

import math
from typing import NamedTuple

import numpy as np

from suite.arrays import Array, Floats, Signs
from suite.solvers.kernels import kernel
from suite.solvers.medians import median_scales

# A scale is at least this share of its column's largest deviation, so that squares cannot overflow.
_LEAST_SCALE = 1e-100


class Scaling(NamedTuple):
    """The map x → (x - centre)/scale. An infinite scale gives a constant column the weight 0."""

    centre: Floats
    scale: Floats
    intercept: bool

    def apply(
        self, X: Floats, y: Signs | None = None, dtype: type = float, unit: bool = False
    ) -> Array:
        """The mapped rows, with a last column of ones for an intercept, times any labels.

        With `unit` they have length 1 or 0, and are stored by columns.
        """
        out = np.empty((len(X), X.shape[1] + self.intercept), dtype, "F" if unit else "C")
        y = np.ones(len(X), np.int8) if y is None else y
        _map(np.ascontiguousarray(X), y, self.centre, self.scale, unit, out)
        return out

    def halfspace(self, v: Floats) -> tuple[Floats, float]:
        """The weights and intercept, in the table's units, of a normal for the mapped rows."""
        w = v[: len(self.scale)] / self.scale
        return w, v[-1] - w @ self.centre if self.intercept else 0.0


def scalings(X: Floats, intercept: bool) -> tuple[Scaling, Scaling]:
    """By medians, and by means and standard deviations. Without an intercept the origin stays."""
    centre, typical = median_scales(X, intercept)
    mean, deviation, largest = moments(X, centre, intercept)
    by_medians = Scaling(centre, np.maximum(typical, _LEAST_SCALE * largest), intercept)
    varies = np.isfinite(typical) & (deviation > 0)
    return by_medians, Scaling(mean, np.where(varies, deviation, np.inf), intercept)


def disagreement(one: Scaling, other: Scaling) -> float:
    """The largest factor between the two scales of a column."""
    varies = np.isfinite(one.scale) & np.isfinite(other.scale)
    ratios = one.scale[varies] / other.scale[varies]
    return float(np.maximum(ratios, 1 / ratios).max(initial=1))


def moments(X: Floats, centre: Floats, about_mean: bool) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, root-mean-square deviation, and largest distance from a rough centre.

    Without `about_mean`, that centre stands for the mean.
    """
    X, units = np.ascontiguousarray(X), np.ones(len(centre))
    largest, sums, squares = _sums(X, centre, units)
    # Squares that leave the range of floats are summed again, in their columns' own units.
    if np.abs(np.frexp(largest)[1]).max() > 300:
        units = np.maximum(largest, 1e-300)
        _, sums, squares = _sums(X, centre, 1 / units)
    shift = sums * (about_mean / len(X))
    return centre + shift * units, np.sqrt(np.abs(squares / len(X) - shift**2)) * units, largest


_TABLE = "Array(f8, 2, 'C', readonly=True)"
_ARGUMENTS = f"void({_TABLE}, i1[::1], f8[::1], f8[::1], b1, {{}})"
_OUTPUTS = ("f4[:, ::1]", "f4[::1, :]", "f8[:, ::1]", "f8[::1, :]")


@kernel(f"UniTuple(f8[::1], 3)({_TABLE}, f8[::1], f8[::1])")
def _sums(X: Floats, centre: Floats, factor: Floats) -> tuple[Floats, Floats, Floats]:
    largest, sums, squares = np.zeros(len(centre)), np.zeros(len(centre)), np.zeros(len(centre))
    for i in range(len(X)):
        for j in range(len(centre)):
            offset = (X[i, j] - centre[j]) * factor[j]
            largest[j] = max(largest[j], abs(offset))
            sums[j] += offset
            squares[j] += offset * offset
    return largest, sums, squares


@kernel([_ARGUMENTS.format(out) for out in _OUTPUTS], error_model="numpy")
def _map(X: Floats, y: Signs, centre: Floats, scale: Floats, unit: bool, out: Array) -> None:
    row = np.ones(out.shape[1])
    for i in range(len(X)):
        for j in range(len(scale)):
            row[j] = (X[i, j] - centre[j]) / scale[j]
        square = 0.0
        for j in range(len(row) * unit):
            square += row[j] * row[j]
        factor = y[i] / math.sqrt(square) if square else y[i]
        for j in range(len(row)):
            out[i, j] = row[j] * factor
