"""What the best possible learner pays on a Gaussian, with no noise or with random noise.

The draws follow Opper and Haussler (1991), whose formula is exact as d grows. At finite d they are
an estimate, good to about 5%. The labels are Fano's bound, which holds at every d.
"""

import math
from functools import cache

import numpy as np
from scipy import special

from suite.results.cell import Cell

# The factor from the mean error to its quantile was fitted at this delta.
_FITTED_DELTA = 0.1
LABELS = {"draws": "best possible (estimate)", "labels": "Fano's bound"}


def best_possible(cell: Cell, quantity: str) -> float | None:
    """The least draws or labels in which any learner reaches the cell's target, if known."""
    given = cell.problem.parameters
    plain = {name for name, value in given.items() if value} <= {"d", "marginal", "noise", "nu"}
    known = plain and given.get("marginal") == "gaussian" and given.get("noise") in ("none", "rcn")
    if not known or cell.trial or cell.loss not in (None, "excess_error", "disagreement"):
        return None
    if not cell.searches or cell.epsilon is None or quantity not in LABELS or given["d"] < 2:
        return None
    d, nu = given["d"], given["nu"]
    disagreement = cell.epsilon / (1 if cell.loss == "disagreement" else 1 - 2 * nu)
    if disagreement >= 0.5:
        return None
    return (least_draws if quantity == "draws" else least_labels)(d, nu, disagreement, cell.delta)


def least_draws(d: int, nu: float, disagreement: float, delta: float) -> float | None:
    """Exact in the noiseless plane. Elsewhere it is known for delta = 0.1 alone.

    >>> round(least_draws(10, 0.2, 0.01 / 0.6, 0.1), -1)
    1490.0
    """
    if d == 2 and not nu:
        return math.log(1 / delta) / (2 * disagreement)
    if not math.isclose(delta, _FITTED_DELTA):
        return None
    return (1 + 1.7 / math.sqrt(d)) * error_constant(nu) * (d - 1) / disagreement


@cache
def error_constant(nu: float) -> float:
    """The c for which the best learner's mean disagreement tends to c (d - 1)/n."""
    u, step = np.linspace(-12, 12, 4801, retstep=True)
    contrast = 1 - 2 * nu
    variance = (nu + contrast * special.ndtr(u)) * (nu + contrast * special.ndtr(-u))
    information = contrast**2 * np.exp(-u * u) / (2 * math.pi) / variance
    return math.sqrt(2 / math.pi) / float(information.sum() * step)


def least_labels(d: int, nu: float, disagreement: float, delta: float) -> float | None:
    """A label carries at most ln 2 - H(nu) nats, and the target must be placed in a small cap."""
    sine, half = math.sin(math.pi * disagreement), (d - 1) / 2
    # The cap's mass, as a logarithm: in many dimensions it is too small for a float.
    series = special.hyp2f1(half, 0.5, half + 1, sine**2)
    log_mass = 2 * half * math.log(sine) + math.log(series / (2 * half)) - special.betaln(half, 0.5)
    needed = -(1 - delta) * log_mass - _entropy(delta)
    return needed / (math.log(2) - _entropy(nu)) if needed > 0 else None


def _entropy(p: float) -> float:
    return float(special.entr(p) + special.entr(1 - p))
