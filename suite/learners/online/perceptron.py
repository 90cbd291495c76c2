"""The Perceptron (Rosenblatt, 1958)."""

import math
from functools import partial
from typing import ClassVar

import numpy as np
from scipy import sparse

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.learners.base import Rows, generator
from suite.learners.online.base import OnlineLearner
from suite.learners.parameters import Count, parameters
from suite.solvers.kernels import kernel
from suite.solvers.medians import scale_if_uneven

_NOT_FINITE = "Input X contains NaN, infinity, or values whose products overflow"
# Centring would fill in a table with a smaller share of values that are not 0.
_LEAST_DENSITY = 0.05


@parameters
class Perceptron(OnlineLearner):
    """Adds y·x to its weights after each mistake.

    At most (radius/margin)² mistakes on separable rows.

    A score of exactly 0 counts as a mistake. The intercept is the weight of a constant feature 1.
    `fit` takes the rows in a random order, since the last ones count most and a table may be
    sorted. `partial_fit` and `play` keep the order given. A `fit` that shuffles and has an
    intercept also standardises columns on other scales than 1, unless over 95% of the values are 0.
    Later calls to `partial_fit` go on in those units.

    Args:
        n_passes: The most passes of `fit` over the rows. It stops after one without a mistake.
        shuffle: Whether each pass of `fit` takes the rows in a random order.

    >>> from suite.learners import Perceptron
    >>> X, y = [[1, 0], [0, 1], [2, 1]], ["yes", "no", "yes"]
    >>> learner = Perceptron(fit_intercept=False).partial_fit(X, y)
    >>> learner.coef_, learner.mistakes_
    (array([[ 1., -1.]]), 2)
    """

    name = "perceptron"
    # A value that is not finite shows in its row's score. Looking for one first would double the
    # time of a pass.
    _validation: ClassVar = {
        "accept_sparse": "csr",
        "dtype": np.float64,
        "ensure_all_finite": False,
    }

    fit_intercept: bool = True
    n_passes: Count = 1
    shuffle: bool = True
    random_state: int | None = 0
    standardise: bool = True

    def _reset(self) -> None:
        super()._reset()
        self.coef_, self.intercept_ = self._zeros("features", float)[None, :], np.zeros(1)
        self._units: tuple[Floats, Floats] | None = None

    def _fit(self, X: Rows, y: Signs) -> None:
        self._reset()
        if self.standardise and self.fit_intercept and self.shuffle and _is_dense(X):
            X = np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X)
            if not np.isfinite(X).all():
                raise InputError(_NOT_FINITE)
            if (scale := scale_if_uneven(X)) is not None:
                self._units = X.mean(axis=0), scale
        rng = generator(self.random_state)
        for _ in range(self.n_passes):
            before = self.mistakes_
            if self.shuffle:
                self._count_shuffled(X, y, rng)
            else:
                self._count(X, y)
            if self.mistakes_ == before:
                break

    def _learn(self, X: Rows, y: Signs) -> Array:
        if self._units is None:
            return self._pass(X, y, self.coef_, self.intercept_)
        centre, scale = self._units
        # A constant column has an infinite scale, and the weight 0.
        coef = self.coef_ * np.where(np.isfinite(scale), scale, 0)
        intercept = self.intercept_ + self.coef_ @ centre
        dense = X.toarray() if sparse.issparse(X) else X
        wrong = self._pass((dense - centre) / scale, y, coef, intercept)
        self.coef_ = coef / scale
        self.intercept_ = intercept - self.coef_ @ centre
        return wrong

    def _pass(self, X: Rows, y: Signs, coef: Floats, bias: Floats) -> Array:
        """Updates `coef` and `bias` in place, and says which rows were wrong."""
        # Only the weights that these rows can change are copied, and they are kept only if every
        # row is sound.
        wrong, intercept = np.empty(len(y), dtype=bool), bias.copy()
        columns: Array | slice = slice(None)
        if sparse.issparse(X):
            places = X.indices
            if X.nnz < X.shape[1]:
                columns, places = np.unique(places, return_inverse=True)
            values = np.ascontiguousarray(X.data)
            run = partial(_sparse_pass, X.indptr.astype(np.int64), places.astype(np.int64), values)
        else:
            run = partial(_dense_pass, np.ascontiguousarray(X))
        w = coef[0, columns].copy()
        if not run(y, w, intercept, float(self.fit_intercept), wrong):
            raise InputError(_NOT_FINITE)
        coef[0, columns], bias[:] = w, intercept
        return wrong

    def _score(self, X: Rows) -> Floats:
        with np.errstate(invalid="ignore", over="ignore"):
            scores = X @ self.coef_[0] + self.intercept_[0]
        if not np.isfinite(scores).all():
            raise InputError(_NOT_FINITE)
        return scores


def _is_dense(X: Rows) -> bool:
    """By its values, so that a table gives the same result however it is stored."""
    filled = np.count_nonzero(X.data if sparse.issparse(X) else X)
    return bool(filled >= _LEAST_DENSITY * X.shape[0] * X.shape[1])


_STATE = "i1[::1], f8[::1], f8[::1], f8, b1[::1]"


# Reordering a sum lets it use vector instructions, and still carries a NaN through.
@kernel(f"b1(Array(f8, 2, 'C', readonly=True), {_STATE})", fastmath={"reassoc"})
def _dense_pass(
    X: Floats, y: Signs, w: Floats, intercept: Floats, constant: float, wrong: Array
) -> bool:
    """One pass, which updates the weights in place. False if a score is not finite."""
    for i in range(len(y)):
        score = 0.0
        for j in range(len(w)):
            score += w[j] * X[i, j]
        if not abs(score) < math.inf:
            return False
        label = float(y[i])
        wrong[i] = label * (score + intercept[0]) <= 0
        if wrong[i]:
            for j in range(len(w)):
                w[j] += label * X[i, j]
            intercept[0] += label * constant
    return True


@kernel(f"b1(i8[::1], i8[::1], Array(f8, 1, 'C', readonly=True), {_STATE})")
def _sparse_pass(
    starts: Array,
    columns: Array,
    values: Floats,
    y: Signs,
    w: Floats,
    intercept: Floats,
    constant: float,
    wrong: Array,
) -> bool:
    """The same as `_dense_pass`, for rows in CSR form."""
    for i in range(len(y)):
        score = 0.0
        for k in range(starts[i], starts[i + 1]):
            score += w[columns[k]] * values[k]
        if not abs(score) < math.inf:
            return False
        wrong[i] = y[i] * (score + intercept[0]) <= 0
        if wrong[i]:
            for k in range(starts[i], starts[i + 1]):
                w[columns[k]] += y[i] * values[k]
            intercept[0] += y[i] * constant
    return True
