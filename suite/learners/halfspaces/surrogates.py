"""The baselines: one convex loss, minimised over the whole sample."""

from suite.arrays import Floats, Signs
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.solvers.hinge import hinge_in_ball
from suite.solvers.logistic import logistic_regression
from suite.solvers.whitening import learning_whitener


class Hinge(HalfspaceLearner):
    """Minimises the mean hinge loss: a support vector machine with next to no penalty.

    The loss is max(0, 1 - y v·x / tau) for ‖v‖ <= 1, on points made isotropic. So 1/tau caps the
    norm of `coef_` in those units, and at the default it binds only on data that are nearly
    separable. Where many vectors have no loss, the solver's is one from the interior of that set.

    Parameters
    ----------
    tau : float, default=0.0001
        The margin at which the loss reaches 0, above 1e-7.
    fit_intercept : bool, default=True
        Whether the boundary may miss the origin.
    solver : {"fast", "reference"}, default="fast"
        Our own solver, or a general-purpose one on the program as it is stated.

    Examples
    --------
    >>> X, y = [[1], [2], [-1], [-2], [0.5]], [1, 1, 0, 0, 0]
    >>> Hinge(fit_intercept=False).fit(X, y).coef_.round(6)
    array([[1.]])
    """

    name = "hinge"
    _rethreshold = True

    def __init__(self, tau: float = 1e-4, fit_intercept: bool = True, solver: str = "fast") -> None:
        self.tau = tau
        self.fit_intercept = fit_intercept
        self.solver = solver

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_between("tau", 1e-7)
        self._require_choice("solver", ("fast", "reference"))

    def _normal(self, X: Floats, y: Signs) -> Floats:
        W = learning_whitener(X)
        return W @ hinge_in_ball(X @ W * y[:, None], self.tau, self.solver) / self.tau


class Logistic(HalfspaceLearner):
    """Minimises the mean logistic loss over the whole sample, with next to no penalty.

    The points are made isotropic, as far as their number allows, and `ridge`/2 times the squared
    norm is added to the mean loss, so that separable data have a minimiser too.

    Parameters
    ----------
    ridge : float, default=1e-10
        The weight of the penalty, above 0.
    fit_intercept : bool, default=True
        Whether the boundary may miss the origin.

    Examples
    --------
    >>> Logistic(fit_intercept=False).fit([[1], [1], [1], [1]], [1, 1, 1, 0]).coef_.round(4)  # ln 3
    array([[1.0986]])
    """

    name = "logistic"

    def __init__(self, ridge: float = 1e-10, fit_intercept: bool = True) -> None:
        self.ridge = ridge
        self.fit_intercept = fit_intercept

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_between("ridge", 0)

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return logistic_regression(X, y, self.ridge)
