"""Sample complexity and its interval, against laws that are known exactly."""

import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from suite.analysis.complexity import LearningCurve
from suite.analysis.intervals import summarise
from suite.analysis.optimum import error_constant, least_labels
from suite.measure.search import Search
from suite.results.cell import Cell


def search(loss, epsilon=0.01, trials=100, **fields):
    """The curve that the engine finds when trial i has loss(n, i)."""

    def run_trials(n, indices):
        return [{"trial": i, "n": n, "draws": 3 * n, "loss": loss(n, i)} for i in indices]

    cell = Cell("", {"d": 1}, trials, epsilon, **fields)
    return LearningCurve(pd.DataFrame(Search(cell, run_trials).run()), epsilon, cell.delta)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=60), st.floats(0.01, 0.99))
def test_the_quantile_is_numpys_median_unbiased_one(values, delta):
    expected = np.quantile(values, 1 - delta, method="median_unbiased")
    assert summarise(np.array(values), "quantile", delta).value == pytest.approx(
        expected, abs=1e-12
    )


@given(st.floats(0.3, 3), st.floats(20, 50_000))
def test_a_power_law_is_inverted_exactly(power, size):
    cost = search(lambda n, i: 0.01 * (size / n) ** power, trials=10).cost()
    assert (cost.status, cost.value) == ("reached", pytest.approx(3 * size, rel=1e-6))


def test_a_cliff_is_bracketed_within_one_step_of_the_lattice():
    assert search(lambda n, i: 0.3 if n < 700 else 0.0).cost("n").value == pytest.approx(
        700, rel=2 ** (1 / 8) - 1
    )


def test_a_loss_that_rests_on_epsilon_still_gets_an_upper_limit():
    def loss(n, i):
        if n < 83:
            return 0.14
        return 0.11 if n < 128 and i < 12 else 0.1

    cost = search(loss, epsilon=0.1, trials=150).cost("n")
    assert cost.value == pytest.approx(83) and 83 < cost.high <= 128


def averaging_law(d, nu, trials, seed):
    """Averaging's disagreement on a Gaussian, with a sample of n the start of any larger one."""
    rng, sums = np.random.default_rng(seed), {0: np.zeros((trials, d))}

    @cache
    def disagreements(n):
        before, after = max(m for m in sums if m < n), min((m for m in sums if m > n), default=None)
        share = 0 if after is None else (n - before) / (after - before)
        centre = sums[before] + share * (sums[after or before] - sums[before])
        sums[n] = centre + math.sqrt((n - before) * (1 - share)) * rng.standard_normal((trials, d))
        along = n * (1 - 2 * nu) * math.sqrt(2 / math.pi) + sums[n][:, 0]
        return np.arctan2(np.linalg.norm(sums[n][:, 1:], axis=1), along) / math.pi

    return lambda n, i: disagreements(n)[i]


def coverage(trials, repeats):
    """The share of intervals that hold the chi-squared law's value, and their widths."""
    true = stats.chi2.ppf(0.9, 9) / (2 * math.pi * 0.01**2)
    costs = [
        search(averaging_law(10, 0, trials, seed), 0.01, trials).cost("n")
        for seed in range(repeats)
    ]
    return np.mean([cost.low <= true <= cost.high for cost in costs]), [
        cost.high / cost.low for cost in costs
    ]


@pytest.mark.parametrize("trials", [15, 40, 100])
def test_intervals_cover_the_true_value(trials):
    covered, widths = coverage(trials, 150)
    assert covered >= 0.9
    if trials == 15:
        assert np.isinf(widths).all()
    else:
        # Nor are they wide enough to cover anything: this is the large-sample width for a quantile.
        point = stats.chi2.ppf(0.9, 9)
        usual = 2 * 1.96 * 0.3 / math.sqrt(trials) / (point * stats.chi2.pdf(point, 9))
        assert np.median(np.log(widths)) == pytest.approx(usual, rel=0.25)


@pytest.mark.parametrize(
    ("statistic", "true"), [("mean", 1), ("median", math.log(2)), ("quantile", math.log(10))]
)
@pytest.mark.parametrize("trials", [1, 2, 5, 10, 36, 100])
def test_intervals_at_a_fixed_size_cover_a_skewed_law(statistic, true, trials):
    samples = np.random.default_rng(trials).exponential(size=(400, trials))
    found = [summarise(sample, statistic) for sample in samples]
    assert np.mean([one.low <= true <= one.high for one in found]) > 0.91


@pytest.mark.parametrize(
    ("d", "nu", "cap", "trials"),
    [
        (100, 0.4, 512, 100),
        (10, 0.496, 2**18, 100),
        (1000, 0.3, 512, 10),
        (10, 0.4, 512, 10),
        (2, 0.496, 2**14, 40),
    ],
)
def test_averaging_under_random_noise_is_slow_and_not_stuck(d, nu, cap, trials):
    for seed in range(10):
        assert (
            search(averaging_law(d, nu, trials, seed), 0.001, trials, max_n=cap).status()
            == "not reached"
        )


@pytest.mark.parametrize("power", [1 / 8, 1 / 16, 1 / 32])
@pytest.mark.parametrize("spread", [0, 0.05])
def test_no_power_law_has_a_floor(power, spread):
    rng = np.random.default_rng(0)
    assert (
        search(lambda n, i: 0.3 * n**-power * math.exp(rng.normal(0, spread))).status()
        == "not reached"
    )


@pytest.mark.parametrize(
    ("loss", "status"),
    [
        (lambda n, i: 0.05 + 1 / n, "stalled"),
        (lambda n, i: 0.05 + n**-0.5, "stalled"),
        (lambda n, i: 2 / n**0.4, "not reached"),
        (lambda n, i: 0.5, "not reached"),
        (lambda n, i: 1.0 if i % 4 == 0 else 1 / n, "not reached"),
    ],
)
def test_a_missed_target_has_stalled_only_if_flat_and_better_than_chance(loss, status):
    cost = search(loss, max_n=5000).cost()
    assert (cost.status, cost.value) == (status, 15_000)


def test_a_control_that_succeeds_makes_chance_level_a_stall():
    assert search(lambda n, i: 0.5, max_n=5000).status(control_succeeds=True) == "stalled"


def test_a_target_met_at_once_costs_the_smallest_size():
    assert search(lambda n, i: 0.0, min_n=3).cost("n").value == 3


@pytest.mark.parametrize(("nu", "true"), [(0, 5831), (0.2, 5822)])
def test_averaging_needs_its_known_sample(pacbench, nu, true):
    words = (
        f"measure -d 10 --noise rcn --nu {nu} --learner averaging --epsilon 0.02 --trials 400 "
        "--jobs 1 --json"
    )
    result = pacbench(words).json
    assert result["status"] == "reached"
    assert result["draws_low"] < result["draws"] == result["labels"] < result["draws_high"]
    assert result["draws"] == pytest.approx(true, rel=0.15)


def test_a_stall_is_reported_as_not_reached(pacbench):
    problem = "-d 10 --noise massart-quadrant --nu 0.2"
    result = pacbench(
        f"measure {problem} --learner averaging --epsilon 0.01 --trials 20 --max-n 50000 --json"
    ).json
    assert (result["status"], result["stalled"], result["draws"], result["draws_low"]) == (
        "not reached",
        True,
        None,
        None,
    )


def test_a_discrete_loss_that_lands_on_epsilon_is_not_overstated():
    assert search(lambda n, i: 0.015 if n < 750 else 0.01).cost("n").value == pytest.approx(
        750, rel=2 ** (1 / 8) - 1
    )


@pytest.mark.parametrize(("nu", "constant"), [(0, 0.442), (0.1, 0.917), (0.2, 1.795), (0.4, 17.52)])
def test_the_best_learners_constant_is_the_published_one(nu, constant):
    assert error_constant(nu) == pytest.approx(constant, rel=2e-3)


@given(st.integers(2, 60), st.floats(1e-4, 0.05), st.floats(0, 0.45))
def test_fanos_bound_agrees_with_the_incomplete_beta_function(d, disagreement, nu):
    cap = special.betainc((d - 1) / 2, 0.5, math.sin(math.pi * disagreement) ** 2) / 2
    capacity = math.log(2) - stats.bernoulli(nu).entropy()
    expected = (-0.9 * math.log(cap) - stats.bernoulli(0.1).entropy()) / capacity
    assert least_labels(d, nu, disagreement, 0.1) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("problem", "best"),
    [
        ("-d 10 --noise rcn --nu 0.2", pytest.approx(1490, rel=0.005)),
        ("-d 2", pytest.approx(math.log(10) / 0.02)),
        ("-d 10 --noise massart-quadrant --nu 0.2", None),
        ("-d 10 --with sparsity=2", None),
        ("-d 10 --delta 0.2", None),
    ],
)
def test_the_best_possible_cost_is_given_only_where_it_is_known(pacbench, problem, best):
    words = (
        f"measure {problem} --learner averaging --epsilon 0.01 --trials 10 --max-n 8 --jobs 1 "
        "--json"
    )
    assert pacbench(words).json["optimal_draws"] == best
