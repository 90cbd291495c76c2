import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from suite.arrays import angle
from suite.errors import InputError
from suite.oracle import Band, Oracle
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams

ISOTROPIC = ["gaussian", "ball", "sphere", "cube", "laplace"]


def make(marginal="gaussian", d=4, seed=0, **rest):
    return HalfspaceProblem(Streams(seed), d, marginal, **rest)


@pytest.mark.parametrize("marginal", ISOTROPIC)
@pytest.mark.parametrize("d", [1, 5])
def test_is_isotropic(marginal, d):
    X = make(marginal, d).oracle().draw(100_000).X
    assert np.abs(X.mean(axis=0)).max() < 0.015
    assert np.abs(X.T @ X / len(X) - np.eye(d)).max() < 0.03


def test_the_ball_is_uniform():
    radius = np.linalg.norm(make("ball", 6).oracle().draw(20_000).X, axis=1) / math.sqrt(8)
    assert stats.kstest(radius**6, "uniform").pvalue > 1e-3


@pytest.mark.parametrize("marginal", ISOTROPIC)
@pytest.mark.parametrize(("d", "low", "high"), [(4, -0.1, 0.1), (2, 0.5, 0.9)])
def test_band_draws_match_plain_rejection_in_law_and_in_count(marginal, d, low, high):
    problem = make(marginal, d, noise="massart-quadrant", nu=0.3)
    band = Band(np.ones(d) / math.sqrt(d), low, high)
    oracle, points, labels, counts = problem.oracle(), [], [], []
    for _ in range(600):
        before = oracle.draws
        X, y = oracle.examples(5, band)
        points.append(X), labels.append(y), counts.append(oracle.draws - before)
    X, y = np.concatenate(points), np.concatenate(labels)

    plain_X, plain_y = oracle.examples(100_000)
    hits = np.flatnonzero(band.contains(plain_X))
    assert band.contains(X).all()
    assert stats.ks_2samp(counts, np.diff(hits[::5])).pvalue > 1e-4
    for view in (
        lambda X, y: X @ band.direction,
        lambda X, y: X[:, 0] - X[:, 1],
        lambda X, y: np.linalg.norm(X, axis=1).round(9),
        lambda X, y: y * (X @ problem.frame.target),
    ):
        assert stats.ks_2samp(view(X, y), view(plain_X[hits], plain_y[hits])).pvalue > 1e-4


def test_a_very_thin_band_stands_for_the_right_number_of_draws():
    oracle = make().oracle()
    batch = oracle.draw(10_000, Band.around(np.eye(4)[0], 1e-9))
    assert 0.99e-9 < np.abs(batch.X[:, 0]).max() < 1.001e-9
    assert oracle.draws == pytest.approx(10_000 / (2e-9 / math.sqrt(2 * math.pi)), rel=0.04)


@pytest.mark.parametrize("marginal", ["ball", "cube"])
def test_a_band_outside_the_support_is_refused(marginal):
    with pytest.raises(InputError, match="too little"):
        make(marginal).oracle().draw(100_000, Band(np.eye(4)[0], 5, 6))


def test_labels_are_counted_once_and_apart_from_draws():
    oracle = make(noise="rcn", nu=0.4).oracle()
    batch = oracle.draw(50)
    assert (oracle.draws, oracle.labels) == (50, 0)
    first = batch.labels(np.array([3, 3, 7]))
    assert oracle.labels == 2
    assert np.array_equal(batch.labels()[[3, 3, 7]], first)
    assert (oracle.draws, oracle.labels) == (50, 50)


def test_the_oracle_shows_nothing_of_the_problem():
    assert {name for name in dir(make().oracle()) if not name.startswith("_")} == {
        "draw",
        "examples",
        "over_rows",
        "d",
        "draws",
        "labels",
    }


@pytest.mark.parametrize("marginal", ISOTROPIC)
def test_a_small_sample_is_the_start_of_a_large_one(marginal):
    small, large = (make(marginal, noise="rcn", nu=0.3).oracle().examples(n) for n in (20, 200))
    assert np.array_equal(small[0], large[0][:20]) and np.array_equal(small[1], large[1][:20])


def test_the_target_changes_with_the_seed():
    targets = np.array([make(seed=seed).frame.target for seed in range(400)])
    assert np.abs(targets.T @ targets / 400 - np.eye(4) / 4).max() < 0.05


def test_a_table_sorted_by_label_gives_both_classes():
    oracle = Oracle.over_rows(np.zeros((100, 2)), np.repeat(np.int8([-1, 1]), 50))
    assert oracle.examples(10)[1].sum() == 0


@given(st.floats(-12, 0.49))
def test_the_angle_keeps_its_precision(exponent):
    theta = 10**exponent
    assert angle(
        np.array([1.0, 0.0]), np.array([math.cos(theta), math.sin(theta)])
    ) == pytest.approx(theta, rel=1e-12)
