"""Margin-based localization (Awasthi, Balcan and Long, 2017): the chapter's Figures 4 and 5.

After it come the learners that are built on it.
"""

import math
from typing import NamedTuple

import numpy as np

from suite.arrays import Floats, Signs, signs, unit
from suite.learners.base import OracleLearner
from suite.learners.halfspaces.averaging import average_direction
from suite.learners.halfspaces.base import AdaptiveHalfspaceLearner, HalfspaceLearner, Restate
from suite.learners.halfspaces.polynomial import L1PolynomialRegression, check_monomials
from suite.learners.parameters import (
    Count,
    CountOrZero,
    Positive,
    Proportion,
    Rate,
    Solver,
    parameters,
)
from suite.oracle import Band, Batch, Oracle
from suite.solvers.hinge import hinge_in_band
from suite.solvers.outliers import spectral_weights

# A table's band has run out once it holds fewer rows than this for each dimension.
_ROWS_PER_DIMENSION = 10
# Iterates are compared on this many points of each band at most, and a win takes this many standard
# errors.
_WITNESSES = 2000
_CLEAR_WIN = 3.0


class Round(NamedTuple):
    """The band is |w·x + intercept| ≤ γ, for a w of length 1.

    The target is taken to lie within an angle α of w, once the points are isotropic.
    """

    w: Floats
    alpha: float
    gamma: float
    intercept: float = 0.0

    @property
    def band(self) -> Band:
        """The points that this round may label."""
        return Band(self.w, -self.gamma - self.intercept, self.gamma - self.intercept)


@parameters
class Localization(AdaptiveHalfspaceLearner):
    """Minimises hinge loss in ever narrower bands at its boundary, halving the angle each round.

    Round k labels n points with |w·x| ≤ γ = band_ratio · α, where α = π / 2ᵏ, and minimises the
    hinge loss at scale τ = hinge_ratio · γ over the vectors within α of w.

    Departures from the chapter: it starts from Averaging on n points; the loss is averaged over the
    band alone; there are ceil(lg(1/ε)) - 1 rounds; a minimiser of 0 keeps w; and the two ratios are
    practical values, not those of the proof. The last iterate is returned, unless an earlier one
    clearly beats it on the labels of its own band: an adversary can fill the bands that are
    narrower than its budget, and this undoes those rounds without knowing the budget. `rounds_`
    holds each round's w, α, γ and intercept, in the coordinates of the data, and `diagnostics_`
    counts the idle rounds and the undone ones.

    Args:
        rollback: Whether an earlier iterate may replace the last. The source has no such step.

    >>> import numpy as np
    >>> from suite.learners import Localization
    >>> X = np.random.default_rng(0).standard_normal((2000, 3))
    >>> Localization().fit(X, X[:, 0] > 0.5).score(X, X[:, 0] > 0.5) > 0.99
    True
    """

    name = "localization"

    epsilon: Proportion = 1e-3
    n: Count | None = None
    band_ratio: Positive = 1.1
    hinge_ratio: Positive = 0.25
    fit_intercept: bool = True
    solver: Solver = "fast"
    rollback: bool = True

    def _learn(self, oracle: Oracle, n: int) -> Floats:
        w = self._start(oracle, n)
        self._forget_rounds()
        witnesses = []
        for k in range(1, math.ceil(math.log2(1 / self.epsilon))):
            alpha = math.pi / 2**k
            current = Round(w, alpha, self.band_ratio * alpha)
            batch = oracle.draw(n, current.band)
            if len(batch) < min(n, _ROWS_PER_DIMENSION * oracle.d):
                break
            self.rounds_.append(current)
            v = self._band_step(batch, current, oracle)
            if v.any():
                w = unit(v)
            else:
                self.diagnostics_["idle_rounds"] += 1
            rows = np.arange(0, len(batch), math.ceil(len(batch) / _WITNESSES))
            witnesses.append((current.w, batch.X[rows], batch.labels(rows)))
        if self.rollback:
            for undone, (earlier, X, y) in enumerate(reversed(witnesses), start=1):
                if _clearly_beats(earlier, w, X, y):
                    w, self.diagnostics_["undone_rounds"] = earlier, undone
        return w

    def _forget_rounds(self) -> None:
        self.rounds_: list[Round] = []
        self.diagnostics_ = {"idle_rounds": 0, "undone_rounds": 0}

    def _fit_one_class(self) -> None:
        super()._fit_one_class()
        self._forget_rounds()

    def _restate_steps(self, restate: Restate) -> None:
        for k, one in enumerate(self.rounds_):
            w, intercept = restate(one.w, one.intercept)
            length = math.hypot(*w) or 1.0
            self.rounds_[k] = Round(w / length, one.alpha, one.gamma / length, intercept / length)

    def _start(self, oracle: Oracle, n: int) -> Floats:
        return average_direction(*oracle.examples(n))

    def _band_step(self, batch: Batch, current: Round, oracle: Oracle) -> Floats:
        """A vector within alpha of w that does well in the band, or 0."""
        return self._minimise_hinge(batch.X, batch.labels(), current)

    def _minimise_hinge(
        self, X: Floats, y: Signs, current: Round, weights: Floats | None = None
    ) -> Floats:
        tau = self.hinge_ratio * current.gamma
        return hinge_in_band(X * y[:, None], current.w, current.alpha, tau, weights, self.solver)


def _clearly_beats(challenger: Floats, w: Floats, X: Floats, y: Signs) -> bool:
    """A sign test on the points where the two halfspaces differ."""
    predicted = signs(X @ challenger)
    wins = (predicted * y)[predicted != signs(X @ w)]
    return bool(wins.sum() > _CLEAR_WIN * math.sqrt(len(wins)))


@parameters
class ReusedLocalization(HalfspaceLearner):
    """Localization on one sample, which serves every round.

    This is `Localization.fit`. Given an oracle, `Localization` draws afresh in every round, as its
    proof requires, and pays for that in draws. This learner never asks for one.
    """

    name = "localization-reused"
    _rethreshold = True

    epsilon: Proportion = 1e-3
    fit_intercept: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return Localization(self.epsilon, fit_intercept=False).fit(X, y).coef_[0]


# A band that loses more of its weight is mostly the adversary's, and the rest proves nothing.
_MOST_REMOVED = 0.5


class OutlierLocalization(Localization):
    """Localization that softly removes outliers from each band before minimising hinge loss.

    This is the chapter's Theorem 11, for malicious noise. The weights come from a spectral filter,
    which caps the band's variance in every direction. The source solves a linear program that caps
    it only in the directions within α of w; the filter's condition implies that one. The first
    vector is Averaging behind the same filter, and a round whose band loses over half its weight is
    idle.

    The filter expects clean points to be isotropic. `fit` can only make the given rows so, outliers
    included, and then sees the outliers that crowd a band but not those that stretch the whole
    table.
    """

    name = "localization-outlier"

    def _start(self, oracle: Oracle, n: int) -> Floats:
        X, y = oracle.examples(n)
        return average_direction(X * spectral_weights(X)[:, None], y)

    def _band_step(self, batch: Batch, current: Round, oracle: Oracle) -> Floats:
        weights = spectral_weights(batch.X)
        if weights.mean() < 1 - _MOST_REMOVED:
            return np.zeros_like(current.w)
        return self._minimise_hinge(batch.X, batch.labels(), current, weights)


@parameters
class PolynomialLocalization(Localization):
    """Localization that relabels each band by a polynomial before minimising hinge loss.

    This is the chapter's Figure 7, for any bounded noise (Awasthi, Balcan, Haghtalab and Zhang,
    2016). Each round fits L1 polynomial regression to n labelled points of the band, draws n more
    without their labels, and gives those the polynomial's. The degree is a small parameter where
    the proof needs a huge one. A round whose polynomial is constant says nothing about the
    boundary, and keeps w.
    """

    name = "localization-polynomial"
    check_columns = check_monomials

    degree: Count = 3
    epsilon: Proportion = 1e-3
    n: Count | None = None
    band_ratio: Positive = 1.1
    hinge_ratio: Positive = 0.25
    fit_intercept: bool = True
    solver: Solver = "fast"

    def _start(self, oracle: Oracle, n: int) -> Floats:
        self.check_columns(oracle.d)
        return super()._start(oracle, n)

    def _band_step(self, batch: Batch, current: Round, oracle: Oracle) -> Floats:
        denoiser = L1PolynomialRegression(self.degree, self.solver).fit(batch.X, batch.labels())
        if denoiser.constant_:
            return np.zeros_like(current.w)
        X = oracle.draw(len(batch), current.band).X
        return self._minimise_hinge(X, denoiser.predict(X), current)


# One in so many points of the strip is held out, to choose between polynomial and halfspace.
_HELD_OUT_EVERY = 4


@parameters
class StripPolynomial(OracleLearner):
    """Localization's halfspace, overruled by an L1 polynomial in a strip around its boundary.

    This is the scheme of Daniely (2015). ν is a guess at opt. Localization stops at that accuracy,
    and the strip reaches strip_ratio · ν standard deviations from the boundary. Without a guess,
    the halfspace's own error serves. The polynomial, `polynomial_`, is None unless it beats the
    halfspace on held-out points. Degree 0 fits none. From an oracle, the strip and each round of
    localization take n labels.

    Args:
        epsilon: The least error that localization aims for, and the least guess at opt.
        nu: A guess at opt, the best halfspace's error. 0 means no guess.

    >>> import numpy as np
    >>> from suite.learners import StripPolynomial
    >>> X = np.random.default_rng(0).standard_normal((3000, 2))
    >>> y = X[:, 0] > 0.2 * X[:, 1] ** 2
    >>> plain, bent = (StripPolynomial(degree).fit(X, y).score(X, y) for degree in (0, 5))
    >>> plain < bent
    True
    """

    name = "ptas"
    check_columns = check_monomials
    oracle_through_origin = True

    degree: CountOrZero = 3
    epsilon: Proportion = 1e-3
    nu: Rate = 0.0
    strip_ratio: Positive = 12.0
    fit_intercept: bool = True

    def _fit_oracle(self, oracle: Oracle, n: int) -> None:
        self.halfspace_ = self._localization(oracle.d).fit_oracle(oracle, n)
        self.width_ = self.strip_ratio * (self.nu or self._guess_opt(*oracle.examples(n)))
        self.polynomial_: L1PolynomialRegression | None = None
        if self.degree:
            self._fit_strip(*oracle.examples(n, Band.around(self.halfspace_.coef_[0], self.width_)))

    def _fit(self, X: Floats, y: Signs) -> None:
        self.halfspace_ = self._localization(X.shape[1]).fit(X, y)
        scores = self._distance(X)
        self.width_ = self.strip_ratio * (self.nu or self._guess_opt(X, y)) * float(scores.std())
        self.polynomial_ = None
        if self.degree:
            inside = np.abs(scores) <= self.width_
            self._fit_strip(X[inside], y[inside])

    def _localization(self, d: int) -> Localization:
        self.check_columns(d)  # Refuses before any work is done.
        return Localization(max(self.nu, self.epsilon), fit_intercept=self.fit_intercept)

    def _guess_opt(self, X: Floats, y: Signs) -> float:
        return max(float(np.mean(signs(self._distance(X)) != y)), self.epsilon)

    def _fit_strip(self, X: Floats, y: Signs) -> None:
        # Counting within each class keeps a sorted or periodic table from skewing the split.
        held = np.where(y > 0, np.cumsum(y > 0), np.cumsum(y < 0)) % _HELD_OUT_EVERY == 0
        if held.any():
            polynomial = L1PolynomialRegression(self.degree).fit(X[~held], y[~held])
            to_beat = np.mean(signs(self._distance(X[held])) == y[held])
            if polynomial.score(X[held], y[held]) > to_beat:
                self.polynomial_ = polynomial

    def _distance(self, X: Floats) -> Floats:
        return X @ self.halfspace_.coef_[0] + self.halfspace_.intercept_[0]

    def _score(self, X: Floats) -> Floats:
        scores = self._distance(X)
        inside = np.abs(scores) <= self.width_
        if self.polynomial_ is not None and inside.any():
            distance = np.abs(scores[inside]).clip(min=np.finfo(float).tiny)
            scores[inside] = distance * self.polynomial_.predict(X[inside])
        return scores
