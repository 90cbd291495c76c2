"""Which learners to compare on a table, and at which noise rates and sizes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from suite.catalog import LEARNERS, display_name, reference
from suite.compare.folds import NOISES, Data, fold_trial
from suite.errors import InputError, TooLargeError, require_memory
from suite.problems.base import Parameters
from suite.results.cell import Cell
from suite.tables.table import Table

DEFAULT_NUS = (0.1, 0.2, 0.3, 0.4)
MIN_CLASS_ROWS = 5
MAX_WIDTH, MAX_NUMBERS = 1000, 10_000_000
# The baselines are what an engineer would otherwise run. Our own `logistic` has no penalty, and overfits a table.
BASELINES: dict[str, tuple[str, dict[str, Any]]] = {
    "logistic": ("sklearn.linear_model:LogisticRegression", {"max_iter": 1000}),
    "boosted-trees": ("sklearn.ensemble:HistGradientBoostingClassifier", {}),
}
# Whitening mixes the columns that trees split on, and robust decides by cross-validation whether to whiten.
_UNWHITENED = {*BASELINES, "adaboost", "stump", "robust"}
_CURVE_POINTS, _SMALLEST_SAMPLE = 5, 20
_FEW_ROWS = 2000


def fold_count(table: Table, asked: int | None) -> int:
    counts = [int(np.sum(table.y == sign)) for sign in (-1, 1)]
    rare = min(counts)
    if rare < MIN_CLASS_ROWS:
        raise InputError(
            f"the class {table.classes[counts.index(rare)]!r} has only {rare} of the {len(table.y):,} rows; "
            f"compare needs {MIN_CLASS_ROWS} of each class"
        )
    if asked is not None and not 2 <= asked <= min(rare, 100):
        raise InputError(f"folds must be from 2 to {min(rare, 100)}, so that each holds both classes, got {asked}")
    return asked or min(10 if len(table.y) <= _FEW_ROWS else 5, rare)


def plan(
    data: Data,
    table: str,
    learners: Sequence[Any],
    settings: dict[str, Any],
    nus: Sequence[float],
    folds: int,
    seed: int,
    whiten: bool,
) -> list[Cell]:
    """`table` is the reference by which a worker finds the data."""
    rows, width = len(data.y), data.width
    if width > MAX_WIDTH or rows * width > MAX_NUMBERS:
        raise TooLargeError(
            f"with its categories encoded the table has {rows:,} rows and {width:,} columns, past the limit of "
            f"{MAX_WIDTH:,} columns or {MAX_NUMBERS:,} numbers; --drop columns, or give a sample"
        )
    require_memory(folds * rows * width, f"{folds} folds of the table")
    if bad := [nu for nu in nus if not 0 <= nu < 0.5]:
        raise InputError(f"nu must be at least 0 and below 1/2, got {bad[0]}")
    if settings and not learners:
        raise InputError("--set needs --learner, to say whose parameter it is")

    full = math.ceil(rows * (folds - 1) / folds)
    sizes = np.geomspace(min(max(_SMALLEST_SAMPLE, full / 100), full), full, _CURVE_POINTS).round().astype(int)
    # The whole table first, where a learner that cannot take it will say so.
    conditions = [("none", 0.0, full), *(("none", 0.0, n) for n in sorted({*sizes.tolist()} - {full}))]
    conditions += [(noise, float(nu), full) for noise in NOISES for nu in sorted({*nus} - {0})]

    chosen = {reference(learner): settings for learner in learners} or _defaults(full, width)
    entrants = []
    for (name, own), label in zip(chosen.items(), _labels(list(chosen)), strict=True):
        learner, fixed = BASELINES.get(name, (name, {}))
        LEARNERS.require(learner)
        problem = {"table": table, "split": seed % 2**32, "whiten": whiten and name not in _UNWHITENED}
        entrants.append(
            Cell(learner, Parameters(problem), folds, n=full, settings=fixed | own, trial=fold_trial, label=label)
        )
    return [
        cell.but(n=n, problem=Parameters({**cell.problem, "noise": noise, "nu": nu}))
        for noise, nu, n in conditions
        for cell in entrants
    ]


def _defaults(rows: int, width: int) -> dict[str, dict[str, Any]]:
    monomials = math.comb(width + 2, 2)
    suited: dict[str, tuple[bool, dict[str, Any]]] = {
        "robust": (True, {}),
        # With fewer rows not even its first band is filled, and it is Averaging.
        "localization": (rows >= 10 * width, {}),
        "averaging": (True, {}),
        "l1-polynomial": (rows >= 10 * monomials and rows * monomials <= 500_000, {"degree": 2}),
        "adaboost": (True, {}),
    }
    return {name: settings for name, (suits, settings) in suited.items() if suits} | {name: {} for name in BASELINES}


def _labels(references: Sequence[str]) -> list[str]:
    """An object goes by its name, and by its place in the list too if another has that name."""
    names = list(map(display_name, references))
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({i})" for i, name in enumerate(names, 1)]
