"""Whether changes are more than chance.

Trials of one problem share their seeds; different problems do not.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from suite.analysis.regressions.changes import Change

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


def pooled_growth(problems: Sequence[Sequence[Change]]) -> Growth:
    """A t statistic for changes on several problems, with Satterthwaite's degrees of freedom."""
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


def chance_of_more_failures(problems: Sequence[Sequence[pd.DataFrame]]) -> float:
    """The exact sign test on trials that fail more often in one run than in the other."""
    worse = better = 0
    for tables in problems:
        failures = pd.concat(tables).groupby(level=0).sum()
        worse += int((failures["head"] > failures["base"]).sum())
        better += int((failures["head"] < failures["base"]).sum())
    return float(special.bdtrc(worse - 1, worse + better, 0.5)) if worse else 1.0
