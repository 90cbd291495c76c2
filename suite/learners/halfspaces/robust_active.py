"""The learner that we recommend where labels are dear: it asks about what it is least sure of."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from suite.arrays import Array, Floats, Signs, signs
from suite.errors import InputError, require_memory
from suite.learners.base import OracleLearner
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import Count, parameters
from suite.oracle import Oracle
from suite.solvers.kernels import kernel
from suite.solvers.scaling import scalings
from suite.solvers.whitening import to_unit_rows, with_exact_constants

# A round asks for the labels so far over this, and each is the best of at least so many points.
_ROUND = _LEAST_CHOICE = 12
# The unlabelled points, for each column, that set the scales and the whitening.
_PILOT = 40
# An old label's term moves this share of the way to its new value. Whole steps can oscillate.
_DAMPING = 0.7
# The prior on the flip rate is worth so many flipped labels, and so many true ones.
_FLIPPED, _TRUE = 1, 3
_FRESH_PASSES, _WHITENINGS, _RIDGE = 3, 8, 0.01
# An audit has a cell for at least so many labels. One outvotes the belief at these log odds.
_CELL_LABELS, _OUTVOTED, _FEWEST_CELLS, _MOST_CELLS = 4, 1.5, 8, 64


@kernel("void(f8[:, ::1], f8[:, ::1], f8[::1], f8[:, ::1], f8, f8)")
def propagate(
    A: Floats, terms: Floats, mean: Floats, root: Floats, flip: float, damping: float
) -> None:
    """One pass of expectation propagation (Minka, 2001), in place, on N(mean, root root').

    A row a of A is a point times its label, whose likelihood is 1 - flip if w·a > 0, and else
    flip. Its row of `terms` holds the precision and shift of the Gaussian in w·a that stands in
    for that, and then the probability that w·a > 0 by the other labels alone.
    """
    u, gain = np.empty(len(mean)), np.empty(len(mean))
    for i in range(len(A)):
        np.dot(A[i], root, u)
        margin, variance = A[i] @ mean, u @ u
        others = 1 - terms[i, 0] * variance
        # Without this term the belief would be improper, or it is as sharp as floats allow.
        if others < 1e-3 or variance < 1e-24:
            continue
        deviation = math.sqrt(variance / others)
        z = (margin - variance * terms[i, 1]) / others / deviation
        terms[i, 2] = math.erfc(-z / math.sqrt(2)) / 2
        density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        pull = density / (flip / (1 - 2 * flip) + terms[i, 2])
        matched = deviation**2 * (1 - pull * (pull + z))
        precision = damping * (1 / matched - 1 / variance)
        shift = damping * (deviation * (z + pull) / matched - margin / variance)
        terms[i, 0] += precision
        terms[i, 1] += shift
        # Updating a root keeps the covariance positive, however thin it gets.
        np.dot(root, u, gain)
        sharper = 1 + precision * variance
        step, shrink = (shift - precision * margin) / sharper, (sharper**-0.5 - 1) / variance
        for j in range(len(mean)):
            mean[j] += step * gain[j]
            along = shrink * gain[j]
            for k in range(len(mean)):
                root[j, k] += along * u[k]


class Belief:
    """A Gaussian over the weights of scaled columns, and a flip rate, from at most n labels."""

    def __init__(self, X: Floats, n: int, intercept: bool) -> None:
        d = X.shape[1] + intercept
        require_memory(max(n, d) * d, f"a belief from {n:,} labels in {d:,} dimensions")
        self.scaling = scalings(X, intercept)[0]
        # Scores spread as √d, and an intercept must be able to match them.
        self.root = white = np.diag(np.where(np.arange(d) < X.shape[1], 1, math.sqrt(d) / 2))
        # Fresh starts see the points' directions evenly spread, which widens a thin margin.
        Z = self.scaling.apply(X[:: len(X) // (2 * _PILOT * d) + 1])
        for _ in range(_WHITENINGS):
            U = to_unit_rows(Z @ white)
            # The last term limits the stretch, which would make a feature of round-off.
            moment = U.T @ U * d / len(U) + _RIDGE * np.eye(d) + 1e-8 * white.T @ white
            white = white @ np.linalg.inv(np.linalg.cholesky(moment)).T
        self.white, self.mean = white, np.zeros(d)
        self.flip, self.audits, self.cells = _FLIPPED / (_FLIPPED + _TRUE), False, _MOST_CELLS
        self.A, self.terms, self.labels = np.empty((n, d)), np.zeros((n, 3)), 0

    def wanted(self) -> int:
        """The labels of the next round."""
        return min(max(2, self.labels // _ROUND), len(self.A) - self.labels)

    def candidates(self, most: int) -> int:
        """How many points the next round should choose from, at most so many for each label."""
        # A wider choice finds points so near a wrong boundary that their labels cannot expose it.
        taught = self.labels * (1 - 2 * self.flip) ** 2 / len(self.mean)
        return self.wanted() * min(most, _LEAST_CHOICE + int(taught / 2))

    def choose(self, Z: Floats) -> Array:
        """The scaled rows whose scores are fewest standard deviations from 0, or else an audit."""
        U = Z @ self.root
        # The constants put a row of zeros, which can teach nothing, last.
        sureness = (np.abs(Z @ self.mean) + 1e-100) / np.sqrt(np.einsum("ij,ij->i", U, U) + 1e-300)
        group, lead = sureness, np.zeros(len(Z))
        # With nothing in doubt it may be sure and wrong, so it asks where the votes are closest.
        self.audits = not self.audits and sureness.min() > 1
        if self.audits:
            # Few cells can mix two clumps, and many split a heavy one. So their number cycles.
            self.cells = 2 * self.cells if self.cells < _MOST_CELLS else _FEWEST_CELLS
            group, lead = (np.abs(part[self.labels :]) for part in self._vote(Z))
        # Cells, or else distinct points, take turns, so that one does not fill a round.
        order = group.argsort(kind="stable")
        turn = np.arange(len(Z)) - np.searchsorted(group[order], group[order] * (1 - 1e-9))
        return np.sort(order[(turn + lead[order]).argsort(kind="stable")[: self.wanted()]])

    def _vote(self, Z: Floats) -> tuple[Array, Array]:
        """For the labelled rows and then Z: a cell, and its labels for the mean less those against.

        Each cell's centre is the direction that lies farthest from the earlier centres.
        """
        rows = np.vstack([self.A[: self.labels], Z])
        sides = np.sign(rows @ self.mean)
        U = to_unit_rows(rows) * sides[:, None]
        cell, nearness = np.zeros(len(U), dtype=int), np.where(sides, -2.0, 2.0)
        for index in range(min(self.labels // _CELL_LABELS + 2, self.cells)):
            cosines = U @ U[nearness.argmin()]
            nearer = cosines > nearness + 1e-9
            cell[nearer], nearness[nearer] = index, cosines[nearer]
        return cell, np.bincount(cell[: self.labels], sides[: self.labels], self.cells)[cell]

    def learn(self, Z: Floats, y: Signs) -> None:
        """Take in new labels, move the flip rate, and weigh every label again."""
        first, self.labels = self.labels, self.labels + len(y)
        A, terms = self.A[: self.labels], self.terms[: self.labels]
        A[first:], terms[first:, 2] = to_unit_rows(Z) * y[:, None], 0.5
        propagate(A[first:], terms[first:], self.mean, self.root, self.flip, 1.0)
        # A step of Fisher scoring on the likelihood of each label given the others.
        f, agrees = self.flip, terms[:, 2]
        scores = (1 - 2 * agrees) / (f + (1 - 2 * f) * agrees)
        slope = scores.sum() + _FLIPPED / f - _TRUE / (1 - f)
        information = scores @ scores + _FLIPPED / f**2 + _TRUE / (1 - f) ** 2
        self.flip = min(max(f + slope / information, f / 2), (f + 0.499) / 2)
        propagate(A, terms, self.mean, self.root, self.flip, _DAMPING)
        if self.labels.bit_length() > first.bit_length():
            self._challenge(A, terms, np.zeros(len(A), dtype=bool))
        if self.audits:
            votes = self._vote(Z[:0])[1]
            if votes.min() * math.log(1 / self.flip - 1) < -_OUTVOTED:
                self._challenge(A, terms, votes * (A @ self.mean) > 0)

    def _challenge(self, A: Floats, terms: Floats, trusted: Array) -> None:
        """Start afresh, and keep the result if it predicts the labels better."""
        mean, root, fresh = np.zeros_like(self.mean), self.white.copy(), np.zeros_like(terms)
        # These go first, and as all but certain, so that none is written off as noise.
        rows, their_terms = A[trusted], fresh[trusted]
        for _ in range(2 * _FRESH_PASSES):
            propagate(rows, their_terms, mean, root, 1e-6, _DAMPING)
        fresh[trusted] = their_terms
        for _ in range(_FRESH_PASSES):
            propagate(A, fresh, mean, root, self.flip, _DAMPING)
        if fresh[:, 2].sum() > terms[:, 2].sum():
            self.mean, self.root, terms[:] = mean, root, fresh


@parameters
class RobustActive(HalfspaceLearner, OracleLearner):
    """Our recommendation where labels are dear: asks about the points that it doubts most.

    It is told nothing. It keeps a Gaussian belief about the halfspace, and after each round weighs
    every label against what the others predict, which gives the flip rate `noise_rate_`. Whenever
    the labels have doubled, or those of one clump outvote it, a fresh start challenges the belief.
    It is deterministic, and a heuristic: no guarantee is proven.

    Args:
        n: The most labels to ask of a table or a pool. None means all of them.
        draws_per_label: The most unlabelled points that it looks at for each label.
    """

    name = "robust-active"

    n: Count | None = None
    draws_per_label: Count = 100
    fit_intercept: bool = True

    def fit_pool(self, X: Any, ask: Callable[[Array], Any]) -> Self:
        """Learn from unlabelled rows, forgetting any earlier fit.

        Args:
            ask: Takes an array of positions in X, and returns a label for each, out of any two.
                No row is asked about twice.
        """
        self.check_parameters()
        answers: list[Array] = []

        def ask_signs(rows: Array) -> Signs:
            y = np.asarray(ask(rows.copy()))
            if y.shape != rows.shape or any(one is None or one != one for one in y.tolist()):
                raise InputError(f"ask must return a label for each of {len(rows)} rows, got {y!r}")
            answers.append(y)
            self.classes_ = self._classes_in(np.concatenate(answers))
            return signs(y == answers[0][0])

        with self._all_or_nothing():
            X = validate_data(self, X, **self._validation)
            w, intercept = self._from_pool(with_exact_constants(X), ask_signs)
            # Which class is the positive one is known only now.
            side = 1 if answers[0][0] == self.classes_[-1] else -1
            self._set_halfspace(side * w, side * intercept)
            if len(self.classes_) == 1:
                self._fit_one_class()
        return self

    def _fit(self, X: Floats, y: Signs) -> None:
        self._set_halfspace(*self._from_pool(X, y.take))

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return RobustActive(self.n, fit_intercept=False).fit(X, y).coef_[0]

    def _from_pool(self, X: Floats, ask: Callable[[Array], Signs]) -> tuple[Floats, float]:
        belief = Belief(X, min(self.n or len(X), len(X)), self.fit_intercept)
        Z, left, rng = belief.scaling.apply(X), np.arange(len(X)), np.random.default_rng(0)
        while belief.wanted():
            size = min(belief.candidates(self.draws_per_label), len(left))
            seen = rng.choice(len(left), size, replace=False)
            chosen = seen[belief.choose(Z[left[seen]])]
            rows, left = left[chosen], np.delete(left, chosen)
            belief.learn(Z[rows], ask(rows))
        self.noise_rate_ = belief.flip
        return belief.scaling.halfspace(belief.mean)

    def _fit_oracle(self, oracle: Oracle, n: int) -> None:
        belief = Belief(oracle.draw(_PILOT * oracle.d).X, n, self.fit_intercept)
        while belief.wanted():
            batch = oracle.draw(belief.candidates(self.draws_per_label))
            Z = belief.scaling.apply(batch.X)
            rows = belief.choose(Z)
            belief.learn(Z[rows], batch.labels(rows))
        self.noise_rate_ = belief.flip
        self._set_halfspace(*belief.scaling.halfspace(belief.mean))
