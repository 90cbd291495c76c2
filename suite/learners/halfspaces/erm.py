"""Empirical risk minimisation over halfspaces, exactly.

It is NP-hard, so only small cases can be run.
"""

from suite.arrays import Floats, Signs
from suite.errors import TooLargeError
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.solvers import separation
from suite.solvers.zero_one import SOLVERS, fewest_errors


class ExactERM(HalfspaceLearner):
    """The halfspace with the fewest training errors, found exactly or refused.

    Equal points are merged first. If the rest are linearly independent, each gets its majority
    label; if they can be separated, they are. Otherwise ``solver="fast"`` searches by an angular
    sweep (``"sweep"``) or, where that is too long, by an integer program (``"reference"``). Of
    equally good halfspaces it returns, in the plane, the middle of the widest range, and above it
    the one of largest margin on the points that it gets right, both in whitened coordinates, which
    on a short table are whitened only in part. No training point but the origin is left on the
    boundary.

    Only inconsistent data need a search, and `on_inconsistent` decides what a large one does.
    "raise" raises TooLargeError with its size. "best-effort" runs only short searches, in place of
    the others minimises the hinge loss, and records that in `exact_`.

    Parameters
    ----------
    fit_intercept : bool, default=True
        If True, the boundary may miss the origin. If False, it passes through it.
    on_inconsistent : {"raise", "best-effort"}, default="raise"
        This says what happens if the exact search would be too large. "raise" raises TooLargeError,
        and "best-effort" minimises the hinge loss in its place.
    solver : {"fast", "sweep", "reference"}, default="fast"
        "fast" takes the first method that applies, "sweep" the sweep over angles, and "reference"
        the integer program.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [90]], [0, 0, 0, 1, 1, 0]
    >>> ExactERM().fit(X, y).predict(X)
    array([0, 0, 0, 1, 1, 1])
    """

    name = "erm"

    def __init__(
        self, fit_intercept: bool = True, on_inconsistent: str = "raise", solver: str = "fast"
    ) -> None:
        self.fit_intercept = fit_intercept
        self.on_inconsistent = on_inconsistent
        self.solver = solver

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_choice("on_inconsistent", ("raise", "best-effort"))
        self._require_choice("solver", SOLVERS)

    def _normal(self, X: Floats, y: Signs) -> Floats:
        self.exact_ = True
        try:
            return fewest_errors(X, y, self.solver, short=self.on_inconsistent == "best-effort")
        except TooLargeError:
            if self.on_inconsistent == "raise":
                raise
        self.exact_ = False
        return separation.least_violation(X * y[:, None])

    def _fit_one_class(self) -> None:
        super()._fit_one_class()
        self.exact_ = True
