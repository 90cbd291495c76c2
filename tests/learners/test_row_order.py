"""`fit` takes a table, whose order means nothing.

`partial_fit` takes a stream, whose order is kept.
"""

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model

from suite.learners import DriftingWinnow, Perceptron, RandomizedWinnow, UnboundedWinnow, Winnow


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("by", ["label", "column"])
def test_the_perceptron_does_as_well_on_a_sorted_table(by, form):
    rng, gaps = np.random.default_rng(0), []
    for _ in range(30):
        y = rng.random(2000) < 0.5
        X = rng.standard_normal((2000, 10)) + y[:, None] * 1.2 + 0.5
        order = np.argsort(y[:1000] if by == "label" else X[:1000, 0])
        fits = (Perceptron().fit(form(X[rows]), y[rows]) for rows in (order, np.arange(1000)))
        gaps.append(np.subtract(*(learner.score(X[1000:], y[1000:]) for learner in fits)))
    assert np.mean(gaps) > -0.03


def test_the_perceptrons_partial_fit_keeps_the_order():
    X, y = np.random.default_rng(0).standard_normal((200, 4)), np.arange(200) >= 100
    theirs = linear_model.Perceptron(max_iter=1, tol=None, shuffle=False).fit(X, y)
    assert Perceptron().partial_fit(X, y).coef_ == pytest.approx(theirs.coef_)


def sorted_disjunction():
    X = np.random.default_rng(0).random((3000, 60)) < 0.15
    X[:1000] = X[np.argsort(X[:1000, :4].any(axis=1))]
    return X, X[:, :4].any(axis=1)


@pytest.mark.parametrize("learner", [Winnow(), UnboundedWinnow(), RandomizedWinnow(4)], ids=repr)
def test_winnow_learns_from_a_table_sorted_by_label(learner):
    X, y = sorted_disjunction()
    assert learner.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.97


def test_winnow_for_a_moving_target_keeps_the_order():
    X, y = (part[:1000] for part in sorted_disjunction())
    assert np.array_equal(
        DriftingWinnow().fit(X, y).weights_, DriftingWinnow().partial_fit(X, y).weights_
    )
