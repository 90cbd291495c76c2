"""The chapter's Corollary 6: L1 polynomial regression, repeated and validated."""

import math
from collections.abc import Iterator
from typing import Any

from suite.learners.base import ColumnLimit
from suite.learners.halfspaces.l1_polynomial import L1PolynomialRegression
from suite.learners.halfspaces.validated import Draw, ValidatedLearner
from suite.solvers.polynomials import count_monomials


class RepeatedL1Regression(ColumnLimit, ValidatedLearner):
    """Repeats L1 polynomial regression and validates, which makes a low error likely.

    The chapter gives orders only. There are ln(2/delta)/epsilon runs unless `runs` says otherwise,
    and enough validation examples for Hoeffding's inequality to put every error within epsilon/2.

    Parameters
    ----------
    degree : int, default=3
        The polynomial has this degree.
    epsilon : float, default=0.1
        It aims to come within this of the best hypothesis's error.
    delta : float, default=0.1
        It may miss `epsilon` with this probability, which is above 0 and below 1.
    n : int or None, default=None
        Each run uses this many examples. A run takes at most a third of a table, which is what None
        means.
    runs : int or None, default=None
        It makes this many runs. None means ln(2/delta)/epsilon.
    random_state : int or None, default=None
        This seeds the split of a table, and its samples.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.linspace(-2, 2, 300)[:, None]
    >>> learner = RepeatedL1Regression(degree=2, random_state=0).fit(X, abs(X[:, 0]) < 1)
    >>> learner.predict([[-1.5], [0], [1.5]])
    array([False,  True, False])
    """

    name = "l1-repeated"
    told = ("epsilon", "delta")

    def __init__(
        self,
        degree: int = 3,
        epsilon: float = 0.1,
        delta: float = 0.1,
        n: int | None = None,
        runs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.degree = degree
        self.epsilon = epsilon
        self.delta = delta
        self.n = n
        self.runs = runs
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_count("degree")

    def check_columns(self, d: int) -> None:
        count_monomials(d, int(self.degree))

    def _runs_needed(self, n: int) -> float:
        return math.log(2 / self.delta) / self.epsilon

    def _validation_size(self, runs: int) -> int:
        return math.ceil(2 * math.log(4 * runs / self.delta) / self.epsilon**2)

    def _candidates(self, draw: Draw, n: int, runs: int) -> Iterator[Any]:
        return (L1PolynomialRegression(self.degree).fit(*draw(n)) for _ in range(runs))
