"""The decisions of a comparison, on rows that come from a formula."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from suite.analysis.regressions.changes import (
    CellRows,
    chance_of_more_failures,
    changes,
    pooled_growth,
)
from suite.analysis.regressions.runs import compare, compare_runs
from tests.tracking.made_up import (
    FIXED,
    SEARCH,
    bound,
    claim,
    limit,
    rate,
    rounds,
    rows_of,
    side,
    store,
)

RATE = claim(rate())


def outcome(base, head):
    return {(finding.status, finding.metric) for finding in compare(base, head)[0].findings}


def test_identical_rows_need_no_statistics_whatever_their_times():
    comparison, _ = compare(side(RATE), side(RATE, seconds=9.0))
    assert (
        comparison.cells,
        comparison.identical_cells,
        comparison.findings,
        comparison.growths,
    ) == (5, 5, [], {})


def test_other_random_numbers_raise_no_alarm():
    mixed = claim(rate(), bound(), limit(SEARCH.but(trials=30, epsilon=0.1)))
    sides = [side(mixed, seed=seed) for seed in range(13)]
    assert all(compare(sides[i], sides[i + 1])[0].passed for i in range(12))


@pytest.mark.parametrize("seed", range(1, 4))
def test_thirty_percent_more_samples_is_caught_even_on_other_random_numbers(seed):
    (finding,) = compare(side(RATE), side(RATE, seed=seed, samples=1.3))[0].findings
    assert (finding.status, finding.learner, finding.metric) == ("worse", "learner", "draws")
    assert float(finding.detail.split()[0][1:]) == pytest.approx(1.3, abs=0.12)


def test_one_worse_cell_is_found_among_many_that_only_vary():
    many = claim(bound(), rate(dimensions=range(4, 44, 2)))
    base, head = side(many), side(many, seed=1)
    key, cell = next(
        (key, cell) for key, cell in many.cells.items() if cell.searches and cell["d"] == 20
    )
    head = replace(
        head,
        rows_of=lambda name, rest=head.rows_of: (
            rows_of(cell, 1, 1.8) if name == key else rest(name)
        ),
    )
    (finding,) = compare(base, head)[0].findings
    assert finding.status == "worse" and "at d = 20" in finding.detail


@pytest.mark.parametrize(
    ("checks", "before", "after", "expected"),
    [
        (rate(), {}, {"samples": 0.7}, {("better", "draws")}),
        (rate(), {}, {"samples": 1.03}, set()),
        (rate(), {}, {"labels": 1.3}, {("worse", "labels")}),
        (bound(), {}, {"mistakes": 1.3, "seed": 1}, {("worse", "mistakes")}),
        (bound(), {}, {"samples": 2}, {("worse", "loss")}),
        (
            bound(),
            {},
            {"mistakes": math.nan},
            {("broken", "failed trials"), ("worse", "verdict on mistakes over d")},
        ),
        (bound(FIXED.but(trials=1)), {}, {"mistakes": 1.3}, {("worse", "mistakes")}),
        (
            bound(factor=20),
            {"mistakes": 2},
            {},
            {("better", "mistakes"), ("better", "verdict on mistakes over d")},
        ),
        (bound(factor=1), {}, {}, {("note", "verdict on mistakes over d")}),
        (
            rounds(),
            {"per_round": [9, 1, 0.01]},
            {"per_round": [9, 1, 0.02], "seed": 1},
            {("worse", "mistakes")},
        ),
        (
            rounds(),
            {"per_round": [1] * 50},
            {"per_round": [1.3] * 50, "seed": 1},
            {("worse", "mistakes")},
        ),
        (
            rounds(FIXED.but(trials=1)),
            {"per_round": [1]},
            {"per_round": [1.3]},
            {("note", "mistakes")},
        ),
        (rounds(FIXED.but(learner="")), {"per_round": [0]}, {"per_round": [1e-17]}, set()),
        (limit(expected="violated"), {"floor": 0.1}, {"floor": 0.1, "seed": 1}, set()),
        (
            limit(expected="violated"),
            {"floor": 0.1},
            {"floor": 0.12, "seed": 1},
            {("worse", "error where the target is missed")},
        ),
    ],
)
def test_each_kind_of_change(checks, before, after, expected):
    assert outcome(side(claim(checks), **before), side(claim(checks), **after)) == expected


def test_a_learner_that_begins_to_stall_fails_on_cost_and_on_its_verdict():
    found = outcome(side(claim(limit())), side(claim(limit()), floor=0.1))
    assert found >= {("worse", "n, up to the cap"), ("worse", "verdict on draws over d")}


def test_a_counterexample_that_stops_failing_turns_its_verdict():
    counterexample = claim(limit(expected="violated"))
    assert ("worse", "verdict on draws over d") in outcome(
        side(counterexample, floor=0.1), side(counterexample)
    )


def test_a_stricter_stated_rate_turns_a_verdict_with_the_same_rows():
    assert outcome(side(RATE), side(claim(rate(power=0)))) == {("worse", "verdict on draws over d")}


def changed(run, change):
    """The run, with `change(rows, cell)` in place of each cell's rows."""
    cells = {key: cell for one in run.claims.values() for key, cell in one.cells.items()}
    return replace(run, rows_of=lambda key: change(run.rows_of(key), cells[key]))


def test_a_verdict_on_its_threshold_turns_by_chance_and_fails_nothing():
    # At d = 4, about half of all seeds give a trial above this bound.
    borderline = claim(bound(factor=12.8))
    sides = [side(borderline, seed=seed) for seed in range(9)]
    comparisons = [compare(sides[i], sides[i + 1])[0] for i in range(8)]
    assert all(one.passed for one in comparisons)
    turns = [finding for one in comparisons for finding in one.findings if "→" in finding.detail]
    assert {finding.status for finding in turns} == {"unconfirmed", "note"}


def test_a_turn_beyond_chance_fails_though_the_cost_rose_under_five_percent():
    near = claim(bound(factor=15))
    base = changed(side(near), lambda rows, cell: rows.assign(mistakes=15 * cell["d"] - rows.loss))
    head = changed(base, lambda rows, cell: rows.assign(mistakes=rows.mistakes * 1.02))
    assert outcome(base, head) == {("worse", "verdict on mistakes over d")}


def test_a_wider_spread_that_breaks_a_bound_fails_though_the_mean_stays():
    base = side(claim(bound(factor=17)))
    head = changed(
        base, lambda rows, _: rows.assign(mistakes=rows.mistakes * (0.2 + 1.6 * (rows.trial % 2)))
    )
    assert outcome(base, head) == {("worse", "verdict on mistakes over d")}


def test_a_steeper_slope_fails_though_no_cell_is_dearer():
    head = changed(side(RATE), lambda _, cell: rows_of(cell, 1, (cell["d"] / 64) ** 0.6))
    assert outcome(side(RATE), head) == {("better", "draws"), ("worse", "verdict on draws over d")}


def test_failures_are_judged_by_their_rate():
    base, rarely = side(RATE), side(RATE, failing=0.03)
    assert outcome(base, rarely) >= {("worse", "failed trials"), ("note", "new exception")}
    assert ("broken", "failed trials") in outcome(base, side(RATE, failing=1))
    assert compare(rarely, side(RATE, failing=0.03, seed=1))[0].passed
    assert compare(side(RATE, failing=1), base)[0].passed


def test_a_new_claim_and_a_changed_grid_fail_nothing():
    head = side(claim(rate(dimensions=[4, 8, 16, 128])), claim(bound(factor=1), name="new"))
    comparison, _ = compare(side(RATE), head)
    assert comparison.passed and comparison.cells == 3
    assert {finding.claim for finding in comparison.findings} == {"made-up", "new"}


@pytest.mark.parametrize(
    "other", [{"trials": 200}, {"settings": {"steps": 2}}, {"learner": "mine"}]
)
def test_a_cell_is_paired_across_budgets_settings_and_learners(other):
    found = outcome(side(RATE), side(claim(rate(SEARCH.but(**other))), samples=1.5))
    assert found == {("worse", "draws")} | (set() if "trials" in other else {("note", "")})


def test_the_p_value_of_a_mean_is_that_of_the_paired_t_test():
    base, head = rows_of(FIXED, 0), rows_of(FIXED, 1, mistakes=1.04)
    change = next(changes(CellRows(FIXED, base), CellRows(FIXED, head), [("mistakes", None)]))
    growth, exact = (
        pooled_growth([("p", change)]),
        stats.ttest_rel(head["mistakes"], base["mistakes"]),
    )
    assert growth.freedom == pytest.approx(exact.df)
    assert stats.t.isf(growth.chance, exact.df) == pytest.approx(abs(exact.statistic), rel=0.06)


def test_the_p_value_of_failures_is_that_of_the_sign_test():
    table = pd.DataFrame(
        {"base": np.arange(20) < 3, "head": (np.arange(20) > 0) & (np.arange(20) < 12)}
    )
    assert chance_of_more_failures([("p", table)]) == pytest.approx(
        stats.binomtest(9, 10, alternative="greater").pvalue
    )


def test_the_command_writes_both_pages_and_exits_with_1_on_a_regression(pacbench, tmp_path):
    base = store(tmp_path / "base", RATE, claim(bound(), name="other"))
    head = store(
        tmp_path / "head", RATE, request={"arguments": ["made-up"]}, samples=1.3, seconds=0.002
    )
    done = pacbench("report --json", head.folder, "--against", base.folder)
    assert done.status == 1
    found = [(row["status"], row["figure"], row["fails"]) for row in done.json]
    assert found == [
        ("worse", "draws", True),
        ("unconfirmed", "fit time (s)", False),
        ("note", "", False),
    ]
    assert (
        "| **worse** | `made-up` | `learner` | `draws` |"
        in (head.folder / "comparison.md").read_text()
    )
    for page in ("index.html", "comparison.html"):
        assert "1 regression in" in (head.folder / page).read_text()
    assert not (base.folder / "index.html").exists()


@pytest.mark.parametrize(
    ("before", "after", "status", "word"),
    [
        ({}, {}, 1, "failed"),
        ({"arguments": ["made-up", "other"]}, {}, 1, "failed"),
        ({"arguments": ["claims.py"]}, {"arguments": ["claims.py"], "seed": 1}, 1, "failed"),
        ({"learner": "my.py:Mine"}, {"learner": "my.py:Mine"}, 1, "failed"),
        ({}, {"arguments": ["made-up"]}, 0, "partial"),
        ({}, {"learner": "my.py:Mine"}, 0, "partial"),
    ],
)
def test_a_lost_claim_fails_and_one_that_was_not_asked_for_is_no_pass(
    tmp_path, before, after, status, word
):
    kept, other = claim(bound()), claim(bound(), name="other")
    base = store(tmp_path / "base", kept, other, request=before)
    comparison = compare_runs(base, store(tmp_path / "head", kept, request=after))
    (finding,) = comparison.findings
    assert (comparison.outcome, comparison.passed) == (word, not status)
    assert finding.status == ("missing" if status else "note") and "other" in str(finding)
    assert ("1 of the base's 2 claims" in comparison.summary) == (not status)


def test_the_page_gives_seeds_and_commits_and_links_to_both_reports(pacbench, tmp_path):
    kept = claim(bound())
    base = store(tmp_path / "old #1", kept, claim(bound(), name="other"), seed=7, commit="a" * 40)
    head = store(
        tmp_path / "head",
        kept,
        seed=8,
        commit="b" * 40 + "-dirty",
        request={"arguments": ["made-up"]},
    )
    (base.folder / "index.html").touch()
    assert pacbench("report", head.folder, "--against", base.folder).status == 0
    page = (head.folder / "comparison.html").read_text()
    assert ">partial</span>" in page and ">passed</span>" not in page
    assert (head.folder / "comparison.md").read_text().startswith("### pacbench: partial")
    assert 'href="index.html"' in page and 'href="../old%20%231/index.html"' in page
    for text in (page, (head.folder / "comparison.md").read_text()):
        assert "(commit bbbbbbbb, edited)" in text and "(commit aaaaaaaa), on seeds 8 and 7" in text


def test_an_unfinished_run_does_not_pass_and_unrelated_runs_are_refused(pacbench, tmp_path):
    base, head = (store(tmp_path / name, claim(bound())) for name in ("base", "head"))
    next((head.folder / "rows").iterdir()).unlink()
    done = pacbench("report", head.folder, "--against", base.folder)
    assert done.status == 1 and "no rows for 1 cells" in done.out
    other = store(tmp_path / "other", claim(bound(), name="other"))
    done = pacbench("report", other.folder, "--against", base.folder)
    assert done.status == 2 and "no measured cell in common" in done.err


def test_a_learners_words_stay_text(pacbench, tmp_path):
    named = claim(bound(FIXED.but(label="<script>a|b` @c\n$x</script>")))
    base, head = store(tmp_path / "base", named), store(tmp_path / "head", named, mistakes=2)
    assert pacbench("report", head.folder, "--against", base.folder).status == 1
    assert "<script>" not in (head.folder / "comparison.html").read_text()
    assert r"| `<script>a\|b' @c $x</script>` |" in (head.folder / "comparison.md").read_text()


@pytest.mark.parametrize("in_the_base", [[], [bound(FIXED.but(learner="other"))]])
def test_a_learner_that_the_base_lacks_makes_the_comparison_partial(tmp_path, in_the_base):
    base = store(tmp_path / "base", claim(rate(), *in_the_base))
    head = store(tmp_path / "head", claim(rate(), bound(FIXED.but(learner="mine"))))
    comparison = compare_runs(base, head)
    assert comparison.outcome == "partial" and "same learner in 4 cells" in comparison.summary
