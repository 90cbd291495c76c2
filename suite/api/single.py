"""One learner on one problem."""

from typing import Any

import pandas as pd
from tqdm import tqdm

from suite.analysis.bootstrap import NOT_REACHED, REACHED, STALLED, Estimate
from suite.analysis.complexity import LearningCurve
from suite.catalog import reference
from suite.errors import MEMORY_LIMIT_BYTES, InputError
from suite.measure.workers import Workers
from suite.results.cell import DEFAULT_MAX_N, Cell

ERROR_COLUMNS = ("error", "excess_error", "disagreement", "opt", "draws", "labels", "seconds")


def trial(
    learner: Any,
    *,
    d: int,
    n: int,
    marginal: Any = "gaussian",
    noise: Any = "none",
    nu: float | None = None,
    epsilon: float | None = None,
    trials: int = 10,
    settings: dict[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
) -> pd.DataFrame:
    """A learner's errors at one sample size, a row for each trial."""
    cell = Cell(reference(learner), _problem(d, marginal, noise, nu), trials, epsilon, n=n, settings=settings or {})
    rows = _rows(cell, seed, jobs, time_limit)
    return rows.reindex(columns=list(dict.fromkeys([*rows, *ERROR_COLUMNS])))


def measure(
    learner: Any,
    *,
    d: int,
    epsilon: float,
    marginal: Any = "gaussian",
    noise: Any = "none",
    nu: float | None = None,
    delta: float = 0.1,
    trials: int = 100,
    max_n: int | None = None,
    settings: dict[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
) -> dict[str, Any]:
    """A learner's sample complexity, with its 95% interval."""
    if max_n is None:
        max_n = max(1, min(DEFAULT_MAX_N, MEMORY_LIMIT_BYTES // (8 * max(d, 1))))
    problem = _problem(d, marginal, noise, nu)
    cell = Cell(reference(learner), problem, trials, epsilon, delta, max_n=max_n, settings=settings or {})
    return sample_complexity(cell, seed, jobs, time_limit)


def trials(cell: Cell, seed: int = 0, jobs: int | None = None, time_limit: float | None = None) -> pd.DataFrame:
    """The rows of one cell."""
    with Workers(jobs, time_limit) as workers:
        workers.check([cell])
        total = None if cell.searches else cell.trials
        with tqdm(total=total, unit=" trials", delay=2, leave=False, disable=None) as progress:
            return workers.measure_one_cell(cell, seed, progress)


# Inside `trial`, the name `trials` is a parameter.
_rows = trials


def sample_complexity(
    cell: Cell, seed: int = 0, jobs: int | None = None, time_limit: float | None = None
) -> dict[str, Any]:
    """The cost of reaching the cell's epsilon, with its 95% interval."""
    assert cell.epsilon is not None
    rows = trials(cell, seed, jobs, time_limit)
    curve = LearningCurve(rows, cell.epsilon, cell.delta)
    result: dict[str, Any] = {"status": REACHED if curve.reached else NOT_REACHED}
    for quantity in ("draws", "labels", "n", "seconds"):
        cost = curve.cost(quantity) if curve.reached else None
        for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
            result[quantity + suffix] = getattr(cost, end, None)
    failures = rows["failure"].dropna()
    return result | {
        "stalled": curve.status() == STALLED,
        "largest_n": int(curve.sizes[-1]),
        "quantile_at_largest_n": Estimate(curve.quantiles[-1]).value,
        "total_trials": len(rows),
        "failed_trials": len(failures),
        "failure": failures.iloc[-1] if len(failures) else None,
    }


def _problem(d: int, marginal: Any, noise: Any, nu: float | None) -> dict[str, Any]:
    if nu is None and noise != "none":
        raise InputError(f"--noise {reference(noise)} needs its rate, --nu")
    return {"d": d, "marginal": reference(marginal), "noise": reference(noise), "nu": nu or 0.0}
