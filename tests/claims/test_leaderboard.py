"""The leaderboard's conclusions follow from its measurements."""

import json
from dataclasses import replace

import numpy as np
import pytest

from suite.analysis.intervals import Estimate
from suite.analysis.standings import Standing, cheapest, place
from suite.analysis.verdicts import judge
from suite.claims import Profile, problem
from suite.claims.found import FOLDER
from suite.claims.leaderboard import ATTACKS, ENTRANTS, board_cells, leaderboard
from suite.measure.cells import measure_cell
from suite.problems.noises.base import Family
from suite.report.assets import Shelf
from suite.report.claim_page import blocks
from suite.results.terms import Status


def entries(learner, draws, wobble=0.0):
    """One standing for each problem.

    None is a miss, at a cap so low that it would win if it counted.
    """
    spread = 1 + wobble * np.array([0, *np.linspace(-1, 1, 41)])
    return [
        Standing(
            learner,
            f"problem {index}",
            Family.RANDOM,
            Status.REACHED if n else Status.STALLED,
            {"draws": Estimate((n or 1) * spread)},
            None,
        )
        for index, n in enumerate(draws)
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


def test_overlapping_intervals_tie_even_where_a_paired_ratio_would_not():
    board = (
        entries("best", [100, 100, 100], 0.2)
        + entries("near", [120, 200, None], 0.2)
        + entries("dear", [200, 400, 400], 0.2)
    )
    assert [place(entry, board, "draws") for entry in board] == [
        *("ties", "wins", "wins"),
        *("ties", "loses", "misses"),
        *("loses", "loses", "loses"),
    ]
    first = [entry for entry in board if entry.problem == "problem 0"]
    assert cheapest(first, "draws").tied == ["near"]


def test_each_learner_meets_the_attack_on_itself_and_none_had_more_fits_than_ours():
    kept = json.loads((FOLDER / "leaderboard.json").read_text())
    for kind, (row, allowed) in ATTACKS.items():
        fits = {}
        for entrant in (one for one in ENTRANTS if one.enters(allowed, Profile.FULL)):
            words = kept[entrant.attack(kind)]["command"].split()
            given = dict(zip(words[2::2], words[3::2], strict=True))
            assert (given["--learner"], float(given["--nu"])) == (entrant.learner, allowed["nu"])
            fits[entrant.learner] = int(given["--fits"])
        assert fits["robust"] == max(fits.values())
        cells = [one for one in board_cells(Profile.FULL) if one.pairing == f"own attack: {row}"]
        assert [one.learner for one in cells] == list(fits)


def test_no_learner_is_named_if_none_reaches_its_target():
    assert cheapest(entries("one", [None, None]), "draws") is None


def test_every_entrant_is_on_the_full_board_and_the_quick_one_is_part_of_it():
    quick, full = (
        {(cell.learner, cell.pairing) for cell in leaderboard.checks(one)[0].cells}
        for one in Profile
    )
    assert quick < full
    assert {learner for learner, *_ in full} == {entrant.learner for entrant in ENTRANTS}


def test_the_views_show_that_averaging_stalls_where_robust_does_not(tmp_path):
    def small(profile):
        chosen = problem(5, noise="massart-quadrant", nu=0.2)
        return [
            replace(
                check,
                cells=[
                    cell
                    for cell in check.cells
                    if cell.learner in ("robust", "averaging") and cell.problem == chosen
                ],
            )
            for check in leaderboard.checks(profile)
        ]

    record = replace(leaderboard, checks=small).record(Profile.QUICK)
    advice, scores, overview, _, board, breakdown = blocks(
        judge(record, lambda key: measure_cell(record.cells[key], 0))
    )
    for figure in (overview, breakdown):
        Shelf(tmp_path, "board", pdf=False).save(figure)
    assert "use robust, which reaches ε = 0.01 on 1 of the 1 problems" in advice.finding

    # Averaging's known limit is 0.6 · arctan(1/4) / pi = 0.047.
    mark, error = overview.figure.axes[0].texts[1].get_text().split()
    assert (mark, float(error)) == ("✕", pytest.approx(0.047, abs=0.005))
    assert list(board.table["learner"]) == ["robust", "averaging"]
    assert list(board.table["error at the cap"].str.endswith("stalled")) == [False, True]
    robust, averaging = (ax.collections[0].get_array().ravel() for ax in breakdown.figure.axes)
    assert (robust[1:] == 2).all() and not averaging[:5].any()
    assert {text.split(":")[0] for text in advice.table.iloc[:, 2:].to_numpy().flat} == {"robust"}
    assert scores.table[["Draws: wins", "Misses"]].to_numpy().tolist() == [[1, 0], [0, 1]]


def test_a_cost_is_set_against_the_best_possible_one():
    def small(profile):
        (tables,) = (
            check for check in leaderboard.checks(profile) if check.view == "leaderboard_tables"
        )
        wanted = ("averaging", "rcn 0.2")
        return [
            replace(tables, cells=[c for c in tables.cells if (c.learner, c.pairing) == wanted])
        ]

    record = replace(leaderboard, checks=small).record(Profile.QUICK)
    (block,) = blocks(judge(record, lambda key: measure_cell(record.cells[key], 0)))
    # Averaging needs about chi²(0.9; 4)/(2 pi epsilon²) draws, and the best learner 758.
    multiple = float(block.table["draws ÷ best possible"][0])
    assert multiple == pytest.approx(7.78 / (2 * np.pi * 0.01**2) / 758, rel=0.3)
