import numpy as np
import pytest

from suite.solvers.logistic import left_out_margins, logistic_minimiser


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
