"""Labels are flipped at a rate that does not depend on where the point lies."""

import math
from functools import partial

from scipy.special import chdtri

from suite.claims import EPSILON, Axis, Cell, Claim, Profile, Scale, problem, runtime
from suite.claims.checks import NU, Check, D, Exhibit, Formula, Level, Limit, N, Polynomial, Rate
from suite.claims.common import D_OVER_EPSILON, LINEAR_IN_D, LINEAR_IN_N, MARGINAL, across
from suite.claims.own_learner import closed_form, pins

AVERAGING = Formula(r"$d/\epsilon^2$", lambda d, epsilon: d / epsilon**2)
AVERAGING_TIME = Formula(r"$d^2/\epsilon^2$", lambda d, epsilon: d**2 / epsilon**2)


def exact_count(d: int, nu: float, epsilon: float, delta: float) -> float:
    """By the central limit theorem for the mean's other coordinates."""
    contrast = 1 - 2 * nu
    tangent = math.tan(math.pi * epsilon / contrast)
    return chdtri(d - 1, delta) * math.pi / 2 / (contrast * tangent) ** 2


EXACT_COUNT = Formula(r"$\approx \chi^2_{d-1}(1-\delta)/(2\pi\epsilon^2)$", exact_count)


@Claim.of(
    title="Averaging learns under random classification noise",
    source="Balcan and Haghtalab, Section 5.2",
    rate=r"$d/\epsilon^2$, whatever $\nu$",
    statement=(
        r"If each label is flipped with probability $\nu < 1/2$, the mean of $y\,x$ points at "
        r"the target. Its direction has excess error at most $\epsilon$ with probability "
        r"$1-\delta$ after $m = O(d/\epsilon^2)$ examples. For small $\epsilon/(1-2\nu)$ the "
        r"count is $\chi^2_{d-1}(1-\delta)/(2\pi\epsilon^2)$: noise widens the angle by "
        r"$1/(1-2\nu)$, and makes each angle cost that much less."
    ),
    assumptions=[
        "The marginal is the standard Gaussian.",
        "Every label is flipped with the same probability.",
    ],
    departures=[
        "The chapter states only that the mean points at the target. The rate and the exact "
        "count follow from the central limit theorem for the mean's other coordinates."
    ],
    timed_n=lambda d, epsilon: d / (4 * epsilon**2),
)
def averaging_rcn(profile: Profile) -> list[Check]:
    # The rate is for small epsilon/(1 - 2 nu). Every cell keeps that ratio at 0.2 or less.
    noisy = problem(d=8, noise="rcn", nu=0.2)
    base = Cell("averaging", noisy, trials=profile.pick(300, 800), epsilon=0.02, max_n=2**20)
    over_d = base.but(epsilon=0.04).sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(epsilon=0.04, d=400, trials=40, max_n=2**17)])
    over_epsilon = base.sweep(epsilon=[0.08, 0.04, 0.02, 0.01])
    over_epsilon += profile.pick([], [base.but(epsilon=0.0008, trials=100, max_n=2**23)])
    over_nu = base.sweep(nu=profile.pick([0.0, 0.2, 0.3, 0.4], [0.0, 0.1, 0.2, 0.3, 0.4, 0.45]))
    sweeps = [(over_d, D), (over_epsilon, EPSILON), (over_nu, NU)]
    rates = [Rate(cells, axis, AVERAGING, runtime=AVERAGING_TIME) for cells, axis in sweeps]
    timed = partial(runtime, stated=AVERAGING_TIME, n=lambda d, epsilon: 24 * d / epsilon**2)
    return [
        *rates,
        rates[1].foil("the rate of ERM", D_OVER_EPSILON),
        *(Level(cells, axis, EXACT_COUNT, title="The exact count") for cells, axis in sweeps),
        timed(base.sweep(d=[4, 8, 16, 32]), D),
        timed(base.sweep(epsilon=[0.04, 0.02, 0.01, 0.005]), EPSILON),
        timed(base.sweep(nu=[0.0, 0.2, 0.3, 0.4]), NU),
    ]


LOG_MARGIN = Axis("margin", r"$\ln(1/\mathrm{margin})$", Scale.LOG_INVERSE)
DIMENSIONS = {
    "skewed": 5,
    "heavy-tailed": 5,
    "tiny-margin": 5,
    "long-servedio": 2,
    "long-servedio-21": 21,
}
BASELINES = ["averaging", "logistic"]


@Claim.of(
    title="Random classification noise is tractable on any marginal",
    source="Balcan and Haghtalab, Theorem 12; Blum, Frieze, Kannan and Vempala (1998)",
    rate=r"$\mathrm{opt} + \epsilon$ in $\mathrm{poly}(d, 1/\epsilon)$",
    statement=(
        r"If every label is flipped with the same probability $\nu < 1/2$, then whatever the "
        r"marginal, an algorithm that runs in time $\mathrm{poly}(d, 1/\epsilon, \ln(1/\delta))$ "
        r"has error at most $\mathrm{opt} + \epsilon$ with probability $1-\delta$."
    ),
    assumptions=[
        r"The noise is random classification noise, with $\nu = 0.2$, and the learner is told "
        r"$\nu$.",
        "Averaging and logistic regression have no such guarantee, so their check is expected "
        "to be violated.",
    ],
    departures=[
        "The chapter only cites the algorithm. This is a reconstruction, with the Forster "
        "transform in place of outlier removal, and one sample for all rounds.",
        "The hypothesis is a list of halfspaces, where the theorem says one. Its error is found "
        "by Monte Carlo.",
        r"The theorem hides polynomial factors in $1/(1-2\nu)$ and in the number of bits of a "
        "point.",
    ],
    timed_n=4000,
)
def rcn_any_marginal(profile: Profile) -> list[Check]:
    base = Cell("bfkv", problem(5, "skewed", "rcn", 0.2), profile.pick(40, 60), 0.02, max_n=2**16)
    on_each = [base.but(marginal=marginal, d=d) for marginal, d in DIMENSIONS.items()]
    over_d, epsilons = base.sweep(d=[3, 5, 10, 20]), [0.08, 0.04, 0.02, 0.01]
    irregular = base.sweep(marginal=["skewed", "heavy-tailed", "tiny-margin"], epsilon=epsilons)
    tiny = base.but(problem=problem(5, "tiny-margin", "rcn", 0.2, margin=1e-6))
    margins = tiny.sweep(margin=[1e-1, 1e-2, 1e-4, 1e-8])
    votes, fixed = on_each[-1], across(on_each[:3], n=[1000], trials=[120])
    return [
        Limit(on_each, MARGINAL, title=r"Draws for $\mathrm{opt} + 0.02$"),
        Polynomial(irregular, EPSILON, by=["marginal"]),
        Polynomial(over_d, D, title="Skewed marginal"),
        Polynomial(margins, LOG_MARGIN, title=r"Tiny margins, from 0.1 to $10^{-8}$"),
        runtime(over_d, D, n=lambda: 30_000),
        runtime(base.sweep(epsilon=epsilons), EPSILON, n=lambda epsilon: 1000 / epsilon),
        Limit(
            votes.but(trials=20, max_n=2**14).sweep(learner=BASELINES),
            MARGINAL,
            expected="violated",
            control=lambda cell: votes,
            title="The baselines on Long and Servedio's votes",
        ),
        Exhibit(
            across(on_each, n=[8000], trials=[10], learner=["bfkv", *BASELINES]),
            MARGINAL,
            quantity="excess_error",
            title="On 8,000 examples",
            note="Long and Servedio's four points defeat logistic loss but not Averaging, whose "
            "direction has a positive product with each of them. Their 21 votes defeat both.",
        ),
        *pins(fixed, MARGINAL, within=0.15, loss=[0.00833, 0.00852, 0.00788]),
    ]


SPARSE = Formula(
    r"$\frac{s\,\ln(2d/s) + \ln(1/\delta)}{(1-2\nu)^2\,\epsilon^4}$",
    lambda d, sparsity, nu, epsilon, delta: (
        (sparsity * math.log(2 * d / sparsity) - math.log(delta)) / ((1 - 2 * nu) ** 2 * epsilon**4)
    ),
)
LOG_D = Axis("d", r"$\ln d$", Scale.LOG)
SPARSITY = Axis("sparsity", "$s$")


@Claim.of(
    title="A sparse target costs only the logarithm of the dimension",
    source="Plan and Vershynin (2013)",
    rate=SPARSE.label,
    statement=(
        r"Let the target have $s$ weights that are not 0, and let each label be flipped with "
        r"probability $\nu$. Among the $w$ with $\Vert w\Vert_2 \leq 1$ and "
        r"$\Vert w\Vert_1 \leq \sqrt{s}$, take the one that correlates best with the labels. With "
        r"probability $1-\delta$ it reaches a disagreement $\epsilon$ from "
        r"$O((s\,\ln(2d/s) + \ln(1/\delta))/((1-2\nu)^2\epsilon^4))$ examples. Averaging, which "
        r"keeps every coordinate, needs a number in proportion to $d$."
    ),
    assumptions=[
        "The marginal is the standard Gaussian.",
        "The target's weights are equally large, with random signs and places.",
        "The learner is told $s$.",
    ],
    departures=[
        r"The rate over $s$ is judged at a fixed $d/s$, where the logarithm is a constant and only "
        r"the power of $s$ is at stake. At a fixed $d$, the draws over the rate rise with $s$. "
        r"That is shown and not judged: $s$ cannot pass $d$, so such a sweep cannot tell a "
        r"ratio that rises to a limit from one that has none.",
        r"Keeping the $s$ largest coordinates is not the paper's program, and is only shown.",
        r"The rate's dependence on $\nu$, $\epsilon$ and $\delta$ was not checked against the "
        r"paper's text. Only the full profile sweeps $\nu$ and $\epsilon$, and none sweeps "
        r"$\delta$.",
    ],
    timed_n=600,
)
def sparse_halfspaces(profile: Profile) -> list[Check]:
    noisy = problem(256, noise="rcn", nu=0.2, sparsity=4)
    few = profile.pick(40, 100)
    base = Cell("sparse-averaging", noisy, few, 0.1, max_n=2**14, loss="disagreement")
    wide = base.but(max_n=2**12).sweep(d=[1024, 8192])
    narrow = base.but(trials=profile.pick(100, 400)).sweep(d=[16, 128])
    over_d = Rate(narrow + wide, LOG_D, SPARSE, note="The dimensions are 16, 128, 1,024 and 8,192.")
    dense = base.but(learner="averaging", max_n=profile.pick(2**12, 2**16))
    sparsities = [2, 4, 8, 16, 32]
    # The fewer the weights, the more the loss scatters, and the less a trial costs.
    in_proportion = [
        base.but(d=16 * s, sparsity=s, trials=max(few, 2048 // s), max_n=2**15)
        for s in [*sparsities, *profile.pick([], [64, 128])]
    ]
    over_s = Rate(in_proportion, SPARSITY, SPARSE, title="At $d = 16s$")
    thresholds = [
        base.but(settings={"convex": False}, label="hard threshold"),
        base.but(label="convex program"),
    ]
    heavy = base.but(d=16, trials=500, max_n=2**17)
    costly = [
        Rate(heavy.sweep(nu=[0.1, 0.25, 0.35, 0.42, 0.46]), NU, SPARSE),
        Rate(heavy.sweep(epsilon=[0.2, 0.1, 0.05, 0.025]), EPSILON, SPARSE),
    ]
    return [
        over_d,
        over_d.foil(
            "Averaging, which keeps every coordinate", cells=dense.sweep(d=[6, 20, 64, 256])
        ),
        over_s,
        over_s.foil(
            r"the square root of $s$", Formula(r"$\sqrt{s}$", lambda sparsity: sparsity**0.5)
        ),
        Exhibit(
            across(thresholds, sparsity=sparsities),
            SPARSITY,
            SPARSE,
            title="At $d = 256$, small $s$ is cheaper than the rate says",
            note="Both curves are steeper than the rate on this range. Keeping exactly $s$ "
            "coordinates is the cheaper way at small $s$, and that lead shrinks as $s$ grows.",
        ),
        *profile.pick([], costly),
        runtime(base.sweep(d=[256, 512, 1024, 2048]), D, LINEAR_IN_D, n=lambda: 16_000),
        *pins(across(narrow, trials=[400]), LOG_D, draws=[534, 723]),
    ]


SQUARED = Formula("squared disagreement", "disagreement**2", name="squared")
CONTRAST = Axis("mean_rate", "$1/h$", Scale.NOISE)


def mean_rate(rho_plus: float, rho_minus: float) -> float:
    return round((rho_plus + rho_minus) / 2, 12)


UNBIASED = Formula(
    r"$1/(h\,\epsilon)^2$",
    lambda epsilon, rho_plus, rho_minus: ((1 - rho_plus - rho_minus) * epsilon) ** -2,
)


def limit_law(d: int, n: int, rho_plus: float, rho_minus: float) -> float:
    """The mean squared disagreement. The intercept and d - 1 coordinates scatter alike."""
    variance = (1 - (rho_plus - rho_minus) ** 2) / (1 - rho_plus - rho_minus) ** 2 - 2 / math.pi
    return d * variance / (2 * math.pi * n)


@Claim.of(
    title="An unbiased loss undoes noise whose rate depends on the class",
    source="Natarajan, Dhillon, Ravikumar and Tewari (2013)",
    rate=UNBIASED.label,
    statement=(
        r"Let positive labels be flipped with probability $\rho_+$ and negative ones with "
        r"$\rho_-$, and put $h = 1 - \rho_+ - \rho_-$. Any loss can be corrected so that its mean "
        r"on noisy labels is the clean loss. Minimising that comes within $\epsilon$ of the least "
        r"clean loss from $O(1/(h\,\epsilon)^2)$ examples. Uncorrected, the boundary moves into "
        "the noisier class, and stays there."
    ),
    assumptions=[
        "The marginal is the standard Gaussian and the target passes through the origin, so that "
        "least squares on clean labels tends to the target. The learner still fits an intercept.",
        r"The learner is told both rates. They are $1/2 - h/5$ and $1/2 - 4h/5$.",
    ],
    departures=[
        r"The theorem bounds the excess of the corrected loss. Here $\epsilon$ bounds the "
        "disagreement with the target, which for the squared loss is about the square root of that "
        "excess. What is judged is thus the central limit theorem's law, not the paper's bound.",
        "Only the squared loss is implemented.",
    ],
    timed_n=10_000,
)
def class_conditional(profile: Profile) -> list[Check]:
    def cell(h: float, epsilon: float, trials: int) -> Cell:
        # These rates put the uncorrected boundary in the same place at every h.
        rates = {"rho_plus": round(0.5 - 0.2 * h, 12), "rho_minus": round(0.5 - 0.8 * h, 12)}
        return Cell(
            "unbiased-least-squares",
            problem(12, noise="class-conditional", **rates),
            trials,
            epsilon,
            max_n=profile.pick(2**16, 2**18),
            # Without an intercept the two rates would act as their mean.
            settings={"fit_intercept": True},
            loss="disagreement",
        )

    epsilons = [0.2, 0.1, 0.05, 0.025, *profile.pick([], [0.0125])]
    searches = [cell(0.5, epsilon, profile.pick(90, 300)) for epsilon in epsilons]
    lawful = cell(0.5, 0.1, 300).sweep(n=[2000, 8000])
    contrasts = [0.4, 0.25, 0.15, 0.08, *profile.pick([], [0.04])]
    over_h = [cell(h, 0.2, profile.pick(320, 600)) for h in contrasts]
    reached = Limit([searches[1]], EPSILON, title="Where the uncorrected loss stalls")
    timed = runtime(over_h[0].sweep(n=[80_000, 160_000, 320_000, 640_000]), N, LINEAR_IN_N)
    return [
        Rate(searches, EPSILON, UNBIASED),
        Rate(over_h, CONTRAST, UNBIASED, axis_value=mean_rate),
        reached,
        reached.foil(
            "the uncorrected loss",
            settings={"fit_intercept": True, "rho_plus": 0.0, "rho_minus": 0.0},
            label="uncorrected least squares",
            trials=40,
            max_n=profile.pick(2**14, 2**17),
        ),
        *profile.pick([], [timed]),
        closed_form(lawful, N, Formula("the limit law", limit_law), SQUARED),
    ]
