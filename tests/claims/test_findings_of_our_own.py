"""The mathematics of `open-question`, `confidence` and `least-degree`, and their sentences."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.hermite_e import hermevander

from suite.analysis.verdicts import judge
from suite.claims import Cell, Profile, problem
from suite.claims.adversarial.least_degree import (
    MARKOV,
    PROMISE,
    DualLabels,
    on_ripples,
    residual_signs,
)
from suite.claims.massart.open_question import sized
from suite.claims.massart.with_confidence import LAWS, vote_trial
from suite.claims.registry import find_claims
from suite.learners import ExactERM
from suite.measure.cells import measure_cell
from suite.measure.trial import Trial
from suite.report.views import VIEWS


@pytest.mark.parametrize("degree", [1, 7, 13])
def test_the_dual_labels_are_uncorrelated_with_their_degree_but_not_with_the_next(degree):
    z, signs = residual_signs(degree)
    masses = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    basis = np.linalg.qr(hermevander(z, degree + 2) * np.sqrt(masses)[:, None])[0]
    correlations = np.abs((signs * np.sqrt(masses)) @ basis)
    assert correlations[: degree + 1].max() < 0.01 < correlations[-1]


def test_the_dual_labels_come_near_the_proofs_bound_and_a_higher_degree_escapes():
    labels = problem(1, noise=DualLabels, nu=0.49, against=3)
    cell = Cell("l1-polynomial", labels, 2, 0.02, n=2**15, settings={"degree": 3})
    assert (measure_cell(cell, 0)["excess_error"] / PROMISE.at(cell)).between(0.8, 1).all()
    assert (measure_cell(cell.but(degree=7), 0)["excess_error"] < 0).all()


def test_ripples_break_the_proofs_bound_for_the_squared_loss_alone():
    kept, foil = (check.cells[0].but(trials=4) for check in on_ripples(MARKOV))
    l1, squared = (measure_cell(cell, 0)["excess_error"].mean() for cell in (kept, foil))
    assert abs(l1) < 0.005 and squared > math.tan(math.pi / 48) / 2


def test_a_fit_whose_optimum_is_nearly_constant_converges():
    labels = problem(1, noise=DualLabels, nu=0.49, against=15)
    cell = Cell("l1-polynomial", labels, 12, 0.02, n=2**16, settings={"degree": 15})
    assert Trial(cell, cell.n, 1000, 11).run()[0]["failure"] is None


@pytest.mark.parametrize("learner", ["disjoint-vote", "bagging"])
def test_the_median_voter_has_the_votes_error(learner):
    cell = Cell(learner, problem(2), 1, n=30)
    for index in range(4):
        trial = Trial(cell, 30, 0, index)
        instance = trial.instance()
        vote = trial.learner(estimator=ExactERM(fit_intercept=False))
        vote.fit(*instance.oracle().examples(30))
        angles = np.linspace(0, 2 * math.pi, 20_000, endpoint=False)
        X = np.column_stack([np.cos(angles), np.sin(angles)])
        counted = np.mean((vote.predict(X) > 0) != (instance.frame.along(X) > 0))
        assert vote_trial(Trial(cell, 30, 0, index))["loss"] == pytest.approx(counted, abs=2e-4)


@pytest.mark.parametrize(("learner", "voters"), [("erm", 1), ("disjoint-vote", 3)])
def test_the_laws_are_those_of_the_middles_of_gaps(learner, voters):
    left, right = np.random.default_rng(0).exponential(voters, (2, voters, 400_000))
    costs = np.abs(np.median((left - right) / 2, axis=0))
    for delta in (0.1, 0.001):
        assert LAWS[learner].value(delta) == pytest.approx(np.quantile(costs, 1 - delta), rel=0.03)


def test_a_strip_is_clean_for_so_many_bounds():
    cell = sized(4, 0.45, 25, 1, strip=2)
    bound = 4 / (0.1 * cell.n)
    noise = Trial(cell, cell.n, 0, 0).instance().noise
    assert list(noise.flip_in_plane(np.array([1.9, 2.1]) * bound, np.ones(2))) == [0, 0.45]


def finding(name, value):
    """The claim's sentence, if a cell's trials gave `value(cell)` for the quantity."""
    (claim,) = find_claims([name])
    record = claim.record(Profile.QUICK, [one for one in claim.checks(Profile.QUICK) if one.view])
    (check,) = record.checks

    def rows(key):
        return pd.DataFrame({check.quantity: [value(record.cells[key])] * 2, "failure": None})

    (block,) = VIEWS[check.view](judge(record, rows))
    return block.finding


def test_each_sentence_follows_the_rows():
    said = finding("open-question", lambda cell: 9.0 if cell["d"] == 256 else cell["nu"] * 4)
    assert "is 9.0 through the origin" in said and "1.0 at offset 3" in said
    assert "to d = 256 at ν = 0.25 and to d = 32 at ν = 0.45;" in said
    said = finding("confidence", lambda cell: 5 - (1 + cell["nu"]) * math.log(cell.delta))
    assert "1.00 for bagging" in said and "1.20 for robust (ν = 0.2)" in said


def test_a_degree_counts_only_if_every_higher_one_does():
    excess = {1: 0.3, 3: 0.05, 5: 0.16}
    said = finding("least-degree", lambda cell: excess.get(cell["degree"], 0.11))
    assert "3, 7, 7 and over 13 by the dual labels" in said
