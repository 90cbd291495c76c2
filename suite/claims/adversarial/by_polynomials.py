"""Polynomial regression brings the error down to opt."""

from suite.claims import Axis, Cell, Claim, Profile, Scale, problem, runtime
from suite.claims.adversarial.least_degree import DEGREE, EXCESS, on_ripples
from suite.claims.checks import EPSILON, Bound, Check, D, Exhibit, Formula
from suite.claims.common import (
    LOG_CONCAVE,
    MONOMIALS_SQUARED,
    NAMED_NOISE,
    NOISE,
    across,
    within_epsilon,
)
from suite.claims.found import found
from suite.claims.own_learner import pins

RUN_SIZE = Axis("n", "examples in each run")
NOISES = {"rcn": 0.2, "massart-quadrant": 0.3, "adversarial-tail": 0.05, "adversarial-wedge": 0.05}
L1_LADDER = [3, 7, 11, 15, 21]
# The degrees against which an attack was run. The last is the top of the ladder.
L1_ATTACKED = [7, 21]
HALF_EPSILON = Formula(r"$\epsilon/2$", lambda epsilon: epsilon / 2)


def under_attack(cell: Cell, degrees: list[int]) -> list[Cell]:
    """The cell under the noise that was found against its learner at each of these degrees."""
    return [
        cell.but(problem=found(cell.learner, f"degree {k}"), label=f"found at degree {k}")
        for k in degrees
    ]


@Claim.of(
    title="Polynomial regression learns under any label noise",
    source="Balcan and Haghtalab, Theorem 5, Corollary 6, Figure 2; "
    "Kalai, Klivans, Mansour and Servedio (2008)",
    rate=r"$\mathrm{opt} + \epsilon$ in $\mathrm{poly}(d^{\,\mathrm{degree}})$",
    statement=(
        r"Fit the polynomial of degree $\kappa(1/\epsilon)$ with the least mean of $|p(x) - y|$ "
        r"on $\mathrm{poly}(d^{\,\kappa}/\epsilon)$ examples, and threshold it where it errs "
        r"least. Its expected error is at most $\mathrm{opt} + \epsilon/2$. The best of "
        r"$O(\ln(1/\delta)/\epsilon)$ runs on a fresh sample has error at most "
        r"$\mathrm{opt} + \epsilon$ with probability $1-\delta$."
    ),
    assumptions=[
        LOG_CONCAVE,
        "The labels are arbitrary; here random noise of 0.2, quadrant noise of 0.3, and four "
        "adversaries with 0.05, two of which a search chose.",
        "Against an adversary the target's error stands in for opt, which can be lower.",
    ],
    departures=[
        r"The theorem promises that some degree suffices, and the chapter never gives $\kappa$. So "
        r"the degrees 3, 7, 11, 15 and 21 are measured in the plane, at $\epsilon = 0.08$ on 5,625 "
        "examples, and the highest is judged. It is still below what the proof needs.",
        r"Degree 7 fails under the noise that pacbench attack found against it, and is kept as a "
        r"foil. Degree 11 lies at about $\epsilon/2$, and 15 is the least that leaves room below "
        "it on every noise here. An attack on degree 21 found nothing worse than a built-in "
        "noise. A stronger attack could raise the degree that is needed.",
        r"Corollary 6 is judged at $\epsilon = 0.1$ and degree 3, on $1/\epsilon^2$ examples for "
        "each monomial, and on the built-in noises only.",
        r"Corollary 6 gives orders only. There are $\ln(2/\delta)/\epsilon$ runs, and validation "
        "takes enough examples for Hoeffding's inequality to put every error within "
        r"$\epsilon/2$.",
        "Only the ripples are on a uniform marginal, where the proof does cover degree 21.",
        "Where the best polynomial is a constant, the solver's round-off is not thresholded.",
    ],
    under_test=["l1-polynomial", "l1-repeated"],
)
def l1_polynomial(profile: Profile) -> list[Check]:
    def on_each_noise(cell: Cell) -> list[Cell]:
        return [cell.but(noise=noise, nu=nu) for noise, nu in NOISES.items()]

    # The sample is the number of monomials over epsilon squared.
    noisy = problem(d=2, noise="rcn", nu=0.2)
    single = Cell(
        "l1-polynomial", noisy, profile.pick(40, 100), 0.1, n=1000, settings={"degree": 3}
    )
    repeated = single.but(learner="l1-repeated", trials=40)
    disc = single.but(n=4000, epsilon=0.01, trials=profile.pick(8, 20), target="disc", nu=0.1)
    search = single.but(n=None, epsilon=0.05, trials=profile.pick(40, 60), max_n=2**14)
    over_d = search.sweep(d=[2, 3, 4, 6])
    high = Formula("90% quantile of the excess error", "excess_error")
    top = single.but(degree=L1_LADDER[-1], epsilon=0.08, n=5625, trials=profile.pick(6, 20))
    attacked = under_attack(top, L1_ATTACKED)
    noises = [*(cell.but(label=cell["noise"]) for cell in on_each_noise(top)), *attacked]
    on_average = Bound(
        noises,
        NAMED_NOISE,
        HALF_EPSILON,
        quantity=EXCESS,
        sense="expectation",
        title=f"Theorem 5: one run of degree {L1_LADDER[-1]}, on average",
        note="A noise that was found is the worst that pacbench attack met at that degree.",
    )
    averaging = noises[1].but(learner="averaging", settings={}, trials=20)
    over_epsilon = single.sweep(epsilon=[0.08, 0.04, 0.02, 0.01])
    return [
        on_average,
        on_average.foil("Averaging in place of the polynomial", cells=[averaging]),
        on_average.foil("degree 7, under attack", cells=attacked[:1], degree=7, trials=20),
        *on_ripples(HALF_EPSILON),
        Exhibit(
            across(noises, degree=L1_LADDER),
            DEGREE,
            quantity="excess_error",
            reference=HALF_EPSILON,
            title="The least degree that suffices",
            note="A degree suffices where every noise lies below the line. Excess error is over "
            "the target's, and is negative where a polynomial learns the adversary's labels.",
        ),
        runtime(single.but(degree=2, n=10_000).sweep(d=[2, 4, 8, 16]), D, MONOMIALS_SQUARED),
        runtime(over_epsilon, EPSILON, n=lambda epsilon: 800 / epsilon),
        within_epsilon(
            on_each_noise(repeated), NOISE, high, title="Corollary 6: repeated and validated"
        ),
        Exhibit(
            across([single, repeated], n=[16, 32, 64, 128]),
            RUN_SIZE,
            quantity=high,
            statistic="quantile",
            title="What 30 runs buy on small samples",
        ),
        Exhibit(
            disc.sweep(degree=range(1, 9)),
            DEGREE,
            quantity="disagreement",
            title="A disc, which no halfspace fits, under 10% noise",
        ),
        Exhibit(over_d, D, title=r"Draws for $\epsilon = 0.05$"),
        Exhibit(over_d, D, quantity="seconds", title=r"Time for $\epsilon = 0.05$"),
        *pins(
            single.but(trials=400).sweep(n=[128, 256]), RUN_SIZE, within=0.1, loss=[0.0491, 0.0317]
        ),
        *pins([repeated.but(n=32, trials=160)], RUN_SIZE, loss=[0.042], draws=[2380]),
    ]


PTAS_DEGREE = Axis("degree", "degree (0: localization alone)", Scale.LINEAR)
MU = 0.1
PTAS_LADDER = [0, 3, 7, 11, 13]
# The degrees against which an attack was run. The last is the top of the ladder.
PTAS_ATTACKED = [7, 11, 13]
PROMISE = Formula(
    rf"$1 + \mu + \epsilon/\mathrm{{opt}}$, $\mu = {MU}$", lambda nu, epsilon: 1 + MU + epsilon / nu
)


@Claim.of(
    title="A polynomial in a strip brings localization's constant down to 1",
    source="Balcan and Haghtalab, Section 6; Daniely (2015)",
    rate=r"Error $(1+\mu)\,\mathrm{opt} + \epsilon$",
    statement=(
        "Localization errs a constant times opt, and nearly all its excess lies in a strip of "
        r"width $O(\mathrm{opt})$ around its boundary. Overrule it there with $L_1$ polynomial "
        r"regression. For every $\mu > 0$ some degree, which depends on neither $d$ nor opt, "
        r"gives error $(1+\mu)\,\mathrm{opt} + \epsilon$."
    ),
    assumptions=[
        "The marginal is uniform on a sphere.",
        r"The labels are arbitrary. Here a wedge of mass $\nu$ is flipped, a little way from the "
        r"boundary, so that opt is exactly $\nu$ and the hinge loss settles between two good "
        "halfspaces. The other noises are wedges of the same mass that a search chose.",
    ],
    departures=[
        r"The theorem promises that some degree suffices, and gives it no explicit constant. So "
        r"the degrees 3, 7, 11 and 13 are measured, and the highest is judged, at $\mu = 0.1$ and "
        r"$\epsilon = \mathrm{opt}/20$, so at 1.15 times opt. That is affordable up to $d = 3$.",
        "The search of pacbench attack beat degree 7 and then degree 11, which are kept as foils. "
        "It did not beat 13, which is thus the least of these degrees that suffices. A stronger "
        "attack could raise it.",
        "The learner is told opt instead of trying every guess. Its strip reaches "
        r"$12\,\mathrm{opt}$ standard deviations from the boundary, at every degree and "
        r"under every noise. In the paper, the strip and the degree both follow from $\mu$.",
        "Held-out points of the strip choose between the polynomial and the halfspace.",
    ],
)
def ptas(profile: Profile) -> list[Check]:
    noisy = problem(d=3, marginal="sphere", noise="adversarial-sliver", nu=0.02)
    top = Cell("ptas", noisy, 40, epsilon=0.001, n=3000, settings={"degree": PTAS_LADDER[-1]})
    ratio = Formula("error ÷ opt", "error / nu", name="error_ratio")
    wedges = [top.but(d=d, label=f"one wedge, d = {d}") for d in profile.pick([2], [2, 3])]
    attacked = under_attack(top, PTAS_ATTACKED)
    promise = Bound(
        [cell.but(trials=profile.pick(40, 100)) for cell in [*wedges, *attacked]],
        NAMED_NOISE,
        PROMISE,
        sense="probability",
        title=f"At degree {PTAS_LADDER[-1]}",
        note="A noise that was found is the worst that pacbench attack met at that degree, at "
        "$d = 3$.",
        quantity=ratio,
    )

    return [
        promise,
        promise.foil("localization alone", cells=wedges, degree=0, trials=10),
        promise.foil("degree 7, under attack", cells=attacked[:1], degree=7, trials=10),
        promise.foil("degree 11, under attack", cells=attacked[1:2], degree=11, trials=20),
        Exhibit(
            across(attacked, trials=[profile.pick(5, 20)], degree=PTAS_LADDER),
            PTAS_DEGREE,
            reference=PROMISE,
            title="Over the degree",
            note="These are means. The promise is for 9 trials in 10, which degree 11 misses "
            "though its mean is near the line. The hybrid is not a halfspace, so it can fit a "
            "flipped wedge and fall below opt.",
            quantity=ratio,
        ),
        runtime(top.but(degree=2, n=32_000).sweep(d=[2, 4, 8, 16]), D, MONOMIALS_SQUARED),
        *pins([wedges[0]], D, disagreement=[0.022], draws=[148_000]),
    ]
