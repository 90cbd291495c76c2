"""Claims do not pass a learner that lacks a key step. Each test runs a few cells of one check."""

from dataclasses import replace

import numpy as np
import pytest

from suite.analysis.verdicts import judge
from suite.claims import Profile
from suite.claims.own_learner import outvoted
from suite.claims.registry import find_claims
from suite.claims.substitution import Substitute
from suite.measure.cells import measure_cell, with_formulas
from suite.measure.traits import Traits
from tests.mutants.hunt import MUTANTS, checks_of, objection


@pytest.mark.parametrize(
    ("name", "title", "where", "wrong"),
    [
        ("l1-polynomial", "Theorem 5", {"noise": "massart-quadrant"}, {"learner": "averaging"}),
        (
            "outlier-averaging",
            "Planted points, far out",
            {"marginal": "gaussian"},
            {"learner": "averaging"},
        ),
        ("localization-polynomial", "Past the hinge", {}, {"learner": "localization"}),
        ("kearns-li", "At $", {"d": 8}, {"settings": {"validate": False}, "trials": 300}),
        ("kearns-li", "At $", {"d": 4, "noise": "rcn"}, {"learner": "logistic"}),
    ],
)
def test_a_wrong_learner_is_violated(name, title, where, wrong):
    (claim,) = find_claims([name])
    check = next(check for check in claim.checks(Profile.QUICK) if check.title.startswith(title))
    cell = next(cell for cell in check.cells if where.items() <= cell.parameters.items())
    cell = cell.but(**{"settings": {}} | wrong)
    record = claim.record(Profile.QUICK, [replace(check, cells=[cell])])
    (outcome,) = judge(record, lambda key: with_formulas(measure_cell(cell, 0), cell, [record]))
    assert outcome.verdict == "violated" and outcome.against_expectation


@pytest.mark.parametrize("name", dict.fromkeys(mutant.claim for mutant in MUTANTS))
def test_each_mutant_still_fits_its_learner_and_meets_a_check(name):
    (claim,) = find_claims([name])
    if not claim.checks(Profile.QUICK):
        pytest.skip("its data are not in PACBENCH_DATA")
    mutants = [mutant for mutant in MUTANTS if mutant.claim == name]
    assert len(mutants) >= 2
    for mutant in mutants:
        with mutant.applied():
            assert checks_of(claim, mutant.learner)


@pytest.mark.parametrize(
    "fault",
    [
        "follows the leader",
        "does not balance the classes",
        "gives its three voters the same rows",
        "forgets the labels of earlier rounds",
        "takes any vertex, and not the largest margin",
        "takes a second mean, over its own mistakes",
        "does not filter for its first vector",
    ],
)
def test_a_mutant_is_caught_by_a_check_that_its_learner_passes(fault):
    (mutant,) = (one for one in MUTANTS if one.fault == fault)
    found, (claim,) = objection(mutant), find_claims([mutant.claim])
    record = claim.record(Profile.QUICK)
    alone = replace(record, checks=[found.check], cells={cell.key: cell for cell in found.cells})
    rows = {cell.key: with_formulas(measure_cell(cell, 0), cell, [alone]) for cell in found.cells}
    (own,) = judge(alone, rows.get)
    assert (found.verdict, own.verdict) == ("violated", "holds")


def test_a_vote_errs_as_often_as_the_closed_form_says():
    rng = np.random.default_rng(0)
    lead = rng.poisson(5, 200_000) - rng.poisson(2, 200_000)
    assert outvoted(5, 2) == pytest.approx(np.mean(lead < 0) + np.mean(lead == 0) / 2, rel=0.02)


@pytest.mark.parametrize("substitute", [Substitute("logistic"), Substitute(settings={"n": 9})])
def test_a_pin_stays_with_the_learner_and_settings_that_were_measured(substitute):
    (claim,) = find_claims(["localization-adversarial"])
    (record,), _ = substitute.records([claim], Profile.QUICK, named=True)
    before, after = (
        [check.points for check in one.checks if check.kind == "pin"]
        for one in (claim.record(Profile.QUICK), record)
    )
    assert before and after == before


def test_another_learner_must_fit_an_intercept_too_and_meets_sparse_targets_only_by_name():
    substitute = Substitute("logistic", traits=Traits(parameters=("fit_intercept", "ridge")))
    claims = find_claims(["class-conditional", "sparse-halfspaces"])
    (record,), _ = substitute.records(claims, Profile.QUICK, named=False)
    own = [cell for cell in record.cells.values() if cell.learner == "logistic"]
    assert own and all(cell.settings == {"fit_intercept": True} for cell in own)
    assert len(substitute.records(claims, Profile.QUICK, named=True)[0]) == 2
