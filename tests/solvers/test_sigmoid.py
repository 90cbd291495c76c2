"""The two sigmoid descents, against scipy's optimiser and a numerical gradient."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from suite.arrays import unit
from suite.learners.halfspaces.sgd import sigmoid_steps
from suite.solvers.sigmoid import sigmoid_path


def noisy_rows(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X * (np.sign(X[:, 0]) * rng.choice([1, -1], n, p=[0.8, 0.2]))[:, None]


@pytest.mark.parametrize("stage", [0, 1, 2, 3])
def test_each_stage_is_a_local_minimum_of_its_own_loss(stage):
    A = noisy_rows(3000, 6)
    weights = np.where(A[:, 1] > 0, 1.8, 0.2)
    found = sigmoid_path(A, unit(np.ones(6)), 1.0, weights)[0][stage]

    def loss(v):
        # The sigmoid is the distribution function of Beta(4, 4) on [-1, 1].
        return weights ** (0.5**stage) @ stats.beta.sf(
            A @ unit(v) * 2**stage, 4, 4, loc=-1, scale=2
        )

    assert np.linalg.norm(found) == pytest.approx(1)
    assert loss(found) - optimize.minimize(loss, found, tol=1e-3).fun < 0.1
    assert loss(found) < loss(np.ones(6)) - 100


def test_many_columns_get_well_past_averaging():
    A = noisy_rows(6000, 200)
    path, _ = sigmoid_path(A, unit(A.sum(axis=0)), 0.2, np.ones(6000))
    assert np.arccos(path[:, 0].max()) < 0.8 * np.arccos(unit(A.sum(axis=0))[0])


def test_an_empty_band_leaves_the_start():
    start = np.array([1.0, 0.0])
    assert np.array_equal(sigmoid_path(np.array([[1.0, 0.0]]), start, 0.5, np.ones(1))[0], [start])


def test_rows_without_weight_are_counted_and_not_learnt_from():
    A, held = noisy_rows(4001, 3), np.arange(4001) % 3 == 0
    path, errors = sigmoid_path(A, unit(np.ones(3)), 1.0, ~held, held)
    assert np.array_equal(errors, (A[held] @ path.T <= 0).sum(axis=0))
    A[held] *= -1
    assert np.array_equal(sigmoid_path(A, unit(np.ones(3)), 1.0, ~held, held)[0], path)


def test_a_stochastic_step_follows_the_gradient_on_the_sphere():
    x, start, width, step = np.array([0.3, -1.2, 0.5]), unit(np.array([1.0, 0.4, 0.1])), 0.2, 0.05
    gradient = optimize.approx_fprime(start, lambda v: special.expit(unit(v) @ x / width))
    w = start.copy()
    total = sigmoid_steps(x[None, :], np.array([-1], dtype=np.int8), np.array([0]), w, width, step)
    assert w == pytest.approx(unit(start - step * gradient), abs=1e-7)
    assert np.array_equal(total, w)
