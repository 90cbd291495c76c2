import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from suite.arrays import Floats
from suite.claims import Axis, Cell, Check, Claim, Exhibit, Formula, Level, Profile, Rate
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import Recurrence

DEGREE = Axis("degree", "degree $k$")
# Each has variance 1: the logarithm of its density up to a constant, and the range that counts up
# to degree 63.
DENSITIES: dict[str, tuple[Callable[[Floats], Floats], float, float]] = {
    "uniform": (np.zeros_like, -math.sqrt(3), math.sqrt(3)),
    "gaussian": (lambda z: -(z**2) / 2, -16.0, 16.0),
    "laplace": (lambda z: -math.sqrt(2) * np.abs(z), -150.0, 150.0),
}
_NODES = 3000
MARKOV = Formula(r"$\tan\frac{\pi}{2k+6}$", lambda degree: math.tan(math.pi / (2 * degree + 6)))
# Each of these falls to 0, so an error with a floor would violate it.
RATES = {
    "uniform": Formula("$1/k$", lambda degree: 1 / degree),
    "gaussian": Formula(r"$1/\sqrt{k}$", lambda degree: degree**-0.5),
    "laplace": Formula(r"$1/\ln k$", lambda degree: 1 / math.log(degree)),
}


@cache
def least_l1_error(density: str, degree: int, theta: float = 0.0) -> float:
    """The least mean of |q(z) - sign(z - theta)| at this degree, by the midpoint rule."""
    log_density, low, high = DENSITIES[density]
    # The cells are narrowest at theta, which is one of their edges.
    left, right = (
        np.sinh(np.linspace(0, math.asinh(end - theta), _NODES // 2 + 1)) for end in (low, high)
    )
    edges = theta + np.concatenate([left[:0:-1], right])
    z = (edges[1:] + edges[:-1])[None, :] / 2
    masses = np.exp(log_density(z[0])) * np.diff(edges)
    masses /= masses.sum()
    # Orthonormal for the squared masses, so that the weighted columns are orthogonal.
    A = (Recurrence(z, degree, masses**2)(z)[:, 0] * masses).T
    y = np.sign(z[0] - theta) * masses
    return float(np.abs(y - A @ l1_regression(A, y)).sum())


def best_polynomial(trial: Trial) -> Row:
    return {
        "l1_error": least_l1_error(trial.cell["density"], trial.cell["degree"], trial.cell["theta"])
    }


def checks(profile: Profile) -> list[Check]:
    # Nothing is random. The second trial says so to the intervals, and costs nothing.
    base = Cell(
        "",
        Parameters({"density": "", "theta": 0.0, "degree": 1}),
        trials=2,
        n=_NODES,
        trial=best_polynomial,
    )
    shown: dict[str, Any] = {
        "quantity": "l1_error",
        "quantity_label": "least $L_1$ error",
        "by": ["density"],
    }
    rates = {
        density: Rate(
            base.but(density=density).sweep(degree=[7, 15, 31, 63]),
            DEGREE,
            stated,
            title=density,
            **shown,
        )
        for density, stated in RATES.items()
    }
    degrees = profile.pick([1, 3, 7, 15, 31], [1, 3, 5, 7, 11, 15, 23, 31, 47, 63])
    return [
        *rates.values(),
        rates["gaussian"].foil("the rate of bounded support", RATES["uniform"]),
        rates["laplace"].foil("the rate of Gaussian tails", RATES["gaussian"]),
        Level(
            base.but(density="uniform").sweep(degree=degrees),
            DEGREE,
            MARKOV,
            title="Markov's value",
            **shown,
        ),
        *(
            Exhibit(
                base.but(theta=theta).sweep(density=DENSITIES, degree=degrees),
                DEGREE,
                title=rf"$\theta = {theta:g}$",
                **shown,
            )
            for theta in (0.0, 1.0)
        ),
    ]


CLAIM = Claim(
    name="sign-approximation",
    order=5,
    title="Polynomials approximate the sign on average",
    source="Theorem 4; Kalai, Klivans, Mansour and Servedio (2008)",
    rate=r"$L_1$ error $\epsilon$ at some degree $\kappa(1/\epsilon)$",
    statement=(
        r"For every log-concave distribution on the line, every threshold $\theta$ and every "
        r"$\epsilon$, some polynomial $q$ of degree $\kappa(1/\epsilon)$ has "
        r"$\mathrm{E}\,|q(z) - \mathrm{sign}(z - \theta)| \leq \epsilon$. The chapter does not "
        r"say what $\kappa$ is. It depends on the tails: the heavier they are, the more slowly "
        "the error falls."
    ),
    assumptions=[
        "The distribution is log-concave: here uniform, Gaussian or Laplace, with variance 1."
    ],
    departures=[
        "The best polynomial is computed, not sampled: a weighted $L_1$ regression on 3,000 "
        "quadrature nodes. There is no randomness, and so no interval.",
        "The chapter gives no rate, so those judged come from approximation theory, at "
        r"$\theta = 0$: $1/k$ on an interval, $1/\sqrt{k}$ under Gaussian tails, and $1/\ln k$ "
        "under exponential ones. A finite sweep can only show that the error keeps pace with a "
        "curve that tends to 0.",
    ],
    checks=checks,
)
