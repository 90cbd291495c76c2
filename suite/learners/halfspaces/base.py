"""The intercept, and the two ways to feed a halfspace learner: a sample, or an oracle."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from suite.arrays import Floats, Signs, signs
from suite.learners.base import BinaryLearner, OracleLearner
from suite.oracle import Oracle
from suite.solvers.medians import scale_if_uneven
from suite.solvers.threshold import best_threshold
from suite.solvers.whitening import centred, is_short, learning_whitener

# From a normal and an intercept to those of the same halfspace in other coordinates.
Restate = Callable[[Floats, float], tuple[Floats, float]]


class HalfspaceLearner(BinaryLearner):
    """Predicts `classes_[1]` where ``coef_ @ x + intercept_`` is positive."""

    fit_intercept: bool
    # The constant column that carries the intercept, as a multiple of the data's spread.
    _intercept_column: ClassVar[float] = 1.0
    # Whether a short table's intercept is found afresh. Few rows leave it near 0, which wrongs a
    # rare class.
    _rethreshold: ClassVar[bool] = False
    # Whether the algorithm needs its columns on one scale. With an intercept, they are put on one.
    standardise = False

    @abstractmethod
    def _normal(self, X: Floats, y: Signs) -> Floats:
        """The algorithm: the normal of a halfspace through the origin."""

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        """A normal and an intercept for centred X."""
        column = self._intercept_column * (math.sqrt(np.mean(X * X)) or 1.0)
        w = self._normal(np.column_stack([X, np.full(len(X), column)]), y)
        self._restate_steps(lambda w, _: (w[:-1], w[-1] * column))
        if self._rethreshold and is_short(X):
            scores = X @ w[:-1]
            threshold = best_threshold(scores, y)
            if np.array_equal(signs(scores - threshold), y):
                return w[:-1], -threshold
        return w[:-1], w[-1] * column

    def _fit(self, X: Floats, y: Signs) -> None:
        if self.fit_intercept:
            # A constant column has to become exactly 0, or whitening would blow its round-off up.
            centre = np.where((X[0] == X).all(axis=0), X[0], X.mean(axis=0))
            X = centred(X, centre)
            scale = scale_if_uneven(X) if self.standardise else None
            w, intercept = self._with_intercept(X if scale is None else X / scale, y)
            w = w if scale is None else w / scale
            self._set_halfspace(w, intercept - w @ centre)
            self._restate_steps(lambda w, intercept: (w, intercept - w @ centre))
        else:
            self._set_halfspace(self._normal(X, y), 0.0)

    def _restate_steps(self, restate: Restate) -> None:
        """Carry any halfspaces that it keeps from its steps back across a change of coordinates."""

    def _fit_one_class(self) -> None:
        self._set_halfspace(np.zeros(self.n_features_in_), -1.0)

    def _set_halfspace(self, w: Floats, intercept: float) -> None:
        self.coef_ = w[None, :]
        self.intercept_ = np.array([intercept], dtype=float)

    def _score(self, X: Floats) -> Floats:
        return X @ self.coef_[0] + self.intercept_[0]


class AdaptiveHalfspaceLearner(HalfspaceLearner, OracleLearner):
    """Written once, against an oracle, which gives it a halfspace through the origin.

    `fit` runs the same code on an oracle over the given rows.
    """

    n: int | None
    # Its rounds assume a boundary through the origin. It finds an intercept only from a sample.
    oracle_through_origin: ClassVar[bool] = True
    _rethreshold = True

    @abstractmethod
    def _learn(self, oracle: Oracle, n: int) -> Floats:
        """The algorithm, for isotropic points. A batch may hold fewer points than asked."""

    def _fit_oracle(self, oracle: Oracle, n: int) -> None:
        self._set_halfspace(self._learn(oracle, n), 0.0)

    def _normal(self, X: Floats, y: Signs) -> Floats:
        # Band widths are in standard deviations, so a table is made isotropic first.
        W = learning_whitener(X)
        normal = self._learn(Oracle.over_rows(X @ W, y), self.n or self._size_for(len(X)))
        self._restate_steps(lambda w, intercept: (W @ w, intercept))
        return W @ normal

    def _size_for(self, rows: int) -> int:
        """The size knob at which it uses the whole of a table."""
        return rows
