"""The search on the count of errors, against a fine grid and on noise that it must leave alone."""

import numpy as np
import pytest

from suite.solvers.clumps import best_on_lines, fewer_errors


def unit_rows(A):
    return A / np.linalg.norm(A, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
def test_no_point_of_any_line_has_fewer_errors(seed):
    rng = np.random.default_rng(seed)
    A, votes = unit_rows(rng.standard_normal((25, 4))), rng.integers(1, 9, 25).astype(float)
    w, *directions = unit_rows(rng.standard_normal((4, 4)))
    steps = np.tan(np.linspace(-1.5707, 1.5707, 20_001))[:, None]
    least = min((((w + steps * u) @ A.T <= 0) @ votes).min() for u in directions)
    assert (A @ best_on_lines(A, votes, w, np.array(directions)) <= 0) @ votes <= least


def test_a_gain_that_chance_explains_is_not_taken():
    rng = np.random.default_rng(0)
    X = unit_rows(rng.standard_normal((2000, 3)) * [1, 30, 1])
    A = X * (np.sign(X[:, 0]) * rng.choice([1, -1], 2000, p=[0.6, 0.4]))[:, None]
    target = np.array([1.0, 0, 0])
    nearby = best_on_lines(A, np.ones(2000), target, unit_rows(rng.standard_normal((200, 3))))
    assert (A @ nearby <= 0).sum() < (A @ target <= 0).sum()
    assert fewer_errors(A, target) is target


def test_rows_that_all_cancel_leave_the_start():
    start = np.array([0.6, 0.8])
    assert fewer_errors(np.tile([[1.0, 0], [-1, 0]], (50, 1)), start) is start
