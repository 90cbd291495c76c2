"""How cells differ between two runs, and whether that is more than chance.

Trials of one problem share their seeds; different problems do not.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from suite.analysis.complexity import LearningCurve
from suite.analysis.intervals import resamples
from suite.arrays import Floats
from suite.results.cell import Cell, describe_value
from suite.wording import grouped

# Smaller values are round-off, and their ratio means nothing.
_NEGLIGIBLE = 1e-10
# An axis that is a column of the rows is judged value by value up to this many, and as a whole
# beyond.
_MOST_AXIS_VALUES = 32


@dataclass(frozen=True)
class CellRows:
    cell: Cell
    rows: pd.DataFrame


@dataclass(frozen=True)
class Change:
    """`growth[0]` is about ln(head/base). Its replicates resample both runs' trials together."""

    quantity: str
    place: str
    base: float
    head: float
    growth: Floats
    trials: int
    # The degrees of freedom of the replicates' variance.
    freedom: float


def is_time(column: str) -> bool:
    return "seconds" in column


def same_rows(base: pd.DataFrame, head: pd.DataFrame) -> bool:
    return base.drop(columns=list(filter(is_time, base))).equals(
        head.drop(columns=list(filter(is_time, head)))
    )


def changes(
    base: CellRows, head: CellRows, wanted: Collection[tuple[str, str | None]]
) -> Iterator[Change]:
    """`wanted` holds each quantity that a check reads, with its axis if that is a column."""
    wanted = [
        (name, axis) for name, axis in wanted if not is_time(name) and _in_both(base, head, name)
    ]
    # A check names one cost, and a learner can get worse in another.
    for extra in ("draws", "labels") if head.cell.searches else ("loss", "mistakes"):
        if _in_both(base, head, extra) and not any(
            _same_column(base, head, extra, name) for name, _ in wanted
        ):
            wanted.append((extra, None))
    if head.cell.searches:
        found = _search_changes(base, head, list(dict.fromkeys(name for name, _ in wanted)))
    else:
        found = (
            change for name, axis in wanted for change in _fixed_changes(base, head, name, axis)
        )
    return (change for change in found if np.isfinite(change.growth[0]))


def at_shared_size(base: CellRows, head: CellRows) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """The rows that compare: of a search, those at the largest n that both runs tried."""
    if not head.cell.searches:
        return base.rows, head.rows
    n = max(set(base.rows["n"]) & set(head.rows["n"]), default=None)
    return None if n is None else (base.rows[base.rows["n"] == n], head.rows[head.rows["n"] == n])


def failed_trials(base: CellRows, head: CellRows, quantities: Collection[str]) -> pd.DataFrame:
    """For each trial, whether it raised or gave no number: in the columns `base` and `head`."""
    largest = (side.rows[side.rows["n"] == side.rows["n"].max()] for side in (base, head))
    failed = {}
    for name, rows in zip(("base", "head"), at_shared_size(base, head) or largest, strict=True):
        values = rows.reindex(
            columns=[column for column in quantities if column in base.rows]
        ).astype(float)
        has_values = np.isfinite(values).groupby(rows["trial"]).any().all(axis=1)
        failed[name] = rows["failure"].notna().groupby(rows["trial"]).any() | ~has_values
    return pd.concat(failed, axis=1, join="inner")


def _search_changes(base: CellRows, head: CellRows, quantities: list[str]) -> Iterator[Change]:
    assert head.cell.epsilon is not None
    before, after = (
        LearningCurve(side.rows, head.cell.epsilon, head.cell.delta) for side in (base, head)
    )
    trials = min(base.cell.trials, head.cell.trials)
    # A quantile's bootstrap variance rests on the few trials next to it, and is far less certain
    # than a mean's.
    freedom = 3.5 * math.sqrt(trials * min(head.cell.delta, 1 - head.cell.delta))
    if before.reached and after.reached:
        for quantity in quantities:
            old, new = before.cost(quantity).samples, after.cost(quantity).samples
            growth = (
                np.log(new / old) if min(old.min(), new.min()) > 0 else _relative_growth(old, new)
            )
            yield Change(quantity, "", old[0], new[0], growth, trials, freedom)
        return
    if before.reached or after.reached:
        # The cap stands for a larger n, which varies as much as the other run's does.
        old, new = before.cost("n").samples, after.cost("n").samples
        growth = np.log(new / old)
        growth = growth[0] + math.sqrt(2) * (growth - growth[0])
        yield Change("n, up to the cap", "", old[0], new[0], growth, trials, freedom)
    if shared := at_shared_size(base, head):
        yield _mean_change("error where the target is missed", "", *shared, "loss")


def _fixed_changes(
    base: CellRows, head: CellRows, quantity: str, axis: str | None
) -> Iterator[Change]:
    if (
        axis is None
        or not _in_both(base, head, axis)
        or head.rows[axis].nunique() > _MOST_AXIS_VALUES
    ):
        yield _mean_change(quantity, "", base.rows, head.rows, quantity)
        return
    for value, new in head.rows.groupby(axis):
        if len(old := base.rows[base.rows[axis] == value]):
            yield _mean_change(quantity, describe_value(axis, value), old, new, quantity)


def _mean_change(
    name: str, place: str, base: pd.DataFrame, head: pd.DataFrame, column: str
) -> Change:
    """The mean, whatever the check's statistic: resampling cannot tell how a maximum varies."""
    per_trial = [
        rows[column]
        .astype(float)
        .replace([np.inf, -np.inf], np.nan)
        .groupby(rows["trial"])
        .mean()
        .dropna()
        for rows in (base, head)
    ]
    trials = min(map(len, per_trial))
    old, new = (
        _resampled_means(values.to_numpy() if trials else np.array([np.nan]))
        for values in per_trial
    )
    growth = _relative_growth(old, new)
    # Resampling understates a mean's variance by this factor.
    growth = growth[0] + (growth - growth[0]) * math.sqrt(trials / max(trials - 1, 1))
    return Change(name, place, old[0], new[0], growth, trials, trials - 1)


def _resampled_means(values: Floats) -> Floats:
    return values[resamples(len(values))].mean(axis=1)


def _relative_growth(old: Floats, new: Floats) -> Floats:
    """Close to the logarithm of the ratio, and defined at 0 and below."""
    return (new - old) / max((abs(old[0]) + abs(new[0])) / 2, _NEGLIGIBLE)


def _in_both(base: CellRows, head: CellRows, column: str) -> bool:
    return column in base.rows and column in head.rows


def _same_column(base: CellRows, head: CellRows, one: str, other: str) -> bool:
    return all((side.rows[one] == side.rows[other]).all() for side in (base, head))


# Fewer trials than this can agree by accident, so they say nothing of their own spread.
FEWEST_TRIALS = 5
_FEWEST_PROBLEMS = 4


@dataclass(frozen=True)
class Growth:
    """The mean growth of some figures, on the scale of ln(head/base).

    `error` is its standard error.
    """

    mean: float
    error: float
    freedom: float

    @property
    def chance(self) -> float:
        """The one-sided p-value of a change of this size, in its own direction."""
        if not self.mean or math.isinf(self.error):
            return 1.0
        return (
            float(special.stdtr(self.freedom, -abs(self.mean) / self.error)) if self.error else 0.0
        )

    @property
    def margin(self) -> float:
        """Half of its 95% interval."""
        return float(special.stdtrit(self.freedom, 0.975)) * self.error


def _by_problem(pairs: Iterable[tuple[str, Any]]) -> list[list[Any]]:
    return [[value for _, value in own] for own in grouped(pairs, itemgetter(0)).values()]


def pooled_growth(on_problems: Iterable[tuple[str, Change]]) -> Growth:
    """A t statistic for changes on several problems, with Satterthwaite's degrees of freedom."""
    problems = _by_problem(on_problems)
    if any(change.trials < FEWEST_TRIALS for changes in problems for change in changes):
        # Each problem then stands for one trial.
        means = np.array(
            [np.mean([change.growth[0] for change in changes]) for changes in problems]
        )
        if len(means) < _FEWEST_PROBLEMS:
            return Growth(float(means.mean()), math.inf, 1)
        return Growth(
            float(means.mean()), float(means.std(ddof=1) / math.sqrt(len(means))), len(means) - 1
        )
    sums = np.array([np.sum([change.growth for change in changes], axis=0) for changes in problems])
    sums /= sum(map(len, problems))
    variances = np.nanvar(sums[:, 1:], axis=1)
    freedoms = np.array([min(change.freedom for change in changes) for changes in problems])
    total = variances.sum()
    freedom = 1 / ((variances / total) ** 2 / freedoms).sum() if total else 1
    return Growth(float(sums[:, 0].sum()), math.sqrt(total), float(freedom))


def chance_of_more_failures(on_problems: Iterable[tuple[str, pd.DataFrame]]) -> float:
    """The exact sign test on trials that fail more often in one run than in the other."""
    worse = better = 0
    for tables in _by_problem(on_problems):
        failures = pd.concat(tables).groupby(level=0).sum()
        worse += int((failures["head"] > failures["base"]).sum())
        better += int((failures["head"] < failures["base"]).sum())
    return float(special.bdtrc(worse - 1, worse + better, 0.5)) if worse else 1.0
