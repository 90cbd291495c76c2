"""The least hinge loss in a cone, and on samples whose far rows are merged."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.arrays import angle, unit
from suite.solvers.hinge import hinge_in_band
from suite.solvers.hinge_cone import hinge_in_cone


def band_instance(seed, n, d, alpha, target_angle, nu=0.1):
    rng = np.random.default_rng(seed)
    w, side = np.linalg.qr(rng.standard_normal((d, 2)))[0].T
    X = rng.standard_normal((n, d))
    X += np.outer(rng.uniform(-alpha, alpha, n) - X @ w, w)
    y = np.sign(X @ (w * math.cos(target_angle) + side * math.sin(target_angle)))
    return X * (y * np.where(rng.random(n) < nu, -1, 1))[:, None], w


def loss(A, v, tau, weights=None):
    return np.average(np.maximum(0, 1 - A @ v / tau), weights=weights)


@pytest.mark.parametrize("alpha", [1.0, 1e-2, 1e-6])
@pytest.mark.parametrize("binding", [False, True])
def test_agrees_with_cvxpy(alpha, binding):
    A, w = band_instance(0, 400, 8, alpha, alpha * (2 if binding else 0.5))
    fast, reference = (
        hinge_in_cone(A, w, alpha, alpha / 4, solver=solver) for solver in ("fast", "reference")
    )
    assert loss(A, fast, alpha / 4) == pytest.approx(loss(A, reference, alpha / 4), abs=1e-7)
    assert angle(unit(fast), unit(reference)) < 1e-3 * alpha
    assert (angle(unit(fast), w) == pytest.approx(alpha, rel=1e-6)) == binding


@pytest.mark.parametrize("alpha", [math.pi / 2, 0.3, 1e-6])
def test_agrees_with_a_grid_in_the_plane(alpha):
    # The two solvers share a change of coordinates. This does not use it.
    A, w = band_instance(1, 200, 2, alpha, 2 * alpha)
    turns, lengths = np.linspace(-alpha, alpha, 201), np.linspace(0, 1, 101)
    directions = np.outer(np.cos(turns), w) + np.outer(np.sin(turns), [-w[1], w[0]])
    margins = (A @ directions.T)[:, :, None] * lengths / (alpha / 4)
    best = np.maximum(0, 1 - margins).mean(axis=0).min()
    assert best - 2e-3 < loss(A, hinge_in_cone(A, w, alpha, alpha / 4), alpha / 4) < best + 1e-7


@given(
    st.integers(0, 10**6),
    st.integers(1, 120),
    st.integers(2, 12),
    st.integers(1, 30),
    st.sampled_from([0, 0.2, 0.5]),
)
def test_is_feasible_and_no_worse_than_the_centre(seed, n, d, halvings, nu):
    alpha = math.pi / 2**halvings
    A, w = band_instance(seed, n, d, alpha, alpha, nu)
    v = hinge_in_cone(A, w, alpha, alpha / 4)
    assert np.linalg.norm(v) <= 1 + 1e-9
    assert not v.any() or angle(unit(v), w) <= alpha * (1 + 1e-5)
    assert loss(A, v, alpha / 4) <= min(1, loss(A, w, alpha / 4)) + 1e-6


def test_a_weight_counts_as_repeated_rows():
    A, w = band_instance(2, 90, 4, 0.2, 0.1)
    counts = np.arange(90) % 3
    weighted = hinge_in_cone(A, w, 0.2, 0.05, counts.astype(float))
    repeated = hinge_in_cone(np.repeat(A, counts, axis=0), w, 0.2, 0.05)
    assert loss(A, weighted, 0.05, counts) == pytest.approx(
        loss(A, repeated, 0.05, counts), abs=1e-7
    )


def test_is_zero_when_the_labels_point_away_from_the_cone():
    assert not hinge_in_cone(
        np.array([[-1.0, 0.1], [-1.0, -0.2]]), np.array([1.0, 0.0]), 0.5, 0.1
    ).any()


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
