"""The leaderboard's conclusions follow from its measurements."""

from dataclasses import replace

import numpy as np
import pytest

from suite.analysis.intervals import Estimate
from suite.analysis.standings import Standing, cheapest
from suite.analysis.verdicts import judge
from suite.claims import Profile
from suite.claims.beyond.leaderboard import CLAIM, ENTRANTS, checks
from suite.measure.cells import measure_cell
from suite.report.figures import blocks
from suite.results.terms import Status


def entries(learner, draws, wobble=0.0):
    """One standing for each problem.

    None is a miss, at a cap so low that it would win if it counted.
    """
    spread = 1 + wobble * np.array([0, *np.linspace(-1, 1, 41)])
    return [
        Standing(
            learner,
            "rcn",
            "gaussian",
            nu,
            Status.REACHED if n else Status.STALLED,
            {"draws": Estimate((n or 1) * spread)},
            None,
        )
        for nu, n in enumerate(draws)
    ]


def test_reaching_more_problems_comes_before_cost():
    board = (
        entries("broad", [100, 400, 900])
        + entries("narrow", [10, 160, None])
        + entries("rare", [1, None, None])
    )
    choice = cheapest(board, "draws")
    assert (choice.learner, choice.reached, choice.tied) == ("broad", 3, [])
    assert (choice.specialist.learner, choice.specialist.ratio.value) == (
        "narrow",
        pytest.approx(0.2),
    )


def test_a_tie_is_a_ratio_whose_interval_holds_one():
    board = (
        entries("dear", [300, 300], 0.2)
        + entries("near", [110, 110], 0.2)
        + entries("best", [50, 200])
    )
    choice = cheapest(board, "draws")
    assert (choice.learner, choice.tied, choice.specialist) == ("best", ["near"], None)


def test_no_learner_is_named_if_none_reaches_its_target():
    assert cheapest(entries("one", [None, None]), "draws") is None


def test_every_entrant_is_on_the_full_board_and_the_quick_one_is_part_of_it():
    quick, full = (
        {(cell.learner, *cell.problem.values()) for cell in checks(one)[0].cells} for one in Profile
    )
    assert quick < full
    assert {learner for learner, *_ in full} == {entrant.learner for entrant in ENTRANTS}


def test_the_views_show_that_averaging_stalls_where_robust_does_not():
    def small(profile):
        chosen = {(learner, "massart-quadrant", 0.2) for learner in ("robust", "averaging")}
        return [
            replace(
                check,
                cells=[
                    cell
                    for cell in check.cells
                    if (cell.learner, cell["noise"], cell["nu"]) in chosen
                ],
            )
            for check in checks(profile)
        ]

    record = replace(CLAIM, checks=small).record(Profile.QUICK)
    overview, board, breakdown, advice = blocks(
        judge(record, lambda key: measure_cell(record.cells[key], 0))
    )

    # Averaging's known limit is 0.6 · arctan(1/4) / pi = 0.047.
    mark, error = overview.figure.axes[0].texts[1].get_text().split()
    assert (mark, float(error)) == ("✕", pytest.approx(0.047, abs=0.005))
    assert list(board.table["learner"]) == ["robust", "averaging"]
    assert list(board.table["error at the cap"].str.endswith("stalled")) == [False, True]
    robust, averaging = (ax.collections[0].get_array().ravel() for ax in breakdown.figure.axes)
    assert (robust[1:] == 2).all() and not averaging[:5].any()
    assert set(advice.table.iloc[:, 2:].to_numpy().ravel()) == {"robust"}
