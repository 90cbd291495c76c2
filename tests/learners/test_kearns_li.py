import math

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from suite.errors import InconsistentDataError, InputError, TooLargeError
from suite.learners import KearnsLi, MaxMargin
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams


def make(nu):
    return HalfspaceProblem(Streams(0), 4, noise="rcn", nu=nu)


def test_it_learns_from_a_table_that_is_not_separable():
    problem = make(0.005)
    X, y = problem.oracle().examples(5000)
    with pytest.raises(InconsistentDataError):
        MaxMargin().fit(X, y)
    learner = KearnsLi(random_state=0).fit(X, y)
    assert problem.score_halfspace(learner.coef_[0], learner.intercept_[0])["error"] < 0.05


def test_the_runs_and_the_validation_set_have_the_stated_sizes():
    oracle = make(0.01).oracle()
    KearnsLi(epsilon=0.1, delta=0.05, nu=0.01).fit_oracle(oracle, 100)
    runs = math.ceil(2 * math.log(40) / 0.99**100)
    assert oracle.labels == 100 * runs + math.ceil(120 * math.log(40 * runs))


def test_any_classifier_can_be_the_oracle():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (6000, 2))
    truth = (X > -0.3).all(axis=1)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    learner = KearnsLi(tree, n=200, random_state=0).fit(X, truth ^ (rng.random(6000) < 0.005))
    assert learner.score(X, truth) > 0.97
    assert not hasattr(learner, "coef_") and not hasattr(tree, "tree_")


def test_too_much_noise_is_reported_unless_the_best_effort_is_asked_for():
    X, y = make(0.2).oracle().examples(2000)
    with pytest.raises(InconsistentDataError, match="none of 17 samples"):
        KearnsLi(random_state=0).fit(X, y)
    assert KearnsLi(on_inconsistent="best-effort", random_state=0).fit(X, y).score(X, y) > 0.6


@pytest.mark.parametrize("n", [200, 10**6])
def test_hopelessly_many_runs_are_refused_before_any_draw(n):
    oracle = make(0.1).oracle()
    with pytest.raises(TooLargeError, match="runs"):
        KearnsLi(nu=0.1).fit_oracle(oracle, n)
    assert oracle.draws == 0


@pytest.mark.parametrize(
    "settings", [{"estimator": "max-margn"}, {"estimator": 3}, {"nu": 0.5}, {"runs": 0}]
)
def test_bad_parameters_are_refused(settings):
    with pytest.raises(InputError):
        KearnsLi(**settings).fit([[0], [1]], [0, 1])
