"""One convex loss, minimised over the whole sample."""

import math
from typing import Annotated

from suite.arrays import Floats, Signs
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import Between, Positive, Solver, parameters
from suite.solvers.hinge import hinge_in_ball
from suite.solvers.logistic import logistic_regression, without_whitening
from suite.solvers.whitening import learning_whitener


@parameters
class Hinge(HalfspaceLearner):
    """Minimises the mean hinge loss: a support vector machine with next to no penalty.

    The loss is max(0, 1 - y v·x / τ) for ‖v‖ ≤ 1, on points made isotropic. So 1/τ caps the norm of
    `coef_` in those units, and at the default it binds only on data that are nearly separable.
    Where many vectors have no loss, the solver's is one from the interior of that set.

    Args:
        tau: The margin τ at which the loss reaches 0, above 1e-7.

    >>> from suite.learners import Hinge
    >>> X, y = [[1], [2], [-1], [-2], [0.5]], [1, 1, 0, 0, 0]
    >>> Hinge(fit_intercept=False).fit(X, y).coef_.round(6)
    array([[1.]])
    """

    name = "hinge"
    _rethreshold = True

    tau: Annotated[float, Between("(", 1e-7, math.inf, ")")] = 1e-4
    fit_intercept: bool = True
    solver: Solver = "fast"

    def _normal(self, X: Floats, y: Signs) -> Floats:
        W = learning_whitener(X)
        return W @ hinge_in_ball(X @ W * y[:, None], self.tau, self.solver) / self.tau


@parameters
class Logistic(HalfspaceLearner):
    """Minimises the mean logistic loss over the whole sample, with next to no penalty.

    The points are made isotropic, as far as their number allows, and `ridge`/2 times the squared
    norm is added to the mean loss, so that separable data have a minimiser too.

    >>> from suite.learners import Logistic
    >>> Logistic(fit_intercept=False).fit([[1], [1], [1], [1]], [1, 1, 1, 0]).coef_.round(4)  # ln 3
    array([[1.0986]])
    """

    name = "logistic"

    ridge: Positive = 1e-10
    fit_intercept: bool = True

    def _fit(self, X: Floats, y: Signs) -> None:
        if self.fit_intercept and (found := without_whitening(X, y, self.ridge, intercept=True)):
            self._set_halfspace(*found)
        else:
            super()._fit(X, y)

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return logistic_regression(X, y, self.ridge)
