"""Averaging against an adversary, alone and behind a filter."""

import math
from dataclasses import replace
from functools import partial

from scipy.special import chdtri, lambertw, ndtri

from suite.claims import Cell, Claim, Profile, problem, runtime
from suite.claims.adversarial import BY_DISAGREEMENT, LOG_OPT, RATIO
from suite.claims.checks import EPSILON, NU_LINEAR, Check, D, Exhibit, Formula, Level, Rate
from suite.claims.common import CONSTANT, MARGINAL, ONE_OVER_EPSILON, across, within_epsilon
from suite.claims.exhibits import defeats
from suite.claims.found import against_found
from suite.claims.own_learner import pins
from suite.measure.batch import fit, score
from suite.measure.trial import Trial
from suite.problems.base import Row
from suite.problems.streams import Streams

DRAWS = Formula(
    r"$d^2\,\ln(d/\delta)/\epsilon^2$",
    lambda d, epsilon, delta: d**2 * math.log(d / delta) / epsilon**2,
)
OWN_GROWTH = Formula(r"$\chi^2_{d-1}(1-\delta)$", lambda d, delta: chdtri(d - 1, delta))
ROOT_LOG = Formula(r"$\sqrt{\ln(1/\mathrm{opt})}$", lambda nu: math.sqrt(-math.log(nu)))
STALL = Formula(
    "the limit for large $n$",
    lambda nu: math.atan(math.exp(-(ndtri(nu) ** 2) / 2) / (1 - 2 * nu)) / (math.pi * nu),
)
# Averaging asks for no band, so the adversary that follows the band is the first of these.
ADVERSARIES = ["adversarial-tail", "adversarial-wedge"]
C = 4


def largest_opt(epsilon: float) -> float:
    """Solves epsilon = C opt √ln(1/opt), to four digits."""
    return float(f"{math.exp(lambertw(-2 * (epsilon / C) ** 2, -1).real / 2):.4g}")


@Claim.of(
    title="Averaging tolerates adversarial labels, up to a logarithm",
    source="Balcan and Haghtalab, Theorem 7",
    rate=f"{DRAWS.label}, down to "
    rf"$\epsilon \approx \mathrm{{opt}}\,\sqrt{{\ln(1/\mathrm{{opt}})}}$",
    statement=(
        r"Let an adversary flip a share $\mathrm{opt}$ of the labels. For any "
        r"$\epsilon > c\,\mathrm{opt}\,\sqrt{\ln(1/\mathrm{opt})}$, Averaging has error at most "
        r"$\mathrm{opt} + \epsilon$ with probability $1-\delta$ after "
        r"$O(d^2\,\ln(d/\delta)/\epsilon^2)$ examples. The logarithm is real: flipping the "
        r"labels that lie beyond $t = \Phi^{-1}(1-\mathrm{opt})$ along the boundary turns the "
        r"mean by $\arctan(e^{-t^2/2}/(1-2\,\mathrm{opt}))$, so the check that the disagreement "
        r"is $O(\mathrm{opt})$ is expected to be violated."
    ),
    assumptions=[
        "The marginal is the standard Gaussian.",
        "The adversary is arbitrary; here the costlier of the tail and the wedge counts, and "
        r"$\nu$ is its budget.",
    ],
    departures=[
        rf"The constant $c$ is not given. Here it is {C}, and each $\epsilon$ meets the largest "
        "budget it allows.",
        BY_DISAGREEMENT,
        r"The bound is loose in $d$: Averaging needs $\Theta(d/\epsilon^2)$ examples.",
        "The stall does not depend on $d$, and is measured at $d = 2$, where sampling error is "
        "least.",
    ],
    timed_n=lambda d, epsilon: d / (4 * epsilon**2),
)
def averaging_adversarial(profile: Profile) -> list[Check]:
    def search(d: int, epsilon: float) -> Cell:
        noisy = problem(d, noise="adversarial-tail", nu=largest_opt(epsilon))
        return Cell("averaging", noisy, profile.pick(200, 500), epsilon, max_n=2**20)

    over_d = [search(d, 0.04) for d in [4, 8, 16, 32]]
    over_d += profile.pick([], [search(400, 0.04).but(trials=40, max_n=2**17)])
    over_epsilon = [search(8, epsilon) for epsilon in [0.08, 0.04, 0.02, 0.01]]
    # The stall shrinks with opt, so n grows to keep the sampling error well below it.
    stalled = [
        Cell("averaging", problem(2, noise="adversarial-tail", nu=opt), profile.pick(60, 200), n=n)
        for opt, n in {0.1: 2**14, 0.03: 2**16, 0.01: 2**18, 0.003: 2**19, 0.001: 2**21}.items()
    ]
    stall = partial(Rate, stalled, LOG_OPT, quantity=RATIO, reference=STALL)
    return [
        Rate(across(over_d, noise=ADVERSARIES), D, DRAWS, worst_of="noise"),
        Rate(across(over_epsilon, noise=ADVERSARIES), EPSILON, DRAWS, worst_of="noise"),
        against_found(Rate(over_epsilon, EPSILON, DRAWS), "averaging-adversarial"),
        stall(ROOT_LOG, title="The logarithm suffices"),
        stall(CONSTANT, expected="violated", title="The logarithm is needed"),
        Level(stalled, LOG_OPT, STALL, quantity=RATIO, own_learner=True, title="Where it stalls"),
        defeats(
            ["averaging", "logistic", "hinge", "localization"],
            [problem(2, noise=noise, nu=0.05) for noise in ADVERSARIES],
            epsilon=0.005,
            note="Far points have leverage over a mean and over a convex loss. They stay a "
            "small share of a band, where their pull shrinks with its width. The wedge fools "
            "every learner alike: its labels are those of another halfspace.",
        ),
        Rate(over_d[:4], D, OWN_GROWTH, own_learner=True, title="Its own rate"),
        *pins(over_d[1:4], D, draws=[1390, 2520, 4610]),
    ]


LABEL_NOISE = Formula(
    r"$\ln(1/\epsilon)/\epsilon^3$", lambda epsilon: math.log(1 / epsilon) / epsilon**3
)
MALICIOUS = Formula(
    r"$\ln^2(d/\epsilon)/\epsilon^3$", lambda d, epsilon: math.log(d / epsilon) ** 2 / epsilon**3
)
BISECTIONS = 8
# At epsilon = 0.02 the theorem's rate, with the constant 1, would plant no point in a sample that
# can be run.
PLANTED_SHARE = 5e-4


def tolerance_trial(trial: Trial) -> Row:
    """Bisects for the noise rate at which the error passes epsilon, on the same clean points."""
    epsilon = trial.cell["epsilon"]
    # The lower end falls faster than the stated rate, so a learner that tolerates nothing violates
    # it.
    low, high = epsilon**5, 0.5
    for _ in range(BISECTIONS):
        nu = math.sqrt(low * high)
        noisy = trial.problem.but(nu=nu).instance(Streams(trial.streams.seed))
        learner = trial.learner(fit_intercept=False)
        fit(trial, learner, noisy.oracle())
        tolerated = score(trial, learner, noisy)["disagreement"] <= epsilon
        low, high = (nu, high) if tolerated else (low, nu)
    return {"inverse_tolerance": 1 / math.sqrt(low * high)}


@Claim.of(
    title="Averaging with outlier removal tolerates noise polynomial in the error",
    source="Balcan and Haghtalab, Section 6; Klivans, Long and Servedio (2009)",
    rate=f"1 / tolerated noise: {LABEL_NOISE.label}",
    statement=(
        "Delete points while some direction has too much variance, and use Averaging as the "
        "weak learner of a booster that gives no point much weight. The result has error "
        r"$\epsilon$ if an adversary flips a share $\Omega(\epsilon^3/\ln(1/\epsilon))$ of the "
        r"labels, or replaces a share $\Omega(\epsilon^3/\ln^2(d/\epsilon))$ of the examples."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; the rates are measured on a Gaussian.",
        r"The adversary is arbitrary; here each point is the worse of two. Here $\epsilon$ "
        "bounds the disagreement with the target.",
    ],
    departures=[
        r"Each trial bisects for the noise rate at which its error passes $\epsilon$, on "
        r"$10/\epsilon^2$ examples. Fit time is the total of those eight fits.",
        r"The promise itself is judged at $\epsilon = 0.02$, with one example in 2,000 planted "
        "at a distance of $10^6$. That is 1,900 times the stated rate.",
        r"The filter acts above a variance of $2\,(1 + \sqrt{d/n})^2$. The proof's threshold "
        r"grows with $\ln n$, and no attack here would reach it.",
        r"The booster weighs a point by $\min(1, e^{-\mathrm{margin}})$ and adds the weighted "
        r"mean of $y\,x$ as it is, without the proof's small fixed step.",
    ],
)
def outlier_averaging(profile: Profile) -> list[Check]:
    base = Cell("outlier-averaging", problem(d=5), profile.pick(10, 25), 0.01, n=20_000)
    averaged = base.but(settings={"rounds": 1}, label="filter, then average")
    boosted = base.but(label="filter, then boost")

    def tolerance(noises: list[str], stated: Formula, title: str) -> Rate:
        bisected = boosted.but(trial=tolerance_trial)
        cells = [
            bisected.but(problem=problem(5, noise=noise), epsilon=epsilon, n=round(10 / epsilon**2))
            for noise in noises
            for epsilon in (0.2, 0.1, 0.05, 0.025)
        ]
        quantity = Formula("1 / tolerated noise rate", "inverse_tolerance")
        return Rate(cells, EPSILON, stated, quantity=quantity, worst_of="noise", title=title)

    def at_the_rate(noise: str, **options: object) -> Cell:
        noisy = problem(5, noise=noise, nu=PLANTED_SHARE, **options)
        return base.but(problem=noisy, epsilon=0.02, trials=40)

    spike, subtle = at_the_rate("malicious-spike", radius=1e6), at_the_rate("malicious-subtle")
    planted = spike.sweep(marginal=["gaussian", "cube", "simplex"])
    far = within_epsilon(planted, MARGINAL, "disagreement", title="Planted points, far out")
    near = within_epsilon([subtle], MARGINAL, "disagreement", title="Planted points")
    # It raises a variance to 11, which is past the filter's limit, and turns the boundary.
    nearer = at_the_rate("malicious-points", planted=[{"along": -35, "across": 140}])
    two = nearer.but(planted=[{"along": 0, "across": 1e6}, {"along": -250, "across": 1000}])
    small = subtle.but(n=1000, trials=150)
    flipped = tolerance(ADVERSARIES, LABEL_NOISE, "Flipped labels")
    return [
        far,
        far.foil("plain Averaging", cells=planted[:1], learner="averaging"),
        far.foil("without boosting", cells=planted[2:], settings={"rounds": 1}),
        replace(near, cells=[nearer], title="Planted points, near the filter's limit"),
        replace(near, cells=[two], title="One planted point hides another from the filter"),
        against_found(near, "outlier-averaging-points"),
        runtime(boosted.sweep(d=[3, 6, 12, 24]), D, n=lambda: 15_000),
        flipped,
        against_found(flipped, "outlier-averaging-labels"),
        tolerance(["malicious-subtle", "malicious-mislabelled"], MALICIOUS, "Planted points"),
        Exhibit(
            across([averaged, boosted], marginal=["gaussian", "ball", "cube", "laplace"]),
            MARGINAL,
            quantity="disagreement",
            title="Why it boosts: no noise at all",
            note=r"Off the spherical marginals, the mean of $y\,x$ does not point at the target.",
        ),
        # A flipped wedge of mass epsilon gives the labels of another halfspace.
        replace(flipped, stated=ONE_OVER_EPSILON, own_learner=True, title="The best possible rate"),
        *pins(small.sweep(nu=[0.0, 0.02]), NU_LINEAR, loss=[0.00308, 0.00684], draws=[1000, 1000]),
    ]
