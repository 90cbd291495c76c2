"""AdaBoost over an estimator that gives it nothing to start from."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier

from suite.errors import InputError
from suite.learners import AdaBoost


class Contrary(DecisionTreeClassifier):
    def predict(self, X):
        return (super().predict(X) + 1) % len(self.classes_)


class Alternating(DummyClassifier):
    def predict(self, X):
        return np.arange(len(X)) % 2


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (DummyClassifier(strategy="constant", constant=0), [0] * 2 + [1] * 18),
        (Contrary(), [0] * 10 + [1] * 10),
        (Contrary(), [0] * 6 + [1] * 6 + [2] * 8),
        (Alternating(), [0] * 2 + [1] * 18),
    ],
    ids=["the rare class", "always wrong", "three classes", "exactly at chance"],
)
def test_a_first_hypothesis_no_better_than_chance_is_an_error(estimator, y):
    X, learner = np.arange(20.0)[:, None], AdaBoost(estimator)
    with pytest.raises(InputError, match="no better than chance"):
        learner.fit(X, y)
    with pytest.raises(NotFittedError):
        learner.predict(X)
