import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures

from suite.errors import TooLargeError
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import PolynomialBasis, count_monomials


def noisy_sample(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, np.sign(X[:, 0]) * rng.choice([1, -1], n, p=[0.9, 0.1])


def loss(A, y, solver="fast"):
    return np.abs(y - A @ l1_regression(A, y, solver)).mean()


@pytest.mark.parametrize(
    ("n", "d", "degree"), [(1000, 5, 3), (500, 2, 7), (600, 2, 19), (30, 5, 3)]
)
def test_agrees_with_the_reference(n, d, degree):
    X, y = noisy_sample(n, d)
    A = PolynomialBasis(X, degree).expand(X)
    assert loss(A, y) == pytest.approx(loss(A, y, "reference"), abs=1e-6)


def test_agrees_with_scikit_learn_on_plain_monomials():
    X, y = noisy_sample(300, 3)
    monomials = PolynomialFeatures(3).fit_transform(X)
    theirs = QuantileRegressor(alpha=0, fit_intercept=False).fit(monomials, y).predict(monomials)
    assert loss(PolynomialBasis(X, 3).expand(X), y) == pytest.approx(
        np.abs(y - theirs).mean(), abs=1e-8
    )


@given(
    st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 6), st.sampled_from([1e-9, 1, 1e9])
)
def test_agrees_on_degenerate_tables(seed, n, p, scale):
    rng = np.random.default_rng(seed)
    A, y = rng.integers(-1, 2, (n, p)).astype(float), rng.integers(-1, 2, n).astype(float)
    expected = loss(A, y, "reference")
    A[:, 0] *= scale
    assert loss(A, y * scale) / scale == pytest.approx(expected, abs=1e-7)


def test_the_basis_ignores_units_and_constant_columns():
    X, y = noisy_sample(300, 2)
    moved = np.column_stack([X[:, 0] * 1e9, X[:, 1] * 1e-3 + 50, np.full(300, 0.1)])
    first, second = (loss(PolynomialBasis(Z, 5).expand(Z), y) for Z in (X, moved))
    assert first == pytest.approx(second, abs=1e-8)


def test_evaluating_in_chunks_equals_expanding():
    X, _ = noisy_sample(6000, 5)
    basis = PolynomialBasis(X[:200], 3)
    coefficients = np.arange(56.0)
    assert basis.evaluate(X, coefficients) == pytest.approx(basis.expand(X) @ coefficients)


@pytest.mark.parametrize(
    ("d", "degree", "size"), [(50, 6, "32,468,436"), (10**6, 10**6, "more than")]
)
def test_too_many_monomials_are_refused_with_their_number(d, degree, size):
    with pytest.raises(TooLargeError, match=size):
        count_monomials(d, degree)
