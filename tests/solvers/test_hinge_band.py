import numpy as np
import pytest

from suite.arrays import unit
from suite.solvers.hinge import hinge_in_band
from suite.solvers.hinge_cone import hinge_in_cone


@pytest.mark.parametrize("alpha", [1.0, 1e-6])
@pytest.mark.parametrize("case", ["plain", "weighted", "misleading pilot", "useless pilot"])
def test_merging_rows_loses_nothing(alpha, case):
    rng, w, tau = np.random.default_rng(0), np.eye(3)[0], alpha / 4
    X = rng.standard_normal((16_000, 3))
    X[:, 0] = rng.uniform(-alpha, alpha, len(X))
    y = np.sign(X @ unit(np.array([1, alpha / 2, 0]))) * rng.choice([1, -1], len(X), p=[0.9, 0.1])
    A, weights = X * y[:, None], np.ones(len(X))
    if case == "weighted":
        weights = rng.random(len(X)) * (X[:, 2] < 1)
    elif case == "misleading pilot":
        A[::8, 1] *= -1
    elif case == "useless pilot":
        weights[::8] = 0
    merged, whole = (
        weights @ np.maximum(0, 1 - A @ solve(A, w, alpha, tau, weights) / tau)
        for solve in (hinge_in_band, hinge_in_cone)
    )
    assert merged == pytest.approx(whole, rel=1e-7)
