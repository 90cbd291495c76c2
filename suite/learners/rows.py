"""Validation for the learners that take sparse rows, or rows of 0 and 1."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from suite.arrays import Array, Floats, Signs, signs
from suite.errors import InputError
from suite.learners.base import BinaryLearner

# A dense array, or a sparse one in CSR form.
Rows = Any


class RowLearner(BinaryLearner):
    """A learner of two classes that keeps its rows in the form that its compiled loop reads."""

    # Arrays of this type skip scikit-learn's checks, which take longer than learning from a few
    # rows.
    _native: ClassVar[type]
    _validation: ClassVar[dict[str, Any]] = {}

    def fit(self, X: Any, y: Any) -> Self:
        self.check_parameters()
        with self._all_or_nothing():
            X, y = self._examples(X, y, reset=True)
            self.classes_ = self._classes_in(y)
            self._fit(X, self._signs(y))
        return self

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo a failed call.

        Compiled loops check no bounds, so weights must never outlive their width.
        """
        before = dict(self.__dict__)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def decision_function(self, X: Any) -> Floats:
        """Score each row.

        Parameters
        ----------
        X
            Each row is a point, and each column a feature.

        Returns
        -------
        numpy.ndarray
            A row's score is positive where the prediction is `classes_[1]`.
        """
        if not (hasattr(self, "classes_") and self._is_native(X, reset=False)):
            check_is_fitted(self, "classes_")
            X = validate_data(self, X, reset=False, accept_sparse="csr", **self._validation)
        scores = self._score(self._convert(X))
        return scores if len(self.classes_) == 2 else np.full(len(scores), -1.0)

    def _examples(self, X: Any, y: Any, reset: bool) -> tuple[Rows, Array]:
        if (
            self._is_native(X, reset)
            and type(y) is np.ndarray
            and y.dtype.kind in "biu"
            and y.shape == X.shape[:1]
        ):
            self.n_features_in_ = X.shape[1]
        else:
            X, y = validate_data(self, X, y, reset=reset, accept_sparse="csr", **self._validation)
            if y.dtype.kind not in "biu":
                check_classification_targets(y)
        return self._convert(X), y

    def _is_native(self, X: Any, reset: bool) -> bool:
        return (
            type(X) is np.ndarray
            and (X.dtype, X.ndim) == (self._native, 2)
            and X.size > 0
            and (reset or X.shape[1] == self.n_features_in_)
            and not hasattr(self, "feature_names_in_")
        )

    def _convert(self, X: Rows) -> Rows:
        return X

    def _classes_in(self, y: Any) -> Array:
        classes = np.unique(y)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported, but y has {len(classes)} classes."
            )
        return classes

    def _signs(self, y: Array) -> Signs:
        first, last = y == self.classes_[0], y == self.classes_[-1]
        if not (first | last).all():
            raise InputError(
                f"the label {y[~(first | last)].tolist()[0]!r} is not one of "
                f"{self.classes_.tolist()}; give both labels as `classes` in the first call to "
                "partial_fit"
            )
        return signs(~first)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class BitLearner(RowLearner):
    """Takes rows of 0 and 1.

    With `binarize`, it takes any numbers and reads those above it as 1.
    """

    binarize: float | None
    _native = np.bool_
    # The engine gives it the labels False and True, so that true examples alone define a formula.
    zero_one_labels = True

    def check_parameters(self) -> None:
        if self.binarize is not None:
            self._require_between("binarize", -math.inf)

    def _convert(self, X: Rows) -> Rows:
        if not sparse.issparse(X):
            return self._bits(X)
        self._require("binarize", (self.binarize or 0) >= 0, "at least 0 for sparse rows")
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.data = self._bits(X.data)
        X.eliminate_zeros()
        return X

    def _bits(self, values: Array) -> Array:
        if self.binarize is not None:
            return values > self.binarize
        bits = values.astype(bool, copy=False)
        if bits is not values and (other := bits != values).any():
            raise InputError(
                f"{type(self).__name__} takes only the values 0 and 1, and got "
                f"{values.flat[other.argmax()]:g}. Set binarize to a threshold, or use a learner "
                "of real features such as Perceptron (`perceptron`)"
            )
        return bits

    def _classes_in(self, y: Any) -> Array:
        classes = super()._classes_in(y)
        # A formula's values are known in advance, and one learnt from true examples alone is not a
        # constant.
        return np.array([0, 1], dtype=classes.dtype) if classes.tolist() in ([0], [1]) else classes
