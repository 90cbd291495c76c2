"""AdaBoost and the Perceptron, against other libraries' versions, each through its public `fit`."""

from typing import Any

from lightgbm import LGBMClassifier
from sklearn import ensemble, linear_model

from peers.data import Examples, grid
from peers.race import Peer, Race
from suite.learners import AdaBoost, Perceptron

ROUNDS = 200


def training_error(data: Examples, learner: Any) -> float:
    return float(1 - learner.score(*data))


def stumps_by_lightgbm(data: Examples) -> Any:
    """Trees of two leaves, at full steps as in AdaBoost."""
    return LGBMClassifier(
        num_leaves=2, n_estimators=ROUNDS, learning_rate=1.0, n_jobs=1, verbose=-1
    ).fit(*data)


def stumps_by_scikit_learn(data: Examples) -> Any:
    return ensemble.AdaBoostClassifier(n_estimators=ROUNDS, random_state=0).fit(*data)


def pass_by_scikit_learn(data: Examples) -> Any:
    learner = linear_model.Perceptron(fit_intercept=False, max_iter=1, tol=None, shuffle=False)
    return learner.fit(*data)


RACES = [
    Race(
        "adaboost",
        grid(
            (300, 2, 0.1, 1),
            (3000, 300, 0.1, 1),
            (20_000, 16, 0.1, 1),
            (20_000, 100, 0.1, 1e3),
            (300_000, 5, 0.1, 1),
            # No solver was tuned on the rest.
            (1500, 40, 0.2, 10),
            (70_000, 8, 0.2, 1),
            (5000, 1000, 0.1, 1),
        ),
        lambda data: AdaBoost(n_estimators=ROUNDS).fit(*data),
        [Peer("LightGBM", [stumps_by_lightgbm]), Peer("scikit-learn", [stumps_by_scikit_learn])],
        training_error,
        # The peers pick stumps by other rules than weighted error, so the votes are only alike.
        0.05,
    ),
    Race(
        "perceptron",
        grid(
            (300, 2, 0.1, 1),
            (3000, 1000, 0.1, 1),
            (50_000, 100, 0.1, 1e3),
            (1_000_000, 2, 0.1, 1),
            (1_000_000, 10, 0, 1),
        ),
        lambda data: Perceptron(fit_intercept=False, shuffle=False).fit(*data),
        [Peer("scikit-learn", [pass_by_scikit_learn])],
        training_error,
        1e-9,
    ),
]
