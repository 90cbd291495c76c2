"""`logistic` and `robust` against scikit-learn's logistic regression, each through its `fit`."""

import math
import warnings
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_expit
from sklearn.linear_model import LogisticRegression

from peers.data import Examples, examples, grid
from peers.race import Peer, Race
from suite.arrays import Floats, Signs
from suite.learners import Logistic, RobustHalfspace

RIDGE = Logistic().ridge
SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg", "liblinear")


class Table(NamedTuple):
    X: Floats
    y: Signs
    # On separable rows the penalty decides. Ours is scikit-learn's only on white points, without an
    # intercept.
    separable: bool


def table(n: int, d: int, nu: float, condition: float, seed: int) -> Table:
    X, y = examples(n, d, nu, condition, seed)
    separable = not nu or n < 4 * d
    return Table(np.ascontiguousarray(np.linalg.qr(X).Q) * n**0.5 if separable else X, y, separable)


def theirs(solver: str, tolerance: float, data: Table) -> Any:
    learner = LogisticRegression(
        # A penalty on the weights of badly conditioned columns would keep it from our loss.
        C=(1 if data.separable else 1e6) / (RIDGE * len(data.y)),
        fit_intercept=not data.separable,
        solver=solver,
        tol=tolerance,
        max_iter=20_000,
    )
    # The loss that it reaches is checked, whatever it says of its convergence.
    with warnings.catch_warnings(action="ignore"):
        return learner.fit(data.X, data.y)


def log_loss(data: Table, learner: Any) -> float:
    margins = learner.decision_function(data.X) * data.y
    return math.log(RIDGE / 2 * np.mean(margins**2) - log_expit(margins).mean())


def split(n: int, d: int, nu: float, condition: float, seed: int) -> tuple[Examples, Examples]:
    X, y = examples(n + 20_000, d, nu, condition, seed)
    return (X[:n], y[:n]), (X[n:], y[n:])


def fitted(learner: type, data: tuple[Examples, Examples]) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return learner().fit(*data[0])


RACES = [
    Race(
        "logistic",
        grid(
            (300, 2, 0.1, 1),
            (300, 100, 0.1, 1),
            (1000, 5, 0.2, 1e3),
            (3000, 1000, 0.1, 1),
            (10_000, 100, 0.2, 1),
            (10_000, 100, 0.2, 1e3),
            (10_000, 1000, 0.1, 1),
            (10_000, 1000, 0.1, 1e3),
            (100_000, 10, 0, 1),
            (100_000, 30, 0.1, 1),
            (1_000_000, 2, 0.1, 1),
            (1_000_000, 10, 0.1, 1e3),
            (700, 250, 0, 1),
            (2000, 20, 0.3, 30),
            (5000, 400, 0.2, 10),
            (40_000, 200, 0.05, 1),
            # No solver was tuned on the rest.
            (600, 40, 0.15, 100),
            (1500, 600, 0.05, 1),
            (8000, 300, 0.3, 3),
            (25_000, 60, 0, 1),
            (50_000, 14, 0.25, 300),
            (300_000, 50, 0.1, 10),
            make=table,
        ),
        lambda data: Logistic(fit_intercept=not data.separable).fit(data.X, data.y),
        [Peer(one, [partial(theirs, one, 0.1**k) for k in range(2, 13)]) for one in SOLVERS],
        log_loss,
        1e-6,
    ),
    Race(
        "robust",
        grid(
            (300, 5, 0.1, 1),
            (3000, 1000, 0.1, 1),
            (10_000, 100, 0.1, 1),
            (10_000, 100, 0.1, 1e3),
            (1_000_000, 10, 0.1, 1),
            # No solver was tuned on the rest.
            (800, 12, 0.2, 1),
            (2500, 30, 0.15, 30),
            (6000, 400, 0.05, 1),
            (80_000, 50, 0.3, 1),
            make=split,
        ),
        partial(fitted, RobustHalfspace),
        [Peer("scikit-learn's default", [partial(fitted, LogisticRegression)])],
        lambda data, learner: 1 - learner.score(*data[1]),
        0.02,
        target=1 / 3,
    ),
]
