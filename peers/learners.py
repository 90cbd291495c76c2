"""AdaBoost and the Perceptron, against other libraries' versions, each through its public `fit`."""

from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier
from river import linear_model as river
from sklearn import ensemble, linear_model

from peers.data import Examples, gaussian_examples
from peers.race import Peer, Race
from suite.arrays import Floats, Signs
from suite.learners import AdaBoost, Perceptron


class Stream(NamedTuple):
    X: Floats
    y: Signs
    # River's own form of the rows, made off the clock.
    dictionaries: list[tuple[dict[Any, float], bool]]


def training_errors_apart(data: Examples, ours: Any, theirs: Any) -> float:
    """The peers pick stumps by other rules than weighted error, so the votes are only alike."""
    return abs(ours.score(*data) - theirs.score(*data))


def stumps_by_lightgbm(data: Examples) -> Any:
    """Trees of two leaves, at full steps as in AdaBoost."""
    return LGBMClassifier(
        num_leaves=2, n_estimators=200, learning_rate=1.0, n_jobs=1, verbose=-1
    ).fit(*data)


def stream(seed: int) -> Stream:
    X, y = gaussian_examples(seed, 50_000, 100, nu=0.1)
    return Stream(
        X,
        y,
        [(dict(enumerate(x.tolist())), bool(label > 0)) for x, label in zip(X, y, strict=True)],
    )


def pass_by_scikit_learn(data: Stream) -> Floats:
    learner = linear_model.Perceptron(fit_intercept=False, max_iter=1, tol=None, shuffle=False)
    return learner.fit(data.X, data.y).coef_[0]


def pass_by_river(data: Stream) -> Floats:
    learner = river.Perceptron()
    learner.intercept_lr = river.LogisticRegression(intercept_lr=0).intercept_lr
    for x, label in data.dictionaries:
        learner.learn_one(x, label)
    return np.array([learner.weights[j] for j in range(data.X.shape[1])])


def weights_apart(data: Stream, ours: Floats, theirs: Floats) -> float:
    return float(np.abs(ours - theirs).max())


RACES = [
    Race(
        "adaboost",
        "AdaBoost on stumps, n = 20,000, d = 16, 200 rounds",
        lambda seed: gaussian_examples(seed, 20_000, 16, nu=0.1),
        lambda data: AdaBoost(n_estimators=200).fit(*data),
        [
            Peer(
                "scikit-learn",
                lambda data: ensemble.AdaBoostClassifier(n_estimators=200, random_state=0).fit(
                    *data
                ),
                25,
                training_errors_apart,
                0.03,
            ),
            Peer("LightGBM", stumps_by_lightgbm, 25, training_errors_apart, 0.03),
        ],
    ),
    Race(
        "perceptron",
        "Perceptron, one pass, n = 50,000, d = 100, 10% noise",
        stream,
        lambda data: Perceptron(fit_intercept=False, shuffle=False).fit(data.X, data.y).coef_[0],
        [
            Peer("scikit-learn", pass_by_scikit_learn, 2, weights_apart, 1e-8),
            Peer("river", pass_by_river, 100, weights_apart, 1e-8),
        ],
    ),
]
