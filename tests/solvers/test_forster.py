import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.solvers.forster import forster_transform


def spectrum(X):
    transform = forster_transform(X)
    Z = transform.apply(X[transform.contains(X)])
    return np.linalg.eigvalsh(Z.T @ Z / len(Z) * transform.matrix.shape[1])


@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 60), st.booleans())
def test_directions_end_evenly_spread(seed, d, n, on_grid):
    rng = np.random.default_rng(seed)
    X = rng.integers(-1, 2, (n, d)).astype(float) if on_grid else rng.standard_cauchy((n, d))
    X[0] = 1
    assert spectrum(X * 10.0 ** rng.integers(-9, 9, d)) == pytest.approx(1, abs=0.0501)


@pytest.mark.parametrize(("k", "crowd"), [(1, 60), (2, 100), (4, 180)])
def test_a_crowded_subspace_is_taken_alone(k, crowd):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 5))
    X[:crowd] = X[:crowd, :k] @ rng.standard_normal((k, 5))
    transform = forster_transform(X)
    assert transform.matrix.shape[1] == k
    assert np.array_equal(transform.contains(X), np.arange(200) < crowd)


def test_a_subspace_that_is_only_nearly_crowded_is_opened_up():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 3))
    X[:270, 0] *= 1e-8
    X = X @ np.linalg.qr(rng.standard_normal((3, 3)))[0]
    assert spectrum(X) == pytest.approx(np.ones(3), abs=0.0501)
