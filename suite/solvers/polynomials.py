"""A well-conditioned basis for the polynomials of a given degree on a given sample."""

import math

import numpy as np

from suite.arrays import Array, Floats
from suite.errors import TooLargeError, require_memory
from suite.solvers.kernels import for_kernel, kernel
from suite.solvers.whitening import centred, whitener

MAX_MONOMIALS = 5000
_CHUNK_NUMBERS = 2**16


def count_monomials(d: int, degree: int) -> int:
    """How many monomials have at most this degree in d variables. Too many are refused."""
    # Past this the count has hundreds of digits, and can take long to find.
    count = math.comb(d + degree, d) if min(d, degree) <= 100 and max(d, degree) <= 10**9 else None
    if count is None or count > MAX_MONOMIALS:
        size = f"{count:,}" if count else "more than 1,000,000,000"
        raise TooLargeError(
            f"degree {degree:,} in {d:,} dimensions has {size} monomials; the limit is "
            f"{MAX_MONOMIALS:,}"
        )
    return count


class Recurrence:
    """For each row of Z, the polynomials that are orthonormal on its values (Stieltjes).

    On Gaussian values they approach Hermite's, and on uniform ones Legendre's. A row with k
    distinct values has k of them, and the rest are 0.
    """

    def __init__(self, Z: Floats, degree: int, masses: Floats | None = None) -> None:
        masses = np.full(Z.shape[1], 1 / Z.shape[1]) if masses is None else masses / masses.sum()
        self.shifts, self.norms = np.zeros((2, degree + 1, len(Z), 1))
        before, current = np.zeros_like(Z), np.ones_like(Z)
        for k in range(degree):
            self.shifts[k, :, 0] = (Z * current**2) @ masses
            following = (Z - self.shifts[k]) * current - self.norms[k] * before
            norm = np.sqrt(following**2 @ masses)
            self.norms[k + 1, :, 0] = np.where(norm > 1e-7, norm, 0)
            before, current = current, following / np.where(norm > 1e-7, norm, np.inf)[:, None]

    def __call__(self, Z: Floats) -> Floats:
        """Entry [k, j, i] is the polynomial of degree k for row j, at Z[j, i]."""
        return recur(*map(for_kernel, (Z, self.shifts[:, :, 0], self.norms[:, :, 0])))


class PolynomialBasis:
    """Products of orthonormal polynomials in X's whitened coordinates. The first is 1.

    They span what the monomials span, whatever the units of the columns or the thinness of a band.
    """

    def __init__(self, X: Floats, degree: int) -> None:
        count = count_monomials(X.shape[1], degree)
        require_memory(len(X) * count, f"a table of {len(X):,} rows by {count:,} monomials")
        # Measured from one of its own values, a constant column is exactly 0.
        self.centre = X[0] + (X - X[0]).mean(axis=0)
        self.whitener = whitener(centred(X, self.centre))
        self.recurrence = Recurrence(self._coordinates(X), degree)
        # Each step multiplies an earlier product that has room for it by one polynomial in one
        # coordinate.
        steps: list[tuple[int, int, int]] = []
        degrees = [0]
        for j in range(self.whitener.shape[1]):
            more = [
                (earlier, k, j)
                for k in range(1, degree + 1)
                for earlier, used in enumerate(degrees)
                if used + k <= degree
            ]
            degrees += [degrees[earlier] + k for earlier, k, _ in more]
            steps += more
        self.steps = np.array(steps, dtype=np.int64).reshape(-1, 3)
        self.size = len(degrees)

    def expand(self, X: Floats) -> Floats:
        """One row for each point and one column for each polynomial, in column-major order."""
        # A kernel refuses the read-only steps of a model that was loaded by memory map.
        return multiply_out(self.recurrence(self._coordinates(X)), self.steps.copy()).T

    def evaluate(self, X: Floats, coefficients: Floats) -> Floats:
        """`expand(X) @ coefficients`, a few rows at a time."""
        rows = max(_CHUNK_NUMBERS // self.size, 256)
        return np.concatenate(
            [self.expand(X[at : at + rows]) @ coefficients for at in range(0, len(X), rows)]
        )

    def _coordinates(self, X: Floats) -> Floats:
        return self.whitener.T @ np.subtract(X.T, self.centre[:, None], order="C")


@kernel("f8[:, :, ::1](f8[:, ::1], f8[:, ::1], f8[:, ::1])", error_model="numpy")
def recur(Z: Floats, shifts: Floats, norms: Floats) -> Floats:
    """The three-term recurrence on each row of Z. A norm of 0 ends it."""
    table = np.empty((len(norms), Z.shape[0], Z.shape[1]))
    table[0] = 1.0
    for j in range(len(Z)):
        for k in range(len(norms) - 1):
            before, current, following = table[max(k - 1, 0), j], table[k, j], table[k + 1, j]
            shift, norm = shifts[k, j], norms[k, j]
            inverse = 1 / norms[k + 1, j] if norms[k + 1, j] > 0 else 0.0
            for i in range(len(current)):
                following[i] = ((Z[j, i] - shift) * current[i] - norm * before[i]) * inverse
    return table


@kernel("f8[:, ::1](f8[:, :, ::1], i8[:, ::1])")
def multiply_out(table: Floats, steps: Array) -> Floats:
    """A row of ones, then for each step (earlier, k, j) that earlier row times table[k, j]."""
    products = np.empty((len(steps) + 1, table.shape[2]))
    products[0] = 1.0
    for row in range(len(steps)):
        earlier, factor = products[steps[row, 0]], table[steps[row, 1], steps[row, 2]]
        for i in range(len(factor)):
            products[row + 1, i] = earlier[i] * factor[i]
    return products
