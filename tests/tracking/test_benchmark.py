import json
from types import SimpleNamespace

import numpy as np
import pandas as pd

from suite.claims import Cell, Profile, problem
from suite.claims.registry import find_claims
from suite.problems.base import Parameters
from suite.results.store import Run
from suite.tracking import benchmark, collect
from suite.tracking.benchmark import fit_once


def test_a_timed_adaptive_fit_repeats_the_same_work():
    cell = Cell("localization", problem(4, noise="rcn", nu=0.2), trials=1, epsilon=0.01, n=40)
    fit = fit_once(cell.describe(), 40, 0)
    first = fit().coef_.copy()
    assert np.array_equal(fit().coef_, first)
    assert not np.array_equal(fit_once(cell.describe(), 40, 1)().coef_, first)


def test_every_cell_with_its_own_trial_is_rebuilt_with_its_problem():
    cells = [
        cell
        for claim in find_claims([])
        for cell in claim.record(Profile.QUICK).cells.values()
        if cell.trial
    ]
    for cell in cells:
        again = benchmark.rebuilt(json.loads(json.dumps(cell.describe())))
        assert again.key == cell.key
        assert type(again.problem) is type(cell.problem) or isinstance(cell.problem, Parameters)
    calls = next(cell for cell in cells if cell.trial.endswith("calls_until_consistent"))
    assert benchmark.track("kearns-li", calls.describe(), "calls", "mean", "quick", 0, None) >= 1


def test_a_trial_that_fails_by_chance_is_not_the_one_timed(pacbench):
    words = "trial -d 2 -n 8 --noise rcn --nu 0.05 --learner max-margin --trials 1 --json --seed"
    unlucky = next(seed for seed in range(50) if pacbench(words, seed).json[0]["failure"])
    cell = Cell("max-margin", problem(2, noise="rcn", nu=0.05), trials=1, n=8)
    assert fit_once(cell.describe(), 8, unlucky)().separable_


def test_figures_share_a_cells_rows_only_within_the_folder_of_one_run(tmp_path, monkeypatch):
    cell, measured = Cell("averaging", problem(3), trials=5, n=20), []

    def measure(cell, seed, real=benchmark.measure_cell):
        measured.append(seed)
        return real(cell, seed)

    def track(quantity, seed=0):
        return benchmark.track(
            "averaging-rcn", cell.describe(), quantity, "mean", "quick", seed, None
        )

    monkeypatch.setattr(benchmark, "measure_cell", measure)
    alone = [track("error"), track("draws")]
    monkeypatch.setenv("PACBENCH_SHARED_ROWS", str(tmp_path))
    assert [track("error"), track("draws")] == alone and measured == [0, 0, 0]
    assert track("error", seed=1) != alone[0]


def test_a_cell_that_two_claims_share_is_collected_with_the_formulas_of_both(tmp_path, monkeypatch):
    names = ["randomized-weighted-majority", "weighted-majority"]
    records = {claim.name: claim.record(Profile.QUICK) for claim in find_claims(names)}
    first, second = (records[name].cells for name in names)
    cell, folder = first[min(first.keys() & second.keys())], tmp_path / "rows"
    results = [
        SimpleNamespace(works=True, statistic="mean", metric="mistakes", claim=name, cell=cell)
        for name in names
    ]
    for one in results:
        one.value = benchmark.track(
            one.claim, cell.describe(), "mistakes", "mean", "quick", 0, folder
        )
    measurement = SimpleNamespace(
        results=lambda: results, result_file=lambda: "", folder=folder, claim=records.get
    )
    vars(measurement).update(root=tmp_path, commit="a" * 40, profile="quick", seed=0)
    monkeypatch.setattr(collect, "history", lambda *_: pd.DataFrame({"claim": []}))
    monkeypatch.setattr(collect, "_timings", lambda _: pd.DataFrame())
    assert "randomized_bound" not in Run(folder).rows(cell.key)
    assert "randomized_bound" in collect.collect(measurement, tmp_path / "out").rows(cell.key)
