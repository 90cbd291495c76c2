"""Bounded noise defeats a convex loss on the whole sample."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from suite.arrays import Floats
from suite.claims import NU_LINEAR, Cell, Check, Claim, Formula, Limit, N, Profile, problem
from suite.claims.common import MEANS_ANGLE, across
from suite.claims.exhibits import defeats, narrowing
from suite.claims.own_learner import closed_form
from suite.problems.noises.sector import default_angle

AVERAGING_STALL = Formula(
    r"$\frac{1-2\nu}{\pi}\,\arctan\frac{\nu}{1-\nu}$",
    lambda nu: (1 - 2 * nu) * math.atan(nu / (1 - nu)) / math.pi,
)


def stalls_at(loss: Formula, cells: list[Cell], by: Sequence[str] = ()) -> list[Check]:
    """The searches fail, and end at this loss."""
    stalls = Limit(cells, NU_LINEAR, by=by, reference=loss, expected="violated")
    # At the cap, sampling error is about 1%.
    where = closed_form(cells, NU_LINEAR, loss, by=by, tolerance=0.05, title="Where it stalls")
    return [stalls, where]


@Claim.of(
    title="Bounded noise defeats Averaging",
    source="Balcan and Haghtalab, Figure 6a; Awasthi, Balcan, Haghtalab and Urner (2015)",
    rate=r"Never reaches $\epsilon = 0.01$",
    statement=(
        r"Flip labels with probability $\nu$ in two opposite quadrants and nowhere else. There "
        r"is then less noise than under random classification noise, yet the mean of $y\,x$ "
        r"converges to a direction at angle $\arctan(\nu/(1-\nu))$ from the target. The excess "
        r"error stays at $(1-2\nu)/\pi$ times that angle, however many examples there are."
    ),
    assumptions=[
        "The marginal is spherically symmetric.",
        "This is a counterexample: it drops the assumption that the noise is the same "
        "everywhere, so the check that Averaging reaches its target is expected to be violated.",
    ],
    timed_n=20_000,
)
def averaging_massart(profile: Profile) -> list[Check]:
    noisy = problem(d=10, noise="massart-quadrant", nu=0.2)
    base = Cell("averaging", noisy, profile.pick(40, 100), 0.01, max_n=profile.pick(2**17, 2**18))
    sizes = base.but(d=40, trials=400).sweep(n=[400, 1600])
    on_the_way = closed_form(sizes, N, MEANS_ANGLE, "disagreement", tolerance=0.03)
    return [*stalls_at(AVERAGING_STALL, base.sweep(nu=[0.1, 0.2, 0.3, 0.42])), on_the_way]


LOSSES = {
    "hinge": lambda margin: np.maximum(0, 1 - margin),
    "logistic": lambda margin: np.logaddexp(0, -margin),
}
INSTANCES = {"massart-quadrant": "gaussian", "massart-hinge": "ball"}
_LEVELS = (np.arange(64) + 0.5) / 64


@cache
def limiting_tilt(loss: str, noise: str, nu: float) -> float:
    """The angle from the target to the minimiser of the expected loss, by polar quadrature."""
    from scipy.optimize import minimize

    gaussian = INSTANCES[noise] == "gaussian"
    radii = np.sqrt(-2 * np.log(_LEVELS)) if gaussian else 2 * np.sqrt(_LEVELS)
    edge = 0.0 if noise == "massart-quadrant" else default_angle(nu) / 2

    def sector(w: Floats, start: float, end: float, flips: float) -> float:
        polar = start + (end - start) * _LEVELS
        margin = np.outer(radii, w[0] * np.cos(polar) + w[1] * np.sin(polar))
        losses = (1 - flips) * LOSSES[loss](margin) + flips * LOSSES[loss](-margin)
        return (end - start) * np.mean(losses)

    def expected(w: Floats) -> float:
        return sector(w, -math.pi / 2, edge, nu) + sector(w, edge, math.pi / 2, 0.0)

    w = minimize(expected, [2.0, 0.5], method="Nelder-Mead", options={"xatol": 1e-3}).x
    return round(math.atan2(w[1], w[0]), 4)


def stall(loss: str) -> Formula:
    # The minimiser turns into the noisy sector, where a disagreement costs 1 - 2 nu.
    return Formula(
        "the minimiser of the expected loss",
        lambda noise, nu: (1 - 2 * nu) * limiting_tilt(loss, noise, nu) / math.pi,
    )


@Claim.of(
    title="Bounded noise defeats plain hinge and logistic loss",
    source="Balcan and Haghtalab, Section 5.2; Awasthi, Balcan, Haghtalab and Urner (2015)",
    rate=r"Never reaches $\epsilon = 0.005$",
    statement=(
        "A convex loss charges a flipped label in proportion to its distance from the boundary. "
        r"If labels are flipped with probability $\nu$ on one side of the target and not on the "
        "other, the minimiser of the expected loss turns to shorten those distances. The excess "
        r"error stays at $(1-2\nu)/\pi$ times the angle it turns by, however many examples there "
        "are."
    ),
    assumptions=[
        "Two instances: quadrant noise on the Gaussian, and the source's own, with two clean "
        "sectors on the disc.",
        "This is a counterexample: the loss is minimised once, over the whole sample, and not "
        "in a band. The checks that it reaches its target are expected to be violated.",
    ],
    departures=[
        r"The source minimises the hinge loss at a fixed scale $\tau$ over unit vectors. Here "
        "the norm is free, as in a support vector machine with no penalty, which lets the loss "
        "choose its own scale.",
        "The source does not treat the logistic loss. The angles at which both stall are found "
        "here by quadrature.",
    ],
    timed_n=20_000,
)
def hinge_massart(profile: Profile) -> list[Check]:
    limits: list[Check] = []
    for loss in LOSSES:
        base = Cell(loss, problem(d=2), profile.pick(20, 40), 0.005, min_n=2**7, max_n=2**16)
        instances = [base.but(noise=noise, marginal=on) for noise, on in INSTANCES.items()]
        limits += stalls_at(stall(loss), across(instances, nu=[0.1, 0.2, 0.3, 0.4]), by=["noise"])
    patterns = dict.fromkeys(["rcn", "massart-near", "massart-far"], "gaussian") | INSTANCES
    return [
        *limits,
        defeats(
            ["averaging", "logistic", "hinge", "localization"],
            [problem(2, marginal, noise, 0.3) for noise, marginal in patterns.items()],
            epsilon=1e-3,
            note="Noise that is symmetric about the target fools no one. Taking some of it away "
            "does.",
        ),
        narrowing(
            "localization",
            problem(2, noise="massart-quadrant", nu=0.2),
            rounds=5,
            note="The same hinge loss, minimised in a band, is not fooled: bounded noise cannot "
            "crowd into the band.",
        ),
    ]
