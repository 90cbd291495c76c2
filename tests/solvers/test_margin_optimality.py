"""The largest margin on many small samples, where a faulty `nnls`, such as scipy 1.15's, shows."""

import numpy as np
import pytest

from suite.learners import MaxMargin


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_fast_route_finds_the_references_margin(fit_intercept):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((rng.choice([20, 60, 200]), rng.choice([2, 5, 10])))
        y = X[:, 0] > 0.3 * fit_intercept
        fast, reference = (
            MaxMargin(fit_intercept, solver=solver).fit(X, y) for solver in ("fast", "reference")
        )
        # The reference can stop short of the optimum, so only a longer vector is wrong.
        assert np.linalg.norm(fast.coef_) < np.linalg.norm(reference.coef_) * (1 + 1e-4)
        assert (np.where(y, 1, -1) * fast.decision_function(X)).min() == pytest.approx(1)
