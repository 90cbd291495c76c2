"""Computed errors against labelled test sets, and against each other."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from suite.arrays import signs, unit
from suite.claims import problem
from suite.errors import InputError
from suite.problems.error import estimated_opt, halfspace_gap
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.noises.base import PlanarNoise
from suite.problems.noises.quadrant import QuadrantNoise
from suite.problems.streams import Streams
from tests.problems.described import LISTS, ON_ANY_MARGINAL

CLOSED_FORMS = ["rcn", "massart-quadrant", "massart-hinge", "adversarial-wedge", "malicious-spike"]
RATES = {"none": 0.0, "tsybakov": 0.0, "class-conditional": 0.0, "adversarial-sliver": 0.05}
TEST_POINTS = 100_000


def make(noise="none", nu=0.0, marginal="gaussian", d=4, **options):
    return HalfspaceProblem(Streams(0), d, marginal, noise, nu, **LISTS.get(noise, {}), **options)


def turned(problem, theta, bearing=0.5):
    """A unit vector at this angle to the target, leaning sideways and out of the plane."""
    target, side = problem.frame.target, problem.frame.side
    third = unit(np.linalg.svd([target, side])[2][-1]) if len(target) > 2 else 0 * side
    return math.cos(theta) * target + math.sin(theta) * unit(
        math.cos(bearing) * side + math.sin(bearing) * third
    )


@pytest.mark.parametrize(("d", "offset"), [(2, 0.0), (4, 0.0), (3, 0.6)])
@pytest.mark.parametrize("marginal", ["gaussian", "ball", "sphere", "cube", "laplace"])
@pytest.mark.parametrize("noise", ON_ANY_MARGINAL)
def test_error_agrees_with_a_labelled_test_set(noise, marginal, d, offset):
    problem = make(noise, RATES.get(noise, 0.2), marginal, d, offset=offset)
    tested_on = (
        make("none", 0.0, marginal, d, offset=offset) if noise.startswith("malicious") else problem
    )
    X, y = tested_on.oracle().examples(TEST_POINTS)
    truth = signs(problem.frame.along(X))
    for theta, intercept in [(0.3, 0.0), (-0.3, 0.4)]:
        w = turned(problem, theta)
        row, predicted = (
            problem.score_halfspace(3 * w, 3 * intercept, epsilon=0.015),
            signs(X @ w + intercept),
        )
        # Four standard errors: the test set's, Monte Carlo's where it is used, and that of a
        # sampled cutoff.
        allowed = 0.011 if row["error_method"] == "monte carlo" else 0.0065
        placed = (
            0.016 if noise.startswith("adversarial") and problem.noise.exact_cutoff() is None else 0
        )
        assert row["disagreement"] == pytest.approx(np.mean(predicted != truth), abs=allowed)
        assert row["excess_error"] == pytest.approx(
            np.mean(predicted != y) - np.mean(truth != y), abs=allowed
        )
        assert row["error"] == pytest.approx(
            np.mean(predicted != y), abs=math.hypot(allowed, placed)
        )


@given(
    noise=st.sampled_from(CLOSED_FORMS),
    nu=st.floats(0.01, 0.49),
    theta=st.floats(1e-4, math.pi - 1e-4),
    bearing=st.floats(0, 2 * math.pi),
)
def test_closed_forms_agree_with_quadrature(noise, nu, theta, bearing):
    problem = make(noise, nu)
    w = turned(problem, theta, bearing)
    exact, numerical = problem.score_halfspace(w), problem.score_halfspace(w, 1e-14)
    assert (exact["error_method"], numerical["error_method"]) == ("closed form", "quadrature")
    assert numerical["disagreement"] == pytest.approx(theta / math.pi, rel=2e-3)
    assert numerical["excess_error"] == pytest.approx(
        exact["excess_error"], abs=0.01 * theta / math.pi
    )


@pytest.mark.parametrize("noise", [*CLOSED_FORMS, "massart-near", "adversarial-tail"])
def test_an_angle_of_a_billionth_keeps_its_precision(noise):
    problem = make(noise, 0.2)
    small, tiny = (problem.score_halfspace(turned(problem, theta)) for theta in (1e-4, 1e-9))
    assert tiny["disagreement"] == pytest.approx(1e-9 / math.pi, rel=1e-5)
    assert tiny["excess_error"] == pytest.approx(small["excess_error"] * 1e-5, rel=1e-3)


@pytest.mark.parametrize("d", [1, 5])
@pytest.mark.parametrize("shift", [1e-8, 0.3, 50])
def test_a_shifted_boundary_disagrees_on_a_slab(d, shift):
    problem = make(d=d, offset=0.5)
    slab = stats.norm.cdf(0.5 + shift) - stats.norm.cdf(0.5)
    assert problem.score_halfspace(problem.frame.target, 0.5 + shift)["error"] == pytest.approx(
        slab, rel=1e-6
    )


def test_a_constant_errs_on_the_other_class():
    row = make(offset=1.0).score_halfspace(np.zeros(4), 1.0)
    assert row["error"] == pytest.approx(stats.norm.cdf(-1), rel=0.04)


def test_monte_carlo_has_the_promised_standard_error():
    problem = make("rcn", 0.1)
    w = turned(problem, 0.05)
    estimates = np.array(
        [problem.score_classifier(lambda X: X @ w > 0, 0.01)["excess_error"] for _ in range(60)]
    )
    misses = estimates - problem.score_halfspace(w)["excess_error"]
    assert 0 < math.sqrt(np.mean(misses**2)) < 0.01 / 10 * 1.2


def test_an_epsilon_too_small_for_monte_carlo_is_refused_only_where_that_is_needed():
    make().require_measurable(1e-9)
    with pytest.raises(InputError, match="Monte Carlo"):
        make(marginal="cube").require_measurable(1e-9)


def test_a_subclass_with_other_flips_does_not_inherit_closed_forms():
    class Everywhere(QuadrantNoise):
        def flip_in_plane(self, along, across):
            return self.nu

    problem = make()
    noise = Everywhere(0.25, problem.marginal, problem.streams)
    assert noise.opt() is None
    assert halfspace_gap(turned(problem, -0.5), 0.0, noise).excess_error == pytest.approx(
        0.5 * 0.5 / math.pi
    )


@pytest.mark.parametrize("kappa", [0.5, 1, 2])
@pytest.mark.parametrize("theta", [1e-4, 0.3, -0.3, 1.5])
def test_excess_error_under_tsybakov_noise_is_the_integral_of_the_flips(kappa, theta):
    instance = problem(2, noise="tsybakov", kappa=kappa).instance(Streams(0))
    w = math.cos(theta) * instance.frame.target + math.sin(theta) * instance.frame.side

    def wrong_at(along):
        # w errs where `across` is beyond along/tan(theta), on the side that it leans away from.
        contrast = 1 - 2 * instance.noise.flip_in_plane(along, -theta)
        beyond = math.erfc(along / math.tan(abs(theta)) / math.sqrt(2))
        return contrast * beyond * math.exp(-along * along / 2) / math.sqrt(2 * math.pi)

    end = min(9 * math.tan(abs(theta)), 9)
    exact = integrate.quad(wrong_at, 0, end, points=[min(1, end / 2)], epsabs=0)[0]
    assert instance.score_halfspace(w)["excess_error"] == pytest.approx(exact, rel=1e-6, abs=0)


@pytest.mark.parametrize("marginal", ["gaussian", "ball"])
@pytest.mark.parametrize("noise", ["massart-far", "massart-hinge", "adversarial-tail"])
def test_an_integrated_opt_is_the_closed_form(marginal, noise):
    made = HalfspaceProblem(Streams(0), 4, marginal, noise, 0.3).noise
    assert estimated_opt(made, 1) == pytest.approx(made.opt(), abs=2e-4)


def test_on_a_line_every_point_is_at_0_across():
    class Aside(PlanarNoise):
        def flip_in_plane(self, along, across):
            return self.nu * (across != 0)

    line = HalfspaceProblem(Streams(0), 1)
    assert estimated_opt(Aside(0.3, line.marginal, line.streams), 1e-4) == 0
