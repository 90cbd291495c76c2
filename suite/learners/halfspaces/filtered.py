"""Learners for corrupted samples, which take means behind a filter for outliers."""

import math

import numpy as np
from scipy import special
from sklearn.utils import check_random_state

from suite.arrays import Array, Floats, Signs, signs, unit
from suite.learners.base import OracleLearner
from suite.learners.halfspaces.averaging import average_direction
from suite.learners.halfspaces.base import AdaptiveHalfspaceLearner, HalfspaceLearner
from suite.learners.parameters import Count, Positive, Proportion, Rate, parameters
from suite.oracle import Band, Oracle
from suite.solvers.outliers import spectral_weights, variance_limit
from suite.solvers.scaling import scalings
from suite.solvers.threshold import best_threshold
from suite.solvers.whitening import learning_whitener, principal_axes


def smooth_boost(A: Floats, epsilon: float, rounds: int) -> Floats:
    """The sum of weighted means of the rows of A, each an isotropic point times its label.

    A row's weight is min(1, exp(-its margin so far)). The rounds end before the mean weight falls
    below epsilon, so no row ever has more than 1/epsilon times its share, or once the weighted mean
    is that short.
    """
    w = A.mean(axis=0)
    for _ in range(rounds - 1):
        weights = A @ -w
        np.exp(np.minimum(weights, 0, out=weights), out=weights)
        total = weights.sum()
        if total < epsilon * len(A):
            break
        mean = weights @ A / total
        if math.sqrt(mean @ mean) < epsilon:
            break
        w += mean
    return w


def table_inliers(X: Floats) -> Array:
    """The rows that pass the filter when the clean variance is unknown, and is judged by medians.

    Where most rows fail, the spread is not the work of a few outliers, and all are kept.
    """
    X = X / (np.abs(X).max() or 1.0)
    axes = principal_axes(X)[1]
    deviation = np.median(np.abs(X @ axes.T), axis=0).max() / special.ndtri(0.75)
    kept = spectral_weights(X @ axes.T, variance_limit(*X.shape) * deviation**2, soft=False) > 0
    return kept if kept.mean() > 0.5 else np.ones(len(X), dtype=bool)


@parameters
class OutlierAveraging(AdaptiveHalfspaceLearner):
    """Deletes points that inflate a variance, then boosts Averaging with bounded weights.

    It is from Klivans, Long and Servedio (2009). ``rounds=1`` is Averaging after the filter, which
    suffices on spherically symmetric inputs. The filter acts above a variance of 2 (1 + √(d/n))²,
    and the booster's step is the weak learner's own advantage. A table is filtered before it is
    whitened, since whitening would hide its outliers. The fit to all of its rows is kept instead if
    that makes fewer errors on them.

    Args:
        epsilon: The error to aim for. No point gets more than 1/ε times its share of the weight.
        n: The number of examples in all. None means all rows of the table.
        rounds: The most rounds of boosting.

    >>> import numpy as np
    >>> from suite.learners import OutlierAveraging
    >>> X = np.random.default_rng(0).standard_normal((1000, 2))
    >>> y = X[:, 0] > 0
    >>> X[:30], y[:30] = [0, 1000], True
    >>> OutlierAveraging().fit(X, y).score(X[30:], y[30:]) > 0.98
    True
    """

    name = "outlier-averaging"

    epsilon: Proportion = 0.01
    n: Count | None = None
    rounds: Count = 500
    fit_intercept: bool = True

    def _fit(self, X: Floats, y: Signs) -> None:
        by_medians, _ = scalings(X, self.fit_intercept)
        kept = table_inliers((X - by_medians.centre) / by_medians.scale)
        super()._fit(X, y)
        # A rare class can lie far out, and is no outlier for that.
        if kept.all() or len(np.unique(y[kept])) < 2:
            return
        errors, unfiltered = self._errors(X, y), (self.coef_[0], self.intercept_[0])
        super()._fit(X[kept], y[kept])
        # Far rows can be honest ones with a missing-value code, which new rows will hold too.
        if errors < self._errors(X, y):
            self._set_halfspace(*unfiltered)

    def _errors(self, X: Floats, y: Signs) -> int:
        return int(np.count_nonzero(signs(self._score(X)) != y))

    def _learn(self, oracle: Oracle, n: int) -> Floats:
        X, y = oracle.examples(n)
        kept = spectral_weights(X, soft=False) > 0
        if kept.any():
            X, y = X[kept], y[kept]
        w = smooth_boost(np.asfortranarray(X * y[:, None]), self.epsilon, self.rounds)
        return unit(w) if w.any() else average_direction(X, y)


# Points beyond this many sigmas would be 0.05% of those accepted, and are not drawn.
_REACH = 3.5
# A round needs this many accepted points for each dimension.
_ROWS_PER_DIMENSION = 5
# The chance that a clean sample has a point long enough to be pruned.
_PRUNING_RISK = 0.1


def chow_halfspace(Z: Floats, y: Signs, biased: bool) -> tuple[Floats, float]:
    """The unit w and t of sign(w·z + t) on a Gaussian, from E[y] = 2 Φ(t) - 1 and E[y z] ∝ w."""
    n, d = Z.shape
    kept = np.einsum("ij,ij->i", Z, Z) <= special.chdtri(d, _PRUNING_RISK / n)
    if kept.any():
        kept[kept] = spectral_weights(Z[kept], soft=False) > 0
    if kept.any():
        Z, y = Z[kept], y[kept]
    if not biased:
        return average_direction(Z, y), 0.0
    # Centring keeps the direction, and spares a rare class the common one's sampling noise.
    w = average_direction(Z - Z.mean(axis=0), y)
    return w, float(special.ndtri(((y > 0).sum() + 0.5) / (len(y) + 1)))


def acceptance(position: Floats, t: float, sigma: float) -> Floats:
    """The chances of keeping points that give a normal w·x the mean -t and deviation sigma."""
    return np.exp(-(sigma**-2 - 1) * (position + t / (1 - sigma**2)) ** 2 / 2)


@parameters
class ChowLocalization(HalfspaceLearner, OracleLearner):
    """Reads a halfspace and its offset from filtered means, in ever thinner Gaussian slices.

    It follows Diakonikolas, Kane and Stewart (2018). Each round draws n points near the boundary,
    keeps a Gaussian of deviation σ by rejection, stretches it back to a standard one, and estimates
    the halfspace there. Sigma halves until the slice holds about mass_ratio · max(ν, ε) of the
    points. It assumes Gaussian inputs, and is a simplified reconstruction. It finds an intercept
    from an oracle too.

    Args:
        nu: It assumes that at most this share of the examples is corrupted.
    """

    name = "chow-localization"
    oracle_through_origin = False

    epsilon: Proportion = 1e-3
    nu: Rate = 0.0
    n: Count | None = None
    mass_ratio: Positive = 8.0
    fit_intercept: bool = True
    random_state: int | None = None

    def _fit_oracle(self, oracle: Oracle, n: int) -> None:
        self._set_halfspace(*self._estimates(oracle, n, self.fit_intercept)[-1])

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return self._best_on_table(X, y, biased=False)[0]

    def _with_intercept(self, X: Floats, y: Signs) -> tuple[Floats, float]:
        return self._best_on_table(X, y, biased=True)

    def _best_on_table(self, X: Floats, y: Signs, biased: bool) -> tuple[Floats, float]:
        """A table need not be Gaussian, and rounds can then go astray, so its errors choose."""
        W = learning_whitener(X)
        Z = X @ W
        normals = [w for w, _ in self._estimates(Oracle.over_rows(Z, y), self.n or len(Z), biased)]
        candidates = [
            (w, -best_threshold(Z @ w, y) if biased else 0.0)
            for w in [*normals, average_direction(Z, y)]
        ]
        w, t = min(candidates, key=lambda one: np.count_nonzero(signs(Z @ one[0] + one[1]) != y))
        return W @ w, t

    def _estimates(self, oracle: Oracle, n: int, biased: bool) -> list[tuple[Floats, float]]:
        rng = check_random_state(self.random_state)
        w, t = chow_halfspace(*oracle.examples(n), biased)
        estimates = [(w, t)]
        sigma, last = 1.0, False
        while not last:
            thinnest = self.mass_ratio * max(self.nu, self.epsilon) * math.exp(min(t * t / 2, 100))
            if thinnest > min(sigma, 0.5):
                break
            last = thinnest >= sigma / 2
            sigma = max(sigma / 2, thinnest)
            batch = oracle.draw(n, Band(w, -t - _REACH * sigma, -t + _REACH * sigma))
            rows = np.flatnonzero(rng.random_sample(len(batch)) < acceptance(batch.X @ w, t, sigma))
            if len(rows) < _ROWS_PER_DIMENSION * oracle.d:
                break
            position = batch.X[rows] @ w
            Z = batch.X[rows] + np.outer((position + t) / sigma - position, w)
            u, shift = chow_halfspace(Z, batch.labels(rows), biased)
            v = u + (u @ w) * (1 / sigma - 1) * w
            length = math.sqrt(v @ v)
            w, t = v / length, float(shift + (u @ w) * t / sigma) / length
            estimates.append((w, t))
        return estimates
