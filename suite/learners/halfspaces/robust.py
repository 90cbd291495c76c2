"""The learner that we recommend: a sigmoid loss, narrowed in stages.

Its core, `sigmoid_blend`, mixes paths in up to three geometries by their held-out errors.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from suite.arrays import Array, Floats, Signs, unit
from suite.errors import require_memory
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.parameters import parameters
from suite.solvers.clumps import clearly_fewer, fewer_errors, probe_rows, worth_searching
from suite.solvers.logistic import left_out_margins, logistic_minimiser
from suite.solvers.scaling import Scaling, disagreement, scalings
from suite.solvers.sigmoid import sigmoid_path
from suite.solvers.whitening import to_unit_rows

# Where a column's two scales differ by more than this factor, both scalings get a blend.
_SCALES_DIFFER = 3.0
# With this many rows for each column, on points that look isotropic, a blend has nothing to fear
# from a convex loss.
_AMPLE_ROWS = 20
# A blend is kept if, at this many standard errors, it errs on at most this share more than logistic
# regression.
_CONFIDENCE = 2.5
_TOLERATED = 0.01
# This share of a weight's penalty leaves the intercept of logistic regression all but free.
_FREE_INTERCEPT = 0.01


class Candidate(NamedTuple):
    """A normal for the rows under a scaling, and which rows it gets wrong when held out."""

    scaling: Scaling
    normal: Floats
    wrong: Array
    wrong_in_training: Array
    isotropic: bool = False


@parameters
class RobustHalfspace(HalfspaceLearner):
    """Our recommendation: narrows a sigmoid loss in stages.

    It is told nothing, and has nothing to tune.

    Columns are scaled by their medians and rows to length 1, which bounds the pull of any one
    point. From Averaging it descends a smoothed count of errors, halves the width of the smoothing
    at each stage, and takes the mean of all stages, weighted by their cross-validated errors. On
    awkward or short tables that mean has to beat logistic regression on held-out rows, or gives way
    to it. A last search on the count of errors leaves the local minima of clumped points. It is
    deterministic, and a heuristic: no guarantee is proven.

    >>> import numpy as np
    >>> from suite.learners import RobustHalfspace
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((5000, 5))
    >>> clean = X[:, 0] > 0.5
    >>> RobustHalfspace().fit(X, clean ^ (rng.random(5000) < 0.3)).score(X, clean) > 0.99
    True
    """

    name = "robust"

    fit_intercept: bool = True

    def _fit(self, X: Floats, y: Signs) -> None:
        require_memory(min(X.shape) ** 2, f"a square matrix of side {min(X.shape):,}")
        X = np.ascontiguousarray(X)
        by_medians, standard = scalings(X, self.fit_intercept)
        best = sigmoid_blend(X, y, by_medians)
        # An intercept can put the boundary where few rows lie, however many there are.
        plain = best.isotropic and len(X) >= _AMPLE_ROWS * X.shape[1] and not self.fit_intercept
        if disagreement(by_medians, standard) > _SCALES_DIFFER:
            best = min(sigmoid_blend(X, y, standard), best, key=lambda one: one.wrong.sum())
            plain = False
        if not plain and not _beats(best, rival := _logistic(X, y, standard)):
            best = rival
        normal, probe = best.normal, probe_rows(len(X))
        # A look at a few rows spares most tables the copy that the search needs.
        if worth_searching(best.scaling.apply(X[probe], y[probe], unit=True)):
            normal = fewer_errors(best.scaling.apply(X, y, unit=True), normal)
        self._set_halfspace(*best.scaling.halfspace(normal))

    def _normal(self, X: Floats, y: Signs) -> Floats:
        return RobustHalfspace(fit_intercept=False).fit(X, y).coef_[0]


def _logistic(X: Floats, y: Signs, scaling: Scaling) -> Candidate:
    """Logistic regression with a standard normal prior on each weight."""
    table, back = _in_row_space(X, y, scaling)
    A = table.scaling.apply(table.X, y, np.float32)
    ridge = np.full(A.shape[1], 1 / len(A))
    ridge[table.X.shape[1] :] *= _FREE_INTERCEPT
    v = logistic_minimiser(A, ridge, tolerance=1e-7)
    wrong = left_out_margins(A, v, ridge) <= 0
    return Candidate(scaling, back(v), wrong, A @ v.astype(np.float32) <= 0)


def _beats(blend: Candidate, rival: Candidate) -> bool:
    """Whether the blend errs less on held-out rows, and cannot by chance be much worse."""
    # The folds' paths can go astray where the path on all rows does not.
    if clearly_fewer(blend.wrong_in_training, rival.wrong, len(blend.normal)):
        return True
    lead = int(rival.wrong.sum() - blend.wrong.sum())
    standard_error = math.sqrt(np.count_nonzero(blend.wrong != rival.wrong) + 1)
    return lead > max(0, _CONFIDENCE * standard_error - _TOLERATED * len(blend.wrong))


class Table(NamedTuple):
    """Stands for the scaled points at length 1 times their labels, without holding a copy."""

    X: Floats
    y: Signs
    scaling: Scaling

    def blocks(self) -> Iterator[Floats]:
        """Those rows in double precision, a few thousand at a time."""
        for rows in (slice(first, first + 4096) for first in range(0, len(self.y), 4096)):
            yield self.scaling.apply(self.X[rows], self.y[rows], unit=True)

    def mapped(self, matrix: Floats) -> Array:
        """Those rows times a matrix, at length 1 again, in single precision."""
        parts = [to_unit_rows((matrix.T @ A.T).T).T.astype(np.float32) for A in self.blocks()]
        return np.concatenate(parts, axis=1).T


def _in_row_space(X: Floats, y: Signs, scaling: Scaling) -> tuple[Table, Callable[..., Floats]]:
    """The table in no more columns than it has rows, and the map that takes a normal back."""
    n, d = X.shape
    if n >= d:
        return Table(X, y, scaling), lambda v: v
    basis, triangle = np.linalg.qr(scaling.apply(X)[:, :d].T)
    narrow = Table(triangle.T, y, Scaling(np.zeros(n), np.ones(n), scaling.intercept))
    return narrow, lambda v: np.append(basis @ v[:n], v[n:])


# The first width, in root-mean-square margins of the start.
_FIRST_WIDTH = 3.0
# Below this many rows a half is too unlike the whole, and five folds cost little.
_FEW_ROWS = 2000
# Standard deviations that differ by this factor, beyond what chance explains, are worth a path of
# their own.
_UNEVEN = 1.2
_TRIMMED_SHARE = 0.25
# Held-out errors favour wide stages, which suit a fold's fewer rows; training errors, narrow ones.
_TRAINING_SHARE = 1 / 3
# Weights are this root of the likelihood, because neighbouring stages differ mostly by noise.
_SOFTNESS = 3
# A path of more stages has come to margins that single precision blurs.
_SHARP_STAGES = 24
_GOLDEN = (math.sqrt(5) - 1) / 2


class Geometry(NamedTuple):
    """The rows in other coordinates, the map back, and which rows may be learnt from."""

    A: Array
    back: Floats | None = None
    trusted: Array | bool = True


def sigmoid_blend(X: Floats, y: Signs, scaling: Scaling) -> Candidate:
    """The mean of the stages of every path, each weighted by how few errors it makes.

    With an intercept, wide stages weigh the classes equally. They would otherwise give up the rarer
    one at once.
    """
    table, back = _in_row_space(X, y, scaling)
    A = table.scaling.apply(table.X, y, np.float32, unit=True)
    gram = A.T @ A
    if not gram.trace():
        return Candidate(scaling, back(np.zeros(len(gram))), y != 0, y != 0)
    geometries = [Geometry(A)]
    if not _surely_even(gram, len(A)):
        gram = sum((block.T @ block for block in table.blocks()), np.zeros(gram.shape))
        geometries += _other_geometries(table, A, gram)
    weights, folds = np.ones(len(y), np.float32), _folds(y)
    if scaling.intercept:
        weights -= y * np.float32(y.mean())
    validated = [_validated_path(table, one, weights, folds) for one in geometries]
    paths, counts = zip(*validated, strict=True)
    stages, errors = np.concatenate(paths, axis=1), np.concatenate(counts)
    spread = np.sqrt(np.maximum(((stages @ gram) * stages).sum(axis=2), 1e-300))
    # The likelihood is that of labels flipped at the rate at which the best stage errs.
    rate = min((errors.min() + 1) / (len(A) + 2), 0.5)
    shares = (rate / (1 - rate)) ** ((errors - errors.min()) / _SOFTNESS)
    normals = np.einsum("fs,fsd->fd", shares / shares.sum() / spread * math.sqrt(len(A)), stages)
    wrong = normals.astype(np.float32) @ A.T <= 0
    held_out = (wrong[1:] & folds).any(axis=0)
    return Candidate(scaling, back(normals[0]), held_out, wrong[0], isotropic=len(paths) == 1)


def _even_variances(gram: Array, n: int, rank: int) -> tuple[float, float]:
    """The least and the greatest eigenvalue of a Gram matrix whose rows pass for isotropic."""
    # Isotropic points have deviations within 1 ± this of their root mean square, by the
    # Marchenko-Pastur law.
    chance, typical = math.sqrt(rank / n), float(gram.trace()) / rank
    return typical * (max(1 - chance, 0) / _UNEVEN) ** 2, typical * (_UNEVEN * (1 + chance)) ** 2


def _surely_even(gram: Array, n: int) -> bool:
    """Two Cholesky factors bound the eigenvalues in a tenth of the time of finding them."""
    least, most = _even_variances(gram, n, len(gram))
    for sign, bound in ((1, max(least, most / 1e5)), (-1, most)):
        gap = sign * gram
        gap.flat[:: len(gap) + 1] -= sign * bound
        if lapack.spotrf(gap.T, lower=True, clean=False, overwrite_a=True)[1]:
            return False
    return True


def _other_geometries(table: Table, A: Array, gram: Floats) -> Iterator[Geometry]:
    variance, axes = np.linalg.eigh(gram)
    spanned = variance > variance[-1] * 1e-14
    variance, axes = variance[spanned], axes[:, spanned]
    least, most = _even_variances(gram, len(A), len(variance))
    if variance[0] < least or variance[-1] > most:
        whitening = axes / np.sqrt(variance)
        yield Geometry(table.mapped(whitening), whitening)
    if variance[-1] > most:
        reach = np.abs(A @ axes[:, -1].astype(np.float32))
        yield Geometry(A, trusted=reach < np.quantile(reach, 1 - _TRIMMED_SHARE))


def _validated_path(
    table: Table, geometry: Geometry, weights: Array, folds: Array
) -> tuple[Floats, Floats]:
    """The path on all rows and without each fold, and each stage's estimated errors on new rows."""
    A, back, trusted = geometry
    learnt = np.vstack([weights, weights * ~folds]) * trusted
    starts = [_average(A, one) for one in learnt]
    margins = A @ starts[0].astype(np.float32)
    width = _FIRST_WIDTH * math.sqrt(margins @ margins / len(A))
    path, errors = sigmoid_path(A, starts[0], width, learnt[0])
    if len(path) > _SHARP_STAGES:
        # Along an axis of its own, the last boundary's small margins keep their digits.
        turn = np.linalg.qr(path[-1, :, None], mode="complete").Q
        back = turn if back is None else back @ turn
        A, starts = table.mapped(back), [start @ turn for start in starts]
        path, errors = sigmoid_path(A, starts[0], width, learnt[0])
    paths, stages, held_out = [path], np.arange(len(path)), np.zeros(len(path))
    for start, rest, held in zip(starts[1:], learnt[1:], folds, strict=True):
        path, wrong = sigmoid_path(A, start, width, rest, held)
        # A path that ended early stays where it ended.
        paths.append(path.take(stages, axis=0, mode="clip"))
        held_out += wrong.take(stages, mode="clip")
    normals = np.array(paths) if back is None else np.array(paths) @ back.T
    return normals, held_out + _TRAINING_SHARE * (errors - held_out)


def _average(A: Array, weights: Array) -> Floats:
    """The direction of the rows' weighted mean, or of one row if they cancel."""
    mean = (weights @ A).astype(float)
    return unit(mean if mean @ mean > 1e-12 else A[np.abs(A).sum(axis=1).argmax()].astype(float))


def _folds(y: Signs) -> Array:
    """Masks that share each class out evenly, in golden-ratio steps, which follow no period."""
    count = 5 if len(y) < _FEW_ROWS else 2
    positives = np.cumsum(y > 0)
    turns = np.where(y > 0, positives, np.arange(1, len(y) + 1) - positives) * _GOLDEN
    return np.floor((turns - np.floor(turns)) * count) == np.arange(count)[:, None]
