"""Learners for any marginal, which get a margin from the Forster transform.

BFKV is for random classification noise. The other two are for bounded noise, and promise an error
of ν + ε, which can be far above opt.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from suite.arrays import Array, Floats, Signs, lifted, signs, unit
from suite.learners.base import BinaryLearner
from suite.learners.halfspaces.averaging import average_direction
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import Count, Positive, Proportion, Rate, parameters
from suite.solvers.forster import Forster, forster_transform, whitening_transform
from suite.solvers.leaky import leaky_descent
from suite.solvers.whitening import independent_columns, is_short

_NOISE_GRID = (0.0, 0.1, 0.2, 0.3, 0.4)


class MarginRule(NamedTuple):
    """Predicts the sign of w·z for a point that is transformed to a z with |w·z| ≥ 1/(2√r)."""

    transform: Forster
    w: Floats

    def margins(self, X: Floats) -> Floats:
        """w·z in units of that threshold."""
        return self.transform.apply(X) @ self.w * (2 * math.sqrt(len(self.w)))


@parameters
class BFKV(BinaryLearner):
    """A list of halfspaces with margins, which learns under random noise on any marginal.

    It is from Blum, Frieze, Kannan and Vempala (1998). Each round puts the points not yet covered
    in Forster position, where every halfspace has a margin on a share of them. The modified
    perceptron, with its statistics corrected for the noise rate `nu`, finds one that is right on
    that share. Rounds end when less than ε/2 of the sample is left. A point that no rule covers
    gets the sign of the last rule whose subspace holds it. Without `nu`, the rates 0, 0.1, ... 0.4
    are tried, and the list with the fewest training errors is kept.

    This is a reconstruction. The Forster transform replaces the paper's outlier removal; the
    perceptron starts from Averaging instead of random vectors, and returns its best iterate; and
    all rounds share one sample. With fewer than 10 rows for each dimension there is one rule, on
    points that are whitened in part.

    Args:
        nu: The rate at which it assumes that labels are flipped. With None, five rates are tried.

    >>> import numpy as np
    >>> from suite.learners import BFKV
    >>> X = np.random.default_rng(0).standard_cauchy((2000, 2))
    >>> BFKV().fit(X, (X[:, 0] > 1) ^ (np.arange(2000) % 10 == 0)).score(X, X[:, 0] > 1) > 0.97
    True
    """

    name = "bfkv"

    epsilon: Proportion = 0.01
    nu: Rate | None = None
    fit_intercept: bool = True

    def _fit(self, X: Floats, y: Signs) -> None:
        self.centre_, self.columns_ = _coordinates(X, self.fit_intercept)
        X = lifted(X, self.centre_).take(self.columns_, axis=1)
        rates = _NOISE_GRID if self.nu is None else [self.nu]
        lists = {nu: self._rules(X, y, nu) for nu in rates}
        self.nu_ = min(lists, key=lambda nu: (signs(_list_scores(lists[nu], X)) != y).sum())
        self.rules_ = lists[self.nu_]
        self.diagnostics_ = {"rules": len(self.rules_)}

    def _rules(self, X: Floats, y: Signs, nu: float) -> list[MarginRule]:
        rules, few = [], self.epsilon / 2 * len(X)
        X, y = X[X.any(axis=1)], y[X.any(axis=1)]
        if len(X) and is_short(X):
            # What a rule leaves of a short table is too little to learn another from.
            transform = whitening_transform(X)
            w = _modified_perceptron(transform.apply(X), y, nu, self.epsilon)
            return [MarginRule(transform, w)]
        while len(X) > few:
            transform = forster_transform(X)
            inside = transform.contains(X)
            w = _modified_perceptron(transform.apply(X[inside]), y[inside], nu, self.epsilon)
            rule = MarginRule(transform, w)
            covered = inside & (np.abs(rule.margins(X)) >= 1)
            if not covered.any():
                break
            rules.append(rule)
            X, y = X[~covered], y[~covered]
        return rules

    def _score(self, X: Floats) -> Floats:
        return _list_scores(self.rules_, lifted(X, self.centre_).take(self.columns_, axis=1))


def _coordinates(X: Floats, intercept: bool) -> tuple[Floats | None, Array]:
    """The centre, and the columns that a list of rules reads."""
    centre = np.median(X, axis=0) if intercept else None
    # With a redundant column, round-off would put a new row outside every rule's subspace.
    return centre, independent_columns(X, centre)


def _modified_perceptron(Z: Floats, y: Signs, nu: float, epsilon: float) -> Floats:
    """A unit w that errs little on the unit rows of Z that are at least 1/(2√r) from its boundary.

    With s = sign(w·z), the mean of (y/(1 - 2 nu) - s)/2 is the true label where w is wrong and 0
    where it is right. So the rate and the sum of the mistakes are known without knowing any one of
    them.
    """
    r = Z.shape[1]
    # In Forster position this is within arccos(1/√r) of the target, like a lucky random start.
    w = best = average_direction(Z, y)
    least, debiased = math.inf, y / (1 - 2 * nu)
    for _ in range(math.ceil(4 * r * math.log(r + 1))):
        margins = Z @ w
        sides, far = np.sign(margins), np.abs(margins) >= 1 / (2 * math.sqrt(r))
        mistakes = (debiased - sides) / 2 * far
        rate = -float(mistakes @ sides) / max(int(np.count_nonzero(far)), 1)
        if rate < least:
            best, least = w, rate
        if rate <= epsilon / 2:
            break
        u = unit(mistakes @ Z)
        w = w - (w @ u) * u
        if w @ w < 1e-20:
            break
        w = unit(w)
    return best


def _list_scores(rules: list[MarginRule], X: Floats) -> Floats:
    scores = rules[0].margins(X) if rules else np.zeros(len(X))
    waiting: Array = np.arange(len(X))
    for rule in rules:
        inside, margins = rule.transform.contains(X), rule.margins(X)
        scores[waiting[inside]] = margins[inside]
        left = ~inside | (np.abs(margins) < 1)
        X, waiting = X[left], waiting[left]
    return scores


# FilterTron counts the errors of every so many iterates.
_STEPS_BETWEEN_CANDIDATES = 5


@parameters
class FilterTron(HalfspaceLearner):
    """Descends the leaky loss on its worst slab (Chen, Koehler, Moitra and Yau, 2020).

    The leak is ν + ε, at most 1/2, and the slabs hold 1/slabs, 2/slabs, ... of the points. The
    theorem needs a margin, which `spread` supplies by a Forster transform. ``keep="best"`` returns
    the iterate with the fewest training errors. The step shrinks geometrically from `first_step` to
    `last_step`. The authors' experiment takes 2000 steps of 0.05, with ``spread=False,
    keep="last"``.

    Args:
        epsilon: It aims at an error of ν plus this.
        slabs: Each step chooses among this many nested slabs. With 1 there is no filter.
        steps: The number of gradient steps.

    >>> import numpy as np
    >>> from suite.learners import FilterTron
    >>> X = np.random.default_rng(0).standard_normal((1000, 3)) * [1, 100, 0.01]
    >>> FilterTron(random_state=0).fit(X, X[:, 2] > 0.005).score(X, X[:, 2] > 0.005) > 0.97
    True
    """

    name = "filtertron"
    _rethreshold = True

    epsilon: Proportion = 0.05
    nu: Rate = 0.2
    slabs: Count = 10
    steps: Count = 300
    first_step: Positive = 10.0
    last_step: Positive = 1e-4
    spread: bool = True
    keep: Literal["best", "last"] = "best"
    fit_intercept: bool = True
    random_state: int | None = None

    def _normal(self, X: Floats, y: Signs) -> Floats:
        matrix, Z = _spread_out(X) if self.spread and X.any() else (np.eye(X.shape[1]), X)
        A = Z * y[:, None]
        rng = check_random_state(self.random_state)
        start = unit(rng.standard_normal(A.shape[1]))
        leak = min(self.nu + self.epsilon, 0.5)
        step_sizes = np.geomspace(self.first_step, self.last_step, self.steps)
        path = list(leaky_descent(A, start, leak, self.slabs, step_sizes, rng))
        candidates = path[::-_STEPS_BETWEEN_CANDIDATES] if self.keep == "best" else path[-1:]
        return matrix @ min(candidates, key=lambda w: np.count_nonzero(A @ w <= 0))


def _spread_out(X: Floats) -> tuple[Floats, Floats]:
    """A linear map, and the mapped rows at length 1."""
    transform = whitening_transform(X) if is_short(X) else forster_transform(X)
    # One halfspace has to serve every row, and the transform of a crowded subspace leaves some out.
    if (transform.contains(X) != X.any(axis=1)).any():
        transform = whitening_transform(X)
    return transform.matrix, transform.apply(X)


class TailRule(NamedTuple):
    """Predicts the sign of w·z where z, the transformed point, has |w·z| ≥ threshold."""

    transform: Forster
    w: Floats
    threshold: float

    def votes(self, X: Floats) -> Floats:
        """-1 or +1 where the rule applies, and 0 elsewhere."""
        scores = self.transform.apply(X) @ self.w
        applies = self.transform.contains(X) & (np.abs(scores) >= self.threshold)
        return (signs(scores) * applies).astype(float)


@parameters
class LeakyDecisionList(BinaryLearner):
    """A list of halfspaces, each trusted far out (Diakonikolas, Gouleakis and Tzamos, 2019).

    Each round spreads the uncovered points by a Forster transform, minimises the leaky loss on
    them, and covers the region |w·z| ≥ T whose error rate has the lowest upper confidence limit.
    Once at most ε/2 of the points is left, the last rule of `rules_` takes everything. The leak is
    ν + ε/2. With fewer than 10 rows for each dimension there is one rule, on points that are
    whitened in part.

    Args:
        epsilon: It aims at an error of ν plus this.
        steps: Each rule is found in this many gradient steps, of size `step_size`.
    """

    name = "leaky-list"

    epsilon: Proportion = 0.05
    nu: Rate = 0.2
    steps: Count = 100
    step_size: Positive = 1.0
    fit_intercept: bool = True
    random_state: int | None = None

    def _fit(self, X: Floats, y: Signs) -> None:
        rng = check_random_state(self.random_state)
        self.centre_, self.columns_ = _coordinates(X, self.fit_intercept)
        X = lifted(X, self.centre_).take(self.columns_, axis=1)
        few = self.epsilon / 2 * len(X)
        self.rules_: list[TailRule] = []
        self.default_ = 1.0 if y.sum() > 0 else -1.0
        # What a rule leaves of a short table is too little to learn another from.
        short = is_short(X)
        while X.any():
            transform = whitening_transform(X) if short else forster_transform(X)
            rule = self._next_rule(X, y, transform, rng, last=short or len(X) <= few)
            left = rule.votes(X) == 0
            if left.all():
                break
            X, y = X.compress(left, axis=0), y[left]
            self.rules_.append(rule)
        if self.rules_:
            self.rules_[-1] = self.rules_[-1]._replace(threshold=0.0)

    def _next_rule(
        self, X: Floats, y: Signs, transform: Forster, rng: np.random.RandomState, last: bool
    ) -> TailRule:
        inside = transform.contains(X)
        Z, y = transform.apply(X.compress(inside, axis=0)), y[inside]
        A = Z * y[:, None]
        leak = min(self.nu + self.epsilon / 2, 0.5)
        step_sizes = np.full(self.steps, self.step_size)
        path = leaky_descent(A, average_direction(Z, y), leak, 1, step_sizes, rng)
        w = np.mean(list(path)[self.steps // 2 :], axis=0)
        return TailRule(transform, w, 0.0 if last else safest_threshold(A @ w, self.epsilon))

    def _score(self, X: Floats) -> Floats:
        X = lifted(X, self.centre_).take(self.columns_, axis=1)
        scores, left = np.full(len(X), self.default_), np.arange(len(X))
        for rule in self.rules_:
            votes = rule.votes(X[left])
            scores[left[votes != 0]] = votes[votes != 0]
            left = left[votes == 0]
        return scores


def safest_threshold(margins: Floats, least_share: float) -> float:
    """The T whose |margin| >= T holds this share, with the least error rate plus 1/√size."""
    order = np.argsort(-np.abs(margins))
    distances = np.append(np.abs(margins[order]), 0.0)
    sizes = np.arange(1, len(margins) + 1)
    limits = np.cumsum(margins[order] <= 0) / sizes + 1 / np.sqrt(sizes)
    limits[: math.ceil(least_share * len(margins)) - 1] = np.inf
    # A threshold cannot part equal distances, nor ones that differ by round-off.
    limits[:-1][distances[1:-1] >= distances[:-2] * (1 - 1e-9)] = np.inf
    k = int(limits.argmin())
    return float(distances[k] + distances[k + 1]) / 2
