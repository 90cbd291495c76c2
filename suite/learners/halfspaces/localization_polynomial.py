"""Localization for any bounded noise (Awasthi, Balcan, Haghtalab and Zhang, 2016): Figure 7."""

import numpy as np

from suite.arrays import Floats
from suite.learners.base import ColumnLimit
from suite.learners.halfspaces.l1_polynomial import L1PolynomialRegression
from suite.learners.halfspaces.localization import Localization, Round
from suite.oracle import Batch, Oracle
from suite.solvers.polynomials import count_monomials


class PolynomialLocalization(ColumnLimit, Localization):
    """Localization that relabels each band by a polynomial before minimising hinge loss.

    Each round fits L1 polynomial regression to n labelled points of the band, draws n more without
    their labels, and gives those the polynomial's. The degree is a small parameter where the proof
    needs a huge one. A round whose polynomial is constant says nothing about the boundary, and
    keeps w.

    Parameters
    ----------
    degree : int, default=3
        The polynomial has this degree.
    epsilon : float, default=0.001
        It aims at this error, which sets the number of rounds.
    n : int or None, default=None
        Each round uses this many examples. None means all rows of the table.
    band_ratio : float, default=1.1
        The band reaches this many times the round's angle to each side of the boundary.
    hinge_ratio : float, default=0.25
        The hinge loss reaches 0 at this many times the band's half-width.
    fit_intercept : bool, default=True
        If True, the boundary may miss the origin. If False, it passes through it.
    solver : {"fast", "reference"}, default="fast"
        "fast" is pacbench's own solver. "reference" gives the program, as the source states it, to
        a general-purpose solver.

    Examples
    --------
    >>> X = np.random.default_rng(0).standard_normal((2000, 2))
    >>> PolynomialLocalization().fit(X, X[:, 0] > 0.5).score(X, X[:, 0] > 0.5) > 0.99
    True
    """

    name = "localization-polynomial"

    def __init__(
        self,
        degree: int = 3,
        epsilon: float = 1e-3,
        n: int | None = None,
        band_ratio: float = 1.1,
        hinge_ratio: float = 0.25,
        fit_intercept: bool = True,
        solver: str = "fast",
    ) -> None:
        super().__init__(epsilon, n, band_ratio, hinge_ratio, fit_intercept, solver)
        self.degree = degree

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_count("degree")

    def check_columns(self, d: int) -> None:
        count_monomials(d, int(self.degree))

    def _start(self, oracle: Oracle, n: int) -> Floats:
        self.check_columns(oracle.d)
        return super()._start(oracle, n)

    def _band_step(self, batch: Batch, current: Round, oracle: Oracle) -> Floats:
        denoiser = L1PolynomialRegression(self.degree, self.solver).fit(batch.X, batch.labels())
        if denoiser.constant_:
            return np.zeros_like(current.w)
        X = oracle.draw(len(batch), current.band).X
        return self._minimise_hinge(X, denoiser.predict(X), current)
