import numpy as np
import pytest

from suite.solvers.whitening import is_short, learning_whitener, whitener


@pytest.mark.parametrize("n", [5, 20, 60, 199, 200])
def test_the_units_of_a_column_do_not_matter(n):
    rng = np.random.default_rng(0)
    X, units = rng.standard_normal((n, 20)), 10.0 ** rng.integers(-200, 200, 20)
    plain, scaled = (rows @ learning_whitener(rows) for rows in (X, X * units))
    assert scaled @ scaled.T == pytest.approx(plain @ plain.T, abs=1e-8)
    assert np.mean(plain**2) == pytest.approx(1)


def test_whitening_outlasts_an_svd_that_does_not_converge(monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    monkeypatch.setattr(np.linalg, "svd", fail)
    X = np.tile(np.random.default_rng(0).standard_normal((40, 3)), 2)
    Z = X @ whitener(X)
    assert pytest.approx(np.eye(3)) == Z.T @ Z / 40


def test_a_square_table_keeps_its_shape():
    X = np.random.default_rng(0).standard_normal((50, 50))
    W = learning_whitener(X)
    assert np.linalg.cond(W) < 2


def test_copied_columns_do_not_make_a_table_short():
    X = np.random.default_rng(0).standard_normal((40, 3))
    assert is_short(X[:29]) and not is_short(np.tile(X, 10))
