"""Whether trials keep a bound that has an explicit constant.

A pass needs evidence, like a failure.
"""

import numpy as np
from scipy import special

from suite.analysis.intervals import TAIL, summarise
from suite.arrays import Array, Floats
from suite.results.terms import Sense, Statistic, Verdict

# A check has many cells, any of which can violate it, so each is held to a stricter level.
SIGNIFICANCE = 0.01


def exceeds(values: Floats | float, bounds: Floats | float) -> Array:
    """Which trials are above their bound by more than round-off. One without a value is."""
    return ~(np.asarray(values) <= bounds + 1e-9 * np.abs(bounds) + 1e-15)


def judge_trials(
    values: Floats, bounds: Floats, sense: Sense, delta: float, events: bool = False
) -> tuple[Verdict, float, str]:
    """The verdict on one cell; how near it comes to the bound, which is at 1; and the evidence.

    With `events`, each value only says whether something happened.
    """
    over, trials = int(exceeds(values, bounds).sum()), len(values)
    counted = f"{over:,} of {trials:,} trials are above the bound"
    if sense is Sense.SURE:
        with np.errstate(divide="ignore", invalid="ignore"):
            nearest = float(np.nan_to_num(values / bounds, nan=0.0).max())
        return Verdict.VIOLATED if over else Verdict.HOLDS, nearest, counted
    if sense is Sense.PROBABILITY:
        verdict, limit = _judge_share(over, trials, delta)
        evidence = f"{counted}, where a share of {delta:g} is allowed"
        if verdict is not Verdict.VIOLATED:
            evidence += f", and the true share may be up to {limit:.3g}"
        return verdict, limit / delta, evidence
    bound = float(np.mean(bounds))
    if not np.isfinite(values - bounds).all():
        return Verdict.VIOLATED, np.inf, "a trial gave no value"
    if events and np.ptp(bounds) == 0 and 0 < bound < 1:
        # A share of rare events: their spread says too little of it.
        verdict, limit = _judge_share(int(values.sum()), trials, bound)
    else:
        excess = summarise(values - bounds, Statistic.MEAN)
        limit = bound + excess.high
        violated = not excess.is_open and excess.span(SIGNIFICANCE / 2)[0] > 0
        verdict = _verdict(violated, not exceeds(limit, bound))
    evidence = f"the mean is {values.mean():.3g} against a bound of {bound:.3g}"
    if verdict is not Verdict.VIOLATED:
        evidence += f", and the true mean may be up to {limit:.3g}"
    return verdict, limit / bound if bound else limit, evidence


def _judge_share(count: int, trials: int, allowed: float) -> tuple[Verdict, float]:
    """By the binomial law. The upper limit is Clopper and Pearson's."""
    limit = float(special.bdtri(count, trials, TAIL)) if count < trials else 1.0
    violated = count > 0 and special.bdtrc(count - 1, trials, allowed) < SIGNIFICANCE
    return _verdict(violated, limit <= allowed), limit


def _verdict(violated: bool, cleared: bool) -> Verdict:
    return Verdict.VIOLATED if violated else Verdict.HOLDS if cleared else Verdict.INCONCLUSIVE
