"""Boosting the confidence: repeat, and validate."""

import math
from typing import Any

import numpy as np

from suite.errors import require_memory
from suite.learners.wrapped import Wrapped, WrappingLearner, answers
from suite.oracle import Oracle


class ConfidenceBoosting(WrappingLearner):
    """Runs a learner ⌈lg(2/delta)⌉ times, and keeps the best hypothesis on fresh examples.

    If one run on n examples has error at most epsilon/2 half the time, the result has error at most
    epsilon with probability 1 - delta. With k runs it validates on ⌈(32/epsilon) ln(2k/delta)⌉
    examples.

    Parameters
    ----------
    estimator : classifier or str, default="perceptron"
        This learner is run several times. A built-in name will do.
    epsilon : float, default=0.05
        It aims at this error, which is above 0 and below 1.
    delta : float, default=0.1
        It may miss `epsilon` with this probability, which is above 0 and below 1.
    n : int or None, default=None
        Each run uses this many examples. None means as many as the table has rows.
    random_state : int or None, default=None
        This seeds the resampling and the inner learner.

    Examples
    --------
    >>> learner = ConfidenceBoosting("stump", delta=0.1, random_state=0)
    >>> learner = learner.fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    >>> len(learner.validation_errors_), learner.predict([[0], [3]])
    (5, array([0, 1]))
    """

    name = "confidence-boosting"
    told = ("epsilon", "delta")

    def __init__(
        self,
        estimator: Any = "perceptron",
        epsilon: float = 0.05,
        delta: float = 0.1,
        n: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.epsilon = epsilon
        self.delta = delta
        self.n = n
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        self._require_between("epsilon", 0, 1)
        self._require_between("delta", 0, 1)

    def _learn(self, oracle: Oracle, n: int, rng: np.random.Generator) -> Any:
        runs = math.ceil(math.log2(2 / self.delta))
        size = math.ceil(32 / self.epsilon * math.log(2 * runs / self.delta))
        require_memory(
            size * oracle.d, f"validation on {size:,} examples, for epsilon = {self.epsilon:g},"
        )
        wrapped = Wrapped(self.estimator, rng)
        hypotheses = [wrapped.fit(*oracle.examples(n)) for _ in range(runs)]
        X, y = oracle.examples(size)
        self.validation_errors_ = np.array(
            [np.mean(answers(hypothesis, X) != y) for hypothesis in hypotheses]
        )
        return hypotheses[int(self.validation_errors_.argmin())]
