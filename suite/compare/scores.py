"""The errors of a stored cross-validation, with their intervals and tests.

Folds share training rows, so both use Nadeau and Bengio's corrected t. Folds that agree by chance
would still claim too much, so neither claims more than `units` independent rows could show.
"""

import math
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from suite.arrays import Array, Floats
from suite.errors import InputError
from suite.results.store import Run

LEVEL = 0.05
_MEANS = ["error_negative", "error_positive", "constant_error"]
_MEASURED = ["n", "fold", "error", "flipped", "seconds", "failure", *_MEANS]
_GIVEN = ["columns_given", "classes_given"]
_GOLD_COUNTS = ["gold_negative", "gold_positive"]


class Flips:
    """The stored rows of `flip_rows`.

    `rates` has the gold `rows`, the `flips`, and their `rate` from `low` to `high`, for "all",
    for each gold class and for each fifth by distance. `overall` is the first, with the tests.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        places = rows.set_index("place")
        self.rates = places[["rows", "flips", "rate", "low", "high"]]
        self.overall = places.loc["all"]


class CrossValidation:
    """A run of `compare`, read into memory. `folds` has a row for each trial.

    `flips` says how the labels differ from the gold ones, and is None without those. `given` has,
    for each of the user's learners, the form of its columns and whether its classes were recoded.
    """

    def __init__(self, run: Run) -> None:
        self.manifest, self.study = run.manifest, run.study
        if not self.study.grids or (grid := self.study.grids[0]).table is None:
            raise InputError(f"{run.folder} holds no run of compare")
        if not all(map(run.has, grid.cells)):
            raise InputError(
                f"{run.folder} lacks cells, so nothing was written. Run: {run.command_here}"
            )
        self.about, parts = grid.table, []
        self.rows = {key: run.rows(key) for key in grid.cells}
        flips = [self.rows[key] for key, cell in grid.cells.items() if not cell.learner]
        self.flips = Flips(flips[0]) if flips else None
        self.given: dict[str, tuple[str, str]] = {}
        measured = _MEASURED + (_GOLD_COUNTS if self.flips else [])
        for point in (point for point in grid.points if grid.cells[point.cell].learner):
            cell, rows = grid.cells[point.cell], self.rows[point.cell]
            for form in rows.reindex(columns=_GIVEN).dropna()[:1].itertuples(index=False):
                self.given[point.series] = tuple(form)
            rows = rows.assign(learner=point.series, noise=cell["noise"], nu=cell["nu"])
            rows = rows.assign(fold=rows["trial"])
            parts.append(rows.reindex(columns=["learner", "noise", "nu", *measured]))
        self.folds = pd.concat(parts, ignore_index=True)

    @property
    def errors(self) -> pd.DataFrame:
        """Each learner's error on the table as given (noise "none") and at each noise."""
        return self._summary.query("n == n.max()").reset_index(drop=True)

    @property
    def curves(self) -> pd.DataFrame:
        """Each learner's error on the table as given, by the number n of training rows."""
        return self._summary.query("noise == 'none'").reset_index(drop=True)

    @property
    def majority_error(self) -> float:
        """The error of the constant, which always predicts the larger class, on the same folds."""
        if self.flips is None:
            return float(self.folds["constant_error"].mean())
        return float(self._summary["constant_error"].mean())

    @cached_property
    def _summary(self) -> pd.DataFrame:
        settings = self.folds.groupby(["noise", "nu", "n"], sort=False)
        return pd.concat([self._ranked(folds) for _, folds in settings], ignore_index=True)

    def _ranked(self, folds: pd.DataFrame) -> pd.DataFrame:
        """The learners in one setting. `p` tests each against the one that errs least."""
        rows, finished, units = [], {}, self.about.units
        for place, (_, part) in enumerate(folds.groupby("learner", sort=False)):
            part = part if self.flips is None else _pooled(part)
            errors, failures = part["error"].to_numpy(), part["failure"].dropna()
            low, high = interval(errors, units)
            gain = part["constant_error"].to_numpy() - errors
            rows.append(
                part.iloc[0][["learner", "noise", "nu"]].to_dict()
                | {"error": errors.mean(), "low": low, "high": high, "n": part["n"].iloc[0]}
                | {"failed_folds": len(failures), "failure": next(iter(failures[::-1]), None)}
                | part[_MEANS].mean().to_dict()
                | {"beats_constant": bool(gain.mean() > 0 and paired_p(gain, units) < LEVEL)}
            )
            if failures.empty:
                finished[place] = errors
        # Rounded, so that the order of a sum breaks no tie.
        order = sorted(finished, key=lambda place: round(finished[place].mean(), 12))
        p = np.full(len(rows), np.nan)
        tests = [paired_p(finished[place] - finished[order[0]], units) for place in order[1:]]
        p[order[1:]] = holm(np.array(tests))
        table = pd.DataFrame(rows).assign(leads=np.isin(range(len(rows)), order[:1]), p=p)
        # It would be absurd to doubt a learner that errs less than one which passes.
        table["beats_constant"] = table["error"] <= table["error"][table["beats_constant"]].max()
        return table


def _pooled(folds: pd.DataFrame) -> pd.DataFrame:
    """Gold rows fall unevenly into the folds, and each of them is to count once."""
    if folds["failure"].notna().any():
        # Such a learner is not ranked, and a failed fold has no counts to weigh it by.
        return folds.assign(
            error=folds["error"].fillna(folds["error"].mean()), constant_error=np.nan
        )
    negative, positive = folds[_GOLD_COUNTS].to_numpy(dtype=float).T
    rows = {"error_negative": negative, "error_positive": positive}
    rows |= dict.fromkeys(["error", "constant_error"], negative + positive)
    return folds.assign(**{name: evened(folds[name].to_numpy(float), rows[name]) for name in rows})


def interval(errors: Floats, units: float) -> tuple[float, float]:
    """A 95% interval for the mean error. It covers Wilson's.

    >>> np.round(interval(np.zeros(5), 1000), 4)
    array([0.    , 0.0038])
    """
    mean = min(max(float(errors.mean()), 0.0), 1.0)
    reach = float(special.stdtrit(len(errors) - 1, 1 - LEVEL / 2)) * _standard_error(errors)
    low, high = wilson(mean, units)
    return max(min(mean - reach, low), 0.0), min(max(mean + reach, high), 1.0)


def wilson(share: float, units: float) -> tuple[float, float]:
    """Wilson's 95% interval. scipy's takes only whole counts, and `units` need not be whole."""
    z = float(special.ndtri(1 - LEVEL / 2))
    shrink = 1 + z * z / units
    centre = (share + z * z / (2 * units)) / shrink
    reach = z * math.sqrt(share * (1 - share) / units + (z / (2 * units)) ** 2) / shrink
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def effective_units(groups: Array) -> float:
    """Kish's count of independent rows: the number of groups if they are equal, and else fewer."""
    sizes = np.bincount(groups)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def evened(shares: Floats, rows: Floats) -> Floats:
    """The shares of folds that score unequal numbers of rows, made fit for the functions here.

    Their mean is the share among all the rows, and their spread gives its standard error, by the
    usual linearisation of a ratio. A fold without rows has no share, and needs none.

    >>> evened(np.array([0.5, 0.0, np.nan]), np.array([2, 6, 0]))
    array([ 0.40625, -0.15625,  0.125  ])
    """
    shares = np.where(rows > 0, shares, 0.0)
    pooled = shares @ rows / rows.sum()
    return pooled + rows / rows.mean() * (shares - pooled)


def paired_p(differences: Floats, units: float) -> float:
    """The two-sided p of a mean difference. It is no less than McNemar's could be."""
    gap, spread = abs(differences.mean()), _standard_error(differences)
    by_folds = special.stdtr(len(differences) - 1, -gap / spread) if spread else 0.0
    return 2 * float(max(by_folds, special.ndtr(-math.sqrt(gap * units))))


def holm(p: Floats) -> Floats:
    """The p of each of several tests, corrected for their number.

    >>> holm(np.array([0.04, 0.01, 0.03]))
    array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def _standard_error(values: Floats) -> float:
    k = len(values)
    return math.sqrt((1 / k + 1 / (k - 1)) * values.var(ddof=1))
