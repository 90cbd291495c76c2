"""Short rivals that fit a halfspace with a routine of numpy, scipy, scikit-learn or cleanlab."""

import math
import warnings
from importlib.util import find_spec
from typing import Annotated

import numpy as np
from scipy import optimize, special
from scipy.optimize import brentq
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import Between, Count, parameters
from suite.solvers.whitening import learning_whitener, to_unit_rows

# A direction with less than this share of the largest variance is round-off.
_LEAST_VARIANCE = 1e-13
_FlipRate = Annotated[float, Between("[", 0, 1, ")")]


@parameters
class UnbiasedLeastSquares(HalfspaceLearner):
    """Least squares, corrected for a known flip rate in each class.

    This is the method of unbiased estimators (Natarajan, Dhillon, Ravikumar and Tewari, 2013). With
    h = 1 - rho_plus - rho_minus, the label (y + rho_plus - rho_minus)/h has the clean label as its
    mean. Regressing on it minimises an unbiased estimate of the clean squared loss, so the fit
    tends to that of least squares on clean labels. With both rates at 0 it is least squares.

    Args:
        rho_plus: The probability that a row of `classes_[1]` has the other label.
        rho_minus: The same for `classes_[0]`. The two rates add up to less than 1.

    >>> from suite.learners import UnbiasedLeastSquares
    >>> X, y = [[-1]] * 5 + [[1]] * 5, [0] * 8 + [1] * 2  # Three of five positives are flipped.
    >>> UnbiasedLeastSquares(rho_plus=0.6).fit(X, y).decision_function([[-1], [1]]).round(9)
    array([-1.,  1.])
    """

    name = "unbiased-least-squares"
    told = ("rho_plus", "rho_minus")

    rho_plus: _FlipRate = 0.0
    rho_minus: _FlipRate = 0.0
    fit_intercept: bool = True

    def check_parameters(self) -> None:
        super().check_parameters()
        rest = 1 - self.rho_plus
        self._require("rho_minus", self.rho_minus < rest, f"at least 0 and below {rest:g}")

    def _normal(self, X: Floats, y: Signs) -> Floats:
        unbiased = (y + self.rho_plus - self.rho_minus) / (1 - self.rho_plus - self.rho_minus)
        moments = X.T @ X
        # One huge column would otherwise hide the rank of the others.
        scale = np.sqrt(moments.diagonal())
        scale[scale == 0] = 1
        scaled = moments / np.outer(scale, scale)
        return np.linalg.lstsq(scaled, unbiased @ X / scale, rcond=_LEAST_VARIANCE)[0] / scale


# If each class is flipped less than half of the time, a label on the true boundary is positive
# with a probability between 1/4 and 3/4. These are those log odds.
_FURTHEST_SHIFT = math.log(3)


@parameters
class ClusterThreshold(HalfspaceLearner):
    """Logistic regression, with its threshold moved to between the two clusters of its scores.

    People who label often favour one class, which shifts a fitted boundary more than it turns it.
    So the direction is that of scikit-learn's `LogisticRegression`, and the threshold is where two
    Gaussians of one variance, fitted to the scores without their labels, are equally probable. It
    moves by at most ln 3.

    It assumes that each class is one cluster along that direction, as topics of text are. Where
    that is not so it errs more than logistic regression, even on clean labels. With an intercept,
    columns on other scales than 1 are standardised. Without one there is no threshold to move.

    Two clusters lie around -1.5 and 1.5, and 40% of the left one is labelled as the right one.

    >>> import numpy as np
    >>> from sklearn.linear_model import LogisticRegression
    >>> from suite.learners import ClusterThreshold
    >>> rng = np.random.default_rng(0)
    >>> right = rng.random(20_000) < 0.5
    >>> X = (rng.standard_normal(20_000) + np.where(right, 1.5, -1.5))[:, None]
    >>> y = right | (rng.random(20_000) < 0.4)
    >>> for learner in (LogisticRegression(), ClusterThreshold()):
    ...     print(f"{1 - learner.fit(X, y).score(X, right):.2f}")
    0.24
    0.07
    """

    name = "cluster-threshold"
    standardise = True

    fit_intercept: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return LogisticRegression(fit_intercept=False, max_iter=1000).fit(X, y).coef_[0]

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        model = LogisticRegression(max_iter=1000).fit(X, y)
        shift = _between_clusters(model.decision_function(X), y > 0)
        shift = min(max(shift, -_FURTHEST_SHIFT), _FURTHEST_SHIFT)
        return model.coef_[0], model.intercept_[0] - shift


def _between_clusters(scores: Floats, positive: Array) -> float:
    """Where two Gaussians are equally probable. The labels give the fit only its start."""
    if np.isclose(scores.std(), 0):
        return 0.0
    mixture = GaussianMixture(
        2,
        covariance_type="tied",
        tol=1e-6,
        max_iter=500,
        weights_init=[1 - positive.mean(), positive.mean()],
        means_init=[[scores[~positive].mean()], [scores[positive].mean()]],
        precisions_init=[[1 / scores.var()]],
        random_state=0,
    )
    # Scores of one cluster give a flat likelihood, on which more steps would change nothing.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(scores[:, None])
    (low, high), variance = mixture.means_[:, 0], mixture.covariances_[0, 0]
    if high <= low:
        return 0.0
    prior_log_odds = math.log(mixture.weights_[1] / mixture.weights_[0])
    return float((low + high) / 2 - variance * prior_log_odds / (high - low))


_FOLDS = 5


@parameters
class Cleanlab(HalfspaceLearner):
    """Drops the labels that cleanlab doubts, and fits logistic regression. Needs the extra.

    This is confident learning (Northcutt, Jiang and Chuang, 2021), by its authors' library. It is
    cleanlab's `CleanLearning` around scikit-learn's `LogisticRegression`, both at their defaults.
    With an intercept, columns on other scales than 1 are standardised. cleanlab needs five rows of
    each class for its cross-validation. With fewer, no label is dropped.
    """

    name = "cleanlab"
    standardise = True

    fit_intercept: bool = True

    def check_parameters(self) -> None:
        super().check_parameters()
        if not find_spec("cleanlab"):
            raise InputError(
                "cleanlab is not installed; in a clone of pacbench, run pip install '.[cleanlab]'"
            )

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return _cleaned_fit(X, y, fit_intercept=False).coef_[0]

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        model = _cleaned_fit(X, y, fit_intercept=True)
        return model.coef_[0], model.intercept_[0]


def _cleaned_fit(X: Floats, y: Signs, fit_intercept: bool) -> LogisticRegression:
    from cleanlab.classification import CleanLearning

    model, labels = LogisticRegression(fit_intercept=fit_intercept), (y > 0).astype(int)
    if np.bincount(labels).min() < _FOLDS:
        return model.fit(X, labels)
    # Its `seed` would reseed numpy's global generator, so the folds' shuffle is seeded and undone.
    state = np.random.get_state()  # noqa: NPY002
    try:
        cleaner = CleanLearning(
            model, seed=0, cv_n_folds=_FOLDS, find_label_issues_kwargs={"n_jobs": 1}
        )
        with warnings.catch_warnings():
            # It says so whenever it spares the last row of a class, which is what we want.
            warnings.filterwarnings("ignore", "May not flag all label issues")
            return cleaner.fit(X, labels).clf
    finally:
        np.random.set_state(state)  # noqa: NPY002


_RIDGES = (1.0, 0.1, 0.01, 0.003)


@parameters
class RidgedSigmoid(HalfspaceLearner):
    """Minimises a sigmoid loss under a ridge that falls in four steps. An untuned baseline.

    It is the simplest learner that we know to rival `robust`. The rows are whitened and scaled to
    length 1. From the mean of y·x, L-BFGS lowers the sum of 1/(1 + exp(y w·x)) plus ridge/2 times
    the squared norm of w, for a ridge of 1, 0.1, 0.01 and 0.003 in turn.
    """

    name = "sigmoid"
    _rethreshold = True

    fit_intercept: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        W = learning_whitener(X)
        A = to_unit_rows((W.T @ X.T).T) * y[:, None]
        w = A.mean(axis=0)
        for ridge in _RIDGES:
            w = optimize.minimize(_loss, w, args=(A, ridge), jac=True, method="L-BFGS-B").x
        return W @ w


def _loss(w: Floats, A: Floats, ridge: float) -> tuple[float, Floats]:
    wrong = special.expit(-(A @ w))
    return wrong.sum() + ridge / 2 * (w @ w), ridge * w - (wrong * (1 - wrong)) @ A


# A feature that is never wrong would take an infinite step.
_LONGEST_STEP = 64.0
_FLAT = 1e-9


@parameters
class CoordinateBoosting(HalfspaceLearner):
    """AdaBoost whose weak hypotheses are the features: coordinate descent on the exponential loss.

    Its weak hypotheses are real-valued, as in Schapire and Singer (1999). Each round takes the
    feature with the largest weighted correlation, with features scaled into [-1, 1], and gives it
    the weight that minimises the loss.

    Args:
        n_estimators: The most rounds of boosting.

    >>> from suite.learners import CoordinateBoosting
    >>> learner = CoordinateBoosting(fit_intercept=False).fit([[1], [1], [1], [1]], [1, 1, 1, 0])
    >>> learner.coef_.round(4)  # ½ ln 3
    array([[0.5493]])
    """

    name = "coordinate-boosting"

    n_estimators: Count = 100
    fit_intercept: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        scale = np.abs(X).max(axis=0)
        scale[scale == 0] = 1
        votes = np.ascontiguousarray((X * y[:, None] / scale).T)
        w, margins = np.zeros(len(votes)), np.zeros(len(X))
        for _ in range(self.n_estimators):
            edges = _edge(0.0, votes, margins, 0.0)
            j = int(np.abs(edges).argmax())
            if abs(edges[j]) < _FLAT:
                break
            step, line = np.copysign(_LONGEST_STEP, edges[j]), (votes[j], margins, votes[j])
            if _edge(step, *line) * step < 0:
                step = brentq(_edge, 0.0, step, args=line)
            w[j] += step
            margins += step * votes[j]
        return w / scale


def _edge(step: float, votes: Floats, margins: Floats, direction: Floats | float) -> Floats:
    """The weighted correlation of these votes with the labels, after a step."""
    moved = margins + step * direction
    weights = np.exp(moved.min() - moved)
    return votes @ weights / weights.sum()
