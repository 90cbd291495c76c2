"""The learners for any marginal, against second implementations and guarantees."""

import math

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from suite.arrays import signs, unit
from suite.learners import BFKV, Averaging, Logistic
from suite.learners.halfspaces.any_marginal import (
    FilterTron,
    LeakyDecisionList,
    _modified_perceptron,
    safest_threshold,
)
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams
from suite.solvers.leaky import leaky_descent, worst_slab_gradient


def excess_error(learner, marginal, d):
    problem = HalfspaceProblem(Streams(0), d, marginal, "rcn", 0.2)
    learner.set_params(fit_intercept=False).fit(*problem.oracle().examples(8000))
    return problem.score_classifier(lambda X: learner.predict(X) > 0, 0.02)["excess_error"]


@pytest.mark.parametrize("nu", [0.2, None])
@pytest.mark.parametrize(
    ("marginal", "d"),
    [
        ("skewed", 5),
        ("heavy-tailed", 5),
        ("tiny-margin", 5),
        ("long-servedio", 2),
        ("shattered", 6),
    ],
)
def test_it_learns_on_any_marginal_with_or_without_the_noise_rate(marginal, d, nu):
    assert excess_error(BFKV(nu=nu), marginal, d) < 0.02


def test_it_learns_where_averaging_and_logistic_regression_both_fail():
    good, *bad = (
        excess_error(one, "long-servedio-21", 21) for one in (BFKV(nu=0.2), Averaging(), Logistic())
    )
    assert good < 0.02 and min(bad) > 0.1


def test_the_perceptron_repairs_a_start_that_is_confidently_wrong():
    rng = np.random.default_rng(0)
    angles = rng.choice([1.4, -1.2], 20_000, p=[0.8, 0.2])
    Z = np.column_stack([np.cos(angles), np.sin(angles)])
    y = signs(rng.random(len(Z)) - 0.2)
    assert (Z @ unit(y @ Z)).min() < -0.5
    assert (Z @ _modified_perceptron(Z, y, 0.2, 0.02)).min() > -1 / (2 * np.sqrt(2))


def test_a_tiny_margin_about_an_offset_boundary_is_found_in_any_units():
    problem = HalfspaceProblem(Streams(0), 3, "tiny-margin", "rcn", 0.1, offset=2.0)
    X, y = problem.oracle().examples(8000)
    units = [1e6, 1, 1e-6]
    learner = BFKV(nu=0.1).fit(X * units, y)
    assert (
        problem.score_classifier(lambda X: learner.predict(X * units) > 0, 0.02)["excess_error"]
        < 0.02
    )


seeds = st.integers(1000, 10**6)


def make(d, seed=1000, **options):
    return HalfspaceProblem(Streams(seed), d, **options)


def leaky_loss(A, w, leak):
    return np.maximum(-leak * (A @ w), -(1 - leak) * (A @ w))


@given(seeds, st.integers(1, 12))
def test_the_gradient_is_that_of_the_worst_slab(seed, slabs):
    rng = np.random.default_rng(seed)
    A, w = rng.standard_normal((37, 3)), rng.standard_normal(3)
    nearest = A[np.argsort(np.abs(A @ w))]
    parts = [nearest[: math.ceil(37 * k / slabs)] for k in range(1, slabs + 1)]
    worst = max(parts, key=lambda part: leaky_loss(part, w, 0.3).mean())
    numerical = optimize.approx_fprime(w, lambda v: leaky_loss(worst, v, 0.3).mean())
    assert worst_slab_gradient(A, w, 0.3, slabs) == pytest.approx(numerical, abs=1e-5)


def test_descent_on_one_slab_finds_the_least_leaky_loss():
    X, y = make(4, noise="massart-quadrant", nu=0.2).oracle().examples(300)
    A = X * y[:, None]
    *_, w = leaky_descent(
        A, np.eye(4)[0], 0.25, 1, np.geomspace(1, 0.001, 500), np.random.RandomState(0)
    )
    v = cp.Variable(4)
    least = cp.Problem(
        cp.Minimize(cp.mean(cp.maximum(-0.25 * A @ v, -0.75 * A @ v))), [cp.norm(v) <= 1]
    ).solve()
    assert leaky_loss(A, w, 0.25).mean() == pytest.approx(least, abs=1e-4)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=30), st.floats(0.01, 0.99))
def test_the_threshold_is_the_safest_of_those_that_cover_enough(values, share):
    margins = np.array(values, dtype=float)

    def limit(threshold):
        covered = margins[np.abs(margins) >= threshold]
        return (
            np.mean(covered <= 0) + len(covered) ** -0.5
            if len(covered) >= share * len(margins)
            else np.inf
        )

    assert limit(safest_threshold(margins, share)) == pytest.approx(min(map(limit, range(6))))


@pytest.mark.parametrize("learner_class", [FilterTron, LeakyDecisionList])
@pytest.mark.parametrize(
    ("marginal", "nu"), [("needle-mixture", 0.4), ("tiny-margin", 0.2), ("tiny-margin", 0.4)]
)
def test_leaky_learners_meet_their_guarantee_without_a_margin(learner_class, marginal, nu):
    problem = make(5, marginal=marginal, noise="rcn", nu=nu)
    learner = learner_class(epsilon=0.02, nu=nu, fit_intercept=False, random_state=0)
    learner.fit(*problem.oracle().examples(8000))
    assert problem.score_classifier(lambda X: learner.predict(X) > 0, 0.02)["error"] < nu + 0.02
