"""Noise that nears a coin toss at the boundary."""

from collections.abc import Callable, Sequence
from typing import Any

from suite.claims import Axis, Cell, Claim, Profile, Scale, problem, runtime
from suite.claims.checks import EPSILON, Bound, Check, Exhibit, Formula, Limit, Rate
from suite.claims.common import NO_LOGARITHMS, ONE_OVER_EPSILON, SORTING, TARGET
from suite.claims.own_learner import pins

ASSUMPTIONS = [
    "The marginal is the Gaussian in the plane, where the fewest errors can be found exactly.",
    r"At distance $t$ from the boundary a label is flipped with probability "
    r"$1/2 - A\,\min(1, t)^\kappa$, so $a = 1/(1+\kappa)$. $A$ is $1/4$ in two opposite quadrants "
    r"and $1/2$ in the others.",
]


def passive_rate(epsilon: float, kappa: float) -> float:
    return epsilon ** (1 / (1 + kappa) - 2)


def passive_size(epsilon: float, kappa: float) -> float:
    """About what ERM needs. It only spaces the points: each lies where it is measured."""
    return 600 * passive_rate(epsilon / 0.0032, kappa)


def at_fixed_sizes(
    learner: str, kappa: float, epsilons: Sequence[float], size: Callable[..., float], trials: int
) -> list[Cell]:
    """A cell for each epsilon, whose n is size(epsilon, kappa)."""
    noisy = problem(2, noise="tsybakov", kappa=kappa)
    return [Cell(learner, noisy, trials, one, n=round(size(one, kappa))) for one in epsilons]


ACHIEVED = r"The draws of each point are fixed, and its $\epsilon$ is the mean excess error."
KAPPAS = (0.5, 1.0, 2.0)
PASSIVE = Formula(r"$\epsilon^{-(2-a)}$", passive_rate)


@Claim.of(
    title="Noise that nears a coin toss costs a power of 1/ε between 1 and 2",
    source="Mammen and Tsybakov (1999); Massart and Nédélec (2006)",
    rate=PASSIVE.label,
    statement=(
        r"Let the probability of a flip come within $t$ of $1/2$ only on a mass of "
        r"$O(t^{a/(1-a)})$. Then the halfspace with the fewest errors on about "
        r"$d/\epsilon^{2-a}$ examples has expected excess error at most $\epsilon$. That lies "
        r"between bounded noise, $a = 1$, and the agnostic case, $a = 0$. For $\kappa = 1/2$, 1 "
        "and 2 the exponents are 1.33, 1.50 and 1.67."
    ),
    assumptions=ASSUMPTIONS,
    departures=[
        "The bound has a logarithm too. The rate is judged without it, which is stricter.",
        r"The sample size is fixed and the error is measured, where most claims search for the "
        "sample size. In the plane the error varies so much from trial to trial that a search "
        "would cost several times as much.",
        r"At $\kappa = 2$ these samples leave errors beyond distance 1, where the noise is "
        "bounded. That lowers the exponent a little.",
        r"The dependence on $d$ is not measured, since exact minimisation is slow above the plane.",
        "With one $A$ everywhere the noise would be symmetric about the target, and Averaging "
        "would not stall.",
    ],
    timed_n=20_000,
)
def tsybakov_erm(profile: Profile) -> list[Check]:
    epsilons = [0.0032, 0.0016, 0.0008, 0.0004, *profile.pick([], [0.0002])]

    def sweep(learner: str, kappa: float, trials: int) -> list[Cell]:
        return at_fixed_sizes(learner, kappa, epsilons, passive_size, trials)

    shared: dict[str, Any] = {"achieved": True, "by": ["kappa"], "note": ACHIEVED}
    rates = [
        Rate(sweep("erm", kappa, profile.pick(800, 1000)), EPSILON, PASSIVE, **shared)
        for kappa in KAPPAS
    ]
    ours = [cell for kappa in KAPPAS for cell in sweep("robust", kappa, profile.pick(80, 200))]
    search = Cell("erm", problem(2, noise="tsybakov", kappa=1.0), 40, 0.002, max_n=2**16)
    kappa_axis = Axis("kappa", r"$\kappa$", Scale.LINEAR)
    reached = Limit([search], kappa_axis, title="A search for the sample")
    return [
        *rates,
        *(rate.foil("the rate under bounded noise", ONE_OVER_EPSILON) for rate in rates[1:]),
        Exhibit(ours, EPSILON, PASSIVE, title="Our own learner, which has no theorem", **shared),
        reached,
        reached.foil("Averaging", learner="averaging"),
        *pins(rates[0].cells[:4], EPSILON, loss=[0.00321, 0.00173, 0.000827, 0.000421]),
    ]


def active_rate(epsilon: float, kappa: float) -> float:
    return epsilon ** (2 / (1 + kappa) - 2)


def last_round(epsilon: float, kappa: float) -> float:
    """About the labels that it needs. It only spaces the points: each lies where it is measured."""
    return 3.5 * active_rate(epsilon, kappa) / kappa


ACTIVE = Formula(r"$\epsilon^{-(2-2a)}$", active_rate)


@Claim.of(
    title="Under Tsybakov noise, labelling near the boundary saves a power of 1/ε",
    source="Balcan, Broder and Zhang (2007); the rate is also that of Wang and Singh (2016)",
    rate=f"Labels {ACTIVE.label}",
    statement=(
        "Minimise the errors in a band around the boundary, among the halfspaces near the last "
        "one. Then halve the band, and repeat with more labels, since they are noisier there. "
        r"Excess error $\epsilon$ takes about $d/\epsilon^{2-2a}$ labels, where a passive learner "
        r"needs $d/\epsilon^{2-a}$. For $\kappa = 1/2$ and 1 the exponents are 0.67 and 1, "
        "against 1.33 and 1.50."
    ),
    assumptions=[*ASSUMPTIONS, r"The learner is told $\kappa$ and $\epsilon$."],
    departures=[
        NO_LOGARITHMS,
        r"The labels are fixed for each $\epsilon$ that the learner aims at, and are set against "
        "the excess error that it then achieves.",
        r"This is not Wang and Singh's learner, whose point is that it adapts to an unknown "
        r"$\kappa$. Its bands and sample sizes are ours.",
    ],
)
def tsybakov_active(profile: Profile) -> list[Check]:
    def sweep(kappa: float, epsilons: list[float], trials: int) -> list[Cell]:
        return at_fixed_sizes("tsybakov-active", kappa, epsilons, last_round, trials)

    epsilons = [0.004, 0.002, 0.001, 0.0005]
    gentle = [0.002, 0.0007, 0.00025, 0.00009, *profile.pick([], [1e-5])]
    steep = [*epsilons, *profile.pick([], [1e-4])]
    labels = Rate(
        [*sweep(0.5, gentle, profile.pick(450, 600)), *sweep(1.0, steep, profile.pick(400, 600))],
        EPSILON,
        ACTIVE,
        achieved=True,
        quantity="labels",
        statistic="quantile",
        by=["kappa"],
        note=r"The labels of each point are fixed, and 90% of its trials achieve its $\epsilon$.",
    )
    passive = [
        cell
        for kappa in profile.pick([0.5], [0.5, 1.0])
        for cell in at_fixed_sizes("erm", kappa, epsilons, passive_size, profile.pick(300, 1000))
    ]
    many = sweep(0.5, gentle[:2], 1500)
    # A rare long turn in a narrow band leaves the quantile as it is, and ruins the mean.
    own: dict[str, Any] = {"own_learner": True, "title": "No round goes far astray"}
    return [
        labels,
        labels.foil("ERM on a plain sample", cells=passive),
        runtime(sweep(1.0, epsilons, 1), EPSILON, SORTING, n=lambda epsilon: 250 / epsilon),
        Bound(many, EPSILON, TARGET, quantity="excess_error", sense="expectation", **own),
        *pins(many, EPSILON, "median", loss=[0.000356, 0.000118], labels=[1730, 3520]),
    ]
