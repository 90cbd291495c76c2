import math

from suite.claims import (
    EPSILON,
    NU_LINEAR,
    Bound,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Limit,
    Profile,
    problem,
    runtime,
)


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=3, noise="massart-quadrant", nu=0.3)
    base = Cell(
        "localization-polynomial", noisy, 40, epsilon=1e-3, max_n=2**14, settings={"degree": 3}
    )
    epsilons = profile.pick([1e-2, 1e-4], [1e-2, 1e-3, 1e-4, 1e-5])
    fixed = base.but(n=2000, trials=profile.pick(8, 16))
    rivals = [
        fixed.but(learner="localization", settings={}, label="hinge alone"),
        *(fixed.but(degree=degree, label=f"degree {degree}") for degree in (1, 3, 5)),
    ]
    heavy = Bound(
        [base.but(nu=0.35, n=6000)],
        NU_LINEAR,
        Formula(r"$\epsilon$", lambda epsilon: epsilon),
        quantity="excess_error",
        statistic="quantile",
        sense="probability",
        title="Past the hinge's limit",
    )
    return [
        heavy,
        heavy.foil("the hinge without the polynomial", learner="localization", settings={}),
        runtime(
            base.but(degree=2, n=12_000, epsilon=0.1).sweep(d=[2, 4, 8, 16]),
            D,
            Formula("monomials$^2$", lambda d: math.comb(d + 2, 2) ** 2),
        ),
        Limit(
            [*base.sweep(epsilon=epsilons), *base.but(noise="rcn", nu=0.4).sweep(epsilon=epsilons)],
            EPSILON,
            by=["noise", "nu"],
        ),
        Exhibit(
            base.but(trials=profile.pick(10, 20)).sweep(d=[2, 3, 4, 6]),
            D,
            quantity="labels",
            title=r"Labels for $\epsilon = 0.001$",
        ),
        Exhibit(
            [
                cell
                for rival in rivals
                for cell in rival.sweep(nu=[0.25, 0.3, 0.35, 0.375, 0.4, 0.45])
            ],
            NU_LINEAR,
            quantity="excess_error",
            quantity_label="median excess error",
            statistic="median",
            reference=Formula(r"target $\epsilon$", lambda epsilon: epsilon),
            title="Where each breaks down, on equal labels",
            note="Each has 2,000 labels a round, under quadrant noise. One outlasts another if "
            "its median error crosses the target further to the right.",
        ),
    ]


CLAIM = Claim(
    name="localization-polynomial",
    order=25,
    title="A polynomial in the band takes localization to heavier noise",
    source="Lemma 14, Theorem 15, Figure 7; Awasthi, Balcan, Haghtalab and Zhang (2016)",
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
    checks=checks,
)
