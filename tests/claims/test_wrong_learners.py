"""Claims do not pass a learner that lacks their algorithm's point.

Each test runs one cell of one check.
"""

from dataclasses import replace

import pytest

from suite.analysis.verdicts import judge
from suite.claims import Profile
from suite.claims.registry import find_claims
from suite.learners import MaxMargin
from suite.measure.cells import measure_cell
from suite.measure.formulas import with_formulas


class Forgetful(MaxMargin):
    def fit(self, X, y):
        return super().fit(X[: len(X) // 10 + 2], y[: len(X) // 10 + 2])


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
        ("realizable", "Every example", {"d": 4}, {"learner": Forgetful}),
        ("realizable", "The error of the largest", {"n": 500}, {"learner": Forgetful}),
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
