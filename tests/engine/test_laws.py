"""The joint law: against planted exponents, a closed form, and its intervals' promise."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2, norm

from suite import api
from suite.analysis.grids import grid_table
from suite.analysis.laws import law_table, laws
from suite.claims import EPSILON, NU, Cell, D, problem
from suite.measure.search import Search
from suite.results.study import Grid, GridPoint

LISTS = {"d": [4, 16], "epsilon": [0.04, 0.01], "nu": [0.1, 0.35]}


def planted(cost, seed, lists=LISTS, trials=40, max_n=2**40):
    """The law of a made-up learner whose loss has its 90% quantile at ε when n = cost(d, ε, ν)."""
    rng, points, cells, rows = np.random.default_rng(seed), [], {}, {}
    of_problem = {}
    for d, epsilon, nu in itertools.product(*lists.values()):
        cell = Cell("made-up", problem(d, noise="rcn", nu=nu), trials, epsilon, max_n=max_n)
        # As with real trials, cells on one problem share part of their luck.
        shared = of_problem.setdefault((d, nu), rng.normal(size=trials))
        luck = chi2.ppf(norm.cdf(0.6 * shared + 0.8 * rng.normal(size=trials)), 6) / chi2.ppf(
            0.9, 6
        )
        scale = epsilon**2 * cost(d, epsilon, nu) * luck

        def run(n, indices, scale=scale):
            row = {"n": n, "draws": n, "labels": n, "seconds": 1.0, "failure": None}
            return [row | {"trial": i, "loss": (scale[i] / n) ** 0.5} for i in indices]

        cells[cell.key], rows[cell.key] = cell, pd.DataFrame(Search(cell, run).run())
        points.append(GridPoint(cell.key, "made-up", {"d": d, "epsilon": epsilon, "nu": nu}))
    grid = Grid("sweep", [D, EPSILON, NU], points, "draws", cells=cells)
    return law_table(laws(grid_table(grid, rows.get, ["draws"]), grid.axes)).set_index("term")


def power(a, b, c, constant=30):
    return lambda d, epsilon, nu: constant * d**a / epsilon**b / (1 - 2 * nu) ** c


@settings(max_examples=8)
@given(*[st.floats(0, 2.5)] * 3)
def test_planted_exponents_are_recovered(a, b, c):
    law = planted(power(a, b, c), seed=0, trials=400)
    assert list(law["estimate"][1:]) == pytest.approx([a, b, c], abs=0.15)
    assert law["fits"].all()


def test_the_intervals_cover_the_truth_and_a_true_law_is_not_rejected():
    repeats, truth = 150, np.array([30, 1, 2, 0.5])
    found = [planted(power(1, 2, 0.5), seed) for seed in range(repeats)]
    covered = np.mean([(law["low"] <= truth) & (truth <= law["high"]) for law in found], axis=0)
    # Three standard errors below 95%.
    assert covered.min() >= 0.895
    widths = np.median([law["high"] - law["low"] for law in found], axis=0)
    spreads = np.std([law["estimate"] for law in found], axis=0)
    assert (widths < 1.4 * 3.92 * spreads)[1:].all()
    assert np.mean([not law["fits"].iloc[0] for law in found]) <= 0.03


def test_a_cost_that_is_no_power_law_is_said_not_to_fit():
    lists = LISTS | {"d": [2, 8, 32]}
    law = planted(lambda d, epsilon, nu: 2 ** (d / 4) / epsilon, seed=0, lists=lists)
    assert not law["fits"].any() and (law["worst_miss"] > 2).all()


def test_a_cell_that_misses_its_target_is_not_fitted():
    law = planted(power(1, 2, 0, constant=1), 0, LISTS | {"d": [4, 8, 64]}, 400, max_n=2**18)
    assert (law["fitted_cells"].iloc[0], law["cells"].iloc[0]) == (10, 12)
    assert list(law["estimate"][1:]) == pytest.approx([1, 2, 0], abs=0.1)


def test_the_law_of_averaging_is_that_of_its_closed_form(tmp_path):
    lists = {"d": [4, 16], "epsilon": [0.06, 0.03], "nu": [0.1, 0.3]}
    swept = api.sweep("averaging", noise="rcn", **lists, trials=300, jobs=1, out=tmp_path / "out")
    d, epsilon, nu = np.array(list(itertools.product(*lists.values()))).T
    h = 1 - 2 * nu
    exact = chi2.ppf(0.9, d - 1) * np.pi / 2 / (h * np.tan(np.pi * epsilon / h)) ** 2
    design = np.log([np.full(8, np.e), d, 1 / epsilon, 1 / h]).T
    expected = np.linalg.lstsq(design, np.log(exact))[0][1:]

    law = swept.law().query("quantity == 'draws' and term != 'constant'")
    assert list(law["term"]) == ["d", "epsilon", "nu"] and list(law["stated"]) == [1, 2, 0]
    assert ((law["low"] < expected) & (expected < law["high"])).all()
    assert (law["high"] - law["low"]).max() < 0.6
    stored = pd.read_csv(tmp_path / "out" / "tables" / "law.csv")
    assert set(stored["quantity"]) == {"draws", "labels", "seconds"}
    assert list(stored["estimate"]) == pytest.approx(list(swept.law()["estimate"]))
