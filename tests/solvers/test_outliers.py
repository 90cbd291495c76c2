import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.solvers.outliers import spectral_weights, variance_limit


@pytest.mark.parametrize("shape", [(5000, 2), (300, 30), (50, 100)])
def test_clean_points_keep_their_weight(shape):
    assert (spectral_weights(np.random.default_rng(0).standard_normal(shape)) == 1).all()


@given(
    seed=st.integers(0, 999),
    d=st.integers(1, 12),
    dirty=st.integers(1, 40),
    far=st.floats(0, 6),
    soft=st.booleans(),
)
def test_no_direction_keeps_too_much_variance_and_outliers_lose_most(seed, d, dirty, far, soft):
    rng = np.random.default_rng(seed)
    outliers = rng.standard_normal((3, d))[rng.integers(3, size=dirty)] * 10 ** rng.uniform(
        0, far, (dirty, 1)
    )
    X = np.vstack([outliers, rng.standard_normal((400, d))])
    q = spectral_weights(X, soft=soft)
    assert ((q >= 0) & (q <= 1)).all() and (soft or set(q) <= {0, 1})
    assert np.linalg.norm(X * np.sqrt(q)[:, None], 2) ** 2 / len(X) <= variance_limit(*X.shape) * (
        1 + 1e-9
    )
    assert (1 - q[dirty:]).sum() <= (1 - q[:dirty]).sum() or not soft


def test_a_limit_that_nothing_meets_removes_everything():
    assert not spectral_weights(np.ones((10, 2)), limit=1e-3).any()
