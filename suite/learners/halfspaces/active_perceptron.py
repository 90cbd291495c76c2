"""The active Perceptron (Yan and Zhang, 2017)."""

import math

import numpy as np
from sklearn.utils import check_random_state

from suite.arrays import Floats, Signs, unit
from suite.learners.halfspaces.averaging import average_direction
from suite.learners.halfspaces.base import AdaptiveHalfspaceLearner
from suite.oracle import Band, Oracle, Sample
from suite.solvers.whitening import learning_whitener

# Labels in an epoch on a table, in units of d / (1 - 2 nu)^2.
_TABLE_EPOCH = 20


def reflect_mistakes(w: Floats, X: Floats, y: Signs) -> Floats:
    """The modified Perceptron's steps for points that w calls positive, added up.

    One step is a reflection.
    """
    wrong = X[y < 0]
    return (
        unit(w - 2 * (wrong @ w / np.einsum("ij,ij->i", wrong, wrong)) @ wrong) if len(wrong) else w
    )


class ActivePerceptron(AdaptiveHalfspaceLearner):
    """Labels points just on the positive side of its boundary, and reflects it at each mistake.

    With h = 1 - 2 nu, epoch k labels n points with b/2 <= w·x <= b, where b = band_ratio · h · pi /
    2^k. There are ceil(lg(1/epsilon)) epochs, and epsilon bounds the disagreement with the target.

    Departures from the paper: it starts from Averaging on n points, and the band follows w after
    every block_ratio · d / h^2 labels, whose steps are added up. ``block_ratio=0`` moves it after
    every label, as the paper does, at the price of one call to the oracle for each. On a table, n
    defaults to 20 d / h^2.

    Parameters
    ----------
    epsilon : float, default=0.001
        It aims at this disagreement with the target, which sets the number of epochs.
    nu : float, default=0.2
        It assumes that the noise rate is at most this, which is at least 0 and below 1/2.
    n : int or None, default=None
        On a table, each epoch uses this many labels. None means 20 d / h^2, and at most 40 for each
        row.
    band_ratio : float, default=0.4
        The band's width is proportional to this, which is above 0 and below 1.
    block_ratio : float, default=0.5
        The number of labels between moves of the band is proportional to this. With 0 the band
        moves after each label.
    fit_intercept : bool, default=True
        If True, the boundary may miss the origin. If False, it passes through it.
    random_state : int or None, default=None
        This seeds the choice of a table's rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).standard_normal((2000, 3))
    >>> ActivePerceptron(random_state=0).fit(X, X[:, 0] > 0.5).score(X, X[:, 0] > 0.5) > 0.98
    True
    """

    name = "active-perceptron"
    told = ("epsilon", "nu")

    def __init__(
        self,
        epsilon: float = 1e-3,
        nu: float = 0.2,
        n: int | None = None,
        band_ratio: float = 0.4,
        block_ratio: float = 0.5,
        fit_intercept: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.epsilon = epsilon
        self.nu = nu
        self.n = n
        self.band_ratio = band_ratio
        self.block_ratio = block_ratio
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_between("epsilon", 0, 1)
        self._require_between("band_ratio", 0, 1)
        self._require_noise_rate()
        if self.block_ratio != 0:
            self._require_between("block_ratio", 0)

    def _learn(self, oracle: Oracle, n: int) -> Floats:
        return self._refine(average_direction(*oracle.examples(n)), oracle, n)

    def _refine(self, w: Floats, oracle: Oracle, n: int) -> Floats:
        h = 1 - 2 * self.nu
        block = max(1, round(self.block_ratio * oracle.d / h**2))
        for k in range(1, math.ceil(math.log2(1 / self.epsilon)) + 1):
            b = self.band_ratio * h * math.pi / 2**k
            for used in range(0, n, block):
                X, y = oracle.examples(min(block, n - used), Band(w, b / 2, b))
                if not len(y):
                    break
                w = reflect_mistakes(w, X, y)
        return w

    def _normal(self, X: Floats, y: Signs) -> Floats:
        W = learning_whitener(X)
        # The band is one-sided, so the points have to be symmetric. A mirrored example says the
        # same thing.
        Z, y = np.concatenate([X, -X]) @ W, np.concatenate([y, -y])
        d = Z.shape[1]
        rng = check_random_state(self.random_state)

        def sampler(n: int, band: Band | None) -> Sample:
            # The usual oracle over a table would answer every small request with the same few rows.
            assert band is not None
            inside = np.flatnonzero(band.contains(Z))
            rows = rng.permutation(inside)[:n] if len(inside) >= d else inside[:0]
            return Sample(Z[rows], y[rows], len(Z))

        n = self.n or min(
            math.ceil(_TABLE_EPOCH * d / (1 - 2 * self.nu) ** 2), _TABLE_EPOCH * len(Z)
        )
        return W @ self._refine(average_direction(Z, y), Oracle(d, sampler), n)
