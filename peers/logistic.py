"""The learner `logistic`, against scikit-learn's solvers, each through its public `fit`."""

import warnings
from functools import partial
from typing import NamedTuple

from scipy.special import log_expit
from sklearn.linear_model import LogisticRegression

from peers.data import gaussian_examples
from peers.race import Peer, Race
from suite.arrays import Floats, Signs
from suite.learners import Logistic
from suite.solvers.whitening import whitener

RIDGE = Logistic().ridge
SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg", "liblinear")
# Two losses are equal if they differ by less than this share.
EQUAL_LOSS = 1e-6
TOLERANCES = [10.0**-digits for digits in range(1, 13)]


class Table(NamedTuple):
    X: Floats
    y: Signs
    # For each solver, the loosest tolerance at which it reaches our loss, found off the clock.
    tolerances: dict[str, float]


def table(n: int, d: int, nu: float, seed: int) -> Table:
    """The points are white, since only then is our penalty the same as scikit-learn's."""
    X, y = gaussian_examples(seed, n, d, nu)
    data = Table(X @ whitener(X), y, {})
    best = ours(data)
    for solver in SOLVERS:
        for tolerance in TOLERANCES:
            data.tolerances[solver] = tolerance
            if losses_apart(data, best, theirs(solver, data)) <= EQUAL_LOSS:
                break
    return data


def ours(data: Table) -> Floats:
    return Logistic(fit_intercept=False).fit(data.X, data.y).coef_[0]


def theirs(solver: str, data: Table) -> Floats:
    learner = LogisticRegression(
        C=1 / (RIDGE * len(data.y)),
        fit_intercept=False,
        solver=solver,
        tol=data.tolerances[solver],
        max_iter=5000,
    )
    # The loss that it reaches is checked, whatever it says of its convergence.
    with warnings.catch_warnings(action="ignore"):
        return learner.fit(data.X, data.y).coef_[0]


def losses_apart(data: Table, one: Floats, other: Floats) -> float:
    first, second = (
        RIDGE / 2 * (v @ v) - log_expit(data.X @ v * data.y).mean() for v in (one, other)
    )
    return float(abs(first / second - 1))


RACES = [
    Race(
        f"logistic-{n}x{d}",
        f"Logistic regression, n = {n:,}, d = {d}, {nu:.0%} noise",
        partial(table, n, d, nu),
        ours,
        [Peer(name, partial(theirs, name), 1, losses_apart, EQUAL_LOSS) for name in SOLVERS],
    )
    for n, d, nu in [(1000, 5, 0.2), (100_000, 10, 0.0), (10_000, 100, 0.2)]
]
