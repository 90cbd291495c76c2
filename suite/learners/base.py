"""Validation and label coding, so that a learner's file holds its algorithm alone."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from suite.arrays import Array, Floats, Signs, signs
from suite.errors import InputError
from suite.oracle import Oracle
from suite.ranges import require_ranges
from suite.solvers.whitening import with_exact_constants

# A dense array, or a sparse one in CSR form.
Rows = Any


class Learner(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of this package. These parameters mean the same in every learner that has them.

    One that cannot take a wide table has a method ``check_columns(d)``, which raises InputError for
    too many columns. A run calls it before it measures.

    Args:
        epsilon: The error ε to aim for, above 0 and below 1.
        delta: The allowed probability δ of missing ε, above 0 and below 1.
        nu: The bound ν that it assumes on the noise rate, at least 0 and below 1/2.
        n: The number of examples in each round. None means as many as the table has rows.
        fit_intercept: Whether the boundary may miss the origin.
        standardise: Whether, with an intercept, it puts columns of other scales than 1 on that one.
        solver: "fast" is our own. "reference" gives the program as stated to a general solver.
        on_inconsistent: Whether data that nothing fits "raise" an error, or get a "best-effort".
        binarize: Values above this are read as 1, and others as 0. None accepts only 0 and 1.
        estimator: The learner inside it: a classifier, or the name of a built-in one.
        random_state: The seed of its random choices, and of those of `estimator`.
    """

    name: ClassVar[str]
    # What its theorem lets it know, such as epsilon, delta or nu. The engine sets those parameters.
    told: ClassVar[tuple[str, ...]] = ()
    _declared: ClassVar[type | None] = None
    # Arrays of this type skip scikit-learn's checks, which take longer than many fits and would
    # hide how their time grows. Anything else is checked with these options.
    _native: ClassVar[type] = np.float64
    _validation: ClassVar[dict[str, Any]] = {"dtype": np.float64}
    # Whether the algorithm gets every table as it is: sparse or dense, with one class or two, and
    # not searched for NaN.
    _raw_rows: ClassVar[bool] = False
    _poor_score: ClassVar[bool] = False

    def check_parameters(self) -> None:
        """Raise InputError if a parameter is out of range. Fitting does this first."""
        try:
            require_ranges(self, declared_by=self._declared)
        except InputError as error:
            raise InputError(f"{type(self).__name__}: {error}") from None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table, forgetting any earlier fit. A fit that fails changes nothing."""
        self.check_parameters()
        with self._all_or_nothing():
            X, y = self._examples(X, y, reset=True)
            self.classes_ = self._classes_in(y)
            self._fit_labels(X, y)
        return self

    @abstractmethod
    def _fit_labels(self, X: Rows, y: Array) -> None:
        """The algorithm, for checked rows and labels out of `classes_`."""

    def _require(self, parameter: str, valid: bool, wanted: str) -> None:
        if not valid:
            given = getattr(self, parameter)
            raise InputError(f"{type(self).__name__}: {parameter} must be {wanted}; got {given!r}")

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Compiled loops check no bounds, so weights must never outlive their width."""
        before = dict(self.__dict__)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _begin(self, n_features: int, classes: Array) -> None:
        """Record what `fit` would, where there is no table."""
        self.n_features_in_, self.classes_ = n_features, classes
        self.__dict__.pop("feature_names_in_", None)

    def _examples(self, X: Any, y: Any, reset: bool) -> tuple[Rows, Array]:
        whole_numbers = type(y) is np.ndarray and y.dtype.kind in "biu"
        if whole_numbers and self._is_native(X, reset) and y.shape == X.shape[:1]:
            self.n_features_in_ = X.shape[1]
        else:
            X, y = validate_data(self, X, y, reset=reset, **self._validation)
            if y.dtype.kind not in "biu":
                check_classification_targets(y)
        return self._convert(X), y

    def _rows(self, X: Any) -> Rows:
        """Checked rows to predict on."""
        if not self._is_native(X, reset=False):
            check_is_fitted(self, "classes_")
            X = validate_data(self, X, reset=False, **self._validation)
        return self._convert(X)

    def _is_native(self, X: Any, reset: bool) -> bool:
        return (
            type(X) is np.ndarray
            and (X.dtype, X.ndim) == (self._native, 2)
            and X.size > 0
            and (reset or X.shape[1] == vars(self).get("n_features_in_"))
            and "feature_names_in_" not in vars(self)
            and (self._raw_rows or math.isfinite(np.vdot(X, X)))
        )

    def _convert(self, X: Rows) -> Rows:
        return X

    def _classes_in(self, y: Array) -> Array:
        if y.dtype == np.int8 and (np.abs(y) == 1).all():  # The engine's labels need no sort.
            return np.array(sorted({y.min(), y.max()}))
        return np.unique(y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not isinstance(self, BinaryLearner)
        tags.classifier_tags.poor_score = self._poor_score
        tags.input_tags.sparse = self._raw_rows
        return tags


class BinaryLearner(Learner):
    """A learner of two classes. It sees `classes_[1]` as +1, and one class gives a constant."""

    def decision_function(self, X: Any) -> Floats:
        """Each row's score, which is positive where the prediction is `classes_[1]`."""
        X = self._rows(X)
        if len(self.classes_) == 2:
            return self._score(X)
        if self._raw_rows:
            self._score(X)  # It refuses values that are not finite.
        return np.full(X.shape[0], -1.0)

    def predict(self, X: Any) -> Array:
        """One of `classes_` for each row."""
        positive = self.decision_function(X) > 0
        return self.classes_.take(positive)

    @abstractmethod
    def _fit(self, X: Floats, y: Signs) -> None: ...

    @abstractmethod
    def _score(self, X: Floats) -> Floats: ...

    def _fit_one_class(self) -> None:
        """Set the fitted attributes that describe a constant."""

    def _fit_labels(self, X: Rows, y: Array) -> None:
        if self._raw_rows:
            self._fit(X, signs(y != self.classes_[0]))
        elif len(self.classes_) == 2:
            self._fit(with_exact_constants(X), signs(y == self.classes_[1]))
        else:
            self._fit_one_class()

    def _classes_in(self, y: Array) -> Array:
        classes = super()._classes_in(y)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported, but y has {len(classes)} classes."
            )
        return classes


class OracleLearner(BinaryLearner):
    """A learner that can draw its own examples."""

    def fit_oracle(self, oracle: Oracle, n: int) -> Self:
        """Learn from an oracle's fresh examples, forgetting any earlier fit.

        Args:
            oracle: Points for a learner that asks for bands must be isotropic, with mean 0.
            n: How much to draw, in the sense of the learner's own parameter `n`.
        """
        self.check_parameters()
        with self._all_or_nothing():
            self._begin(oracle.d, np.array([-1, 1], dtype=np.int8))
            self._fit_oracle(oracle, n)
        return self

    @abstractmethod
    def _fit_oracle(self, oracle: Oracle, n: int) -> None: ...


class BitLearner(BinaryLearner):
    """Takes rows of 0 and 1. With `binarize` it takes any numbers, and reads those above as 1."""

    binarize: float | None
    # The engine gives it the labels False and True, so that true examples alone define a formula.
    zero_one_labels = True
    _native = np.bool_
    _validation: ClassVar[dict[str, Any]] = {"accept_sparse": "csr"}
    _raw_rows = True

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

    def _classes_in(self, y: Array) -> Array:
        classes = super()._classes_in(y)
        # One learnt from true examples alone is no constant: a formula's values are known.
        return np.array([0, 1], dtype=classes.dtype) if classes.tolist() in ([0], [1]) else classes


def generator(random_state: Any) -> np.random.Generator:
    """A generator for `random_state`, where None means numpy's global one, as in scikit-learn."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31)
    return np.random.default_rng(random_state)
