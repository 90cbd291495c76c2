"""The axes, formulas, checks and sentences that claims of several topics share."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from scipy.special import bdtri, ndtri

from suite.claims import Axis, Bound, Cell, Formula, Scale

MARGINAL = Axis("marginal", "marginal", Scale.CATEGORY)
NOISE = Axis("noise", "noise", Scale.CATEGORY)
NAMED_NOISE = Axis("label", "noise", Scale.CATEGORY)
VARIABLES = Axis("d", "variables $n$")
LOG_DELTA = Axis("delta", r"$\ln(1/\delta)$", Scale.LOG_INVERSE)

CONSTANT = Formula("1", lambda: 1.0)
FLAT = Formula("constant", lambda: 1.0)
TARGET = Formula(r"$\epsilon$", lambda epsilon: epsilon)
HIGH_ERROR = Formula("90% quantile of the error", "error")
NU_PLUS_EPSILON = Formula(r"$\nu + \epsilon$", lambda nu, epsilon: nu + epsilon)
ONE_OVER_EPSILON = Formula(r"$1/\epsilon$", lambda epsilon: 1 / epsilon)
D_OVER_EPSILON = Formula(r"$d/\epsilon$", lambda d, epsilon: d / epsilon)
LOCALIZATION_DRAWS = Formula(
    r"$d^2\,\ln(1/\epsilon)/\epsilon$", lambda d, epsilon: d**2 * math.log(1 / epsilon) / epsilon
)
# On a Gaussian under quadrant noise, or none. Each coordinate of the mean has variance about 1/n.
MEANS_ANGLE = Formula(
    r"the angle of the mean of $y\,x$, over $\pi$",
    lambda d, n, nu: math.atan2(math.sqrt(nu**2 + math.pi * (d - 1) / (2 * n)), 1 - nu) / math.pi,
)

# Running times: of one pass, of the angular sweep, and of a regression on quadratics.
LINEAR_IN_D = Formula("$d$", lambda d: d)
LINEAR_IN_VARIABLES = Formula("$n$", lambda d: d)
LINEAR_IN_N = Formula("$n$", lambda n: n)
SORTING = Formula(r"$m\,\ln m$", lambda n: n * math.log(n))
MONOMIALS_SQUARED = Formula("monomials$^2$", lambda d: math.comb(d + 2, 2) ** 2)

LOG_CONCAVE = "The marginal is isotropic and log-concave; here it is Gaussian."
NO_LOGARITHMS = "The bound has logarithms too. The rate is judged without them, which is stricter."


def across(cells: Iterable[Cell], **values: Sequence[Any]) -> list[Cell]:
    """The same sweep of each of these cells."""
    return [swept for cell in cells for swept in cell.sweep(**values)]


def within_epsilon(
    cells: Sequence[Cell], axis: Axis, quantity: str | Formula, **more: Any
) -> Bound:
    """The PAC promise: the quantity is at most ε with probability 1 - δ."""
    return Bound(
        cells, axis, TARGET, quantity=quantity, statistic="quantile", sense="probability", **more
    )


def rarely_misses(cells: Sequence[Cell], axis: Axis, **more: Any) -> Bound:
    """The same promise, for the error, as the share of trials that miss ε."""
    allowed = Formula(r"$\delta$", lambda delta: delta)
    missed = Formula(
        r"share of trials with error above $\epsilon$", "error > epsilon", name="missed"
    )
    return Bound(cells, axis, allowed, quantity=missed, sense="expectation", **more)


def votes_needed(points: int, delta: float) -> float:
    """The examples, times (1 - 2ν)², after which ERM gets at most a quarter of the points wrong.

    The points are shattered. This is the normal approximation to the majority vote at each.
    """
    wrong = bdtri(points // 4, points, 1 - delta)
    return float(points * ndtri(wrong) ** 2)
