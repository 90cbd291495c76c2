"""The facts about log-concave marginals on which the proofs rest."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from suite.arrays import Floats, unit
from suite.claims import Axis, Cell, Claim, Profile, Scale
from suite.claims.checks import Bound, Check, D, Exhibit, Formula, Level, Rate
from suite.claims.common import CONSTANT, across
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row
from suite.problems.halfspace import Halfspace
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import Recurrence

MARGINALS = ["gaussian", "ball", "cube", "laplace", "simplex"]
RADII = [1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0]
ANGLES = [0.2, 0.6, 1.2]
WIDTHS = [0.1, 0.5, 1.0]
# The chapter's choice of an eighth of the lower constant of part 3, at its Gaussian value.
C3 = 1 / (8 * math.pi)

# Each column's label, and its value for the Gaussian at small angles and widths of at most 1.
CONSTANTS = {
    "most_disagreement": (r"part 3: $\overline{C}_1$", 1 / math.pi),
    "inverse_least_disagreement": (r"part 3: $1/\underline{C}_1$", math.pi),
    "most_band_mass": (r"part 4: $\overline{C}_2$", math.sqrt(2 / math.pi)),
    "inverse_least_band_mass": (r"part 4: $1/\underline{C}_2$", 1 / math.erf(math.sqrt(0.5))),
    "band_needed": (r"part 5: $C'_3$", 1.2568),  # The c with φ(c) - c Φ(-c) = C3 √(π/2).
}


def clumped(n: int, d: int, rng: np.random.Generator) -> Floats:
    """Isotropic and not log-concave: half of the points are shrunk d times."""
    scales = np.where(rng.random((n, 1)) < 0.5, 1 / d, math.sqrt(2 - 1 / d**2))
    return scales * rng.standard_normal((n, d))


def tails_trial(trial: Trial) -> list[Row]:
    X = _sample(trial)
    radius = np.sqrt(np.mean(X * X, axis=1))
    return [{"r": r, "tail_mass": np.mean(radius >= r), "bound": math.exp(1 - r)} for r in RADII]


def constants_trial(trial: Trial) -> Row:
    """The least constants that work for every plane, angle and width tried."""
    X = _sample(trial)
    disagreements, masses, needed = [], [], []
    for w, side in _planes(X.shape[1], trial.streams("planes")):
        along, across = X @ w, X @ side
        distance = np.abs(along)
        masses += [np.mean(distance <= width) / width for width in WIDTHS]
        for angle in ANGLES:
            differing = distance[along * (along + math.tan(angle) * across) < 0]
            share = len(differing) / len(X)
            disagreements.append(share / angle)
            needed.append(np.quantile(differing, max(0, 1 - C3 * angle / share)) / angle)
    values = [max(disagreements), 1 / min(disagreements), max(masses), 1 / min(masses), max(needed)]
    return dict(zip(CONSTANTS, values, strict=True))


def _sample(trial: Trial) -> Floats:
    return Halfspace(**trial.problem).instance(trial.streams).oracle().draw(trial.n).X


def _planes(d: int, rng: np.random.Generator) -> list[tuple[Floats, Floats]]:
    """A random direction of a product is nearly Gaussian, so axes and diagonals are tried too."""
    first, second = np.eye(d)[:2]
    pairs = [
        (first, second),
        (first + second, first),
        (np.ones(d), first),
        (rng.standard_normal(d), second),
    ]
    return [(unit(w), unit(side - w * (side @ w) / (w @ w))) for w, side in pairs]


def _gaussian(value: float) -> Formula:
    return Formula("the Gaussian's, exactly", lambda: value)


@Claim.of(
    title="Isotropic log-concave marginals behave alike in every dimension",
    source="Balcan and Haghtalab, Theorem 3, parts 2 to 5",
    rate="Constants that do not grow with $d$",
    statement=(
        r"Part 2: $\Pr[\|x\| \geq r\sqrt{d}\,] \leq e^{1-r}$. Part 3: two halfspaces at angle "
        r"$\theta$ disagree on a mass between $\underline{C}_1\theta$ and "
        r"$\overline{C}_1\theta$. Part 4: the band $|w \cdot x| \leq \gamma$ has mass between "
        r"$\underline{C}_2\gamma$ and $\overline{C}_2\gamma$. Part 5: for any $C_3$ there is a "
        r"$C'_3$ such that at most $C_3\theta$ of that disagreement lies outside the band "
        r"$|w \cdot x| \leq C'_3\theta$. None of the constants depends on $d$."
    ),
    assumptions=["The marginal is isotropic and log-concave."],
    departures=[
        r"The lower bound of part 4 cannot hold for every $\gamma$, since a mass is at most 1. "
        r"Here $\gamma$ is 0.1, 0.5 or 1, and $\theta$ is 0.2, 0.6 or 1.2.",
        "The theorem covers every direction. Four are tried: an axis, the diagonal of two axes, "
        "the diagonal of all, and a random one. Each constant is the worst of these sampled "
        "figures, which overstates it by a few percent.",
        "Lower constants are shown as reciprocals, so that growth is always the failure. Part 5 "
        r"takes $C_3 = 1/(8\pi)$, the chapter's choice for the Gaussian.",
    ],
)
def log_concave(profile: Profile) -> list[Check]:
    plane = Parameters({"d": 2, "marginal": "gaussian"})
    base = Cell("", plane, 10, n=2**16, trial=constants_trial)
    cells = base.sweep(marginal=MARGINALS, d=profile.pick([2, 4, 8, 16, 32], [2, 4, 16, 64, 200]))
    tails = base.but(trial=tails_trial, n=2**15).sweep(marginal=MARGINALS, d=[1, 2, 8, 32])
    constants = [
        Rate(
            cells,
            D,
            CONSTANT,
            quantity=column,
            quantity_label=label,
            by=["marginal"],
            reference=_gaussian(value),
        )
        for column, (label, value) in CONSTANTS.items()
    ]
    bands = next(rate for rate in constants if rate.quantity == "most_band_mass")
    lumpy = base.but(marginal=clumped).sweep(d=[2, 4, 8, 16, 32])
    return [
        Bound(
            tails,
            Axis("r", "$r$", Scale.LINEAR),
            Formula(r"$e^{1-r}$", "bound"),
            quantity="tail_mass",
            quantity_label=r"part 2: $\Pr[\|x\| \geq r\sqrt{d}\,]$",
            sense="expectation",
            by=["marginal"],
            worst_of="d",
            note="The largest over $d$ = 1, 2, 8 and 32 is drawn.",
        ),
        *constants,
        replace(bands, by=()).foil(
            "a marginal that is not log-concave", cells=lumpy, label="half of the mass in a clump"
        ),
    ]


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
DECAY = {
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
    cell = trial.cell
    return {"l1_error": least_l1_error(cell["density"], cell["degree"], cell["theta"])}


@Claim.of(
    title="Polynomials approximate the sign on average",
    source="Balcan and Haghtalab, Theorem 4; Kalai, Klivans, Mansour and Servedio (2008)",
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
)
def sign_approximation(profile: Profile) -> list[Check]:
    # Nothing is random. The second trial says so to the intervals, and costs nothing.
    line = Parameters({"density": "", "theta": 0.0, "degree": 1})
    base = Cell("", line, trials=2, n=_NODES, trial=best_polynomial)
    error = Formula("least $L_1$ error", "l1_error")
    shown: dict[str, Any] = {"axis": DEGREE, "quantity": error, "by": ["density"]}
    ladder = base.sweep(degree=[7, 15, 31, 63])
    rates = {
        density: Rate(across(ladder, density=[density]), stated=stated, title=density, **shown)
        for density, stated in DECAY.items()
    }
    degrees = profile.pick([1, 3, 7, 15, 31], [1, 3, 5, 7, 11, 15, 23, 31, 47, 63])
    uniform = base.but(density="uniform").sweep(degree=degrees)
    every = base.sweep(density=DENSITIES, degree=degrees)
    return [
        *rates.values(),
        rates["gaussian"].foil("the rate of bounded support", DECAY["uniform"]),
        rates["laplace"].foil("the rate of Gaussian tails", DECAY["gaussian"]),
        Level(uniform, stated=MARKOV, title="Markov's value", **shown),
        Exhibit(every, title=r"$\theta = 0$", **shown),
        Exhibit(across(every, theta=[1.0]), title=r"$\theta = 1$", **shown),
    ]
