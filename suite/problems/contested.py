"""The instance behind Kearns and Li's limit on malicious noise."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from suite.arrays import signs
from suite.errors import InputError
from suite.oracle import Band, Oracle, Sample
from suite.problems.base import Problem
from suite.problems.finite import FiniteInstance, LabelledPoints
from suite.problems.streams import Streams

_USUAL_EPSILON = 0.25
# The rare point's mass is above epsilon by this factor, so that a hypothesis must get it right.
_JUST_OVER = 1 + 1e-6


@dataclass(frozen=True, eq=False)
class ContestedPoint(Problem):
    """Two points, of which a malicious adversary sends the rarer with the wrong label.

    Error is measured on clean data.

    Parameters
    ----------
    gap
        The adversary replaces a share nu = rare/(1 + rare) - gap of the draws. At a gap of 0 the
        rarer point's two labels are equally likely, whatever the target.
    rare
        The rarer point has this probability. By default it is just over epsilon.
    """

    name = "contested-point"
    gap: float = 0.05
    rare: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.gap, Real) and 0 <= self.gap < 0.5):
            raise InputError(f"gap must be at least 0 and below 1/2, got {self.gap}")
        if self.rare is not None and not (isinstance(self.rare, Real) and 0 < self.rare < 1):
            raise InputError(f"rare must be above 0 and below 1, got {self.rare}")

    def hardest_for(self, epsilon: float | None) -> Problem:
        return self if self.rare else self.but(rare=(epsilon or _USUAL_EPSILON) * _JUST_OVER)

    def instance(self, streams: Streams) -> "ContestedInstance":
        rare = self.rare or _USUAL_EPSILON
        limit = rare / (1 + rare)
        if self.gap > limit:
            raise InputError(f"gap must be at most rare/(1 + rare) = {limit:g}, got {self.gap}")
        positive = streams("target").random(2) < 0.5
        support = LabelledPoints(np.eye(2), np.array([1 - rare, rare]), positive)
        return ContestedInstance(support, streams, limit - self.gap)


class ContestedInstance(FiniteInstance):
    """With probability `budget` a draw is the second point, with the wrong label."""

    def __init__(self, support: LabelledPoints, streams: Streams, budget: float) -> None:
        super().__init__(support, streams, fit_intercept=False)
        self.budget = budget

    def oracle(self) -> Oracle:
        clean = super().oracle()
        point, wrong = self.support.points[1], -signs(self.support.positive)[1]

        def sampler(n: int, band: Band | None) -> Sample:
            X, y = clean.examples(n, band)
            replaced = np.flatnonzero(self.streams("flips").random(n) < self.budget)
            X[replaced], y[replaced] = point, wrong
            return Sample(X, y, n)

        return Oracle(2, sampler)
