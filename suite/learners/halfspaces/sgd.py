"""Learners for bounded noise that step on one example at a time."""

import math

import numpy as np

from suite.arrays import Array, Floats, Signs, unit
from suite.learners.base import generator
from suite.learners.halfspaces.base import AdaptiveHalfspaceLearner, HalfspaceLearner
from suite.learners.parameters import Count, Positive, Proportion, Rate, UpToOne, parameters
from suite.oracle import Oracle
from suite.solvers.kernels import kernel
from suite.solvers.whitening import learning_whitener

_STEPS_PER_DIMENSION = 10


@parameters
class NonconvexSGD(AdaptiveHalfspaceLearner):
    """Projected stochastic gradient descent on a narrow sigmoid, flat only near ±target.

    It is from Diakonikolas, Kontonis, Tzamos and Zarifis (2020). The loss is S(-y w·x / σ) for unit
    w and the logistic function S. Each step takes one fresh example. Of the candidates and their
    negatives, the one with the fewest errors on n more examples is returned.

    Departures from the paper, which keeps one width and every iterate: σ is halved in stages of n
    steps, from between 1/2 and 1 down to its ε · √(1 - 2ν); a stage's step size is
    step_ratio · σ / (n (1 - 2ν)); and its one candidate is the mean of the second half of its
    iterates. On a table each stage is one pass in a random order, or as many as give 10 steps for
    each dimension.

    Args:
        staged: If False, each stage has the narrowest σ and steps of σ/√n, as in the paper.
    """

    name = "nonconvex-sgd"

    epsilon: Proportion = 0.01
    nu: Rate = 0.2
    n: Count | None = None
    step_ratio: Positive = 12.0
    fit_intercept: bool = True
    random_state: int | None = 0
    staged: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        W = learning_whitener(X)
        # One pass over few rows takes steps so long that the last ones undo the first.
        passes = math.ceil(_STEPS_PER_DIMENSION * W.shape[1] / len(X))
        return W @ self._learn(Oracle.over_rows(X @ W, y), self.n or len(X), passes)

    def _learn(self, oracle: Oracle, n: int, passes: int = 1) -> Floats:
        rng = generator(self.random_state)
        contrast = 1 - 2 * self.nu
        narrowest = self.epsilon * math.sqrt(contrast)
        w = np.zeros(oracle.d)
        w[0] = 1
        candidates = []
        for halvings in range(math.floor(-math.log2(narrowest)), -1, -1):
            X, y = oracle.examples(n)
            sigma = narrowest * 2**halvings if self.staged else narrowest
            steps = passes * len(y)
            step = sigma * (self.step_ratio / (steps * contrast) if self.staged else steps**-0.5)
            order = np.concatenate([rng.permutation(len(y)) for _ in range(passes)])
            total = sigmoid_steps(np.ascontiguousarray(X), y, order, w, sigma, step)
            candidates += [unit(total), -unit(total)]
        X, y = oracle.examples(n)
        errors = [np.count_nonzero(X @ v * y <= 0) for v in candidates]
        # Of equals the last, which has the least bias.
        return candidates[-1 - int(np.argmin(errors[::-1]))]


# Beyond this many widths from the boundary the sigmoid's slope is under 1e-15.
_FLAT = 35.0


@kernel("f8[::1](f8[:, ::1], i1[::1], i8[::1], f8[::1], f8, f8)")
def sigmoid_steps(
    X: Floats, y: Signs, order: Array, w: Floats, width: float, step: float
) -> Floats:
    """Step down S(-y w·x / width) on the unit sphere, for the rows in `order`, changing w in place.

    Returns the sum of the second half of the iterates.
    """
    d = len(w)
    total = np.zeros(d)
    for count, i in enumerate(order):
        score = 0.0
        for j in range(d):
            score += w[j] * X[i, j]
        if abs(score) < _FLAT * width:
            tail = math.exp(-abs(score) / width)
            push = step * y[i] * tail / (1 + tail) ** 2 / width
            square = 0.0
            for j in range(d):
                w[j] += push * (X[i, j] - score * w[j])
                square += w[j] * w[j]
            shrink = 1 / math.sqrt(square)
            for j in range(d):
                w[j] *= shrink
        if 2 * count + 1 >= len(order):
            for j in range(d):
                total[j] += w[j]
    return total


@parameters
class Perspectron(HalfspaceLearner):
    """A perceptron for bounded noise, whose steps are longest near its own boundary.

    It is from Chandrasekaran, Kontonis, Stavropoulos and Tian (2024). On any marginal with a margin
    it aims at an error of ν + ε, which may be above opt.

    The rows are scaled into the unit ball, shuffled and split in two. For each of the T rows of the
    first half, w moves from 0 by margin/(2√T) · (y - (1 - 2ν) sign(w·x)) x/(|w·x| + margin). Of
    evenly spaced iterates, the one that errs least on the second half is returned, and of equally
    good ones the latest. With an intercept, which the source does not have, the points are first
    centred, and columns on other scales than 1 are standardised.

    Args:
        margin: The least distance of a row from the true boundary, over the longest row's length.
        n_candidates: At most this many iterates are compared.
        reweight: If False, steps are not divided by |w·x| + margin. It then descends the leaky
            loss, which is right only under random classification noise.

    >>> import numpy as np
    >>> from suite.learners import Perspectron
    >>> rng = np.random.default_rng(0)
    >>> X = rng.choice([-1.0, 1.0], (4000, 3))
    >>> clean = X.sum(axis=1) > 0
    >>> learner = Perspectron(nu=0.2, margin=1 / 3, random_state=0)
    >>> learner.fit(X, clean ^ (rng.random(4000) < 0.2)).score(X, clean)
    1.0
    """

    name = "perspectron"
    told = ("nu", "margin")

    nu: Rate = 0.1
    margin: UpToOne = 0.1
    n_candidates: Count = 32
    reweight: bool = True
    fit_intercept: bool = True
    random_state: int | None = None
    standardise: bool = True

    def _normal(self, X: Floats, y: Signs) -> Floats:
        X = np.ascontiguousarray(X)
        order = generator(self.random_state).permutation(len(X))
        training, held_out = np.array_split(order, 2)
        # Dividing the step by the squared radius scales the rows into the ball, without a copy.
        squared_radius = np.einsum("ij,ij->i", X, X).max() or 1.0
        step = self.margin / (2 * math.sqrt(len(training))) / squared_radius
        count = min(self.n_candidates, len(training))
        latest_first = iterates(
            X, y, training, count, 1 - 2 * self.nu, step, self.margin, self.reweight
        )[::-1].copy()
        wrong = (latest_first @ X[held_out].T > 0) != (y[held_out] > 0)
        return latest_first[np.count_nonzero(wrong, axis=1).argmin()]


@kernel("f8[:, ::1](Array(f8, 2, 'C', readonly=True), i1[::1], i8[::1], i8, f8, f8, f8, b1)")
def iterates(
    X: Floats,
    y: Signs,
    rows: Array,
    count: int,
    contrast: float,
    step: float,
    margin: float,
    reweight: bool,
) -> Floats:
    """So many evenly spaced iterates of one pass over these rows, from w = 0 to the last."""
    kept = np.empty((count, X.shape[1]))
    w = np.zeros(X.shape[1])
    for k in range(count):
        for i in rows[k * len(rows) // count : (k + 1) * len(rows) // count]:
            score = np.dot(w, X[i])
            pull = step * (y[i] - (contrast if score > 0 else -contrast))
            if reweight:
                pull /= abs(score) + margin
            for j in range(len(w)):
                w[j] += pull * X[i, j]
        kept[k] = w
    return kept
