"""The searches on the count of errors, against a fine grid and on noise to leave alone."""

import numpy as np
import pytest

from suite.learners.halfspaces.margin_active import best_on_arc
from suite.solvers.clumps import fewer_errors


def unit_rows(A):
    return A / np.linalg.norm(A, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
def test_no_point_of_the_line_has_fewer_errors(seed):
    rng = np.random.default_rng(seed)
    A = unit_rows(rng.standard_normal((25, 4))).repeat(rng.integers(1, 9, 25), axis=0)
    w, *directions = unit_rows(rng.standard_normal((4, 4)))
    steps = np.tan(np.linspace(-1.5707, 1.5707, 20_001))[:, None]
    for u in directions:
        least = ((w + steps * u) @ A.T <= 0).sum(axis=1).min()
        assert (A @ best_on_arc(A, w, u, np.pi / 2) <= 0).sum() <= least


def test_a_gain_that_chance_explains_is_not_taken(monkeypatch):
    rng = np.random.default_rng(0)
    X = unit_rows(rng.standard_normal((2000, 3)) * [1, 30, 1])
    A = X * (np.sign(X[:, 0]) * rng.choice([1, -1], 2000, p=[0.6, 0.4]))[:, None]
    target = np.array([1.0, 0, 0])
    nearby = [best_on_arc(A, target, u, 1.5) for u in unit_rows(rng.standard_normal((200, 3)))]
    assert min((A @ v <= 0).sum() for v in nearby) < (A @ target <= 0).sum()
    assert fewer_errors(A, target) is target
    monkeypatch.setattr("suite.solvers.clumps.majority_normals", lambda A, rng: nearby)
    assert fewer_errors(A, target) is target


def test_rows_that_all_cancel_leave_the_start():
    start = np.array([0.6, 0.8])
    assert fewer_errors(np.tile([[1.0, 0], [-1, 0]], (50, 1)), start) is start
