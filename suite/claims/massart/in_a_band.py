"""Learners that ask for labels in ever narrower bands."""

import math

from suite.claims import EPSILON, Axis, Cell, Claim, Profile, problem, runtime
from suite.claims.checks import LOG_EPSILON, NU, NU_LINEAR, Check, D, Exhibit, Formula, Limit, Rate
from suite.claims.common import (
    LOCALIZATION_DRAWS,
    LOG_CONCAVE,
    MONOMIALS_SQUARED,
    across,
    within_epsilon,
)
from suite.claims.own_learner import own_growth, pins

LOCALIZATION_LABELS = Formula(
    r"$d^2\,\ln^2(1/\epsilon)$", lambda d, epsilon: d**2 * math.log(1 / epsilon) ** 2
)


@Claim.of(
    title="Localization reaches any accuracy under bounded noise",
    source="Balcan and Haghtalab, Lemma 13, Figures 4 and 5",
    rate=f"Draws {LOCALIZATION_DRAWS.label}, labels {LOCALIZATION_LABELS.label}",
    statement=(
        r"If no label is flipped with probability above a small constant $\nu$, then minimising "
        "the hinge loss in a band around the current boundary halves the angle to the target in "
        r"each round. Excess error $\epsilon$ takes $O(d^2\,\ln(1/\epsilon)/\epsilon)$ draws, "
        r"and only the $O(d^2\,\ln^2(1/\epsilon))$ that fall in a band need labels."
    ),
    assumptions=[
        LOG_CONCAVE,
        r"The noise is bounded; here it is the quadrant noise that defeats Averaging.",
    ],
    departures=[
        r"The noise rate $\nu = 0.1$ is far beyond the proven range, which ends near $10^{-6}$.",
        r"The proof's constants cannot be run. The band has half-width $\gamma = 1.1\,\alpha$ at "
        r"angle $\alpha$, and the hinge has scale $\tau = \gamma/4$.",
        "The source gives no first vector, so Averaging supplies it. The last iterate is "
        "returned, unless an earlier one clearly beats it on the labels of its own band.",
        "The source averages the loss over the whole sample. It has to be the band, and is here.",
        "Band points are sampled from their exact conditional law, and the draws that rejection "
        "would have discarded are counted with one negative-binomial variate. Fit time "
        "therefore leaves them out.",
    ],
    timed_n=lambda d: 40 * d,
)
def localization_massart(profile: Profile) -> list[Check]:
    noisy = problem(d=10, noise="massart-quadrant", nu=0.1)
    base = Cell("localization", noisy, trials=profile.pick(50, 150), epsilon=1e-4, max_n=2**13)
    over_d = base.sweep(d=[5, 10, 20, 40])
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40, max_n=2**14)])
    over_epsilon = base.sweep(epsilon=[1e-2, 1e-3, 1e-4, 1e-5, 1e-6])
    breakdown = base.but(trials=profile.pick(20, 50), max_n=profile.pick(2**12, 2**13))
    over_nu = breakdown.sweep(nu=[0.1, 0.2, 0.25, 0.3, 0.35, 0.4])
    in_epsilon = Rate(over_epsilon, EPSILON, LOCALIZATION_DRAWS)
    fixed = [base.but(d=d, n=40 * d, epsilon=0.01, trials=50) for d in (5, 10, 20, 40)]
    starved = base.but(noise="rcn", nu=0.3, n=200, trials=300, settings={"epsilon": 1e-4})
    title = "Rounds past the target, on too few labels, cannot turn far"
    return [
        Rate(over_d, D, LOCALIZATION_DRAWS),
        Rate(over_d, D, LOCALIZATION_LABELS, quantity="labels"),
        in_epsilon,
        in_epsilon.foil(
            "its first step alone, which is Averaging", learner="averaging", max_n=2**16
        ),
        runtime(over_d[:4], D, n=lambda: 8000),
        runtime(over_epsilon, LOG_EPSILON, n=lambda: 8000),
        Rate(over_epsilon, LOG_EPSILON, LOCALIZATION_LABELS, quantity="labels"),
        Exhibit(over_nu, NU_LINEAR, quantity="labels", title="Where it breaks down"),
        within_epsilon([starved.but(epsilon=0.02)], D, "loss", own_learner=True, title=title),
        own_growth(fixed, D),
        own_growth(across(over_epsilon, n=[400]), EPSILON),
        *pins(
            fixed[1:],
            D,
            loss=[0.00148, 0.00151, 0.00152],
            labels=[2800, 5600, 11_200],
            draws=[19_100, 38_000, 75_700],
        ),
    ]


@Claim.of(
    title="A polynomial in the band takes localization to heavier noise",
    source="Balcan and Haghtalab, Lemma 14, Theorem 15, Figure 7; "
    "Awasthi, Balcan, Haghtalab and Zhang (2016)",
    rate=r"$\mathrm{poly}(d, 1/\epsilon)$ for each fixed $\nu$",
    statement=(
        "In each band, first fit a polynomial threshold to the noisy labels, and then minimise "
        r"the hinge loss on its labels. For any bound $\nu < 1/2$ on the noise, this reaches "
        r"error $\mathrm{opt} + \epsilon$ with probability $1-\delta$ from "
        r"$\mathrm{poly}(d^{\,\mathrm{poly}(1/(1-2\nu))}, 1/\epsilon, \ln(1/\delta))$ draws."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; here it is Gaussian, at $d = 3$ unless $d$ "
        "is the axis.",
        "The noise is bounded; here it is quadrant noise of 0.3 and 0.35, or random "
        "classification noise of 0.4.",
    ],
    departures=[
        r"The proof needs a degree that grows with $1/(1-2\nu)$ and is far too large to run. The "
        "degree here is 3, so the guarantee for every $\\nu$ is not expected to carry over.",
        "The band's width, the hinge's scale and the first vector are those of localization "
        "with hinge loss alone.",
        "The polynomial is fitted in the band's own whitened coordinates, so that a thin band "
        "keeps its precision.",
    ],
)
def localization_polynomial(profile: Profile) -> list[Check]:
    noisy = problem(d=3, noise="massart-quadrant", nu=0.3)
    base = Cell("localization-polynomial", noisy, 40, 1e-3, max_n=2**14, settings={"degree": 3})
    epsilons = profile.pick([1e-2, 1e-4], [1e-2, 1e-3, 1e-4, 1e-5])
    fixed = base.but(n=2000, trials=profile.pick(8, 16))
    rivals = [
        fixed.but(learner="localization", settings={}, label="hinge alone"),
        *(fixed.but(degree=degree, label=f"degree {degree}") for degree in (1, 3, 5)),
    ]
    noisier = [base.but(nu=0.35, n=6000)]
    heavy = within_epsilon(noisier, NU_LINEAR, "excess_error", title="Past the hinge's limit")
    timed = base.but(degree=2, n=12_000, epsilon=0.1).sweep(d=[2, 4, 8, 16])
    both = across([base, base.but(noise="rcn", nu=0.4)], epsilon=epsilons)
    over_d = base.but(trials=profile.pick(10, 20)).sweep(d=[2, 3, 4, 6])
    small = across([base.but(nu=0.2), base.but(noise="rcn")], n=[300], epsilon=[0.05], trials=[200])
    return [
        heavy,
        heavy.foil("the hinge without the polynomial", learner="localization", settings={}),
        runtime(timed, D, MONOMIALS_SQUARED),
        Limit(both, EPSILON, by=["noise", "nu"]),
        Exhibit(over_d, D, quantity="labels", title=r"Labels for $\epsilon = 0.001$"),
        Exhibit(
            across(rivals, nu=[0.25, 0.3, 0.35, 0.375, 0.4, 0.45]),
            NU_LINEAR,
            quantity=Formula("median excess error", "excess_error"),
            statistic="median",
            reference=Formula(r"target $\epsilon$", lambda epsilon: epsilon),
            title="Where each breaks down, on equal labels",
            note="Each has 2,000 labels a round, under quadrant noise. One outlasts another if "
            "its median error crosses the target further to the right.",
        ),
        *pins(small, NU_LINEAR, loss=[0.00646, 0.00372], draws=[7230, 7230]),
    ]


def perceptron_labels(d: int, nu: float, epsilon: float) -> float:
    """The paper writes Õ(f) for O(f ln f)."""
    f = d * math.log(1 / epsilon) / (1 - 2 * nu) ** 2
    return f * math.log(f)


PERCEPTRON_LABELS = Formula(r"$f\,\ln f$, $f = d\,\ln(1/\epsilon)/(1-2\nu)^2$", perceptron_labels)


@Claim.of(
    title="An active Perceptron needs few labels at any bounded noise rate",
    source="Balcan and Haghtalab, Section 6; Yan and Zhang (2017)",
    rate=r"Labels $d\,\ln(1/\epsilon)/(1-2\nu)^2$, up to logarithms",
    statement=(
        "Label points in a thin band on the positive side of the current boundary, reflect the "
        "boundary at each mistake, and halve the band after each epoch. If no label is flipped "
        r"with probability above $\nu < 1/2$, disagreement $\epsilon$ with the target takes "
        r"$O(d\,\ln(1/\epsilon)/(1-2\nu)^2)$ labels, up to logarithms."
    ),
    assumptions=[
        "The marginal is uniform on a sphere.",
        r"The noise is bounded, and the learner knows $\nu$. Here every label is flipped with "
        r"probability $\nu$, so that the rate is at its bound in every band.",
        r"Here $\epsilon$ bounds the disagreement with the target, not the excess error.",
    ],
    departures=[
        r"The band follows the boundary after every $d/(2(1-2\nu)^2)$ labels, whose steps are "
        "added up, and not after each one. The last figure sets the two side by side.",
        r"The paper defines $\tilde{O}(f)$ as $O(f\,\ln f)$, and the rate is judged with that "
        "logarithm.",
        "Averaging supplies the first vector, and its labels are counted.",
        r"The band of epoch $k$ ends at $0.4\,(1-2\nu)\,\pi/2^k$ standard deviations, a "
        "practical value.",
    ],
    timed_n=lambda d, nu: 5 * d / (1 - 2 * nu) ** 2,
)
def active_perceptron(profile: Profile) -> list[Check]:
    noisy = problem(d=8, marginal="sphere", noise="rcn", nu=0.1)
    trials = profile.pick(50, 150)
    base = Cell(
        "active-perceptron", noisy, trials, 2**-5, min_n=8, max_n=2**14, loss="disagreement"
    )
    in_blocks = base.but(label="in blocks", trials=profile.pick(25, 60))
    both = [in_blocks, in_blocks.but(settings={"block_ratio": 0}, label="one label at a time")]
    epsilons = [2.0**-k for k in (5, 8, 13, 20)]
    over_epsilon = base.but(trials=profile.pick(90, 200)).sweep(epsilon=epsilons)
    over_nu = base.but(trials=profile.pick(100, 250)).sweep(nu=[0.0, 0.1, 0.25, 0.4, 0.45])
    in_nu = Rate(over_nu, NU, PERCEPTRON_LABELS, quantity="labels")
    return [
        Rate(base.sweep(d=[8, 16, 32, 64]), D, PERCEPTRON_LABELS, quantity="labels"),
        in_nu,
        in_nu.foil("the next faster rate", Formula(r"$1/(1-2\nu)$", lambda nu: 1 / (1 - 2 * nu))),
        runtime(base.sweep(d=[8, 16, 32, 64]), D, n=lambda d, nu: 30 * d / (1 - 2 * nu) ** 2),
        runtime(over_nu[:4], NU, n=lambda d, nu: 30 * d / (1 - 2 * nu) ** 2),
        Rate(over_epsilon, LOG_EPSILON, PERCEPTRON_LABELS, quantity="labels"),
        Exhibit(
            across(both, n=[16, 32, 64, 128]),
            Axis("n", "labels in each epoch"),
            quantity="disagreement",
            statistic="median",
            title="What moving the band in blocks changes",
        ),
        *pins(
            base.but(n=64, trials=120).sweep(d=[8, 16]), D, loss=[0.0103, 0.0306], labels=[384, 384]
        ),
    ]
