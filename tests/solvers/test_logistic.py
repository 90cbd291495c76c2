import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from suite.learners import Logistic
from suite.solvers.logistic import (
    left_out_margins,
    logistic_minimiser,
    logistic_regression,
    loss_and_slopes,
    without_whitening,
)
from suite.solvers.whitening import learning_whitener


@pytest.mark.parametrize("d", [3, 60])
def test_left_out_margins_are_close_to_those_of_fresh_fits(d):
    A = np.random.default_rng(0).standard_normal((80, d)) + 1 / np.sqrt(d)
    w = logistic_minimiser(A, 1 / 80)
    exact = np.array(
        [A[i] @ logistic_minimiser(np.delete(A, i, axis=0), 1 / 79) for i in range(80)]
    )
    assert np.abs(left_out_margins(A, w, 1 / 80) - exact).mean() < np.abs(A @ w - exact).mean() / 5


def test_the_minimiser_for_separable_rows_is_stationary():
    A = np.random.default_rng(0).standard_normal((500, 4))
    A[:, 0] = np.abs(A[:, 0])
    w = logistic_minimiser(A, 1e-6)
    assert np.exp(-np.logaddexp(0, A @ w)) @ A / 500 == pytest.approx(1e-6 * w, rel=1e-4)


@pytest.mark.parametrize("margin", [-800, -40, -6, -1, 0, 1, 4.9, 6, 36, 38, 300])
def test_the_loss_keeps_its_digits_at_every_margin(margin):
    loss, wrong, _ = loss_and_slopes(np.full(3000, float(margin)))
    assert loss / 3000 == pytest.approx(np.logaddexp(0, -margin), rel=1e-12, abs=0)
    assert wrong == pytest.approx(np.exp(-np.logaddexp(0, margin)), rel=1e-12, abs=0)


@pytest.mark.parametrize(("nu", "ridge"), [(0.2, 1e-10), (0.2, 0.1), (0.0, 1e-6)])
@pytest.mark.parametrize("columns", ["isotropic", "mixed", "repeated"])
def test_a_table_of_many_columns_gets_scikit_learns_fit(nu, ridge, columns):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1000, 32))
    y = np.where((X[:, 0] > 0) ^ (rng.random(1000) < nu), 1, -1).astype(np.int8)
    Z = np.linalg.qr(X).Q * np.sqrt(1000)
    peer = LogisticRegression(
        C=1 / (1000 * ridge), fit_intercept=False, solver="newton-cholesky", tol=1e-12
    )
    expected = peer.fit(Z, y).decision_function(Z)
    if columns == "mixed":
        X = X @ rng.standard_normal((32, 32))
    elif columns == "repeated":
        X = np.column_stack([X, X[:, 0]])
    X.flags.writeable = False
    margins = X @ logistic_regression(X, y, ridge)
    assert np.linalg.norm(margins - expected) < 1e-5 * np.linalg.norm(expected)


def noisy_table(intercept=0.0):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 40))
    return X, np.where((X[:, 0] > intercept) ^ (rng.random(2000) < 0.2), 1, -1).astype(np.int8)


@pytest.mark.parametrize("intercept", [False, True])
def test_well_conditioned_columns_in_any_units_need_no_whitening(intercept):
    X, y = noisy_table(0.5)
    peer = LogisticRegression(C=1e12, fit_intercept=intercept, solver="newton-cholesky", tol=1e-12)
    expected = peer.fit(X, y).decision_function(X)
    X = (X + 1e6 * intercept) * np.geomspace(1e-50, 1e50, 40)
    w, b = without_whitening(X, y, 1e-10, intercept)
    assert np.linalg.norm(X @ w + b - expected) < 1e-5 * np.linalg.norm(expected)


@pytest.mark.parametrize("size", [1e-2, 1e-4, 1e-6, 1e-9])
def test_a_signal_in_the_slight_difference_of_two_columns_is_found(size):
    X, y = noisy_table()
    expected = Logistic().fit(X, y).decision_function(X)
    X[:, 0] = X[:, 1] + size * X[:, 0]
    assert Logistic().fit(X, y).decision_function(X) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("odd", [0.0, 7.0, 1e200])
def test_a_column_that_is_zero_but_for_one_row_leaves_the_fit_alone(odd):
    X, y = noisy_table()
    expected = Logistic().fit(X, y).predict(X)
    X = np.column_stack([X, odd * (np.arange(2000) == 1)])
    assert np.mean(Logistic(fit_intercept=False).fit(X, y).predict(X) == expected) > 0.95


@pytest.mark.parametrize("shape", [(60, 100), (300, 100), (4000, 50)])
def test_the_minimiser_for_many_separable_columns_is_stationary(shape):
    A = np.random.default_rng(0).standard_normal(shape)
    A[:, 0] = np.abs(A[:, 0])
    w = logistic_minimiser(A, 1e-10)
    pull = np.exp(-np.logaddexp(0, A @ w)) @ A / len(A)
    assert np.linalg.norm(pull - 1e-10 * w) < 1e-3 * np.linalg.norm(pull)


@pytest.mark.parametrize("n", [20, 400])
@pytest.mark.parametrize("mixing", [1, 1e-2, 1e-7, 0])
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_the_fit_is_that_of_the_whitened_points(n, mixing, unit):
    X, y = noisy_table()
    X, y = X[:n, :3] @ [[1, 1, 0], [0, mixing, 0], [0, 0, unit]], y[:n]
    Z = X @ learning_whitener(X)
    expected = Z @ logistic_minimiser(Z * y[:, None], 1e-10)
    # On a short table the two penalties agree only up to a factor.
    tolerance = 1e-3 if n == 20 else 1e-4
    assert X @ logistic_regression(X, y, 1e-10) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("d", [3, 20])
@pytest.mark.parametrize("rare", ["mixed labels", "one label"])
def test_a_long_table_with_a_rare_column_reaches_scikit_learns_loss(d, rare):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((40_000, d))
    y = np.where((X[:, 0] > 0.3) ^ (rng.random(40_000) < 0.1), 1, -1)
    rows = 1 + 16 * np.arange(6)  # Not among the pilot's.
    X[:, 1] = 0
    X[rows, 1], y[rows] = 1, [1, 1, 1, 1, 1, 1 if rare == "one label" else -1]
    peer = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    ours, theirs = (
        np.logaddexp(0, -y * one.fit(X, y).decision_function(X)).mean()
        for one in (Logistic(), peer)
    )
    assert ours == pytest.approx(theirs, rel=1e-7)


@pytest.mark.parametrize("size", [1e4, 1e8, 1e11])
@pytest.mark.parametrize("d", [15, 40])
def test_one_huge_row_does_not_hide_the_others(size, d):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((5000, d))
    y = np.where((X[:, 0] > 0) ^ (rng.random(5000) < 0.1), 1, -1).astype(np.int8)
    X[1] *= size
    Z = X @ learning_whitener(X) * y[:, None]
    margins = X @ logistic_regression(X, y, 1e-10) * y, Z @ logistic_minimiser(Z, 1e-10)
    ours, whitened = (np.logaddexp(0, -one).mean() for one in margins)
    assert ours == pytest.approx(whitened, rel=1e-4)
    assert ours < 0.5


@pytest.mark.parametrize("d", [1, 2, 5, 15])
def test_single_precision_reaches_the_minimiser_where_one_row_dominates(d):
    A = np.random.default_rng(0).standard_normal((200, d)) / 1e3
    A[0] = 14
    expected = logistic_minimiser(A, 1 / 200)
    assert logistic_minimiser(A.astype(np.float32), 1 / 200) == pytest.approx(expected, abs=1e-4)
