"""Exponents: least-squares slopes on log-log axes, and the verdict on a rate."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from suite.analysis.intervals import Estimate
from suite.arrays import Floats
from suite.results.terms import Scale, Status, Verdict

SCALES: dict[Scale, Callable[[float], float]] = {
    Scale.VALUE: float,
    Scale.INVERSE: lambda value: 1 / value,
    Scale.LOG: math.log,
    Scale.LOG_INVERSE: lambda value: -math.log(value),
    Scale.NOISE: lambda nu: 1 / (1 - 2 * nu),
    Scale.TAIL: lambda value: 2 / math.erfc(abs(value) / math.sqrt(2)),
}


def tolerance(x: Sequence[float]) -> float:
    """How far a slope may stray: by 0.2, and by no more than a factor of 1.5 over the whole sweep.

    >>> tolerance([1, 4]), round(tolerance([1, 100]), 3)
    (0.2, 0.088)
    """
    span = math.log(max(x) / min(x)) if x and min(x) > 0 else 0.0
    return min(0.2, math.log(1.5) / span) if span else 0.2


def logarithms(costs: Sequence[Estimate]) -> Floats:
    """A row for each cost.

    A replicate can be 0 where the cost is not, and then only widens things.
    """
    return np.log([np.fmax(cost.samples, cost.value / 1000) for cost in costs])


def combined(samples: Floats, costs: Sequence[Estimate]) -> Estimate:
    """A figure that sets costs against each other. It is open if any of them is."""
    is_open = any(cost.is_open for cost in costs)
    return Estimate(samples, open_below=is_open, open_above=is_open)


def slope(x: Sequence[float], costs: Sequence[Estimate]) -> Estimate | None:
    """The exponent of the cost in x, or None without two points and positive costs."""
    if len(set(x)) < 2 or min(x) <= 0 or not all(cost.value > 0 for cost in costs):
        return None
    centred = np.log(x) - np.log(x).mean()
    return combined(centred @ logarithms(costs) / (centred @ centred), costs)


def rate_verdict(
    x: Sequence[float], costs: Sequence[Estimate], stated: Sequence[float]
) -> tuple[Verdict, Estimate | None]:
    """The verdict, and the slope of measured cost over stated rate that it rests on. x ascends."""
    used = [i for i, cost in enumerate(costs) if cost.status is Status.REACHED]
    complete, allowed = len(used) == len(x), tolerance(x)
    # A lower bound understates the slope only beyond the reached points, and the first is the
    # sharpest.
    if used and used[-1] + 1 < len(x):
        used.append(used[-1] + 1)
    excess = slope([x[i] for i in used], [costs[i].scaled(1 / stated[i]) for i in used])
    if any(cost.status is Status.STALLED for cost in costs) or (excess and excess.low > allowed):
        return Verdict.VIOLATED, excess
    if not complete or excess is None or excess.high > allowed:
        return Verdict.INCONCLUSIVE, excess
    if excess.high < -allowed:
        return Verdict.SLACK, excess
    # Where nothing is stated to grow, there is no exponent to match.
    grows = not math.isclose(max(stated), min(stated))
    return Verdict.TIGHT if grows and excess.low >= -allowed else Verdict.HOLDS, excess


def bend(x: Sequence[float], costs: Sequence[Estimate], least_degree: int) -> Estimate | None:
    """Where the last cost lies between two forecasts: 0 at a power of x, and 1 at an exponential.

    Both forecasts go through the first cost and the middle one, and rise between them at least as
    x to the `least_degree` does, since on a flat start they could not be told apart. x ascends.
    """
    if len(x) < 3 or not all(cost.value > 0 for cost in costs):
        return None
    places = [0, len(x) // 2, -1]
    (x0, x1, x2), (y0, y1, y2) = (x[i] for i in places), logarithms([costs[i] for i in places])
    rise = np.maximum(y1 - y0, least_degree * math.log(x1 / x0))
    power, exponential = rise * math.log(x2 / x1) / math.log(x1 / x0), rise * (x2 - x1) / (x1 - x0)
    return combined((y2 - y1 - power) / (exponential - power), costs)
