import json

import numpy as np

from suite.claims import Cell, Profile, problem
from suite.claims.registry import find_claims
from suite.problems.base import Parameters
from suite.tracking import benchmark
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
