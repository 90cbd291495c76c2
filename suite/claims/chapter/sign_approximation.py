import math
from collections.abc import Callable

import numpy as np

from suite.arrays import Floats
from suite.claims import Axis, Bound, Cell, Check, Claim, Exhibit, Formula, Profile
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import Recurrence

DEGREE = Axis("degree", "degree $k$")
# Each has variance 1: the logarithm of its density up to a constant, and the range that counts up to degree 63.
DENSITIES: dict[str, tuple[Callable[[Floats], Floats], float, float]] = {
    "uniform": (np.zeros_like, -math.sqrt(3), math.sqrt(3)),
    "gaussian": (lambda z: -(z**2) / 2, -16.0, 16.0),
    "laplace": (lambda z: -math.sqrt(2) * np.abs(z), -150.0, 150.0),
}
_NODES = 3000
MARKOV = Formula(r"uniform: $\tan\frac{\pi}{2k+6}$", "markov")


def least_l1_error(density: str, degree: int, theta: float = 0.0) -> float:
    """The least mean of |q(z) - sign(z - theta)| over the polynomials q of this degree, by the midpoint rule."""
    log_density, low, high = DENSITIES[density]
    # The cells are narrowest at theta, which is one of their edges.
    left, right = (np.sinh(np.linspace(0, math.asinh(end - theta), _NODES // 2 + 1)) for end in (low, high))
    edges = theta + np.concatenate([left[:0:-1], right])
    z = (edges[1:] + edges[:-1])[None, :] / 2
    masses = np.exp(log_density(z[0])) * np.diff(edges)
    masses /= masses.sum()
    # Orthonormal for the squared masses, so that the weighted columns are orthogonal.
    A = (Recurrence(z, degree, masses**2)(z)[:, 0] * masses).T
    y = np.sign(z[0] - theta) * masses
    return float(np.abs(y - A @ l1_regression(A, y)).sum())


def error_by_degree(trial: Trial) -> list[Row]:
    degrees = [0, *range(1, trial.cell["max_degree"] + 1, 2)]
    errors = [least_l1_error(trial.cell["density"], k, trial.cell["theta"]) for k in degrees]
    return [
        {"degree": k, "l1_error": error, "fall": error / before, "markov": math.tan(math.pi / (2 * k + 6))}
        for k, error, before in zip(degrees[1:], errors[1:], errors[:-1], strict=True)
    ]


def checks(profile: Profile) -> list[Check]:
    shape = Parameters({"density": "gaussian", "theta": 0.0, "max_degree": profile.pick(31, 63)})
    curve = Cell("", shape, trials=1, n=_NODES, trial=error_by_degree)
    return [
        Bound(
            curve.sweep(density=DENSITIES),
            DEGREE,
            Formula("0.999", lambda: 0.999),
            quantity="fall",
            quantity_label="error ÷ error at the odd degree before",
            by=["density"],
            title=r"Every odd degree helps, at $\theta = 0$",
        ),
        *(
            Exhibit(
                curve.but(theta=theta).sweep(density=DENSITIES),
                DEGREE,
                quantity="l1_error",
                quantity_label="least $L_1$ error",
                by=["density"],
                reference=None if theta else MARKOV,
                title=rf"$\theta = {theta:g}$",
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
        r"For every log-concave distribution on the line, every threshold $\theta$ and every $\epsilon$, some "
        r"polynomial $q$ of degree $\kappa(1/\epsilon)$ has $\mathrm{E}\,|q(z) - \mathrm{sign}(z - \theta)| \leq "
        r"\epsilon$. The chapter does not say what $\kappa$ is. It depends on the tails: the heavier they are, the "
        r"more slowly the error falls."
    ),
    assumptions=["The distribution is log-concave: here uniform, Gaussian or Laplace, with variance 1."],
    departures=[
        "The best polynomial is computed, not sampled: a weighted $L_1$ regression on 3,000 quadrature nodes. "
        "There is no randomness, and so no interval.",
        "No finite sweep shows that the error tends to 0, and on the Laplace distribution it is still above 0.3 at "
        "degree 63. What is judged is that each odd degree takes at least a thousandth off it.",
    ],
    checks=checks,
)
