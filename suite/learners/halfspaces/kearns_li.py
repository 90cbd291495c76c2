"""Agnostic learning with very little noise (Kearns and Li, 1993): the chapter's Figure 1."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from suite.arrays import Array, Floats, Signs
from suite.catalog import LEARNERS
from suite.errors import InconsistentDataError
from suite.learners.halfspaces.base import HalfspaceLearner
from suite.learners.halfspaces.validated import Draw, ValidatedLearner
from suite.learners.wrapped import InnerColumnLimit


class KearnsLi(InnerColumnLimit, ValidatedLearner):
    """Calls a noiseless learner on many small samples, hoping that one is clean, and validates.

    `estimator` is a classifier, or the name of a built-in one, which is then given `fit_intercept`.
    A call answers "none" if it raises InconsistentDataError or makes a training error. If every
    call does, `on_inconsistent` decides: "raise", or "best-effort", which halves n and tries again.

    Departures from the chapter: n defaults to 4d/epsilon, at which the maximum-margin halfspace has
    error near epsilon/8; there are 2 ln(2/delta)/(1 - nu)^n runs, where `nu` bounds opt and
    defaults to 1/(n + 1); validation takes (12/epsilon) ln(2 runs/delta) examples. A winning
    halfspace shows through as `coef_` and `intercept_`.

    Parameters
    ----------
    estimator : classifier or str, default="max-margin"
        Each run fits this learner, which may assume that there is no noise. A built-in name will
        do.
    epsilon : float, default=0.1
        It aims at this error, which is above 0 and below 1.
    delta : float, default=0.1
        It may miss `epsilon` with this probability, which is above 0 and below 1.
    nu : float or None, default=None
        It assumes that the best hypothesis has at most this error. None means 1/(n + 1).
    n : int or None, default=None
        Each run uses this many examples. None means 4d/epsilon. A run takes at most a third of a
        table.
    runs : int or None, default=None
        It makes this many runs. None means as many as `delta` and `nu` call for.
    fit_intercept : bool, default=True
        This is passed on to an estimator that is given by name.
    on_inconsistent : {"raise", "best-effort"}, default="raise"
        This says what happens if no run fits its sample. "raise" raises InconsistentDataError, and
        "best-effort" halves `n` and tries again.
    random_state : int or None, default=None
        This seeds the split of a table, its samples and an estimator that is given by name.
    validate : bool, default=True
        If True, fresh examples choose among the runs' answers. If False, the first answer is kept.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 600)[:, None]
    >>> y = (X[:, 0] > 0) ^ (np.arange(600) % 100 == 7)
    >>> KearnsLi(random_state=0).fit(X, y).predict([[-0.93], [-0.1], [0.1]])
    array([False, False,  True])
    """

    name = "kearns-li"
    told = ("epsilon", "delta", "nu")

    def __init__(
        self,
        estimator: Any = "max-margin",
        epsilon: float = 0.1,
        delta: float = 0.1,
        nu: float | None = None,
        n: int | None = None,
        runs: int | None = None,
        fit_intercept: bool = True,
        on_inconsistent: str = "raise",
        random_state: Any = None,
        validate: bool = True,
    ) -> None:
        self.estimator = estimator
        self.epsilon = epsilon
        self.delta = delta
        self.nu = nu
        self.n = n
        self.runs = runs
        self.fit_intercept = fit_intercept
        self.on_inconsistent = on_inconsistent
        self.random_state = random_state
        self.validate = validate

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_noise_rate(optional=True)
        self._require_choice("fit_intercept", (True, False))
        self._require_choice("validate", (True, False))
        self._require_choice("on_inconsistent", ("raise", "best-effort"))
        self._require(
            "estimator",
            hasattr(self._realizable_learner(), "predict"),
            "a classifier or a learner's name",
        )

    def consistent_fit(self, X: Array, y: Signs) -> Any:
        """Look for a classifier that fits every example, as each run does.

        Parameters
        ----------
        X
            Each row is a point, and each column a feature.
        y
            These are the labels of the rows, each -1 or +1.

        Returns
        -------
        object or None
            It is the fitted classifier, or None if that gets an example wrong.
        """
        # Many classifiers refuse a sample of one class.
        learner = DummyClassifier() if y.min() == y.max() else self._realizable_learner()
        try:
            learner.fit(X, y)
        except InconsistentDataError:
            return None
        return learner if np.array_equal(learner.predict(X), y) else None

    def _realizable_learner(self) -> Any:
        if not isinstance(self.estimator, str):
            return clone(self.estimator, safe=False)
        learner = LEARNERS.load(self.estimator)()
        for name in ("fit_intercept", "random_state"):
            if hasattr(learner, name):
                setattr(learner, name, getattr(self, name))
        return learner

    def _candidates(self, draw: Draw, n: int, runs: int) -> Iterator[Any]:
        found = False
        for _ in range(runs):
            if (candidate := self.consistent_fit(*draw(n))) is not None:
                found = True
                yield candidate
                if not self.validate:
                    return
        if found:
            return
        if self.on_inconsistent == "raise":
            raise InconsistentDataError(
                f"none of {runs:,} samples of {n:,} examples could be fitted without error; "
                "raise `nu`, use a learner that tolerates more noise, such as Localization "
                "(`localization`), or set on_inconsistent='best-effort'"
            )
        yield from self._candidates(draw, n // 2, runs)

    def _default_size(self) -> float:
        return math.ceil(4 * (self.n_features_in_ + self.fit_intercept) / self.epsilon)

    def _runs_needed(self, n: int) -> float:
        nu = 1 / (n + 1) if self.nu is None else self.nu
        with np.errstate(over="ignore"):
            return float(2 * math.log(2 / self.delta) * np.exp(-n * math.log1p(-nu)))

    def _validation_size(self, runs: int) -> int:
        return math.ceil(12 / self.epsilon * math.log(2 * runs / self.delta))

    @property
    def coef_(self) -> Floats:
        """The winner's weights, if it is a halfspace."""
        return self._halfspace().coef_

    @property
    def intercept_(self) -> Floats:
        """The winner's intercept, if it is a halfspace."""
        return self._halfspace().intercept_

    def _halfspace(self) -> HalfspaceLearner:
        if not isinstance(self.estimator_, HalfspaceLearner):
            raise AttributeError("the chosen hypothesis is not a halfspace")
        return self.estimator_
