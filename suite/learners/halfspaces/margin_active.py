"""Margin-based active learning (Balcan, Broder and Zhang, 2007), without noise and with it."""

import math
from typing import Annotated

import numpy as np

from suite.arrays import Floats, Signs, unit
from suite.errors import InconsistentDataError
from suite.learners.halfspaces.averaging import average_direction
from suite.learners.halfspaces.base import AdaptiveHalfspaceLearner
from suite.learners.parameters import (
    Between,
    Count,
    OnInconsistent,
    Positive,
    Proportion,
    parameters,
)
from suite.oracle import Band, Oracle
from suite.solvers.clumps import best_on_lines
from suite.solvers.separation import least_violation, separate


@parameters
class MarginActive(AdaptiveHalfspaceLearner):
    """Fits every label so far without error, then asks for more in a band half as wide.

    For noiseless data.

    It labels n points anywhere, and then in round k another n with |w·x| ≤ band_ratio · π / 2ᵏ, for
    ceil(lg(1/ε)) - 1 rounds. Of the consistent vectors it takes the one with the largest margin.
    Where there is none, ``on_inconsistent="best-effort"`` minimises the total violation instead of
    raising.
    """

    name = "margin-active"

    epsilon: Proportion = 1e-3
    n: Count | None = None
    band_ratio: Positive = 0.5
    fit_intercept: bool = True
    on_inconsistent: OnInconsistent = "raise"

    def _learn(self, oracle: Oracle, n: int) -> Floats:
        X, y = oracle.examples(n)
        A: Floats = X * y[:, None]
        w = self._consistent(A)
        for k in range(1, math.ceil(math.log2(1 / self.epsilon))):
            if not w.any():
                break
            X, y = oracle.examples(n, Band.around(w, self.band_ratio * math.pi / 2**k))
            if len(y):
                A = np.concatenate([A, X * y[:, None]])
                w = self._consistent(A)
        return w

    def _consistent(self, A: Floats) -> Floats:
        v = separate(A)
        if v is None and self.on_inconsistent == "raise":
            raise InconsistentDataError(
                "the labelled points are not separable by a halfspace; use an active learner "
                "that tolerates noise, such as Localization (`localization`), or set "
                "on_inconsistent='best-effort'"
            )
        v = least_violation(A) if v is None else v
        return unit(v) if v.any() else v


_LARGEST_KAPPA = 8
_RIGHT_ANGLE = math.pi / 2
_MORE_THAN_ANY_TABLE = 10**40


@parameters
class TsybakovActive(AdaptiveHalfspaceLearner):
    """Minimises the errors in a band that halves, with more labels as they grow noisier.

    For labels whose bias from a coin toss falls as the distance from the boundary to the power
    `kappa`.

    The first round labels points anywhere. Each later one labels points with |w·x| ≤ b, and turns w
    by at most the angle b, to where it errs least on them. b halves down to
    band_ratio · ε^(1/(1 + κ)). The last round has n labels. The others have them in proportion to
    b^(-2κ), times the number of rounds that are left, since an early miss cannot be mended.

    The search is exact in the plane. In more dimensions it turns w once towards each of d - 1
    directions, which is a heuristic.

    Args:
        epsilon: The excess error to aim for.
        kappa: The exponent κ of the noise, above 0 and below 8.
        n: The examples in the last round. None means all rows of the table, in every round.

    >>> import numpy as np
    >>> from suite.learners import TsybakovActive
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((5000, 2))
    >>> y = X[:, 0] > rng.uniform(-1, 1, 5000)  # A coin toss at the boundary.
    >>> TsybakovActive().fit(X, y).score(X, X[:, 0] > 0) > 0.95
    True
    """

    name = "tsybakov-active"
    told = ("epsilon", "kappa")

    epsilon: Proportion = 0.01
    kappa: Annotated[float, Between("(", 0, _LARGEST_KAPPA, ")")] = 1.0
    n: Count | None = None
    band_ratio: Positive = 6.0
    fit_intercept: bool = True

    def _learn(self, oracle: Oracle, n: int) -> Floats:
        last = min(self.band_ratio * self.epsilon ** (1 / (1 + self.kappa)), _RIGHT_ANGLE)
        bands = math.ceil(math.log2(_RIGHT_ANGLE / last))

        def labels(width: float, rounds_left: int) -> int:
            return math.ceil(n * rounds_left * (last / width) ** (2 * self.kappa))

        X, y = oracle.examples(labels(_RIGHT_ANGLE, bands + 1))
        w = _turned(average_direction(X, y), X, y, _RIGHT_ANGLE)
        for rounds_left in range(bands, 0, -1):
            width = last * 2 ** (rounds_left - 1)
            X, y = oracle.examples(labels(width, rounds_left), Band.around(w, width))
            if len(y):
                w = _turned(w, X, y, width)
        return w

    def _size_for(self, rows: int) -> int:
        # A table's labels are already paid for, so even the first round takes them all.
        return _MORE_THAN_ANY_TABLE


def _turned(w: Floats, X: Floats, y: Signs, reach: float) -> Floats:
    """w, turned by at most `reach` towards each direction at right angles to it, to err least."""
    A, votes = X * y[:, None], np.ones(len(y))
    for direction in np.linalg.svd(w[None, :])[2][1:]:
        w = best_on_lines(A, votes, w, direction[None, :], reach)
    return w
