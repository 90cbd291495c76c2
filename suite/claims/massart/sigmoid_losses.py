"""Efficient learners that descend a loss which is not convex."""

import math
from functools import partial
from typing import Any

from suite.claims import Cell, Claim, Profile, problem, runtime
from suite.claims.checks import EPSILON, NU, Check, D, Exhibit, Formula, Limit, Rate
from suite.claims.common import LOG_CONCAVE, MARGINAL, across
from suite.claims.own_learner import pins

ONE_WIDTH = Formula(
    r"$d/(\epsilon^4\,(1-2\nu)^{10})$", lambda d, epsilon, nu: d / (epsilon**4 * (1 - 2 * nu) ** 10)
)


# Ours, for the staged method: each of its ln(1/epsilon) stages pays the rate of ERM, and one more
# factor for the noise.
STAGED = Formula(
    r"$d\,\ln(1/\epsilon)/(\epsilon\,(1-2\nu)^2)$",
    lambda d, epsilon, nu: d * math.log(1 / epsilon) / (epsilon * (1 - 2 * nu) ** 2),
)
STAGED_TIME = Formula(
    r"$d\,n\,\ln(1/\epsilon)$", lambda d, n, epsilon: d * n * math.log(1 / epsilon)
)


@Claim.of(
    title="Gradient descent on a sigmoid tolerates any bounded noise",
    source="Diakonikolas, Kontonis, Tzamos and Zarifis (2020)",
    rate=ONE_WIDTH.label,
    statement=(
        r"Under bounded noise of any rate $\nu < 1/2$, every near-stationary point of a narrow "
        "enough sigmoid loss lies close to the target or to its negative. Projected stochastic "
        r"gradient descent finds one, and disagreement $\epsilon$ takes "
        r"$\tilde{O}(d/(\epsilon^4\,(1-2\nu)^{10}))$ examples. That is polynomial in "
        r"$1/(1-2\nu)$, where the chapter's Theorem 15 is exponential."
    ),
    assumptions=[
        LOG_CONCAVE,
        r"The learner knows $\epsilon$ and the bound $\nu$.",
    ],
    departures=[
        r"The paper keeps one width, $\epsilon\,\sqrt{1-2\nu}$ here, with steps of order "
        r"$1/\sqrt{n}$. That version is judged against the paper's rate. By default ours halves "
        "the width in stages down to that value, and is judged against a far smaller rate of "
        f"our own, {STAGED.label}, which no theorem backs.",
        "The paper validates every iterate and its negative. Ours validates a few means of "
        "iterates, and their negatives, on $n$ more examples.",
        r"Here $\epsilon$ is the excess error, which the disagreement bounds from above.",
    ],
    timed_n=lambda d, epsilon, nu: d / (2 * epsilon * (1 - 2 * nu)),
)
def nonconvex_sgd(profile: Profile) -> list[Check]:
    noisy = problem(d=8, noise="massart-quadrant", nu=0.2)
    base = Cell("nonconvex-sgd", noisy, trials=profile.pick(50, 120), epsilon=0.01, max_n=2**17)
    # Only the exponent in d is close to the stated one, so only it needs many trials.
    over_d = base.but(trials=profile.pick(150, 300), epsilon=0.02).sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(epsilon=0.02, d=400, trials=40, max_n=2**15)])
    over_epsilon = base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025])
    over_epsilon += profile.pick([], [base.but(epsilon=0.0002)])
    over_nu = base.but(d=4).sweep(noise=["rcn", "massart-quadrant"], nu=[0.1, 0.2, 0.3, 0.4, 0.45])
    paper = base.but(d=4, trials=40, epsilon=0.04, max_n=2**20)
    paper = paper.but(settings={"staged": False}, label="one width, as in the paper")
    in_epsilon = Rate(over_epsilon, EPSILON, STAGED, title="In stages")
    timed = partial(runtime, stated=STAGED_TIME, n=lambda d, epsilon: 50 * d / epsilon)
    fixed = base.but(n=2000, trials=150)
    return [
        Rate(paper.sweep(epsilon=[0.1, 0.05, 0.025, 0.0125]), EPSILON, ONE_WIDTH),
        Rate(paper.but(epsilon=0.05).sweep(nu=[0.0, 0.2, 0.3, 0.4]), NU, ONE_WIDTH),
        Rate(over_d, D, STAGED, title="In stages"),
        in_epsilon,
        in_epsilon.foil("a convex loss", learner="logistic", max_n=2**14, trials=20),
        Rate(over_nu, NU, STAGED, by=["noise"], title="In stages"),
        timed(base.sweep(d=[4, 8, 16, 32]), D),
        timed(base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025]), EPSILON),
        *pins(fixed.sweep(d=[8, 16]), D, loss=[0.00324, 0.00601], draws=[18_000, 18_000]),
        # Long steps scatter the iterates, so that their mean counts.
        *pins([fixed.but(settings={"step_ratio": 48}, label="long steps")], D, loss=[0.00648]),
    ]


CONJECTURED = Formula(
    r"$d/((1-2\nu)\,\epsilon)$", lambda d, epsilon, nu: d / ((1 - 2 * nu) * epsilon)
)
MARGINALS = ["cube", "laplace", "simplex"]
NOISES = ["rcn", "massart-quadrant"]


@Claim.of(
    title="How close an efficient learner comes to the best possible rate",
    source="The open question that ends Section 5.2 of Balcan and Haghtalab",
    rate=f"{CONJECTURED.label}, conjectured",
    statement=(
        "Under bounded noise, exact minimisation of the training error reaches excess error "
        r"$\epsilon$ with about $d/((1-2\nu)\,\epsilon)$ examples, and no learner needs fewer in "
        "the worst case. That minimisation is NP-hard, and the chapter leaves open whether an "
        "efficient learner can match it on log-concave marginals. The conjecture tested here is "
        "that our own learner does, on a plain sample and told nothing."
    ),
    assumptions=[
        "The rates are measured on a Gaussian, under random classification noise and the "
        "quadrant noise.",
        "On three other log-concave marginals, under three bounded noises, only reaching the "
        "target is judged.",
    ],
    departures=[
        "No theorem backs this learner. These sweeps are evidence, and do not settle the question.",
        r"The sweep over $\nu$ starts at 0.25. The rate is for small $1-2\nu$, and below that a "
        r"label's variance, $4\nu(1-\nu)$, still changes the constant for any learner.",
        r"At $\nu = 0.4$ each sample is fixed, and 90% of its trials achieve its $\epsilon$.",
        "Fit time dips near 2,000 examples, where the learner's validation goes from five folds "
        "to two.",
    ],
    timed_n=lambda d, epsilon, nu: d / ((1 - 2 * nu) * epsilon),
)
def robust(profile: Profile) -> list[Check]:
    # Every cell keeps epsilon/(1 - 2 nu) at 0.08 or less. Above 0.1 Averaging's d/epsilon² is the
    # smaller count.
    noisy = problem(d=8, noise="rcn", nu=0.2)
    base = Cell("robust", noisy, trials=profile.pick(50, 125), epsilon=0.02, max_n=2**17)
    over_d = base.but(trials=profile.pick(160, 320)).sweep(noise=NOISES, d=[4, 8, 16, 32])
    over_epsilon = base.but(trials=profile.pick(140, 200)).sweep(
        noise=NOISES, epsilon=[0.032, 0.012, 0.003, profile.pick(0.001, 0.00032)]
    )
    heavy = base.but(d=4, nu=0.4, trials=profile.pick(400, 800))
    sized = [heavy.but(epsilon=one, n=round(18 / one)) for one in (0.016, 0.008, 0.004, 0.002)]
    over_nu = base.but(epsilon=0.008, trials=profile.pick(320, 640)).sweep(
        noise=NOISES, nu=[0.25, 0.35, 0.4, 0.45]
    )
    plane = base.but(d=2, epsilon=0.005, trials=profile.pick(100, 250))
    elsewhere = base.but(d=5, trials=40, epsilon=0.01, max_n=2**14).sweep(
        marginal=MARGINALS, noise=["massart-quadrant", "massart-near", "massart-hinge"]
    )
    worst = "Other marginals, the worst of three noises"
    in_epsilon = Rate(over_epsilon, EPSILON, CONJECTURED, by=["noise"])
    achieved: dict[str, Any] = {"achieved": True, "statistic": "quantile", "by": ["noise"]}
    timed = partial(runtime, n=lambda d, epsilon, nu: 60 * d / ((1 - 2 * nu) * epsilon))
    beside_erm = plane.sweep(learner=["robust", "erm"], noise=NOISES, nu=[0.2, 0.3, 0.4])
    return [
        Rate(over_d, D, CONJECTURED, by=["noise"]),
        in_epsilon,
        in_epsilon.foil("its first step alone, which is Averaging", learner="averaging", trials=40),
        Limit(elsewhere, MARGINAL, worst_of="noise", title=worst),
        timed(base.but(epsilon=0.01).sweep(d=[3, 6, 12, 24]), D),
        timed(base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025]), EPSILON),
        timed(base.sweep(nu=[0.1, 0.25, 0.35, 0.4]), NU),
        Rate(
            across(sized, noise=NOISES), EPSILON, CONJECTURED, title=r"At $\nu = 0.4$", **achieved
        ),
        Rate(over_nu, NU, CONJECTURED, by=["noise"]),
        Exhibit(beside_erm, NU, by=["noise"], title="Beside exact ERM, in the plane"),
        *pins(base.but(n=1000, trials=100).sweep(d=[8, 32]), D, loss=[0.00805, 0.0343]),
    ]
