"""L1 polynomial regression (Kalai, Klivans, Mansour and Servedio, 2008): the chapter's Figure 2."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from suite.arrays import Floats, Signs
from suite.learners.base import BinaryLearner
from suite.learners.halfspaces.validated import Draw, ValidatedLearner
from suite.learners.parameters import Count, Proportion, Solver, parameters
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import PolynomialBasis, count_monomials
from suite.solvers.threshold import best_threshold

# Fitted values that agree to this many decimals differ by the solver's round-off, which no
# threshold may split.
_DECIMALS = 5


def check_monomials(self: Any, d: int) -> None:
    """Refuse so many columns that its `degree` gives too many monomials."""
    count_monomials(d, int(self.degree))


@parameters
class L1PolynomialRegression(BinaryLearner):
    """Fits the polynomial p with the least mean of |p(x) - y|, and thresholds it.

    The threshold lies in (-1, 1), halfway between two fitted values. If no such threshold beats a
    constant, as when the best polynomial is itself constant, the prediction is the commoner class.
    The degree is a parameter because the chapter gives none; more than 5,000 monomials are refused.
    `l1_error_` is the least mean, with the classes coded as -1 and +1.

    Args:
        squared: If True, it minimises the squared loss, whose excess error can stay of order opt.

    >>> import numpy as np
    >>> from suite.learners import L1PolynomialRegression
    >>> X = np.linspace(-2, 2, 41)[:, None]
    >>> L1PolynomialRegression(degree=2).fit(X, abs(X[:, 0]) < 1).predict([[-1.5], [0], [1.5]])
    array([False,  True, False])
    """

    name = "l1-polynomial"
    check_columns = check_monomials

    degree: Count = 3
    solver: Solver = "fast"
    squared: bool = False

    def _fit(self, X: Floats, y: Signs) -> None:
        self.basis_ = PolynomialBasis(X, int(self.degree))
        A = self.basis_.expand(X)
        if self.squared:
            self.coefficients_: Floats = np.linalg.lstsq(A, y.astype(float))[0]
        else:
            self.coefficients_ = l1_regression(A, y.astype(float), self.solver)
        values = A @ self.coefficients_
        self.l1_error_ = float(np.abs(values - y).mean())
        self.threshold_ = best_threshold(values.clip(-1, 1).round(_DECIMALS), y)
        splits = values.min() < self.threshold_ < values.max()
        self.constant_ = not splits or abs(self.threshold_) >= 1
        if self.constant_:
            self.coefficients_ = np.zeros(self.basis_.size)
            self.coefficients_[0] = 1 if y.sum() > 0 else -1
            self.threshold_ = 0.0

    def _fit_one_class(self) -> None:
        self.constant_, self.l1_error_ = True, 0.0

    def _score(self, X: Floats) -> Floats:
        return self.basis_.evaluate(X, self.coefficients_) - self.threshold_


@parameters
class RepeatedL1Regression(ValidatedLearner):
    """Repeats L1 polynomial regression and validates, which makes a low error likely.

    This is Corollary 6. The chapter gives orders only. There are ln(2/δ)/ε runs unless `runs` says
    otherwise, and enough validation examples for Hoeffding's inequality to put every error within
    ε/2.

    Args:
        epsilon: It aims to come within this of the best hypothesis's error.
        n: The examples in each run, at most a third of a table, which is what None means.
    """

    name = "l1-repeated"
    check_columns = check_monomials

    degree: Count = 3
    epsilon: Proportion = 0.1
    delta: Proportion = 0.1
    n: Count | None = None
    runs: Count | None = None
    random_state: Any = None

    def _runs_needed(self, n: int) -> float:
        return math.log(2 / self.delta) / self.epsilon

    def _validation_size(self, runs: int) -> int:
        return math.ceil(2 * math.log(4 * runs / self.delta) / self.epsilon**2)

    def _candidates(self, draw: Draw, n: int, runs: int) -> Iterator[Any]:
        return (L1PolynomialRegression(self.degree).fit(*draw(n)) for _ in range(runs))
