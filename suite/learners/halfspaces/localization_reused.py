"""Localization as a user with a table runs it."""

from suite.arrays import Floats, Signs
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.halfspaces.localization import Localization


class ReusedLocalization(HalfspaceLearner):
    """Localization on one sample, which serves every round.

    This is `Localization.fit`. Given an oracle, `Localization` draws afresh in every round, as its
    proof requires, and pays for that in draws. This learner never asks for one.

    Parameters
    ----------
    epsilon : float, default=0.001
        It aims at this error, which limits the number of rounds.
    fit_intercept : bool, default=True
        If True, the boundary may miss the origin. If False, it passes through it.
    """

    name = "localization-reused"
    told = ("epsilon",)
    _rethreshold = True

    def __init__(self, epsilon: float = 1e-3, fit_intercept: bool = True) -> None:
        self.epsilon = epsilon
        self.fit_intercept = fit_intercept

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_between("epsilon", 0, 1)

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return Localization(self.epsilon, fit_intercept=False).fit(X, y).coef_[0]
