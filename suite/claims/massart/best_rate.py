"""What bounded noise costs a learner with unlimited time."""

import math
from functools import partial

import numpy as np

from suite.arrays import Array, Floats
from suite.claims import Cell, Claim, Profile, problem, runtime
from suite.claims.checks import EPSILON, NU, NU_LINEAR, Bound, Check, D, Exhibit, Formula, N, Rate
from suite.claims.common import D_OVER_EPSILON, SORTING, votes_needed
from suite.claims.own_learner import closed_form, outvoted, pins
from suite.measure.trial import Trial
from suite.problems.base import Row
from suite.problems.targets import Frame

IRREGULAR = ["simplex", "skewed", "heavy-tailed"]
BOUNDED = ["rcn", "massart-quadrant", "massart-hinge", "massart-near", "massart-far"]


def hypothesis_trial(trial: Trial) -> Row:
    """Both sides for one random hypothesis, counted on examples and not computed."""
    halfspace = trial.instance()
    X, y = halfspace.oracle().examples(trial.n)
    truth = halfspace.frame.along(X) > 0
    predicted = _random_hypothesis(X, halfspace.frame, trial.index % 3, trial.streams("hypothesis"))
    count = np.count_nonzero(predicted != truth)
    excess = (np.count_nonzero(predicted != (y > 0)) - np.count_nonzero(truth != (y > 0))) / trial.n
    return {
        "disagreement": count / trial.n,
        "excess_error": excess,
        "least_excess": (1 - 2 * trial.cell["nu"]) * count / trial.n,
        # Hoeffding's inequality for the labels of the differing points.
        "most_excess": excess + math.sqrt(2 * count * math.log(1 / trial.cell.delta)) / trial.n,
    }


def _random_hypothesis(X: Floats, frame: Frame, kind: int, rng: np.random.Generator) -> Array:
    """The target turned, shifted, or reversed inside a disc, which is no halfspace."""
    along, across, size = frame.along(X), frame.across(X), rng.uniform(-1, 1)
    if kind == 0:
        return along + math.tan(size) * across > 0
    if kind == 1:
        return along + size > 0
    centre = rng.standard_normal(2)
    return (along > 0) != ((along - centre[0]) ** 2 + (across - centre[1]) ** 2 < 1)


@Claim.of(
    title="Under bounded noise, excess error and disagreement go together",
    source="Balcan and Haghtalab, Equation 6",
    rate=r"$(1-2\nu)$ disagreement $\leq$ excess error $\leq$ disagreement",
    statement=(
        r"If no label is flipped with probability above $\nu$, every classifier $h$ has "
        r"$(1-2\nu)\,\Pr[h(x) \neq h^*(x)] \leq \mathrm{err}(h) - \mathrm{err}(h^*) "
        r"\leq \Pr[h(x) \neq h^*(x)]$. Random classification noise makes the left side an "
        "equality. The right side holds under any noise."
    ),
    assumptions=[
        "The classifier is arbitrary. Each trial draws one: the target turned, shifted, or "
        "reversed inside a disc.",
        "The left side needs bounded noise. Against an adversary with the same budget it is "
        "expected to be violated.",
    ],
    departures=[
        "Both sides are counted on $n$ labelled examples. Where $k$ of them are in "
        "disagreement, the left side gets Hoeffding's allowance of "
        r"$\sqrt{2k\,\ln(1/\delta)}/n$, and has to hold with probability $1-\delta$.",
        "The right side is the triangle inequality, so it cannot fail, and is shown without a "
        "verdict.",
    ],
)
def excess_disagreement(profile: Profile) -> list[Check]:
    base = Cell("", problem(d=3), profile.pick(120, 240), n=2**13, trial=hypothesis_trial)
    rates = [0.1, 0.25, 0.4]
    bounded = base.sweep(noise=BOUNDED, nu=rates)
    bounded += base.but(noise="massart-quadrant").sweep(marginal=IRREGULAR, nu=rates)
    unbounded = base.sweep(noise=["adversarial-wedge"], nu=rates)

    def left_side(cells: list[Cell], expected: str, title: str) -> Bound:
        return Bound(
            cells,
            NU_LINEAR,
            Formula("excess error + allowance", "most_excess"),
            quantity=Formula(r"$(1-2\nu)$ × disagreement", "least_excess"),
            sense="probability",
            by=["noise", "marginal"],
            expected=expected,
            title=title,
            view="trials_against_bound",
        )

    return [
        left_side(bounded, "holds", "The left side"),
        Exhibit(
            bounded + unbounded,
            NU_LINEAR,
            Formula("disagreement", "disagreement"),
            quantity="excess_error",
            by=["noise", "marginal"],
            title="The right side",
            view="trials_against_bound",
        ),
        left_side(unbounded, "violated", "The left side, against an adversary"),
    ]


STATED = Formula(
    r"$\frac{d + \ln(1/\delta)}{(1-2\nu)\,\epsilon}$",
    lambda d, nu, epsilon, delta: (d - math.log(delta)) / ((1 - 2 * nu) * epsilon),
)
# Chernoff's exponent for one majority vote is 1 - √(1 - h²), with h = 1 - 2ν. That gives STATED
# times a factor between 1 and 2, and so the same O(·).
CHERNOFF = Formula(
    r"$\frac{(d + \ln(1/\delta))\,(1 + 2\sqrt{\nu(1-\nu)})}{(1-2\nu)\,\epsilon}$",
    lambda d, nu, epsilon, delta: (
        (d - math.log(delta)) * (1 + 2 * math.sqrt(nu * (1 - nu))) / ((1 - 2 * nu) * epsilon)
    ),
)
LAW = Formula(
    "normal approximation",
    lambda d, nu, epsilon, delta: votes_needed(d - 1, delta) / (4 * (1 - 2 * nu) * epsilon),
)


def mean_excess(d: int, nu: float, rest: float, n: int) -> float:
    seen = n * rest / (d - 1)
    return (1 - 2 * nu) * rest * outvoted((1 - nu) * seen, nu * seen)


@Claim.of(
    title="Bounded noise costs only a factor of 1/(1 − 2ν)",
    source="Balcan and Haghtalab, Section 5.1",
    rate=STATED.label,
    statement=(
        r"If no label is flipped with probability above $\nu < 1/2$, then with probability "
        r"$1-\delta$ the halfspace with the fewest errors on "
        r"$m = O\left(\frac{d + \ln(1/\delta)}{(1-2\nu)\,\epsilon}\right)$ examples has error at "
        r"most $\mathrm{opt} + \epsilon$. The bound is met on $d$ shattered points, of which all "
        r"but one share a mass of only $4\epsilon/(1-2\nu)$."
    ),
    assumptions=[
        r"The noise is bounded; here every label is flipped with probability $\nu$.",
        "The minimisation is exact: a majority vote at each shattered point, or an angular "
        "sweep in the plane.",
    ],
    departures=[
        "For general classes the bound has one more logarithm, which the chapter drops. The "
        "rate is judged as the chapter writes it.",
        r"The chapter's $O(\cdot)$ hides a constant that drifts with $\nu$: light noise is cheaper "
        r"than $1/(1-2\nu)$ says, and a slope reads that as faster growth. Over $\nu$ the rate is "
        r"therefore judged with the factor $1 + 2\sqrt{\nu(1-\nu)}$ that Chernoff's bound gives "
        "a majority vote. It lies between 1 and 2, so the order is the chapter's.",
        r"The shattered instance is rebuilt for each $\epsilon$ and $\nu$. Its excess error "
        r"moves in steps of $4\epsilon/(d-1)$, so $d - 1$ is kept a multiple of 4. Coarse steps "
        r"blur the draws, so $\epsilon$ and $\nu$ are swept at $d = 29$, where $\epsilon$ is "
        "seven steps.",
    ],
    timed_n=lambda d, nu, epsilon: d / (2 * (1 - 2 * nu) * epsilon),
)
def massart_erm(profile: Profile) -> list[Check]:
    def shattered(d: int = 29, nu: float = 0.375, epsilon: float = 0.005) -> Cell:
        noisy = problem(d, "shattered", "rcn", nu, rest=round(4 * epsilon / (1 - 2 * nu), 12))
        # A larger d averages over more votes, so its loss scatters less.
        trials = profile.pick(7500, 20_000) // d
        return Cell("erm", noisy, trials, epsilon, label="erm, shattered points")

    epsilons = profile.pick([0.04, 0.02, 0.005, 0.0025], [0.04, 0.02, 0.005, 0.0025, 0.0004])
    dimensions = profile.pick([5, 13, 29, 65], [5, 9, 17, 33, 65])
    hard = partial(Rate, reference=LAW, title="Shattered points")
    in_nu = hard([shattered(nu=nu) for nu in (0.25, 0.375, 0.46, 0.485)], NU, CHERNOFF)
    gaussian = problem(2, noise="rcn", nu=0.3)
    plane = Cell("erm", gaussian, profile.pick(600, 1200), 0.005, label="erm, Gaussian plane")
    title, trials = "Gaussian, in the plane", profile.pick(800, 1600)
    sized = [plane.but(epsilon=one, n=round(4 / one), trials=trials) for one in epsilons]
    over_nu = plane.but(trials=profile.pick(700, 1400)).sweep(nu=[0.1, 0.25, 0.375, 0.45, 0.48])
    timed = partial(runtime, stated=SORTING, n=lambda nu, epsilon: 800 / ((1 - 2 * nu) * epsilon))
    return [
        hard([shattered(d, epsilon=0.025) for d in dimensions], D, STATED),
        hard([shattered(epsilon=epsilon) for epsilon in epsilons], EPSILON, STATED),
        in_nu,
        in_nu.foil("no price for the noise", D_OVER_EPSILON),
        Rate(sized, EPSILON, STATED, achieved=True, statistic="quantile", title=title),
        Rate(over_nu, NU, CHERNOFF, title=title),
        timed(plane.sweep(epsilon=[0.04, 0.02, 0.01, 0.005]), EPSILON),
        timed(plane.but(epsilon=0.02).sweep(nu=[0.1, 0.25, 0.375, 0.45]), NU),
        closed_form(shattered().sweep(n=[5000, 10_000]), N, Formula("that of a vote", mean_excess)),
        *pins(plane.but(trials=1000).sweep(n=[300, 1200]), N, loss=[0.00594, 0.0015]),
    ]
