"""Malicious noise: the adversary chooses points as well as labels."""

import math
from dataclasses import replace
from functools import partial

from scipy.special import ndtri

from suite.claims import Axis, Cell, Claim, Profile, Scale, make_problem, problem, runtime
from suite.claims.adversarial import (
    EPSILON_PER_OPT,
    LOG_OPT,
    MALICIOUS_ADVERSARIES,
    OUR_CONSTANT,
    RATIO,
    flat_ratio,
)
from suite.claims.checks import Bound, Check, D, Exhibit, Formula, Limit, Rate
from suite.claims.common import HIGH_ERROR, NOISE, across, rarely_misses, within_epsilon
from suite.claims.exhibits import defeats, narrowing
from suite.claims.found import against_found
from suite.claims.own_learner import closed_form, outvoted, pins, vanishes

_POINTS_PER_DIMENSION = 30
# At d = 2 the usual norm, √2, is harmless.
PICTURED = problem(2, noise="malicious-band", nu=0.04, radius=6.0)
PLANTED = r"The point of norm $\sqrt{d}$ is put at 6, as it would be at $d = 36$."

ADVERSARY = (
    r"The adversary is arbitrary; here the costliest of four counts, and $\nu$ is its share. "
    r"Each plants one point: at norm $\sqrt{d}$, or at the norm that only doubles a variance; on "
    "the true boundary, or in the learner's band."
)


against_each = partial(across, noise=MALICIOUS_ADVERSARIES)


def attacked(learner: str, d: int, opt: float, trials: int) -> Cell:
    noisy = problem(d, noise="malicious-band", nu=opt)
    return Cell(learner, noisy, trials, EPSILON_PER_OPT * opt, n=_POINTS_PER_DIMENSION * d)


def over_dimension(learner: str, profile: Profile, expected: str) -> list[Check]:
    # The error varies less from trial to trial as d grows, and each trial costs more.
    trials = {10: 100, 20: 60, 50: 40, 100: 10}
    cells = against_each(
        attacked(learner, d, 0.01, count * profile.pick(2, 3) // 2) for d, count in trials.items()
    )
    note = f"Each round takes {_POINTS_PER_DIMENSION} points for each dimension."
    # Ten trials can refute a promise, and cannot confirm one.
    judged = [cell for cell in cells if expected == "violated" or cell["d"] < 100]
    promise = within_epsilon(judged, D, HIGH_ERROR, worst_of="noise", expected=expected)
    target = Formula(rf"$\epsilon = {EPSILON_PER_OPT}\,\mathrm{{opt}}$", lambda epsilon: epsilon)
    return [
        flat_ratio(cells, D, expected=expected, title="The worst attack", note=note),
        Exhibit(cells, D, quantity=RATIO, by=["noise"], title="Each attack"),
        replace(promise, stated=target, title="The promise"),
    ]


FILTERED = "localization-outlier"


@Claim.of(
    title="With outlier removal, localization tolerates malicious noise",
    source="Balcan and Haghtalab, Theorem 11",
    rate=r"Error $O(\mathrm{opt})$, whatever $d$",
    statement=(
        r"Let an adversary replace a share $\mathrm{opt}$ of the examples, points as well as "
        "labels. If outliers are softly removed from each band before the hinge loss is "
        r"minimised, then for any $\epsilon \geq c\,\mathrm{opt}$ localization has error at most "
        r"$\epsilon$ on clean data, with probability $1-\delta$, after "
        r"$\mathrm{poly}(d, 1/\epsilon)$ draws. The constant $c$ does not depend on $d$."
    ),
    assumptions=[
        "The clean data are realizable, and isotropic and log-concave; here they are Gaussian.",
        ADVERSARY,
    ],
    departures=[
        OUR_CONSTANT,
        "The source finds the weights by a linear program with a constraint for each direction "
        "near the current one. Here a spectral filter caps the variance of $n$ band points at "
        r"$2(1+\sqrt{d/n})^2$ in every direction.",
        "The first vector is Averaging behind the same filter. A band that loses over half its "
        "weight is skipped.",
    ],
    timed_n=lambda d: 30 * d,
)
def localization_malicious(profile: Profile) -> list[Check]:
    # Powers of 2, so that every opt stands at the same place in the halving of the band.
    over_opt = [attacked(FILTERED, 10, 2.0**-k, profile.pick(80, 200)) for k in [6, 10, 14, 18]]
    searches = [attacked(FILTERED, d, 0.01, 40).but(n=None, max_n=2**12) for d in [5, 10, 20, 40]]
    pinned = against_each([attacked(FILTERED, 20, 0.01, 60)])
    in_d, each, promise = over_dimension(FILTERED, profile, "holds")
    behind = problem(10, noise="malicious-points", nu=0.01, planted=[{"along": -1000, "across": 0}])
    in_band = problem(10, noise="malicious-band", nu=0.01, radius=10)
    far = attacked(FILTERED, 10, 0.01, 60).sweep(problem=[behind, in_band])
    # Band k has mass 2.76/2^k, so the last 4 of these 11 are mostly planted.
    flooded = far[1].but(nu=0.02, epsilon=2**-12, trials=20)
    kept = Formula("flooded bands that it uses", "(4 - idle_rounds) * (idle_rounds < 4)", "used")
    note = "Unless filtered, one reverses the first vector, and the other bars every band."
    return [
        in_d,
        in_d.foil("without outlier removal", learner="localization"),
        each,
        promise,
        against_found(promise, "localization-malicious", trials=150),
        within_epsilon(far, NOISE, HIGH_ERROR, title="Points further out", note=note),
        runtime([attacked(FILTERED, d, 0.01, 1) for d in [5, 10, 20, 40]], D, n=lambda: 32_000),
        flat_ratio(against_each(over_opt), LOG_OPT),
        Limit(against_each(searches), D, worst_of="noise"),
        narrowing(
            FILTERED,
            PICTURED,
            rounds=4,
            note="The planted point gives the band too much variance in its direction, and "
            f"loses all its weight. {PLANTED}",
        ),
        vanishes([flooded], D, kept, "It skips a band that is mostly planted"),
        *pins(
            pinned, NOISE, loss=[0.00712, 0.00578, 0.0236, 0.0226], draws=[7340, 7340, 7340, 7320]
        ),
    ]


@Claim.of(
    title="Without outlier removal, malicious noise defeats localization",
    source="Balcan and Haghtalab, Section 4.2, before Theorem 11",
    rate=r"Error grows with $d$",
    statement=(
        "An adversary who can move points puts them all in the learner's band. A share $s$ of "
        r"the band at norm $\sqrt{d}$, no further out than a clean point, pulls on the hinge "
        r"loss with force $s\,\sqrt{d}$. That bars the way to the target once the band's mass is "
        r"about $\mathrm{opt}\,\sqrt{d}$, so the error is not $O(\mathrm{opt})$."
    ),
    assumptions=[
        "The clean data are realizable and Gaussian.",
        ADVERSARY,
        "This is a counterexample: it leaves out the outlier removal of Theorem 11, so the "
        "checks are expected to be violated. The learner is otherwise the same, and is asked "
        rf"for $\epsilon = {EPSILON_PER_OPT}\,"
        r"\mathrm{opt}$ as there.",
    ],
    departures=[
        "The chapter says only that hinge minimisation may not suffice. The attacks are this "
        "project's own."
    ],
    timed_n=lambda d: 30 * d,
)
def hinge_malicious(profile: Profile) -> list[Check]:
    search = attacked("localization", 100, 0.01, 10).but(n=None, min_n=2**9, max_n=2**15)
    # At d = 100 sampling error fades only past thousands of points, so a stall is slow to show.
    stall = Limit([search], D, expected="violated", title="More examples do not help")
    return [
        *over_dimension("localization", profile, "violated"),
        *profile.pick([], [stall]),
        defeats(
            ["averaging", "localization", "localization-outlier"],
            [
                PICTURED | {"noise": "malicious-spike"},
                PICTURED | {"noise": "malicious-subtle", "radius": None},
                PICTURED,
            ],
            epsilon=0.01,
            note="A fixed spike turns the mean, and soon falls out of the band. The third "
            f"follows the band: it is drawn where it starts. {PLANTED}",
        ),
        narrowing(
            "localization",
            PICTURED,
            rounds=4,
            note="The planted point lies on the current boundary, labelled +1. Any step towards "
            "the target would put it on the wrong side, at a hinge loss in proportion to its "
            f"norm. {PLANTED}",
        ),
        *pins([attacked("localization", d, 0.01, 40) for d in (20, 50)], D, loss=[0.0234, 0.038]),
    ]


GAP = Axis("gap", r"$1/\Delta$", Scale.INVERSE)
LEARNER = Axis("learner", "learner", Scale.CATEGORY)


def label_rates(epsilon: float, gap: float) -> tuple[float, float]:
    """The shares of draws that show the rare point with its true label, and with the wrong one."""
    nu = epsilon / (1 + epsilon) - gap
    return (1 - nu) * epsilon, nu


def enough(epsilon: float, gap: float, delta: float) -> float:
    """By Chernoff's bound on the difference of the two counts."""
    right, wrong = label_rates(epsilon, gap)
    return math.log(1 / delta) / (math.sqrt(right) - math.sqrt(wrong)) ** 2


def normal_count(epsilon: float, gap: float, delta: float) -> float:
    """By the normal approximation to that difference."""
    right, wrong = label_rates(epsilon, gap)
    return ndtri(delta) ** 2 * ((right + wrong) / (right - wrong) ** 2 - 1)


VOTE = Formula(
    "that of a vote",
    lambda epsilon, gap, n: epsilon * outvoted(*(n * rate for rate in label_rates(epsilon, gap))),
)
CHERNOFF = Formula(r"$\approx 4\,\epsilon\,\ln(1/\delta)/((1+\epsilon)^3\Delta^2)$", enough)
LAW = Formula("normal approximation", normal_count)
NEAR_THE_LIMIT = Formula(r"$\epsilon/\Delta^2$", lambda epsilon, gap: epsilon / gap**2)


@Claim.of(
    title="Near the limit on malicious noise, ERM's sample grows as 1/Δ²",
    source="Kearns and Li (1993); Cesa-Bianchi, Dichterman, Fischer, Shamir and Simon (1999)",
    rate=NEAR_THE_LIMIT.label,
    statement=(
        r"If an adversary replaces a share $\nu \geq \epsilon/(1+\epsilon)$ of the examples, no "
        r"learner of a deterministic hypothesis reaches error $\epsilon$, from any sample. At "
        r"$\nu = \epsilon/(1+\epsilon) - \Delta$ it can be reached, and takes about "
        r"$\epsilon/\Delta^2 + d/\Delta$ examples."
    ),
    assumptions=[
        r"There are two points, each with a random label. One has mass just over $\epsilon$, and "
        "the adversary sends it with the wrong label.",
        "Error is measured on clean data. ERM gives each point the majority of its labels.",
    ],
    departures=[
        r"With two points only the term $\epsilon/\Delta^2$ is measured. On $d$ points ERM needs "
        r"$d\,\epsilon/\Delta^2$ examples, and the paper's better learner is not implemented.",
        "The bound with its constant is Chernoff's, for this instance. The quick profile judges "
        r"that bound, and that $1/\Delta$ is too slow a growth. The full one judges the exponent.",
        "Three learners stand for all at the limit, where both targets give the same sample law.",
    ],
    timed_n=10_000,
)
def malicious_limit(profile: Profile) -> list[Check]:
    base = Cell("erm", make_problem("contested-point"), profile.pick(170, 1200), epsilon=0.25)
    searches = base.sweep(gap=[0.064, 0.032, 0.016, 0.008, *profile.pick([], [0.004])])
    rate = Rate(searches, GAP, NEAR_THE_LIMIT)
    gap = 0.016
    below = base.but(gap=gap, n=math.ceil(enough(0.25, gap, base.delta)), trials=200)
    learners = below.sweep(learner=["erm", "averaging", "logistic"])
    right = rarely_misses(learners, LEARNER, title="Just below the limit")
    return [
        Bound(searches, GAP, CHERNOFF, reference=LAW),
        # So that its interval is narrow enough, the rate needs the trials of the full profile.
        *profile.pick([], [rate]),
        rate.foil(r"a price of only $1/\Delta$", Formula(r"$1/\Delta$", lambda gap: 1 / gap)),
        right,
        right.foil("at the limit", gap=0.0, trials=60),
        closed_form([base.but(gap=0.064, n=80, trials=8000)], GAP, VOTE),
    ]
