"""Exponents: least-squares slopes on log-log axes, and the verdict on a rate."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from suite.analysis.bootstrap import Estimate
from suite.results.terms import Scale, Status, Verdict

TOLERANCE = 0.2

SCALES: dict[Scale, Callable[[float], float]] = {
    Scale.VALUE: float,
    Scale.INVERSE: lambda value: 1 / value,
    Scale.LOG: math.log,
    Scale.LOG_INVERSE: lambda value: -math.log(value),
    Scale.NOISE: lambda nu: 1 / (1 - 2 * nu),
    Scale.TAIL: lambda value: 2 / math.erfc(abs(value) / math.sqrt(2)),
}


def slope(x: Sequence[float], costs: Sequence[Estimate]) -> Estimate | None:
    """The exponent of the cost in x, or None unless there are two points and every cost is positive."""
    if len(set(x)) < 2 or min(x) <= 0 or not all(cost.value > 0 for cost in costs):
        return None
    # A replicate can be 0 where the measurement is not. It then widens the interval without breaking it.
    table = np.array([np.fmax(cost.samples, cost.value / 1000) for cost in costs])
    centred = np.log(x) - np.log(x).mean()
    return Estimate(centred @ np.log(table) / (centred @ centred))


def rate_verdict(
    x: Sequence[float], costs: Sequence[Estimate], stated: Sequence[float]
) -> tuple[Verdict, Estimate | None]:
    """The verdict, and the slope of measured cost over stated rate that it rests on. x ascends."""
    used = [i for i, cost in enumerate(costs) if cost.status == Status.REACHED]
    complete = len(used) == len(x)
    # A lower bound understates the slope only beyond the reached points, and the first is the sharpest.
    if used and used[-1] + 1 < len(x):
        used.append(used[-1] + 1)
    excess = slope([x[i] for i in used], [Estimate(costs[i].samples / stated[i]) for i in used])
    if any(cost.status == Status.STALLED for cost in costs) or (excess and excess.low > TOLERANCE):
        return Verdict.VIOLATED, excess
    if not complete or excess is None or excess.high > TOLERANCE:
        return Verdict.INCONCLUSIVE, excess
    if excess.high < -TOLERANCE:
        return Verdict.SLACK, excess
    return (Verdict.TIGHT if excess.low >= -TOLERANCE else Verdict.HOLDS), excess
