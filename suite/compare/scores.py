"""The errors of a stored cross-validation, with their intervals and tests."""

import shlex
from functools import cached_property

import numpy as np
import pandas as pd

from suite.compare.inference import LEVEL, holm, interval, paired_p
from suite.errors import InputError
from suite.results.store import Run

_MEANS = ["error_negative", "error_positive", "constant_error"]
_MEASURED = ["n", "fold", "error", "flipped", "seconds", "failure", *_MEANS]


class CrossValidation:
    """A run of `compare`, read into memory. `folds` has a row for each trial."""

    def __init__(self, run: Run) -> None:
        self.manifest, self.claim = run.manifest, run.claims[0]
        if self.claim.table is None:
            raise InputError(f"{run.folder} holds no run of compare")
        if not all(map(run.has, self.claim.cells)):
            command = f"{self.manifest['command']} --out {shlex.quote(str(run.folder))}"
            raise InputError(f"{run.folder} lacks cells, so nothing was written. Run: {command}")
        self.about = self.claim.table
        self.rows = {key: run.rows(key) for key in self.claim.cells}
        parts = []
        for point in (point for check in self.claim.checks for point in check.points):
            cell, rows = self.claim.cells[point.cell], self.rows[point.cell]
            rows = rows.assign(learner=point.series, noise=cell["noise"], nu=cell["nu"])
            rows = rows.assign(fold=rows["trial"])
            parts.append(rows.reindex(columns=["learner", "noise", "nu", *_MEASURED]))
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
        return float(self.folds["constant_error"].mean())

    @cached_property
    def _summary(self) -> pd.DataFrame:
        settings = self.folds.groupby(["noise", "nu", "n"], sort=False)
        return pd.concat([self._ranked(folds) for _, folds in settings], ignore_index=True)

    def _ranked(self, folds: pd.DataFrame) -> pd.DataFrame:
        """The learners in one setting. `p` tests each against the one that errs least."""
        rows, finished, units = [], {}, self.about.units
        for place, (_, part) in enumerate(folds.groupby("learner", sort=False)):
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
